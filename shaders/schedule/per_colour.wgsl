// The textbook schedule: one dispatch a colour, one invocation a link or, where TRIANGLES, a triangle.

fn layout_at() -> u32 {
    return select(cloth.topology.links_at, cloth.topology.triangles_at, TRIANGLES);
}

fn pass_count() -> u32 {
    return select(cloth.topology.link_passes, cloth.topology.triangle_passes, TRIANGLES);
}

fn item_count() -> u32 {
    let wanted = is_solving() && pass_number.value < pass_count();
    return select(0u, topology[layout_at() + pass_number.value].y & COUNT_MASK, wanted);
}

fn visit(item: u32) {
    let colour = topology[layout_at() + pass_number.value];
    let family = colour.y >> 30u;
    let number = colour.x + item;
    let at = layout_at() + pass_count() + (2u + ELEMENT_DATA) * number;
    let entry = two_pairs(at);
    if TRIANGLES {
        solve_triangle(entry.xyz, current_substep());
    } else if CARRIED && iteration_number.value == RECALL {
        if ELEMENTS {
            recall_element(entry, family, number);
        } else {
            recall_link(entry.xy, number);
        }
    } else if ELEMENTS {
        solve_element(entry, family, at + 2u, number, iteration_number.value);
    } else {
        solve_link(entry.xy, family, entry.z, entry.w, number);
    }
}
