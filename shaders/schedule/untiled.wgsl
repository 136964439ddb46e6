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

fn start_in(particle: u32) -> vec3f {
    return position_of(particle);
}

// Working values here are measured from the positions themselves.
fn residue(position: vec3f) -> vec4f {
    return vec4f(0.0);
}

fn move_of(particle: u32) -> vec3f {
    return load_work(particle).xyz;
}

fn keep_start(particle: u32, position: vec3f) {}
