// Runs the stage's `sift` on each of CHUNK clusters, and then its `visit` on the items of those that `sift` picked.
// Last it calls `close` on each cluster. All three also get the cluster's place in the workgroup.

// No cluster has more than three particles and three edges for each triangle.
var<workgroup> picked: array<u32, 6u * CLUSTER_SIZE * CHUNK>;
var<workgroup> picked_count: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    if lane == 0u {
        atomicStore(&picked_count, 0u);
    }
    workgroupBarrier();
    let cluster = group.x * CHUNK + lane;
    var is_picked = false;
    if lane < CHUNK && cluster < cluster_count() {
        is_picked = sift(cluster, lane);
    }
    if is_picked {
        let items = topology[cluster_at(cluster)];
        let count = select(items.y & 0xffffu, items.y >> 16u, SURFACES);
        let first = atomicAdd(&picked_count, count);
        for (var k = 0u; k < count; k++) {
            picked[first + k] = (items.x + k) * CHUNK + lane;
        }
    }
    workgroupBarrier();
    for (var index = lane; index < atomicLoad(&picked_count); index += THREADS) {
        visit(picked[index] / CHUNK, picked[index] % CHUNK);
    }
    workgroupBarrier();
    if lane < CHUNK && cluster < cluster_count() {
        close(cluster, lane);
    }
}
