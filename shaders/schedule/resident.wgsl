// One workgroup owns one cloth and runs its substeps, from `substep_number` of the round for as many as `pass_number`
// says.
// An invocation always advances the same particles.

// Whether the cloth is awake, and whether any of its triangles may meet a collider.
var<workgroup> activity: vec2u;

fn gather(which: u32, lane: u32, substep: u32) {
    for (var index = lane; index < cloth.particle_count; index += THREADS) {
        gather_pass(which, index, substep);
    }
    storageBarrier();
    workgroupBarrier();
}

fn fill_caches(lane: u32) {
    for (var at = lane; CACHES_COLLIDERS && at < LOCAL_COLLIDER_SIZE * status.near_count; at += THREADS) {
        cached_colliders[at] = scratch[cloth.regions.local_colliders_at + at];
    }
    for (var at = lane; CACHES_PINS && at < 2u * cloth.topology.pin_count; at += THREADS) {
        cached_pins[at] = scratch[cloth.regions.pin_paths_at + at];
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = slot_of(group);
    enter(slot);
    load_exposed();
    if lane == 0u {
        activity = vec2u(u32(!is_asleep()), exposed.triangles + exposed.points);
    }
    fill_caches(lane);
    let wanted = workgroupUniformLoad(&activity);
    let round_start = round_number.value * cloths[slot].round_substeps;
    let first = round_start + substep_number.value;
    let last = min(first + pass_number.value, round_start + cloths[slot].round_substeps);
    if wanted.x == 0u || first >= last {
        return;
    }
    let links_at = cloths[slot].topology.links_at;
    let link_colours = tile_header(links_at, 1u, 0u, 0u).zw;
    // Between the dispatches of one step, each particle's carry waits in scratch.
    for (var index = lane; index < select(0u, cloth.particle_count, CARRIED && first > 0u); index += THREADS) {
        tile_work[index] = bitcast<vec4f>(scratch[cloth.regions.work_at + index]);
    }
    for (var substep = first; ; substep++) {
        for (var index = lane; index < cloth.particle_count; index += THREADS) {
            tile_work[index] = advance(index, tile_work[index], substep, substep > first, substep < last);
        }
        if substep == last {
            break;
        }
        workgroupBarrier();
        solving_substep = substep;
        // Whether any invocation reads the state of particles that are not its own.
        let shares_state = !(CACHES_STARTS || CACHES_CELLS) || HASHED || PRESSURE || wanted.y > 0u;
        if shares_state {
            storageBarrier();
        }
        if CARRIED {
            solve_colours(links_at, link_colours * u32(recalls(substep, round_start)), lane, 0u, true);
        }
        if HASHED {
            gather(CLEAR, lane, substep);
            gather(ENTER, lane, substep);
        }
        if HASHED || PRESSURE {
            gather(GATHER, lane, substep);
            gather(APPLY, lane, substep);
        }
        for (var iteration = 0u; iteration < select(1u, cloths[slot].iterations, ITERATED); iteration++) {
            solve_colours(links_at, link_colours, lane, iteration, false);
        }
        if TRIANGLES && wanted.y > 0u {
            push_triangles(lane, THREADS, substep);
        }
        if shares_state {
            storageBarrier();
            workgroupBarrier();
        }
    }
    let goes_on = CARRIED && last < cloth.substeps;
    for (var index = lane; index < select(0u, cloth.particle_count, goes_on); index += THREADS) {
        scratch[cloth.regions.work_at + index] = bitcast<vec4u>(tile_work[index]);
    }
}
