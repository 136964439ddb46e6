// A list of jobs in `inputs`, with a row of workgroups for each. Host side: src/solver/jobs.rs.

fn job_element(job: u32, element: u32) -> vec4u {
    let jobs_at = (batch_number.value * NUMBER_COUNT + substep_number.value) * NUMBER_COUNT + pass_number.value;
    return inputs[jobs_at + JOB_SIZE * job + element];
}
