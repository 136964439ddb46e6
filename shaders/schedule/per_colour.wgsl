// The textbook schedule: one dispatch a colour, one invocation a link or, where TRIANGLES, a triangle.

fn layout_at() -> u32 {
    return select(cloth.topology.links_at, cloth.topology.triangles_at, TRIANGLES);
}

fn item_count() -> u32 {
    let wanted = is_solving() &&
        pass_number.value < select(cloth.topology.link_passes, cloth.topology.triangle_passes, TRIANGLES);
    return select(0u, topology[layout_at() + pass_number.value].y & COUNT_MASK, wanted);
}

fn visit(item: u32) {
    let colour = topology[layout_at() + pass_number.value];
    let at = colour.x + (2u + ELEMENT_DATA) * item;
    let element = two_pairs(layout_at() + at);
    if TRIANGLES {
        solve_triangle(element.xyz, current_substep());
    } else if ELEMENTS {
        solve_element(element, colour.y >> 30u, layout_at() + at + 2u, at, iteration_number.value);
    } else {
        solve_link(element.xy, colour.y >> 30u, element.z, element.w, at, iteration_number.value);
    }
}
