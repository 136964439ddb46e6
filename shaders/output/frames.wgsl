// Fits a rotation to each particle of a proxy and its ring, one invocation a particle, and stores it as the rows of a
// matrix for proxy_skin.wgsl.

fn item_count() -> u32 {
    return while_shown(cloth.particle_count);
}

fn visit(particle: u32) {
    let position = shown(particle);
    let rest = rest_position(particle);
    let normal = ring_normal(particle, position);
    let rest_normal = unpack_direction(topology[cloth.topology.rest_at + 2u * particle + 1u].y);
    let rest_tangent = perpendicular(rest_normal);
    let rest_across = cross(rest_normal, rest_tangent);
    // The least-squares twist about the normal: every edge votes for where the tangent has gone.
    var votes = vec3f(0.0);
    let ring = topology[cloth.topology.rings_at + particle];
    for (var k = 0u; k < 2u * ring.y; k++) {
        let other = word(cloth.topology.rings_at + ring.x, k);
        let rest_edge = rest_position(other) - rest;
        let edge = (shown(other) - position) * sign(cloth.motion.scale);
        votes += edge * dot(rest_edge, rest_tangent) + cross(edge, normal) * dot(rest_edge, rest_across);
    }
    let tangent = direction_or(reject(votes, normal), perpendicular(normal));
    let turn = mat3x3f(tangent, cross(normal, tangent), normal)
        * transpose(mat3x3f(rest_tangent, rest_across, rest_normal)) * cloth.motion.scale;
    let offset = position - turn * (rest - rest_position(0u)) * 0.5;
    let rows = transpose(mat4x3f(turn[0], turn[1], turn[2], offset));
    scratch[cloth.regions.frames_at + 3u * particle] = bitcast<vec4u>(rows[0]);
    scratch[cloth.regions.frames_at + 3u * particle + 1u] = bitcast<vec4u>(rows[1]);
    scratch[cloth.regions.frames_at + 3u * particle + 2u] = bitcast<vec4u>(rows[2]);
    keep_normal(particle, normal);
}
