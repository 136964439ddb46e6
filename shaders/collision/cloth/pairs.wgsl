// Pairs of features, on one cloth or two, that may meet in a round of contact.

// A list entry is a part of a triangle, in its top three bits, and then a partner and that triangle.
const FACE = 3u;
const FIRST_CORNER = 4u;
// Words of `counters` for each particle: a push, its weight, the share of its move that is allowed, a bound on that
// move's length, and whether it is in a tangle.
const WEIGHT = 3u;
const SHARE = 4u;
const BOUND = 5u;
const TANGLED = 6u;
// Of the gap. Two objects that were put this near each other have no direction between them but rounding.
const TOUCHING = 1e-3;
const FIXED_ONE = 262144.0;
// In the first word of a list, beside its length: it holds for this round only.
const FLEETING = 0x10000u;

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

// From the middle of the other object to that of this one.
fn way_apart(other: Party) -> vec3f {
    let at = cloths[other.slot].regions.status_at;
    let theirs = (vector_in(state[at + 1u]) + vector_in(state[at + 2u])) / 2.0 + other.offset;
    let up = vec3f(0.0, select(-1.0, 1.0, cloth.regions.status_at > at), 0.0);
    return direction_or((status.low + status.high) / 2.0 - theirs + up * other.gap, up);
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
    if !other.is_own && pair.distance < TOUCHING * other.gap {
        pair.normal = way_apart(other);
    }
    return pair;
}

// How far apart the pair should stay, m.
fn wanted_gap(pair: Pair, other: Party) -> f32 {
    if !other.is_own {
        return other.gap;
    }
    let at = cloth.topology.rest_at + 2u * pair.particles;
    let base = vector_in(two_pairs(at.x));
    let rest = mat3x3f(vector_in(two_pairs(at.y)) - base, vector_in(two_pairs(at.z)) - base,
        vector_in(two_pairs(at.w)) - base);
    var gap = other.gap;
    if MIXED {
        gap = max(max(gaps_of(pair.particles.x).y, gaps_of(pair.particles.y).y),
            max(gaps_of(pair.particles.z).y, gaps_of(pair.particles.w).y));
    }
    return min(gap, REST_SHARE * length(rest * pair.weights.yzw) * abs(cloth.motion.scale));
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

fn pair_safe_at(pair: Pair, other: Party, k: u32) -> u32 {
    return safe_at(select(cloth.regions.rounds_at, other.rounds_at, pair.theirs[k]), pair.particles[k]);
}

fn inverse_masses_of(pair: Pair, other: Party) -> vec4f {
    var inverse_masses: vec4f;
    for (var k = 0u; k < 4u; k++) {
        inverse_masses = with_part(inverse_masses, k, bitcast<f32>(scratch[pair_safe_at(pair, other, k) + 1u].w));
    }
    return inverse_masses;
}

fn add_push(at: u32, limit: f32, push: vec3f, weight: f32) {
    let scaled = push / limit;
    let fixed = vec4i(round(vec4f(scaled + shorten(scaled, 2.0), 1.0) * weight * FIXED_ONE));
    for (var k = 0u; k < 4u; k++) {
        atomicAdd(&counters[at + k], fixed[k]);
    }
}
