// Writes the vertices of a surface that rides inside tetrahedra, one invocation a vertex.
// Host side: src/cook/solid/embed.rs.

fn item_count() -> u32 {
    return while_shown(cloth.topology.vertex_count);
}

fn visit(vertex: u32) {
    let at = cloth.topology.vertices_at + 5u * vertex;
    let corners = two_pairs(at);
    // The point, the normal and the tangent are all in terms of the edges.
    let weights = bitcast<vec4f>(two_pairs(at + 2u));
    let directions = topology[at + 4u];
    let first = shown(corners.x);
    let edges = mat3x3f(shown(corners.y) - first, shown(corners.z) - first, shown(corners.w) - first);
    let normal = direction_or(cofactors(edges) * unpack_direction(directions.x), vec3f(0.0, 1.0, 0.0));
    write_vertex(vertex, first + edges * weights.xyz, normal, edges * unpack_direction(directions.y), weights.w);
}
