// Finds the clusters that a cluster could meet in this round, so that its items search only those.

const MOST_NEAR = 63u;
// Above the partner and the node of an entry.
const OUTER_MATE = 1u << 29u;
// Radians from its axis. Mates whose normals fit in a cone of this cannot touch; a right angle would do, but pushes and
// lists that last let them turn some more.
const FLAT_CONE = 1.1;

// For each cluster of the workgroup: how many it has found, and then each as a partner and a node. A count past
// MOST_NEAR means that its items must search whole trees.
var<workgroup> near_clusters: array<u32, (1u + MOST_NEAR) * CHUNK>;

fn near_at(place: u32, index: u32) -> u32 {
    return index * CHUNK + place;
}

fn cone_of(own: Party, node: u32) -> vec4f {
    return vec4f(unpack_direction(scratch[node_at(own, node)].w), bitcast<f32>(scratch[node_at(own, node) + 1u].w));
}

fn are_flat(a: vec4f, b: vec4f) -> bool {
    return max(a.w, b.w) < FLAT_CONE && dot(a.xyz, b.xyz) > cos(2.0 * FLAT_CONE - a.w - b.w);
}

const_assert MOST_MATES == 12u;

fn load_ring(cluster: u32, ring: u32) -> array<vec4u, 3> {
    let at = cluster_at(cluster) + 1u + ring * MOST_MATES / 2u;
    return array(two_pairs(at), two_pairs(at + 2u), two_pairs(at + 4u));
}

fn is_in(ring: array<vec4u, 3>, cluster: u32) -> bool {
    return any((ring[0] == vec4u(cluster)) | (ring[1] == vec4u(cluster)) | (ring[2] == vec4u(cluster)));
}

// Takes the flat mates of the outer ring off the list again. Returns how many are left.
fn drop_outer_mates(place: u32, count: u32) -> u32 {
    var kept = 0u;
    for (var index = 1u; index <= count; index++) {
        let near = near_clusters[near_at(place, index)];
        if (near & OUTER_MATE) == 0u {
            kept++;
            near_clusters[near_at(place, kept)] = near;
        }
    }
    return kept;
}

// Returns how many.
fn find_near_clusters(cluster: u32, place: u32, margin: f32) -> u32 {
    let own = party(0u);
    let first_cluster = cloth.contact.leaf_count / CLUSTER_LEAVES;
    let own_box = node_box(own, first_cluster + cluster);
    let cone = cone_of(own, first_cluster + cluster);
    let inner = load_ring(cluster, 0u);
    let outer = load_ring(cluster, 1u);
    // An outer mate is only as safe as what lies between.
    var is_bent = false;
    var count = 0u;
    for (var partner = 0u; partner < cloth.contact.partner_count; partner = partner_after(partner)) {
        let other = party(partner);
        let box = box_for(other, own_box);
        let room = other.gap + margin;
        let branches = branches_of(other);
        let end = select(0u, branches.y, (other.flags & (PAIRS_SURFACES | PAIRS_PARTICLES)) != 0u);
        var cursor = Cursor(branches.x, 0u);
        while (cursor.depth > 0u || cursor.node < end) && count <= MOST_NEAR {
            let meets = are_within(box, node_box(other, cursor.node), room);
            if meets && cursor.depth == branches.z {
                let is_inner = other.is_own && is_in(inner, cursor.node - first_cluster);
                let is_mate = is_inner || (other.is_own && is_in(outer, cursor.node - first_cluster));
                let is_flat = is_mate && are_flat(cone, cone_of(own, cursor.node));
                is_bent |= is_inner && !is_flat;
                if !(is_inner && is_flat) {
                    count++;
                    near_clusters[near_at(place, count % (1u + MOST_NEAR))] =
                        entry_for(partner, cursor.node) | select(0u, OUTER_MATE, is_flat);
                }
            }
            cursor = next_node(cursor, meets && cursor.depth < branches.z);
        }
    }
    if !is_bent && count <= MOST_NEAR {
        count = drop_outer_mates(place, count);
    }
    near_clusters[near_at(place, 0u)] = count;
    return count;
}
