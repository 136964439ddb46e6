// Puts a box round a run of points, one workgroup a run. Host side: src/solver/queries/bounds.rs.
//
// The list starts with its length. A job is the first word of the points, their number, the words from one to the next,
// and the word of the box.

// As ordered integers: the low corner negated, and the high.
var<workgroup> extremes: array<atomic<u32>, 6>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32) {
    let number = group.y * groups.x + group.x;
    if number >= jobs[0].x {
        return;
    }
    let job = jobs[1u + number];
    if lane < 6u {
        atomicStore(&extremes[lane], 0u);
    }
    workgroupBarrier();
    var low = vec3f(FAR);
    var high = vec3f(-FAR);
    for (var index = lane; index < job.y; index += THREADS) {
        let point = source_vector(job.x + job.z * index);
        low = min(low, point);
        high = max(high, point);
    }
    for (var axis = 0u; axis < 3u && lane < job.y; axis++) {
        atomicMax(&extremes[axis], ordered(-low[axis]));
        atomicMax(&extremes[3u + axis], ordered(high[axis]));
    }
    workgroupBarrier();
    if lane < 8u {
        let extreme = from_ordered(atomicLoad(&extremes[3u * (lane / 4u) + min(lane % 4u, 2u)]));
        put(job.w + lane, select(select(extreme, -extreme, lane < 4u), 1.0, lane % 4u == 3u));
    }
}
