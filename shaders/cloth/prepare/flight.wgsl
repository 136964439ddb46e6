// Damping for a body that nothing holds, once a step. In flight it acts on the motion within the body, and leaves its
// momentum and its angular momentum as they are. On a collider it takes those too, or a ball would rock for ever.
// A rope cannot rock, so only friction stops it.

// Over the slice, and in the first one over the whole body.
fn total(lane: u32, element: u32, own: vec4f) -> vec4f {
    var sum = own;
    for (var other = 1u + lane; other < slices_to_add(); other += THREADS) {
        sum += slice_sum(other, element);
    }
    sum = sum_over_lanes(lane, sum);
    leave_slice_sum(lane, element, sum);
    return sum;
}

fn damp_within_body(lane: u32, is_moving: bool) {
    let span = slice_span(is_moving);
    var moment = vec4f(0.0);
    var momentum = vec4f(0.0);
    var turning = vec4f(0.0);
    var squares = vec4f(0.0);
    var touches = 0.0;
    for (var index = span.x + lane; index < span.y; index += THREADS) {
        let particle = load_particle(index);
        let arm = particle.position / cloth.size;
        let mass = mass_of(index);
        moment += vec4f(arm, 1.0) * mass;
        momentum += vec4f(particle.velocity, arm.y * arm.z) * mass;
        turning += vec4f(cross(arm, particle.velocity), arm.z * arm.x) * mass;
        squares += vec4f(arm * arm, arm.x * arm.y) * mass;
        touches += f32(particle.clearance < 0.0);
    }
    moment = total(lane, 2u, moment);
    let per_mass = 1.0 / max(moment.w, TINY);
    let centre = moment.xyz * per_mass;
    momentum = total(lane, 3u, momentum) * per_mass;
    turning = total(lane, 4u, turning) * per_mass;
    squares = total(lane, 5u, squares) * per_mass;

    // About the centre. A body that lies on a line has no inertia about it.
    let spread = squares.xyz - centre * centre;
    let axes = spread.yzx + spread.zxy + 1e-6;
    let products = centre.yzx * centre.zxy - vec3f(momentum.w, turning.w, squares.w);
    let inertia =
        mat3x3f(axes.x, products.z, products.y, products.z, axes.y, products.x, products.y, products.x, axes.z);
    let spin = cofactors(inertia) * (turning.xyz - cross(centre, momentum.xyz)) / max(determinant(inertia), 1e-18);
    var has_landed = false;
    if COLLIDERS && !TUBES {
        has_landed = total(lane, 6u, vec4f(touches)).x > 0.0;
    }
    let loss = select(0.0, cloth.motion.loss_within, is_moving);
    var calm = Calm(vec4f(momentum.xyz - cross(spin, centre), loss), vec4f(spin / cloth.size, 0.0));
    if has_landed {
        let at_origin = cross(cloth.motion.frame_spin, status.drift - cloth.motion.start_offset);
        calm = Calm(vec4f(cloth.motion.frame_velocity + at_origin, loss), vec4f(cloth.motion.frame_spin, 0.0));
    }
    if !SLICED {
        for (var index = lane; index < span.y; index += THREADS) {
            damp_particle(index, calm);
        }
    } else if slice + lane == 0u {
        scratch[slice_sum_at(0u, 0u)] = bitcast<vec4u>(calm.velocity);
        scratch[slice_sum_at(0u, 1u)] = bitcast<vec4u>(calm.spin);
    }
}
