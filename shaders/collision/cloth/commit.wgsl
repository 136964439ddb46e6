// A round's work on one particle, by `pass_number`: to take the step's start as safe, to add the mean of its pushes to
// its move, to end the round, or to catch up on a move that the guard cut short.

const OPEN = 0u;
const ADD_PUSHES = 1u;
const END = 2u;
const CATCH_UP = 3u;
// A particle gains inertia while a round pushes it by more than this share of the limit, and sheds it under a third of
// that, by at most these factors in a round.
const EASY_PUSH = 0.25;
const INERTIA_STEPS = vec2f(0.97, 2.0);

// Whether anything could have pushed or held one of its particles in this round.
fn is_touched() -> bool {
    return has_company() || atomicLoad(&counters[round_total_at(round_number.value, HAS_LISTS)]) != 0;
}

fn item_count() -> u32 {
    let has_work = pass_number.value == OPEN || (is_in_contact() && (pass_number.value == END || is_touched()));
    return select(0u, cloth.particle_count, has_work);
}

fn clear_sums(index: u32) {
    for (var k = 0u; k < SUM_SIZE; k++) {
        atomicStore(&counters[sum_at(cloth.regions.contact_sums_at, index) + k],
            select(0, bitcast<i32>(FAR), k == SHARE || k == BOUND));
    }
}

fn sum_of(index: u32, part: u32) -> i32 {
    return atomicLoad(&counters[sum_at(cloth.regions.contact_sums_at, index) + part]);
}

fn add_pushes(index: u32, moved: vec4f, unpushed: vec3f) {
    let limit = own_push_limit();
    let sum = vec3f(vec3i(sum_of(index, 0u), sum_of(index, 1u), sum_of(index, 2u)));
    let total = (moved.xyz - unpushed) + sum * (limit / max(f32(sum_of(index, WEIGHT)), 0.5 * FIXED_ONE));
    if moved.w > 0.0 && sum_of(index, WEIGHT) != 0 {
        scratch[safe_at(cloth.regions.rounds_at, index) + 1u] = words_of(unpushed + total + shorten(total, limit),
            bitcast<u32>(moved.w));
    }
    if sum_of(index, WEIGHT) != 0 {
        state[cloth.regions.burdens_at + index][1u + iteration_number.value] =
            bitcast<u32>(f32(sum_of(index, WEIGHT)) / FIXED_ONE);
    }
    for (var k = 0u; k <= WEIGHT; k++) {
        atomicStore(&counters[sum_at(cloth.regions.contact_sums_at, index) + k], 0);
    }
}

// `push` is all that this round's passes moved it by, m.
fn adapt_inertia(index: u32, push: f32) {
    let effort = select(0.0, push / (EASY_PUSH * own_push_limit()), has_company());
    let factor = clamp(clamp(1.0, effort, 3.0 * effort), INERTIA_STEPS.x, INERTIA_STEPS.y);
    let inertia = clamp(factor / mass_share(index), 1.0, max(cloth.contact.most_inertia, 1.0));
    state[cloth.regions.burdens_at + index].x = bitcast<u32>(inertia - 1.0);
}

fn displace(index: u32, change: vec3f, is_tangled: bool) {
    var particle = load_particle(index);
    particle.position += change;
    // Untangling stops a particle going deeper, but gives it no speed, or it would gain some in every round.
    let kick = change / (cloth.substep_dt * f32(cloth.round_substeps));
    let braking = saturate(-dot(particle.velocity, kick) / max(dot(kick, kick), TINY));
    particle.velocity += kick * select(1.0, braking, is_tangled);
    particle.clearance = select(max(particle.clearance - length(change), 0.0), particle.clearance,
        particle.clearance < 0.0);
    store_particle(index, particle);
}

fn allowed_share(index: u32, flag: u32) -> f32 {
    let share = bitcast<f32>(sum_of(index, SHARE));
    if share < 1.0 && is_island_blocked(flag) {
        return share;
    }
    return 1.0;
}

fn jams(allowed: vec3f, share: f32) -> bool {
    return is_driven() && share < 1.0 && length(allowed) < JAMMED_MOVE * own_push_limit();
}

struct Made {
    // To where the substeps left the particle.
    change: vec3f,
    jams: bool,
}

// Makes as much of the move as the guard allows, and leaves the rest in its place.
fn make_move(index: u32, at: u32, unpushed: vec3f) -> Made {
    let moved = vector_in(scratch[at + 1u]);
    let share = allowed_share(index, MOVES_BLOCKED);
    let allowed = moved * share;
    let bound = bitcast<f32>(sum_of(index, BOUND));
    let change = (allowed - unpushed) + shorten(allowed, bound);
    displace(index, change, sum_of(index, TANGLED) != 0);
    // A bound stands for pairs that are in no list, so no guard could let it go farther.
    scratch[at + 1u] = words_of(select(moved - allowed, vec3f(0.0), bound < FAR), 0u);
    return Made(change, jams(allowed, share));
}

fn catch_up(index: u32, at: u32) {
    let rest = vector_in(scratch[at + 1u]);
    if any(rest != vec3f(0.0)) {
        let share = allowed_share(index, REST_BLOCKED);
        let change = rest * share;
        displace(index, change, scratch[at].w != 0u);
        scratch[at] = words_of(position_of(index), scratch[at].w);
        scratch[at + 2u] = words_of(vector_in(scratch[at + 2u]) + change, u32(is_jammed(at) && jams(change, share)));
        clear_sums(index);
    }
}

fn open_totals(round: u32, margin: f32) {
    for (var which = 0u; which <= HAS_LISTS; which++) {
        atomicStore(&counters[round_total_at(round, which)], select(0, bitcast<i32>(margin), which == LAST_MARGIN));
    }
}

fn visit(index: u32) {
    let at = safe_at(cloth.regions.rounds_at, index);
    if pass_number.value == CATCH_UP {
        catch_up(index, at);
        return;
    }
    let position = position_of(index);
    if pass_number.value == OPEN {
        if index == 0u {
            atomicStore(&counters[cloth.regions.contact_sums_at], 0);
            open_totals(0u, 0.0);
        }
        clear_sums(index);
        scratch[at] = words_of(position, 0u);
        scratch[at + 2u].w = 0u;
        return;
    }
    let unpushed = (position - vector_in(scratch[at])) - vector_in(scratch[cloth.regions.rounds_at]);
    if pass_number.value == ADD_PUSHES {
        add_pushes(index, bitcast<vec4f>(scratch[at + 1u]), tried_move(at, unpushed));
        if iteration_number.value == 0u {
            hold_near_stalls(index);
        }
        return;
    }
    if BEARS {
        adapt_inertia(index, distance(vector_in(scratch[at + 1u]), tried_move(at, unpushed)));
    }
    var made: Made;
    var tangled = 0;
    // The lists cover only the move that was tried.
    if is_touched() || is_jammed(at) {
        made = make_move(index, at, unpushed);
        tangled = sum_of(index, TANGLED);
        clear_sums(index);
    }
    let plan = plan_lists();
    let strayed = select(vector_in(scratch[at + 2u]), vec3f(0.0), plan.is_renewed);
    scratch[at] = words_of(position + made.change, u32(tangled));
    scratch[at + 2u] = words_of(strayed + unpushed + made.change, u32(made.jams));
    if index == 0u {
        open_totals(round_number.value + 1u, plan.margin);
    }
}
