// Two-sided surfaces with sheen and shadows, the ground, and lines. Host side: src/render/renderer.rs and view.rs.
// The host defines FOG_STAGE: 0 for no fog in this pass, 1 for each vertex, 2 for each fragment.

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
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var<uniform> fog: Fog;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(1) @binding(2) var paint_sampler: sampler;
@group(2) @binding(0) var paint: texture_2d<f32>;

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(3) uv: vec2f,
    // Covers the material by its alpha.
    @location(4) tint: vec4f,
    // The rows of the model's matrix.
    @location(5) row_x: vec4f,
    @location(6) row_y: vec4f,
    @location(7) row_z: vec4f,
    // Base colour, and sheen; a negative sheen marks the ground.
    @location(8) material: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) world: vec4f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) tint: vec4f,
    @location(4) material: vec4f,
    @location(5) fog_amount: f32,
}

@vertex
fn place(corner: Corner) -> Varyings {
    let model = mat3x4f(corner.row_x, corner.row_y, corner.row_z);
    let world = vec4f(corner.position, 1.0) * model;
    let clip = globals.clip_from_world * vec4f(world, 1.0);
    var amount = 0.0;
    if FOG_STAGE == 1u {
        amount = fog_amount(world, clip.w);
    }
    return Varyings(clip, vec4f(world, clip.w), vec4f(corner.normal, 0.0) * model, corner.uv, corner.tint,
        corner.material, amount);
}

@vertex
fn cast_shadow(corner: Corner) -> @builtin(position) vec4f {
    return globals.shadow_from_world * vec4f(vec4f(corner.position, 1.0)
        * mat3x4f(corner.row_x, corner.row_y, corner.row_z), 1.0);
}

fn sunlit(world: vec3f, normal: vec3f) -> f32 {
    let lifted = world + (normal * sign(dot(normal, globals.to_light)) * 3.0 + globals.to_light * 2.0)
        * globals.shadow_texel;
    let at = (globals.shadow_from_world * vec4f(lifted, 1.0)).xyz;
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var sum = 0.0;
    for (var k = 0; k < 4; k++) {
        sum += textureSampleCompareLevel(shadow_map, shadow_sampler,
            uv + (vec2f(vec2i(k & 1, k >> 1u)) - 0.5) * 1.5 * texel, min(at.z, 1.0));
    }
    return select(sum / 4.0, 1.0, any(abs(at.xy) > vec2f(0.99)));
}

// Narkowicz's fit to the ACES curve.
fn tone_map(light: vec3f) -> vec3f {
    return saturate(light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14));
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    let world = in.world.xyz;
    let to_eye = normalize(globals.eye - world);
    // The side comes from the surface as drawn, so faces wound either way look alike.
    let facet = cross(dpdy(world), dpdx(world));
    let smooth_normal = in.normal * inverseSqrt(max(dot(in.normal, in.normal), 1e-20));
    let normal = smooth_normal * select(1.0, -1.0, dot(smooth_normal, facet) * dot(facet, to_eye) < 0.0);
    let is_ground = in.material.w < 0.0;
    let sheen = max(in.material.w, 0.0);
    let cells = world.xz / exp2(round(log2(globals.extent * 0.5)));
    let lines = saturate(1.0 - abs(fract(cells + 0.5) - 0.5) / max(fwidth(cells), vec2f(1e-6)));
    let ruled = select(1.0, 1.0 - 0.18 * max(lines.x, lines.y), is_ground);
    let base = mix(in.material.rgb * textureSample(paint, paint_sampler, in.uv).rgb * ruled, in.tint.rgb, in.tint.a);

    let facing = dot(normal, globals.to_light);
    let grazing = 1.0 - saturate(dot(normal, to_eye));
    let sun = vec3f(1.0, 0.94, 0.85) * sunlit(world, normal);
    let ambient = mix(vec3f(0.10, 0.085, 0.075), vec3f(0.27, 0.30, 0.36), normal.y * 0.5 + 0.5) + 0.12
        * (1.0 - grazing);
    // Thin cloth lets some light through, and its fibres scatter it at grazing angles.
    var light = base * (ambient + sun * (max(facing, 0.0) + 0.25 * sheen * max(-facing, 0.0)));
    light += sqrt(base) * sheen * grazing * grazing * grazing * (0.12 + 0.4 * sun * saturate(facing + 0.2));
    let highlight = pow(saturate(dot(normal, normalize(globals.to_light + to_eye))), 24.0);
    light += sun * highlight * select(0.06 - 0.04 * sheen, 0.0, is_ground) * step(0.0, facing);

    let horizon = select(0.0, smoothstep(5.0, 20.0, in.world.w / globals.extent), is_ground);
    let color = mix(tone_map(light * 0.85), globals.sky.rgb, horizon);
    if FOG_STAGE == 2u {
        return vec4f(apply_fog(color, fog_amount(world, in.world.w)), 1.0);
    }
    return vec4f(apply_fog(color, in.fog_amount), 1.0);
}

// The sine of the angle above the horizon at which the sky is clear of mist.
const HAZE_HEIGHT = 0.25;

struct SkyCorner {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn place_sky(@builtin(vertex_index) corner: u32) -> SkyCorner {
    let clip = vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 1.0, 1.0);
    return SkyCorner(clip, (globals.ray_from_clip * clip).xyz);
}

// Mist on the ground rises into the sky, which leaves no line where the ground ends.
@fragment
fn shade_sky(in: SkyCorner) -> @location(0) vec4f {
    let thickness = 1.0 - smoothstep(0.0, HAZE_HEIGHT, normalize(in.ray).y);
    return vec4f(globals.horizon.rgb, thickness * thickness);
}

struct LineEnd {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

// Drawn a little towards the eye, so that a line on a surface is not hidden by it.
@vertex
fn place_line(@location(0) position: vec3f, @location(1) color: vec4f) -> LineEnd {
    return LineEnd(globals.clip_from_world * vec4f(mix(position, globals.eye, 0.002), 1.0), color);
}

@fragment
fn shade_line(in: LineEnd) -> @location(0) vec4f {
    return in.color;
}
