// Two numbers in a word, as IEEE halves that are rounded towards zero and never less than 2^-15 in size. Some drivers
// lack WGSL's own functions for this.

const LARGEST_HALF = 65504.0;
// The bits of the least.
const HALF_BIAS = 0x38000000u;

fn pack_halves(pair: vec2f) -> u32 {
    let sizes = clamp(bitcast<vec2u>(abs(pair)), vec2u(HALF_BIAS), vec2u(bitcast<u32>(f32(LARGEST_HALF))));
    let halves = ((sizes - HALF_BIAS) >> vec2u(13u)) | ((bitcast<vec2u>(pair) >> vec2u(16u)) & vec2u(0x8000u));
    return halves.x | (halves.y << 16u);
}

fn unpack_halves(packed: u32) -> vec2f {
    let spread = bitcast<vec2u>(bitcast<vec2i>(vec2u(packed << 16u, packed)) >> vec2u(3u));
    return bitcast<vec2f>((spread & vec2u(0x8fffe000u)) + HALF_BIAS);
}
