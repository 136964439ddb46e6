// A particle against its candidates: the planes that stand for meshes, and the shapes.

// Overlapping colliders can push a particle to and fro.
const CONTACT_ROUNDS = 4u;
// Two surfaces whose normals oppose by more than this, as a cosine, pinch a particle instead of squeezing it out.
const PINCH = 0.7;
// The same, once it is deep in both. It would tear from its neighbours on the way out.
const DEEP_PINCH = 0.1;
// And if it started there, as in the creases of a body, which it should leave.
const FIRST_PINCH = 0.4;
// m/s. A deep overlap is undone no faster than the first, unless the cloth has to be out before it stops easing; and
// what a pinch leaves, no faster than the second.
const WAY_OUT_SPEED = 0.8;
const RELEASE_SPEED = 0.3;
// m/s. A slower bounce is none, or a point at rest would tremble.
const LEAST_BOUNCE = 0.05;

struct Collision {
    moved: vec3f,
    // The part of the move that undoes an old overlap, and so gives no velocity.
    relief: vec3f,
    // The velocity that a bounce adds to that of the move, times the substep.
    rebound: vec3f,
    clearance: f32,
    // Of any contact, m.
    depth: f32,
    // The axis on which it is pinched, packed; or 0.
    pinch: u32,
    // Of the last push in any round: its normal, and the shape or plane that gave it.
    last_normal: vec3f,
    last_source: u32,
    // Whether a push may have led into something that this round has already tested.
    again: bool,
}

const NO_SOURCE = 0xffffffffu;

// Three signed numbers of three bits. A particle in contact keeps them in the lowest bits of its clearance.
const PINCH_BITS = 0x1ffu;

fn pack_pinch(axis: vec3f) -> u32 {
    let bits = bitcast<vec3u>(vec3i(round(3.0 * axis))) & vec3u(7u);
    return bits.x | (bits.y << 3u) | (bits.z << 6u);
}

fn unpack_pinch(bits: u32) -> vec3f {
    return vec3f(bitcast<vec3i>(vec3u(bits) << vec3u(29u, 26u, 23u)) >> vec3u(29u));
}

fn resolve(result: ptr<function, Collision>, found: Contact, start: vec3f, inverse_mass: f32, collider: u32,
    source: u32) {
    var contact = found;
    if contact.gap < 0.0 {
        // To leave one overlap is not to strike the next surface.
        contact.relative -= (*result).relief;
        // In a crease, leave along the last surface instead of back into it.
        let last_normal = (*result).last_normal;
        let opposed = select(min(dot(contact.normal, last_normal), 0.0), 0.0, source == (*result).last_source);
        var way_out = (contact.normal - last_normal * opposed) / max(1.0 - opposed * opposed, 0.25);
        var relief = way_out * (-contact.gap - fresh_depth(contact));
        let deep_pinch = select(DEEP_PINCH, FIRST_PINCH, is_easing());
        let is_pinched = opposed < -select(PINCH, deep_pinch, is_deep(length((*result).relief)));
        if is_pinched {
            // Go back to where both are equally deep. The whole depth grips, and only the surface's speed is kept.
            (*result).pinch = pack_pinch(last_normal);
            way_out = -last_normal / (1.0 - opposed);
            let across = last_normal * dot(last_normal, contact.relative);
            relief = across - way_out * contact.gap;
            contact = Contact(-last_normal, contact.gap, contact.relative - across - last_normal * contact.gap);
        }
        let approach = -dot(contact.normal, contact.relative);
        var struck = contact;
        if TUBES && (*result).last_source == NO_SOURCE && restitution() * approach > LEAST_BOUNCE * cloth.substep_dt {
            // Newton's law. Friction has all of the blow to grip with.
            let whole = (1.0 + restitution()) * approach;
            (*result).rebound = contact.normal * (whole - fresh_depth(contact));
            struck = Contact(contact.normal, -whole, contact.relative - contact.normal * (whole - approach));
            add_force(collider, start + (*result).moved, (*result).rebound, inverse_mass);
        }
        let push = way_out * -contact.gap + friction(collider, struck);
        (*result).moved += push;
        (*result).relief += relief;
        add_force(collider, start + (*result).moved, push - relief, inverse_mass);
        (*result).clearance -= length(push);
        (*result).depth = max((*result).depth, -contact.gap);
        (*result).again = ((*result).again || (*result).clearance < -0.25 * cloth.collision.thickness - 1e-5)
            && !is_pinched;
        (*result).last_normal = found.normal;
        (*result).last_source = source;
    }
    (*result).clearance = min((*result).clearance, max(contact.gap, 0.0));
}

