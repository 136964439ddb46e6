// What a cloth keeps for its rounds of contact with cloth. Host side: src/cook/aabb_tree.rs and
// src/solver/collision/rounds.rs.
//
// A round starts from `safe` positions, at which nothing crosses. Each particle's `move` in the round is measured from
// there, less a motion that the whole island shares, so that cloth in free flight has none to limit.

struct Party {
    slot: u32,
    particle_count: u32,
    rounds_at: u32,
    sums_at: u32,
    triangles_at: u32,
    // From its cloth space to ours.
    offset: vec3f,
    // PAIRS_SURFACES, PAIRS_PARTICLES and PAIRS_EDGES.
    flags: u32,
    is_own: bool,
    // The larger of its gap and ours, and the most that a round's pushes move one of its particles, m.
    gap: f32,
    push_limit: f32,
}

fn is_in_contact() -> bool {
    return !is_asleep() && cloth.substeps > 0u;
}

// Whether a collider near it moves, and so would pass through whatever the guard holds back.
fn is_driven() -> bool {
    return status.collider_travel * f32(cloth.substeps) > STILL;
}

// Pairs that are farther apart than two of these need no list.
fn push_limit(gap: f32, spacing: f32) -> f32 {
    return 0.5 * min(gap, 0.4 * spacing);
}

fn own_push_limit() -> f32 {
    return push_limit(cloth.contact.gap, cloth.spacing);
}

// Of two cloths, the one with much shorter edges lists the pairs of edges, since each of its own meets few.
fn pairing_with(entry: vec4u) -> u32 {
    let spacing = cloths[entry.x].spacing;
    let is_alike = cloth.spacing < 2.0 * spacing && spacing < 2.0 * cloth.spacing;
    let lists_edges = select(cloth.spacing < spacing, inputs[cloth.contact.partners_at].z < entry.z, is_alike);
    return select(PAIRS_PARTICLES, entry.y, SURFACES) | select(0u, PAIRS_EDGES, lists_edges);
}

// Partner 0 is the cloth itself. Those that it names follow, and then the whole collision group.
fn party(partner: u32) -> Party {
    let named_count = cloth.contact.named_count;
    let first = select(cloth.contact.group_at - named_count, cloth.contact.partners_at, partner < named_count);
    let entry = inputs[first + partner];
    let other = &cloths[entry.x];
    let offset =
        ((*other).motion.origin - cloth.motion.origin) + (vector_in(state[(*other).regions.status_at]) - status.drift);
    // Two ropes are both round.
    let gap = select(max(cloth.contact.gap, (*other).contact.gap), cloth.contact.gap + (*other).contact.gap,
        TUBES && ((*other).flags & IS_ROPE) != 0u);
    return Party(entry.x, (*other).particle_count, (*other).regions.rounds_at, (*other).regions.contact_sums_at,
        (*other).contact.tree_at, offset, select(pairing_with(entry), entry.y, partner == 0u), partner == 0u,
        gap, push_limit((*other).contact.gap, (*other).spacing));
}

// The next that it could meet in this step, or the count of all.
fn partner_after(partner: u32) -> u32 {
    var next = partner + 1u;
    while next >= cloth.contact.named_count && next < cloth.contact.partner_count {
        let rank = next - cloth.contact.named_count;
        let mask = bitcast<u32>(atomicLoad(&counters[cloth.regions.group_at + GROUP_MASK + rank / 32u]));
        let rest = mask >> (rank % 32u);
        if rest != 0u {
            return next + countTrailingZeros(rest);
        }
        next += 32u - rank % 32u;
    }
    return min(next, cloth.contact.partner_count);
}

fn has_company() -> bool {
    return cloth.contact.named_count > 1u || (cloth.contact.partner_count > 1u
        && atomicLoad(&counters[cloth.regions.group_at + GROUP_HAS_COMPANY]) != 0);
}

// A partner and one of its triangles or nodes, in 29 bits.
fn entry_for(partner: u32, index: u32) -> u32 {
    return (partner << cloth.contact.index_bits) | index;
}

