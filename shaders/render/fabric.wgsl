// How a surface answers light: a rough, anisotropic gloss, the sheen of fibres, and light that passes through.
// Host side: src/render/material.rs.

struct Surface {
    base: vec3f,
    // On the eye's side.
    normal: vec3f,
    // Along the warp.
    grain: vec3f,
    sheen: f32,
    roughness: f32,
    metallic: f32,
    anisotropy: f32,
    translucency: f32,
}

const SUNLIGHT = vec3f(1.12, 1.04, 0.92);
const RIM_LIGHT = vec3f(0.5, 0.56, 0.68);
const SHEEN_ROUGHNESS = 0.55;

// Three smooth values from about −1 to 1, with one bump to a unit. They fade where a pixel is too wide to show them.
fn ripples(at: vec3f, pixel: f32) -> vec3f {
    let values = textureSampleLevel(noise, paint_sampler, at / vec3f(textureDimensions(noise)), 0.0).xyz;
    return (values - 0.5) * 4.0 * (1.0 - smoothstep(0.6, 1.5, pixel));
}

// Adds the marks of how it was made. `at` is a place on the cloth at rest and `pixel` a pixel's width there, both in
// metres, with the warp along y. `marks` are the strengths of slubs, of a twill's ridges and of a hide's grain.
fn marked(plain: Surface, at: vec3f, pixel: f32, marks: vec3f) -> Surface {
    var surface = plain;
    let fine = ripples(at * vec3f(640.0, 130.0, 640.0), 640.0 * pixel);
    let coarse = ripples(at * vec3f(260.0, 30.0, 260.0), 260.0 * pixel);
    let broad = ripples(at * 22.0, 22.0 * pixel);
    let ridges = sin(2.0 * PI * 280.0 * (at.x + at.y + at.z)) * (1.0 - smoothstep(0.25, 0.5, 280.0 * pixel));
    let slubs = 0.3 * (fine.x + fine.y) + 0.13 * (coarse.x + coarse.y) + 0.07 * (broad.x + broad.y);
    // A twill's undyed weft shows between its ridges, and wherever the warp is thin.
    let undyed = marks.y * saturate(0.5 + slubs + 0.45 * ridges);
    surface.base = mix(surface.base * (1.0 + marks.x * slubs), vec3f(0.3, 0.32, 0.34), 0.13 * undyed);
    let pebbles = 0.075 * ripples(at * 520.0, 520.0 * pixel) + 0.03 * ripples(at * 130.0, 130.0 * pixel);
    surface.normal = normalize(surface.normal + marks.z * pebbles);
    surface.roughness *= 1.0 + 0.1 * marks.z * (broad.x + broad.z);
    surface.base *= 1.0 + 0.07 * marks.z * (broad.y + broad.z);
    return surface;
}

// The colour of its gloss, seen square on.
fn gloss_color(surface: Surface) -> vec3f {
    return mix(vec3f(0.04), surface.base, surface.metallic);
}

fn sheen_color(surface: Surface) -> vec3f {
    return surface.sheen * (0.04 + 0.45 * sqrt(surface.base));
}

// What reaches the eye from a light of strength 1.
fn answer(surface: Surface, to_light: vec3f, to_eye: vec3f) -> vec3f {
    let halfway = normalize(to_light + to_eye);
    let facing = dot(surface.normal, to_light);
    let lit = saturate(facing);
    let seen = max(dot(surface.normal, to_eye), 0.02);
    let aligned = saturate(dot(surface.normal, halfway));

    // GGX, wider across the yarns than along them, with Hammon's fit to Smith's shadowing.
    let along = surface.roughness * surface.roughness;
    let across = mix(along, 1.0, surface.anisotropy * surface.anisotropy);
    let slopes = vec3f(dot(halfway, surface.grain) / along, dot(halfway, cross(surface.normal, surface.grain)) / across,
        aligned);
    let spread = max(dot(slopes, slopes), 1e-4);
    let facets = 0.5 / (along * across * spread * spread * mix(2.0 * lit * seen, lit + seen, sqrt(along * across)));
    let edge = 1.0 - saturate(dot(halfway, to_eye));
    let gloss = mix(gloss_color(surface), vec3f(1.0), (1.0 - surface.roughness) * edge * edge * edge * edge * edge);

    // Estevez and Kulla's fibres, with Neubelt and Pettineo's shadowing.
    let power = 1.0 / (SHEEN_ROUGHNESS * SHEEN_ROUGHNESS);
    let fibres = (2.0 + power) * pow(max(1.0 - aligned * aligned, 1e-6), 0.5 * power) / (8.0 * (lit + seen - lit * seen));

    let diffuse = surface.base * (1.0 - surface.metallic);
    // Light that has been through the dye is deeper in colour, and most of it keeps its direction.
    let onward = saturate(-dot(to_light, to_eye));
    let through = surface.base * (0.5 + sqrt(surface.base)) * surface.translucency * (1.0 + 1.5 * onward * onward);
    return lit * (diffuse + gloss * min(facets, 60.0) + sheen_color(surface) * fibres) + saturate(-facing) * through;
}

// The studio in a direction: a cool ceiling, a warm floor, and a soft box at the viewer's right. `blur` is from 0 to 1.
fn studio(way: vec3f, blur: f32) -> vec3f {
    let ceiling = smoothstep(-0.15 - 0.85 * blur, 0.15 + 0.85 * blur, way.y);
    let to_box = normalize(vec3f(globals.to_light.z, 0.25, -globals.to_light.x));
    let box = smoothstep(mix(0.8, -0.6, blur), mix(0.92, 1.0, blur), dot(way, to_box)) * mix(2.6, 0.16, sqrt(blur));
    return mix(vec3f(0.11, 0.095, 0.085), vec3f(0.28, 0.3, 0.35), ceiling) + box;
}

// `open` is the share of the sunlight and of the sky that reach it.
fn light_from(surface: Surface, to_eye: vec3f, open: vec2f) -> vec3f {
    let grazing = 1.0 - saturate(dot(surface.normal, to_eye));
    let blur = mix(surface.roughness * surface.roughness, 1.0, 0.4 * surface.anisotropy);
    let gloss = mix(gloss_color(surface), vec3f(1.0), (1.0 - surface.roughness) * 0.6 * pow(max(grazing, 1e-6), 4.0));
    let soft = surface.base * (1.0 - surface.metallic) + sheen_color(surface) * grazing * grazing * grazing;
    let ambient = soft * studio(surface.normal, 1.0) + gloss * studio(reflect(-to_eye, surface.normal), blur);
    // A fold is lit by its own sides, so it darkens towards its own colour.
    let bounced = open.y + (1.0 - open.y) * 0.5 * surface.base;
    return ambient * bounced + SUNLIGHT * open.x * mix(0.7, 1.0, open.y) * answer(surface, globals.to_light, to_eye)
        + RIM_LIGHT * open.y * open.y * answer(surface, globals.to_rim, to_eye);
}
