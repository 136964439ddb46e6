// Runs the stage's `sift` on each of CHUNK clusters, and then its `visit` on the items of those that `sift` picked.
// Last it calls `close` on each cluster. All three also get the cluster's place in the workgroup.

// No cluster has more than three particles and three edges for each triangle.
var<workgroup> picked: array<u32, 6u * CLUSTER_SIZE * CHUNK>;
// Of each cluster. They are listed in order, so that an invocation gets the same items in every run.
var<workgroup> picked_counts: array<u32, CHUNK>;
var<workgroup> picked_total: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    let cluster = group.x * CHUNK + lane;
    var items = vec2u(0u);
    if lane < CHUNK && cluster < cluster_count() && sift(cluster, lane) {
        items = topology[cluster_at(cluster)];
    }
    let count = select(items.y & 0xffffu, items.y >> 16u, SURFACES);
    if lane < CHUNK {
        picked_counts[lane] = count;
    }
    workgroupBarrier();
    if lane < CHUNK {
        var first = 0u;
        for (var place = 0u; place < lane; place++) {
            first += picked_counts[place];
        }
        for (var k = 0u; k < count; k++) {
            picked[first + k] = (items.x + k) * CHUNK + lane;
        }
        if lane == CHUNK - 1u {
            picked_total = first + count;
        }
    }
    workgroupBarrier();
    for (var index = lane; index < picked_total; index += THREADS) {
        visit(picked[index] / CHUNK, picked[index] % CHUNK);
    }
    workgroupBarrier();
    if lane < CHUNK && cluster < cluster_count() {
        close(cluster, lane);
    }
}
