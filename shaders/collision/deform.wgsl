// Poses a collider mesh and refits its boxes, one workgroup a mesh. Each vertex and node belongs to one invocation.
// Host side: src/solver/collision/meshes.rs.

// First a job for each workgroup: the mesh, its source, where that source is, and its joint count or stride.
@group(0) @binding(0) var<storage, read> jobs: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> meshes: array<vec4u>;

const DEEPEST_LEVEL = 18;
const EMPTY = 1e12;

// The bits of a length sort as it does.
var<workgroup> travel: atomic<u32>;

fn skin(at: u32, size: u32, joints_at: u32) -> vec3f {
    let rest = vec4f(mesh_point(at + 2u), 1.0);
    var sum = vec4f(0.0);
    for (var k = 0u; k < 2u * (size - 3u); k++) {
        let two = meshes[at + 3u + k / 2u];
        let influence = select(two.xy, two.zw, k % 2u == 1u);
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
    atomicMax(&travel, bitcast<u32>(distance(start, end)));
}

fn refit(mesh: u32, header: vec4u, shell: vec4u, node: u32) {
    let nodes = mesh + shell.x;
    var low = vec3f(EMPTY);
    var high = vec3f(-EMPTY);
    if node < shell.y {
        low = min(mesh_point(nodes + 4u * node), mesh_point(nodes + 4u * node + 2u));
        high = max(mesh_point(nodes + 4u * node + 1u), mesh_point(nodes + 4u * node + 3u));
    } else {
        let first = LEAF_SIZE * (node - shell.y);
        for (var corner = 3u * first; corner < 3u * min(first + LEAF_SIZE, shell.w); corner++) {
            let at = mesh_vertex_at(mesh, header, meshes[mesh + shell.z + corner / 3u][corner % 3u]);
            low = min(low, min(mesh_point(at), mesh_point(at + 1u)));
            high = max(high, max(mesh_point(at), mesh_point(at + 1u)));
        }
    }
    meshes[nodes + 2u * node] = vec4u(bitcast<vec3u>(low), 0u);
    meshes[nodes + 2u * node + 1u] = vec4u(bitcast<vec3u>(high), 0u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let job = jobs[group.x];
    let mesh = job.x;
    let header = meshes[mesh + MESH_HEADER];
    for (var vertex = lane; vertex < header.y; vertex += THREADS) {
        pose_vertex(job, header, vertex);
    }
    for (var level = DEEPEST_LEVEL; level >= 0; level--) {
        storageBarrier();
        let first = 1u << u32(level);
        for (var index = 0u; index < header.x; index++) {
            let shell = meshes[mesh + MESH_SHELLS + index];
            for (var node = first + lane; node < 2u * min(first, shell.y); node += THREADS) {
                refit(mesh, header, shell, node);
            }
        }
    }
    workgroupBarrier();
    if lane == 0u {
        var low = vec3f(EMPTY);
        var high = vec3f(-EMPTY);
        for (var index = 0u; index < header.x; index++) {
            let root = mesh + meshes[mesh + MESH_SHELLS + index].x + 2u;
            low = min(low, mesh_point(root));
            high = max(high, mesh_point(root + 1u));
        }
        meshes[mesh + MESH_BOUNDS] = vec4u(bitcast<vec3u>(low), atomicLoad(&travel));
        meshes[mesh + MESH_BOUNDS + 1u] = vec4u(bitcast<vec3u>(high), 0u);
    }
}
