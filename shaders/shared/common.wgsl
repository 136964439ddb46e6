// The bindings and helpers that every kernel shares. `Cloth`, `Status` and the constants are printed from
// src/solver/records, which says what their fields mean.
//
// Particles live in cloth space: the world's axes, with an origin that travels with the cloth. That origin is
// `status.drift` from the origin of the cloth's transform at the end of the step.

struct Particle {
    position: vec3f,
    // A lower bound on the gap to every collider, m. In contact it is minus the depth that the last substep found.
    clearance: f32,
    velocity: vec3f,
    // From the end of the last step, for drag.
    packed_normal: u32,
}

struct Number {
    value: u32,
}

@group(0) @binding(0) var<storage, read> topology: array<vec2u>;
@group(0) @binding(1) var<storage, read> cloths: array<Cloth>;
@group(0) @binding(2) var<storage, read> inputs: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> state: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> scratch: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> output: array<f32>;
@group(0) @binding(6) var<storage, read_write> counters: array<atomic<i32>>;
@group(0) @binding(7) var<storage, read> meshes: array<vec4u>;

// Each is a window on a table of the integers, so that a dynamic offset passes a number without an upload.
@group(1) @binding(0) var<uniform> batch_number: Number;
@group(1) @binding(1) var<uniform> substep_number: Number;
@group(1) @binding(2) var<uniform> pass_number: Number;
@group(1) @binding(3) var<uniform> iteration_number: Number;
@group(1) @binding(4) var<uniform> round_number: Number;

// Browsers treat private variables as varying, so loops round barriers take their bounds from `cloths` itself.
var<private> cloth: Cloth;
var<private> status: Status;
var<private> solving_substep: u32;

// Metres a step. Less is rounding in the transforms, and wakes nothing.
const STILL = 1e-6;
// Parts of a cloth keep this share of their distance at rest, where that is less than the gap.
const REST_SHARE = 0.7;

// `inputs` starts with each batch's first cloth.
fn slot_of(group: vec3u) -> u32 {
    return inputs[batch_number.value].x + group.y;
}

fn has(flag: u32) -> bool {
    return (cloth.flags & flag) != 0u;
}

fn enter(slot: u32) {
    cloth = cloths[slot];
    solving_substep = current_substep();
    let first = state[cloth.regions.status_at];
    let second = state[cloth.regions.status_at + 1u];
    let third = state[cloth.regions.status_at + 2u];
    let health = state[cloth.regions.status_at + 3u];
    status = Status(vector_in(first), bitcast<f32>(first.w), vector_in(second), second.w, vector_in(third),
        bitcast<f32>(third.w), health.x, health.y, bitcast<f32>(health.z), bitcast<f32>(health.w));
}

// Asks the next step to start the cloth again, unless the vector is finite. Every invocation that does so writes the
// same.
fn check_health(vector: vec3f) -> bool {
    let is_sound = is_finite(vector);
    if !is_sound {
        state[cloth.regions.status_at + 3u] = vec4u(BROKEN, status.recoveries, 0u, 0u);
    }
    return is_sound;
}

fn is_asleep() -> bool {
    return status.calm >= SLEEP_DELAY;
}

// `substep_number` counts from the start of the round.
fn current_substep() -> u32 {
    return round_number.value * cloth.round_substeps + substep_number.value;
}

// Whether a stage that is dispatched once a substep has work to do for this cloth.
fn is_solving() -> bool {
    return !is_asleep() && substep_number.value < cloth.round_substeps
        && (iteration_number.value < cloth.iterations || iteration_number.value == RECALL);
}

fn vector_in(words: vec4u) -> vec3f {
    return bitcast<vec3f>(words.xyz);
}

fn words_of(vector: vec3f, extra: u32) -> vec4u {
    return vec4u(bitcast<vec3u>(vector), extra);
}

// Of the vertex buffer, in words.
fn written(at: u32) -> vec3f {
    return vec3f(output[at], output[at + 1u], output[at + 2u]);
}

fn rewrite(at: u32, vector: vec3f) {
    output[at] = vector.x;
    output[at + 1u] = vector.y;
    output[at + 2u] = vector.z;
}

