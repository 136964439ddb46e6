// Opens a step, one workgroup a cloth or a slice: resets or shifts its particles, skins its pins and animated pose,
// finds its bounds and colliders, and decides whether it sleeps. Each particle, pin and collider belongs to one
// invocation.

// Maxima, as ordered integers: the bounds (the low corner negated), the speed, the pose's travel, and the overlap.
const EXTREMES = 9u;
var<workgroup> extremes: array<atomic<u32>, EXTREMES>;

// A small cloth with a few shapes has no survey, and is measured here instead of by measure_overlap.wgsl.
const MEASURES_OVERLAP = COLLIDERS && !(CANDIDATES || MESHES || SLICED || JOINTED);

const SUMS_LANES = FLIES;

fn raise(slot: u32, value: f32) {
    atomicMax(&extremes[slot], ordered(value));
}

fn extreme(slot: u32) -> f32 {
    return from_ordered(atomicLoad(&extremes[slot]));
}

// Moves the origin along with the transform's unfelt motion, and back to the cloth once that has strayed by its own
// size. Returns what to add to every shifted position.
fn follow_cloth() -> vec3f {
    if has(RESET) {
        status = Status(vec3f(0.0), 0.0, vec3f(0.0), 0u, vec3f(0.0), 0.0, 0u, status.recoveries,
            status.full_substep_dt, 0.0);
        let first = pose(0u, true).position;
        status.drift = select(vec3f(0.0), first, length(first) > cloth.size);
        return vec3f(0.0);
    }
    let followed = shifted(status.drift) + cloth.motion.start_offset;
    let first = shifted(position_of(0u));
    let strayed = length(first) > cloth.size && !is_asleep();
    status.drift = select(followed, followed + first, strayed);
    return select(vec3f(0.0), followed - fenced(status.drift), strayed);
}

// Returns how far the animated position moves in this step.
fn update_animated_pose(particle: u32, recentring: vec3f) -> f32 {
    let last = state[animated_at(particle) + 1u];
    var start = words_of(shifted(vector_in(last)) + recentring, shift_normal(last.w));
    if has(RESET | NEW_ANIMATED_POSE) {
        let posed = pose(particle, true);
        start = words_of(posed.position, pack_direction(posed.normal));
    }
    var end = start;
    if cloth.substeps > 0u {
        let posed = pose(particle, false);
        end = words_of(posed.position, pack_direction(posed.normal));
    }
    state[animated_at(particle)] = start;
    state[animated_at(particle) + 1u] = end;
    return distance(vector_in(start), vector_in(end));
}

fn update_particles(lane: u32, span: vec2u, recentring: vec3f) {
    let moved = has(SHIFTED) || any(recentring != vec3f(0.0));
    let leaps = (SKINNED || PRESKINNED) && has(LEAPS) && !has(RESET);
    var low = vec3f(FAR);
    var high = vec3f(-FAR);
    var speed = 0.0;
    var travel = 0.0;
    for (var index = span.x + lane; index < span.y; index += THREADS) {
        var particle = load_particle(index);
        if has(RESET) {
            let posed = pose(index, true);
            particle = Particle(posed.position, 0.0, cloth.motion.velocity, pack_direction(posed.normal));
            if NEURAL && has(INFERS) && cloth.substeps > 0u {
                // The solver takes the garment over as it was moving.
                particle.velocity =
                    (pose(index, false).position - posed.position) / (cloth.substep_dt * f32(cloth.substeps));
            }
        } else if moved {
            particle.position = shifted(particle.position) + recentring;
            particle.velocity = shifted(particle.velocity) + cloth.motion.velocity;
            particle.packed_normal = shift_normal(particle.packed_normal);
        }
        if leaps {
            particle = carried_over(index, particle, recentring);
        }
        if has(RESET) || moved || leaps {
            store_particle(index, particle);
        }
        if (BEARS || ROUNDS) && has(RESET | NEW_ANIMATED_POSE) {
            state[cloth.regions.burdens_at + index] = vec4u(0u);
        }
        if PIN_SETS && has(RESET | NEW_ANIMATED_POSE) {
            state[cloth.regions.held_places_at + index] = vec4u(0u);
        }
        if ANIMATED {
            travel = max(travel, update_animated_pose(index, recentring));
        }
        low = min(low, particle.position);
        high = max(high, particle.position);
        speed = max(speed, dot(particle.velocity, particle.velocity));
    }
    speed = sqrt(speed);
    for (var other = 1u + lane; other < slices_to_add(); other += THREADS) {
        low = min(low, slice_sum(other, 0u).xyz);
        high = max(high, slice_sum(other, 1u).xyz);
        speed = max(speed, slice_sum(other, 0u).w);
        travel = max(travel, slice_sum(other, 1u).w);
    }
    for (var axis = 0u; axis < 3u; axis++) {
        raise(axis, -low[axis]);
        raise(3u + axis, high[axis]);
    }
    raise(6u, speed);
    raise(7u, travel);
}

