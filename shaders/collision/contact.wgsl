// A moving point against one collider during one substep.

// A point is swept only when it moves by more than this share of the collider's half width.
const SWEEP_SHARE = 0.25;
const SWEEP_STEPS = 8u;
// A sweep has arrived within this share of the half width.
const SWEEP_TOLERANCE = 0.02;
// Particles alone keep their triangles off a capsule whose half width is this many times their cover.
const COVERED_WIDTH = 1.6;
// Between its particles, cloth keeps at least this share of its thickness from a smooth body.
const THICKNESS_BETWEEN = 0.5;

struct Path {
    start: vec3f,
    moved: vec3f,
}

// The plane that the point must end outside of.
struct Contact {
    normal: vec3f,
    // At the end of the substep, less the thickness, m. Negative inside.
    gap: f32,
    // The point's move as the surface sees it.
    relative: vec3f,
}

// The gap that a particle keeps. A triangle is clear of a capsule of radius R if its corners are sqrt(R² + cover²) from
// the axis. Virtual particles take over from that at a thinner one.
fn standoff(radius: f32, cover: f32) -> f32 {
    let thickness = cloth.collision.thickness;
    if !COVERS {
        return thickness;
    }
    let covered = clamp((radius + thickness) * (5.0 / COVERED_WIDTH) - 4.0 * cover, 0.0, cover);
    return max(length(vec2f(radius + THICKNESS_BETWEEN * thickness, covered)) - radius, thickness);
}

fn contact_at(collider: u32, path: Path, cover: f32, substep: u32, within: f32) -> Contact {
    let time = time_in(substep, within);
    let point = path.start + path.moved * within;
    let near = touch(collider, time, point);
    return Contact(near.normal, near.distance - standoff(near.radius, cover),
        path.moved - surface_motion(collider, time, near.along, point) * (1.0 / f32(cloth.substeps)));
}

// With a shape.
fn find_contact(collider: u32, path: Path, cover: f32, substep: u32) -> Contact {
    var found = contact_at(collider, path, cover, substep, 1.0);
    if CONTINUOUS {
        let width = half_width(collider);
        let travel = length(found.relative);
        // Conservative advancement: a convex shape lies wholly behind its nearest tangent plane.
        var within = select(1.0, 0.0, travel > SWEEP_SHARE * width && found.gap < travel);
        for (var k = 0u; k < SWEEP_STEPS && within < 1.0; k++) {
            let early = contact_at(collider, path, cover, substep, within);
            let approach = -dot(early.normal, early.relative);
            let gap = early.gap - approach * (1.0 - within);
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

// With a mesh. Nothing can pass through a plane, so this needs no sweep.
fn plane_contact(plane: ContactPlane, path: Path, thickness: f32, substep: u32) -> Contact {
    return Contact(plane.normal, height_above(plane, path.start + path.moved, time_in(substep, 1.0)) - thickness,
        path.moved - plane.motion * (1.0 / f32(cloth.substeps)));
}

// How much of the depth was gained in this substep. The rest is an overlap that the point started with.
fn fresh_depth(contact: Contact) -> f32 {
    return clamp(-dot(contact.normal, contact.relative), 0.0, -contact.gap);
}

// Coulomb's law on positions: the slide is undone, by at most the coefficient times the push.
fn friction(collider: u32, contact: Contact) -> vec3f {
    if !FRICTION {
        return vec3f(0.0);
    }
    let slide = reject(contact.relative, contact.normal);
    let distance = length(slide);
    let grip = friction_of(collider) * fresh_depth(contact);
    return -slide * select(grip.x / max(distance, 1e-20), 1.0, distance <= grip.y);
}
