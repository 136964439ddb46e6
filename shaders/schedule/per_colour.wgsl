// The textbook schedule: one dispatch a colour, one invocation a constraint.

fn item_count() -> u32 {
    let wanted = is_solving() && pass_number.value < cloth.topology.link_passes;
    return select(0u, topology[cloth.topology.links_at + pass_number.value].y & COUNT_MASK, wanted);
}

fn visit(item: u32) {
    let colour = topology[cloth.topology.links_at + pass_number.value];
    let family = colour.y >> 30u;
    let number = colour.x + item;
    let at = cloth.topology.links_at + cloth.topology.link_passes + (2u + ELEMENT_DATA) * number;
    let entry = two_pairs(at);
    if CARRIED && iteration_number.value == RECALL {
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
