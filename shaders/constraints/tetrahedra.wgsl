// Stretch, volume and fibre constraints on a tetrahedron, as Houdini's Vellum defines them.
// Host side: src/cook/constraints/tetrahedra.rs.
//
// F takes the tetrahedron at rest to its present shape, and R is the rotation nearest to F.

// Below this a strain is rounding.
const LEAST_STRAIN = 1e-6;
// Of the step to the least energy. Past 2, a step would add energy.
const MOST_OVERSHOOT = 1.7;
// Squared strains. A body that is squashed to half its height has 0.6, and one that is twice as long 1.2.
const TANGLED = vec2f(0.7, 2.0);

struct Row {
    error: f32,
    gradient: mat3x3f,
    compliance: f32,
    caution: f32,
}

// C = |F - R| or its square. `size` is the element's volume or area, and `shares` takes edges to F.
fn stretch_row(element: Element, strain: mat3x3f, shares: mat3x3f, size: f32, softness: f32) -> Row {
    let squared = squared_norm(strain);
    let compliance = min(softness / select(mean_element_size(), size, has(SCALE_INVARIANT)), LIMP);
    let gradient = strain * transpose(shares) * f32(squared > LEAST_STRAIN * LEAST_STRAIN);
    // A norm cannot always be brought to zero, as between pins. Aiming for that would throw a corner far past the least
    // strain that it can reach.
    let masses = element.inverse_masses;
    let first = first_gradient(gradient) * masses.x;
    let moves = mat3x3f(gradient[0] * masses.y - first, gradient[1] * masses.z - first, gradient[2] * masses.w - first);
    let change = moves * shares;
    let gain = dot(column_dots(change, strain), vec3f(1.0));
    let overshoot = (squared_norm(change) / max(gain, 1e-20)) * (squared / max(gain, 1e-20));
    let caution = clamp(overshoot / MOST_OVERSHOOT, 1.0, 1e6);
    if has(NONLINEAR) {
        return Row(squared, gradient * 2.0, compliance, caution);
    }
    return Row(sqrt(squared), gradient * inverseSqrt(max(squared, TINY)), compliance, caution);
}

// C = |F m| - the rest scale, or half its square. A fibre that is inside out has a negative length.
fn pull_fiber(element: ptr<function, Element>, fiber: vec3f, shares: vec3f, size: f32, softness: f32) {
    let now = edges_of(*element) * shares;
    let excess = length(now) - select(fiber_rest_scale(), -fiber_rest_scale(), dot(now, fiber) < 0.0);
    let way = direction_or(now, vec3f(0.0));
    let gradient = mat3x3f(way * shares.x, way * shares.y, way * shares.z);
    if has(PLAIN_FIBER) {
        project(element, 2u, excess * excess / 2.0, gradient * excess, softness / mean_element_size());
    } else {
        project(element, 2u, excess, gradient, softness / size);
    }
}

// Both rows at once, since each alone would undo the other.
fn project_both(element: ptr<function, Element>, first: Row, second: Row) {
    let damped = 1.0 + vec2f(viscosity(*element, first.compliance), viscosity(*element, second.compliance));
    let mobilities =
        vec2f(coupling(*element, first.gradient, first.gradient), coupling(*element, second.gradient, second.gradient));
    let cautions = vec2f(first.caution, second.caution);
    let own = max(damped * mobilities * cautions + vec2f(first.compliance, second.compliance), vec2f(1e-12));
    let alone = -vec2f(
        residual(*element, 0u, first.error, first.gradient, first.compliance),
        residual(*element, 1u, second.error, second.gradient, second.compliance),
    ) / own;
    let crossed = damped * coupling(*element, first.gradient, second.gradient) / own;
    // Rows that are nearly alike would ask for huge and opposite changes.
    let independence = 1.0 - crossed.x * crossed.y;
    let change = select(alone / 2.0, (alone - crossed * alone.yx) / max(independence, 0.05), independence > 0.05);
    (*element).multipliers += vec4f(select(vec2f(0.0), change, mobilities > vec2f(0.0)), 0.0, 0.0);
    shift(element, first.gradient * change.x + second.gradient * change.y, 1.0);
}

fn solve_tetrahedron(element: ptr<function, Element>, data_at: u32) {
    // The rows of the inverse of the edges at rest, with factors on stiffness, viscosity and rest scale.
    let data = mat3x4f(element_data(data_at), element_data(data_at + 2u), element_data(data_at + 4u));
    let shares = mat3x3f(data[0].xyz, data[1].xyz, data[2].xyz) * (1.0 / cloth.motion.scale);
    let volume = 1.0 / (6.0 * abs(determinant(shares)));
    let grown = rest_scale() * data[2].w;
    let rest = shares * (1.0 / grown);
    let stiffness = data[0].w * mapped_stiffness(*element);
    (*element).viscosity *= data[1].w;

    var rotation = IDENTITY;
    if STRETCH || FIBERS {
        rotation = nearest_rotation(edges_of(*element) * rest);
    }
    if FIBERS {
        let fiber = topology[data_at + 6u];
        let along = unpack_direction(fiber.x);
        pull_fiber(element, rotation * along, shares * along, volume,
            fiber_compliance() / max(bitcast<f32>(fiber.y), 1e-9));
    }
    let deformation = edges_of(*element) * rest;
    let size = volume * grown * grown * grown;
    let shape = stretch_row(*element, deformation - rotation, rest, size, stretch_compliance() / max(stiffness, 1e-9));
    // C = det F - 1.
    let faces = cofactors(deformation);
    // A tangle can only come undone through flat elements, so a badly strained one gives up its volume.
    let tangle = select(0.0, smoothstep(TANGLED.x, TANGLED.y, squared_norm(deformation - rotation)), STRETCH);
    let bulk = Row(
        clamp(dot(deformation[0], faces[0]) - 1.0, -1.0, 1.0),
        faces * transpose(rest),
        min(volume_compliance() * exp2(10.0 * tangle) / (size * max(stiffness, 1e-9)), LIMP),
        1.0,
    );
    if STRETCH && VOLUME {
        project_both(element, shape, bulk);
    } else if STRETCH {
        project_with_caution(element, 0u, shape.error, shape.gradient, shape.compliance, shape.caution);
    } else {
        project(element, 1u, bulk.error, bulk.gradient, bulk.compliance);
    }
}
