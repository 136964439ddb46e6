// A moving point against one collider during one substep.

// A point is swept only when it moves by more than this share of the collider's half width.
const SWEEP_SHARE = 0.25;
const SWEEP_STEPS = 8u;
// A sweep has arrived within this share of the half width.
const SWEEP_TOLERANCE = 0.02;

// The plane that the point must end outside of.
struct Contact {
    normal: vec3f,
    // At the end of the substep, less the thickness, m. Negative inside.
    gap: f32,
    // The point's move as the surface sees it.
    relative: vec3f,
}

fn contact_at(collider: LocalCollider, start: vec3f, moved: vec3f, substep: u32, within: f32) -> Contact {
    let shape = shape_at(collider, time_in(substep, within));
    let point = start + moved * within;
    let near = touch(collider.kind, shape, point);
    return Contact(near.normal, near.distance - cloth.collision.thickness,
        moved - surface_motion(collider, shape, near, point));
}

fn find_contact(collider: LocalCollider, start: vec3f, moved: vec3f, substep: u32) -> Contact {
    var found = contact_at(collider, start, moved, substep, 1.0);
    if CONTINUOUS {
        let width = half_width(collider);
        let travel = length(found.relative);
        // Conservative advancement: a convex shape lies wholly behind its nearest tangent plane.
        var within = select(1.0, 0.0, travel > SWEEP_SHARE * width && (found.gap < travel || is_mesh(collider.kind)));
        for (var k = 0u; k < SWEEP_STEPS && within < 1.0; k++) {
            let early = contact_at(collider, start, moved, substep, within);
            let approach = -dot(early.normal, early.relative);
            let gap = early.gap - approach * (1.0 - within);
            // Far from a mesh, its tangent plane says nothing: only the gap is safe to cross.
            if is_mesh(collider.kind) && early.gap >= width {
                within += early.gap / travel;
                continue;
            }
            if approach <= 0.0 || gap >= 0.0 {
                break;
            }
            if early.gap < SWEEP_TOLERANCE * width {
                found = Contact(early.normal, gap, early.relative);
                break;
            }
            within += early.gap / approach;
        }
    }
    return found;
}

// How much of the depth was gained in this substep. The rest is an overlap that the point started with.
fn fresh_depth(contact: Contact) -> f32 {
    return clamp(-dot(contact.normal, contact.relative), 0.0, -contact.gap);
}

// Coulomb's law on positions: the slide is undone, by at most the coefficient times the push.
fn friction(collider: LocalCollider, contact: Contact) -> vec3f {
    if !FRICTION {
        return vec3f(0.0);
    }
    let slide = reject(contact.relative, contact.normal);
    let distance = length(slide);
    let grip = collider.friction * fresh_depth(contact);
    return -slide * select(grip.x / max(distance, 1e-20), 1.0, distance <= grip.y);
}
