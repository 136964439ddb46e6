// The particles' part of a substep as a dispatch of its own, one invocation a particle.

fn item_count() -> u32 {
    return select(0u, cloth.particle_count,
        !is_asleep() && cloth.substeps > 0u && substep_number.value <= cloth.round_substeps);
}

fn visit(particle: u32) {
    let in_round = substep_number.value;
    store_work(particle, advance(particle, load_work(particle), current_substep(), in_round > 0u,
        in_round < cloth.round_substeps));
}
