// Morph targets. Host side: src/solver/skeleton.

// `list` is where the targets are and their length: each is an offset and its number.
fn morph_offset(list: vec2u, joints_at: u32) -> vec3f {
    var sum = vec3f(0.0);
    for (var at = list.x; at < list.x + list.y; at += 2u) {
        let morph = two_pairs(at);
        let weights = pose_element(joints_at + cloth.parts.weights_offset + morph.w / 4u);
        sum += vector_in(morph) * weights[morph.w % 4u];
    }
    return sum;
}

// A particle's place at rest, moved by the weights of the pose at `joints_at`.
fn morphed(rest: vec3f, particle: u32, joints_at: u32) -> vec3f {
    if !MORPHED {
        return rest;
    }
    let lists_at = cloth.topology.influences_at + cloth.particle_count * cloth.topology.influence_count;
    return rest + morph_offset(topology[lists_at + particle] + vec2u(lists_at, 0u), joints_at);
}
