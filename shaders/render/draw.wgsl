// Two-sided surfaces, the ground, the sky and lines. Host side: src/render/renderer.rs.
// The host defines FOG_STAGE: 0 for no fog in this pass, 1 for each vertex, 2 for each fragment.

@group(0) @binding(1) var<uniform> fog: Fog;
@group(0) @binding(2) var paint_sampler: sampler;
@group(0) @binding(3) var noise: texture_3d<f32>;
@group(1) @binding(0) var paint: texture_2d<f32>;
@group(1) @binding(1) var normal_map: texture_2d<f32>;
@group(1) @binding(2) var roughness_map: texture_2d<f32>;
@group(1) @binding(3) var occlusion_map: texture_2d<f32>;
@group(1) @binding(4) var emission_map: texture_2d<f32>;
// What occlusion.wgsl wrote.
@group(2) @binding(0) var occlusion: texture_2d<f32>;

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uv: vec2f,
    // Its place in the weave, m; and 1 if that comes from the UVs.
    @location(4) weave: vec4f,
    // Covers the material by its alpha.
    @location(5) tint: vec4f,
    // The rows of the model's matrix.
    @location(6) row_x: vec4f,
    @location(7) row_y: vec4f,
    @location(8) row_z: vec4f,
    // Base colour, and sheen.
    @location(9) color: vec4f,
    // Roughness, metallic, anisotropy and translucency.
    @location(10) finish: vec4f,
    // The marks of fabric.wgsl, and the strength of the normal map.
    @location(11) marks: vec4f,
    // Emitted light, and the alpha below which nothing is drawn.
    @location(12) emission: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) world: vec4f,
    @location(1) normal: vec3f,
    @location(2) grain: vec3f,
    @location(3) uv: vec2f,
    @location(4) weave: vec3f,
    @location(5) tint: vec4f,
    @location(6) @interpolate(flat) color: vec4f,
    @location(7) @interpolate(flat) finish: vec4f,
    @location(8) @interpolate(flat) marks: vec4f,
    @location(9) @interpolate(flat) emission: vec4f,
    @location(10) fog_amount: f32,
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
    // With no UVs, the warp is taken to hang down.
    let along_v = vec4f(cross(corner.normal, corner.tangent.xyz), 0.0) * model;
    let grain = select(vec3f(0.1, 1.0, 0.2), along_v, corner.weave.w * dot(along_v, along_v) > 0.0);
    return Varyings(clip, vec4f(world, clip.w), vec4f(corner.normal, 0.0) * model, grain, corner.uv, corner.weave.xyz,
        corner.tint, corner.color, corner.finish, corner.marks, corner.emission, amount);
}

@vertex
fn cast_shadow(corner: Corner) -> @builtin(position) vec4f {
    return globals.shadow_from_world * vec4f(vec4f(corner.position, 1.0)
        * mat3x4f(corner.row_x, corner.row_y, corner.row_z), 1.0);
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}

// The side comes from the surface as drawn, so faces wound either way look alike.
fn facing_normal(in: Varyings) -> vec3f {
    let facet = unit(cross(dpdy(in.world.xyz), dpdx(in.world.xyz)));
    return unit(in.normal) * select(1.0, -1.0, dot(in.normal, facet) * dot(facet, globals.eye - in.world.xyz) < 0.0);
}

@fragment
fn write_normal(in: Varyings) -> @location(0) vec4f {
    let normal = facing_normal(in);
    if textureSample(paint, paint_sampler, in.uv).a < in.emission.w {
        discard;
    }
    return vec4f(normal * 0.5 + 0.5, 1.0);
}

// The shares of the sunlight and of the sky: the mean over those of nine pixels that show the same surface.
fn openness(in: Varyings) -> vec2f {
    let depth = in.world.w / globals.extent;
    let tolerance = 0.004 * depth + 1.5 * fwidth(depth);
    let last = vec2i(textureDimensions(occlusion)) - 1;
    var sum = vec3f(0.0);
    for (var k = 0; k < 9; k++) {
        let other = textureLoad(occlusion, clamp(vec2i(in.clip.xy) + vec2i(k % 3, k / 3) - 1, vec2i(0), last), 0);
        let apart = max(abs(other.z - depth) / tolerance, 1.0);
        sum += vec3f(other.xy, 1.0) / (apart * apart);
    }
    return clamp(sum.xy / max(sum.z, 1e-30), vec2f(0.0, 0.08), vec2f(1.0));
}

