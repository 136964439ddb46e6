// Runs the stage's `visit` on each of its `item_count` items. A workgroup takes CHUNK of them.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    let end = min((group.x + 1u) * CHUNK, item_count());
    for (var item = group.x * CHUNK + lane; item < end; item += THREADS) {
        visit(item);
    }
}
