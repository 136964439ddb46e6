// Pairs of features, on one cloth or two, that may meet in a round of contact. Host side:
// src/solver/collision/inter_collision.rs.
//
// A round starts from `safe` positions, at which nothing crosses. Each particle's `move` in the round is measured from
// there, less a motion that the whole island shares, so that cloth in free flight has none to limit.

// A list entry is a partner (0 for the cloth itself), a part of a triangle, and that triangle.
const FACE = 3u;
const FIRST_CORNER = 4u;
// Words of `counters` for each particle: a push, its weight, the share of its move that is allowed, a bound on that
// move's length, and whether it is in a tangle.
const WEIGHT = 3u;
const SHARE = 4u;
const BOUND = 5u;
const TANGLED = 6u;
const FIXED_ONE = 262144.0;
// In the first word of a list, beside its length: it holds for this round only.
const FLEETING = 0x10000u;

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
}

struct Pair {
    particles: vec4u,
    theirs: vec4<bool>,
    // Safe positions, relative to the first; and moves.
    points: mat4x3f,
    moves: mat4x3f,
    // The closest points: ours count positive and theirs negative.
    weights: vec4f,
    // From theirs to ours.
    normal: vec3f,
    distance: f32,
}

fn is_in_contact() -> bool {
    return !is_asleep() && cloth.substeps > 0u;
}

fn own_slot() -> u32 {
    return inputs[cloth.contact.partners_at].x;
}

fn party(partner: u32) -> Party {
    let entry = inputs[cloth.contact.partners_at + partner];
    let other = &cloths[entry.x];
    let offset =
        ((*other).motion.origin - cloth.motion.origin) + (vector_in(state[(*other).regions.status_at]) - status.drift);
    return Party(entry.x, (*other).particle_count, (*other).regions.rounds_at, (*other).regions.contact_sums_at,
        (*other).contact.tree_at, offset, entry.y, partner == 0u);
}

// A cloth's scratch starts with the shared motion and the lists' margin, then whether this round makes new lists. Each
// particle has its safe position and whether it was in a tangle, its move and inverse mass, and how far it has strayed
// since the lists were made. The tree and the lists follow.
fn safe_at(rounds_at: u32, particle: u32) -> u32 {
    return rounds_at + 2u + 3u * particle;
}

fn node_at(owner: Party, node: u32) -> u32 {
    return safe_at(owner.rounds_at, owner.particle_count) + 2u * node;
}

fn list_at(item: u32) -> u32 {
    let lists_at = safe_at(cloth.regions.rounds_at, cloth.particle_count) + 4u * cloth.contact.leaf_count;
    return lists_at + item * cloth.contact.list_size;
}

fn sum_at(sums_at: u32, particle: u32) -> u32 {
    return sums_at + 1u + SUM_SIZE * particle;
}

// Three particles, and bits for the corners and then the sides that this triangle answers for.
fn tree_triangle(owner: Party, triangle: u32) -> vec4u {
    return two_pairs(owner.triangles_at + 2u * triangle);
}

// Particles come first, then edges: their two ends and the corners opposite.
fn item_particles(item: u32) -> vec4u {
    let edge = two_pairs(cloth.contact.tree_at + 2u
        * (cloth.contact.triangle_count + max(item, cloth.particle_count) - cloth.particle_count));
    return select(edge, vec4u(item), item < cloth.particle_count);
}

fn list_count() -> u32 {
    return select(0u, cloth.particle_count + select(0u, cloth.contact.edge_count, SURFACES), is_in_contact());
}

// Metres. The most that a round's pushes move a particle; pairs farther apart than two of these need no list.
fn push_limit(slot: u32) -> f32 {
    return 0.5 * min(cloths[slot].contact.gap, 0.4 * cloths[slot].spacing);
}

fn pair_gap(other: Party) -> f32 {
    return max(cloth.contact.gap, cloths[other.slot].contact.gap);
}

fn takes_part(slot: u32, particle: u32) -> bool {
    let anchor_at = cloths[slot].topology.anchors_at + particle * (1u + cloths[slot].topology.tether_count);
    return (topology[anchor_at].y & LEFT_OUT) == 0u;
}

// How far along each of two segments their closest points are.
fn closest_on_segments(first: vec3f, offset: vec3f, second: vec3f) -> vec2f {
    let squares = max(vec2f(dot(first, first), dot(second, second)), vec2f(TINY));
    let square = cross(first, second);
    let on_lines = dot(cross(offset, second), square) / max(dot(square, square), TINY);
    let on_second = saturate(dot(first * saturate(on_lines) - offset, second) / squares.y);
    return vec2f(saturate(dot(offset + second * on_second, first) / squares.x), on_second);
}

