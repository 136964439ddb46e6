// Constraints on three or four particles, as rows of XPBD (Macklin et al. 2016, eq. 26). Host side:
// src/cook/constraints/element.rs.
//
// The schedule supplies `load_work`, `store_work`, `start_in` and `particle_in`; the model supplies `constrain`. An
// element carries the force on each corner but the first, and then its multipliers.

// An element of three has its first corner again as the fourth.
struct Element {
    particles: vec4u,
    // From the first corner to each of the others, when the substep began.
    edges: mat3x3f,
    moves: mat4x3f,
    inverse_masses: vec4f,
    // One for each row.
    multipliers: vec3f,
    // On each corner but the first: in the last substep, and from the rows that have been solved in this one.
    last_impulses: mat3x3f,
    impulses: mat3x3f,
    // In substeps.
    viscosity: f32,
}

fn edge_moves(element: Element) -> mat3x3f {
    return mat3x3f(element.moves[1] - element.moves[0], element.moves[2] - element.moves[0],
        element.moves[3] - element.moves[0]);
}

fn edges_of(element: Element) -> mat3x3f {
    return element.edges + edge_moves(element);
}

fn element_data(at: u32) -> vec4f {
    return bitcast<vec4f>(two_pairs(at));
}

// The mean of the corners' stiffness factors.
fn mapped_stiffness(element: Element) -> f32 {
    if !MAPPED {
        return 1.0;
    }
    let at = element.particles;
    let factors = vec4f(maps_of(at.x).w, maps_of(at.y).w, maps_of(at.z).w, maps_of(at.w).w);
    let counted = vec4f(1.0, 1.0, 1.0, f32(at.w != at.x));
    return max(dot(factors, counted) / dot(counted, counted), 1e-9);
}

// A gradient has a column for each edge; the first corner's is minus their sum.
fn first_gradient(gradient: mat3x3f) -> vec3f {
    return -(gradient[0] + gradient[1] + gradient[2]);
}

fn column_dots(a: mat3x3f, b: mat3x3f) -> vec3f {
    return vec3f(dot(a[0], b[0]), dot(a[1], b[1]), dot(a[2], b[2]));
}

// How much one row changes when a unit multiplier of the other is applied.
fn coupling(element: Element, a: mat3x3f, b: mat3x3f) -> f32 {
    return dot(element.inverse_masses, vec4f(dot(first_gradient(a), first_gradient(b)), column_dots(a, b)));
}

fn shift(element: ptr<function, Element>, gradient: mat3x3f, multiplier: f32) {
    let shares = (*element).inverse_masses * multiplier;
    (*element).moves += mat4x3f(first_gradient(gradient) * shares.x, gradient[0] * shares.y, gradient[1] * shares.z,
        gradient[2] * shares.w);
}

// What has no stiffness has no damping either, since the two are in proportion; and nor has what is rigid.
fn viscosity(element: Element, compliance: f32) -> f32 {
    return select(0.0, element.viscosity, VISCOUS && compliance > 0.0);
}

// One row: its force is the gradient times minus the error over the compliance.
struct Row {
    error: f32,
    gradient: mat3x3f,
    // Over the squared substep.
    compliance: f32,
    // How much the error changes under a unit multiplier, or more.
    mobility: f32,
    // The largest multiplier times the mobility. Past it, the gradient would turn too far in one go.
    most: f32,
}

// The multiplier that follows `last`, which the corners' moves already hold.
fn next_multiplier(element: Element, row: Row, last: f32) -> f32 {
    return damped_multiplier(element, row, last, viscosity(element, row.compliance));
}

