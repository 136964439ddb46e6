// Takes the forces that constraints carry from one step into the next, which may have turned the cloth or changed its
// frequency.

// A force at the floor or the cap grows with the frequency, and would throw its particles at a lower one. So a
// large force keeps its impulse, which is the share `least` of it, and a gentle one is kept whole.
fn kept_share(sizes: vec3f, least: f32) -> f32 {
    let largest = max(sizes.x, max(sizes.y, sizes.z));
    return select(1.0, max(cloth.bounds.gentle_force / largest, least), largest > cloth.bounds.gentle_force);
}

fn carry_over(at: u32, force: vec3f) {
    carried[at] = select(round_force(force, 1.0).bits, vec2u(0u), has(FORGETS));
}

// The share of one of `stride` invocations.
fn update_carried(lane: u32, stride: u32) {
    let ratio = status.full_substep_dt / cloth.bounds.full_substep_dt;
    let has_grown = ratio > 0.0 && status.full_substep_dt < cloth.bounds.full_substep_dt;
    let least = select(1.0, ratio * ratio, has_grown);
    let first = cloth.regions.supports_at;
    let end = select(first, first + cloth.topology.carried_count, has_grown || has(FORGETS | TURNED));
    // Only elements have supports.
    let elements_at = select(end, cloth.regions.forces_at, first != cloth.regions.forces_at);
    for (var at = first + lane; at < min(elements_at, end); at += stride) {
        let force = shifted(force_in(carried[at], 1.0));
        carry_over(at, force * kept_share(abs(force), least));
    }
    for (var at = elements_at + 4u * lane; at < end; at += 4u * stride) {
        let forces = mat3x3f(shifted(force_in(carried[at], 1.0)), shifted(force_in(carried[at + 1u], 1.0)),
            shifted(force_in(carried[at + 2u], 1.0)));
        let share = kept_share(max(abs(forces[0]), max(abs(forces[1]), abs(forces[2]))), least);
        carry_over(at, forces[0] * share);
        carry_over(at + 1u, forces[1] * share);
        carry_over(at + 2u, forces[2] * share);
        // Multipliers have no direction.
        carry_over(at + 3u, force_in(carried[at + 3u], share));
    }
}
