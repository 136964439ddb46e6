// Lists what each particle and edge could meet in this round, one invocation an item. Each writes only its own list.

// A search that has looked at this many triangles gives up, and holds its item still for the round.
const MOST_TRIANGLES = 1500u;
// With no room in the list, each side of a pair may move this share of the gap.
const SAFE_SHARE = 0.4;

struct Search {
    item: u32,
    ours: vec4u,
    is_edge: bool,
    found: u32,
    looked: u32,
    // Metres beyond the gap within which pairs are listed too.
    margin: f32,
    untangles: bool,
}

fn item_count() -> u32 {
    return list_count();
}

fn note_pair(search: ptr<function, Search>, other: Party, partner: u32, index: u32, triangle: vec4u, part: u32) {
    let pair = pair_of((*search).ours, (*search).is_edge, other, triangle, part);
    let sides = sides_of(pair);
    let closest = sides.fronts.x + sides.fronts.y - sides.advances.x - sides.advances.y;
    let guarded = part < FIRST_CORNER;
    if closest - (*search).margin
        >= max(wanted_gap(pair, other), select(0.0, push_limit(own_slot()) + push_limit(other.slot), guarded)) {
        return;
    }
    (*search).found++;
    if (*search).found < 4u * cloth.contact.list_size {
        scratch[list_at((*search).item) + (*search).found / 4u][(*search).found % 4u] =
            (partner << 27u) | (part << 24u) | index;
    } else if guarded && (*search).margin == 0.0 {
        let bound = SAFE_SHARE * max(sides.fronts.x + sides.fronts.y - 0.1 * pair_gap(other), 0.0);
        for (var k = 0u; k < 4u; k++) {
            atomicMin(&counters[pair_sum_at(pair, other, k) + BOUND], bitcast<i32>(bound));
        }
    }
}

// An edge that already passes through a triangle is pushed so that the line in which the surfaces meet gets shorter
// (Volino and Magnenat-Thalmann 2006), or so that the higher layer comes out on the front of the lower.
fn untangle(ours: vec4u, other: Party, triangle: vec4u) {
    let base = column(other, false, ours.x, 0u);
    let edge = column(other, false, ours.y, 0u) - base;
    let shift = other.offset - base;
    let corners = mat3x3f(column(other, true, triangle.x, 0u) + shift, column(other, true, triangle.y, 0u) + shift,
        column(other, true, triangle.z, 0u) + shift);
    let normal = direction_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0.0));
    let ends = vec2f(-dot(corners[0], normal), dot(edge - corners[0], normal));
    let spans = edge * mat3x3f(cross(corners[1], corners[2]), cross(corners[2], corners[0]),
        cross(corners[0], corners[1]));
    // Edges in the triangle's own plane pass these tests by rounding alone.
    let slack = 1e-3 * cloth.contact.gap;
    if min(ends.x, ends.y) >= -slack || max(ends.x, ends.y) <= slack
        || !(all(spans > vec3f(0.0)) || all(spans < vec3f(0.0))) {
        return;
    }
    var gradient = vec3f(0.0);
    var own_normal = vec3f(0.0);
    for (var k = 2u; k < 4u; k++) {
        let wing = reject(column(other, false, ours[k], 0u) - base, direction_or(edge, vec3f(0.0)));
        let line = direction_or(cross(normal, cross(edge, wing)), vec3f(0.0));
        let inward = line * sign(dot(line, wing));
        gradient += inward - normal * 2.0 * dot(edge, inward) / (ends.y - ends.x);
        own_normal += cross(edge, wing) * select(-1.0, 1.0, k == 2u);
    }
    let layers = cloth.contact.layer - cloths[other.slot].contact.layer;
    gradient = select(gradient, normal * sign(cloths[other.slot].motion.scale), layers > 0);
    gradient = select(gradient, -own_normal * sign(cloth.motion.scale), layers < 0);
    let push = direction_or(gradient, vec3f(0.0)) * push_limit(own_slot()) * 0.5;
    for (var k = 0u; k < 5u; k++) {
        let theirs = k >= 2u;
        let at = sum_at(select(cloth.regions.contact_sums_at, other.sums_at, theirs),
            select(ours[k % 2u], triangle[(k + 1u) % 3u], theirs));
        add_push(at, select(own_slot(), other.slot, theirs), select(push, -push, theirs), 1.0);
        atomicMax(&counters[at + TANGLED], 1);
    }
}

