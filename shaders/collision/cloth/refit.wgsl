// Opens a round of contact, one workgroup a cloth: measures each particle's move, and fits the tree of boxes round its
// triangles' paths. Node n has the children 2n and 2n + 1. Each particle and node belongs to one invocation.

const DEEPEST_LEVEL = 22;
const MOTION_SAMPLES = 16u;

// The longest move, and the farthest that a particle strays. The bits of a length sort as it does.
var<workgroup> longest: array<atomic<u32>, 2>;

// The least of some moves of the island's first cloth: its flight if it is free, and none if part of it rests.
fn shared_motion() -> vec3f {
    let leader = &cloths[cloth.contact.leader];
    var motion = vec3f(FAR);
    for (var k = 0u; k <= MOTION_SAMPLES; k++) {
        let particle = ((*leader).particle_count - 1u) * k / MOTION_SAMPLES;
        let moved = vector_in(state[(*leader).regions.positions_at + particle])
            - vector_in(scratch[safe_at((*leader).regions.rounds_at, particle)]);
        motion = select(motion, moved, dot(moved, moved) < dot(motion, motion));
    }
    return motion;
}

// A particle that lies on a collider cannot give way, so it counts as this much heavier.
const BACKED_MASS = 100.0;

// Returns the length of its move, and how far it strays.
fn open_particle(index: u32, motion: vec3f) -> vec2f {
    let particle = load_particle(index);
    let at = safe_at(cloth.regions.rounds_at, index);
    var inverse_mass = bitcast<f32>(topology[cloth.topology.anchors_at + index * (1u + cloth.topology.tether_count)].x)
        * cloth.material.inverse_density;
    if MAPPED {
        inverse_mass *= maps_of(index).z;
    }
    inverse_mass /= select(1.0, BACKED_MASS, particle.clearance < 0.0);
    let moved = (particle.position - vector_in(scratch[at])) - motion;
    scratch[at + 1u] = words_of(moved, bitcast<u32>(inverse_mass));
    for (var k = 0u; k < SUM_SIZE; k++) {
        atomicStore(&counters[sum_at(cloth.regions.contact_sums_at, index) + k],
            select(0, bitcast<i32>(FAR), k == SHARE || k == BOUND));
    }
    let strayed = vector_in(scratch[at + 2u]);
    return vec2f(length(moved), max(length(strayed), length(strayed + moved)));
}

// Lists are made with a margin, and serve until two particles could have used it up. A cloth that would use it up at
// once gets none, and nor does one with partners.
fn plan_lists(motion: vec3f) {
    let lengths = 2.0 * bitcast<vec2f>(vec2u(atomicLoad(&longest[0]), atomicLoad(&longest[1])));
    var margin = bitcast<f32>(scratch[cloth.regions.rounds_at].w);
    let renewed = round_number.value == 0u || lengths.y >= margin;
    if renewed {
        let widest = clamp(0.6 * cloth.spacing - cloth.contact.gap, 0.05 * cloth.spacing, 0.25 * cloth.spacing);
        margin = select(0.0, min(12.0 * lengths.x + 0.1 * widest, widest),
            2.0 * lengths.x < widest && cloth.contact.partner_count == 1u);
    }
    scratch[cloth.regions.rounds_at] = words_of(motion, bitcast<u32>(margin));
    scratch[cloth.regions.rounds_at + 1u] = vec4u(u32(renewed));
}

fn fit_node(own: Party, node: u32) {
    var low = vec3f(FAR);
    var high = vec3f(-FAR);
    if node < cloth.contact.leaf_count {
        let children = node_at(own, 2u * node);
        low = min(vector_in(scratch[children]), vector_in(scratch[children + 2u]));
        high = max(vector_in(scratch[children + 1u]), vector_in(scratch[children + 3u]));
    } else {
        let first = TREE_LEAF * (node - cloth.contact.leaf_count);
        for (var corner = 3u * first; corner < 3u * min(first + TREE_LEAF, cloth.contact.triangle_count); corner++) {
            let at = safe_at(cloth.regions.rounds_at, tree_triangle(own, corner / 3u)[corner % 3u]);
            let start = vector_in(scratch[at]);
            low = min(low, start + min(vector_in(scratch[at + 1u]), vec3f(0.0)));
            high = max(high, start + max(vector_in(scratch[at + 1u]), vec3f(0.0)));
        }
    }
    scratch[node_at(own, node)] = words_of(low, 0u);
    scratch[node_at(own, node) + 1u] = words_of(high, 0u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    let motion = shared_motion();
    if lane < 2u {
        atomicStore(&longest[lane], 0u);
    }
    workgroupBarrier();
    var lengths = vec2f(0.0);
    for (var index = lane; index < select(0u, cloth.particle_count, is_in_contact()); index += THREADS) {
        lengths = max(lengths, open_particle(index, motion));
    }
    atomicMax(&longest[0], bitcast<u32>(lengths.x));
    atomicMax(&longest[1], bitcast<u32>(lengths.y));
    workgroupBarrier();
    if lane == 0u {
        plan_lists(motion);
    }
    let own = party(0u);
    for (var level = DEEPEST_LEVEL; level >= 0; level--) {
        storageBarrier();
        let first = 1u << u32(level);
        for (var node = first + lane; node < select(0u, 2u * min(first, cloth.contact.leaf_count), is_in_contact());
            node += THREADS) {
            fit_node(own, node);
        }
    }
}
