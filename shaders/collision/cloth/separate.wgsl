// Goes through each item's list, by `pass_number`: to push pairs apart, to guard against crossing, or to guard the rest
// of the moves that were cut short.
// All results are summed, or least values kept, in integers, so that the order does not matter.

const PUSH = 0u;
const GUARD = 1u;
const GUARD_REST = 2u;
// Parts that start a round closer than their gap make up this share of the difference in it. That gives them speed,
// and twice as much can keep a heap bouncing.
const EASE_SHARE = 0.05;
// Objects that press with their true weight would sink through so soft a gap. So they make up this share more of what
// they have lost beyond the second share of it.
const FIRM_SHARE = 0.25;
const FIRM_FROM = 0.2;
// The same for a driven cloth's own folds, which a limb would press so flat that the guard holds them back.
const CORE_SHARE = 0.75;
const CORE_FROM = 0.5;
// A pair counts for more the closer it is, up to this many times, or one that is being crushed would be outvoted.
const MOST_URGENCY = 25.0;
// Of the gap, in a round. A pair that moves farther is pushed by whole sides, which strains the cloth less.
const BLOW = 0.4;
// The guard never lets a pair come closer than this share of its gap.
const LAST_GAP = 0.1;
// Of a face: how much of it counts as its rim.
const RIM_WIDTH = 0.1;

// For each cluster of the workgroup: whether a move may have to be cut short, and whether a pair is unsafe even
// if none is.
const A_CUT = 1u;
const A_BLOCK = 2u;
var<workgroup> has_cut: array<atomic<u32>, CHUNK>;

// A pair that the guard let pass is safe for any part of its moves.
fn sift(cluster: u32, place: u32) -> bool {
    atomicStore(&has_cut[place], 0u);
    let flags = scratch[cluster_state_at(cluster)];
    if pass_number.value == GUARD_REST {
        return flags.w != 0u && is_island_blocked(MOVES_BLOCKED);
    }
    return flags.x != 0u;
}

fn close(cluster: u32, place: u32) {
    if pass_number.value == GUARD && atomicLoad(&has_cut[place]) != 0u {
        scratch[cluster_state_at(cluster)].w = 1u;
    }
    if (atomicLoad(&has_cut[place]) & A_BLOCK) != 0u {
        block_island(select(MOVES_BLOCKED, REST_BLOCKED, pass_number.value == GUARD_REST));
    }
}

fn is_tangled_at(pair: Pair, other: Party, k: u32) -> bool {
    if pass_number.value == GUARD_REST {
        return scratch[pair_safe_at(pair, other, k)].w != 0u;
    }
    return atomicLoad(&counters[pair_sum_at(pair, other, k) + TANGLED]) != 0;
}

fn tangled_in(pair: Pair, other: Party) -> vec4<bool> {
    return vec4(is_tangled_at(pair, other, 0u), is_tangled_at(pair, other, 1u), is_tangled_at(pair, other, 2u),
        is_tangled_at(pair, other, 3u));
}

// Whether both sides are part of a tangle, and so must be free to pass each other.
fn is_tangled(pair: Pair, other: Party) -> bool {
    let tangled = tangled_in(pair, other);
    return SURFACES && any(tangled & pair.theirs) && any(tangled & !pair.theirs);
}

// Whether both closest points are on rims that met at rest. Those slide past each other freely.
fn abuts(pair: Pair) -> bool {
    var elsewhere = 0.0;
    for (var k = 0u; k < 4u; k++) {
        let bits = word(cloth.contact.abutting_at, pair.particles[k] / 32u);
        elsewhere += abs(pair.weights[k]) * f32(~(bits >> (pair.particles[k] % 32u)) & 1u);
    }
    return elsewhere < RIM_WIDTH;
}

fn is_under_load(other: Party) -> bool {
    return BEARS && !other.is_own && min(cloth.contact.most_inertia, cloths[other.slot].contact.most_inertia) > 0.0;
}

fn depth_of(pair: Pair, other: Party, relative: vec3f, gap: f32) -> f32 {
    let overlap = gap - pair.distance;
    let crushed = select(0.0, max(overlap - FIRM_FROM * gap, 0.0), is_under_load(other));
    let in_core = select(0.0, max(overlap - CORE_FROM * gap, 0.0), other.is_own && is_driven());
    return min(overlap, EASE_SHARE * overlap) + FIRM_SHARE * crushed + CORE_SHARE * in_core
        - dot(pair.normal, relative);
}

// The weight of all the pushes that each particle had in this pass of an earlier round.
fn last_weights(pair: Pair, other: Party) -> vec4f {
    var weights: vec4f;
    for (var k = 0u; k < 4u; k++) {
        let at = select(cloth.regions.burdens_at, cloths[other.slot].regions.burdens_at, pair.theirs[k]);
        weights = with_part(weights, k, bitcast<f32>(state[at + pair.particles[k]][1u + iteration_number.value]));
    }
    return weights;
}

