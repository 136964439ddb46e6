// Wind, drag and lift. Host side: src/solver/wind.rs.

// Skin friction as a share of the face-on drag.
const EDGE_ON_DRAG = 0.02;
// How much the air slows a ball, against a rope of its radius and density.
const BALL_DRAG = 0.47;
// New values a second, and the length of a gust in m.
const NOISE_RATE = 2.0;
const GUST_LENGTH = 1.5;

// The velocity of one area's wind at a point of cloth space, and the strength of its gusts.
fn area_wind(at: u32, point: vec3f) -> vec4f {
    let centre_and_outflow = bitcast<vec4f>(inputs[at]);
    let half_and_falloff = bitcast<vec4f>(inputs[at + 1u]);
    let rotation = bitcast<vec4f>(inputs[at + 2u]);
    let offset = ((cloth.motion.origin - centre_and_outflow.xyz) + status.drift) + point;
    let within = abs(rotate(conjugate(rotation), offset)) / half_and_falloff.xyz;
    // A sphere has no rotation at all.
    let out = select(max(within.x, max(within.y, within.z)), length(within), all(rotation == vec4f(0.0)));
    let flow = bitcast<vec4f>(inputs[at + 3u]) + vec4f(direction_or(offset, vec3f(0.0)) * centre_and_outflow.w, 0.0);
    return flow * smoothstep(0.0, 1.0, (1.0 - out) / max(half_and_falloff.w, 1e-6));
}

fn air_at(point: vec3f, arm: vec3f, seconds: f32) -> vec3f {
    var air = vec4f(cloth.air.velocity + cross(cloth.air.spin, arm), cloth.air.gusts);
    if AREA_WINDS {
        for (var index = 0u; index < cloth.inputs.wind_count; index++) {
            air += area_wind(cloth.inputs.winds_at + WIND_SIZE * index, point);
        }
    }
    if NOISY {
        let downwind = dot(arm, direction_or(cloth.air.velocity, vec3f(0.0)) + vec3f(0.13, 0.37, 0.21));
        return air.xyz + air.w * noise(cloth.forces.seed ^ 0x51ed27u, seconds * NOISE_RATE - downwind / GUST_LENGTH);
    }
    return air.xyz;
}

// The air presses on the triangles round a particle along their mean normal. The part of that along the flow is drag,
// and the rest is lift. Implicit, and never faster than it began, so that no wind is too strong.
fn blow(particle: Particle, velocity: vec3f, arm: vec3f, seconds: f32, is_ball: bool) -> vec3f {
    let relative = velocity - air_at(particle.position, arm, seconds);
    let normal = unpack_direction(particle.packed_normal);
    // A bone is round, so it has no edge to turn to the wind. A rope keeps its direction in place of a normal.
    let along = normal * dot(relative, normal);
    let face_on = select(select(along, relative - along, TUBES), relative, BONES || is_ball);
    // A cylinder feels only the flow across it.
    let speeds = vec2f(length(select(relative, face_on, TUBES)), length(relative));
    let rates = select(cloth.air.drag, cloth.air.drag * BALL_DRAG, is_ball) * cloth.substep_dt * speeds
        * vec2f(1.0, EDGE_ON_DRAG);
    let lost = rates / (1.0 + rates);
    let across = reject(face_on, direction_or(relative, vec3f(0.0)));
    let change = ((face_on - across) * cloth.air.shares.x + across * cloth.air.shares.y) * lost.x
        + (relative - face_on) * (lost.y * cloth.air.shares.x);
    return velocity - change + shorten(relative - change, 1.000001 * length(relative));
}
