// Woven cloth: hinges, and triangles that stretch along two yarns and shear between them.
// Host side: src/cook/constraints/woven.rs.

const HINGE = 0u;
// Radians. A larger correction in one go would leave the range in which the gradient holds.
const MOST_UNBENDING = 0.7;
// Of its length at rest. Past this a yarn pulls no harder, so that an error cannot feed on itself.
const LONGEST_YARN = 3.0;
// In a sliver all three rows tip the same short side, so each gets this share of the cap.
const SLIVER_SHARE = 0.3;

//         2
//        / \        C = the angle between the two faces' normals - its value at rest
//       0---1
//        \ /
//         3
// `rest` is that angle, and the squared edge over the faces' area.
fn bend(element: ptr<function, Element>, rest: vec2f) {
    let edges = edges_of(*element);
    let edge = edges[0];
    let first = cross(edge, edges[1]);
    let second = cross(edges[2], edge);
    let squared = dot(edge, edge);
    let areas = vec2f(dot(first, first), dot(second, second));
    // A face that has lost its height has no normal.
    if min(areas.x, areas.y) <= 1e-8 * squared * squared + TINY {
        return;
    }
    let span = sqrt(squared);
    let turn = atan2(dot(cross(first, second), edge) / span, dot(first, second)) - rest.x * sign(cloth.motion.scale);
    let wings = mat2x3f(first * (-span / areas.x), second * (-span / areas.y));
    let along = vec2f(dot(edges[1], edge), dot(edges[2], edge)) / squared;
    // A face that is pinned whole does not curve, so the other must take all of the bend.
    let held = (*element).inverse_masses == vec4f(0.0);
    let clamped = select(1.0, 2.0, held.x && held.y && (held.z || held.w));
    let compliance = bend_compliance() / (rest.y * clamped * mapped_stiffness(*element));
    let gradient = mat3x3f(-(wings * along), wings[0], wings[1]);
    let mobility = coupling(*element, gradient, gradient);
    let row = Row(turn - 2.0 * PI * round(turn / (2.0 * PI)), gradient, compliance, mobility, MOST_UNBENDING);
    let last = coupling(*element, gradient, (*element).last_impulses) / max(mobility, TINY);
    let damping = viscosity(*element, compliance) + select(0.0, bend_viscosity(), compliance > 0.0);
    (*element).impulses = gradient * damped_multiplier(*element, row, last, damping);
}

// A unit length of a yarn, from its share of the first two edges.
fn yarn(element: Element, shares: vec2f) -> vec3f {
    return edges_of(element) * vec3f(shares, 0.0);
}

fn spread(vector: vec3f, shares: vec2f) -> mat3x3f {
    return mat3x3f(vector * shares.x, vector * shares.y, vec3f(0.0));
}

// How much one yarn changes under a unit force on the other.
fn yarn_coupling(element: Element, a: vec2f, b: vec2f) -> f32 {
    return dot(element.inverse_masses.xyz, vec3f((a.x + a.y) * (b.x + b.y), a * b));
}

// C = the yarn's length - 1. Past the strain limit it is as stiff as the substep allows.
fn stretch_yarn(element: ptr<function, Element>, number: u32, shares: vec2f, compliance: f32, cap: f32) {
    let now = yarn(*element, shares);
    let gradient = spread(direction_or(now, vec3f(0.0)), shares);
    var row = Row(length(now) - 1.0, gradient, compliance, yarn_coupling(*element, shares, shares),
        cap * min(length(now), LONGEST_YARN));
    let last = (*element).multipliers[number];
    let soft = next_multiplier(*element, row, last);
    // Pinned corners count as free. A yarn between two of them has almost no lever on the third, and would throw it.
    let masses = (*element).inverse_masses.xyz;
    let assumed = select(masses, vec3f(max(masses.x, max(masses.y, masses.z))), masses == vec3f(0.0));
    let levers = vec3f(shares.x + shares.y, shares);
    let least = cloth.bounds.compliance_floor * dot(assumed, levers * levers);
    if compliance > least && -soft * min(compliance, LIMP) > strain_limit() {
        row.error -= strain_limit() * (1.0 - least / compliance);
        row.compliance = least;
    }
    project(element, number, row);
}

// C = the cosine of the angle between the yarns.
fn shear_yarns(element: ptr<function, Element>, shares: vec4f, compliance: f32, cap: f32) {
    let warp = yarn(*element, shares.xy);
    let weft = yarn(*element, shares.zw);
    let ways = mat2x3f(direction_or(warp, vec3f(0.0)), direction_or(weft, vec3f(0.0)));
    let cosine = dot(ways[0], ways[1]);
    // A yarn that is crushed would have a gradient without bound.
    let lengths = max(vec2f(length(warp), length(weft)), vec2f(0.5));
    let gradient = spread((ways[1] - ways[0] * cosine) / lengths.x, shares.xy)
        + spread((ways[0] - ways[1] * cosine) / lengths.y, shares.zw);
    let at_rest = yarn_coupling(*element, shares.xy, shares.xy) + yarn_coupling(*element, shares.zw, shares.zw);
    let mobility = max(coupling(*element, gradient, gradient), at_rest);
    project(element, 0u, Row(cosine, gradient, compliance, mobility, cap));
}

fn weave(element: ptr<function, Element>, data_at: u32) {
    let shares = element_data(data_at) / yarn_scale();
    let inverse_area = 2.0 * abs(shares.x * shares.w - shares.y * shares.z);
    let per_area = inverse_area / mapped_stiffness(*element);
    // 1 for a triangle whose height is about a quarter of its length.
    let plumpness = 2.0 * inverse_area / (dot(shares, shares) + dot(shares.xz, shares.yw));
    let cap = MOST_PULL * clamp(plumpness, SLIVER_SHARE, 1.0);
    shear_yarns(element, shares, shear_compliance() * per_area, cap);
    stretch_yarn(element, 1u, shares.xy, warp_compliance() * per_area, cap);
    stretch_yarn(element, 2u, shares.zw, weft_compliance() * per_area, cap);
}
