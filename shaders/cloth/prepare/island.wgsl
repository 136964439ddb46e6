// Makes a cloth as restless as the most restless of its island, one workgroup a cloth.
// Host side: src/solver/cloth/islands.rs.

// The bits of a time sort as it does.
var<workgroup> least_calm: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    if lane == 0u {
        atomicStore(&least_calm, bitcast<u32>(status.calm));
        if GROUPED {
            atomicMin(&least_calm, u32(atomicLoad(&counters[cloths[first_of_group()].regions.group_at + GROUP_CALM])));
        }
    }
    workgroupBarrier();
    for (var member = lane; member < cloth.contact.island_count; member += THREADS) {
        let other = inputs[cloth.contact.island_at + member].x;
        atomicMin(&least_calm, state[cloths[other].regions.status_at + 3u].w);
    }
    workgroupBarrier();
    storageBarrier();
    if lane == 0u {
        status.calm = bitcast<f32>(atomicLoad(&least_calm));
        state[cloth.regions.status_at] = words_of(status.drift, bitcast<u32>(status.calm));
        open_force_sums();
    }
}
