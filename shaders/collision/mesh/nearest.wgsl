// The signed distance to a collider mesh: the least over its shells, so that parts which overlap act as one solid.

// Of two triangles that are equally near, the one that the point is more squarely above or below knows the side.
const SQUARENESS_BONUS = 0.02;
// Metres. Farther than this outside a shell's box, a point is not inside it, whichever way the shell faces.
const OPEN_SHELL_DEPTH = 0.03;
// A triangle rises above a floor if a corner does so by this share of its distance.
const LEAST_RISE = 0.03;
const NO_FLOOR = vec4f(0.0);

struct MeshQuery {
    point: vec3f,
    time: f32,
    // Metres. Looks this far, and farther by as much as each shell moves in this share of the step.
    reach: f32,
    share: f32,
    // A normal and the point's height. If there is one, only what rises above it and faces the point counts.
    floor: vec4f,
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
}

fn nothing_within(distance: f32) -> MeshTouch {
    return MeshTouch(vec3f(0.0), distance, vec3f(0.0), 0u);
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

fn squared_gap(at: u32, query: MeshQuery) -> f32 {
    let low = mix(mesh_point(at), mesh_point(at + 2u), query.time) - query.point;
    let high = mix(mesh_point(at + 1u), mesh_point(at + 3u), query.time) - query.point;
    let outside = max(max(low, -high), vec3f(0.0));
    let top = dot(max(low * query.floor.xyz, high * query.floor.xyz), vec3f(1.0)) + query.floor.w;
    return select(dot(outside, outside), FAR * FAR, top < 0.0);
}

// A triangle is three vertices, and bits for those of its corners, then of the sides facing them, that are on a rim.
fn mesh_corners(mesh: u32, triangle_at: u32, at_end: u32) -> mat3x3f {
    let header = meshes[mesh + MESH_HEADER];
    let triangle = meshes[triangle_at];
    return mat3x3f(mesh_point(mesh_vertex_at(mesh, header, triangle.x) + at_end),
        mesh_point(mesh_vertex_at(mesh, header, triangle.y) + at_end),
        mesh_point(mesh_vertex_at(mesh, header, triangle.z) + at_end));
}

// From the point.
fn corners_seen(mesh: u32, triangle_at: u32, query: MeshQuery) -> mat3x3f {
    let start = mesh_corners(mesh, triangle_at, 0u);
    return start - mat3x3f(query.point, query.point, query.point)
        + (mesh_corners(mesh, triangle_at, 1u) - start) * query.time;
}

fn face_normal(corners: mat3x3f) -> vec3f {
    return direction_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0.0));
}

fn try_triangle(closest: ptr<function, ClosestPoint>, mesh: u32, triangle_at: u32, query: MeshQuery) {
    let corners = corners_seen(mesh, triangle_at, query);
    let rises = query.floor.xyz * corners + query.floor.w;
    if has_floor(query) && max(rises.x, max(rises.y, rises.z)) <= LEAST_RISE * length(corners[0]) {
        return;
    }
    let normal = face_normal(corners);
    let offset = -(corners * nearest_weights(corners, normal));
    let height = dot(offset, normal);
    let cost = dot(offset, offset) * (1.0 + SQUARENESS_BONUS) - height * height * SQUARENESS_BONUS;
    if cost < (*closest).cost && (!has_floor(query) || height > 0.5 * length(offset)) {
        *closest = ClosestPoint(cost, triangle_at);
    }
}

// Nearer child first, with no stack: each bit of `trail` says that the sibling at its level is still to come.
fn nearest_on_shell(mesh: u32, shell: vec4u, query: MeshQuery, root_gap: f32, within: f32) -> ClosestPoint {
    var closest = ClosestPoint(within * within, 0u);
    var node = 1u;
    var trail = 0u;
    var gap = root_gap;
    loop {
        while gap < closest.cost && node < shell.y {
            let left = squared_gap(mesh_node_at(mesh, shell, 2u * node), query);
            let right = squared_gap(mesh_node_at(mesh, shell, 2u * node + 1u), query);
            node = 2u * node + u32(right < left);
            trail = 2u * trail + u32(max(left, right) < closest.cost);
            gap = min(left, right);
        }
        let first = LEAF_SIZE * (node - shell.y);
        let end = select(0u, min(first + LEAF_SIZE, shell.w), gap < closest.cost);
        for (var index = first; index < end; index++) {
            try_triangle(&closest, mesh, mesh + shell.z + index, query);
        }
        if trail == 0u {
            break;
        }
        let climb = countTrailingZeros(trail);
        node = (node >> climb) ^ 1u;
        trail = (trail >> climb) ^ 1u;
        gap = squared_gap(mesh_node_at(mesh, shell, node), query);
    }
    return closest;
}

