// Starts a level of detail where the cloth was last drawn, and moving as the outgoing level was; one invocation a
// particle. It runs before the step is prepared. Host side: src/solver/detail/cross_fade.rs.

// The slots of the two levels, and whether the outgoing one is a proxy.
const JOB_SIZE = 1u;

var<private> outgoing: vec2u;

fn open_job(job: u32) -> u32 {
    let slots = job_element(job, 0u);
    cloth = cloths[slots.x];
    outgoing = slots.yz;
    return cloth.particle_count;
}

fn outgoing_velocity(vertex: u32) -> vec3f {
    let at = cloths[outgoing.x].topology.vertices_at;
    let velocities_at = cloths[outgoing.x].regions.velocities_at;
    if outgoing.y == 0u {
        return vector_in(state[velocities_at + (topology[at + 2u * vertex].x & COUNT_MASK)]);
    }
    let corners = two_pairs(at + 5u * vertex);
    let weights = unpack2x16snorm(corners.w);
    return vector_in(state[velocities_at + corners.x]) * (1.0 - weights.x - weights.y)
        + vector_in(state[velocities_at + corners.y]) * weights.x
        + vector_in(state[velocities_at + corners.z]) * weights.y;
}

fn visit(particle: u32) {
    let status_at = cloths[outgoing.x].regions.status_at;
    let drift = vector_in(state[status_at]);
    let source = two_pairs(cloth.topology.sources_at + 3u * particle);
    let shares = bitcast<vec2f>(topology[cloth.topology.sources_at + 3u * particle + 2u]);
    let at = 10u * (cloth.regions.output_at + source.xyz);
    let corner = written(at.x);
    let edges = mat2x3f(written(at.y) - corner, written(at.z) - corner);
    let height = direction_or(cross(edges[0], edges[1]), vec3f(0.0)) * bitcast<f32>(source.w) * abs(cloth.motion.scale);
    let position = fenced(corner - cloth.motion.last_origin) - drift + edges * shares + height;
    let velocity = outgoing_velocity(source.x) * (1.0 - shares.x - shares.y) + outgoing_velocity(source.y) * shares.x
        + outgoing_velocity(source.z) * shares.y;
    store_particle(particle, Particle(position, 0.0, velocity, pack_direction(written(at.x + 3u))));
    if particle == 0u {
        state[cloth.regions.status_at] = words_of(drift, 0u);
        state[cloth.regions.status_at + 1u] = vec4u(state[status_at + 1u].xyz, 0u);
        state[cloth.regions.status_at + 2u] = vec4u(state[status_at + 2u].xyz, 0u);
        state[cloth.regions.status_at + 3u] = vec4u(0u, state[status_at + 3u].y, 0u, 0u);
    }
}
