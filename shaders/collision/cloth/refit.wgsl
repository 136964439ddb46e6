// Opens a round of contact: measures each particle's move, and fits boxes round the triangles' paths. A workgroup takes
// one branch of the tree, and a like share of the particles.

const MOTION_SAMPLES = 16u;

// Of some moves of the island's first cloth, the nearest to its transform's: its flight if it is free, none if part of
// it rests, and its wearer's if it is worn.
fn shared_motion() -> vec3f {
    let leader = &cloths[island_leader()];
    let carried = (*leader).motion.start_offset * (-f32((*leader).round_substeps) / f32(max((*leader).substeps, 1u)));
    var motion = vec3f(FAR);
    for (var k = 0u; k <= MOTION_SAMPLES; k++) {
        let particle = ((*leader).particle_count - 1u) * k / MOTION_SAMPLES;
        let moved = vector_in(state[(*leader).regions.positions_at + particle])
            - vector_in(scratch[safe_at((*leader).regions.rounds_at, particle)]);
        motion = select(motion, moved, distance(moved, carried) < distance(motion, carried));
    }
    return motion;
}

// A particle that lies on a collider cannot give way, so it counts as this much heavier.
const BACKED_MASS = 100.0;

// Returns the length of its move, and how far it strays.
fn open_particle(index: u32, motion: vec3f) -> vec2f {
    let particle = load_particle(index);
    let at = safe_at(cloth.regions.rounds_at, index);
    var inverse_mass = bitcast<f32>(topology[anchors_of(index)].x) * cloth.material.inverse_density * mass_share(index);
    if MAPPED {
        inverse_mass *= maps_of(index).z;
    }
    inverse_mass /= select(1.0, BACKED_MASS, particle.clearance < 0.0);
    let moved = (particle.position - vector_in(scratch[at])) - motion;
    scratch[at + 1u] = words_of(tried_move(at, moved), bitcast<u32>(inverse_mass));
    let strayed = vector_in(scratch[at + 2u]);
    return vec2f(length(moved), max(length(strayed), length(strayed + moved)));
}

const NO_BOX = mat2x3f(vec3f(FAR), vec3f(-FAR));

fn round_corners(corners: mat3x3f) -> mat2x3f {
    return mat2x3f(min(corners[0], min(corners[1], corners[2])), max(corners[0], max(corners[1], corners[2])));
}

fn round_normal(corners: mat3x3f) -> mat2x3f {
    let normal = direction_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0.0));
    return mat2x3f(normal, normal);
}

// About how many radians a triangle may turn by if the guard holds back some of its corners and not others.
fn most_tilt(corners: mat3x3f, moves: mat3x3f) -> f32 {
    let sides = corners - mat3x3f(corners[1], corners[2], corners[0]);
    let doubled_area = length(cross(sides[0], sides[1]));
    return longest_column(moves) * longest_column(sides) / max(doubled_area, 1e-20);
}

fn store_node(own: Party, node: u32, box: mat2x3f, extra: vec2u) {
    scratch[node_at(own, node)] = words_of(box[0], extra.x);
    scratch[node_at(own, node) + 1u] = words_of(box[1], extra.y);
}

// With the leaves and the nodes under it.
fn fit_cluster(own: Party, cluster: u32, motion: vec3f) {
    let node = cloth.contact.leaf_count / CLUSTER_LEAVES + cluster;
    var whole = NO_BOX;
    var last = NO_BOX;
    var normals = NO_BOX;
    var tilt = 0.0;
    var tangled = 0u;
    for (var leaf = 0u; leaf < CLUSTER_LEAVES; leaf++) {
        let first = CLUSTER_SIZE * cluster + TREE_LEAF * leaf;
        var box = NO_BOX;
        for (var index = first; index < min(first + TREE_LEAF, cloth.contact.triangle_count); index++) {
            let corners = tree_triangle(own, index);
            let a = scratch[safe_at(own.rounds_at, corners.x)];
            let b = scratch[safe_at(own.rounds_at, corners.y)];
            let c = scratch[safe_at(own.rounds_at, corners.z)];
            let start = mat3x3f(vector_in(a), vector_in(b), vector_in(c));
            let end = mat3x3f(position_of(corners.x) - motion, position_of(corners.y) - motion,
                position_of(corners.z) - motion);
            box = round_both(box, round_both(round_corners(start), round_corners(end)));
            normals = round_both(normals, round_both(round_normal(start), round_normal(end)));
            tilt = max(tilt, most_tilt(start, end - start));
            tangled |= a.w | b.w | c.w;
        }
        store_node(own, CLUSTER_LEAVES * node + leaf, box, vec2u(0u));
        whole = round_both(whole, box);
        if leaf % 2u == 1u {
            store_node(own, 2u * node + leaf / 2u, round_both(last, box), vec2u(0u));
        }
        last = box;
    }
    // The ball round the normals' box, as it is seen from the origin.
    let middle = (normals[0] + normals[1]) / 2.0;
    let spread = tilt + asin(min(distance(normals[0], normals[1]) / max(2.0 * length(middle), 1e-6), 1.0));
    store_node(own, node, whole, vec2u(pack_direction(direction_or(middle, vec3f(0.0, 1.0, 0.0))),
        bitcast<u32>(spread)));
    if cluster < cluster_count() {
        scratch[cluster_state_at(cluster)].z = tangled;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    let motion = shared_motion();
    let own = party(0u);
    let branch_count = (cluster_count() + BRANCH_CLUSTERS - 1u) / BRANCH_CLUSTERS;
    let is_wanted = group.x < branch_count;
    if group.x + lane == 0u {
        scratch[cloth.regions.rounds_at] = words_of(motion, 0u);
    }
    var lengths = vec2f(0.0);
    for (var index = group.x * THREADS + lane; is_wanted && index < cloth.particle_count;
        index += branch_count * THREADS) {
        lengths = max(lengths, open_particle(index, motion));
    }
    // The bits of a length sort as it does.
    atomicMax(&counters[round_total_at(round_number.value, LONGEST_MOVE)], bitcast<i32>(lengths.x));
    atomicMax(&counters[round_total_at(round_number.value, FARTHEST_STRAY)], bitcast<i32>(lengths.y));

    let all_clusters = cloth.contact.leaf_count / CLUSTER_LEAVES;
    let clusters = select(0u, min(all_clusters, BRANCH_CLUSTERS), is_wanted);
    for (var cluster = lane; cluster < clusters; cluster += THREADS) {
        fit_cluster(own, group.x * BRANCH_CLUSTERS + cluster, motion);
    }
    let root = max(all_clusters / BRANCH_CLUSTERS, 1u) + group.x;
    for (var width = BRANCH_CLUSTERS / 2u; width > 0u; width /= 2u) {
        storageBarrier();
        for (var node = root * width + lane; node < select(0u, (root + 1u) * width, width < clusters);
            node += THREADS) {
            store_node(own, node, round_both(node_box(own, 2u * node), node_box(own, 2u * node + 1u)), vec2u(0u));
        }
    }
}
