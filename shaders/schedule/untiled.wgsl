// Working values in the scratch buffer, for stages that meet only between dispatches.

fn load_work(particle: u32) -> vec4f {
    return bitcast<vec4f>(scratch[cloth.regions.work_at + particle]);
}

fn store_work(particle: u32, work: vec4f) {
    scratch[cloth.regions.work_at + particle] = bitcast<vec4u>(work);
}

fn particle_in(particle: u32) -> u32 {
    return particle;
}
