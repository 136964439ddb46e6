// One pass of gather.wgsl as a dispatch of its own, one invocation a particle.

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, is_solving());
}

fn visit(particle: u32) {
    gather_pass(pass_number.value, particle, current_substep());
}
