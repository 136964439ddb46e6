// Writes the points of a rope and the tubes round them, one invocation a vertex. Host side: src/cook/rope/tubes.rs.

const ON_AXIS = 0x80000000u;
const FIRST_OF_PARTICLE = 0x40000000u;

fn item_count() -> u32 {
    return while_shown(cloth.topology.vertex_count);
}

fn visit(vertex: u32) {
    let record = two_pairs(cloth.topology.vertices_at + 2u * vertex);
    let particle = record.z & COUNT_MASK;
    let axis = direction_or(shown(record.y) - shown(record.x), vec3f(0.0, 1.0, 0.0));
    let across = perpendicular(axis);
    let outward = mat3x3f(across, cross(axis, across), axis) * unpack_direction(record.w);
    let radius = select(rope_radius(), 0.0, (record.z & ON_AXIS) != 0u);
    // A tube is its own mirror image.
    write_vertex(vertex, shown(particle) + outward * radius, outward * sign(cloth.motion.scale), axis, 1.0);
    if AIR && (record.z & FIRST_OF_PARTICLE) != 0u {
        state[velocity_at(particle)].w = pack_direction(axis);
    }
}
