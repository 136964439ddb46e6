// How much of the light and of the sky each pixel sees. Host side: src/render/occlusion.rs.
// The pixels of each 3×3 block take different samples, and the colour pass averages them.

@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(1) @binding(2) var depths: texture_depth_2d;
@group(1) @binding(3) var normals: texture_2d<f32>;

const SAMPLES = 6;
const SEARCHES = 4;
// The tangent of the light's angular radius.
const LIGHT_RADIUS = 0.07;
// The narrowest and the widest penumbra, in shadow texels.
const PENUMBRA = vec2f(1.5, 28.0);
// How far a surface hides the sky from another, in units of `extent`.
const REACH = 0.11;
// Turns a vector by the golden angle.
const GOLDEN = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

// Percentage-closer soft shadows (Fernando 2005): the farther a caster is, the softer its shadow.
fn sunlit(world: vec3f, normal: vec3f, start: vec2f, phase: f32) -> f32 {
    let size = f32(textureDimensions(shadow_map).x);
    let lit_side = normal * select(-1.0, 1.0, dot(normal, globals.to_light) >= 0.0);
    let lifted = world + (lit_side * 2.0 + globals.to_light) * globals.shadow_texel;
    let clip = (globals.shadow_from_world * vec4f(lifted, 1.0)).xyz;
    let centre = (clip.xy * vec2f(0.5, -0.5) + 0.5) * size;
    // The map is twice as deep as it is wide. Depths here are in texels.
    let depth_range = 2.0 * size;
    let depth = min(clip.z, 1.0) * depth_range;
    // Samples follow the surface's own plane, or it would shade itself.
    let tilt = (globals.shadow_from_world * vec4f(lit_side, 0.0)).xyz * vec3f(1.0, -1.0, 4.0);
    let slope = tilt.xy / max(-tilt.z, 0.25 * length(tilt));

    var way = start;
    var gaps = vec2f(0.0);
    for (var k = 0; k < SEARCHES; k++) {
        let share = (f32(k) + phase) / f32(SEARCHES);
        let offset = way * PENUMBRA.y * share * share;
        let caster = textureLoad(shadow_map, vec2i(clamp(centre + offset, vec2f(0.0), vec2f(size - 1.0))), 0);
        let gap = depth + min(dot(slope, offset), 0.0) - caster * depth_range;
        gaps += select(vec2f(0.0), vec2f(gap, 1.0), gap > 1.0 + 0.5 * length(offset));
        way = GOLDEN * way;
    }
    let radius = clamp(LIGHT_RADIUS * gaps.x / max(gaps.y, 1.0), PENUMBRA.x, PENUMBRA.y);
    var sum = 0.0;
    for (var k = 0; k < SAMPLES; k++) {
        let offset = way * radius * sqrt((f32(k) + phase) / f32(SAMPLES));
        let own = depth + min(dot(slope, offset), 0.0) - 0.3 * length(offset);
        sum += textureSampleCompareLevel(shadow_map, shadow_sampler, (centre + offset) / size, own / depth_range);
        way = GOLDEN * way;
    }
    return mix(sum / f32(SAMPLES), 1.0, smoothstep(0.9, 0.99, max(abs(clip.x), abs(clip.y))));
}

// From the eye to what a pixel shows.
fn seen_at(pixel: vec2i, size: vec2f) -> vec3f {
    let clip = (vec2f(pixel) + 0.5) / size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let ray = (globals.ray_from_clip * vec4f(clip, 1.0, 1.0)).xyz;
    return ray * globals.near / max(textureLoad(depths, pixel, 0), 1e-9);
}

// Ambient obscurance, from how far the surfaces round a pixel rise above its tangent plane.
fn open_to_sky(pixel: vec2f, seen: vec3f, depth: f32, normal: vec3f, start: vec2f, phase: f32) -> f32 {
    let size = vec2f(textureDimensions(depths));
    let reach = REACH * globals.extent;
    let pixels = min(reach / (depth * globals.view_height), 0.1) * size.y;
    var way = start;
    var hidden = 0.0;
    for (var k = 0; k < SAMPLES; k++) {
        let share = (f32(k) + phase) / f32(SAMPLES);
        let other = clamp(pixel + way * (1.5 + pixels * share * sqrt(share)), vec2f(0.0), size - 1.0);
        let offset = seen_at(vec2i(other), size) - seen;
        let apart = max(length(offset), 1e-9);
        hidden += saturate(dot(normal, offset) / apart - 0.12) * (1.0 - smoothstep(0.6 * reach, 2.0 * reach, apart));
        way = GOLDEN * way;
    }
    return 1.0 - 2.4 * hidden / f32(SAMPLES);
}

// The shares of the light and of the sky, and the depth in units of `extent`.
@fragment
fn occlude(in: ScreenCorner) -> @location(0) vec4f {
    let pixel = vec2i(in.clip.xy);
    let nearness = textureLoad(depths, pixel, 0);
    if nearness == 0.0 {
        return vec4f(1.0, 1.0, 6e4, 0.0);
    }
    let depth = globals.near / nearness;
    let seen = seen_at(pixel, vec2f(textureDimensions(depths)));
    let normal = normalize(textureLoad(normals, pixel, 0).xyz * 2.0 - 1.0);
    let place = pixel.x % 3 + 3 * (pixel.y % 3);
    let angle = 2.0 * PI / 9.0 * f32(place * 4 % 9);
    let start = vec2f(cos(angle), sin(angle));
    let phase = (f32(place) + 0.5) / 9.0;
    let sun = sunlit(globals.eye + seen, normal, start, phase);
    return vec4f(sun, open_to_sky(in.clip.xy, seen, depth, normal, start, phase), min(depth / globals.extent, 6e4), 0.0);
}