// A pin goes straight from where it is to where the step should leave it. One on a spring has a path that it is drawn to.
fn update_pins(lane: u32, count: u32) {
    var travel = 0.0;
    for (var slot = lane; slot < count; slot += THREADS) {
        let particle = word(cloth.topology.pins_at, slot);
        var start = vec4f(position_of(particle), 0.0);
        var end = pose(particle, false).position;
        var damping = 0.0;
        if PIN_SETS && word(pin_list_at(1u), slot) != NOT_HELD {
            let path = held_path(particle, word(pin_list_at(1u), slot));
            start = select(start, path[0], topology[anchors_of(particle)].x != 0u);
            end = path[1].xyz;
            damping = path[1].w;
        } else if has(PIN_TARGETS) {
            let given = inputs[cloth.inputs.pin_targets_at + slot];
            end = select(end, fenced(vector_in(given) - cloth.motion.origin) - status.drift, given.w != 0u);
        }
        scratch[cloth.regions.pin_paths_at + 2u * slot] = bitcast<vec4u>(start);
        scratch[cloth.regions.pin_paths_at + 2u * slot + 1u] = words_of(end, bitcast<u32>(damping));
        travel = max(travel, distance(start.xyz, end));
    }
    raise(7u, travel);
}

// A collider may shove it farther than it could go by itself.
fn open_group(reach: f32) {
    let at = cloth.regions.group_at;
    atomicStore(&counters[at + GROUP_LABEL], i32(cloth.contact.rank));
    atomicStore(&counters[at + GROUP_CALM], bitcast<i32>(SLEEP_DELAY));
    atomicStore(&counters[at + GROUP_REACH], bitcast<i32>(reach + 2.0 * status.collider_travel * f32(cloth.substeps)));
    atomicStore(&counters[at + GROUP_HAS_COMPANY], 0);
}

fn measure_overlap(lane: u32, count: u32) {
    var depth = 0.0;
    for (var particle = lane; particle < count; particle += THREADS) {
        let is_free = topology[anchors_of(particle)].x != 0u;
        for (var collider = 0u; is_free && collider < collider_count(); collider++) {
            let gap = touch(collider, shape_at(collider, 0.0), position_of(particle)).distance;
            depth = max(depth, select(cloth.collision.thickness - gap, 0.0, is_ignored(collider)));
        }
    }
    raise(8u, depth);
}

fn wind_speed() -> f32 {
    return select(0.0, cloth.air.top_speed, cloth.air.drag > 0.0);
}

// How far a particle could go by itself in this step, m.
fn own_reach() -> f32 {
    let dt = cloth.substep_dt * f32(cloth.substeps);
    let fall = length(cloth.forces.acceleration) + length(cloth.forces.random_acceleration);
    // Links whip a hem along faster than anything moved before, hence the doubling and the share of the size.
    return 2.0 * ((extreme(6u) + cloth.kick_speed + wind_speed() + fall * dt) * dt + extreme(7u)) + 0.05 * cloth.size;
}

