// The stretch of stretch.wgsl in two dimensions. The hinges are those of woven.wgsl.
// Host side: src/cook/constraints/membrane.rs.

// The two columns nearest to those of `deformation` that are square to each other and of unit length.
fn nearest_frame(deformation: mat3x3f) -> mat3x3f {
    let normal = direction_or(cross(deformation[0], deformation[1]), vec3f(0.0));
    let first = direction_or(deformation[0] + cross(deformation[1], normal), vec3f(0.0));
    return mat3x3f(first, cross(normal, first), vec3f(0.0));
}

// F has two columns, and R a closed form.
fn solve_membrane(element: ptr<function, Element>, data_at: u32) {
    let flat = element_data(data_at) / (abs(cloth.motion.scale) * rest_scale());
    let factors = bitcast<vec2f>(topology[data_at + 2u]);
    let shares = mat3x3f(vec3f(flat.xy, 0.0), vec3f(flat.zw, 0.0), vec3f(0.0));
    let scaling = flat.x * flat.w - flat.y * flat.z;
    let at_rest = mat3x3f(vec3f(flat.w, -flat.y, 0.0), vec3f(-flat.z, flat.x, 0.0), vec3f(0.0)) * (1.0 / scaling);
    let warp = yarn_coupling(*element, flat.xy, flat.xy);
    let weft = yarn_coupling(*element, flat.zw, flat.zw);
    let mobility = (warp + weft) / 2.0 + length(vec2f((warp - weft) / 2.0, yarn_coupling(*element, flat.xy, flat.zw)));
    let softness = stretch_compliance() / max(factors.x * mapped_stiffness(*element), 1e-9);
    (*element).viscosity *= factors.y;
    let stress = (*element).last_impulses * transpose(at_rest);
    let own = Stretching(shares, stress, mobility, 0.5 / abs(scaling), softness);
    stretch(element, own, nearest_frame(unloaded(*element, own)));
}
