// Jacobi with mass splitting, one invocation a particle: each link sees only its share of an end's mass, which is
// stable on any mesh and keeps both stiffness and momentum. Pass 0 gathers into a second array; pass 1 copies it back.

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, is_solving());
}

// Returns the move of end `a` for each unit of its inverse mass. `b` goes the other way.
fn link_impulse(link: Link, a: vec4f, b: vec4f, inverse_masses: f32, iteration: u32) -> vec3f {
    let edge = link_edge(link.particles, a, b);
    let rest_length = link.rest_length * abs(cloth.motion.scale);
    let compliance = link_compliance(link);
    var multiplier = 0.0;
    if ITERATED && iteration > 0u {
        multiplier = bitcast<f32>(scratch[cloth.regions.multipliers_at + link.number].x);
    }
    let current = length(edge);
    let change = link_share(link) * (current - rest_length - compliance * multiplier)
        / max(inverse_masses + compliance, TINY);
    let acts = inverse_masses > 0.0 && current > MIN_EDGE_LENGTH;
    if ITERATED {
        scratch[cloth.regions.multipliers_at + link.number] =
            vec4u(bitcast<u32>(multiplier + select(0.0, change, acts)));
    }
    return edge * select(0.0, change / max(current, MIN_EDGE_LENGTH), acts);
}

fn visit(particle: u32) {
    let gathered = particle + cloth.particle_count;
    let copies = pass_number.value == 1u;
    let own = load_work(select(particle, gathered, copies));
    let links = topology[cloth.topology.links_at + particle];
    var impulse = vec3f(0.0);
    for (var k = 0u; k < select(links.y, 0u, copies); k++) {
        let link = gathered_link(particle, links.x + 2u * k);
        let other = load_work(link.particles.y);
        let other_links = topology[cloth.topology.links_at + link.number].y;
        impulse += link_impulse(link, own, other, own.w * f32(links.y) + other.w * f32(other_links),
            iteration_number.value);
    }
    store_work(select(gathered, particle, copies), vec4f(own.xyz + impulse * own.w, own.w));
}
