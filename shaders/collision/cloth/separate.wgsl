// Goes through each item's list, one invocation an item: to push pairs apart, or in pass 1 to guard against crossing.
// All results are summed, or least values kept, in integers, so that the order does not matter.

// Parts that start a round closer than their gap make up this share of the difference in it. That gives them speed,
// and twice as much can keep a heap bouncing.
const EASE_SHARE = 0.05;
// A pair counts for more the closer it is, up to this many times, or one that is being crushed would be outvoted.
const MOST_URGENCY = 25.0;
// The guard never lets a pair come closer than this share of its gap.
const LAST_GAP = 0.1;

fn item_count() -> u32 {
    return list_count();
}

fn repel(pair: Pair, other: Party) {
    let relative = pair.moves * pair.weights;
    let wanted = wanted_gap(pair, other);
    let overlap = wanted - pair.distance;
    let depth = min(overlap, EASE_SHARE * overlap) - dot(pair.normal, relative);
    if depth <= 0.0 {
        return;
    }
    let slide = reject(relative, pair.normal);
    let grip = max(cloth.contact.friction, cloths[other.slot].contact.friction) * depth;
    let stiffness = min(cloth.contact.stiffness, cloths[other.slot].contact.stiffness);
    let push = (pair.normal * depth - slide - shorten(slide, grip)) * stiffness;
    let urgency = clamp(wanted * wanted / max(pair.distance * pair.distance, TINY), 1.0, MOST_URGENCY);
    var inverse_masses: vec4f;
    for (var k = 0u; k < 4u; k++) {
        let rounds_at = select(cloth.regions.rounds_at, other.rounds_at, pair.theirs[k]);
        inverse_masses[k] = bitcast<f32>(scratch[safe_at(rounds_at, pair.particles[k]) + 1u].w);
    }
    let ours = dot(max(pair.weights, vec4f(0.0)), inverse_masses);
    let share = ours / max(dot(abs(pair.weights), inverse_masses), TINY);
    for (var k = 0u; k < 4u; k++) {
        if pair.weights[k] != 0.0 {
            let slot = select(own_slot(), other.slot, pair.theirs[k]);
            add_push(pair_sum_at(pair, other, k), slot, push * (share - f32(pair.theirs[k])),
                abs(pair.weights[k]) * urgency);
        }
    }
}

// Puts a plane between the two sides, nearer to the slower, and cuts short any move that would pass it. Cutting a move
// shorter still, as another pair may, cannot bring it across.
fn guard(pair: Pair, other: Party) {
    let sides = sides_of(pair);
    let room = max(sides.fronts.x + sides.fronts.y - LAST_GAP * wanted_gap(pair, other) - 1e-3 * pair_gap(other), 0.0);
    let advance = sides.advances.x + sides.advances.y;
    if advance <= room {
        return;
    }
    let planes = sides.fronts - sides.advances * (0.9 * room / advance);
    let shares = (sides.heights - select(vec4f(planes.x), vec4f(planes.y), pair.theirs))
        / max(sides.closing, vec4f(1e-20));
    for (var k = 0u; k < 4u; k++) {
        if sides.closing[k] > 0.0 && shares[k] < 1.0 {
            atomicMin(&counters[pair_sum_at(pair, other, k) + SHARE], bitcast<i32>(abs(shares[k])));
        }
    }
}

// Whether both sides are part of a tangle, and so must be free to pass each other.
fn is_tangled(pair: Pair, other: Party) -> bool {
    var tangled: vec4<bool>;
    for (var k = 0u; k < 4u; k++) {
        tangled[k] = atomicLoad(&counters[pair_sum_at(pair, other, k) + TANGLED]) != 0;
    }
    return any(tangled & pair.theirs) && any(tangled & !pair.theirs);
}

fn visit(item: u32) {
    let ours = item_particles(item);
    for (var k = 1u; k <= (scratch[list_at(item)].x & ~FLEETING); k++) {
        let entry = scratch[list_at(item) + k / 4u][k % 4u];
        let other = party(entry >> 27u);
        let part = (entry >> 24u) & 7u;
        let pair = pair_of(ours, SURFACES && item >= cloth.particle_count, other,
            tree_triangle(other, entry & 0xffffffu), part);
        if SURFACES && is_tangled(pair, other) {
            continue;
        }
        if pass_number.value == 0u {
            repel(pair, other);
        } else if part < FIRST_CORNER {
            guard(pair, other);
        }
    }
}
