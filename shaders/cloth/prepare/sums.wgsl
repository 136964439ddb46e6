// Sums over a cloth's mass, for a kernel that sets SUMS_LANES.

var<workgroup> partial_sums: array<vec4f, 1u + u32(SUMS_LANES) * (THREADS - 1u)>;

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
