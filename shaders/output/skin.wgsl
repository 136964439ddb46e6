// Skins a bone cloth's mesh to the joints that joints.wgsl left, one invocation a vertex. A mesh spring is one more
// influence, whose matrix only adds its displacement. Host side: src/cook/bones/mod.rs.

fn item_count() -> u32 {
    return while_shown(cloth.topology.vertex_count);
}

fn visit(vertex: u32) {
    let list = topology[cloth.topology.vertices_at + vertex];
    let at = cloth.topology.vertices_at + list.x;
    let rest = two_pairs(at);
    let tangent = topology[at + 2u];
    // The share that no joint moves comes first.
    let still = bitcast<f32>(topology[at + 3u].x);
    var blended = mat3x4f(vec4f(still, 0.0, 0.0, 0.0), vec4f(0.0, still, 0.0, 0.0), vec4f(0.0, 0.0, still, 0.0));
    for (var k = 4u; k < list.y; k++) {
        let influence = topology[at + k];
        let row = posed_joint_at(influence.x);
        blended += mat3x4f(bitcast<vec4f>(state[row]), bitcast<vec4f>(state[row + 1u]), bitcast<vec4f>(state[row + 2u]))
            * bitcast<f32>(influence.y);
    }
    var point = vector_in(rest);
    if MORPHED {
        point += morph_offset(vec2u(at + list.y, topology[at + 3u].y), cloth.inputs.joints_at);
    }
    let position = rotate(cloth.motion.rotation, vec4f(point, 1.0) * blended * cloth.motion.scale) - status.drift;
    let normal =
        direction_or(rotate(cloth.motion.rotation, vec4f(unpack_direction(rest.w), 0.0) * blended),
            vec3f(0.0, 1.0, 0.0));
    let along = rotate(cloth.motion.rotation, vec4f(unpack_direction(tangent.x), 0.0) * blended * cloth.motion.scale);
    write_vertex(vertex, position, normal, along, bitcast<f32>(tangent.y));
}
