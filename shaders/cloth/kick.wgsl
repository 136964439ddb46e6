// Gives a cloth its impulses and blasts once its step is prepared, one workgroup a cloth.
// Host side: src/solver/gameplay.rs.

// The cloth's slot, and where its kicks are and how many. Each is a ball, whose radius is negative for the whole cloth;
// and then a momentum, and a speed away from the centre.
const JOB_SIZE = 1u;
const SUMS_LANES = true;
// Times the spacing: the least radius, so that an impulse on the surface finds a particle.
const LEAST_REACH = 2.0;

// 0 for one that is pinned, kg.
fn free_mass(particle: u32) -> f32 {
    return select(0.0, mass_of(particle) / cloth.material.inverse_density, topology[anchors_of(particle)].x != 0u);
}

fn share_within(offset: vec3f, radius: f32) -> f32 {
    let left = max(1.0 - dot(offset, offset) / (radius * radius), 0.0);
    return select(left * left, 1.0, radius < 0.0);
}

fn kick(lane: u32, ball: vec4f, push: vec4f) {
    let centre = fenced(ball.xyz - cloth.motion.origin) - status.drift;
    let radius = select(max(ball.w, LEAST_REACH * cloth.spacing), -1.0, ball.w < 0.0);
    // The mass that it reaches, and all that is free.
    var masses = vec4f(0.0);
    for (var particle = lane; particle < cloth.particle_count; particle += THREADS) {
        masses += vec4f(share_within(position_of(particle) - centre, radius), 1.0, 0.0, 0.0) * free_mass(particle);
    }
    masses = sum_over_lanes(lane, masses);
    let near = min(1.0, MOST_KICK_SPEED * masses.x / max(length(push.xyz), TINY));
    let per_mass = select(vec2f(0.0), vec2f(near, 1.0 - near) / max(masses.xy, vec2f(TINY)), masses.x > 0.0);
    for (var particle = lane; particle < cloth.particle_count; particle += THREADS) {
        let offset = position_of(particle) - centre;
        let blown = direction_or(offset, vec3f(0.0)) * (push.w * saturate(1.0 - length(offset) / max(ball.w, 1e-15)));
        let gain = push.xyz * (share_within(offset, radius) * per_mass.x + per_mass.y) + blown;
        let was = state[velocity_at(particle)];
        state[velocity_at(particle)] = words_of(vector_in(was) + gain * f32(free_mass(particle) > 0.0), was.w);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let job = job_element(group.y, 0u);
    enter(job.x);
    for (var at = job.y; at < job.y + 2u * job.z; at += 2u) {
        kick(lane, bitcast<vec4f>(inputs[at]), bitcast<vec4f>(inputs[at + 1u]));
    }
}
