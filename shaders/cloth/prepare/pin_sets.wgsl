// Where sets of pins hold their particles. Host side: src/solver/cloth/pin_sets.
//
// A set in `inputs` is its target at the start of the step and at its end, each a place with a scale and then a
// rotation. Last come its serial, whether it has a target, and the stiffness and damping of each of its springs.

// From the frame in which a set holds a particle to cloth space.
fn holding_frame(particle: u32, set_at: u32, at_start: bool) -> mat4x3f {
    var axes = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    if inputs[set_at + 4u].y == 0u {
        if SKINNED {
            let rows = blended_joints(particle, select(cloth.inputs.joints_at, cloth.inputs.start_joints_at, at_start));
            axes = transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
        }
        let turn = frame_rotation(at_start);
        axes *= cloth.motion.scale;
        return mat4x3f(rotate(turn, axes[0]), rotate(turn, axes[1]), rotate(turn, axes[2]),
            pose(particle, at_start).position);
    }
    let at = set_at + select(2u, 0u, at_start);
    let origin = bitcast<vec4f>(inputs[at]);
    let turn = bitcast<vec4f>(inputs[at + 1u]);
    axes *= origin.w;
    let frame = mat4x3f(rotate(turn, axes[0]), rotate(turn, axes[1]), rotate(turn, axes[2]), origin.xyz);
    if at_start {
        // As the particles have been shifted since then.
        return mat4x3f(shifted(frame[0]), shifted(frame[1]), shifted(frame[2]),
            shifted(frame[3]) + cloth.motion.start_offset - status.drift);
    }
    return mat4x3f(frame[0], frame[1], frame[2], frame[3] - status.drift);
}

// Where the set wants the particle at the start of the step and at its end, with its spring's stiffness and damping.
fn held_path(particle: u32, set_number: u32) -> mat2x4f {
    let set_at = cloth.parts.pin_sets_at + PIN_SET_SIZE * set_number;
    let terms = inputs[set_at + 4u];
    let start = holding_frame(particle, set_at, true);
    var held = state[cloth.regions.held_places_at + particle];
    if held.w != terms.x {
        let axes = mat3x3f(start[0], start[1], start[2]);
        let volume = determinant(axes);
        let own = (position_of(particle) - start[3]) * cofactors(axes);
        held = words_of(select(vec3f(0.0), own / volume, abs(volume) > 1e-15), terms.x);
        state[cloth.regions.held_places_at + particle] = held;
    }
    let point = vec4f(vector_in(held), 1.0);
    return mat2x4f(vec4f(start * point, bitcast<f32>(terms.z)),
        vec4f(holding_frame(particle, set_at, false) * point, bitcast<f32>(terms.w)));
}
