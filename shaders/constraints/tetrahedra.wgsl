// Stretch, volume and fibre constraints on a tetrahedron, as Houdini's Vellum defines them.
// Host side: src/cook/constraints/tetrahedra.rs.

// Squared strains. A body that is squashed to half its height has 0.6, and one that is twice as long 1.2.
const TANGLED = vec2f(0.7, 2.0);
// Of an element's size: the most that its pressure may turn its faces by in one substep.
const MOST_SWELL = 0.5;

fn fiber_gradient(element: Element, shares: vec3f) -> mat3x3f {
    let way = direction_or(edges_of(element) * shares, vec3f(0.0));
    return mat3x3f(way * shares.x, way * shares.y, way * shares.z);
}

// C = |F m| - the rest scale, or half its square. A fibre that is inside out has a negative length.
fn fiber_row(element: Element, is_reversed: bool, shares: vec3f, size: f32, softness: f32, wanted: f32,
    is_plain: bool) -> Row {
    let now = edges_of(element) * shares;
    let excess = length(now) - select(wanted, -wanted, is_reversed);
    let gradient = fiber_gradient(element, shares);
    let total = shares.x + shares.y + shares.z;
    let mobility = dot(element.inverse_masses, vec4f(total * total, shares * shares));
    if is_plain {
        let compliance = min(softness / mean_element_size(), LIMP) / max(excess * excess / 2.0, 1e-12);
        return Row(excess, gradient, compliance, HARDENING * mobility, HARDENING * MOST_PULL * length(now));
    }
    return Row(excess, gradient, softness / size, mobility, MOST_PULL * length(now));
}

// The mean and the largest of how much F changes under a unit stress, over its directions. The mean of three
// eigenvalues and their spread bound the largest.
fn mobilities(masses: vec4f, shares: mat3x3f) -> vec2f {
    let first = vec3f(1.0) * shares;
    let weighted = mat3x3f(shares[0] * masses.yzw, shares[1] * masses.yzw, shares[2] * masses.yzw);
    let own = transpose(shares) * weighted + mat3x3f(first * first.x, first * first.y, first * first.z) * masses.x;
    let mean = (own[0].x + own[1].y + own[2].z) / 3.0;
    return mean * vec2f(1.0, 1.0 + sqrt(squared_norm(own * (1.0 / max(mean, TINY)) - IDENTITY) * (2.0 / 3.0)));
}

// C = det F - 1.
fn volume_row(element: Element, shares: mat3x3f, gradient: mat3x3f, mobility: vec2f, compliance: f32) -> Row {
    let deformation = edges_of(element) * shares;
    // A flat element has no gradient to speak of, but soon will.
    let give = max(coupling(element, gradient, gradient), 3.0 * mobility.x);
    let most = MOST_SWELL * give / max(mobility.y * sqrt(max(squared_norm(deformation) / 3.0, 1.0)), TINY);
    return Row(clamp(determinant(deformation) - 1.0, -1.0, 1.0), gradient, compliance, give, most);
}

fn solve_tetrahedron(element: ptr<function, Element>, data_at: u32) {
    // The rows of the inverse of the edges at rest, with factors on stiffness, viscosity and rest scale.
    let data = mat3x4f(element_data(data_at), element_data(data_at + 2u), element_data(data_at + 4u));
    let shares = mat3x3f(data[0].xyz, data[1].xyz, data[2].xyz) * (1.0 / cloth.motion.scale);
    let volume = 1.0 / (6.0 * abs(determinant(shares)));
    let grown = rest_scale() * data[2].w;
    let rest = shares * (1.0 / grown);
    let size = volume * grown * grown * grown;
    let stiffness = max(data[0].w * mapped_stiffness(*element), 1e-9);
    let mobility = mobilities((*element).inverse_masses, rest);
    (*element).viscosity *= data[1].w;

    // The stress of stretch is what the other rows leave of the carried forces.
    let deformation = edges_of(*element) * rest;
    let swelling = cofactors(deformation) * transpose(rest);
    var of_stretch = (*element).last_impulses;
    var fiber = vec3f(0.0);
    if FIBERS {
        fiber = unpack_direction(topology[data_at + 6u].x);
        of_stretch -= fiber_gradient(*element, shares * fiber) * (*element).multipliers.x;
    }
    var second = vec3f(0.0);
    if CROSSED_FIBERS {
        second = unpack_direction(second_fibers.direction);
        of_stretch -= fiber_gradient(*element, shares * second) * (*element).multipliers.z;
    }
    if VOLUME {
        of_stretch -= swelling * (*element).multipliers.y;
    }
    let stress = of_stretch * cofactors(rest) * select(0.0, 1.0 / determinant(rest), STRETCH);
    let own = Stretching(rest, stress, mobility.y, size, stretch_compliance() / stiffness);
    var rotation = IDENTITY;
    if STRETCH || FIBERS {
        rotation = nearest_rotation(unloaded(*element, own));
    }

    if FIBERS {
        let is_reversed = dot(deformation * fiber, rotation * fiber) < 0.0;
        let softness = fiber_compliance() / max(bitcast<f32>(topology[data_at + 6u].y), 1e-9);
        project(element, 0u,
            fiber_row(*element, is_reversed, shares * fiber, volume, softness, fiber_rest_scale(), has(PLAIN_FIBER)));
    }
    if CROSSED_FIBERS && second_fibers.factor > 0.0 {
        let is_reversed = dot(deformation * second, rotation * second) < 0.0;
        project(element, 2u, fiber_row(*element, is_reversed, shares * second, volume,
            second_fibers.compliance / second_fibers.factor, second_fibers.rest_scale, second_fibers.is_plain));
    }
    if VOLUME {
        // A tangle can only come undone through flat elements, so one that is strained far beyond what its fibres ask
        // gives up its volume.
        let beyond = squared_norm(deformation - rotation) - 2.0 * fiber_strain();
        let tangle = select(0.0, smoothstep(TANGLED.x, TANGLED.y, beyond), STRETCH);
        let compliance = volume_compliance() * exp2(10.0 * tangle) / (size * stiffness);
        project(element, 1u, volume_row(*element, rest, swelling, mobility, compliance));
    }
    if STRETCH {
        stretch(element, own, rotation);
    }
}
