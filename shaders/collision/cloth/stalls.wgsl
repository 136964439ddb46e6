// A search that stalls leaves pairs out of its list, which the guard then cannot see. So every cluster that it could
// have met is held still for the round, and so is its own.

// A walk that has seen this many nodes takes a stall for granted.
const LONGEST_WALK = 2000u;

fn has_stalls(owner: Party) -> bool {
    return (u32(atomicLoad(&counters[flags_at(owner.sums_at)])) & A_STALL) != 0u;
}

fn is_near_a_stall(cluster: u32) -> bool {
    let own_box = node_box(party(0u), cloth.contact.leaf_count / CLUSTER_LEAVES + cluster);
    var seen = 0u;
    for (var partner = 0u; partner < cloth.contact.partner_count; partner = partner_after(partner)) {
        let other = party(partner);
        let leaf_count = cloths[other.slot].contact.leaf_count;
        let states_at = node_at(other, 2u * leaf_count) - leaf_count / CLUSTER_LEAVES;
        let branches = branches_of(other);
        let end = select(0u, branches.y, has_stalls(other));
        var cursor = Cursor(branches.x, 0u);
        while cursor.depth > 0u || cursor.node < end {
            let meets = are_within(box_for(other, own_box), node_box(other, cursor.node), other.gap);
            seen++;
            if seen > LONGEST_WALK
                || (meets && cursor.depth == branches.z && (scratch[states_at + cursor.node].y & A_STALL) != 0u) {
                return true;
            }
            cursor = next_node(cursor, meets && cursor.depth < branches.z);
        }
    }
    return false;
}

// The share of one invocation for each particle.
fn hold_near_stalls(first: u32) {
    for (var cluster = first; cluster < cluster_count(); cluster += cloth.particle_count) {
        let last = min(CLUSTER_SIZE * (cluster + 1u), cloth.contact.triangle_count);
        let end = select(0u, last, is_near_a_stall(cluster));
        for (var index = CLUSTER_SIZE * cluster; index < end; index++) {
            let corners = tree_triangle(party(0u), index);
            for (var k = 0u; k < 3u; k++) {
                atomicMin(&counters[sum_at(cloth.regions.contact_sums_at, corners[k]) + BOUND], 0);
            }
        }
    }
}
