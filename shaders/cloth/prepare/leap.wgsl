// Carries a cloth over a jump in its pose: each particle keeps its place and its motion against its own skin.
// Host side: src/solver/cloth/leap.rs.

// Stretch and mirroring are left out.
fn turn_of(joint: mat3x4f) -> vec4f {
    let first = direction_or(joint[0].xyz, vec3f(1.0, 0.0, 0.0));
    let second = direction_or(reject(joint[1].xyz, first), perpendicular(first));
    return rotation_of(transpose(mat3x3f(first, second, cross(first, second))));
}

// Only the GPU sees such a pose move, so it is judged here, and by the particles' animated positions alone.
const POSED_UNSEEN = PRESKINNED || JOINT_BUFFER;

// From where that pose had a particle in the last step.
fn unseen_jump(index: u32, recentring: vec3f) -> vec3f {
    return pose(index, true).position - (shifted(vector_in(state[animated_at(index) + 1u])) + recentring);
}

// Decides whether it has jumped. Call before any particle's pose is updated.
fn check_leap(recentring: vec3f) {
    if POSED_UNSEEN && has(LEAPS) {
        let start_joints_at = cloth.inputs.start_joints_at;
        cloth.inputs.start_joints_at = cloth.inputs.joints_at;
        let leaps = !has(NEW_ANIMATED_POSE) && length(unseen_jump(0u, recentring)) >= cloth.leap.least_distance;
        cloth.flags = select(cloth.flags & ~LEAPS, cloth.flags | NEW_ANIMATED_POSE, leaps);
        cloth.inputs.start_joints_at = select(start_joints_at, cloth.inputs.joints_at, leaps);
    }
}

// `particle` has been shifted.
fn carried_over(index: u32, particle: Particle, recentring: vec3f) -> Particle {
    var moved = particle;
    if POSED_UNSEEN {
        moved.position += unseen_jump(index, recentring);
        return moved;
    }
    let before = blended_joints(index, cloth.leap.joints_at);
    let after = blended_joints(index, cloth.inputs.joints_at);
    let own = compose(turn_of(after), conjugate(turn_of(before)));
    let turn = compose(frame_rotation(true), compose(own, conjugate(frame_rotation(true))));
    let was = vec4f(morphed(rest_position(index), index, cloth.leap.joints_at), 1.0) * before;
    let now = vec4f(morphed(rest_position(index), index, cloth.inputs.joints_at), 1.0) * after;
    moved.position = place(now, true) + rotate(turn, particle.position - place(was, true));
    moved.velocity = cloth.motion.frame_velocity + rotate(turn, particle.velocity - cloth.motion.frame_velocity);
    moved.packed_normal = pack_direction(normalize(rotate(turn, unpack_direction(particle.packed_normal))));
    return moved;
}
