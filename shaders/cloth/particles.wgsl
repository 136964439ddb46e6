// Everything in a substep that one particle does alone.
//
// Between `begin_substep` and `end_substep` a particle is a working value: its move in `xyz`, and its inverse mass in
// `w`. The move is kept apart from the position, and velocity is state, because a difference of two f32 positions loses
// gravity at small steps. Between substeps the working value holds the particle's carry: all that its constraints moved
// it by.

// The most that contact adds to a particle's mass, as a share. With more, its carried forces would later throw it.
const MOST_ADDED_MASS = 1.0;

var<workgroup> cached_pins: array<vec4u, 1u + u32(CACHES_PINS) * (2u * CACHED_PINS - 1u)>;

// Each pin has its start and its end.
fn pin_path(element: u32) -> vec4f {
    if CACHES_PINS {
        return bitcast<vec4f>(cached_pins[element]);
    }
    return bitcast<vec4f>(scratch[cloth.regions.pin_paths_at + element]);
}

fn pin_position(slot: u32, time: f32) -> vec3f {
    return between(pin_path(2u * slot), pin_path(2u * slot + 1u), time).xyz;
}

fn accelerate(index: u32, particle: Particle, substep: u32) -> vec3f {
    let arm = particle.position + (status.drift - cloth.motion.start_offset * (1.0 - time_in(substep, 0.5)));
    let frame = cloth.motion.frame_velocity + cross(cloth.motion.frame_spin, arm);
    let seconds = cloth.air.time + cloth.substep_dt * f32(substep);
    var acceleration = cloth.forces.acceleration - cross(cloth.forces.drag_spin, arm);
    if NOISY {
        acceleration += cloth.forces.random_acceleration * noise(cloth.forces.seed, seconds * NOISE_RATE);
    }
    var velocity =
        particle.velocity + (frame - particle.velocity) * (1.0 - cloth.forces.decay) + acceleration * cloth.substep_dt;
    if BONES && bone_particle_of(index).frequency > 0.0 {
        velocity = spring_back(index, particle, bone_particle_of(index), substep);
    }
    if AIR {
        velocity = blow(particle, velocity, arm, seconds, TUBES && topology[cloth.topology.body_at + index].x == 0u);
    }
    if COLLIDERS && is_easing() {
        velocity = ease(velocity, substep);
    }
    return velocity;
}

// Long-range attachments (Kim et al. 2012): only the particle moves. Each is a spring that makes up the stiffness which
// the constraints lack at this substep, so it leaves the stretch that the fabric truly has under any load. Past the
// fabric's strain limit it is rigid.
fn tether(index: u32, packed: u32, start: vec3f, free: vec3f, time: f32) -> vec3f {
    let bias = f32((packed >> cloth.tethers.bias_at) & 0xffu) * (1.0 / 255.0);
    let own = cloth.tethers.along + cloth.tethers.on_bias * bias;
    let compliance = bitcast<f32>(packed & FLEXIBILITY_MASK) * own;
    let share = 1.0 / (1.0 + compliance * (1.0 + own * cloth.tethers.over_error));
    // Yarns that close like a trellis lengthen the bias by this.
    let most_strain = cloth.tethers.strain_limit + 0.5 * sqrt(bias);
    var moved = free;
    for (var k = 1u; k <= cloth.topology.tether_count; k++) {
        let rope = topology[anchors_of(index) + k];
        let rest_length = bitcast<f32>(rope.y) * cloth.tethers.scale;
        let span = fenced(start - pin_position(rope.x, time)) + moved;
        let current = length(span);
        let excess = max(current - rest_length, 0.0);
        let past_limit = excess - rest_length * most_strain - compliance * cloth.tethers.steady_pull;
        let pull = min(max(excess * share, past_limit), excess * cloth.tethers.most_share);
        moved -= span * (pull / max(current, 1e-15));
    }
    return moved;
}

