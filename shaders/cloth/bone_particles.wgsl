// What sets one particle of a bone cloth apart from the others. Host side: src/cook/bones/mod.rs.

struct BoneParticle {
    // Added to the cloth's thickness, which allows for the largest; never above 0.
    radius: f32,
    // 1/s.
    damping: f32,
    gravity_scale: f32,
    // A factor on the cloth's.
    drag: f32,
    // Of a spring, rad/s. Zero for the particle of a chain, and negative for one that VRM's rule moves.
    frequency: f32,
    damping_ratio: f32,
}

const BONE_PARTICLE_SIZE = 3u;

fn bone_particle_of(particle: u32) -> BoneParticle {
    let at = cloth.topology.body_at + 1u + BONE_PARTICLE_SIZE * particle;
    let first = bitcast<vec4f>(two_pairs(at));
    let last = bitcast<vec2f>(topology[at + 2u]);
    return BoneParticle(first.x, first.y, first.z, first.w, last.x, last.y);
}

// Where the animation has a particle, at a share of the step.
fn animated_position(particle: u32, time: f32) -> vec3f {
    let before = vector_in(state[animated_at(particle)]);
    return between(vec4f(before, 0.0), vec4f(vector_in(state[animated_at(particle) + 1u]), 0.0), time).xyz;
}

// The recurrence that samples of a damped oscillator obey, so its frequency and damping do not depend on the substep.
fn spring_back(index: u32, particle: Particle, bone_particle: BoneParticle, substep: u32) -> vec3f {
    let pace =
        (animated_position(index, 1.0) - animated_position(index, 0.0)) / (cloth.substep_dt * f32(cloth.substeps));
    let phase = bone_particle.frequency * sqrt(bone_stiffness()) * cloth.substep_dt;
    let fall = exp(-bone_particle.damping_ratio * phase);
    let series =
        1.0 + (2.0 * bone_particle.damping_ratio * bone_particle.damping_ratio - 1.0) * min(phase * phase, 1.0) / 12.0;
    let pull = min(fall * phase * phase * series, 1.0) / cloth.substep_dt;
    let offset = particle.position - animated_position(index, time_in(substep, 0.0));
    return pace + (particle.velocity - pace) * (fall * fall) - offset * pull;
}
