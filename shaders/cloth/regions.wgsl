// Gives each constraint and particle the material of its own region and fibres, its mix, in place of the cloth's.
// Host side: src/cook/regions and `MixRecord` in src/solver/records/material.rs.

// Of the second set of fibres in the element in hand.
struct SecondFibers {
    direction: u32,
    factor: f32,
    compliance: f32,
    rest_scale: f32,
    is_plain: bool,
}

var<private> second_fibers: SecondFibers;

fn mix_part(mix_number: u32, part: u32) -> vec4f {
    return bitcast<vec4f>(inputs[cloth.parts.mixes_at + MIX_SIZE * mix_number + part]);
}

fn take_mix(mix_number: u32) {
    let first = mix_part(mix_number, 0u);
    let second = mix_part(mix_number, 1u);
    cloth.material.numbers = array(first.x, first.y, first.z, first.w, second.x, second.y, second.z);
    cloth.material.viscosity = second.w;
}

// `number` is its place in the layout.
fn take_constraint_mix(number: u32) {
    let tag = topology[cloth.topology.tags_at + number];
    take_mix(tag.x & 0xffffu);
    if FIBERS {
        let own = inputs[cloth.parts.mixes_at + MIX_SIZE * (tag.x & 0xffffu) + 2u];
        cloth.flags = (cloth.flags & ~PLAIN_FIBER) | (own.z & PLAIN_FIBER);
        second_fibers = SecondFibers(tag.y, bitcast<f32>(tag.x & 0xffff0000u), bitcast<f32>(own.x), bitcast<f32>(own.y),
            (own.w & PLAIN_FIBER) != 0u);
    }
}

fn mix_of(particle: u32) -> u32 {
    return word(cloth.topology.body_at, particle);
}

// The gaps that it keeps: from colliders, and from the rest of its cloth.
fn gaps_of(particle: u32) -> vec2f {
    return mix_part(mix_of(particle), 3u).xy;
}

fn take_particle_mix(particle: u32) {
    let own = mix_part(mix_of(particle), 3u);
    cloth.material.viscosity = mix_part(mix_of(particle), 1u).w;
    cloth.collision.thickness = own.x;
    cloth.air.drag = max(own.z, own.w);
    cloth.air.shares = own.zw / max(cloth.air.drag, TINY);
}

// A triangle on a border is as thin as its thinnest corner.
fn take_triangle_mix(corners: vec3u) {
    cloth.collision.thickness = min(gaps_of(corners.x).x, min(gaps_of(corners.y).x, gaps_of(corners.z).x));
}
