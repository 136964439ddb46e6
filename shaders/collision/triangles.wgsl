// Keeps colliders from passing between particles: virtual particles on the exposed triangles, and sweeps of their sides
// against fast capsules. All are solved at once, and each particle keeps the farthest push that it gets in each
// direction, so their order does not matter. The schedule supplies `load_work` and `move_of`.

// m/s. An overlap that a virtual particle starts with is undone no faster than this.
const RELIEF_SPEED = 0.5;
// No point of a triangle is farther from every corner than this share of its longest side.
const CORNER_REACH = 0.58;
const MOST_SLICES = 16.0;
// No point of a triangle is farther from its corners and the usual pattern than this share of its longest side.
const PATTERN_REACH = 0.2;
// A triangle's nearest points to a shape, which collide too where the shape is sharp or thin.
const NEAREST_TO_CAPSULE = 5u;
const NEAREST_TO_BOX = 4u;
// Of the spacing. A triangle that dips less than this under a box's tangent plane lies on a face.
const LEAST_TILT = 0.02;
// The mass scale at which a side in contact takes up half of its stretch.
const HALF_CURB_SCALE = 10.0;
// Of the spacing. A corner this near may be held off by a virtual particle.
const TOUCHING_SHARE = 0.25;

fn moves_of(corners: vec3u) -> mat3x3f {
    return mat3x3f(move_of(corners.x), move_of(corners.y), move_of(corners.z));
}

fn path_of(corners: vec3u, weights: vec3f) -> Path {
    return Path(positions_of(corners) * weights, moves_of(corners) * weights);
}

// The bits of a length sort as it does. Where forces are wanted, the lowest say whose push it is.
fn push_particle(particle: u32, push: vec3f, collider: u32) {
    var bits = bitcast<vec3u>(abs(push));
    if FORCES {
        bits = (bits & vec3u(0xffffff00u)) | vec3u(collider);
    }
    let at = triangle_push_at(particle) + select(vec3u(0u, 1u, 2u), vec3u(3u, 4u, 5u), push < vec3f(0.0));
    atomicMax(&counters[at.x], i32(bits.x));
    atomicMax(&counters[at.y], i32(bits.y));
    atomicMax(&counters[at.z], i32(bits.z));
    atomicStore(&counters[triangle_push_at(particle) + IS_PUSHED], 1);
}

// Of a push on the point at `weights`. A pinned corner counts as free here, or it would lever the others far out.
fn corner_shares(corners: vec3u, weights: vec3f) -> vec3f {
    let inverse_masses = vec3f(load_work(corners.x).w, load_work(corners.y).w, load_work(corners.z).w);
    let lightest = max(inverse_masses.x, max(inverse_masses.y, inverse_masses.z));
    let assumed = select(inverse_masses, vec3f(lightest), inverse_masses == vec3f(0.0));
    return weights * inverse_masses / max(dot(weights * weights, assumed), TINY);
}

fn clearances_of(corners: vec3u) -> vec3f {
    return bitcast<vec3f>(vec3u(state[position_at(corners.x)].w, state[position_at(corners.y)].w,
        state[position_at(corners.z)].w));
}

fn push_virtual_particle(corners: vec3u, weights: vec3f, collider: u32, contact: Contact) {
    if contact.gap < 0.0 {
        // A triangle that is deep inside goes where its corners take it.
        if is_deep(-contact.gap - fresh_depth(contact)) {
            let clearances = clearances_of(corners);
            if is_deep(-min(clearances.x, min(clearances.y, clearances.z))) {
                return;
            }
        }
        let depth = clamp(RELIEF_SPEED * cloth.substep_dt - dot(contact.normal, contact.relative), 0.0, -contact.gap);
        let push = contact.normal * depth + friction(collider, contact);
        let shares = corner_shares(corners, weights);
        push_particle(corners.x, push * shares.x, collider);
        push_particle(corners.y, push * shares.y, collider);
        push_particle(corners.z, push * shares.z, collider);
    }
}