fn close_status(dormant: bool) {
    let dt = cloth.substep_dt * f32(cloth.substeps);
    let speed = extreme(6u) + cloth.kick_speed;
    let travel = extreme(7u);
    let reach = own_reach();
    status.near_count = 0u;
    status.collider_travel = 0.0;
    var stirred =
        has(RESET | WAKE) || (POSED_UNSEEN && travel > STILL) || (!dormant && speed > cloth.motion.sleep_speed);
    var condition = select(0u, KEPT_OUTSIDE, has(KEEPS_OUTSIDE));
    if COLLIDERS {
        stirred = keep_near_colliders(reach + cloth.collision.overhang) || stirred;
        // What is struck may bounce off at twice the speed.
        let driven = 2.0 * (travel / max(dt, TINY) + status.collider_travel / cloth.substep_dt);
        status.condition =
            condition | go_on_easing(dt, speed, driven + length(cloth.motion.frame_velocity) + wind_speed());
        condition = condition_after(select(0.0, extreme(8u), MEASURES_OVERLAP));
    }
    status.calm = select(min(status.calm + dt, SLEEP_DELAY), 0.0, stirred);
    // A cloth that stands still in this step keeps no other awake, unless it was disturbed.
    status.own_calm = select(status.calm, SLEEP_DELAY, cloth.substeps == 0u && !has(RESET | WAKE));
    if !TIED {
        open_force_sums();
    }
    if GROUPED {
        open_group(reach);
    }
    if TRIANGLES {
        open_triangle_lists();
    }
    state[cloth.regions.status_at] = words_of(status.drift, bitcast<u32>(status.calm));
    state[cloth.regions.status_at + 1u] = words_of(status.low, status.near_count);
    state[cloth.regions.status_at + 2u] = words_of(status.high, bitcast<u32>(status.collider_travel));
    state[cloth.regions.status_at + 3u] =
        vec4u(condition, status.recoveries, bitcast<vec2u>(vec2f(cloth.bounds.full_substep_dt, status.own_calm)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    enter(slot_of(group));
    let is_first = !SLICED || pass_number.value == 0u;
    slice = select(group.x + 1u, 0u, is_first);
    if has(RESET) {
        status.recoveries = 0u;
    } else if (status.condition & BROKEN) != 0u {
        // The host did not know, so it may not have sent the last pose.
        cloth.flags |= RESET | FORGETS;
        cloth.inputs.start_joints_at = cloth.inputs.joints_at;
        cloth.motion.velocity = cloth.motion.frame_velocity;
        status.recoveries++;
    }
    let recentring = follow_cloth();
    check_leap(recentring);
    let dormant = is_asleep() && !has(WAKE) && !POSED_UNSEEN;
    let surveyed =
        has(RESET | SHIFTED | LEAPS) || any(recentring != vec3f(0.0)) || ANIMATED || COLLIDERS || GROUPED ||
            PIN_SETS || cloth.motion.sleep_speed >= 0.0;
    for (var slot = lane; slot < EXTREMES; slot += THREADS) {
        atomicStore(&extremes[slot], 0u);
    }
    storageBarrier();
    workgroupBarrier();
    update_particles(lane, slice_span(surveyed && !dormant), recentring);
    if CARRIED && slice < slice_count() {
        update_carried(slice * THREADS + lane, slice_count() * THREADS);
    }
    if FLIES {
        damp_within_body(lane, cloth.substeps > 0u && !dormant);
    }
    storageBarrier();
    update_pins(lane, select(0u, cloth.topology.pin_count, is_first));
    workgroupBarrier();
    if surveyed && !dormant {
        status.low = -vec3f(extreme(0u), extreme(1u), extreme(2u));
        status.high = vec3f(extreme(3u), extreme(4u), extreme(5u));
    }
    leave_slice_sum(lane, 0u, vec4f(status.low, extreme(6u)));
    leave_slice_sum(lane, 1u, vec4f(status.high, extreme(7u)));
    if COLLIDERS {
        for (var index = lane; index < select(0u, collider_count(), is_first); index += THREADS) {
            place_listed_collider(index);
        }
    }
    storageBarrier();
    if WORLD {
        place_world_colliders(lane, own_reach() + cloth.collision.overhang, is_first);
    }
    if MEASURES_OVERLAP {
        measure_overlap(lane, select(0u, cloth.particle_count, has(MAY_OVERLAP) && cloth.substeps > 0u));
        workgroupBarrier();
        storageBarrier();
    }
    if lane == 0u && is_first {
        close_status(dormant);
    }
}
