// Damping for a body that nothing holds, once a step. In flight it acts on the motion within the body, and leaves its
// momentum and its angular momentum as they are. On a collider it takes those too, or a ball would rock for ever.

var<workgroup> partial_sums: array<vec4f, 1u + u32(FLIES) * (THREADS - 1u)>;

// Over the workgroup, always in the same order.
fn sum_over_lanes(lane: u32, own: vec4f) -> vec4f {
    workgroupBarrier();
    partial_sums[lane] = own;
    for (var stride = 1u; stride < THREADS; stride *= 2u) {
        workgroupBarrier();
        if lane % (2u * stride) == 0u && lane + stride < THREADS {
            partial_sums[lane] += partial_sums[lane + stride];
        }
    }
    workgroupBarrier();
    return partial_sums[0];
}

// But for the density, which is the same for all.
fn mass_of(particle: u32) -> f32 {
    let inverse = bitcast<f32>(topology[anchors_of(particle)].x);
    return 1.0 / (inverse * select(1.0, maps_of(particle).z, has(HAS_MAPS)));
}

fn damp_within_body(lane: u32, count: u32) {
    var moment = vec4f(0.0);
    var momentum = vec4f(0.0);
    var turning = vec4f(0.0);
    var squares = vec4f(0.0);
    var touches = 0.0;
    for (var index = lane; index < count; index += THREADS) {
        let particle = load_particle(index);
        let arm = particle.position / cloth.size;
        let mass = mass_of(index);
        moment += vec4f(arm, 1.0) * mass;
        momentum += vec4f(particle.velocity, arm.y * arm.z) * mass;
        turning += vec4f(cross(arm, particle.velocity), arm.z * arm.x) * mass;
        squares += vec4f(arm * arm, arm.x * arm.y) * mass;
        touches += f32(particle.clearance < 0.0);
    }
    moment = sum_over_lanes(lane, moment);
    let per_mass = 1.0 / max(moment.w, TINY);
    let centre = moment.xyz * per_mass;
    momentum = sum_over_lanes(lane, momentum) * per_mass;
    turning = sum_over_lanes(lane, turning) * per_mass;
    squares = sum_over_lanes(lane, squares) * per_mass;

    // About the centre. A body that lies on a line has no inertia about it.
    let spread = squares.xyz - centre * centre;
    let axes = spread.yzx + spread.zxy + 1e-6;
    let products = centre.yzx * centre.zxy - vec3f(momentum.w, turning.w, squares.w);
    let inertia =
        mat3x3f(axes.x, products.z, products.y, products.z, axes.y, products.x, products.y, products.x, axes.z);
    let spin = cofactors(inertia) * (turning.xyz - cross(centre, momentum.xyz)) / max(determinant(inertia), 1e-18);
    var has_landed = false;
    if COLLIDERS {
        has_landed = sum_over_lanes(lane, vec4f(touches)).x > 0.0;
    }
    for (var index = lane; index < count; index += THREADS) {
        let particle = load_particle(index);
        let rigid = momentum.xyz + cross(spin, particle.position / cloth.size - centre);
        let arm = particle.position + (status.drift - cloth.motion.start_offset);
        let frame = cloth.motion.frame_velocity + cross(cloth.motion.frame_spin, arm);
        let calm = select(rigid, frame, has_landed);
        let velocity = particle.velocity + (calm - particle.velocity) * cloth.motion.loss_within;
        state[velocity_at(index)] = words_of(velocity, particle.packed_normal);
    }
}