fn damped_multiplier(element: Element, row: Row, last: f32, damping: f32) -> f32 {
    let rate = dot(column_dots(row.gradient, edge_moves(element)), vec3f(1.0));
    let inertia = (1.0 + damping) * row.mobility;
    let compliance = clamp(row.compliance, min(cloth.bounds.compliance_floor * row.mobility, LIMP), LIMP);
    let next = (inertia * last - row.error - damping * rate) / max(inertia + compliance, TINY);
    let most = select(0.0, row.most * cloth.bounds.cap_share / max(row.mobility, TINY), row.mobility > 0.0);
    return clamp(next, -most, most);
}

// Later rows see the change at once.
fn project(element: ptr<function, Element>, number: u32, row: Row) {
    let last = (*element).multipliers[number];
    let next = next_multiplier(*element, row, last);
    (*element).multipliers = with_part(vec4f((*element).multipliers, 0.0), number, next).xyz;
    (*element).impulses += row.gradient * next;
    shift(element, row.gradient, next - last);
}

fn load_corners(corners: vec4u) -> mat4x4f {
    return mat4x4f(load_work(corners.x), load_work(corners.y), load_work(corners.z), load_work(corners.w));
}

// The first corner goes last, in case it is also the fourth.
fn store_corners(corners: vec4u, work: mat4x4f, moves: mat4x3f) {
    store_work(corners.w, vec4f(moves[3], work[3].w));
    store_work(corners.z, vec4f(moves[2], work[2].w));
    store_work(corners.y, vec4f(moves[1], work[1].w));
    store_work(corners.x, vec4f(moves[0], work[0].w));
}

fn pushed_corners(work: mat4x4f, impulses: mat3x3f) -> mat4x3f {
    return mat4x3f(work[0].xyz + first_gradient(impulses) * work[0].w, work[1].xyz + impulses[0] * work[1].w,
        work[2].xyz + impulses[1] * work[2].w, work[3].xyz + impulses[2] * work[3].w);
}

fn last_impulses(at: u32, family: u32) -> mat3x3f {
    var impulses = mat3x3f(last_impulse(at), last_impulse(at + 1u), vec3f(0.0));
    if has_four_corners(family) {
        impulses[2] = last_impulse(at + 2u);
    }
    return impulses;
}

// Elements of one colour share no particle, so plain stores are safe.
fn solve_element(corners: vec4u, family: u32, data_at: u32, number: u32, iteration: u32) {
    let work = load_corners(corners);
    if MIXED {
        take_constraint_mix(number);
    }
    var element: Element;
    element.viscosity = cloth.material.viscosity;
    element.particles = vec4u(particle_in(corners.x), particle_in(corners.y), particle_in(corners.z),
        particle_in(corners.w));
    let first = start_in(corners.x);
    element.edges = mat3x3f(fenced(start_in(corners.y) - first), fenced(start_in(corners.z) - first),
        fenced(start_in(corners.w) - first));
    element.moves = mat4x3f(work[0].xyz, work[1].xyz, work[2].xyz, work[3].xyz);
    element.inverse_masses = vec4f(work[0].w, work[1].w, work[2].w, work[3].w);
    if BONE_CHAINS {
        solve_bone(&element, family, data_at, number, iteration);
        store_corners(corners, work, element.moves);
        return;
    }
    let at = forces_at(number);
    element.last_impulses = last_impulses(at, family);
    if has_multipliers(family) {
        element.multipliers = last_impulse(at + 3u);
    }
    constrain(&element, family, data_at);
    var kept = mat3x3f(keep_impulse(at, element.impulses[0]), keep_impulse(at + 1u, element.impulses[1]), vec3f(0.0));
    if has_four_corners(family) {
        kept[2] = keep_impulse(at + 2u, element.impulses[2]);
    }
    if has_multipliers(family) {
        keep_impulse(at + 3u, element.multipliers);
    }
    store_corners(corners, work, pushed_corners(work, kept - element.last_impulses));
}

fn recall_element(corners: vec4u, family: u32, number: u32) {
    let work = load_corners(corners);
    store_corners(corners, work, pushed_corners(work, last_impulses(forces_at(number), family)));
}
