// The update rule of VRM's spring bones, in ticks of a fixed length. A tail is a particle that no substep moves.
// Host side: src/cook/bones/vrm.rs.

const TICK = 1.0 / TICK_RATE;
const NO_CENTER = 0xffffffffu;
const VRM_COLLIDER_SIZE = 4u;
// The kinds of VRM's colliders.
const OUTSIDE = 0u;
const BEHIND_PLANE = 2u;

// The share of the step at which a tick falls; tick 0 stands for the step's start.
fn tick_time(tick: u32) -> f32 {
    let early = TICK * (cloth.since_tick + f32(cloth.ticks - tick));
    return select(saturate(1.0 - early / (cloth.substep_dt * f32(max(cloth.substeps, 1u)))), 0.0, tick == 0u);
}

fn animated_axes(joint: u32, time: f32) -> mat4x3f {
    let origin = animated(joint, vec3f(0.0), time);
    return mat4x3f(
        animated(joint, vec3f(1.0, 0.0, 0.0), time) - origin,
        animated(joint, vec3f(0.0, 1.0, 0.0), time) - origin,
        animated(joint, vec3f(0.0, 0.0, 1.0), time) - origin,
        origin,
    );
}

// Takes a tail along with its centre, so that the centre's own motion causes no swing.
fn ride_center(bone: Bone, start: f32, end: f32) -> Particle {
    var tail = load_particle(bone.particle);
    let center = topology[cloth.topology.body_at + bone.vrm_at + 3u].y;
    if center != NO_CENTER && start < end {
        let before = animated_axes(center, start);
        let after = animated_axes(center, end);
        let axes = mat3x3f(before[0], before[1], before[2]);
        let volume = determinant(axes);
        let turn = mat3x3f(after[0], after[1], after[2]) * transpose(cofactors(axes))
            * (sign(volume) / max(abs(volume), 1e-20));
        tail.position = after[3] + turn * (tail.position - before[3]);
        tail.velocity = turn * tail.velocity;
    }
    return tail;
}

// How far a tail must move to be clear of one of the file's colliders.
fn vrm_push(at: u32, tail: vec3f, hit_radius: f32, time: f32) -> vec3f {
    let first = two_pairs(at);
    let second = two_pairs(at + 2u);
    let a = animated(second.w & 0xffffu, vector_in(first), time);
    let axis = animated(second.w & 0xffffu, vector_in(second), time) - a;
    let kind = second.w >> 16u;
    if kind == BEHIND_PLANE {
        let normal = direction_or(axis, vec3f(0.0));
        return normal * max(hit_radius - dot(tail - a, normal), 0.0);
    }
    let radius = bitcast<f32>(first.w) * abs(cloth.motion.scale);
    let offset = (tail - a) - axis * saturate(dot(tail - a, axis) / max(dot(axis, axis), TINY));
    let gap = select(min(radius - hit_radius - length(offset), 0.0), max(radius + hit_radius - length(offset), 0.0),
        kind == OUTSIDE);
    return direction_or(offset, vec3f(0.0)) * gap;
}

fn tick_bone(bone: Bone, above: Change, tick: u32) -> Change {
    let time = tick_time(tick);
    let at = cloth.topology.body_at + bone.vrm_at;
    let gravity_and_stiffness = bitcast<vec4f>(two_pairs(at));
    let kept_and_radius = bitcast<vec2f>(topology[at + 2u]);
    let hit_radius = kept_and_radius.y * abs(cloth.motion.scale);
    let head = changed(above, animated(bone.joint, bone.head, time));
    let posed = changed(above, animated(bone.tail_joint, bone.tail, time)) - head;
    let way = direction_or(posed, vec3f(0.0));
    var tail = ride_center(bone, tick_time(tick - 1u), time);

    var pull = (way * gravity_and_stiffness.w * bone_stiffness() + gravity_and_stiffness.xyz * bone_gravity_scale())
        * abs(cloth.motion.scale);
    if AIR {
        let wind = air_at(tail.position, tail.position + status.drift, cloth.air.time);
        pull += wind * (length(wind) * cloth.air.drag * TICK);
    }
    var next =
        direction_or(tail.position - head + (tail.velocity * kept_and_radius.x + pull) * TICK, way) * length(posed);
    let colliders = topology[at + 4u];
    for (var k = 0u; k < colliders.y; k++) {
        let push =
            vrm_push(cloth.topology.body_at + colliders.x + VRM_COLLIDER_SIZE * k, head + next, hit_radius, time);
        next = direction_or(next + push, way) * length(posed);
    }
    for (var index = 0u; COLLIDERS && index < status.near_count; index++) {
        // The file's colliders stand for the body, so those of the skeleton are passed over.
        let of_body = number_of(index) - cloth.inputs.collider_counts.x < cloth.inputs.collider_counts.y;
        var near = touch(index, shape_at(index, time), head + next);
        if is_mesh(index) {
            var found = nothing_within(hit_radius);
            search_mesh(&found, index, MeshQuery(head + next, time, hit_radius, 0.0, NO_FLOOR, vec2u(0u), true));
            near = Touch(found.normal, found.distance, 0.0, 0.0);
        }
        let push = near.normal * max(hit_radius - near.distance, 0.0) * f32(!of_body);
        next = direction_or(next + push, way) * length(posed);
    }
    tail.velocity = (head + next - tail.position) / TICK;
    tail.position = head + next;
    store_particle(bone.particle, tail);
    return swung(above, arc(posed, next), head);
}

fn tick_tree(entries_at: u32, count: u32) {
    for (var tick = 1u; tick <= select(cloth.ticks, 0u, is_asleep()); tick++) {
        for (var k = 0u; k < count; k++) {
            let entry = topology[entries_at + k];
            var change = inherited(entry);
            if entry.y != 0u && load_bone(entry).vrm_at != 0u {
                change = tick_bone(load_bone(entry), change, tick);
            }
            hand_down(entry.x & 0xffffu, change);
        }
    }
}

// A step seldom ends on a tick, so the tail is shown where it is heading.
fn tail_between_ticks(bone: Bone) -> vec3f {
    let tail = ride_center(bone, select(tick_time(cloth.ticks), 1.0, cloth.substeps == 0u), 1.0);
    store_particle(bone.particle, tail);
    return tail.position + tail.velocity * (TICK * cloth.since_tick);
}
