// Fog over a finished picture: each sample's position is rebuilt from its depth, and the fog is blended on top.
// The host adds `DepthTexture` and the fragment entry, for one sample or several.

struct Lens {
    view_from_clip: mat4x4f,
    world_from_view: mat4x4f,
    // The depth that the buffer was cleared to.
    empty_depth: vec4f,
}

@group(0) @binding(0) var<uniform> fog: Fog;
@group(0) @binding(1) var<uniform> lens: Lens;
@group(0) @binding(2) var depths: DepthTexture;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn fog_over(pixel: vec2f, sample_index: u32) -> vec4f {
    let depth = textureLoad(depths, vec2u(pixel), i32(sample_index));
    let clip = (pixel / vec2f(textureDimensions(depths)) * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let scaled = lens.view_from_clip * vec4f(clip, depth, 1.0);
    let view = scaled.xyz / max(scaled.w, 1e-20);
    let amount = fog_amount((lens.world_from_view * vec4f(view, 1.0)).xyz, -view.z);
    return vec4f(fog.color, select(amount, 0.0, depth == lens.empty_depth.x));
}
