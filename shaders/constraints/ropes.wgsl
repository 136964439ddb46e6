// The segments and bends of a rope. Host side: src/cook/constraints/ropes.rs.

const ROPE_BEND = 1u;

//     1 ---- 0 ---- 2      C = the sum of the two unit edges, a vector
//
// It is linear, so it has a gradient even where the rope is straight.
fn bend_rope(element: ptr<function, Element>, lengths: vec2f, stiffness: f32) {
    let shares = vec3f(1.0 / lengths, 0.0);
    let levers = vec3f(shares.x + shares.y, shares.xy);
    let mobility = dot((*element).inverse_masses.xyz, levers * levers);
    let softness = bend_compliance() * 0.5 * (lengths.x + lengths.y) / stiffness;
    let compliance = clamp(softness, min(cloth.bounds.compliance_floor * mobility, LIMP), LIMP);
    let damping = select(0.0, bend_viscosity(), softness > 0.0);
    let inertia = (1.0 + damping) * mobility;
    let error = (edges_of(*element) + edge_moves(*element) * damping) * shares;
    let next = ((*element).last_impulses[0] * (lengths.x * inertia) - error)
        * select(0.0, 1.0 / max(inertia + compliance, TINY), mobility > 0.0);
    (*element).impulses = mat3x3f(next * shares.x, next * shares.y, vec3f(0.0));
}

//     0 ---- 1      C = the length - its length at rest
fn stretch_rope(element: ptr<function, Element>, rest_length: f32, stiffness: f32) {
    let edge = edges_of(*element)[0];
    let way = direction_or(edge, vec3f(0.0));
    let row = Row(length(edge) - rest_length, mat3x3f(way, vec3f(0.0), vec3f(0.0)),
        stretch_compliance() * rest_length / stiffness, (*element).inverse_masses.x + (*element).inverse_masses.y,
        MOST_PULL * length(edge));
    (*element).impulses = row.gradient * next_multiplier(*element, row, dot((*element).last_impulses[0], way));
}

fn solve_rope(element: ptr<function, Element>, family: u32, cooked_lengths: vec2f) {
    let lengths = cooked_lengths * (abs(cloth.motion.scale) * rest_scale());
    if family == ROPE_BEND {
        bend_rope(element, lengths, mapped_stiffness(*element));
    } else {
        stretch_rope(element, lengths.x, mapped_stiffness(*element));
    }
}
