// Mixes the vertices of the levels that are fading out into a cloth's own, one invocation a vertex.
// Host side: src/solver/detail/cross_fade.rs.

// Where its vertices are and how many; where those of the others are; and their weights.
const JOB_SIZE = 3u;

var<private> own_at: u32;
var<private> others_at: vec4u;
var<private> weights: vec4f;

fn open_job(job: u32) -> u32 {
    own_at = job_element(job, 0u).x;
    others_at = job_element(job, 1u);
    weights = bitcast<vec4f>(job_element(job, 2u));
    return job_element(job, 0u).y;
}

fn written_vertex(vertex: u32) -> mat3x3f {
    return mat3x3f(written(10u * vertex), written(10u * vertex + 3u), written(10u * vertex + 6u));
}

fn visit(vertex: u32) {
    let own = written_vertex(own_at + vertex);
    var mixed = own;
    for (var k = 0u; k < 4u; k++) {
        if weights[k] > 0.0 {
            mixed += (written_vertex(others_at[k] + vertex) - own) * weights[k];
        }
    }
    let normal = direction_or(mixed[1], own[1]);
    let at = 10u * (own_at + vertex);
    rewrite(at, mixed[0]);
    rewrite(at + 3u, normal);
    rewrite(at + 6u, direction_or(reject(mixed[2], normal), perpendicular(normal)));
}
