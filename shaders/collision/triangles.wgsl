// Keeps colliders from passing between particles: virtual particles on each triangle, and sweeps of its sides against
// fast capsules. Triangles of one colour share no particle. The schedule supplies `load_work`, `store_work` and
// `particle_in`.

// m/s. An overlap that a virtual particle starts with is undone no faster than this.
const RELIEF_SPEED = 0.5;
// No point of a triangle is farther from every corner than this share of its longest side.
const CORNER_REACH = 0.58;
const MOST_SLICES = 16.0;

struct Triangle {
    // A corner in each column.
    start: mat3x3f,
    moved: mat3x3f,
    inverse_masses: vec3f,
}

// Moves the point at `weights` by `push`. A pinned corner counts as free here, or it would lever the others far out.
fn push_point(triangle: ptr<function, Triangle>, weights: vec3f, push: vec3f) {
    let inverse_masses = (*triangle).inverse_masses;
    let lightest = max(inverse_masses.x, max(inverse_masses.y, inverse_masses.z));
    let assumed = select(inverse_masses, vec3f(lightest), inverse_masses == vec3f(0.0));
    let shares = weights * inverse_masses / dot(weights * weights, assumed);
    (*triangle).moved += mat3x3f(push * shares.x, push * shares.y, push * shares.z);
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
fn sweep_side(triangle: ptr<function, Triangle>, first: vec3f, second: vec3f, collider: LocalCollider, substep: u32,
    slices: u32) {
    let free = (*triangle).moved;
    for (var slice = 1u; slice <= slices; slice++) {
        let within = f32(slice) / f32(slices);
        let corners = (*triangle).start + (*triangle).moved - free * (1.0 - within);
        let shape = shape_at(collider, time_in(substep, within));
        let weights = mix(first, second, closest_on_side(corners * first, corners * (second - first), shape));
        let near = touch_capsule(shape, corners * weights);
        push_point(triangle, weights, near.normal * max(cloth.collision.thickness - near.distance, 0.0));
    }
}

fn longest_column(columns: mat3x3f) -> f32 {
    return sqrt(max(dot(columns[0], columns[0]), max(dot(columns[1], columns[1]), dot(columns[2], columns[2]))));
}

fn offsets(columns: mat3x3f, point: vec3f) -> mat3x3f {
    return columns - mat3x3f(point, point, point);
}

// The point of side 0, 1 or 2 that is nearest to the axis; then the points of the face that are nearest to its ends.
fn nearest_to_capsule(triangle: Triangle, shape: Shape, which: u32) -> vec3f {
    let corners = triangle.start + triangle.moved;
    let first = vec3f(vec3u(which) == vec3u(0u, 1u, 2u));
    let on_side = mix(first, first.zxy, closest_on_side(corners * first, corners * (first.zxy - first), shape));
    let normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let on_face = nearest_weights(offsets(corners, select(shape.a.xyz, shape.b.xyz, which == 4u)), normal);
    return select(on_face, on_side, which < 3u);
}

fn push_virtual_particle(triangle: ptr<function, Triangle>, weights: vec3f, collider: LocalCollider, contact: Contact) {
    if contact.gap < 0.0 {
        let depth = min(-contact.gap, fresh_depth(contact) + RELIEF_SPEED * cloth.substep_dt);
        push_point(triangle, weights, contact.normal * depth + friction(collider, contact));
    }
}

fn meet_collider(triangle: ptr<function, Triangle>, collider: LocalCollider, substep: u32) {
    let third = vec3f(1.0 / 3.0);
    let centre = contact_at(collider, (*triangle).start * third, (*triangle).moved * third, substep, 1.0);
    // Each look at a mesh is a search, so the centre alone stands for the pattern.
    if is_mesh(collider.kind) {
        if VIRTUAL {
            push_virtual_particle(triangle, third, collider, centre);
        }
        return;
    }
    let ends = (*triangle).start + (*triangle).moved;
    let edges = offsets(ends, ends * third);
    let travel = longest_column(offsets((*triangle).moved, (*triangle).moved * third - centre.relative));
    let fast = CONTINUOUS && travel > SWEEP_SHARE * half_width(collider);
    // The shape is convex, so a triangle wholly above the tangent plane under its centre is clear of it.
    let heights = centre.normal * edges + centre.gap;
    let near = min(heights.x, min(heights.y, heights.z)) < select(0.0, travel, fast)
        && !(NON_CAPSULE && collider.kind == PLANE);
    if VIRTUAL {
        for (var k = 0u; k < select(0u, cloth.inputs.pattern_count, near); k++) {
            let weights = vector_in(inputs[cloth.inputs.pattern_at + k]);
            let contact = find_contact(collider, (*triangle).start * weights, (*triangle).moved * weights, substep);
            push_virtual_particle(triangle, weights, collider, contact);
        }
    }
    // A bone cloth's triangles are as wide as a limb, so the points nearest to a capsule collide too.
    for (var k = 0u; BONES && k < select(0u, 5u, near && !is_non_capsule(collider.kind)); k++) {
        let weights = nearest_to_capsule(*triangle, shape_at(collider, time_in(substep, 1.0)), k);
        let contact = find_contact(collider, (*triangle).start * weights, (*triangle).moved * weights, substep);
        push_virtual_particle(triangle, weights, collider, contact);
    }
    if CONTINUOUS {
        let is_bar = !is_non_capsule(collider.kind) && any(collider.end.a.xyz != collider.end.b.xyz);
        let slices = u32(min(ceil(2.0 * travel / max(half_width(collider), 1e-9)), MOST_SLICES));
        var corner = vec3f(1.0, 0.0, 0.0);
        for (var k = 0u; k < select(0u, 3u, near && fast && is_bar); k++) {
            sweep_side(triangle, corner, corner.zxy, collider, substep, slices);
            corner = corner.zxy;
        }
    }
}

// The first collider from `index` on whose bit is set.
fn next_collider(nearby: u32, index: u32) -> u32 {
    return index + countTrailingZeros((nearby | (nearby << 16u)) >> (index % 16u));
}

// The push is also summed apart, since it is no part of the particle's carry.
fn push_corner(corner: u32, work: vec4f, moved: vec3f) {
    store_work(corner, vec4f(moved, work.w));
    if CARRIED && any(moved != work.xyz) {
        let at = cloth.regions.triangle_pushes_at + particle_in(corner);
        scratch[at] = words_of(vector_in(scratch[at]) + (moved - work.xyz), 0u);
    }
}

fn solve_triangle(corners: vec3u, substep: u32) {
    let work = mat3x4f(load_work(corners.x), load_work(corners.y), load_work(corners.z));
    let a = state[position_at(particle_in(corners.x))];
    let b = state[position_at(particle_in(corners.y))];
    let c = state[position_at(particle_in(corners.z))];
    let start = mat3x3f(vector_in(a), vector_in(b), vector_in(c));
    let free = mat3x3f(work[0].xyz, work[1].xyz, work[2].xyz);
    var triangle = Triangle(start, free, vec3f(work[0].w, work[1].w, work[2].w));
    let reach = CORNER_REACH * longest_column(start - mat3x3f(start[1], start[2], start[0])) + longest_column(free)
        + status.collider_travel;
    let close = vec3f(clearance_in(a.w), clearance_in(b.w), clearance_in(c.w)) < vec3f(reach);
    let known = select(vec3u(0u), vec3u(a.w, b.w, c.w), close);
    let nearby = select(known.x | known.y | known.z, EVERY_COLLIDER, reach > cushion()) & EVERY_COLLIDER;
    let near = any(close) && nearby != 0u && any(triangle.inverse_masses > vec3f(0.0));
    let thickest = cloth.collision.thickness;
    if BONES {
        let first = bone_particle_of(particle_in(corners.x)).radius + bone_particle_of(particle_in(corners.y)).radius;
        cloth.collision.thickness +=
            (first + bone_particle_of(particle_in(corners.z)).radius) * abs(cloth.motion.scale) / 3.0;
    }
    for (var index = next_collider(nearby, 0u); index < select(0u, status.near_count, near);
        index = next_collider(nearby, index + 1u)) {
        let collider = load_collider(index);
        let before = triangle.moved;
        meet_collider(&triangle, collider, substep);
        for (var corner = 0u; FORCES && corner < 3u; corner++) {
            add_force(collider, start[corner] + triangle.moved[corner], triangle.moved[corner] - before[corner],
                triangle.inverse_masses[corner]);
        }
    }
    cloth.collision.thickness = thickest;
    if near {
        push_corner(corners.x, work[0], triangle.moved[0]);
        push_corner(corners.y, work[1], triangle.moved[1]);
        push_corner(corners.z, work[2], triangle.moved[2]);
    }
}