// Of a skeleton's pose, whether the host sent that or the GPU keeps it.
fn pose_element(at: u32) -> vec4f {
    if JOINT_BUFFER && at >= STORED {
        return bitcast<vec4f>(meshes[at - STORED]);
    }
    return bitcast<vec4f>(inputs[at]);
}

// A joint is the three rows of its matrix, so a point goes on the left.
fn joint_matrix(joints_at: u32, joint: u32) -> mat3x4f {
    let at = joints_at + 3u * joint;
    return mat3x4f(pose_element(at), pose_element(at + 1u), pose_element(at + 2u));
}

// Of those that the caller skinned.
fn skinned_vertex(vertex: u32) -> vec3f {
    let first = vertex * cloth.inputs.skinned_stride + vec3u(0u, 1u, 2u);
    let at = cloth.regions.skinned_at + first / 4u;
    let part = first % 4u;
    return bitcast<vec3f>(vec3u(scratch[at.x][part.x], scratch[at.y][part.y], scratch[at.z][part.z]));
}

fn word(list_at: u32, index: u32) -> u32 {
    let pair = topology[list_at + index / 2u];
    return select(pair.x, pair.y, index % 2u == 1u);
}

fn two_pairs(at: u32) -> vec4u {
    return vec4u(topology[at], topology[at + 1u]);
}

fn position_at(particle: u32) -> u32 {
    return cloth.regions.positions_at + particle;
}

fn velocity_at(particle: u32) -> u32 {
    return cloth.regions.velocities_at + particle;
}

fn position_of(particle: u32) -> vec3f {
    return vector_in(state[position_at(particle)]);
}

fn rest_position(particle: u32) -> vec3f {
    return vector_in(two_pairs(cloth.topology.rest_at + 2u * particle));
}

fn anchors_of(particle: u32) -> u32 {
    return cloth.topology.anchors_at + particle * (1u + cloth.topology.tether_count);
}

// The words that follow the list of pins: 1 has the set of each slot, and 2 the slot of each particle on a spring.
fn pin_list_at(list: u32) -> u32 {
    return cloth.topology.pins_at + list * ((cloth.topology.pin_count + 1u) / 2u);
}

fn load_particle(particle: u32) -> Particle {
    let position = state[position_at(particle)];
    let velocity = state[velocity_at(particle)];
    return Particle(vector_in(position), bitcast<f32>(position.w), vector_in(velocity), velocity.w);
}

fn store_particle(particle: u32, value: Particle) {
    state[position_at(particle)] = words_of(value.position, bitcast<u32>(value.clearance));
    state[velocity_at(particle)] = words_of(value.velocity, value.packed_normal);
}

// A bone cloth's joint matrices come first, and after those each joint's last swing.
fn posed_joint_at(joint: u32) -> u32 {
    return cloth.regions.joints_at + 3u * joint;
}

// A neural garment's poses at the step's start and end come first, in the space of its transform. After
// those, each unit of its network has its state, the state before that, and a coefficient.
fn inferred_at(particle: u32) -> u32 {
    return cloth.regions.inference_at + 2u * particle;
}

fn unit_at(unit: u32) -> u32 {
    return inferred_at(cloth.particle_count) + unit;
}

// The share of the step that has passed, `within` the given substep.
fn time_in(substep: u32, within: f32) -> f32 {
    return (f32(substep) + within) / f32(cloth.substeps);
}

// The animated pose is each particle's skinned position and normal: at the start of the step, and after that at its
// end.
fn animated_at(particle: u32) -> u32 {
    return cloth.regions.animated_pose_at + 2u * particle;
}

// Max distance, backstop, inverse of the mass factor, stiffness factor.
fn maps_of(particle: u32) -> vec4f {
    return bitcast<vec4f>(two_pairs(cloth.topology.maps_at + 2u * particle));
}

// The slot of the first cloth of its island in the collision group.
fn first_of_group() -> u32 {
    return inputs[cloth.contact.group_at + u32(atomicLoad(&counters[cloth.regions.group_at + GROUP_LABEL]))].x;
}

// A particle's true mass over the inertia that it has under a load.
fn mass_share(particle: u32) -> f32 {
    if BEARS {
        return 1.0 / (1.0 + bitcast<f32>(state[cloth.regions.burdens_at + particle].x));
    }
    return 1.0;
}
