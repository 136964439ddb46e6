// Lists what each particle and edge could meet in this round. Each writes only its own list.

// A search that has looked at this many triangles stalls, which holds its item and all near it still for the round.
const MOST_TRIANGLES = 1500u;
// The same for all the items of one invocation, which keeps it within a software driver's limit on loops.
const MOST_IN_INVOCATION = 4000u;
// A search only for tangles may stop at any time. These are its own limits, for an item and an invocation.
const MOST_GLANCES = vec2u(500u, 2000u);
// With no room in the list, each side of a pair may move this share of the gap.
const SAFE_SHARE = 0.4;

struct Search {
    list_at: u32,
    ours: vec4u,
    found: u32,
    looked: u32,
    // Metres beyond the gap within which pairs are listed too.
    margin: f32,
    untangles: bool,
}

var<private> looked_before: u32;
var<private> glances: vec2u;
// For each cluster of the workgroup: whether its lists of earlier rounds hold, and what its items have after this one.
var<workgroup> holds: array<u32, CHUNK>;
var<workgroup> has_now: array<atomic<u32>, CHUNK>;
// Whether the item in hand has pushed or held any particle by itself.
var<private> has_acted: bool;

fn note_pair(search: ptr<function, Search>, other: Party, partner: u32, index: u32, triangle: vec4u, part: u32) {
    let pair = pair_of((*search).ours, is_an_edge((*search).ours), other, triangle, part);
    let sides = sides_of(pair);
    let closest = sides.fronts.x + sides.fronts.y - sides.advances.x - sides.advances.y;
    let guarded = part < FIRST_CORNER;
    if closest - (*search).margin >= other.gap || closest - (*search).margin
        >= max(wanted_gap(pair, other), select(0.0, own_push_limit() + other.push_limit, guarded)) {
        return;
    }
    // Where pins pass through pins, the animation has the last word.
    if all(inverse_masses_of(pair, other) == vec4f(0.0)) {
        return;
    }
    (*search).found++;
    if (*search).found < 4u * cloth.contact.list_size {
        scratch[(*search).list_at + (*search).found / 4u][(*search).found % 4u] =
            (part << 29u) | entry_for(partner, index);
    } else if guarded && (*search).margin == 0.0 {
        let bound = SAFE_SHARE * max(sides.fronts.x + sides.fronts.y - 0.1 * other.gap, 0.0);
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
    has_acted = true;
    let push = direction_or(gradient, vec3f(0.0)) * own_push_limit() * 0.5;
    for (var k = 0u; k < 5u; k++) {
        let theirs = k >= 2u;
        let at = sum_at(select(cloth.regions.contact_sums_at, other.sums_at, theirs),
            select(ours[k % 2u], triangle[(k + 1u) % 3u], theirs));
        add_push(at, select(own_push_limit(), other.push_limit, theirs), select(push, -push, theirs), 1.0);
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
    if is_an_edge((*search).ours) {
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

fn has_given_up(search: Search) -> bool {
    return search.looked >= MOST_TRIANGLES || looked_before + search.looked >= MOST_IN_INVOCATION;
}

fn is_full(search: Search) -> bool {
    return has_given_up(search) || search.found >= 4u * cloth.contact.list_size;
}

// Under the cluster's near ones; or if it has too many, under every branch of every party.
fn search_near(search: ptr<function, Search>, place: u32) {
    let ours = (*search).ours;
    let own = party(0u);
    let starts = mat2x3f(column(own, false, ours.x, 0u), column(own, false, ours.y, 0u));
    let ends = starts + mat2x3f(column(own, false, ours.x, 1u), column(own, false, ours.y, 1u));
    let own_box = mat2x3f(min(min(starts[0], starts[1]), min(ends[0], ends[1])),
        max(max(starts[0], starts[1]), max(ends[0], ends[1])));
    let meets_particles = !is_an_edge(ours) && takes_part(own.slot, ours.x);
    let near_count = near_clusters[near_at(place, 0u)];
    let is_crowded = near_count > MOST_NEAR;
    var next = 1u;
    for (var partner = 0u; partner < cloth.contact.partner_count; partner = partner_after(partner)) {
        let other = party(partner);
        let box = box_for(other, own_box);
        let room = other.gap + (*search).margin;
        let branches = branches_of(other);
        let lists = !is_an_edge(ours) || other.is_own || (other.flags & PAIRS_EDGES) != 0u;
        let is_wanted = (lists || (*search).untangles)
            && ((other.flags & PAIRS_SURFACES) != 0u || ((other.flags & PAIRS_PARTICLES) != 0u && meets_particles));
        let leaf_depth = CLUSTER_LEVELS + select(0u, branches.z, is_crowded);
        var cursor = Cursor(branches.x, 0u);
        var end = select(0u, branches.y, is_crowded);
        while !has_given_up(*search) {
            // Walking to the next leaf in a loop of its own keeps neighbouring invocations in step.
            var leaf = 0u;
            while leaf == 0u {
                if cursor.depth == 0u && cursor.node >= end {
                    let near = near_clusters[near_at(place, min(next, MOST_NEAR))];
                    if is_crowded || next > near_count || partner_in(near) != partner {
                        break;
                    }
                    cursor.node = index_in(near);
                    end = cursor.node + 1u;
                    next++;
                }
                let meets = is_wanted && (lists || all(glances < MOST_GLANCES))
                    && are_within(box, node_box(other, cursor.node), room);
                leaf = select(0u, cursor.node, meets && cursor.depth == leaf_depth);
                cursor = next_node(cursor, meets && cursor.depth < leaf_depth);
            }
            if leaf == 0u {
                break;
            }
            let first = TREE_LEAF * (leaf - cloths[other.slot].contact.leaf_count);
            for (var index = first; index < min(first + TREE_LEAF, cloths[other.slot].contact.triangle_count);
                index++) {
                try_tree_triangle(search, other, partner, index);
            }
            (*search).looked += select(0u, TREE_LEAF, lists);
            glances += select(TREE_LEAF, 0u, lists);
        }
    }
}

fn sift(cluster: u32, place: u32) -> bool {
    let plan = plan_lists();
    let was = scratch[cluster_state_at(cluster)].xyz != vec3u(0u);
    let has_lists = was.x && !plan.is_renewed;
    holds[place] = u32(has_lists);
    let searches = plan.is_renewed || was.y || was.z;
    atomicStore(&has_now[place], u32(has_lists && !searches) * A_LIST);
    return searches && (find_near_clusters(cluster, place, select(0.0, plan.margin, plan.is_renewed)) > 0u
        || has_lists);
}

fn close(cluster: u32, place: u32) {
    let kept = atomicLoad(&has_now[place]);
    scratch[cluster_state_at(cluster)] = vec4u(kept & A_LIST, kept & (A_FLEETING_LIST | A_STALL), 0u, 0u);
    if (kept & A_LIST) != 0u {
        atomicOr(&counters[round_total_at(round_number.value, HAS_LISTS)], i32(kept & (A_LIST | A_STALL)));
    }
}

// Returns the first word of the list.
fn make_list(at: u32, ours: vec4u, place: u32, margin: f32, untangles: bool) -> u32 {
    var search = Search(at, ours, 0u, 0u, margin, untangles);
    loop {
        search_near(&search, place);
        if search.margin == 0.0 || !is_full(search) {
            break;
        }
        looked_before += search.looked;
        search = Search(at, ours, 0u, 0u, 0.0, false);
    }
    if has_given_up(search) && SURFACES {
        atomicOr(&has_now[place], A_STALL);
    }
    if is_full(search) {
        has_acted = true;
        block_island(MOVES_BLOCKED | REST_BLOCKED);
        atomicAdd(&counters[cloth.regions.contact_sums_at], 1);
    }
    looked_before += search.looked;
    return min(search.found, 4u * cloth.contact.list_size - 1u) | select(0u, FLEETING, search.margin == 0.0);
}

fn visit(item: u32, place: u32) {
    let ours = item_particles(item);
    let at = list_at(item, ours);
    let plan = plan_lists();
    let rounds_at = cloth.regions.rounds_at;
    let tangled = (scratch[safe_at(rounds_at, ours.x)].w | scratch[safe_at(rounds_at, ours.y)].w) != 0u;
    has_acted = false;
    glances.x = 0u;
    var head = select(FLEETING, scratch[at].x, holds[place] != 0u);
    if tangled || (head & FLEETING) != 0u {
        // The guard lets nothing new cross, except in a tangle.
        head =
            make_list(at, ours, place, select(0.0, plan.margin, plan.is_renewed), tangled || round_number.value == 0u);
        scratch[at].x = head;
    }
    let is_listed = has_acted || (head & ~FLEETING) != 0u;
    atomicOr(&has_now[place], select(0u, A_LIST, is_listed) | select(0u, A_FLEETING_LIST, (head & FLEETING) != 0u));
}