// Bent by a glTF normal map, whose axes come from how the UVs change across the pixel.
fn mapped_normal(in: Varyings, normal: vec3f) -> vec3f {
    let bend = textureSample(normal_map, paint_sampler, in.uv).xyz * 2.0 - 1.0;
    let duals = mat2x3f(cross(dpdy(in.world.xyz), normal), cross(normal, dpdx(in.world.xyz)));
    let along_u = unit(duals * vec2f(dpdx(in.uv.x), dpdy(in.uv.x)));
    let along_v = unit(duals * vec2f(dpdx(in.uv.y), dpdy(in.uv.y)));
    return unit(normal * max(bend.z, 0.05) + (along_v * bend.y - along_u * bend.x) * in.marks.w);
}

// Narkowicz's fit to the ACES curve.
fn tone_map(light: vec3f) -> vec3f {
    let exposed = 0.62 * light;
    return saturate(exposed * (2.51 * exposed + 0.03) / (exposed * (2.43 * exposed + 0.59) + 0.14));
}

fn fogged(in: Varyings, color: vec3f) -> vec4f {
    if FOG_STAGE == 2u {
        return vec4f(apply_fog(color, fog_amount(in.world.xyz, in.world.w)), 1.0);
    }
    return vec4f(apply_fog(color, in.fog_amount), 1.0);
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    let painted = textureSample(paint, paint_sampler, in.uv);
    let finish = in.finish.xy * textureSample(roughness_map, paint_sampler, in.uv).gb;
    let open = openness(in) * vec2f(1.0, textureSample(occlusion_map, paint_sampler, in.uv).r);
    let emitted = in.emission.rgb * textureSample(emission_map, paint_sampler, in.uv).rgb;
    let normal = mapped_normal(in, facing_normal(in));
    let pixel = max(length(dpdx(in.weave)), length(dpdy(in.weave)));
    // A highlight narrower than a pixel would sparkle.
    let turning = fwidth(normal);
    let roughness = sqrt(sqrt(saturate(pow(max(finish.x, 0.08), 4.0) + 0.1 * dot(turning, turning))));
    let plain = Surface(in.color.rgb * painted.rgb, normal, unit(in.grain - normal * dot(in.grain, normal)), in.color.w,
        roughness, finish.y, in.finish.z, in.finish.w);
    var surface = marked(plain, in.weave, pixel, in.marks.xyz);
    // A tint stands for a value, which gloss would hide.
    surface.base = mix(surface.base, in.tint.rgb, in.tint.a);
    surface.metallic *= 1.0 - in.tint.a;
    surface.sheen *= 1.0 - in.tint.a;
    surface.roughness = mix(min(surface.roughness, 1.0), 1.0, in.tint.a);
    if painted.a < in.emission.w {
        discard;
    }
    return fogged(in, tone_map(light_from(surface, normalize(globals.eye - in.world.xyz), open) + emitted));
}

// A matt floor with faint rules, in a pool of light.
@fragment
fn shade_ground(in: Varyings) -> @location(0) vec4f {
    let cells = in.world.xz / exp2(round(log2(globals.extent * 0.5)));
    let lines = saturate(1.0 - abs(fract(cells + 0.5) - 0.5) / max(fwidth(cells), vec2f(1e-6)));
    let open = openness(in);
    let out = distance(in.world.xz, globals.looked_at.xz) / globals.extent;
    let pool = 1.0 - 0.55 * smoothstep(0.3, 4.0, out);
    let light = studio(vec3f(0.0, 1.0, 0.0), 1.0) * open.y + SUNLIGHT * globals.to_light.y * open.x;
    let color = tone_map(in.color.rgb * (1.0 - 0.1 * max(lines.x, lines.y)) * light * pool);
    return fogged(in, mix(color, globals.sky.rgb, smoothstep(1.5, 13.0, out)));
}

// The sine of the angle above the horizon at which the sky is clear of mist.
const HAZE_HEIGHT = 0.25;

// Mist on the ground rises into the sky, which leaves no line where the ground ends.
@fragment
fn shade_sky(in: ScreenCorner) -> @location(0) vec4f {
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
