// Finds the world's colliders that a cloth could reach, and places them after those that are listed for it.
// Host side: src/solver/collision/world, which lays the tree out.

// Each one's place in the order that they were added, and its record.
var<workgroup> found: array<vec2u, 1u + u32(WORLD) * (MAX_COLLIDERS - 1u)>;
// For each of the two searches.
var<workgroup> found_counts: array<atomic<u32>, 2>;

fn is_box_within(at: u32, low: vec3f, high: vec3f) -> bool {
    return all(vector_in(meshes[at]) <= high) && all(vector_in(meshes[at + 1u]) >= low);
}

// `tree` is where the leaves are and how many, with the cloth's category and mask.
fn search_world(search: u32, lane: u32, tree: vec4u, margin: f32, room: u32) {
    let origin = cloth.motion.origin + status.drift;
    let slack = margin + cloth.collision.thickness + 1e-6 * length(origin);
    let low = origin + (status.low - slack);
    let high = origin + (status.high + slack);
    for (var leaf = lane; leaf < tree.y; leaf += THREADS) {
        let leaf_at = tree.x + WORLD_LEAF_SIZE * leaf;
        let count = select(0u, meshes[leaf_at].w, is_box_within(leaf_at, low, high));
        for (var entry = 0u; entry < count; entry++) {
            let at = leaf_at + 2u + WORLD_ENTRY_SIZE * entry;
            if is_box_within(at, low, high) && (meshes[at].w & tree.w) != 0u && (meshes[at + 1u].w & tree.z) != 0u {
                let place = atomicAdd(&found_counts[search], 1u);
                if place < room {
                    found[place] = vec2u(meshes[at + WORLD_ENTRY_SIZE - 1u].y, STORED + at + 2u);
                }
            }
        }
    }
}

// As the cloth sees them, colliders start the step shifted by the part of its transform's motion that it does not feel.
fn unfelt_move() -> f32 {
    let travel = length(cloth.motion.origin - cloth.motion.last_origin + cloth.motion.start_offset);
    let arm = length(status.drift) + length(max(abs(status.low), abs(status.high)));
    return select(travel + 2.0 * length(cloth.motion.shift_rotation.xyz) * arm, 0.0, has(JUMPED));
}

// Call from every invocation, once the listed colliders are placed.
fn place_world_colliders(lane: u32, reach: f32, is_wanted: bool) {
    let notes_at = collider_notes_at() + MAX_COLLIDERS / 128u;
    let tree = inputs[notes_at] * vec4u(1u, u32(is_wanted), 1u, 1u);
    // How many it has room for, and the farthest that one of the world's moves.
    let limits = inputs[notes_at + 1u];
    let listed = collider_count();
    let room = limits.x - listed;
    if lane < 2u {
        atomicStore(&found_counts[lane], 0u);
    }
    workgroupBarrier();
    let shove = max(shove_within(reach), min(bitcast<f32>(limits.y), cloth.size) + length(frame_move(1.0)));
    search_world(0u, lane, tree, reach + shove + unfelt_move(), room);
    workgroupBarrier();
    // If those are too many, the ones that are at its bounds already matter most.
    let is_crowded = atomicLoad(&found_counts[0]) > room;
    search_world(1u, lane, tree * vec4u(1u, u32(is_crowded), 1u, 1u), cloth.spacing, room);
    workgroupBarrier();
    let count = min(atomicLoad(&found_counts[u32(is_crowded)]), room);
    // They were found in any order, and runs must repeat.
    for (var own = lane; own < count; own += THREADS) {
        var rank = 0u;
        for (var other = 0u; other < count; other++) {
            rank += u32(found[other].x < found[own].x);
        }
        place_collider(listed + rank, found[own].y, false);
    }
    if lane == 0u && is_wanted {
        atomicStore(&counters[cloth.regions.missed_colliders_at], i32(atomicLoad(&found_counts[0]) - count));
    }
    cloth.inputs.collider_counts.z += count;
    storageBarrier();
}