fn touch_triangle(mesh: u32, triangle_at: u32, query: MeshQuery, may_be_inside: bool) -> MeshTouch {
    let corners = corners_seen(mesh, triangle_at, query);
    let normal = face_normal(corners);
    let weights = nearest_weights(corners, normal);
    let offset = -(corners * weights);
    let motion = (mesh_corners(mesh, triangle_at, 1u) - mesh_corners(mesh, triangle_at, 0u)) * weights;
    if has_floor(query) {
        return MeshTouch(normal, dot(offset, normal), motion, 0u);
    }
    // On the rim of an open shell there is no inside.
    let rims = vec3u(meshes[triangle_at].w);
    let at_corner = (weights == vec3f(1.0)) & ((rims & vec3u(1u, 2u, 4u)) != vec3u(0u));
    let on_side = (weights == vec3f(0.0)) & ((rims & vec3u(8u, 16u, 32u)) != vec3u(0u));
    let side = select(1.0, -1.0, may_be_inside && !any(at_corner | on_side) && dot(offset, normal) < 0.0);
    // Right on the surface, the offset's direction is rounding noise.
    return MeshTouch(direction_or(offset * side + normal * 1e-7, normal), side * length(offset), motion, 0u);
}

// Replaces `best` by any part of this collider that is nearer. Its shape's `a` is the mesh's origin and scale, and its
// `b` is where the mesh is in `meshes`.
fn search_mesh(best: ptr<function, MeshTouch>, collider: u32, asked: MeshQuery) {
    let shape = shape_at(collider, asked.time);
    let mesh = u32(shape.b.x);
    let rotation = normalize(shape.rotation);
    let scale = shape.a.w;
    let size = abs(scale);
    let rigid_travel = max(travel_of(collider) - mesh_travel(mesh + MESH_BOUNDS) * size, 0.0);
    let query = MeshQuery(rotate(conjugate(rotation), asked.point - shape.a.xyz) / scale, asked.time,
        (asked.reach + rigid_travel * asked.share) / size, asked.share,
        vec4f(rotate(conjugate(rotation), asked.floor.xyz) * sign(scale), asked.floor.w / size), asked.is_lost);
    var found = nothing_within((*best).distance / size);
    for (var index = 0u; index < meshes[mesh + MESH_HEADER].x; index++) {
        let shell = meshes[mesh + MESH_SHELLS + index];
        let gap = squared_gap(mesh_node_at(mesh, shell, 1u), query);
        // An open shell can have its inside beyond its box, as a floor does.
        let may_be_inside = sqrt(gap) * size <= OPEN_SHELL_DEPTH * f32(meshes[mesh + shell.x].x) && !has_floor(query);
        var within = query.reach + mesh_travel(mesh_node_at(mesh, shell, 1u)) * query.share;
        within = select(clamp(found.distance, 0.0, within), select(within, FAR, query.is_lost), may_be_inside);
        if gap < within * within {
            let closest = nearest_on_shell(mesh, shell, query, gap, within);
            if closest.triangle_at != 0u {
                let near = touch_triangle(mesh, closest.triangle_at, query, may_be_inside);
                if near.distance < found.distance {
                    found = near;
                }
            }
        }
    }
    if any(found.normal != vec3f(0.0)) {
        let normal = rotate(rotation, found.normal * sign(scale));
        let rigid = surface_motion(collider, asked.time, 0.0, asked.point - normal * (found.distance * size));
        *best = MeshTouch(normal, found.distance * size, rigid + rotate(rotation, found.motion * scale), collider);
    }
}
