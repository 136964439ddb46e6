// Writes the vertices that ride on a proxy, one invocation a vertex. Host side: src/cook/vertices.rs.

fn item_count() -> u32 {
    return while_shown(cloth.topology.vertex_count);
}

fn frame_of(particle: u32) -> mat3x4f {
    let at = cloth.regions.frames_at + 3u * particle;
    return mat3x4f(bitcast<vec4f>(scratch[at]), bitcast<vec4f>(scratch[at + 1u]), bitcast<vec4f>(scratch[at + 2u]));
}

fn visit(vertex: u32) {
    let at = cloth.topology.vertices_at + 5u * vertex;
    let corners = two_pairs(at);
    let rest = two_pairs(at + 2u);
    let tangent = topology[at + 4u];
    let weights = unpack2x16snorm(corners.w);
    let frame = frame_of(corners.x) * (1.0 - weights.x - weights.y) + frame_of(corners.y) * weights.x
        + frame_of(corners.z) * weights.y;
    let normal =
        direction_or(vec4f(unpack_direction(rest.w) * sign(cloth.motion.scale), 0.0) * frame, vec3f(0.0, 1.0, 0.0));
    let along = vec4f(unpack_direction(tangent.x), 0.0) * frame;
    write_vertex(vertex, vec4f(vector_in(rest), 1.0) * frame, normal, along, bitcast<f32>(tangent.y));
}
