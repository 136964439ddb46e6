// The triangles' part of a substep as a dispatch of its own. They are shared among as many invocations as there are
// particles.

fn item_count() -> u32 {
    load_exposed();
    return select(0u, cloth.particle_count, is_solving() && exposed.triangles + exposed.points > 0u);
}

fn visit(item: u32) {
    push_triangles(item, cloth.particle_count, current_substep());
}
