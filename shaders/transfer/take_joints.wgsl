// Takes skeletons' poses from the caller's buffer, one workgroup a skeleton. What was the end of the last step becomes
// the start of this one. Host side: src/solver/skeleton/joint_buffers.rs.
//
// The list starts with its length. A job is the first word of the pose in the source; its first element in the
// destination, under a bit for whether it jumps; and its numbers of joints and of morph weights.

const JUMPS = 0x80000000u;

// A number that is not finite leaves the pose as it was. One that jumps may have none yet, and is left at rest.
fn take(job: vec4u, word: u32, value: f32, at_rest: f32, is_sound: bool) {
    let end_at = 4u * (job.y & ~JUMPS) + word;
    let start_at = end_at + 12u * (job.z + (job.w + 11u) / 12u);
    let was = taken(end_at);
    let now = select(select(was, at_rest, job.y >= JUMPS), value, is_sound);
    put(start_at, select(was, now, job.y >= JUMPS));
    put(end_at, now);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32) {
    let number = group.y * groups.x + group.x;
    if number >= jobs[0].x {
        return;
    }
    let job = jobs[1u + number];
    for (var row = lane; row < 3u * job.z; row += THREADS) {
        let at = job.x + 16u * (row / 3u);
        let columns =
            mat4x3f(source_vector(at), source_vector(at + 4u), source_vector(at + 8u), source_vector(at + 12u));
        let is_sound = is_finite(columns[0]) && is_finite(columns[1]) && is_finite(columns[2]) && is_finite(columns[3]);
        for (var column = 0u; column < 4u; column++) {
            take(job, 4u * row + column, bitcast<f32>(source[at + 4u * column + row % 3u]), f32(column == row % 3u),
                is_sound);
        }
    }
    for (var weight = lane; weight < job.w; weight += THREADS) {
        let value = bitcast<f32>(source[job.x + 16u * job.z + weight]);
        take(job, 12u * job.z + weight, value, 0.0, is_finite(vec3f(value)));
    }
}