// What held a viscous particle up in the last substep: colliders, tethers and limits. It is in the working value while
// the constraints are solved, or they would take the fall that it is about to undo for a rate of strain.
fn support_of(index: u32) -> vec3f {
    if VISCOUS {
        return last_impulse(cloth.regions.supports_at + index);
    }
    return vec3f(0.0);
}

fn begin_substep(index: u32, particle: ptr<function, Particle>, anchor: vec2u, carry: vec4f, substep: u32) -> vec4f {
    if anchor.x == 0u {
        let pinned = pin_position(anchor.y & ~LEFT_OUT, time_in(substep, 1.0));
        (*particle).velocity = (pinned - (*particle).position) / cloth.substep_dt;
        return vec4f(pinned - (*particle).position, 0.0);
    }
    let accelerated = accelerate(index, *particle, substep);
    (*particle).velocity = select(accelerated, mix((*particle).velocity, accelerated, mass_share(index)), BEARS);
    var inverse_mass = bitcast<f32>(anchor.x) * cloth.material.inverse_density * mass_share(index);
    if MAPPED {
        inverse_mass *= maps_of(index).z;
    }
    if COLLIDERS {
        let push = min((*particle).clearance, 0.0);
        inverse_mass /= 1.0 + min(cloth.collision.mass_scale * push * push, MOST_ADDED_MASS);
    }
    var moved = (*particle).velocity * cloth.substep_dt + support_of(index);
    if CARRIED && !recalls(substep, round_number.value * cloth.round_substeps) {
        moved += carry.xyz * select(1.0, inverse_mass / max(carry.w, TINY),
            (COLLIDERS || BEARS) && inverse_mass != carry.w);
    }
    return vec4f(moved, inverse_mass);
}

// The backstop is a plane, so it needs no radius. Shortening towards the animated position afterwards cannot cross it
// again.
fn limit(index: u32, start: vec3f, free: vec3f, time: f32) -> vec3f {
    let before = state[animated_at(index)];
    let after = state[animated_at(index) + 1u];
    let limits = maps_of(index).xy * cloth.motion.distance_scale;
    let offset = fenced(start - between(vec4f(vector_in(before), 0.0), vec4f(vector_in(after), 0.0), time).xyz);
    let normal = direction_or(mix(unpack_direction(before.w), unpack_direction(after.w), time), vec3f(0.0));
    let moved = free + normal * max(-dot(offset + free, normal) - limits.y, 0.0);
    return moved + shorten(offset + moved, limits.x);
}

// By the spring and dashpot of a set of pins that has less than full strength. Implicit, so that none is too stiff.
fn draw_to_pin(index: u32, start: vec3f, moved: vec3f, inverse_mass: f32, time: f32) -> vec3f {
    let slot = word(pin_list_at(2u), index);
    if slot == NOT_HELD {
        return moved;
    }
    let path = mat2x4f(pin_path(2u * slot), pin_path(2u * slot + 1u));
    let shares = vec2f(path[0].w * cloth.substep_dt, path[1].w) * (cloth.substep_dt * inverse_mass);
    let wanted = mat2x3f(fenced(pin_position(slot, time) - start), (path[1].xyz - path[0].xyz) / f32(cloth.substeps));
    return (moved + wanted * shares) / (1.0 + shares.x + shares.y);
}

// A tether pulls in a straight line, which next to a thin bar could drag edges through it in one substep. And when
// something strikes the cloth, tethers would leave all the stretch to the few edges that it has hit.
fn longest_pull(clearance: f32) -> f32 {
    let beside_bar = select(max(clearance - cloth.spacing, 0.5 * cloth.spacing), 0.0, exposed.is_struck);
    return select(FAR, beside_bar, CONTINUOUS && TRIANGLES && exposed.triangles > 0u);
}

// A GPU divides by a rounded reciprocal. Its error has the same sign in every substep, and would add up to a drag.
fn per_second(moved: vec3f) -> vec3f {
    if DIVIDES_EXACTLY {
        return moved / cloth.substep_dt;
    }
    let rough = fenced(moved / cloth.substep_dt);
    return rough + fma(rough, vec3f(-cloth.substep_dt), moved) / cloth.substep_dt;
}

