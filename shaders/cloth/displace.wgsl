// Turns a network's coefficients into a pose, one invocation a particle: a displacement at rest, which is then skinned
// with the model's own weights. Host side: src/cook/neural/network.rs.

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, has(INFERS));
}

fn visit(particle: u32) {
    let header = two_pairs(cloth.network.weights_at);
    // Rows of particles: the template, and then each component.
    let at = cloth.network.weights_at + header.z + 2u * particle;
    var rest = morphed(vector_in(two_pairs(at)), particle, cloth.inputs.joints_at);
    for (var k = 0u; k < header.y; k++) {
        rest += vector_in(two_pairs(at + 2u * (k + 1u) * cloth.particle_count)) * bitcast<f32>(state[unit_at(k)].z);
    }
    let weights_at = cloth.network.weights_at + header.w;
    let list = topology[weights_at + particle];
    var posed = vec3f(0.0);
    for (var k = 0u; k < list.y; k++) {
        let influence = topology[weights_at + list.x + k];
        posed += vec4f(rest, 1.0) * joint_matrix(cloth.inputs.joints_at, influence.x) * bitcast<f32>(influence.y);
    }
    let now = words_of(posed, 0u);
    state[inferred_at(particle)] = select(state[inferred_at(particle) + 1u], now, has(NEW_NETWORK));
    state[inferred_at(particle) + 1u] = now;
}
