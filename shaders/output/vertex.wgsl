// Writes the vertices of a cloth that has no proxy, one invocation a vertex. Host side: src/cook/vertices.rs.

const LEFT_HANDED = 0x80000000u;
const FIRST_OF_PARTICLE = 0x40000000u;

fn item_count() -> u32 {
    return while_shown(cloth.topology.vertex_count);
}

fn visit(vertex: u32) {
    let record = two_pairs(cloth.topology.vertices_at + 2u * vertex);
    let particle = record.x & COUNT_MASK;
    let position = shown(particle);
    let normal = ring_normal(particle, position);
    let shares = unpack2x16snorm(record.y);
    let along = (shown(record.z) - position) * shares.x + (shown(record.w) - position) * shares.y;
    write_vertex(vertex, position, normal, along, select(1.0, -1.0, (record.x & LEFT_HANDED) != 0u));
    if (record.x & FIRST_OF_PARTICLE) != 0u {
        keep_normal(particle, normal);
    }
}
