// Poses collider meshes, one invocation a vertex.

fn skin(at: u32, size: u32, joints_at: u32) -> vec3f {
    let rest = vec4f(mesh_point(at + 2u), 1.0);
    var sum = vec4f(0.0);
    for (var k = 0u; k < 2u * (size - 3u); k++) {
        let two = meshes[at + 3u + k / 2u];
        let influence = select(two.xy, two.zw, k % 2u == 1u);
        if influence.y == 0u {
            break;
        }
        let row = joints_at + 3u * influence.x;
        let joint = mat3x4f(bitcast<vec4f>(jobs[row]), bitcast<vec4f>(jobs[row + 1u]), bitcast<vec4f>(jobs[row + 2u]));
        sum += vec4f(rest * joint, 1.0) * bitcast<f32>(influence.y);
    }
    return select(sum.xyz, rest.xyz, sum.w == 0.0);
}

fn pose_vertex(job: vec4u, header: vec4u, vertex: u32) {
    let at = mesh_vertex_at(job.x, header, vertex);
    var start = mesh_point(at + 2u);
    var end = start;
    if job.y == FROM_JOINTS {
        end = skin(at, header.w, job.z);
        start = skin(at, header.w, job.z + 3u * job.w);
    } else if job.y >= FROM_POSITIONS {
        let words = vertex * job.w + vec3u(0u, 1u, 2u);
        let element = job.z + words / 4u;
        let part = words % 4u;
        end = bitcast<vec3f>(vec3u(meshes[element.x][part.x], meshes[element.y][part.y], meshes[element.z][part.z]));
        start = select(mesh_point(at + 1u), end, job.y == FROM_FIRST_POSITIONS);
    }
    meshes[at] = vec4u(bitcast<vec3u>(start), 0u);
    meshes[at + 1u] = vec4u(bitcast<vec3u>(end), 0u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) place: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let job = jobs[2u * place.y];
    let header = meshes[job.x + MESH_HEADER];
    for (var vertex = place.x; vertex < header.y; vertex += THREADS * groups.x) {
        pose_vertex(job, header, vertex);
    }
}
