// Undoing an overlap strains a cloth, and the strain would throw it. So for a moment afterwards it eases: no particle
// may have a velocity that gravity and whatever else drives the cloth could not have given it.
//
// `status.condition` has the time from the overlap to the end of the step, or 0, and above that the speed which is
// allowed beyond gravity's, as the upper half of an f32.

// Metres. Less throws nothing.
const LEAST_OVERLAP = 2e-4;
const EASING_SECONDS = 0.35;
// m/s for each metre of overlap. In that time the cloth can then move as far as it was pushed.
const EASING_RATE = 3.0;
// The overlap itself is undone this many times faster, so that the rest of the cloth has time to follow.
const EASING_LEAD = 1.6;
const EASING_TICKS_A_SECOND = 16384.0;
const EASING_TICK_BITS = 0xfff8u;

fn is_easing() -> bool {
    return (status.condition & EASING_TICK_BITS) != 0u;
}

fn eased_seconds() -> f32 {
    return f32((status.condition & EASING_TICK_BITS) >> 3u) / EASING_TICKS_A_SECOND;
}

fn easing_speed() -> f32 {
    return bitcast<f32>(status.condition & 0xffff0000u);
}

fn pack_easing(seconds: f32, speed: f32) -> u32 {
    let ticks = select(0u, max(u32(round(seconds * EASING_TICKS_A_SECOND)), 1u), seconds > 0.0);
    return ((bitcast<u32>(speed) + 0xffffu) & 0xffff0000u) | (ticks << 3u);
}

// The condition for a step of `dt` seconds. `own` is the fastest particle's speed, and `driven` the most that pins,
// colliders and wind could give one.
fn go_on_easing(dt: f32, own: f32, driven: f32) -> u32 {
    if dt == 0.0 {
        return (status.condition & ~(UNMEASURED | KEPT_OUTSIDE)) | select(0u, UNMEASURED, has(MAY_OVERLAP));
    }
    if is_easing() && eased_seconds() < EASING_SECONDS {
        return pack_easing(eased_seconds() + dt, max(easing_speed(), driven));
    }
    return select(0u, pack_easing(0.0, own + driven), has(MAY_OVERLAP));
}

// The condition once the step is found to start with an overlap this deep.
fn condition_after(depth: f32) -> u32 {
    let speed = select(easing_speed() + EASING_RATE * depth, max(easing_speed(), EASING_RATE * depth), is_easing());
    // A cloth that is already easing has gathered speed since it began.
    let fallen = length(cloth.forces.acceleration) * eased_seconds();
    let easing = pack_easing(cloth.substep_dt * f32(cloth.substeps), speed + fallen);
    return select(status.condition, (status.condition & KEPT_OUTSIDE) | easing, depth > LEAST_OVERLAP);
}

// Whatever slopes and strings a body falls on from rest, its velocity stays in the ball whose diameter is that of free
// fall.
fn ease(velocity: vec3f, substep: u32) -> vec3f {
    let seconds = eased_seconds() - cloth.substep_dt * f32(cloth.substeps - substep - 1u);
    let centre = cloth.forces.acceleration * (0.5 * max(seconds, cloth.substep_dt));
    let others = length(cloth.forces.random_acceleration) + abs(cloth.forces.pressure) * cloth.material.inverse_density;
    let radius = length(centre) + easing_speed() + others * seconds;
    return velocity + shorten(velocity - centre, select(FAR, radius, seconds < EASING_SECONDS));
}
