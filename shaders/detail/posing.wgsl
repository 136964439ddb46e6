// What the kernels share that write a cloth's vertices from its pose alone. Host side: src/solver/detail/posing.rs.

// The transform's rotation; its translation and scale; where the table and the vertices are, and how many; and the
// source of the pose.
const JOB_SIZE = 4u;

struct Posing {
    rotation: vec4f,
    place: vec4f,
    table_at: u32,
    output_at: u32,
    vertex_count: u32,
    source: vec4u,
}

var<private> posing: Posing;

// Returns the number of vertices.
fn open_posing(job: u32) -> u32 {
    let places = job_element(job, 2u);
    posing = Posing(bitcast<vec4f>(job_element(job, 0u)), bitcast<vec4f>(job_element(job, 1u)), places.x, places.y,
        places.z, job_element(job, 3u));
    return places.z;
}

// All in the space of the transform. The tangent's lowest bit is its handedness.
fn write_posed(vertex: u32, position: vec3f, normal: vec3f, along: vec3f, tangent: u32) {
    let at = (posing.output_at + vertex) * 10u;
    let mirror = sign(posing.place.w);
    rewrite(at, posing.place.xyz + rotate(posing.rotation, position * posing.place.w));
    rewrite(at + 3u, rotate(posing.rotation, normal * mirror));
    rewrite(at + 6u, rotate(posing.rotation, direction_or(reject(along, normal), perpendicular(normal)) * mirror));
    output[at + 9u] = select(mirror, -mirror, (tangent & 1u) != 0u);
}