// A side turns as it moves, so no one tangent plane can stand for the bar. It is walked through the substep in
// `slices`, each too short to cross the axis, and pushed out in each.
fn sweep_side(ends: vec2u, collider: u32, substep: u32, slices: f32) {
    var pushes = mat2x3f();
    for (var slice = 1.0; slice <= slices; slice += 1.0) {
        let first = position_of(ends.x) + move_of(ends.x) * (slice / slices) + pushes[0];
        let side = position_of(ends.y) + move_of(ends.y) * (slice / slices) + pushes[1] - first;
        let shape = shape_at(collider, time_in(substep, slice / slices));
        let along = closest_on_side(first, side, shape.a.xyz, shape.b.xyz);
        let near = touch_capsule(shape, first + side * along);
        let push = near.normal * max(cloth.collision.thickness - near.distance, 0.0);
        let shares = corner_shares(ends.xyy, vec3f(1.0 - along, along, 0.0));
        pushes += mat2x3f(push * shares.x, push * shares.y);
    }
    if any(pushes[0] + pushes[1] != vec3f(0.0)) {
        push_particle(ends.x, pushes[0], collider);
        push_particle(ends.y, pushes[1], collider);
    }
}

// The point of side 0, 1 or 2 that is nearest to the axis; then the points of the face that are nearest to its ends.
fn nearest_to_capsule(corners: mat3x3f, shape: Shape, which: u32) -> vec3f {
    if which < 3u {
        return nearest_on_side(corners, which, shape.a.xyz, shape.b.xyz);
    }
    return nearest_on_face(corners, select(shape.a.xyz, shape.b.xyz, which == 4u));
}

// The point of side 0, 1 or 2 that is nearest to the edges which meet at the box's nearest corner; then the point of
// the face that is nearest to that corner.
fn nearest_to_box(corners: mat3x3f, shape: Shape, which: u32) -> vec3f {
    let back = conjugate(normalize(shape.rotation));
    let local = mat3x3f(rotate(back, corners[0] - shape.a.xyz), rotate(back, corners[1] - shape.a.xyz),
        rotate(back, corners[2] - shape.a.xyz));
    let middle = local * select(0.5 - 0.5 * axis_of((which + 2u) % 3u), vec3f(1.0 / 3.0), which == 3u);
    let corner = select(-shape.b.xyz, shape.b.xyz, middle > vec3f(0.0));
    if which == 3u {
        return nearest_on_face(local, corner);
    }
    // The nearest edge runs the way in which the side is farthest within the box.
    let beyond = abs(middle) - shape.b.xyz;
    let along = axis_of(select(select(2u, 1u, beyond.y < beyond.z), 0u, beyond.x < min(beyond.y, beyond.z)));
    return nearest_on_side(local, which, corner, corner - 2.0 * corner * along);
}

// How many of those points collide, since the collider could reach in between the pattern's. `height` is how far the
// triangle's lowest corner is above the tangent plane under its centre.
fn nearest_count(collider: u32, corners: mat3x3f, height: f32) -> u32 {
    if BONES {
        return select(0u, NEAREST_TO_CAPSULE, is_capsule(collider));
    }
    if !COVERS {
        return 0u;
    }
    if !is_capsule(collider) {
        return select(0u, NEAREST_TO_BOX, height < -LEAST_TILT * cloth.spacing);
    }
    let reach = PATTERN_REACH * longest_column(corners - mat3x3f(corners[1], corners[2], corners[0]));
    let room = THICKNESS_BETWEEN * cloth.collision.thickness + UNSEEN_DEPTH;
    return select(0u, NEAREST_TO_CAPSULE, reach * reach > 2.0 * half_width(collider) * room);
}

// Whether the corners' clearances leave room for any part of the triangle to touch in this substep.
fn may_touch(corners: vec3u) -> bool {
    let start = positions_of(corners);
    let moves = offsets(moves_of(corners), frame_move(1.0 / f32(cloth.substeps)));
    let reach = CORNER_REACH * longest_column(start - mat3x3f(start[1], start[2], start[0])) + longest_column(moves)
        + status.collider_travel;
    return any(clearances_of(corners) < vec3f(reach));
}

