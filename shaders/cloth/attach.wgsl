// Threads between the particles of two cloths, pulled tight after each round of substeps. One workgroup takes one
// attachment; those of one pass share no cloth. Host side: src/solver/cloth/attachments.rs.
//
// A thread in `state` is its two particles (with its colour above the first), its present length, and its tension,
// which is negative once it has broken.

// Seconds over which tension is averaged.
const TENSION_TIME = 0.02;

// A cloth that stands still in this step does not give way.
fn inverse_mass_in(slot: u32, particle: u32) -> f32 {
    let owner = &cloths[slot];
    var inverse_mass =
        bitcast<f32>(topology[(*owner).topology.anchors_at + particle * (1u + (*owner).topology.tether_count)].x);
    if ((*owner).flags & HAS_MAPS) != 0u {
        inverse_mass *= bitcast<f32>(topology[(*owner).topology.maps_at + 2u * particle + 1u].x);
    }
    return select(0.0, inverse_mass * (*owner).material.inverse_density, (*owner).substeps > 0u);
}

fn pull_particle(slot: u32, particle: u32, change: vec3f, seconds: f32) {
    let at = cloths[slot].regions.positions_at + particle;
    let position = state[at];
    let moving_at = cloths[slot].regions.velocities_at + particle;
    let velocity = state[moving_at];
    // Having moved, it knows nothing of its clearance.
    state[at] = words_of(vector_in(position) + change, bitcast<u32>(min(bitcast<f32>(position.w), 0.0)));
    state[moving_at] = words_of(vector_in(velocity) + change / seconds, velocity.w);
}

// `terms` are the length to come down to, the speed of that, and the tension that breaks it.
fn tighten(at: u32, slots: vec2u, terms: vec3f) {
    let thread = state[at];
    let ends = vec2u(thread.x & 0xffffffu, thread.y);
    let first = &cloths[slots.x];
    let second = &cloths[slots.y];
    let offset = ((*second).motion.origin - (*first).motion.origin)
        + (vector_in(state[(*second).regions.status_at]) - vector_in(state[(*first).regions.status_at]));
    let span = offset + (vector_in(state[(*second).regions.positions_at + ends.y])
        - vector_in(state[(*first).regions.positions_at + ends.x]));
    let seconds = cloth.substep_dt * f32(cloth.round_substeps);
    let jumped = round_number.value == 0u && (((*first).flags | (*second).flags) & JUMPED) != 0u;
    let allowed = max(min(select(bitcast<f32>(thread.z), FAR, jumped), length(span)) - terms.y * seconds, terms.x);
    let inverse_masses = vec2f(inverse_mass_in(slots.x, ends.x), inverse_mass_in(slots.y, ends.y));
    let total = inverse_masses.x + inverse_masses.y;
    let impulse = shorten(span, allowed) * select(0.0, -1.0 / max(total, TINY), total > 0.0);
    let tension = mix(bitcast<f32>(thread.w), length(impulse) / (seconds * seconds), min(seconds / TENSION_TIME, 1.0));
    state[at] = vec4u(thread.xy, bitcast<vec2u>(vec2f(allowed, select(tension, -1.0, tension > terms.z))));
    // A thread that is still closing keeps its cloths awake, however slowly it does so.
    if allowed > terms.x && terms.y > 0.0 {
        state[cloth.regions.status_at].w = 0u;
    }
    pull_particle(slots.x, ends.x, impulse * inverse_masses.x, seconds);
    pull_particle(slots.y, ends.y, -impulse * inverse_masses.y, seconds);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = slot_of(group);
    enter(slot);
    for (var index = 0u; index < cloths[slot].inputs.attachment_count; index++) {
        // The two cloths, where the threads are and how many; then the terms, and the pass with the colour count.
        let head = inputs[cloths[slot].inputs.attachments_at + 2u * index];
        let tail = inputs[cloths[slot].inputs.attachments_at + 2u * index + 1u];
        for (var colour = 0u; colour < select(0u, tail.w & 0xffu, (tail.w >> 8u) == pass_number.value); colour++) {
            for (var at = head.z + lane; at < head.z + head.w; at += THREADS) {
                if !is_asleep() && (state[at].x >> 24u) == colour && bitcast<f32>(state[at].w) >= 0.0 {
                    tighten(at, head.xy, vector_in(tail));
                }
            }
            storageBarrier();
        }
    }
}
