// Copies a cloth's vertices into the caller's layout, one invocation a vertex.
// Host side: src/solver/queries/delivery.rs.

// Above the stride: the positions that are there now are the last frame's; and those are wanted as offsets.
const GOES_ON = 0x80000000u;
const AS_OFFSET = 0x40000000u;

struct Delivery {
    // The first word of the vertices, their number, the first word that they go to, and the stride.
    run: vec4u,
    // Within a vertex, or ABSENT: of the position, the normal, the tangent and the last position.
    attributes: vec4u,
    // The rows of the transform.
    rows: mat3x4f,
}

var<private> delivery: Delivery;

fn open_job(job: u32) -> u32 {
    let at = 5u * job;
    let rows = mat3x4f(bitcast<vec4f>(jobs[at + 2u]), bitcast<vec4f>(jobs[at + 3u]), bitcast<vec4f>(jobs[at + 4u]));
    delivery = Delivery(jobs[at], jobs[at + 1u], rows);
    return delivery.run.y;
}

// One that is of unit length already keeps its bits.
fn unit_again(direction: vec3f) -> vec3f {
    let squared = dot(direction, direction);
    return select(direction * inverseSqrt(max(squared, 1e-30)), direction, abs(squared - 1.0) < 1e-5);
}

fn visit(vertex: u32) {
    let own = delivery.run.x + 10u * vertex;
    let at = delivery.run.z + (delivery.run.w & (AS_OFFSET - 1u)) * vertex + delivery.attributes;
    let is_wanted = delivery.attributes != vec4u(ABSENT);
    let rows = delivery.rows;
    let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
    let mirror = select(1.0, -1.0, dot(rows[0].xyz, cofactors[0]) < 0.0);
    let position = vec4f(source_vector(own), 1.0) * rows;
    if is_wanted.w {
        let last = select(position, taken_vector(at.x), (delivery.run.w & GOES_ON) != 0u);
        put_vector(at.w, select(last, last - position, (delivery.run.w & AS_OFFSET) != 0u));
    }
    put_vector(at.x, position);
    if is_wanted.y {
        put_vector(at.y, unit_again(source_vector(own + 3u) * cofactors * mirror));
    }
    if is_wanted.z {
        put_vector(at.z, unit_again(vec4f(source_vector(own + 6u), 0.0) * rows));
        put(at.z + 3u, bitcast<f32>(source[own + 9u]) * mirror);
    }
}
