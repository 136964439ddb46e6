// What damping does to a particle of a body that nothing holds, once flight.wgsl has found how the whole moves.

// The motion that damping leaves alone: a velocity at the origin, with the share of the rest that is lost; and a spin.
struct Calm {
    velocity: vec4f,
    spin: vec4f,
}

fn damp_particle(index: u32, calm: Calm) {
    let particle = load_particle(index);
    let kept = calm.velocity.xyz + cross(calm.spin.xyz, particle.position);
    let velocity = particle.velocity + (kept - particle.velocity) * calm.velocity.w;
    state[velocity_at(index)] = words_of(velocity, particle.packed_normal);
}
