// The records and bindings that every solver stage shares. Host side: src/solver/kernels/records.rs.
//
// Particles live in cloth space: the world's axes, with an origin that travels with the cloth. That origin is
// `status.drift` from the origin of the cloth's transform at the end of the step.

// One cloth for one step. Fields that end in `_at` are offsets into a pool.
struct Cloth {
    // The transform's rotation at the end of the step, and at its start as the cloth feels it.
    rotation: vec4f,
    start_rotation: vec4f,
    // The part of the transform's motion that the cloth does not feel: it is moved along before the step.
    shift_rotation: vec4f,
    origin: vec3f,
    scale: f32,
    start_offset: vec3f,
    shift_scale: f32,
    last_origin: vec3f,
    // Seconds, wrapped at the period of the noise.
    time: f32,
    acceleration: vec3f,
    substep_dt: f32,
    frame_velocity: vec3f,
    // The share of velocity, relative to the frame, that survives a substep.
    decay: f32,
    frame_spin: vec3f,
    // 0 shows the skinned pose, 1 the simulation.
    blend: f32,
    air_velocity: vec3f,
    // Deceleration per squared speed, 1/m.
    drag: f32,
    air_spin: vec3f,
    // m/s.
    gusts: f32,
    drag_spin: vec3f,
    tether_scale: f32,
    random_acceleration: vec3f,
    seed: u32,
    // Added to every velocity before the step.
    velocity: vec3f,
    thickness: f32,
    // Bend, shear, stretch: compliance over the squared substep, and the share of each correction that is applied.
    compliance: vec3f,
    inverse_density: f32,
    share: vec3f,
    // Negative leaves friction to the colliders.
    friction: f32,
    collision_mass_scale: f32,
    // Negative never sleeps.
    sleep_speed: f32,
    distance_scale: f32,
    size: f32,
    flags: u32,
    substeps: u32,
    iterations: u32,
    particle_count: u32,
    vertex_count: u32,
    rest_at: u32,
    rings_at: u32,
    vertices_at: u32,
    influences_at: u32,
    influence_count: u32,
    anchors_at: u32,
    tether_count: u32,
    pins_at: u32,
    pin_count: u32,
    maps_at: u32,
    sources_at: u32,
    links_at: u32,
    link_passes: u32,
    triangles_at: u32,
    triangle_passes: u32,
    // In `inputs`. Shared colliders, the skeleton's, and the cloth's own.
    colliders_at: vec3u,
    joints_at: u32,
    collider_counts: vec3u,
    start_joints_at: u32,
    pin_targets_at: u32,
    pattern_at: u32,
    pattern_count: u32,
    // In `state`.
    state_at: u32,
    animated_pose_at: u32,
    // In `scratch`.
    pin_paths_at: u32,
    local_colliders_at: u32,
    work_at: u32,
    multipliers_at: u32,
    frames_at: u32,
    skinned_at: u32,
    skinned_stride: u32,
    output_at: u32,
    // Between particles, m.
    spacing: f32,
    // In `counters`.
    force_sums_at: u32,
    // Substeps between two meetings with other cloth; all of them, for a cloth that meets none.
    round_substeps: u32,
    // For contact with cloth; pairs.wgsl explains them.
    rounds_at: u32,
    sums_at: u32,
    tree_at: u32,
    triangle_count: u32,
    edge_count: u32,
    leaf_count: u32,
    list_size: u32,
    partners_at: u32,
    partner_count: u32,
    leader: u32,
    layer: i32,
    contact_gap: f32,
    contact_stiffness: f32,
    cloth_friction: f32,
    // For gather.wgsl: in `scratch`, and the hash in `counters`.
    pushes_at: u32,
    hash_at: u32,
    bucket_count: u32,
    // In `scratch`: what each particle last learned of a collider mesh.
    mesh_cache_at: u32,
    // For elements. The weft's is as `compliance.z`, which is then the warp's. Viscosity is in substeps.
    weft_compliance: f32,
    viscosity: f32,
    strain_limit: f32,
    // Pa, and where each particle's triangles are listed.
    pressure: f32,
    fans_at: u32,
    // The fastest that the air moves, m/s.
    top_wind: f32,
    // Of `drag`, the shares that act along the flow and across it.
    air_shares: vec2f,
    // In `inputs`.
    winds_at: u32,
    wind_count: u32,
    attachments_at: u32,
    attachment_count: u32,
    // Of a global step.
    sweeps: u32,
    sweep_rate: f32,
    // In `topology`, the tables of bones; or in `inputs`, a network's descriptors.
    body_at: u32,
    // Of VRM's rule or a network in this step, and the share of one from the last to the step's end.
    ticks: u32,
    since_tick: f32,
    // Of a neural garment's weights, in `topology`.
    network_at: u32,
    // A factor on its dynamic code.
    motion_scale: f32,
    padding_a: u32,
    padding_b: vec2u,
}

