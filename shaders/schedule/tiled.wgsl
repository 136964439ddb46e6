// One workgroup solves one tile of one pass. Tiles of a pass share no particle.

var<workgroup> is_wanted: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = slot_of(group);
    enter(slot);
    if lane == 0u {
        is_wanted = u32(is_solving());
    }
    let layout_at = cloths[slot].topology.links_at;
    let passes = cloths[slot].topology.link_passes;
    let tile = tile_header(layout_at, passes * workgroupUniformLoad(&is_wanted), pass_number.value, group.x);
    tile_particles_at = layout_at + tile.x;
    for (var local = lane; local < tile.y; local += THREADS) {
        let particle = particle_in(local);
        tile_work[local] = bitcast<vec4f>(scratch[cloth.regions.work_at + particle]);
        keep_start(local, position_of(particle));
    }
    workgroupBarrier();
    if CARRIED && iteration_number.value == RECALL {
        solve_colours(layout_at, tile.zw, lane, 0u, true);
    } else {
        solve_colours(layout_at, tile.zw, lane, iteration_number.value, false);
    }
    for (var local = lane; local < tile.y; local += THREADS) {
        scratch[cloth.regions.work_at + particle_in(local)] = bitcast<vec4u>(tile_work[local]);
    }
}
