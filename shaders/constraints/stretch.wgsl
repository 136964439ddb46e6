// As-rigid-as-possible stretch, of tetrahedra and of triangles.
//
// F takes the element at rest to its present shape, and R is the rotation nearest to F. The energy is |F - R|^2 / 2
// over the compliance, or |F - R|^4 / 2. Each entry of F - R is a row, since the one row |F - R| would turn too quickly
// to be carried.

// All rows take the step that suits this share of the largest mobility.
const STRETCH_STEP = 0.85;
// A force that grows as the cube of the strain is three times as stiff to a change as to the whole.
const HARDENING = 3.0;

struct Stretching {
    // Takes edges to F.
    shares: mat3x3f,
    // The last multipliers, one for each entry of F.
    stress: mat3x3f,
    // Of the direction in which F gives way most easily.
    mobility: f32,
    // The element's volume or area.
    size: f32,
    softness: f32,
}

// F as it would be without the element's own stress. With R taken from this, a step of any size is stable.
fn unloaded(element: Element, own: Stretching) -> mat3x3f {
    return edges_of(element) * own.shares - own.stress * (STRETCH_STEP * own.mobility);
}

fn stretch(element: ptr<function, Element>, own: Stretching, rotation: mat3x3f) {
    let strain = edges_of(*element) * own.shares - rotation;
    var compliance = min(own.softness / select(mean_element_size(), own.size, has(SCALE_INVARIANT)), LIMP);
    var mobility = own.mobility;
    if has(NONLINEAR) {
        compliance = min(compliance / max(2.0 * squared_norm(strain), 1e-12), LIMP);
        mobility *= HARDENING;
    }
    let damping = viscosity(*element, compliance);
    let inertia = (1.0 + damping) * STRETCH_STEP * mobility;
    var load = own.stress * inertia - strain;
    if VISCOUS {
        load -= edge_moves(*element) * own.shares * damping;
    }
    // What is not symmetric would be a torque.
    let unturned = transpose(rotation) * load;
    let give = inertia + max(compliance, STRETCH_FLOOR * cloth.bounds.compliance_floor * mobility);
    let stress = (unturned + transpose(unturned)) * select(0.0, 0.5 / max(give, TINY), mobility > 0.0);
    (*element).impulses += rotation * stress * transpose(own.shares);
}
