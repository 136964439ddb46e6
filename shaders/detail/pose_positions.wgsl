// Takes a cloth's vertices from those that the caller skinned, one invocation a vertex. The source is where those were
// copied to, and their stride. Host side: src/cook/pose_table.rs.

fn open_job(job: u32) -> u32 {
    let count = open_posing(job);
    cloth.regions.skinned_at = posing.source.x;
    cloth.inputs.skinned_stride = posing.source.y;
    return count;
}

fn position_on_input(vertex: u32) -> vec3f {
    let place = two_pairs(posing.table_at + 4u * vertex);
    let corner = skinned_vertex(place.x);
    let point = corner + mat2x3f(skinned_vertex(place.y) - corner, skinned_vertex(place.z) - corner)
        * unpack2x16snorm(place.w);
    return select(vec3f(0.0), point, is_finite(point));
}

fn visit(vertex: u32) {
    let record = two_pairs(posing.table_at + 4u * vertex + 2u);
    let position = position_on_input(vertex);
    let at_rest = unpack_direction(record.z);
    let normal =
        direction_or(cross(position_on_input(record.x) - position, position_on_input(record.y) - position), at_rest);
    write_posed(vertex, position, normal, rotate(arc(at_rest, normal), unpack_direction(record.w)), record.w);
}
