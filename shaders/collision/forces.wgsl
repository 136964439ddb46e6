// What a cloth does to its colliders in a step, summed in fixed point so that the order does not matter.
// Host side: src/solver/collision/forces.rs.

// The sums count in 2^-24 of the whole cloth's mass at 1 m/s, and for torque at the cloth's size as well.
const IMPULSE_STEPS = 16777216.0;

fn force_sum_at(collider: u32) -> u32 {
    return cloth.regions.force_sums_at + FORCE_SUM_SIZE * collider;
}

fn cloth_mass() -> f32 {
    return f32(cloth.particle_count) * cloth.spacing * cloth.spacing
        / (cloth.material.inverse_density * cloth.motion.scale * cloth.motion.scale);
}

// Zeroes a collider's sums, and notes their units and the point that the torque is wanted about.
fn open_force_sum(collider: u32, pivot: vec3f) {
    let newtons = cloth_mass() / (IMPULSE_STEPS * cloth.substep_dt * f32(max(cloth.substeps, 1u)));
    var words = array(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, pivot.x, pivot.y, pivot.z, newtons, newtons * cloth.size);
    for (var k = 0u; k < FORCE_SUM_SIZE; k++) {
        atomicStore(&counters[force_sum_at(collider) + k], bitcast<i32>(words[k]));
    }
}

// A sleeping cloth keeps its last sums.
fn open_force_sums() {
    if FORCES && !is_asleep() && (cloth.substeps > 0u || has(RESET | WAKE)) {
        for (var collider = 0u; collider < collider_count(); collider++) {
            open_force_sum(collider, vec3f(0.0));
        }
        for (var index = 0u; index < status.near_count; index++) {
            open_force_sum(number_of(index), collider_part(index, 2u).xyz);
        }
    }
}

// Notes that a collider moved a particle at `point` by `push` in this substep.
fn add_force(collider: u32, point: vec3f, push: vec3f, inverse_mass: f32) {
    if FORCES && inverse_mass > 0.0 && any(push != vec3f(0.0)) {
        let impulse = push * (-IMPULSE_STEPS / (inverse_mass * cloth.substep_dt * cloth_mass()));
        let linear = vec3i(round(impulse));
        let angular = vec3i(round(cross(point / cloth.size, impulse)));
        for (var axis = 0u; axis < 3u; axis++) {
            atomicAdd(&counters[force_sum_at(number_of(collider)) + axis], linear[axis]);
            atomicAdd(&counters[force_sum_at(number_of(collider)) + 3u + axis], angular[axis]);
        }
    }
}