// Returns the carry.
fn end_substep(index: u32, particle: ptr<function, Particle>, anchor: vec2u, work: vec4f, substep: u32) -> vec4f {
    let start = (*particle).position;
    let time = time_in(substep, 1.0);
    let free = work.w > 0.0;
    var moved = work.xyz - support_of(index);
    let unsupported = moved;
    var carry = unsupported - (*particle).velocity * cloth.substep_dt;
    if CARRIED && (HASHED || PRESSURE) {
        carry -= vector_in(scratch[cloth.regions.pushes_at + index]);
    }
    if TRIANGLES && exposed.triangles + exposed.points > 0u {
        moved += take_triangle_push(index, start + moved, work.w);
    }
    if TETHERS && free {
        let pull = tether(index, anchor.y, start, moved, time) - moved;
        moved += pull + shorten(pull, longest_pull((*particle).clearance));
    }
    if SOFT_PINS && free {
        moved = draw_to_pin(index, start, moved, work.w, time);
    }
    if LIMITS && free {
        moved = limit(index, start, moved, time);
    }
    var relief = vec3f(0.0);
    if COLLIDERS {
        let last_clearance = (*particle).clearance;
        (*particle).clearance -= distance(moved, frame_move(1.0 / f32(cloth.substeps))) + status.collider_travel;
        if MESHES || (*particle).clearance <= 0.0 {
            let collision = collide(index, Path(start, moved), work.w, last_clearance, substep);
            (*particle).clearance = collision.clearance;
            if free || has(COLLIDERS_MOVE_PINS) {
                moved = collision.moved;
                relief = select(collision.relief, collision.relief - collision.rebound, TUBES);
            }
        }
    }
    (*particle).position = start + moved;
    (*particle).velocity = per_second(moved - relief);
    if VISCOUS {
        // This share leaves the constraints just the fall that they would see with no viscosity.
        let share = select(0.0, cloth.material.viscosity / (1.0 + cloth.material.viscosity), free);
        keep_impulse(cloth.regions.supports_at + index, (moved - relief - unsupported) * share);
    }
    return vec4f(carry, work.w);
}

// Ends the substep before `substep` and begins that one, with one load and store of the particle for both.
fn advance(index: u32, work: vec4f, substep: u32, ends: bool, begins: bool) -> vec4f {
    if MIXED {
        take_particle_mix(index);
    }
    if !BONES {
        return advance_plainly(index, work, substep, ends, begins);
    }
    let bone_particle = bone_particle_of(index);
    if bone_particle.frequency < 0.0 {
        keep_start(index, position_of(index));
        return residue(position_of(index));
    }
    let whole = cloth;
    cloth.collision.thickness += bone_particle.radius * abs(cloth.motion.scale);
    cloth.forces.decay *= exp(-bone_particle.damping * cloth.substep_dt);
    cloth.forces.acceleration *= bone_particle.gravity_scale;
    cloth.air.drag *= bone_particle.drag;
    let next = advance_plainly(index, work, substep, ends, begins);
    cloth.collision.thickness = whole.collision.thickness;
    cloth.forces.decay = whole.forces.decay;
    cloth.forces.acceleration = whole.forces.acceleration;
    cloth.air.drag = whole.air.drag;
    return next;
}

fn advance_plainly(index: u32, work: vec4f, substep: u32, ends: bool, begins: bool) -> vec4f {
    var particle = load_particle(index);
    let anchor = topology[anchors_of(index)];
    var next = work;
    if ends {
        next = end_substep(index, &particle, anchor, work - residue(particle.position), substep - 1u);
    }
    if COLLIDERS && substep == 0u {
        // The colliders are new in each step.
        particle.clearance = min(particle.clearance, 0.0);
    }
    if begins {
        next = begin_substep(index, &particle, anchor, next, substep) + residue(particle.position);
        keep_start(index, particle.position);
    }
    store_particle(index, particle);
    return next;
}