fn column(owner: Party, theirs: bool, particle: u32, part: u32) -> vec3f {
    return vector_in(scratch[safe_at(select(cloth.regions.rounds_at, owner.rounds_at, theirs), particle) + part]);
}

fn pair_of(ours: vec4u, is_edge: bool, other: Party, triangle: vec4u, part: u32) -> Pair {
    var pair: Pair;
    let corner = triangle[part % 4u];
    pair.particles = select(vec4u(ours.x, triangle.xyz), vec4u(ours.x, vec3u(corner)), part >= FIRST_CORNER);
    pair.particles = select(pair.particles, vec4u(ours.xy, corner, triangle[(part + 1u) % 3u]), is_edge);
    pair.theirs = vec4(false, !is_edge, true, true);
    let at = pair.particles;
    let base = column(other, false, at.x, 0u);
    let second = (column(other, !is_edge, at.y, 0u) - base) + other.offset * f32(!is_edge);
    let third = (column(other, true, at.z, 0u) - base) + other.offset;
    let fourth = (column(other, true, at.w, 0u) - base) + other.offset;
    pair.points = mat4x3f(vec3f(0.0), second, third, fourth);
    pair.moves = mat4x3f(column(other, false, at.x, 1u), column(other, !is_edge, at.y, 1u),
        column(other, true, at.z, 1u), column(other, true, at.w, 1u));
    pair.weights = vec4f(1.0, -1.0, 0.0, 0.0);
    if SURFACES {
        let along = closest_on_segments(second, third, fourth - third);
        let on_face = nearest_weights(mat3x3f(second, third, fourth), cross(third - second, fourth - second));
        pair.weights = select(vec4f(1.0, -on_face), vec4f(1.0 - along.x, along.x, along.y - 1.0, -along.y), is_edge);
    }
    let between = pair.points * pair.weights;
    pair.normal = direction_or(between, vec3f(0.0, 1.0, 0.0));
    pair.distance = length(between);
    return pair;
}

// How far apart the pair should stay, m.
fn wanted_gap(pair: Pair, other: Party) -> f32 {
    let at = cloth.topology.rest_at + 2u * select(vec4u(0u), pair.particles, other.is_own);
    let base = vector_in(two_pairs(at.x));
    let rest = mat3x3f(vector_in(two_pairs(at.y)) - base, vector_in(two_pairs(at.z)) - base,
        vector_in(two_pairs(at.w)) - base);
    return min(pair_gap(other), select(FAR, REST_SHARE * length(rest * pair.weights.yzw) * abs(cloth.motion.scale),
        other.is_own));
}

fn least(values: vec4f) -> f32 {
    return min(min(values.x, values.y), min(values.z, values.w));
}

// The two sides along the normal, each measured away from the other.
struct Sides {
    heights: vec4f,
    // Towards the other side.
    closing: vec4f,
    // Of our side, then theirs: the least height, and how far that could fall in this round.
    fronts: vec2f,
    advances: vec2f,
}

fn sides_of(pair: Pair) -> Sides {
    let away = select(vec4f(1.0), vec4f(-1.0), pair.theirs);
    let heights = (pair.normal * pair.points) * away;
    let closing = -(pair.normal * pair.moves) * away;
    let ends = heights - max(closing, vec4f(0.0));
    let fronts = vec2f(least(select(heights, vec4f(FAR), pair.theirs)),
        least(select(vec4f(FAR), heights, pair.theirs)));
    return Sides(heights, closing, fronts,
        fronts - vec2f(least(select(ends, vec4f(FAR), pair.theirs)), least(select(vec4f(FAR), ends, pair.theirs))));
}

fn pair_sum_at(pair: Pair, other: Party, k: u32) -> u32 {
    return sum_at(select(cloth.regions.contact_sums_at, other.sums_at, pair.theirs[k]), pair.particles[k]);
}

fn add_push(at: u32, slot: u32, push: vec3f, weight: f32) {
    let scaled = push / push_limit(slot);
    let fixed = vec4i(round(vec4f(scaled + shorten(scaled, 2.0), 1.0) * weight * FIXED_ONE));
    for (var k = 0u; k < 4u; k++) {
        atomicAdd(&counters[at + k], fixed[k]);
    }
}
