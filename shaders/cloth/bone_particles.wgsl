// What sets one particle of a bone cloth apart from the others. Host side: src/cook/bones/mod.rs.

struct Bead {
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

const BEAD_SIZE = 3u;

fn bead_of(particle: u32) -> Bead {
    let at = cloth.body_at + 1u + BEAD_SIZE * particle;
    let first = bitcast<vec4f>(two_pairs(at));
    let last = bitcast<vec2f>(topology[at + 2u]);
    return Bead(first.x, first.y, first.z, first.w, last.x, last.y);
}

// Where the animation has a particle, at a share of the step.
fn guide_of(particle: u32, time: f32) -> vec3f {
    let before = vector_in(state[guide_at(particle)]);
    return between(vec4f(before, 0.0), vec4f(vector_in(state[guide_at(particle) + 1u]), 0.0), time).xyz;
}

// The recurrence that samples of a damped oscillator obey, so its frequency and damping do not depend on the substep.
fn spring_back(index: u32, particle: Particle, bead: Bead, substep: u32) -> vec3f {
    let pace = (guide_of(index, 1.0) - guide_of(index, 0.0)) / (cloth.substep_dt * f32(cloth.substeps));
    let phase = bead.frequency * sqrt(cloth.compliance.x) * cloth.substep_dt;
    let fall = exp(-bead.damping_ratio * phase);
    let series = 1.0 + (2.0 * bead.damping_ratio * bead.damping_ratio - 1.0) * min(phase * phase, 1.0) / 12.0;
    let pull = min(fall * phase * phase * series, 1.0) / cloth.substep_dt;
    let offset = particle.position - guide_of(index, time_in(substep, 0.0));
    return pace + (particle.velocity - pace) * (fall * fall) - offset * pull;
}
