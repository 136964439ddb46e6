// A particle against all the colliders near its cloth.

// Overlapping colliders can push a particle to and fro.
const CONTACT_ROUNDS = 4u;

struct Collision {
    moved: vec3f,
    // The part of the move that undoes an old overlap, and so gives no velocity.
    relief: vec3f,
    clearance: f32,
    nearby: u32,
}

// A clearance past this many cushions would save little, and would mark far colliders as nearby.
const MOST_CUSHIONS = 3.0;

fn start_survey(result: ptr<function, Collision>) {
    (*result).clearance = select(FAR, MOST_CUSHIONS * cushion(), TRIANGLES && status.near_count > 1u);
    (*result).nearby = 0u;
}

// Nothing flat can pass between the corners of a triangle, so a plane is never nearby.
fn note_gap(result: ptr<function, Collision>, collider: LocalCollider, index: u32, gap: f32) {
    (*result).clearance = min((*result).clearance, max(gap, 0.0));
    if TRIANGLES && !(NON_CAPSULE && collider.kind == PLANE) {
        (*result).nearby |= u32(gap < max((*result).clearance, 0.0) + cushion()) << (index % 16u);
    }
}

// The colliders are new in each step, so what a particle knew of them says nothing.
fn survey(particle: ptr<function, Particle>) {
    var result: Collision;
    if TRIANGLES {
        start_survey(&result);
        for (var index = 0u; index < status.near_count; index++) {
            let collider = load_collider(index);
            note_gap(&result, collider, index,
                touch(collider.kind, collider.start, (*particle).position).distance - cloth.collision.thickness);
        }
    }
    (*particle).clearance = select(result.clearance, (*particle).clearance, (*particle).clearance < 0.0);
    (*particle).nearby = result.nearby;
}

fn collide(start: vec3f, free: vec3f, inverse_mass: f32, substep: u32) -> Collision {
    var result = Collision(free, vec3f(0.0), FAR, 0u);
    var last_normal = vec3f(0.0);
    var last_index = MAX_COLLIDERS;
    var again = true;
    for (var round = 0u; round < CONTACT_ROUNDS && again; round++) {
        again = false;
        start_survey(&result);
        for (var index = 0u; index < status.near_count; index++) {
            let collider = load_collider(index);
            let contact = find_contact(collider, start, result.moved, substep);
            if contact.gap < 0.0 {
                // In a crease, leave along the last surface instead of back into it.
                let opposed = select(min(dot(contact.normal, last_normal), 0.0), 0.0,
                    index == last_index && !is_mesh(collider.kind));
                let way_out = (contact.normal - last_normal * opposed) / max(1.0 - opposed * opposed, 0.25);
                let push = way_out * -contact.gap + friction(collider, contact);
                result.moved += push;
                let relief = way_out * (-contact.gap - fresh_depth(contact));
                result.relief += relief;
                add_force(collider, start + result.moved, push - relief, inverse_mass);
                // The way out of one part of a mesh may lead into another.
                result.clearance = select(result.clearance, 0.0, is_mesh(collider.kind));
                result.clearance -= length(push);
                again = again || result.clearance < -0.25 * cloth.collision.thickness - 1e-5;
                last_normal = contact.normal;
                last_index = index;
            }
            note_gap(&result, collider, index, contact.gap);
        }
    }
    result.clearance = select(-distance(result.moved, free), result.clearance, last_index == MAX_COLLIDERS);
    return result;
}
