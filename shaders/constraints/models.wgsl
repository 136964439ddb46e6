// Picks the constraints of an object that is made of elements.

// Pairs of `topology` that follow an element's corners.
const ELEMENT_DATA = max(max(u32(BONES), 2u * u32(WOVEN)), max(3u * u32(MEMBRANE), 7u * u32(SOLID)));
const ELEMENTS = ELEMENT_DATA > 0u;

fn constrain(element: ptr<function, Element>, family: u32, data_at: u32) {
    if SOLID {
        solve_tetrahedron(element, data_at);
    } else if BONES {
        solve_bone(element, family, data_at);
    } else if family == HINGE {
        bend(element, bitcast<vec2f>(topology[data_at]));
    } else if MEMBRANE {
        solve_membrane(element, data_at);
    } else {
        weave(element, data_at);
    }
}