fn try_tree_triangle(search: ptr<function, Search>, other: Party, partner: u32, index: u32) {
    let triangle = tree_triangle(other, index);
    let ours = (*search).ours;
    let shares = vec3(other.is_own) & ((triangle.xyz == ours.xxx) | (triangle.xyz == ours.yyy));
    let surfaces = SURFACES && (other.flags & PAIRS_SURFACES) != 0u;
    // A bit for each part of the triangle to try.
    var parts = select((triangle.w & 7u & ~dot(vec3u(shares), vec3u(1u, 2u, 4u))) << FIRST_CORNER,
        u32(!any(shares)) << FACE, surfaces);
    if (*search).is_edge {
        // Two edges find each other, so only one of them lists the pair.
        let lists = select(vec3((other.flags & PAIRS_EDGES) != 0u),
            min(triangle.xyz, triangle.yzx) > vec3u(min(ours.x, ours.y)), other.is_own);
        parts = (triangle.w >> 3u) & dot(vec3u(lists & !(shares | shares.yzx)), vec3u(1u, 2u, 4u));
        if (*search).untangles && !any(shares) {
            untangle(ours, other, triangle);
        }
    }
    for (; parts != 0u; parts &= parts - 1u) {
        let part = countTrailingZeros(parts);
        if surfaces || takes_part(other.slot, triangle[part % 4u]) {
            note_pair(search, other, partner, index, triangle, part);
        }
    }
}

fn search_party(search: ptr<function, Search>, partner: u32) {
    let other = party(partner);
    let ours = (*search).ours;
    let surfaces = (other.flags & PAIRS_SURFACES) != 0u;
    let wanted = surfaces || ((other.flags & PAIRS_PARTICLES) != 0u && !(*search).is_edge
        && takes_part(own_slot(), ours.x));
    let starts = mat2x3f(column(other, false, ours.x, 0u), column(other, false, ours.y, 0u));
    let ends = starts + mat2x3f(column(other, false, ours.x, 1u), column(other, false, ours.y, 1u));
    let reach = pair_gap(other) + (*search).margin;
    let low = min(min(starts[0], starts[1]), min(ends[0], ends[1])) - other.offset - reach;
    let high = max(max(starts[0], starts[1]), max(ends[0], ends[1])) - other.offset + reach;
    let leaves = cloths[other.slot].contact.leaf_count;
    var node = u32(wanted);
    while node != 0u && (*search).looked < MOST_TRIANGLES {
        // Walking to the next leaf in a loop of its own keeps neighbouring invocations in step.
        loop {
            let at = node_at(other, node);
            let overlaps = all(vector_in(scratch[at]) <= high) && all(vector_in(scratch[at + 1u]) >= low);
            if overlaps && node >= leaves {
                break;
            }
            node = select(next_node(node), 2u * node, overlaps);
            if node == 0u {
                return;
            }
        }
        let first = TREE_LEAF * (node - leaves);
        for (var index = first; index < min(first + TREE_LEAF, cloths[other.slot].contact.triangle_count); index++) {
            try_tree_triangle(search, other, partner, index);
        }
        (*search).looked += TREE_LEAF;
        node = next_node(node);
    }
}

// The next node that is not under this one; 0 after the last.
fn next_node(node: u32) -> u32 {
    let next = (node + 1u) >> countTrailingZeros(node + 1u);
    return select(next, 0u, next == 1u);
}

fn is_full(search: Search) -> bool {
    return search.looked >= MOST_TRIANGLES || search.found >= 4u * cloth.contact.list_size;
}

fn visit(item: u32) {
    let ours = item_particles(item);
    let renewed = scratch[cloth.regions.rounds_at + 1u].x != 0u;
    let rounds_at = cloth.regions.rounds_at;
    let tangled = (scratch[safe_at(rounds_at, ours.x)].w | scratch[safe_at(rounds_at, ours.y)].w) != 0u;
    if !renewed && !tangled && (scratch[list_at(item)].x & FLEETING) == 0u {
        return;
    }
    let margin = select(0.0, bitcast<f32>(scratch[cloth.regions.rounds_at].w), renewed);
    var search = Search(item, ours, SURFACES && item >= cloth.particle_count, 0u, 0u, margin, true);
    loop {
        for (var partner = 0u; partner < cloth.contact.partner_count; partner++) {
            search_party(&search, partner);
        }
        if search.margin == 0.0 || !is_full(search) {
            break;
        }
        search = Search(item, ours, search.is_edge, 0u, 0u, 0.0, false);
    }
    let gave_up = search.looked >= MOST_TRIANGLES;
    if gave_up && SURFACES {
        atomicMin(&counters[sum_at(cloth.regions.contact_sums_at, search.ours.x) + BOUND], 0);
        atomicMin(&counters[sum_at(cloth.regions.contact_sums_at, search.ours.y) + BOUND], 0);
    }
    if is_full(search) {
        atomicAdd(&counters[cloth.regions.contact_sums_at], 1);
    }
    scratch[list_at(item)].x =
        min(search.found, 4u * cloth.contact.list_size - 1u) | select(0u, FLEETING, search.margin == 0.0);
}
