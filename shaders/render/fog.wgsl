// Fog: colour = mix(surface, fog colour, f(x)), with x = clamp((d - start) / (end - start), 0, 1).
// Declare `var<uniform> fog: Fog` at any binding, and fill it from `Fog::uniform`.

struct Fog {
    color: vec3f,
    // 0 view depth, 1 height, 2 distance from `point`.
    measure: u32,
    point: vec3f,
    // 0 linear, 1 exponential, 2 polynomial, 3 table; 4 is no fog.
    curve: u32,
    start: f32,
    inverse_range: f32,
    density: f32,
    // Entries of `table` in use.
    count: u32,
    // The polynomial's coefficients from the highest power down, the table's values, or the exponential's scale.
    table: array<vec4f, 16>,
    // In x, how fast the fog gathers along the view, 1/m; 0 if it is whole from the eye on.
    thinning: vec4f,
}

fn fog_entry(index: u32) -> f32 {
    return fog.table[index / 4u][index % 4u];
}

fn fog_curve(d: f32) -> f32 {
    let x = saturate((d - fog.start) * fog.inverse_range);
    switch fog.curve {
        case 0u: {
            return x;
        }
        case 1u: {
            return (1.0 - exp(-fog.density * x)) * fog.table[0].x;
        }
        case 2u: {
            var sum = 0.0;
            for (var k = 0u; k < fog.count; k++) {
                sum = (sum + fog_entry(k)) * x;
            }
            return saturate(sum);
        }
        case 3u: {
            let at = x * f32(fog.count - 1u);
            let below = min(u32(at), fog.count - 2u);
            return mix(fog_entry(below), fog_entry(below + 1u), at - f32(below));
        }
        default: {
            return 0.0;
        }
    }
}

// How much of the fog's colour a point gets. `depth` is in metres along the view direction.
fn fog_amount(world: vec3f, depth: f32) -> f32 {
    let d = select(select(depth, world.y, fog.measure == 1u), distance(world, fog.point), fog.measure == 2u);
    return fog_curve(d) * select(1.0, 1.0 - exp(-fog.thinning.x * max(depth, 0.0)), fog.thinning.x > 0.0);
}

// `color` is linear, after lighting and tone mapping.
fn apply_fog(color: vec3f, amount: f32) -> vec3f {
    return mix(color, fog.color, amount);
}
