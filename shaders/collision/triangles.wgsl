// Keeps colliders from passing between particles: virtual particles on the exposed triangles, and sweeps of their sides
// against fast capsules. All are solved at once, and each particle keeps the farthest push that it gets in each
// direction, so their order does not matter. The schedule supplies `load_work` and `move_of`.

// m/s. An overlap that a virtual particle starts with is undone no faster than this.
const RELIEF_SPEED = 0.5;
// No point of a triangle is farther from every corner than this share of its longest side.
const CORNER_REACH = 0.58;
const MOST_SLICES = 16.0;
// A bone cloth's triangles are as wide as a limb, so this many points that are nearest to a capsule collide too.
const NEAREST_POINTS = 5u * u32(BONES);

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

fn push_virtual_particle(corners: vec3u, weights: vec3f, collider: u32, contact: Contact) {
    if contact.gap < 0.0 {
        let depth = min(-contact.gap, fresh_depth(contact) + RELIEF_SPEED * cloth.substep_dt);
        let push = contact.normal * depth + friction(collider, contact);
        let shares = corner_shares(corners, weights);
        push_particle(corners.x, push * shares.x, collider);
        push_particle(corners.y, push * shares.y, collider);
        push_particle(corners.z, push * shares.z, collider);
    }
}

// How far along the side its closest point to the capsule's axis is.
fn closest_on_side(start: vec3f, side: vec3f, shape: Shape) -> f32 {
    let axis = shape.b.xyz - shape.a.xyz;
    let offset = start - shape.a.xyz;
    let squares = max(vec2f(dot(side, side), dot(axis, axis)), vec2f(TINY));
    let both = dot(side, axis);
    let on_lines = (both * dot(axis, offset) - squares.y * dot(side, offset))
        / max(squares.x * squares.y - both * both, 1e-6 * squares.x * squares.y + TINY);
    let on_axis = saturate((both * saturate(on_lines) + dot(axis, offset)) / squares.y);
    return saturate((both * on_axis - dot(side, offset)) / squares.x);
}

// A side turns as it moves, so no one tangent plane can stand for the bar. It is walked through the substep in
// `slices`, each too short to cross the axis, and pushed out in each.
fn sweep_side(ends: vec2u, collider: u32, substep: u32, slices: f32) {
    var pushes = mat2x3f();
    for (var slice = 1.0; slice <= slices; slice += 1.0) {
        let first = position_of(ends.x) + move_of(ends.x) * (slice / slices) + pushes[0];
        let side = position_of(ends.y) + move_of(ends.y) * (slice / slices) + pushes[1] - first;
        let shape = shape_at(collider, time_in(substep, slice / slices));
        let along = closest_on_side(first, side, shape);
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

fn offsets(columns: mat3x3f, point: vec3f) -> mat3x3f {
    return columns - mat3x3f(point, point, point);
}

// The point of side 0, 1 or 2 that is nearest to the axis; then the points of the face that are nearest to its ends.
fn nearest_to_capsule(corners: mat3x3f, shape: Shape, which: u32) -> vec3f {
    if which < 3u {
        let first = vec3f(vec3u(which) == vec3u(0u, 1u, 2u));
        return mix(first, first.zxy, closest_on_side(corners * first, corners * (first.zxy - first), shape));
    }
    let normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    return nearest_weights(offsets(corners, select(shape.a.xyz, shape.b.xyz, which == 4u)), normal);
}

// Whether the corners' clearances leave room for any part of the triangle to touch in this substep.
fn may_touch(corners: vec3u) -> bool {
    let start = positions_of(corners);
    let moves = offsets(moves_of(corners), frame_move(1.0 / f32(cloth.substeps)));
    let reach = CORNER_REACH * longest_column(start - mat3x3f(start[1], start[2], start[0])) + longest_column(moves)
        + status.collider_travel;
    let clearances = vec3u(state[position_at(corners.x)].w, state[position_at(corners.y)].w,
        state[position_at(corners.z)].w);
    return any(bitcast<vec3f>(clearances) < vec3f(reach));
}

// Against one shape: the pattern's points, then the nearest ones, then the sides.
fn meet_shape(corners: vec3u, collider: u32, substep: u32) {
    let third = vec3f(1.0 / 3.0);
    let moves = moves_of(corners);
    let ends = positions_of(corners) + moves;
    let centre = contact_at(collider, path_of(corners, third), 0.0, substep, 1.0);
    let travel = longest_column(offsets(moves, moves * third - centre.relative));
    let is_fast = CONTINUOUS && travel > SWEEP_SHARE * half_width(collider);
    // The shape is convex, so a triangle wholly above the tangent plane under its centre is clear of it.
    let heights = centre.normal * offsets(ends, ends * third) + centre.gap;
    if min(heights.x, min(heights.y, heights.z)) >= select(0.0, travel, is_fast) {
        return;
    }
    let pattern_count = select(0u, cloth.inputs.pattern_count, VIRTUAL);
    for (var point = 0u; point < pattern_count + select(0u, NEAREST_POINTS, is_capsule(collider)); point++) {
        var weights = pattern_weights(point);
        if BONES && point >= pattern_count {
            weights = nearest_to_capsule(positions_of(corners) + moves_of(corners),
                shape_at(collider, time_in(substep, 1.0)), point - pattern_count);
        }
        push_virtual_particle(corners, weights, collider,
            find_contact(collider, path_of(corners, weights), 0.0, substep));
    }
    if CONTINUOUS {
        let is_bar = is_capsule(collider) && any(collider_part(collider, 2u).xyz != collider_part(collider, 3u).xyz);
        let slices = min(ceil(2.0 * travel / max(half_width(collider), 1e-9)), MOST_SLICES);
        var side = corners;
        for (var k = 0u; k < select(0u, 3u, is_fast && is_bar); k++) {
            sweep_side(side.xy, collider, substep, slices);
            side = side.yzx;
        }
    }
}

// The triangle is its corners and the mask of its colliders.
fn meet_shapes(triangle: vec4u, substep: u32) {
    let corners = triangle.xyz;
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
    cloth.collision.thickness = thickest;
}

fn meet_plane(plane: ContactPlane, substep: u32) {
    let corners = corners_of(plane.triangle);
    let weights = pattern_weights(plane.point);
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
