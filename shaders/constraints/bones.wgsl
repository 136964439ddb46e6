// The constraints of bone cloth. Lengths and directions are those of the animated pose.
// They carry no force: a chain hangs from its root, so the solver's error has nothing to spin.
// Host side: src/cook/bones/chains.rs.

// A link between two chains, which only keeps them from spreading.
const RUNG = 0u;
// Radians in one go.
const MOST_LIMITING = 0.5;

fn along_first_edge(element: Element) -> mat3x3f {
    return mat3x3f(direction_or(edges_of(element)[0], vec3f(0.0)), vec3f(0.0), vec3f(0.0));
}

fn project_bone(element: ptr<function, Element>, row: u32, error: f32, gradient: mat3x3f, softness: f32) {
    let compliance = min(softness, LIMP);
    let mobility = coupling(*element, gradient, gradient);
    let change = -(error + compliance * (*element).multipliers[row]) / max(mobility + compliance, 1e-12);
    (*element).multipliers += with_part(vec4f(0.0), row, select(0.0, change, mobility > 0.0)).xyz;
    shift(element, gradient, change);
}

//     2 ---- 0 ---- 1      C = the angle between the bone 0-1 and its pose, as the bone before it has turned that
//
// The two bones get equal and opposite torques. A chain's first bone has corner 0 again for corner 2.
fn turn_bone(element: ptr<function, Element>, row: u32, posed: mat2x3f, free_angle: f32, most: f32, compliance: f32) {
    let edges = edges_of(*element);
    let wanted = rotate(arc(posed[1], edges[1]), posed[0]);
    let normal = cross(wanted, edges[0]);
    let axis = direction_or(normal, vec3f(0.0));
    let angle = atan2(length(normal), dot(wanted, edges[0]) + TINY);
    let squares = max(column_dots(edges, edges), vec3f(1e-14));
    let gradient = mat3x3f(cross(axis, edges[0]) / squares.x, -cross(axis, edges[1]) / squares.y, vec3f(0.0));
    project_bone(element, row, clamp(angle - free_angle, 0.0, most), gradient, compliance);
}

fn constrain_bone(element: ptr<function, Element>, family: u32, data_at: u32) {
    // A rung's spread; or a bone's restoring stiffness and its limit.
    let data = bitcast<vec2f>(topology[data_at]);
    let time = time_in(solving_substep, 1.0);
    let head = animated_position((*element).particles.x, time);
    let posed = mat2x3f(animated_position((*element).particles.y, time) - head,
        animated_position((*element).particles.z, time) - head);
    if family == RUNG {
        project_bone(element, 0u, max(length(edges_of(*element)[0]) - length(posed[0]) * data.x, 0.0),
            along_first_edge(*element),
            0.0);
        return;
    }
    let reach = cloth.motion.scale * cloth.substep_dt;
    turn_bone(element, 0u, posed, 0.0, PI,
        cloth.material.inverse_density / max(data.x * bone_stiffness() * reach * reach, TINY));
    turn_bone(element, 1u, posed, data.y, MOST_LIMITING, 0.0);
    project_bone(element, 2u, length(edges_of(*element)[0]) - length(posed[0]), along_first_edge(*element), 0.0);
}

fn solve_bone(element: ptr<function, Element>, family: u32, data_at: u32, number: u32, iteration: u32) {
    if ITERATED && iteration > 0u {
        (*element).multipliers = vector_in(scratch[cloth.regions.multipliers_at + number]);
    }
    constrain_bone(element, family, data_at);
    if ITERATED {
        scratch[cloth.regions.multipliers_at + number] = words_of((*element).multipliers, 0u);
    }
}