fn partner_in(entry: u32) -> u32 {
    return (entry & 0x1fffffffu) >> cloth.contact.index_bits;
}

fn index_in(entry: u32) -> u32 {
    return entry & ((1u << cloth.contact.index_bits) - 1u);
}

// A cloth's scratch starts with the shared motion. Each particle has its safe position and whether it was in a tangle,
// its move and inverse mass, and how far it has strayed since the lists were made and whether it is jammed. The tree
// follows, then each cluster's state, and the lists.
fn safe_at(rounds_at: u32, particle: u32) -> u32 {
    return rounds_at + 1u + 3u * particle;
}

// Of the push limit. A particle is jammed if the guard let it go less than the first, and then tries only the second.
const JAMMED_MOVE = 0.25;
const CREEPING_MOVE = 0.5;

fn is_jammed(at: u32) -> bool {
    return scratch[at + 2u].w != 0u;
}

// The guard can only shorten a move. One that is longer than pushes can turn would be stopped again in every round.
fn tried_move(at: u32, unpushed: vec3f) -> vec3f {
    return unpushed + shorten(unpushed, select(FAR, CREEPING_MOVE * own_push_limit(), is_jammed(at)));
}

// Node n has the children 2n and 2n + 1, and is its low corner and its high. With those, a cluster has the axis of a
// cone round its normals, and the cone's half angle. There are no nodes above the branches.
fn node_at(owner: Party, node: u32) -> u32 {
    return safe_at(owner.rounds_at, owner.particle_count) + 2u * node;
}

const CLUSTER_LEAVES = CLUSTER_SIZE / TREE_LEAF;
// From a cluster down to its leaves.
const CLUSTER_LEVELS = firstLeadingBit(CLUSTER_LEAVES);

fn cluster_count() -> u32 {
    return select(0u, (cloth.contact.triangle_count + CLUSTER_SIZE - 1u) / CLUSTER_SIZE, is_in_contact());
}

// Whether its items have lists; whether any list holds for one round only, and whether a search has stalled; whether it
// is in a tangle; and whether the guard has cut one of its pairs' moves short.
fn cluster_state_at(cluster: u32) -> u32 {
    return safe_at(cloth.regions.rounds_at, cloth.particle_count) + 4u * cloth.contact.leaf_count + cluster;
}

const A_LIST = 1u;
const A_FLEETING_LIST = 2u;
const A_STALL = 4u;

// The roots of a cloth's branches: the first, the one after the last, and the levels from them down to the clusters.
fn branches_of(owner: Party) -> vec3u {
    let contact = &cloths[owner.slot].contact;
    let clusters = min((*contact).leaf_count / CLUSTER_LEAVES, BRANCH_CLUSTERS);
    let first = (*contact).leaf_count / (CLUSTER_LEAVES * clusters);
    let size = CLUSTER_SIZE * clusters;
    return vec3u(first, first + ((*contact).triangle_count + size - 1u) / size, firstLeadingBit(clusters));
}

// A cloth that does not meet surfaces has lists for its particles alone.
fn list_at(item: u32, ours: vec4u) -> u32 {
    return cluster_state_at(cluster_count()) + select(ours.x, item, SURFACES) * cloth.contact.list_size;
}

// Three particles, and bits for the corners and then the sides that this triangle answers for.
fn tree_triangle(owner: Party, triangle: u32) -> vec4u {
    return two_pairs(owner.triangles_at + 2u * triangle);
}

// An item is a particle four times over, or an edge: its two ends and the corners opposite.
fn item_particles(item: u32) -> vec4u {
    return two_pairs(cloth.contact.tree_at + 2u * (cloth.contact.triangle_count + item));
}

fn is_an_edge(ours: vec4u) -> bool {
    return SURFACES && ours.x != ours.y;
}

