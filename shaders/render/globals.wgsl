// What every pass of the renderer knows. Host side: src/render/view.rs.

struct Globals {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    eye: vec3f,
    // The width of a shadow texel, m.
    shadow_texel: f32,
    to_light: vec3f,
    // The radius of what is looked at, m.
    extent: f32,
    sky: vec4f,
    // The colour of the ground infinitely far away, under its mist.
    horizon: vec4f,
    // From clip space to the direction of view, in the world's axes.
    ray_from_clip: mat4x4f,
    // Towards the light behind the subject.
    to_rim: vec3f,
    // The distance of the near plane, m.
    near: f32,
    looked_at: vec3f,
    // The height of the picture at a depth of 1.
    view_height: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;

const PI = 3.14159265;

struct ScreenCorner {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn cover_screen(@builtin(vertex_index) corner: u32) -> ScreenCorner {
    let clip = vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 1.0, 1.0);
    return ScreenCorner(clip, (globals.ray_from_clip * clip).xyz);
}
