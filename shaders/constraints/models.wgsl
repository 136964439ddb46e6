// Picks the constraints of an object that is made of elements.

// ELEMENT_DATA is the pairs of `topology` that follow an element's corners. It and the kinds' names are printed from
// src/cook/constraints/mod.rs.
const ELEMENTS = ELEMENT_DATA > 0u;

fn has_four_corners(family: u32) -> bool {
    return TETRAHEDRA || family == HINGE;
}

// A row that is alone in its element can tell its last multiplier from the forces.
fn has_multipliers(family: u32) -> bool {
    return select(WOVEN && family != HINGE, VOLUME || FIBERS, TETRAHEDRA);
}

fn constrain(element: ptr<function, Element>, family: u32, data_at: u32) {
    if TETRAHEDRA {
        solve_tetrahedron(element, data_at);
    } else if ROPES {
        solve_rope(element, family, bitcast<vec2f>(topology[data_at]));
    } else if family == HINGE {
        bend(element, bitcast<vec2f>(topology[data_at]));
    } else if MEMBRANE {
        solve_membrane(element, data_at);
    } else {
        weave(element, data_at);
    }
}
