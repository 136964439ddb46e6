// Turns a bone cloth's particles into joint matrices. One invocation walks one tree of joints, parents first.
// Host side: src/cook/bones/trees.rs.

// What a joint does with its particle: points at it, moves with it, or hands its displacement to a region of the mesh.
const AIMS = 0u;
const SHIFTS = 1u;
const DISPLACES = 2u;

// A rigid motion of cloth space, from the animated pose to the simulated one.
struct Change {
    rotation: vec4f,
    shift: vec3f,
}

struct Bone {
    joint: u32,
    action: u32,
    particle: u32,
    // The ends at rest. The tail follows `tail_joint`.
    head: vec3f,
    tail: vec3f,
    tail_joint: u32,
    // Radians.
    limit: f32,
    // Where VRM's settings are, or 0.
    vrm_at: u32,
}

const NO_TURN = vec4f(0.0, 0.0, 0.0, 1.0);

fn item_count() -> u32 {
    return while_shown(topology[cloth.topology.body_at].x);
}

fn load_bone(entry: vec2u) -> Bone {
    let at = cloth.topology.body_at + entry.y;
    let numbers = two_pairs(at);
    let head = two_pairs(at + 2u);
    let tail = two_pairs(at + 4u);
    return Bone(entry.x & 0xffffu, numbers.x, numbers.y, vector_in(head), vector_in(tail), tail.w, bitcast<f32>(head.w),
        numbers.z);
}

// A point at rest as the animation has it at a share of the step, in cloth space.
fn animated(joint: u32, point: vec3f, time: f32) -> vec3f {
    let end = place(vec4f(point, 1.0) * joint_matrix(cloth.inputs.joints_at, joint), false);
    if !VRM || time == 1.0 {
        return end;
    }
    return mix(place(vec4f(point, 1.0) * joint_matrix(cloth.inputs.start_joints_at, joint), true), end, time);
}

fn changed(change: Change, point: vec3f) -> vec3f {
    return rotate(change.rotation, point) + change.shift;
}

fn swung(change: Change, swing: vec4f, pivot: vec3f) -> Change {
    return Change(normalize(compose(swing, change.rotation)), rotate(swing, change.shift - pivot) + pivot);
}

// An entry is a joint with its parent above it, and where its bone is. A root is its own parent.
fn inherited(entry: vec2u) -> Change {
    let at = cloth.regions.frames_at + 2u * (entry.x >> 16u);
    if entry.x >> 16u == (entry.x & 0xffffu) {
        return Change(NO_TURN, vec3f(0.0));
    }
    return Change(bitcast<vec4f>(scratch[at]), vector_in(scratch[at + 1u]));
}

fn hand_down(joint: u32, change: Change) {
    scratch[cloth.regions.frames_at + 2u * joint] = bitcast<vec4u>(change.rotation);
    scratch[cloth.regions.frames_at + 2u * joint + 1u] = words_of(change.shift, 0u);
}

// The shortest arc has no steady axis near a half turn. There the last swing is carried along instead, and its twist is
// let go as the bone comes back.
fn steady_swing(bone: Bone, posed: vec3f, wanted: vec3f) -> vec4f {
    let at = posed_joint_at(topology[cloth.topology.body_at].y) + bone.joint;
    let last =
        select(bitcast<vec4f>(state[at]), NO_TURN, has(RESET | JUMPED) || (state[at].w & 0x7fffffffu) > 0x40000000u);
    let fresh = arc(posed, wanted);
    let carried = compose(arc(rotate(last, posed), wanted), last);
    let trust = smoothstep(0.0, 1.0, (fresh.w - 0.3) / 0.4);
    var swing = normalize(mix(carried * select(1.0, -1.0, dot(carried, fresh) < 0.0), fresh, trust));
    if bone.limit < PI {
        let half = min(acos(min(fresh.w, 1.0)), bone.limit / 2.0);
        swing =
            select(swing, vec4f(direction_or(fresh.xyz, vec3f(0.0)) * sin(half), cos(half)), half == bone.limit / 2.0);
    }
    if cloth.substeps > 0u || has(RESET) {
        state[at] = bitcast<vec4u>(swing);
    }
    return swing;
}

fn follow_particle(bone: Bone, above: Change) -> Change {
    let tail = animated(bone.tail_joint, bone.tail, 1.0);
    var particle = position_of(bone.particle);
    if VRM && bone.vrm_at != 0u {
        particle = tail_between_ticks(bone);
    }
    particle = mix(tail, particle, cloth.motion.blend);
    if bone.action == SHIFTS {
        return Change(above.rotation, above.shift + (particle - tail));
    }
    if bone.action == DISPLACES {
        return Change(NO_TURN, particle - tail);
    }
    let head = changed(above, animated(bone.joint, bone.head, 1.0));
    return swung(above, steady_swing(bone, changed(above, tail) - head, particle - head), head);
}

// In the space of the cloth's transform, as the joint came.
fn write_joint(joint: u32, change: Change, displaces: bool) {
    let back = conjugate(cloth.motion.rotation);
    let shift =
        rotate(back, change.shift + (status.drift - rotate(change.rotation, status.drift))) / cloth.motion.scale;
    var columns = mat4x3f();
    if !displaces {
        let turn = vec4f(rotate(back, change.rotation.xyz), change.rotation.w);
        let own = transpose(joint_matrix(cloth.inputs.joints_at, joint));
        columns = mat4x3f(rotate(turn, own[0]), rotate(turn, own[1]), rotate(turn, own[2]), rotate(turn, own[3]));
    }
    var rows = transpose(mat4x3f(columns[0], columns[1], columns[2], columns[3] + shift));
    if !check_health(columns[3] + shift) {
        rows = joint_matrix(cloth.inputs.joints_at, joint) * f32(!displaces);
    }
    state[posed_joint_at(joint)] = bitcast<vec4u>(rows[0]);
    state[posed_joint_at(joint) + 1u] = bitcast<vec4u>(rows[1]);
    state[posed_joint_at(joint) + 2u] = bitcast<vec4u>(rows[2]);
}

fn visit(tree: u32) {
    let trees_at = cloth.topology.body_at + 1u + BONE_PARTICLE_SIZE * cloth.particle_count;
    let entries = topology[trees_at + tree];
    if VRM {
        tick_tree(trees_at + entries.x, entries.y);
    }
    for (var k = 0u; k < entries.y; k++) {
        let entry = topology[trees_at + entries.x + k];
        var change = inherited(entry);
        var displaces = false;
        if entry.y != 0u {
            let bone = load_bone(entry);
            change = follow_particle(bone, change);
            displaces = bone.action == DISPLACES;
        }
        if k + 1u < entries.y {
            hand_down(entry.x & 0xffffu, change);
        }
        write_joint(entry.x & 0xffffu, change, displaces);
    }
}
