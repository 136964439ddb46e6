// Finds how deep a cloth starts the step in its colliders, one workgroup a cloth, and sets it easing if it is in any.
// It first does the survey's pass over the triangles, so that it adds no dispatch where there is one.
// Host side: src/solver/collision/overlaps.rs.

// The bits of a length sort as it does.
var<workgroup> deepest: atomic<u32>;

fn depth_in_shapes(point: vec3f, mask: u32) -> f32 {
    var depth = 0.0;
    for (var collider = next_candidate(mask, 0u); collider < status.near_count;
        collider = next_candidate(mask, collider + 1u)) {
        if !is_mesh(collider) {
            depth = max(depth, cloth.collision.thickness - touch(collider, shape_at(collider, 0.0), point).distance);
        }
    }
    return depth;
}

fn depth_of_particle(particle: u32) -> f32 {
    let position = position_of(particle);
    var depth = 0.0;
    if SHAPES {
        var mask = EVERY_COLLIDER;
        if CANDIDATES {
            mask = load_candidates(particle, position, 0.0).mask;
        }
        depth = depth_in_shapes(position, mask);
    }
    if MESHES && has_plane(particle_plane_at(particle, 0u)) {
        let height = height_above(load_plane(particle_plane_at(particle, 0u)), position, 0.0);
        depth = max(depth, cloth.collision.thickness - height);
    }
    return depth;
}

fn is_free(particle: u32) -> bool {
    return topology[anchors_of(particle)].x != 0u;
}

// The share of one invocation. A pin that is inside stays there, and strains nothing.
fn depth_of_lane(lane: u32) -> f32 {
    var depth = 0.0;
    for (var particle = lane; particle < cloth.particle_count; particle += THREADS) {
        depth = max(depth, select(0.0, depth_of_particle(particle), is_free(particle)));
    }
    load_exposed();
    for (var item = lane; VIRTUAL && item < exposed.triangles; item += THREADS) {
        let triangle = scratch[exposed_triangle_at(item)];
        let is_loose = is_free(triangle.x) && is_free(triangle.y) && is_free(triangle.z);
        for (var point = 0u; is_loose && point < cloth.inputs.pattern_count; point++) {
            depth = max(depth, depth_in_shapes(positions_of(triangle.xyz) * pattern_weights(point), triangle.w));
        }
    }
    for (var item = lane; item < exposed.points; item += THREADS) {
        let plane = load_plane(exposed_point_at(item));
        let height = height_above(plane, positions_of(corners_of(plane.triangle)) * unpack_weights(plane.point), 0.0);
        depth = max(depth, THICKNESS_BETWEEN * cloth.collision.thickness - height);
    }
    return depth;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    if lane == 0u {
        atomicStore(&deepest, 0u);
    }
    for (var triangle = lane; TRIANGLES && SHAPES && triangle < item_count(); triangle += THREADS) {
        survey_triangle(corners_of(triangle));
    }
    workgroupBarrier();
    storageBarrier();
    if has(MAY_OVERLAP) && !is_asleep() && cloth.substeps > 0u {
        atomicMax(&deepest, bitcast<u32>(abs(depth_of_lane(lane))));
    }
    workgroupBarrier();
    storageBarrier();
    let depth = bitcast<f32>(atomicLoad(&deepest));
    if lane == 0u {
        state[cloth.regions.status_at + 3u].x = condition_after(depth);
    }
}
