// Constraints on three or four particles, as rows of XPBD (Macklin et al. 2016, eq. 26). Host side:
// src/cook/constraints/element.rs.
//
// Elements are always PRECISE, so a working value is a move. The schedule supplies `load_work`, `store_work` and
// `particle_in`; the model supplies `constrain`.

// An element of three has its first corner again as the fourth.
struct Element {
    particles: vec4u,
    // From the first corner to each of the others, when the substep began.
    edges: mat3x3f,
    moves: mat4x3f,
    inverse_masses: vec4f,
    // One for each row.
    multipliers: vec4f,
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

// What a row's change of multiplier has to cancel. `compliance` is over the squared substep.
fn residual(element: Element, row: u32, error: f32, gradient: mat3x3f, compliance: f32) -> f32 {
    let rate = dot(column_dots(gradient, edge_moves(element)), vec3f(1.0));
    return error + compliance * element.multipliers[row] + viscosity(element, compliance) * rate;
}

// What has no stiffness has no damping either, since the two are in proportion; and nor has what is rigid.
fn viscosity(element: Element, compliance: f32) -> f32 {
    return select(0.0, element.viscosity, compliance > 0.0);
}

fn project(element: ptr<function, Element>, row: u32, error: f32, gradient: mat3x3f, softness: f32) {
    project_with_caution(element, row, error, gradient, softness, 1.0);
}

// `caution` shortens the step of a row that curves too much for its gradient to hold.
fn project_with_caution(
    element: ptr<function, Element>, row: u32, error: f32, gradient: mat3x3f, softness: f32, caution: f32,
) {
    let compliance = min(softness, LIMP);
    let mobility = coupling(*element, gradient, gradient) * caution;
    let change = -residual(*element, row, error, gradient, compliance)
        / max((1.0 + viscosity(*element, compliance)) * mobility + compliance, 1e-12);
    (*element).multipliers[row] += select(0.0, change, mobility > 0.0);
    shift(element, gradient, change);
}

// Elements of one colour share no particle, so plain stores are safe.
fn solve_element(corners: vec4u, family: u32, data_at: u32, number: u32, iteration: u32) {
    let work = mat4x4f(load_work(corners.x), load_work(corners.y), load_work(corners.z), load_work(corners.w));
    var element: Element;
    element.viscosity = cloth.material.viscosity;
    element.particles = vec4u(particle_in(corners.x), particle_in(corners.y), particle_in(corners.z),
        particle_in(corners.w));
    let first = position_of(element.particles.x);
    element.edges = mat3x3f(position_of(element.particles.y) - first, position_of(element.particles.z) - first,
        position_of(element.particles.w) - first);
    element.moves = mat4x3f(work[0].xyz, work[1].xyz, work[2].xyz, work[3].xyz);
    element.inverse_masses = vec4f(work[0].w, work[1].w, work[2].w, work[3].w);
    if ITERATED && iteration > 0u {
        element.multipliers = bitcast<vec4f>(scratch[cloth.regions.multipliers_at + number]);
    }
    constrain(&element, family, data_at);
    if ITERATED {
        scratch[cloth.regions.multipliers_at + number] = bitcast<vec4u>(element.multipliers);
    }
    // The first corner goes last, in case it is also the fourth.
    store_work(corners.w, vec4f(element.moves[3], work[3].w));
    store_work(corners.z, vec4f(element.moves[2], work[2].w));
    store_work(corners.y, vec4f(element.moves[1], work[1].w));
    store_work(corners.x, vec4f(element.moves[0], work[0].w));
}