// Against one shape: the sides, the pattern's points, and the nearest ones. In this order the fewest values stay live.
fn meet_shape(corners: vec3u, collider: u32, substep: u32) {
    let third = vec3f(1.0 / 3.0);
    let moves = moves_of(corners);
    let ends = positions_of(corners) + moves;
    let centre = contact_at(collider, path_of(corners, third), 0.0, substep, 1.0);
    let travel = longest_column(offsets(moves, moves * third - centre.relative));
    let is_fast = CONTINUOUS && travel > SWEEP_SHARE * half_width(collider);
    // The shape is convex, so a triangle wholly above the tangent plane under its centre is clear of it.
    let heights = centre.normal * offsets(ends, ends * third) + centre.gap;
    let height = min(heights.x, min(heights.y, heights.z));
    if height >= select(0.0, travel, is_fast) {
        return;
    }
    let pattern_count = select(0u, cloth.inputs.pattern_count, VIRTUAL);
    let point_count = pattern_count + nearest_count(collider, ends, height);
    if CONTINUOUS {
        let is_bar = is_capsule(collider) && any(collider_part(collider, 2u).xyz != collider_part(collider, 3u).xyz);
        let slices = min(ceil(2.0 * travel / max(half_width(collider), 1e-9)), MOST_SLICES);
        var side = corners;
        for (var k = 0u; k < select(0u, 3u, is_fast && is_bar); k++) {
            sweep_side(side.xy, collider, substep, slices);
            side = side.yzx;
        }
    }
    for (var point = 0u; point < point_count; point++) {
        var weights = pattern_weights(point);
        if (BONES || COVERS) && point >= pattern_count {
            let now = positions_of(corners) + moves_of(corners);
            let shape = shape_at(collider, time_in(substep, 1.0));
            if is_capsule(collider) {
                weights = nearest_to_capsule(now, shape, point - pattern_count);
            } else {
                weights = nearest_to_box(now, shape, point - pattern_count);
            }
        }
        push_virtual_particle(corners, weights, collider,
            find_contact(collider, path_of(corners, weights), 0.0, substep));
    }
}

// A heavy particle would pull its neighbours after it instead of giving way. Mass alone does little of that through
// forces that are carried, so each side that touches also takes up a share of its stretch.
fn curb_stretch(corners: vec3u, collider: u32) {
    let share = cloth.collision.mass_scale / (cloth.collision.mass_scale + HALF_CURB_SCALE);
    var side = corners;
    for (var k = 0u; k < 3u; k++) {
        let touches = clearances_of(side).xy < vec2f(TOUCHING_SHARE * cloth.spacing);
        let edge = (position_of(side.y) + move_of(side.y)) - (position_of(side.x) + move_of(side.x));
        let rest_length = distance(rest_position(side.x), rest_position(side.y)) * abs(cloth.motion.scale);
        let pull = shorten(edge, rest_length) * share;
        if any(touches) && any(pull != vec3f(0.0)) {
            let free = vec2f(vec2f(load_work(side.x).w, load_work(side.y).w) > vec2f(0.0));
            let parts = free * select(vec2f(0.5), vec2f(!touches), touches.x != touches.y);
            push_particle(side.x, -pull * parts.x, collider);
            push_particle(side.y, pull * parts.y, collider);
        }
        side = side.yzx;
    }
}

// The triangle is its corners and the mask of its colliders.
fn meet_shapes(triangle: vec4u, substep: u32) {
    let corners = triangle.xyz;
    if MIXED {
        take_triangle_mix(corners);
    }
    let thickest = cloth.collision.thickness;
    if BONES {
        let radii = bone_particle_of(corners.x).radius + bone_particle_of(corners.y).radius;
        cloth.collision.thickness += (radii + bone_particle_of(corners.z).radius) * abs(cloth.motion.scale) / 3.0;
    }
    let mask = select(0u, triangle.w, may_touch(corners));
    for (var collider = next_candidate(mask, 0u); collider < status.near_count;
        collider = next_candidate(mask, collider + 1u)) {
        if !is_mesh(collider) && kind_of(collider) != PLANE {
            meet_shape(corners, collider, substep);
        }
    }
    if CURBED && !BONES && mask != 0u {
        curb_stretch(corners, next_candidate(mask, 0u));
    }
    cloth.collision.thickness = thickest;
}

fn meet_plane(plane: ContactPlane, substep: u32) {
    let corners = corners_of(plane.triangle);
    let weights = unpack_weights(plane.point);
    if MIXED {
        take_triangle_mix(corners);
    }
    let contact =
        plane_contact(plane, path_of(corners, weights), THICKNESS_BETWEEN * cloth.collision.thickness, substep);
    push_virtual_particle(corners, weights, plane.collider, contact);
}

// The share of one of `stride` invocations.
fn push_triangles(first: u32, stride: u32, substep: u32) {
    if SHAPES {
        for (var item = first; item < exposed.triangles; item += stride) {
            meet_shapes(scratch[exposed_triangle_at(item)], substep);
        }
    }
    if MESHES && VIRTUAL {
        for (var item = first; item < exposed.points; item += stride) {
            meet_plane(load_plane(exposed_point_at(item)), substep);
        }
    }
}
