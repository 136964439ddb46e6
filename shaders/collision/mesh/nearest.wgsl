// The signed distance to a collider mesh: the least over its shells, so that parts which overlap act as one solid.

// Of two triangles that are equally near, the one that the point is more squarely above or below knows the side.
const SQUARENESS_BONUS = 0.02;
// Metres. Farther than this outside a shell's box, a point is not inside it, whichever way the shell faces.
const OPEN_SHELL_DEPTH = 0.03;
// A triangle rises above a floor if a corner does so by this share of its distance.
const LEAST_RISE = 0.03;
// A point whose offset is this square to a face, as a cosine, takes the face's own plane.
const OVER_FACE = 0.9;
const NO_FLOOR = vec4f(0.0);

struct MeshQuery {
    point: vec3f,
    time: f32,
    // Metres. Looks this far, and farther by as much as each shell moves in this share of the step.
    reach: f32,
    share: f32,
    // A normal and the point's height. If there is one, only what rises above it and faces the point counts.
    floor: vec4f,
    // The triangle that the floor touches, and its collider.
    floor_on: vec2u,
    // Whether the point may be deeper inside than the reach.
    is_lost: bool,
}

struct MeshTouch {
    // Zero if nothing was found.
    normal: vec3f,
    // Negative inside, m.
    distance: f32,
    // Of the nearest part, in the whole step.
    motion: vec3f,
    collider: u32,
    triangle_at: u32,
    // The farthest that any shell which was within reach moves in the step, m.
    travel: f32,
}

fn nothing_within(distance: f32) -> MeshTouch {
    return MeshTouch(vec3f(0.0), distance, vec3f(0.0), 0u, 0u, 0.0);
}

// In the mesh's own space, as is the query from here on.
struct ClosestPoint {
    // The squared distance, a little more where the point is off to the side.
    cost: f32,
    // Where its triangle is; 0 if there is none.
    triangle_at: u32,
}

fn has_floor(query: MeshQuery) -> bool {
    return any(query.floor.xyz != vec3f(0.0));
}

// `point` is from the boxes' origin.
fn squared_gap(at: u32, point: vec3f, query: MeshQuery) -> f32 {
    var box = mesh_box(at);
    if query.time > 0.0 {
        box += (mesh_box(at + 1u) - box) * query.time;
    }
    let low = box[0] - point;
    let high = box[1] - point;
    let outside = max(max(low, -high), vec3f(0.0));
    let top = dot(max(low * query.floor.xyz, high * query.floor.xyz), vec3f(1.0)) + query.floor.w;
    return select(dot(outside, outside), FAR * FAR, top < 0.0);
}

fn mesh_corners(mesh: u32, header: vec4u, triangle: vec4u, at_end: u32) -> mat3x3f {
    return mat3x3f(mesh_point(mesh_vertex_at(mesh, header, triangle.x) + at_end),
        mesh_point(mesh_vertex_at(mesh, header, triangle.y) + at_end),
        mesh_point(mesh_vertex_at(mesh, header, triangle.z) + at_end));
}

// From the point.
fn corners_seen(mesh: u32, header: vec4u, triangle: vec4u, query: MeshQuery) -> mat3x3f {
    var corners = mesh_corners(mesh, header, triangle, 0u);
    if query.time > 0.0 {
        corners += (mesh_corners(mesh, header, triangle, 1u) - corners) * query.time;
    }
    return corners - mat3x3f(query.point, query.point, query.point);
}

fn cost_of(offset: vec3f, height: f32) -> f32 {
    return dot(offset, offset) * (1.0 + SQUARENESS_BONUS) - height * height * SQUARENESS_BONUS;
}

fn face_normal(corners: mat3x3f) -> vec3f {
    return direction_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0.0));
}

fn try_triangle(closest: ptr<function, ClosestPoint>, mesh: u32, header: vec4u, triangle_at: u32, query: MeshQuery) {
    let corners = corners_seen(mesh, header, meshes[triangle_at], query);
    let rises = query.floor.xyz * corners + query.floor.w;
    if has_floor(query) && max(rises.x, max(rises.y, rises.z)) <= LEAST_RISE * length(corners[0]) {
        return;
    }
    let normal = face_normal(corners);
    let offset = -(corners * nearest_weights(corners, normal));
    let height = dot(offset, normal);
    let cost = cost_of(offset, height);
    if cost < (*closest).cost && (!has_floor(query) || height > 0.5 * length(offset)) {
        *closest = ClosestPoint(cost, triangle_at);
    }
}

// Nearer child first, with no stack: each bit of `trail` says that the sibling at its level is still to come.
fn nearest_on_shell(mesh: u32, shell: vec4u, query: MeshQuery, point: vec3f, root_gap: f32, within: f32)
    -> ClosestPoint {
    let header = meshes[mesh + MESH_HEADER];
    var closest = ClosestPoint(within * within, 0u);
    var node = 1u;
    var trail = 0u;
    var gap = root_gap;
    loop {
        while gap < closest.cost && node < shell.y {
            let left = squared_gap(mesh_node_at(mesh, shell, 2u * node), point, query);
            let right = squared_gap(mesh_node_at(mesh, shell, 2u * node + 1u), point, query);
            node = 2u * node + u32(right < left);
            trail = 2u * trail + u32(max(left, right) < closest.cost);
            gap = min(left, right);
        }
        let first = LEAF_SIZE * (node - shell.y);
        let end = select(0u, min(first + LEAF_SIZE, shell.w), gap < closest.cost);
        for (var index = first; index < end; index++) {
            try_triangle(&closest, mesh, header, mesh_triangle_at(mesh, shell, index), query);
        }
        if trail == 0u {
            break;
        }
        let climb = countTrailingZeros(trail);
        node = (node >> climb) ^ 1u;
        trail = (trail >> climb) ^ 1u;
        gap = squared_gap(mesh_node_at(mesh, shell, node), point, query);
    }
    return closest;
}

