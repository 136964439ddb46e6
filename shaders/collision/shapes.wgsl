// Colliders as a cloth meets them: in its own space, moving steadily through the step. Each is known by its place among
// those that are near. The shapes here are convex; meshes are in mesh/.
// Host side: src/solver/collision/packing.rs, which says what each kind keeps in a `Shape`.

struct Touch {
    normal: vec3f,
    // Negative inside, m.
    distance: f32,
    // How far from `a` to `b` the nearest part of a capsule is, and its radius there.
    along: f32,
    radius: f32,
}

// Near or not.
fn collider_count() -> u32 {
    return cloth.inputs.collider_counts.x + cloth.inputs.collider_counts.y + cloth.inputs.collider_counts.z;
}

// A collider's elements in `scratch`: from its `a` and `b` at the end of the step back to those at the start, and then
// those at the end; its spin with its kind and number; its friction, its gap to the cloth's bounds and its travel; and
// its rotation at the start and at the end.
fn local_collider_at(collider: u32) -> u32 {
    return cloth.regions.local_colliders_at + LOCAL_COLLIDER_SIZE * collider;
}

var<workgroup> cached_colliders: array<vec4u,
    1u + u32(CACHES_COLLIDERS) * (LOCAL_COLLIDER_SIZE * CACHED_COLLIDERS - 1u)>;

fn collider_words(collider: u32, element: u32) -> vec4u {
    if CACHES_COLLIDERS {
        return cached_colliders[LOCAL_COLLIDER_SIZE * collider + element];
    }
    return scratch[local_collider_at(collider) + element];
}

fn collider_part(collider: u32, element: u32) -> vec4f {
    return bitcast<vec4f>(collider_words(collider, element));
}

fn kind_of(collider: u32) -> u32 {
    if NON_CAPSULE || MESHES {
        return collider_words(collider, 4u).w & 0xffu;
    }
    return CAPSULE;
}

// Its place among all the cloth's colliders.
fn number_of(collider: u32) -> u32 {
    return collider_words(collider, 4u).w >> 8u;
}

// Sliding, then static.
fn friction_of(collider: u32) -> vec2f {
    return collider_part(collider, 5u).xy;
}

// The farthest that its surface moves in the step, as seen from the cloth's transform, m.
fn travel_of(collider: u32) -> f32 {
    return collider_part(collider, 5u).w;
}

// How far the cloth's transform has come at a share of the step. Travel is measured against this, so that a character
// who runs meets no more colliders than one who runs on the spot.
fn frame_move(time: f32) -> vec3f {
    return cloth.motion.start_offset * -time;
}

fn shape_at(collider: u32, time: f32) -> Shape {
    return Shape(collider_part(collider, 2u) + collider_part(collider, 0u) * (1.0 - time),
        collider_part(collider, 3u) + collider_part(collider, 1u) * (1.0 - time),
        between(collider_part(collider, 6u), collider_part(collider, 7u), time));
}

fn is_capsule(collider: u32) -> bool {
    return !NON_CAPSULE || kind_of(collider) == CAPSULE;
}

fn is_mesh(collider: u32) -> bool {
    return MESHES && kind_of(collider) == MESH;
}

fn touch_capsule(shape: Shape, point: vec3f) -> Touch {
    let axis = shape.b - shape.a;
    let offset = point - shape.a.xyz;
    let squared = max(dot(axis.xyz, axis.xyz), TINY);
    let foot = dot(offset, axis.xyz) / squared;
    // On a cone the nearest sphere lies towards the wide end from the foot of the perpendicular.
    let lean = axis.w * length(offset - axis.xyz * foot)
        * inverseSqrt(squared * max(squared - axis.w * axis.w, 1e-12 * squared) + TINY);
    let along = select(saturate(foot + lean), step(0.0, axis.w), squared <= axis.w * axis.w);
    let radial = offset - axis.xyz * along;
    let sideways = direction_or(cross(axis.xyz, vec3f(0.8, 0.0, 0.6)), vec3f(0.0, 1.0, 0.0));
    let radius = shape.a.w + axis.w * along;
    return Touch(direction_or(radial, sideways), length(radial) - radius, along, radius);
}

fn largest_axis(sizes: vec3f) -> vec3f {
    let largest = max(sizes.x, max(sizes.y, sizes.z));
    return select(select(vec3f(0.0, 0.0, 1.0), vec3f(1.0, 0.0, 0.0), sizes.x == largest), vec3f(0.0, 1.0, 0.0),
        sizes.y == largest);
}