// What the GPU knows of a cloth and the host does not. It comes first in the cloth's state.
struct Status {
    drift: vec3f,
    // Seconds spent under the sleep speed.
    calm: f32,
    low: vec3f,
    near_count: u32,
    high: vec3f,
    // The farthest that any collider's surface moves in a substep, m.
    collider_travel: f32,
    // Whether the last step ended in a number that is not finite; and how often it has been reset for that.
    is_broken: u32,
    recoveries: u32,
    padding: vec2u,
}

struct Particle {
    position: vec3f,
    // A lower bound on the gap to every collider, m. In contact it is minus the last push.
    clearance: f32,
    // Bit n is clear only if colliders n, n + 16, ... are all farther than the clearance plus `cushion`.
    nearby: u32,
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

// A length beyond any scene, m.
const FAR = 1e12;
const EVERY_COLLIDER = 0xffffu;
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
    let first = state[cloth.state_at];
    let second = state[cloth.state_at + 1u];
    let third = state[cloth.state_at + 2u];
    let health = state[cloth.state_at + 3u];
    status = Status(vector_in(first), bitcast<f32>(first.w), vector_in(second), second.w, vector_in(third),
        bitcast<f32>(third.w), health.x, health.y, vec2u(0u));
}

// Asks the next step to start the cloth again, unless the vector is finite. Every invocation that does so writes the
// same.
fn check_health(vector: vec3f) -> bool {
    let is_sound = all((bitcast<vec3u>(vector) & vec3u(0x7fffffffu)) < vec3u(bitcast<u32>(f32(FAR))));
    if !is_sound {
        state[cloth.state_at + 3u] = vec4u(1u, status.recoveries, 0u, 0u);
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
    return !is_asleep() && substep_number.value < cloth.round_substeps && iteration_number.value < cloth.iterations;
}

fn vector_in(words: vec4u) -> vec3f {
    return bitcast<vec3f>(words.xyz);
}

fn words_of(vector: vec3f, extra: u32) -> vec4u {
    return vec4u(bitcast<vec3u>(vector), extra);
}

fn word(list_at: u32, index: u32) -> u32 {
    let pair = topology[list_at + index / 2u];
    return select(pair.x, pair.y, index % 2u == 1u);
}

fn two_pairs(at: u32) -> vec4u {
    return vec4u(topology[at], topology[at + 1u]);
}

fn position_at(particle: u32) -> u32 {
    return cloth.state_at + STATUS_SIZE + particle;
}

fn velocity_at(particle: u32) -> u32 {
    return position_at(particle) + cloth.particle_count;
}

fn position_of(particle: u32) -> vec3f {
    return vector_in(state[position_at(particle)]);
}

fn rest_position(particle: u32) -> vec3f {
    return vector_in(two_pairs(cloth.rest_at + 2u * particle));
}

// The clearance gives up its low bits to `nearby`, which only ever rounds it down.
fn clearance_in(packed: u32) -> f32 {
    return bitcast<f32>(packed & ~EVERY_COLLIDER);
}

fn load_particle(particle: u32) -> Particle {
    let position = state[position_at(particle)];
    let velocity = state[velocity_at(particle)];
    return Particle(vector_in(position), clearance_in(position.w), position.w & EVERY_COLLIDER, vector_in(velocity),
        velocity.w);
}

fn store_particle(particle: u32, value: Particle) {
    state[position_at(particle)] = words_of(value.position,
        (bitcast<u32>(value.clearance) & ~EVERY_COLLIDER) | value.nearby);
    state[velocity_at(particle)] = words_of(value.velocity, value.packed_normal);
}

// A bone cloth's joint matrices follow its particles, and after those comes each joint's last swing.
fn posed_joint_at(joint: u32) -> u32 {
    return velocity_at(cloth.particle_count) + 3u * joint;
}

// A neural garment's poses at the step's start and end follow its particles, in the space of its transform. After
// those, each unit of its network has its state, the state before that, and a coefficient.
fn inferred_at(particle: u32) -> u32 {
    return velocity_at(cloth.particle_count) + 2u * particle;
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
    return cloth.animated_pose_at + 2u * particle;
}

// Max distance, backstop, inverse of the mass factor, stiffness factor.
fn maps_of(particle: u32) -> vec4f {
    return bitcast<vec4f>(two_pairs(cloth.maps_at + 2u * particle));
}
