// Copies a cloth's vertices into the caller's layout, one invocation a vertex.
// Host side: src/solver/queries/delivery.rs.

// Above the stride: the positions that are there now are the last frame's.
const GOES_ON = 0x80000000u;

struct Delivery {
    // The first word of the vertices, their number, the first word that they go to, and the stride.
    run: vec4u,
    // Within a vertex, or ABSENT: of the position, the normal, the tangent and the last position.
    attributes: vec4u,
    rotation: vec4f,
    // The translation and the scale.
    place: vec4f,
}

var<private> delivery: Delivery;

fn open_job(job: u32) -> u32 {
    let at = 4u * job;
    delivery = Delivery(jobs[at], jobs[at + 1u], bitcast<vec4f>(jobs[at + 2u]), bitcast<vec4f>(jobs[at + 3u]));
    return delivery.run.y;
}

fn visit(vertex: u32) {
    let own = delivery.run.x + 10u * vertex;
    let at = delivery.run.z + (delivery.run.w & ~GOES_ON) * vertex + delivery.attributes;
    let is_wanted = delivery.attributes != vec4u(ABSENT);
    let mirror = sign(delivery.place.w);
    let position = delivery.place.xyz + rotate(delivery.rotation, source_vector(own) * delivery.place.w);
    if is_wanted.w {
        put_vector(at.w, select(position, taken_vector(at.x), delivery.run.w >= GOES_ON));
    }
    put_vector(at.x, position);
    if is_wanted.y {
        put_vector(at.y, rotate(delivery.rotation, source_vector(own + 3u) * mirror));
    }
    if is_wanted.z {
        put_vector(at.z, rotate(delivery.rotation, source_vector(own + 6u) * mirror));
        put(at.z + 3u, bitcast<f32>(source[own + 9u]) * mirror);
    }
}
