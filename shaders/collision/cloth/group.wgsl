// Finds the islands of the collision group, one workgroup a member, by `pass_number`: to note who is near and join
// their islands, or to settle each island's first member and its calm. Host side: src/solver/collision/group.rs.
//
// A member's label is the rank of an earlier one of its island, or its own. Whatever the order of the joins, every
// chain of labels ends at the island's first member.

const JOIN = 0u;

// The bits of a length sort as it does.
var<workgroup> longest_reach: atomic<i32>;

fn member_count() -> u32 {
    return cloth.contact.partner_count - cloth.contact.named_count;
}

fn words_of_member(rank: u32) -> u32 {
    return cloths[inputs[cloth.contact.group_at + rank].x].regions.group_at;
}

fn first_of_island(rank: u32) -> u32 {
    var first = rank;
    loop {
        let label = u32(atomicLoad(&counters[words_of_member(first) + GROUP_LABEL]));
        if label == first {
            break;
        }
        first = label;
    }
    return first;
}

fn join_island(rank: u32) {
    var ends = vec2u(first_of_island(cloth.contact.rank), first_of_island(rank));
    while ends.x != ends.y {
        let later = max(ends.x, ends.y);
        let earlier = min(ends.x, ends.y);
        // If another has relabelled it meanwhile, that label must be joined in turn.
        let was = u32(atomicMin(&counters[words_of_member(later) + GROUP_LABEL], i32(earlier)));
        ends = vec2u(earlier, select(was, earlier, was == later));
    }
}

// One that is struck can move as fast as what struck it, so every member is given the longest reach of all.
fn is_near(rank: u32, reach: f32) -> bool {
    let entry = inputs[cloth.contact.group_at + rank];
    let other = &cloths[entry.x];
    let at = (*other).regions.status_at;
    let offset = ((*other).motion.origin - cloth.motion.origin) + (vector_in(state[at]) - status.drift);
    let apart =
        max((vector_in(state[at + 1u]) - status.high) + offset, (status.low - vector_in(state[at + 2u])) - offset);
    return rank != cloth.contact.rank && entry.y != 0u
        && length(max(apart, vec3f(0.0))) <= 2.0 * reach + max(cloth.contact.gap, (*other).contact.gap);
}

fn join_neighbours(lane: u32, reach: f32) {
    let is_open = inputs[cloth.contact.group_at + cloth.contact.rank].y != 0u;
    for (var index = lane; 32u * index < member_count(); index += THREADS) {
        var mask = 0u;
        for (var rank = 32u * index; is_open && rank < min(32u * (index + 1u), member_count()); rank++) {
            if is_near(rank, reach) {
                mask |= 1u << (rank % 32u);
                join_island(rank);
            }
        }
        atomicStore(&counters[cloth.regions.group_at + GROUP_MASK + index], bitcast<i32>(mask));
        atomicOr(&counters[cloth.regions.group_at + GROUP_HAS_COMPANY], i32(mask != 0u));
    }
    for (var tied = lane; tied < cloth.contact.island_count; tied += THREADS) {
        join_island(cloths[inputs[cloth.contact.island_at + tied].x].contact.rank);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    if lane == 0u {
        atomicStore(&longest_reach, 0);
    }
    workgroupBarrier();
    for (var rank = lane; pass_number.value == JOIN && rank < member_count(); rank += THREADS) {
        atomicMax(&longest_reach, atomicLoad(&counters[words_of_member(rank) + GROUP_REACH]));
    }
    workgroupBarrier();
    if pass_number.value == JOIN {
        join_neighbours(lane, bitcast<f32>(atomicLoad(&longest_reach)));
    } else if lane == 0u {
        let first = first_of_island(cloth.contact.rank);
        atomicMin(&counters[cloth.regions.group_at + GROUP_LABEL], i32(first));
        atomicMin(&counters[words_of_member(first) + GROUP_CALM], bitcast<i32>(status.own_calm));
    }
}
