// The particles' part of a substep as a dispatch of its own, one invocation a particle. It ends the substep before
// `substep_number` and begins that one, as far as the bits of `pass_number` say.

fn item_count() -> u32 {
    return select(0u, cloth.particle_count,
        !is_asleep() && cloth.substeps > 0u && substep_number.value <= cloth.round_substeps);
}

fn visit(particle: u32) {
    load_exposed();
    let ends = (pass_number.value & ENDS) != 0u;
    let begins = (pass_number.value & BEGINS) != 0u && substep_number.value < cloth.round_substeps;
    store_work(particle, advance(particle, load_work(particle), current_substep(), ends, begins));
}