fn collide(particle: u32, free: Path, inverse_mass: f32, last_clearance: f32, substep: u32) -> Collision {
    let last_pinch = select(0u, bitcast<u32>(last_clearance) & PINCH_BITS, NON_CAPSULE && last_clearance < 0.0);
    pinch_axis = unpack_pinch(last_pinch);
    var near = Candidates(EVERY_COLLIDER, FAR, 0.0);
    if CANDIDATES && SHAPES {
        near = load_candidates(particle, free.start + free.moved, time_in(substep, 1.0));
        // A particle that has gone farther than its search allowed for tests them all.
        if near.leeway <= 0.0 {
            near = Candidates(EVERY_COLLIDER, FAR, near.cover);
        }
    }
    var result = Collision(free.moved, vec3f(0.0), vec3f(0.0), FAR, 0.0, 0u, vec3f(0.0), NO_SOURCE, true);
    for (var round = 0u; round < CONTACT_ROUNDS && result.again; round++) {
        result.again = false;
        result.clearance = near.leeway;
        for (var k = 0u; MESHES && k < PARTICLE_PLANES; k++) {
            let plane = load_plane(particle_plane_at(particle, k));
            if all(plane.normal == vec3f(0.0)) {
                break;
            }
            let contact = plane_contact(plane, Path(free.start, result.moved), cloth.collision.thickness, substep);
            resolve(&result, contact, free.start, inverse_mass, plane.collider, MAX_COLLIDERS + k);
        }
        if SHAPES {
            for (var collider = next_candidate(near.mask, 0u); collider < status.near_count;
                collider = next_candidate(near.mask, collider + 1u)) {
                if !is_mesh(collider) {
                    let contact = find_contact(collider, Path(free.start, result.moved), near.cover, substep);
                    resolve(&result, contact, free.start, inverse_mass, collider, collider);
                }
            }
        }
    }
    if is_deep(length(result.relief)) {
        let speed = select(RELEASE_SPEED, max(WAY_OUT_SPEED, EASING_LEAD * easing_speed()), is_easing());
        let put_off = shorten(result.relief, speed * cloth.substep_dt);
        result.moved += put_off;
        result.relief += put_off;
        result.pinch = select(result.pinch, last_pinch, result.pinch == 0u);
    }
    // What a plane says of a mesh holds only until the next search.
    let clear = select(result.clearance, 0.0, MESHES);
    var depth = result.depth;
    if NON_CAPSULE {
        depth = bitcast<f32>((bitcast<u32>(depth) & ~PINCH_BITS) | result.pinch);
    }
    pinch_axis = vec3f(0.0);
    result.clearance = select(-depth, clear, result.last_source == NO_SOURCE);
    return result;
}

// Takes what triangles.wgsl has left for the particle, and clears it for the next substep.
fn take_triangle_push(particle: u32, position: vec3f, inverse_mass: f32) -> vec3f {
    var sum = vec3f(0.0);
    if atomicLoad(&counters[triangle_push_at(particle) + IS_PUSHED]) == 0 {
        return sum;
    }
    atomicStore(&counters[triangle_push_at(particle) + IS_PUSHED], 0);
    for (var k = 0u; k < IS_PUSHED; k++) {
        let bits = atomicLoad(&counters[triangle_push_at(particle) + k]);
        if bits != 0 {
            atomicStore(&counters[triangle_push_at(particle) + k], 0);
            let push = vec3f(vec3u(k % 3u) == vec3u(0u, 1u, 2u)) * bitcast<f32>(bits) * select(-1.0, 1.0, k < 3u);
            add_force(u32(bits & 0xff), position, push, inverse_mass);
            sum += push;
        }
    }
    return sum;
}
