// The stretch of tetrahedra.wgsl in two dimensions. The hinges are those of woven.wgsl.
// Host side: src/cook/constraints/membrane.rs.

// F gains the unit normal as its third column, and R has a closed form.
fn solve_membrane(element: ptr<function, Element>, data_at: u32) {
    let flat = element_data(data_at) / (abs(cloth.motion.scale) * rest_scale());
    let factors = bitcast<vec2f>(topology[data_at + 2u]);
    let shares = mat3x3f(vec3f(flat.xy, 0.0), vec3f(flat.zw, 0.0), vec3f(0.0));
    let deformation = edges_of(*element) * shares;
    let normal = direction_or(cross(deformation[0], deformation[1]), vec3f(0.0));
    let first = direction_or(deformation[0] + cross(deformation[1], normal), vec3f(0.0));
    let area = 0.5 / abs(flat.x * flat.w - flat.y * flat.z);
    let softness = stretch_compliance() / max(factors.x * mapped_stiffness(*element), 1e-9);
    let row =
        stretch_row(*element, deformation - mat3x3f(first, cross(normal, first), vec3f(0.0)), shares, area, softness);
    (*element).viscosity *= factors.y;
    project_with_caution(element, 0u, row.error, row.gradient, row.compliance, row.caution);
}
