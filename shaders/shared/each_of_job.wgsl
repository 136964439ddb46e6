// Runs the stage's `visit` on each item of a job, which its `open_job` counts. A workgroup takes JOB_CHUNK of them.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let end = min((group.x + 1u) * JOB_CHUNK, open_job(group.y));
    for (var item = group.x * JOB_CHUNK + lane; item < end; item += THREADS) {
        visit(item);
    }
}
