// What constraints carry from one substep to the next: the force that each last applied. Host side:
// src/solver/cloth/carried.rs.
//
// A substep starts with all of those forces in its prediction, and each constraint then applies only its change. In
// still cloth nothing changes, so every constraint sees the cloth where it really is, whatever the order of colours.

// Takes the place of `output`, which only the last stage of a step writes.
@group(0) @binding(5) var<storage, read_write> carried: array<vec2u>;

// A force is three numbers of 19 bits under one exponent of 7, whose step is from 2^-80 to 2^47 N.
struct Rounded {
    bits: vec2u,
    value: vec3f,
}

fn force_step(exponent: u32) -> f32 {
    return bitcast<f32>((exponent + 47u) << 23u);
}

// `value` is the force times `factor`.
fn round_force(value: vec3f, factor: f32) -> Rounded {
    let sizes = abs(value);
    // The margin keeps rounding from carrying into the sign.
    let largest = max(sizes.x, max(sizes.y, sizes.z)) * (1.00001 / factor);
    let exponent = clamp(bitcast<u32>(largest) >> 23u, 64u, 191u) - 64u;
    let steps = round(value * (bitcast<f32>((207u - exponent) << 23u) * (1.0 / factor)));
    let words = bitcast<vec3u>(vec3i(steps));
    let rest = vec2u((words.z >> 6u) & 0x1fffu, ((words.z & 0x3fu) << 7u) | exponent);
    return Rounded((words.xy << vec2u(13u)) | rest, steps * (force_step(exponent) * factor));
}

// Times `factor`.
fn force_in(bits: vec2u, factor: f32) -> vec3f {
    let words = vec3u(bits, (bits.x << 19u) | ((bits.y << 6u) & 0x7e000u));
    return vec3f(bitcast<vec3i>(words) >> vec3u(13u)) * (force_step(bits.y & 0x7fu) * factor);
}

// An impulse is a force times the squared substep: a move for each unit of inverse mass.
fn last_impulse(at: u32) -> vec3f {
    return force_in(carried[at], cloth.substep_dt * cloth.substep_dt);
}

// Returns the impulse as it was stored, since only that can be taken back exactly.
fn keep_impulse(at: u32, impulse: vec3f) -> vec3f {
    let rounded = round_force(impulse, cloth.substep_dt * cloth.substep_dt);
    carried[at] = rounded.bits;
    return rounded.value;
}

// `number` is the constraint's place in its layout.
fn forces_at(number: u32) -> u32 {
    return cloth.regions.forces_at + CARRIED_PAIRS * number;
}

// Whether a substep adds up the forces afresh instead of taking each particle's carry, in which rounding builds up.
fn recalls(substep: u32, round_start: u32) -> bool {
    return substep == 0u || (substep + 1u - round_start) % RECALL_PERIOD == 0u;
}
