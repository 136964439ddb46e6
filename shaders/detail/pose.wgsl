// Skins a cloth's vertices to its joints, one invocation a vertex. Host side: src/cook/pose_table.rs.
//
// The source is where the pose is, or ABSENT; the number of joints, under a bit for whether morph weights follow; and
// for bone cloth, where its own joints are and how many elements they take.

const HAS_WEIGHTS = 0x80000000u;

var<private> table_header: vec2u;

fn open_job(job: u32) -> u32 {
    let count = open_posing(job);
    table_header = topology[posing.table_at];
    cloth.parts.weights_offset = 3u * (posing.source.y & ~HAS_WEIGHTS);
    return max(count, posing.source.w);
}

fn visit(vertex: u32) {
    if vertex < posing.source.w {
        state[posing.source.z + vertex] = bitcast<vec4u>(pose_element(posing.source.x + vertex));
    }
    if vertex >= posing.vertex_count {
        return;
    }
    let at = posing.table_at + 1u + table_header.x * vertex;
    let rest = two_pairs(at);
    var point = vector_in(rest);
    if table_header.y != 0u && posing.source.y >= HAS_WEIGHTS {
        let lists_at = posing.table_at + table_header.y;
        point += morph_offset(topology[lists_at + vertex] + vec2u(lists_at, 0u), posing.source.x);
    }
    var pair = topology[at + 2u];
    let tangent = pair.x;
    var blended = mat3x4f();
    var total = 0.0;
    // The heaviest come first.
    for (var k = 1u; k < 2u * (table_header.x - 2u); k++) {
        if k % 2u == 0u {
            pair = topology[at + 2u + k / 2u];
        }
        let influence = select(pair.x, pair.y, k % 2u == 1u);
        if (influence & 0xffffu) == 0u || (influence >> 16u) >= (posing.source.y & ~HAS_WEIGHTS) {
            break;
        }
        blended += joint_matrix(posing.source.x, influence >> 16u) * f32(influence & 0xffffu);
        total += f32(influence & 0xffffu);
    }
    if total == 0.0 {
        blended = mat3x4f(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0);
        total = 1.0;
    }
    let normal = unpack_direction(rest.w);
    write_posed(vertex, vec4f(point, 1.0) * blended / total, direction_or(vec4f(normal, 0.0) * blended, normal),
        vec4f(unpack_direction(tangent), 0.0) * blended, tangent);
}
