// Damps a large body, one invocation a particle. Its first slice has left the motion in place of its own sums.

fn load_calm() -> Calm {
    let at = cloth.regions.slice_sums_at;
    return Calm(bitcast<vec4f>(scratch[at]), bitcast<vec4f>(scratch[at + 1u]));
}

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, load_calm().velocity.w > 0.0);
}

fn visit(particle: u32) {
    damp_particle(particle, load_calm());
}
