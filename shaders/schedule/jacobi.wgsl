// Jacobi with mass splitting, one invocation a particle: each link sees only its share of an end's mass, which is
// stable on any mesh and keeps both stiffness and momentum. Pass 0 gathers into a second array; pass 1 copies it back.

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, is_solving());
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
