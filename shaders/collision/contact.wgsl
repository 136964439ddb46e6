// A moving point against one collider during one substep.

// A point is swept only when it moves by more than this share of the collider's half width.
const SWEEP_SHARE = 0.25;
const SWEEP_STEPS = 8u;
// A sweep has arrived within this share of the half width.
const SWEEP_TOLERANCE = 0.02;
// Between its particles, cloth keeps at least this share of its thickness from a smooth body. A rope's is drawn.
const THICKNESS_BETWEEN = select(0.5, 0.9, TUBES);
// Metres. A collider that reaches no farther than this into a face does not show.
const UNSEEN_DEPTH = 5e-4;
// Of the spacing. An overlap of more than this and the thickness is deep: no error of a substep explains it.
const DEEP_SHARE = 0.1;
// Of the thickness: the most that particles stand off by for their triangles' sake.
const MOST_LIFT = 0.5;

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

// A triangle is clear of a capsule of radius R if its corners are sqrt(R² + cover²) from the axis. This is how much
// more than the thickness that takes, m.
fn lift_to_cover(radius: f32, cover: f32) -> f32 {
    return length(vec2f(radius + THICKNESS_BETWEEN * cloth.collision.thickness, cover)) - radius
        - cloth.collision.thickness;
}

// The gap that a particle keeps. Past the most, virtual particles take over, and the lift fades out.
fn standoff(radius: f32, cover: f32) -> f32 {
    let lift = select(0.0, lift_to_cover(radius, cover), COVERS && radius > 0.0);
    return cloth.collision.thickness + max(min(lift, 5.0 * MOST_LIFT * cloth.collision.thickness - 4.0 * lift), 0.0);
}

fn contact_at(collider: u32, path: Path, cover: f32, substep: u32, within: f32) -> Contact {
    let shape = shape_at(collider, time_in(substep, within));
    let point = path.start + path.moved * within;
    let near = touch(collider, shape, point);
    return Contact(near.normal, near.distance - standoff(near.radius, cover),
        path.moved - surface_motion(collider, shape, near.along, point) * (1.0 / f32(cloth.substeps)));
}

// With a shape. It looks at the end of the substep. A fast point then goes back and advances conservatively, since a
// convex shape lies wholly behind its nearest tangent plane; and if that meets nothing, looks at the end again.
fn find_contact(collider: u32, path: Path, cover: f32, substep: u32) -> Contact {
    if !CONTINUOUS {
        return contact_at(collider, path, cover, substep, 1.0);
    }
    var within = 1.0;
    var looks = 0u;
    var found: Contact;
    loop {
        found = contact_at(collider, path, cover, substep, within);
        let travel = length(found.relative);
        if within == 1.0 && found.gap >= travel {
            break;
        }
        let width = half_width(collider);
        let approach = -dot(found.normal, found.relative);
        let gap = found.gap;
        found.gap -= approach * (1.0 - within);
        let hits = approach > 0.0 && found.gap < 0.0;
        let is_fast = looks == 0u && travel > SWEEP_SHARE * width;
        if select(hits && gap < SWEEP_TOLERANCE * width, !is_fast, within == 1.0) {
            break;
        }
        looks++;
        within = select(select(1.0, min(within + gap / approach, 1.0), hits && looks <= SWEEP_STEPS), 0.0, is_fast);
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

fn is_deep(depth: f32) -> bool {
    return depth > cloth.collision.thickness + DEEP_SHARE * cloth.spacing;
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

fn offsets(columns: mat3x3f, point: vec3f) -> mat3x3f {
    return columns - mat3x3f(point, point, point);
}

fn axis_of(number: u32) -> vec3f {
    return vec3f(vec3u(number) == vec3u(0u, 1u, 2u));
}

// How far along the side its closest point to the segment from `a` to `b` is.
fn closest_on_side(start: vec3f, side: vec3f, a: vec3f, b: vec3f) -> f32 {
    let axis = b - a;
    let offset = start - a;
    let squares = max(vec2f(dot(side, side), dot(axis, axis)), vec2f(TINY));
    let both = dot(side, axis);
    let on_lines = (both * dot(axis, offset) - squares.y * dot(side, offset))
        / max(squares.x * squares.y - both * both, 1e-6 * squares.x * squares.y + TINY);
    let on_axis = saturate((both * saturate(on_lines) + dot(axis, offset)) / squares.y);
    return saturate((both * on_axis - dot(side, offset)) / squares.x);
}

// The weights of that point, on side 0, 1 or 2 of a triangle.
fn nearest_on_side(corners: mat3x3f, side: u32, a: vec3f, b: vec3f) -> vec3f {
    let first = axis_of(side);
    return mix(first, first.zxy, closest_on_side(corners * first, corners * (first.zxy - first), a, b));
}

fn nearest_on_face(corners: mat3x3f, point: vec3f) -> vec3f {
    return nearest_weights(offsets(corners, point), cross(corners[1] - corners[0], corners[2] - corners[0]));
}