// For a particle that is pinched, the way in which it is. It keeps to a box's faces on that axis, since to leave by a
// side would tear it from its neighbours.
var<private> pinch_axis: vec3f;

fn touch_box(shape: Shape, point: vec3f) -> Touch {
    let rotation = normalize(shape.rotation);
    let local = rotate(conjugate(rotation), point - shape.a.xyz);
    let beyond = abs(local) - shape.b.xyz;
    let outside = max(beyond, vec3f(0.0));
    var deepest = max(beyond.x, max(beyond.y, beyond.z));
    var face = largest_axis(beyond);
    if deepest < 0.0 && any(pinch_axis != vec3f(0.0)) {
        face = largest_axis(abs(rotate(conjugate(rotation), pinch_axis)));
        deepest = dot(beyond, face);
    }
    let normal = direction_or(outside, face) * select(vec3f(-1.0), vec3f(1.0), local >= vec3f(0.0));
    return Touch(rotate(rotation, normal), length(outside) + min(deepest, 0.0), 0.0, 0.0);
}

fn touch(collider: u32, shape: Shape, point: vec3f) -> Touch {
    if is_capsule(collider) {
        return touch_capsule(shape, point);
    }
    if kind_of(collider) == BOX {
        return touch_box(shape, point);
    }
    let normal = direction_or(shape.b.xyz, vec3f(0.0, 1.0, 0.0));
    return Touch(normal, dot(point - shape.a.xyz, normal), 0.0, 0.0);
}

// How far the collider carries `point` in the whole step. `along` is that of the nearest part of a capsule.
fn surface_motion(collider: u32, shape: Shape, along: f32, point: vec3f) -> vec3f {
    let slide = -mix(collider_part(collider, 0u).xyz, collider_part(collider, 1u).xyz, along);
    if !(NON_CAPSULE || MESHES || FRICTION) {
        return slide;
    }
    return slide + cross(collider_part(collider, 4u).xyz, point - mix(shape.a.xyz, shape.b.xyz, along));
}

// How deep something can go before the nearest way out is on another side, m.
fn half_width(collider: u32) -> f32 {
    let b = collider_part(collider, 3u);
    let width = select(FAR, min(b.x, min(b.y, b.z)), kind_of(collider) == BOX);
    return select(width, min(collider_part(collider, 2u).w, b.w), is_capsule(collider)) + cloth.collision.thickness;
}

// The shape once a transform has taken its `a` and `b`, as points, to the given places.
fn placed_shape(kind: u32, shape: Shape, a: vec3f, b_as_point: vec3f, scale: vec2f, turn: vec4f) -> Shape {
    var b = b_as_point;
    if kind == BOX {
        b = shape.b.xyz * abs(scale.x);
    } else if kind == PLANE {
        b = rotate(turn, shape.b.xyz * sign(scale.x));
    }
    if kind == MESH {
        return Shape(vec4f(a, shape.a.w * scale.x), shape.b, compose(turn, shape.rotation));
    }
    return Shape(vec4f(a, shape.a.w * abs(scale.x)), vec4f(b, shape.b.w * abs(scale.y)), compose(turn, shape.rotation));
}

// How far from `a` the surface can be that a cloth touches, m. A capsule's turn is in the motion of its ends.
fn turning_radius(kind: u32, shape: Shape) -> f32 {
    return select(length(shape.b.xyz), length(shape.a.xyz) + 3.0 * cloth.size, kind == PLANE);
}

// A lower bound on the distance from the cloth's bounds to the shape at any time in the step.
fn gap_to(kind: u32, start: Shape, end: Shape) -> f32 {
    let centre = (status.low + status.high) / 2.0;
    let half = (status.high - status.low) / 2.0;
    if kind == PLANE {
        let before = dot(centre - start.a.xyz, start.b.xyz) - dot(half, abs(start.b.xyz));
        return min(before, dot(centre - end.a.xyz, end.b.xyz) - dot(half, abs(end.b.xyz)));
    }
    var low = min(start.a.xyz, end.a.xyz);
    var high = max(start.a.xyz, end.a.xyz);
    var radius = max(length(start.b.xyz), length(end.b.xyz));
    if kind == CAPSULE {
        low = min(low, min(start.b.xyz, end.b.xyz));
        high = max(high, max(start.b.xyz, end.b.xyz));
        radius = max(max(start.a.w, start.b.w), max(end.a.w, end.b.w));
    }
    return length(max(max(low - status.high, status.low - high), vec3f(0.0))) - radius;
}
