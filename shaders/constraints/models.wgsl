// Picks the constraints of an object that is made of cells.

// Pairs of `topology` that follow an element's corners.
const CELL_DATA = max(max(u32(BONES), 2u * u32(WOVEN)), max(3u * u32(MEMBRANE), 7u * u32(SOLID)));
const CELLS = CELL_DATA > 0u;

fn constrain(cell: ptr<function, Cell>, family: u32, data_at: u32) {
    if SOLID {
        hold_tetrahedron(cell, data_at);
    } else if BONES {
        hold_bone(cell, family, data_at);
    } else if family == HINGE {
        bend(cell, bitcast<vec2f>(topology[data_at]));
    } else if MEMBRANE {
        hold_triangle(cell, data_at);
    } else {
        weave(cell, data_at);
    }
}
