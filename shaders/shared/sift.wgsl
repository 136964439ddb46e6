// Runs the stage's `sift` on each of its `item_count` items, and then its `visit` on those that `sift` picked. They are
// packed together first, so that few warps wait for them. A workgroup takes CHUNK items, and visits each PARTS times.

var<workgroup> picked: array<u32, CHUNK>;
var<workgroup> picked_count: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    if lane == 0u {
        atomicStore(&picked_count, 0u);
    }
    workgroupBarrier();
    let end = min((group.x + 1u) * CHUNK, item_count());
    for (var item = group.x * CHUNK + lane; item < end; item += THREADS) {
        if sift(item) {
            picked[atomicAdd(&picked_count, 1u)] = item;
        }
    }
    workgroupBarrier();
    storageBarrier();
    for (var index = lane; index < PARTS * atomicLoad(&picked_count); index += THREADS) {
        visit(picked[index / PARTS], index % PARTS);
    }
}
