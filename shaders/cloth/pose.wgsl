// Where the animation wants things: skinning, and the cloth's transform.

struct Posed {
    position: vec3f,
    normal: vec3f,
}

// The identity for a particle that has no weights.
fn blended_joints(particle: u32, joints_at: u32) -> mat3x4f {
    var blended = mat3x4f();
    var total = 0.0;
    for (var k = 0u; k < cloth.topology.influence_count; k++) {
        let influence = topology[cloth.topology.influences_at + particle * cloth.topology.influence_count + k];
        let weight = bitcast<f32>(influence.y);
        blended += joint_matrix(joints_at, influence.x) * weight;
        total += weight;
    }
    let unmoved = f32(total == 0.0);
    return mat3x4f(blended[0] + vec4f(unmoved, 0.0, 0.0, 0.0), blended[1] + vec4f(0.0, unmoved, 0.0, 0.0),
        blended[2] + vec4f(0.0, 0.0, unmoved, 0.0));
}

fn skin(particle: u32, at_start: bool) -> Posed {
    let rest = two_pairs(cloth.topology.rest_at + 2u * particle);
    let posed = Posed(vector_in(rest), unpack_direction(rest.w));
    if !SKINNED {
        return posed;
    }
    let joints_at = select(cloth.inputs.joints_at, cloth.inputs.start_joints_at, at_start);
    let blended = blended_joints(particle, joints_at);
    return Posed(vec4f(morphed(posed.position, particle, joints_at), 1.0) * blended,
        direction_or(vec4f(posed.normal, 0.0) * blended, posed.normal));
}

// The particle's place on the vertices that the caller skinned.
fn preskinned_position(particle: u32) -> vec3f {
    let source = two_pairs(cloth.topology.sources_at + 3u * particle);
    let weights = bitcast<vec2f>(topology[cloth.topology.sources_at + 3u * particle + 2u]);
    let corner = skinned_vertex(source.x);
    let to_second = skinned_vertex(source.y) - corner;
    let to_third = skinned_vertex(source.z) - corner;
    let height = direction_or(cross(to_second, to_third), vec3f(0.0)) * bitcast<f32>(source.w);
    return corner + to_second * weights.x + to_third * weights.y + height;
}

fn preskinned(particle: u32) -> Posed {
    let position = preskinned_position(particle);
    let ring = topology[cloth.topology.rings_at + particle];
    var normal = vec3f(0.0);
    for (var k = 0u; k < ring.y; k++) {
        let wedge = topology[cloth.topology.rings_at + ring.x + k];
        normal += cross(preskinned_position(wedge.x) - position, preskinned_position(wedge.y) - position);
    }
    return Posed(position, direction_or(normal, vec3f(0.0, 1.0, 0.0)));
}

fn frame_rotation(at_start: bool) -> vec4f {
    return select(cloth.motion.rotation, cloth.motion.start_rotation, at_start);
}

// From the transform's own space to cloth space.
fn place(point: vec3f, at_start: bool) -> vec3f {
    return rotate(frame_rotation(at_start), point * cloth.motion.scale)
        + (select(vec3f(0.0), cloth.motion.start_offset, at_start) - status.drift);
}

fn pose(particle: u32, at_start: bool) -> Posed {
    var own: Posed;
    if PRESKINNED {
        own = preskinned(particle);
    } else {
        own = skin(particle, at_start);
    }
    if NEURAL && has(INFERS) {
        let inferred = vector_in(state[inferred_at(particle) + u32(!at_start || cloth.substeps == 0u)]);
        // Max distance is measured from this pose, so it must be back on the skin when the solver takes over.
        own.position = mix(inferred, own.position, select(0.0, cloth.motion.blend, LIMITED_NEURAL));
    }
    return Posed(place(own.position, at_start),
        rotate(frame_rotation(at_start), own.normal * sign(cloth.motion.scale)));
}

fn shifted(vector: vec3f) -> vec3f {
    return rotate(cloth.motion.shift_rotation, vector * cloth.motion.shift_scale);
}

fn shift_normal(packed: u32) -> u32 {
    return pack_direction(normalize(shifted(unpack_direction(packed))));
}
