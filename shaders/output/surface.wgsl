// The cloth as it is shown, for the stages that write vertices. A sleeping cloth's vertices are already right.

fn shown(particle: u32) -> vec3f {
    if ANIMATED {
        return between(vec4f(vector_in(state[animated_at(particle) + 1u]), 0.0), vec4f(position_of(particle), 0.0),
            cloth.motion.blend).xyz;
    }
    return position_of(particle);
}

fn while_shown(count: u32) -> u32 {
    return select(count, 0u, is_asleep() && !has(REFRESH));
}

// Weighted by area, on the side from which the faces run counter-clockwise.
fn ring_normal(particle: u32, position: vec3f) -> vec3f {
    let ring = topology[cloth.topology.rings_at + particle];
    var sum = vec3f(0.0);
    for (var k = 0u; k < ring.y; k++) {
        let wedge = topology[cloth.topology.rings_at + ring.x + k];
        sum += cross(shown(wedge.x) - position, shown(wedge.y) - position);
    }
    return direction_or(sum, rotate(cloth.motion.rotation, vec3f(0.0, 1.0, 0.0)));
}

// No stage that calls this reads velocities, and one invocation calls it for each particle.
fn keep_normal(particle: u32, normal: vec3f) {
    if !AIR {
        return;
    }
    // The air meets the simulated cloth, whatever share of it is shown.
    var own = normal;
    if ANIMATED && cloth.motion.blend < 1.0 && cloth.substeps > 0u {
        let blend = cloth.motion.blend;
        cloth.motion.blend = 1.0;
        own = ring_normal(particle, position_of(particle));
        cloth.motion.blend = blend;
    }
    state[velocity_at(particle)].w = pack_direction(own);
}

// A mirrored transform turns the faces inside out, so the normal and the handedness turn with it.
fn write_vertex(vertex: u32, position: vec3f, normal: vec3f, along: vec3f, hand: f32) {
    // A renderer never sees a NaN: a broken vertex goes to the cloth's origin for one frame.
    let is_sound = check_health(status.drift + position + normal + along);
    let world = select(cloth.motion.origin, cloth.motion.origin + (status.drift + position), is_sound);
    let outward = select(vec3f(0.0, 1.0, 0.0), normal * sign(cloth.motion.scale), is_sound);
    let tangent = select(vec3f(1.0, 0.0, 0.0), direction_or(reject(along, normal), perpendicular(normal)), is_sound);
    let at = (cloth.regions.output_at + vertex) * 10u;
    output[at] = world.x;
    output[at + 1u] = world.y;
    output[at + 2u] = world.z;
    output[at + 3u] = outward.x;
    output[at + 4u] = outward.y;
    output[at + 5u] = outward.z;
    output[at + 6u] = tangent.x;
    output[at + 7u] = tangent.y;
    output[at + 8u] = tangent.z;
    output[at + 9u] = hand * sign(cloth.motion.scale);
}
