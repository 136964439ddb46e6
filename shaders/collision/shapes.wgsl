// Colliders as a cloth meets them: in its own space, moving steadily through the step. All but meshes are convex.
// Host side: src/solver/collision/packing.rs, which says what each kind keeps in a `Shape`.

struct LocalCollider {
    start: Shape,
    end: Shape,
    // Radians in the whole step.
    spin: vec3f,
    kind: u32,
    // Its place among all the cloth's colliders.
    number: u32,
    // Sliding, then static.
    friction: vec2f,
}

struct Touch {
    normal: vec3f,
    // Negative inside, m.
    distance: f32,
    // How far from `a` to `b` the nearest part of a capsule is.
    along: f32,
    // How far the nearest part of a mesh deforms in the whole step.
    motion: vec3f,
}

// Metres. The half width that a mesh is taken to have, as of a finger.
const THINNEST_MESH = 0.008;

fn local_collider_at(index: u32) -> u32 {
    return cloth.regions.local_colliders_at + LOCAL_COLLIDER_SIZE * index;
}

fn load_collider(index: u32) -> LocalCollider {
    let at = local_collider_at(index);
    var collider: LocalCollider;
    collider.start.a = bitcast<vec4f>(scratch[at]);
    collider.start.b = bitcast<vec4f>(scratch[at + 1u]);
    collider.end.a = bitcast<vec4f>(scratch[at + 2u]);
    collider.end.b = bitcast<vec4f>(scratch[at + 3u]);
    if NON_CAPSULE || FRICTION || FORCES {
        let turn = scratch[at + 4u];
        collider.spin = vector_in(turn);
        collider.kind = turn.w & 0xffu;
        collider.number = turn.w >> 8u;
    }
    if FRICTION {
        collider.friction = bitcast<vec2f>(scratch[at + 5u].xy);
    }
    if NON_CAPSULE {
        collider.start.rotation = bitcast<vec4f>(scratch[at + 6u]);
        collider.end.rotation = bitcast<vec4f>(scratch[at + 7u]);
    }
    return collider;
}

fn shape_at(collider: LocalCollider, time: f32) -> Shape {
    let start = collider.start;
    let end = collider.end;
    return Shape(between(start.a, end.a, time), between(start.b, end.b, time),
        between(start.rotation, end.rotation, time));
}

fn is_non_capsule(kind: u32) -> bool {
    return NON_CAPSULE && kind != CAPSULE;
}

fn is_mesh(kind: u32) -> bool {
    return MESHES && kind == MESH;
}

// Metres. Enough for an ordinary triangle to know, from its corners alone, which colliders it could touch.
fn cushion() -> f32 {
    return 1.5 * cloth.spacing + 3.0 * status.collider_travel;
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
    return Touch(direction_or(radial, sideways), length(radial) - (shape.a.w + axis.w * along), along, vec3f(0.0));
}

fn touch_box(shape: Shape, point: vec3f) -> Touch {
    let rotation = normalize(shape.rotation);
    let local = rotate(conjugate(rotation), point - shape.a.xyz);
    let beyond = abs(local) - shape.b.xyz;
    let outside = max(beyond, vec3f(0.0));
    let deepest = max(beyond.x, max(beyond.y, beyond.z));
    let face = select(select(vec3f(0.0, 0.0, 1.0), vec3f(1.0, 0.0, 0.0), beyond.x == deepest), vec3f(0.0, 1.0, 0.0),
        beyond.y == deepest);
    let normal = direction_or(outside, face) * select(vec3f(-1.0), vec3f(1.0), local >= vec3f(0.0));
    return Touch(rotate(rotation, normal), length(outside) + min(deepest, 0.0), 0.0, vec3f(0.0));
}

fn touch(kind: u32, shape: Shape, point: vec3f) -> Touch {
    if !is_non_capsule(kind) {
        return touch_capsule(shape, point);
    }
    if is_mesh(kind) {
        return touch_mesh(shape, point, cloth.collision.thickness + 2.0 * cushion());
    }
    if kind == BOX {
        return touch_box(shape, point);
    }
    let normal = direction_or(shape.b.xyz, vec3f(0.0, 1.0, 0.0));
    return Touch(normal, dot(point - shape.a.xyz, normal), 0.0, vec3f(0.0));
}

// How far the collider's surface near `point` moves in one substep.
fn surface_motion(collider: LocalCollider, shape: Shape, near: Touch, point: vec3f) -> vec3f {
    let along = near.along;
    let slide = mix(collider.end.a.xyz - collider.start.a.xyz, collider.end.b.xyz - collider.start.b.xyz, along);
    return (slide + near.motion + cross(collider.spin, point - mix(shape.a.xyz, shape.b.xyz, along)))
        / f32(cloth.substeps);
}

// How deep something can go before the nearest way out is on another side, m.
fn half_width(collider: LocalCollider) -> f32 {
    let end = collider.end;
    var width = select(FAR, min(end.b.x, min(end.b.y, end.b.z)), collider.kind == BOX);
    width = select(width, THINNEST_MESH, is_mesh(collider.kind));
    return select(min(end.a.w, end.b.w), width, is_non_capsule(collider.kind)) + cloth.collision.thickness;
}

// The shape once a transform has taken its `a` and `b`, as points, to the given places.
fn placed_shape(
    kind: u32, shape: Shape, a: vec3f, b_as_point: vec3f, scale: vec2f, turn: vec4f, at_start: bool,
) -> Shape {
    var b = b_as_point;
    if kind == BOX {
        b = shape.b.xyz * abs(scale.x);
    } else if kind == PLANE {
        b = rotate(turn, shape.b.xyz * sign(scale.x));
    }
    if kind == MESH {
        return Shape(vec4f(a, shape.a.w * scale.x), vec4f(shape.b.xyz, f32(!at_start)), compose(turn, shape.rotation));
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