// Its first item, with the number of its particles and above that of all its items; and then its two rings of mates.
fn cluster_at(cluster: u32) -> u32 {
    return cloth.contact.tree_at + 2u * (cloth.contact.triangle_count + cloth.contact.item_count)
        + (1u + MOST_MATES) * cluster;
}

// The first word of a cloth's `counters` counts its full lists. Then come these, for the even rounds and for the odd:
// the longest move, the farthest that a particle strays, the margin that the lists were last made with, and whether
// there are any lists or stalls.
const LONGEST_MOVE = 0u;
const FARTHEST_STRAY = 1u;
const LAST_MARGIN = 2u;
const HAS_LISTS = 3u;

fn round_total_at(round: u32, which: u32) -> u32 {
    return cloth.regions.contact_sums_at + 1u + 4u * (round % 2u) + which;
}

fn round_total(which: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&counters[round_total_at(round_number.value, which)]));
}

// The slot of the cloth whose motion its island shares.
fn island_leader() -> u32 {
    if cloth.contact.partner_count > cloth.contact.named_count {
        return first_of_group();
    }
    return cloth.contact.leader;
}

fn flags_at(sums_at: u32) -> u32 {
    return sums_at + (round_total_at(round_number.value, HAS_LISTS) - cloth.regions.contact_sums_at);
}

// Among the leader's flags: some pair of the island would come too near if all made their whole moves; or the rest of
// them. Until one would, nothing is cut short, however fast layers move together.
const MOVES_BLOCKED = 8u;
const REST_BLOCKED = 16u;

fn block_island(flag: u32) {
    atomicOr(&counters[flags_at(cloths[island_leader()].regions.contact_sums_at)], i32(flag));
}

fn is_island_blocked(flag: u32) -> bool {
    return (u32(atomicLoad(&counters[flags_at(cloths[island_leader()].regions.contact_sums_at)])) & flag) != 0u;
}

fn sum_at(sums_at: u32, particle: u32) -> u32 {
    return sums_at + ROUND_TOTALS_SIZE + SUM_SIZE * particle;
}

struct ListPlan {
    is_renewed: bool,
    // Metres beyond the gap within which pairs are listed too.
    margin: f32,
}

// Lists serve until two particles could have used their margin up. A cloth that would do so at once gets none, and nor
// does one in company.
fn plan_lists() -> ListPlan {
    if round_number.value > 0u && 2.0 * round_total(FARTHEST_STRAY) < round_total(LAST_MARGIN) {
        return ListPlan(false, round_total(LAST_MARGIN));
    }
    let closing = 2.0 * round_total(LONGEST_MOVE);
    let widest = clamp(0.6 * cloth.spacing - cloth.contact.gap, 0.05 * cloth.spacing, 0.25 * cloth.spacing);
    let lasts = 2.0 * closing < widest && !has_company();
    return ListPlan(true, select(0.0, min(12.0 * closing + 0.1 * widest, widest), lasts));
}

// A place in a walk over the subtrees of some nodes that lie side by side.
struct Cursor {
    node: u32,
    // Below those.
    depth: u32,
}

// Down into the node, or else on to the next that is not under it.
fn next_node(cursor: Cursor, enters: bool) -> Cursor {
    let climb = min(countTrailingZeros(cursor.node + 1u), cursor.depth);
    return Cursor(select((cursor.node + 1u) >> climb, 2u * cursor.node, enters),
        select(cursor.depth - climb, cursor.depth + 1u, enters));
}

// The low corner and the high.
fn node_box(owner: Party, node: u32) -> mat2x3f {
    return mat2x3f(vector_in(scratch[node_at(owner, node)]), vector_in(scratch[node_at(owner, node) + 1u]));
}

fn are_within(a: mat2x3f, b: mat2x3f, room: f32) -> bool {
    let apart = max(max(a[0] - b[1], b[0] - a[1]), vec3f(0.0));
    return dot(apart, apart) <= room * room;
}

// One of our boxes in the other's space.
fn box_for(other: Party, box: mat2x3f) -> mat2x3f {
    return box - mat2x3f(other.offset, other.offset);
}
