// Poses collider meshes, one invocation a vertex.

fn pose_element(at: u32) -> vec4f {
    if at >= STORED {
        return bitcast<vec4f>(meshes[at - STORED]);
    }
    return bitcast<vec4f>(jobs[at]);
}

fn morph_offset(list_at: u32, weights_at: u32) -> vec3f {
    var sum = vec3f(0.0);
    let last = list_at + (meshes[list_at].w >> 16u);
    for (var at = list_at; at <= last; at++) {
        let morph = meshes[at].w & 0xffffu;
        sum += mesh_point(at) * pose_element(weights_at + morph / 4u)[morph % 4u];
    }
    return sum;
}

fn skin(mesh: u32, at: u32, size: u32, joints_at: u32, weights_offset: u32) -> vec3f {
    var rest = vec4f(mesh_point(at + 2u), 1.0);
    if weights_offset != 0u && meshes[at + 2u].w != 0u {
        rest += vec4f(morph_offset(mesh + meshes[at + 2u].w, joints_at + weights_offset), 0.0);
    }
    var sum = vec4f(0.0);
    for (var k = 0u; k < 2u * (size - 3u); k++) {
        let two = meshes[at + 3u + k / 2u];
        let influence = select(two.xy, two.zw, k % 2u == 1u);
        if influence.y == 0u {
            break;
        }
        let row = joints_at + 3u * influence.x;
        let joint = mat3x4f(pose_element(row), pose_element(row + 1u), pose_element(row + 2u));
        sum += vec4f(rest * joint, 1.0) * bitcast<f32>(influence.y);
    }
    return select(sum.xyz, rest.xyz, sum.w == 0.0);
}

fn pose_vertex(job: vec4u, header: vec4u, weights_offset: u32, vertex: u32) {
    let at = mesh_vertex_at(job.x, header, vertex);
    var start = mesh_point(at + 2u);
    var end = start;
    if job.y == FROM_JOINTS {
        end = skin(job.x, at, header.w, job.z, weights_offset);
        start = skin(job.x, at, header.w, job.z + 3u * job.w, weights_offset);
    } else if job.y == FROM_HOST {
        end = bitcast<vec3f>(jobs[job.z + vertex].xyz);
        start = bitcast<vec3f>(jobs[job.z + header.y + vertex].xyz);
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
        pose_vertex(job, header, jobs[2u * place.y + 1u].z, vertex);
    }
}
