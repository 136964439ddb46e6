// What the searches leave for the substeps, which test nothing else. Host side: src/solver/collision/broad_phase.rs.

// The shapes that a particle could meet in this step.
struct Candidates {
    // Bit n stands for colliders n, n + 32, and so on.
    mask: u32,
    // Every other shape is at least this far off, m.
    leeway: f32,
    // No point of the particle's triangles is farther than this from one of their corners, m.
    cover: f32,
}

const EVERY_COLLIDER = 0xffffffffu;
// A point is expected to go no farther than this many times what its speed would take it.
const SPEED_MARGIN = 1.5;

// The particle's place at the start of the step and its leeway there are four halves, in units of the cloth's size.
fn store_candidates(particle: u32, position: vec3f, found: Candidates) {
    let place = clamp(position / cloth.size, vec3f(-1e4), vec3f(1e4));
    let leeway = clamp(0.99 * found.leeway / cloth.size - 2e-3 * length(place) - 1e-4, 0.0, 1e4);
    scratch[cloth.regions.candidates_at + particle] = vec4u(pack_halves(place.xy),
        pack_halves(vec2f(place.z, leeway)), bitcast<u32>(found.cover), found.mask);
}

// As they were found, with the leeway that is left at `position`.
fn load_candidates(particle: u32, position: vec3f, time: f32) -> Candidates {
    let words = scratch[cloth.regions.candidates_at + particle];
    let found = vec4f(unpack_halves(words.x), unpack_halves(words.y)) * cloth.size;
    return Candidates(words.w, found.w - distance(position - frame_move(time), found.xyz), bitcast<f32>(words.z));
}

// The first collider from `collider` on whose bit is set; one past them all if there is none.
fn next_candidate(mask: u32, collider: u32) -> u32 {
    let ahead = mask >> (collider % 32u);
    let next =
        select((collider | 31u) + 1u + countTrailingZeros(mask), collider + countTrailingZeros(ahead), ahead != 0u);
    return select(MAX_COLLIDERS, next, mask != 0u);
}

// A tangent plane of a collider mesh, which moves with it and stands for it until the next search.
struct ContactPlane {
    // Zero if there is none.
    normal: vec3f,
    // Of the plane at the start of the step, from the origin and along the normal, m.
    height: f32,
    // In the whole step.
    motion: vec3f,
    collider: u32,
    // For a particle, where the mesh's triangle is. For a virtual one, its own triangle and its packed weights.
    triangle: u32,
    point: u32,
}

fn store_plane(at: u32, plane: ContactPlane) {
    scratch[at] = words_of(plane.normal, bitcast<u32>(plane.height));
    scratch[at + 1u] = vec4u(round_force(plane.motion, 1.0).bits, plane.triangle, (plane.point << 8u) | plane.collider);
}

fn load_plane(at: u32) -> ContactPlane {
    let plane = bitcast<vec4f>(scratch[at]);
    let rest = scratch[at + 1u];
    return ContactPlane(plane.xyz, plane.w, force_in(rest.xy, 1.0), rest.w & 0xffu, rest.z, rest.w >> 8u);
}

fn has_plane(at: u32) -> bool {
    return any(vector_in(scratch[at]) != vec3f(0.0));
}

fn height_above(plane: ContactPlane, point: vec3f, time: f32) -> f32 {
    return dot(plane.normal, point - plane.motion * time) - plane.height;
}

// The nearest part of any mesh comes first, and then the nearest of what rises above that plane. Before them is an
// element for the searches themselves.
fn particle_plane_at(particle: u32, which: u32) -> u32 {
    return cloth.regions.particle_planes_at + PARTICLE_PLANES_SIZE * particle + 1u + PLANE_SIZE * which;
}

// Where a collider could pass between particles. The lists are in no fixed order.
struct Exposed {
    // Triangles that may meet a shape in this step, and virtual particles that have a plane.
    triangles: u32,
    points: u32,
    // Whether a fast shape may hit the cloth in this step.
    is_struck: bool,
}

var<private> exposed: Exposed;

// Words of `counters`.
const EXPOSED_TRIANGLES = 0u;
const EXPOSED_POINTS = 1u;
const STRUCK = 2u;

fn exposure_at(which: u32) -> u32 {
    return cloth.regions.triangle_pushes_at + which;
}

fn open_triangle_lists() {
    for (var which = 0u; which < EXPOSURE_SIZE; which++) {
        atomicStore(&counters[exposure_at(which)], 0);
    }
}

fn load_exposed() {
    if TRIANGLES && SHAPES {
        exposed.triangles = u32(atomicLoad(&counters[exposure_at(EXPOSED_TRIANGLES)]));
        exposed.is_struck = CONTINUOUS && atomicLoad(&counters[exposure_at(STRUCK)]) != 0;
    }
    if VIRTUAL && MESHES {
        exposed.points = u32(atomicLoad(&counters[exposure_at(EXPOSED_POINTS)]));
    }
}

// Its three particles, and the mask of its colliders.
fn exposed_triangle_at(index: u32) -> u32 {
    return cloth.regions.exposed_triangles_at + index;
}

fn exposed_point_at(index: u32) -> u32 {
    return cloth.regions.exposed_points_at + PLANE_SIZE * index;
}

// What its triangles push a particle by in a substep: the farthest along each axis, and then against each. Two
// more words say whether there is any push, and which colliders its triangles are exposed to.
const IS_PUSHED = 6u;
const EXPOSED_TO = 7u;

fn triangle_push_at(particle: u32) -> u32 {
    return exposure_at(EXPOSURE_SIZE) + PUSH_SIZE * particle;
}

fn corners_of(triangle: u32) -> vec3u {
    return two_pairs(cloth.topology.triangles_at + 2u * triangle).xyz;
}

fn positions_of(corners: vec3u) -> mat3x3f {
    return mat3x3f(position_of(corners.x), position_of(corners.y), position_of(corners.z));
}

fn pattern_weights(point: u32) -> vec3f {
    return vector_in(inputs[cloth.inputs.pattern_at + point]);
}

// Two weights of 12 bits. Halves, thirds and quarters are exact.
const WEIGHT_STEPS = 4092.0;

fn pack_weights(weights: vec3f) -> u32 {
    let steps = vec2u(round(saturate(weights.xy) * WEIGHT_STEPS));
    return steps.x | (steps.y << 12u);
}

fn unpack_weights(packed: u32) -> vec3f {
    let steps = vec2f(vec2u(packed & 0xfffu, packed >> 12u));
    return vec3f(steps, max(WEIGHT_STEPS - steps.x - steps.y, 0.0)) / WEIGHT_STEPS;
}
