// A large cloth is prepared in slices, one workgroup each. All but the first run together in pass 1, and leave their
// sums for the first, which follows alone. Until then the status and the first particle are as the last step left them.

var<private> slice: u32;

fn slice_count() -> u32 {
    return select(1u, (cloth.particle_count + SLICE - 1u) / SLICE, SLICED);
}

// The first particle, and the one after the last.
fn slice_span(is_wanted: bool) -> vec2u {
    let end = select(cloth.particle_count, min((slice + 1u) * SLICE, cloth.particle_count), SLICED);
    return vec2u(slice * SLICE, select(0u, end, is_wanted));
}

// The slices that this workgroup adds up are from 1 to before this.
fn slices_to_add() -> u32 {
    return select(0u, slice_count(), SLICED && slice == 0u);
}

// Two elements of extremes, and then the sums of a free body.
fn slice_sum_at(which: u32, element: u32) -> u32 {
    return cloth.regions.slice_sums_at + SLICE_SUMS_SIZE * which + element;
}

fn slice_sum(which: u32, element: u32) -> vec4f {
    return bitcast<vec4f>(scratch[slice_sum_at(which, element)]);
}

fn leave_slice_sum(lane: u32, element: u32, sum: vec4f) {
    if SLICED && lane == 0u && slice > 0u && slice < slice_count() {
        scratch[slice_sum_at(slice, element)] = bitcast<vec4u>(sum);
    }
}