fn touch_triangle(mesh: u32, triangle_at: u32, query: MeshQuery, may_be_inside: bool) -> MeshTouch {
    let header = meshes[mesh + MESH_HEADER];
    let triangle = meshes[triangle_at];
    let start = mesh_corners(mesh, header, triangle, 0u);
    let motion = mesh_corners(mesh, header, triangle, 1u) - start;
    let corners = start + motion * query.time - mat3x3f(query.point, query.point, query.point);
    let normal = face_normal(corners);
    let weights = nearest_weights(corners, normal);
    let offset = -(corners * weights);
    let height = dot(offset, normal);
    // On the rim of an open shell there is no inside.
    let rims = vec3u(triangle.w);
    let at_corner = (weights == vec3f(1.0)) & ((rims & vec3u(1u, 2u, 4u)) != vec3u(0u));
    let on_side = (weights == vec3f(0.0)) & ((rims & vec3u(8u, 16u, 32u)) != vec3u(0u));
    let side = select(1.0, -1.0, may_be_inside && !any(at_corner | on_side) && height < 0.0);
    // Right on the surface, the offset's direction is rounding noise.
    let away = direction_or(offset * side + normal * 1e-7, normal);
    let facing = dot(away, normal);
    let outward = select(away, normal * sign(facing), abs(facing) > OVER_FACE || has_floor(query));
    return MeshTouch(outward, dot(offset, outward), motion * weights, 0u, triangle_at, 0.0);
}

// A collider's shape has the mesh's origin and scale in `a`, and where it is in `meshes` in `b`.
fn mesh_of(collider: u32) -> u32 {
    return u32(collider_part(collider, 3u).x);
}

fn into_mesh(shape: Shape, query: MeshQuery) -> MeshQuery {
    let back = conjugate(normalize(shape.rotation));
    let scale = shape.a.w;
    return MeshQuery(rotate(back, query.point - shape.a.xyz) / scale, query.time, query.reach / abs(scale), query.share,
        vec4f(rotate(back, query.floor.xyz) * sign(scale), query.floor.w / abs(scale)), query.floor_on,
        query.is_lost);
}

fn out_of_mesh(collider: u32, found: MeshTouch, asked: MeshQuery) -> MeshTouch {
    let shape = shape_at(collider, asked.time);
    let rotation = normalize(shape.rotation);
    let normal = rotate(rotation, found.normal * sign(shape.a.w));
    let distance = found.distance * abs(shape.a.w);
    let motion = surface_motion(collider, shape, 0.0, asked.point - normal * distance)
        + rotate(rotation, found.motion * shape.a.w);
    return MeshTouch(normal, distance, motion, collider, found.triangle_at, 0.0);
}

// Replaces `best` by any part of this collider that is nearer.
fn search_mesh(best: ptr<function, MeshTouch>, collider: u32, asked: MeshQuery) {
    let shape = shape_at(collider, asked.time);
    let mesh = mesh_of(collider);
    let size = abs(shape.a.w);
    let rigid_travel = max(travel_of(collider) / size - mesh_travel(mesh + MESH_BOUNDS), 0.0);
    let query = into_mesh(shape, asked);
    let point = clamp(query.point - box_origin(mesh), vec3f(-LARGEST_HALF), vec3f(LARGEST_HALF));
    var least = (*best).distance / size;
    var nearest_at = 0u;
    var is_solid = false;
    var most_travel = (*best).travel;
    for (var index = 0u; index < meshes[mesh + MESH_HEADER].x; index++) {
        let shell = meshes[mesh + MESH_SHELLS + index];
        let gap = squared_gap(mesh_node_at(mesh, shell, 1u), point, query);
        // An open shell can have its inside beyond its box, as a floor does.
        let may_be_inside = sqrt(gap) * size <= OPEN_SHELL_DEPTH * f32(meshes[mesh + shell.x].x) && !has_floor(query);
        let travel = rigid_travel + mesh_travel(mesh_node_at(mesh, shell, 1u));
        var within = query.reach + travel * query.share;
        // Nothing of a convex shell rises above its own tangent plane.
        let is_floor =
            query.floor_on.y == collider && query.floor_on.x - mesh_triangle_at(mesh, shell, 0u) < 2u * shell.w;
        within = select(within, 0.0, is_floor && meshes[mesh + shell.x].y != 0u);
        most_travel = max(most_travel, select(0.0, travel * size, gap < within * within));
        within = select(clamp(least, 0.0, within), select(within, FAR, query.is_lost), may_be_inside);
        if gap < within * within {
            let closest = nearest_on_shell(mesh, shell, query, point, gap, within);
            if closest.triangle_at != 0u {
                let distance = touch_triangle(mesh, closest.triangle_at, query, may_be_inside).distance;
                if distance < least {
                    least = distance;
                    nearest_at = closest.triangle_at;
                    is_solid = may_be_inside;
                }
            }
        }
    }
    if nearest_at != 0u {
        *best = out_of_mesh(collider, touch_triangle(mesh, nearest_at, query, is_solid), asked);
    }
    (*best).travel = most_travel;
}
