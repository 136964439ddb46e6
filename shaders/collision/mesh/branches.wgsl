// Fits the branches of collider meshes, one workgroup a branch.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32) {
    let mesh = jobs[2u * group.y].x;
    for (var index = group.x; index < jobs[2u * group.y + 1u].x; index += groups.x) {
        let branch = meshes[mesh + MESH_SHELLS + meshes[mesh + MESH_HEADER].x + index];
        let shell = meshes[mesh + MESH_SHELLS + branch.x];
        let leaves = min(shell.y, BRANCH_LEAVES);
        for (var leaf = lane; leaf < leaves; leaf += THREADS) {
            fit_leaf(mesh, shell, branch.y * leaves + leaf);
        }
        for (var width = BRANCH_LEAVES / 2u; width > 0u; width /= 2u) {
            storageBarrier();
            for (var node = lane; node < select(0u, width, width < leaves); node += THREADS) {
                fit_parent(mesh, shell, branch.y * width + node);
            }
        }
    }
}