// A particle takes the mean of its pushes, so each pair moves only its own part of the particle's mass (Tonge et al.
// 2012). These shares of a push then make equal and opposite forces along one line. With any others, cloth that rests
// on itself would drive itself round.
fn shares_within(pair: Pair, other: Party, inverse_masses: vec4f, urgency: f32) -> vec4f {
    let mobilities = max(max(last_weights(pair, other), abs(pair.weights) * urgency), vec4f(0.5)) * inverse_masses;
    return sign(pair.weights) * mobilities / max(dot(abs(pair.weights), mobilities), TINY);
}

// The same for each side as a whole, which gives both the same momentum however unlike their meshes.
fn share_under_load(pair: Pair, other: Party, inverse_masses: vec4f) -> f32 {
    let parts = max(last_weights(pair, other), vec4f(0.5));
    let free = select(vec4f(0.0), abs(pair.weights), inverse_masses > vec4f(0.0));
    let masses = free / max(parts * inverse_masses, vec4f(1e-20));
    let sides = mat2x4f(vec4f(!pair.theirs), vec4f(pair.theirs));
    let mobilities = (free * sides) * (free * sides) / max(masses * sides, vec2f(1e-20));
    return mobilities.x / max(mobilities.x + mobilities.y, TINY);
}

fn repel(pair: Pair, other: Party) {
    let relative = pair.moves * pair.weights;
    if depth_of(pair, other, relative, other.gap) <= 0.0 || is_tangled(pair, other) {
        return;
    }
    let wanted = wanted_gap(pair, other);
    let depth = depth_of(pair, other, relative, wanted);
    if depth <= 0.0 {
        return;
    }
    let slide = reject(relative, pair.normal);
    let grip = max(cloth.contact.friction, cloths[other.slot].contact.friction) * depth;
    let stiffness = min(cloth.contact.stiffness, cloths[other.slot].contact.stiffness);
    let push = (pair.normal * depth - slide - shorten(slide, grip)) * stiffness;
    let urgency = clamp(wanted * wanted / max(pair.distance * pair.distance, TINY), 1.0, MOST_URGENCY);
    let inverse_masses = inverse_masses_of(pair, other);
    let ours = dot(max(pair.weights, vec4f(0.0)), inverse_masses);
    var share = ours / max(dot(abs(pair.weights), inverse_masses), TINY);
    if is_under_load(other) {
        share = share_under_load(pair, other, inverse_masses);
    }
    var shares = share - vec4f(pair.theirs);
    if other.is_own && length(relative) < BLOW * wanted {
        shares = shares_within(pair, other, inverse_masses, urgency);
    }
    for (var k = 0u; k < 4u; k++) {
        if pair.weights[k] != 0.0 {
            let limit = select(own_push_limit(), other.push_limit, pair.theirs[k]);
            add_push(pair_sum_at(pair, other, k), limit, push * shares[k], abs(pair.weights[k]) * urgency);
        }
    }
}

// Puts a plane between the two sides, nearer to the slower, and cuts short any move that would pass it. Cutting a move
// shorter still, as another pair may, cannot bring it across.
fn guard(pair: Pair, other: Party, place: u32) {
    let sides = sides_of(pair);
    let apart = sides.fronts.x + sides.fronts.y - 1e-3 * other.gap;
    let advance = sides.advances.x + sides.advances.y;
    if advance <= apart - LAST_GAP * other.gap || is_tangled(pair, other) {
        return;
    }
    let room = max(apart - LAST_GAP * wanted_gap(pair, other), 0.0);
    // A knot that is drawn tight beside a tangle would hold the cloth to one spot.
    if advance <= room || (room == 0.0 && any(tangled_in(pair, other))) {
        return;
    }
    let ends = sides.heights - sides.closing;
    let left = least(select(ends, vec4f(FAR), pair.theirs)) + least(select(vec4f(FAR), ends, pair.theirs));
    atomicOr(&has_cut[place], select(A_CUT, A_CUT | A_BLOCK, sides.fronts.x + sides.fronts.y - left > room));
    let planes = sides.fronts - sides.advances * (0.9 * room / advance);
    let shares = (sides.heights - select(vec4f(planes.x), vec4f(planes.y), pair.theirs))
        / max(sides.closing, vec4f(1e-20));
    for (var k = 0u; k < 4u; k++) {
        if sides.closing[k] > 0.0 && shares[k] < 1.0 {
            atomicMin(&counters[pair_sum_at(pair, other, k) + SHARE], bitcast<i32>(abs(shares[k])));
        }
    }
}

fn visit(item: u32, place: u32) {
    let ours = item_particles(item);
    let at = list_at(item, ours);
    var entries = scratch[at];
    let count = entries.x & ~FLEETING;
    var other: Party;
    var partner = 0xffffffffu;
    for (var k = 1u; k <= count; k++) {
        entries = entries.yzwx;
        if k % 4u == 0u {
            entries = scratch[at + k / 4u];
        }
        if partner != partner_in(entries.x) {
            partner = partner_in(entries.x);
            other = party(partner);
        }
        let part = entries.x >> 29u;
        let pair = pair_of(ours, is_an_edge(ours), other, tree_triangle(other, index_in(entries.x)), part);
        if cloth.contact.abutting_at != 0u && other.is_own && abuts(pair) {
            continue;
        }
        if pass_number.value == PUSH {
            repel(pair, other);
        } else if part < FIRST_CORNER {
            guard(pair, other, place);
        }
    }
}
