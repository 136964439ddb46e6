// A particle against its candidates: the planes that stand for meshes, and the shapes.

// Overlapping colliders can push a particle to and fro.
const CONTACT_ROUNDS = 4u;

struct Collision {
    moved: vec3f,
    // The part of the move that undoes an old overlap, and so gives no velocity.
    relief: vec3f,
    clearance: f32,
    // Of the last push in any round: its normal, and the shape or plane that gave it.
    last_normal: vec3f,
    last_source: u32,
    // Whether a push may have led into something that this round has already tested.
    again: bool,
}

const NO_SOURCE = 0xffffffffu;

fn resolve(result: ptr<function, Collision>, contact: Contact, start: vec3f, inverse_mass: f32, collider: u32,
    source: u32) {
    if contact.gap < 0.0 {
        // In a crease, leave along the last surface instead of back into it.
        let last_normal = (*result).last_normal;
        let opposed = select(min(dot(contact.normal, last_normal), 0.0), 0.0, source == (*result).last_source);
        let way_out = (contact.normal - last_normal * opposed) / max(1.0 - opposed * opposed, 0.25);
        let push = way_out * -contact.gap + friction(collider, contact);
        let relief = way_out * (-contact.gap - fresh_depth(contact));
        (*result).moved += push;
        (*result).relief += relief;
        add_force(collider, start + (*result).moved, push - relief, inverse_mass);
        (*result).clearance -= length(push);
        (*result).again |= (*result).clearance < -0.25 * cloth.collision.thickness - 1e-5;
        (*result).last_normal = contact.normal;
        (*result).last_source = source;
    }
    (*result).clearance = min((*result).clearance, max(contact.gap, 0.0));
}

fn collide(particle: u32, free: Path, inverse_mass: f32, substep: u32) -> Collision {
    var near = Candidates(EVERY_COLLIDER, FAR, 0.0);
    if CANDIDATES && SHAPES {
        near = load_candidates(particle, free.start + free.moved, time_in(substep, 1.0));
        // A particle that has gone farther than its search allowed for tests them all.
        if near.leeway <= 0.0 {
            near = Candidates(EVERY_COLLIDER, FAR, near.cover);
        }
    }
    var result = Collision(free.moved, vec3f(0.0), FAR, vec3f(0.0), NO_SOURCE, true);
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
    // What a plane says of a mesh holds only until the next search.
    let clear = select(result.clearance, 0.0, MESHES);
    result.clearance = select(-distance(result.moved, free.moved), clear, result.last_source == NO_SOURCE);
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
