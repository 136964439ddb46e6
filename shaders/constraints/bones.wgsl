// The constraints of bone cloth. Lengths and directions are those of the animated pose.
// Host side: src/cook/bones/chains.rs.

// A link between two chains, which only keeps them from spreading.
const RUNG = 0u;
// Radians in one go.
const MOST_LIMITING = 0.5;

fn along_first_spoke(cell: Cell) -> mat3x3f {
    return mat3x3f(direction_or(spokes_of(cell)[0], vec3f(0.0)), vec3f(0.0), vec3f(0.0));
}

//     2 ---- 0 ---- 1      C = the angle between the bone 0-1 and its pose, as the bone before it has turned that
//
// The two bones get equal and opposite torques. A chain's first bone has corner 0 again for corner 2.
fn turn_bone(cell: ptr<function, Cell>, row: u32, posed: mat2x3f, free_angle: f32, most: f32, compliance: f32) {
    let spokes = spokes_of(*cell);
    let wanted = rotate(arc(posed[1], spokes[1]), posed[0]);
    let normal = cross(wanted, spokes[0]);
    let axis = direction_or(normal, vec3f(0.0));
    let angle = atan2(length(normal), dot(wanted, spokes[0]) + TINY);
    let squares = max(column_dots(spokes, spokes), vec3f(1e-14));
    let gradient = mat3x3f(cross(axis, spokes[0]) / squares.x, -cross(axis, spokes[1]) / squares.y, vec3f(0.0));
    project(cell, row, clamp(angle - free_angle, 0.0, most), gradient, compliance);
}

fn hold_bone(cell: ptr<function, Cell>, family: u32, data_at: u32) {
    // A rung's spread; or a bone's restoring stiffness and its limit.
    let data = bitcast<vec2f>(topology[data_at]);
    let time = time_in(solving_substep, 1.0);
    let head = guide_of((*cell).particles.x, time);
    let posed = mat2x3f(guide_of((*cell).particles.y, time) - head, guide_of((*cell).particles.z, time) - head);
    if family == RUNG {
        project(cell, 0u, max(length(spokes_of(*cell)[0]) - length(posed[0]) * data.x, 0.0), along_first_spoke(*cell),
            0.0);
        return;
    }
    let reach = cloth.scale * cloth.substep_dt;
    turn_bone(cell, 0u, posed, 0.0, PI, cloth.inverse_density / max(data.x * cloth.compliance.x * reach * reach, TINY));
    turn_bone(cell, 1u, posed, data.y, MOST_LIMITING, 0.0);
    project(cell, 2u, length(spokes_of(*cell)[0]) - length(posed[0]), along_first_spoke(*cell), 0.0);
}
