// A round's work on one particle, by `pass_number`: to take the step's start as safe, to add the mean of its pushes to
// its move, or to end the round.

const OPEN = 0u;
const ADD_PUSHES = 1u;

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, is_in_contact() || pass_number.value == OPEN);
}

fn sum_of(index: u32, part: u32) -> i32 {
    return atomicLoad(&counters[sum_at(cloth.regions.contact_sums_at, index) + part]);
}

fn add_pushes(index: u32, moved: vec4f, unpushed: vec3f) {
    let limit = push_limit(own_slot());
    let sum = vec3f(vec3i(sum_of(index, 0u), sum_of(index, 1u), sum_of(index, 2u)));
    let total = (moved.xyz - unpushed) + sum * (limit / max(f32(sum_of(index, WEIGHT)), 0.5 * FIXED_ONE));
    if moved.w > 0.0 && sum_of(index, WEIGHT) != 0 {
        scratch[safe_at(cloth.regions.rounds_at, index) + 1u] = words_of(unpushed + total + shorten(total, limit),
            bitcast<u32>(moved.w));
    }
    for (var k = 0u; k <= WEIGHT; k++) {
        atomicStore(&counters[sum_at(cloth.regions.contact_sums_at, index) + k], 0);
    }
}

fn visit(index: u32) {
    let at = safe_at(cloth.regions.rounds_at, index);
    var particle = load_particle(index);
    let moved = bitcast<vec4f>(scratch[at + 1u]);
    let unpushed = (particle.position - vector_in(scratch[at])) - vector_in(scratch[cloth.regions.rounds_at]);
    if pass_number.value == ADD_PUSHES {
        add_pushes(index, moved, unpushed);
        return;
    }
    var tangled = 0;
    if pass_number.value == OPEN {
        if index == 0u {
            atomicStore(&counters[cloth.regions.contact_sums_at], 0);
        }
    } else {
        let allowed = moved.xyz * min(bitcast<f32>(sum_of(index, SHARE)), 1.0);
        let change = (allowed - unpushed) + shorten(allowed, bitcast<f32>(sum_of(index, BOUND)));
        particle.position += change;
        let strayed = select(vector_in(scratch[at + 2u]), vec3f(0.0), scratch[cloth.regions.rounds_at + 1u].x != 0u);
        scratch[at + 2u] = words_of(strayed + unpushed + change, 0u);
        tangled = sum_of(index, TANGLED);
        // Untangling stops a particle going deeper, but gives it no speed, or it would gain some in every round.
        let kick = change / (cloth.substep_dt * f32(cloth.round_substeps));
        let braking = saturate(-dot(particle.velocity, kick) / max(dot(kick, kick), TINY));
        particle.velocity += kick * select(braking, 1.0, tangled == 0);
        particle.clearance = select(max(particle.clearance - length(change), 0.0), particle.clearance,
            particle.clearance < 0.0);
        store_particle(index, particle);
    }
    scratch[at] = words_of(particle.position, u32(tangled));
}
