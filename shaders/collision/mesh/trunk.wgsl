// Fits the trunks of a collider mesh's shells, and its bounds, one workgroup a mesh.

// Past every vertex. It bounds a mesh along an axis on which halves cannot.
const WHOLE_WORLD = 4e7;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let mesh = jobs[2u * group.y].x;
    let shell_count = meshes[mesh + MESH_HEADER].x;
    for (var width = (1u << jobs[2u * group.y + 1u].y) / 2u; width > 0u; width /= 2u) {
        for (var index = 0u; index < shell_count; index++) {
            let shell = meshes[mesh + MESH_SHELLS + index];
            for (var node = lane; node < select(0u, width, width * BRANCH_LEAVES < shell.y); node += THREADS) {
                fit_parent(mesh, shell, width + node);
            }
        }
        storageBarrier();
    }
    var whole = NO_NODE;
    for (var index = 0u; index < select(0u, shell_count, lane == 0u); index++) {
        whole = joined(whole, load_node(mesh_node_at(mesh, meshes[mesh + MESH_SHELLS + index], 1u)));
    }
    if lane == 0u {
        let box = round_both(whole.start, whole.end);
        let overflows = max(-box[0], box[1]) >= vec3f(LARGEST_HALF);
        let low = select(box[0] + box_origin(mesh), vec3f(-WHOLE_WORLD), overflows);
        let high = select(box[1] + box_origin(mesh), vec3f(WHOLE_WORLD), overflows);
        meshes[mesh + MESH_BOUNDS] = bitcast<vec4u>(vec4f(low, whole.travel));
        meshes[mesh + MESH_BOUNDS + 1u] = bitcast<vec4u>(vec4f(high, 0.0));
    }
}
