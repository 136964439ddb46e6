// The signed distance to a collider mesh: the least over its shells, so that parts which overlap act as one solid.

// Of two triangles that are equally near, the one that the point is more squarely above or below knows the side.
const SQUARENESS_BONUS = 0.02;
// Metres. Farther than this outside a shell's box, a point is not inside it, whichever way the shell faces.
const OPEN_SHELL_DEPTH = 0.03;

struct ClosestPoint {
    // The squared distance, a little more where the point is off to the side.
    cost: f32,
    offset: vec3f,
    normal: vec3f,
    motion: vec3f,
    // On the rim of an open shell there is no inside.
    on_rim: bool,
}

fn box_offset(at: u32, point: vec3f) -> vec3f {
    return point - min(max(point, mesh_point(at)), mesh_point(at + 1u));
}

fn squared_gap(at: u32, point: vec3f) -> f32 {
    let offset = box_offset(at, point);
    return dot(offset, offset);
}

// A triangle is three vertices, and bits for those of its corners, then of the sides facing them, that are on a rim.
fn try_triangle(closest: ptr<function, ClosestPoint>, mesh: u32, header: vec4u, triangle: vec4u, point: vec3f,
    time: f32) {
    let at = vec3u(mesh_vertex_at(mesh, header, triangle.x), mesh_vertex_at(mesh, header, triangle.y),
        mesh_vertex_at(mesh, header, triangle.z));
    let start = mat3x3f(mesh_point(at.x), mesh_point(at.y), mesh_point(at.z));
    let motion = mat3x3f(mesh_point(at.x + 1u), mesh_point(at.y + 1u), mesh_point(at.z + 1u)) - start;
    let corners = start - mat3x3f(point, point, point) + motion * time;
    let normal = direction_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3f(0.0));
    let weights = nearest_weights(corners, normal);
    let offset = -(corners * weights);
    let height = dot(offset, normal);
    let cost = dot(offset, offset) * (1.0 + SQUARENESS_BONUS) - height * height * SQUARENESS_BONUS;
    if cost < (*closest).cost {
        let at_corner = (weights == vec3f(1.0)) & ((vec3u(triangle.w) & vec3u(1u, 2u, 4u)) != vec3u(0u));
        let on_side = (weights == vec3f(0.0)) & ((vec3u(triangle.w) & vec3u(8u, 16u, 32u)) != vec3u(0u));
        *closest = ClosestPoint(cost, offset, normal, motion * weights, any(at_corner | on_side));
    }
}

// Nearer child first, with no stack: each bit of `trail` says that the sibling at its level is still to come.
fn nearest_on_shell(mesh: u32, header: vec4u, shell: vec4u, point: vec3f, time: f32, within: f32) -> ClosestPoint {
    var closest = ClosestPoint(within * within, vec3f(FAR), vec3f(0.0), vec3f(0.0), true);
    let nodes = mesh + shell.x;
    var node = 1u;
    var trail = 0u;
    loop {
        let promising = squared_gap(nodes + 2u * node, point) < closest.cost;
        if promising && node < shell.y {
            node = 2u * node + u32(squared_gap(nodes + 4u * node + 2u, point) < squared_gap(nodes + 4u * node, point));
            trail = 2u * trail + 1u;
            continue;
        }
        let first = LEAF_SIZE * (node - shell.y);
        for (var index = first; promising && index < min(first + LEAF_SIZE, shell.w); index++) {
            try_triangle(&closest, mesh, header, meshes[mesh + shell.z + index], point, time);
        }
        if trail == 0u {
            break;
        }
        let climb = countTrailingZeros(trail);
        node = (node >> climb) ^ 1u;
        trail = (trail >> climb) ^ 1u;
    }
    return closest;
}

// In the mesh's own space, where `scale` is the metres in a unit.
fn search_mesh(mesh: u32, point: vec3f, time: f32, scale: f32, horizon: f32) -> Touch {
    let header = meshes[mesh + MESH_HEADER];
    var best = Touch(vec3f(0.0, 1.0, 0.0), horizon / abs(scale), 0.0, vec3f(0.0));
    for (var index = 0u; index < header.x; index++) {
        let shell = meshes[mesh + MESH_SHELLS + index];
        let outside = length(box_offset(mesh + shell.x + 2u, point));
        // An open shell can have its inside beyond its box, as a floor does. Its first node says so.
        let may_be_inside = outside * abs(scale) <= OPEN_SHELL_DEPTH * f32(meshes[mesh + shell.x].x);
        if may_be_inside || outside < best.distance {
            let closest = nearest_on_shell(mesh, header, shell, point, time,
                select(best.distance, FAR, may_be_inside));
            let side = select(1.0, -1.0, may_be_inside && !closest.on_rim && dot(closest.offset, closest.normal) < 0.0);
            if side * length(closest.offset) < best.distance {
                // Right on the surface, the offset's direction is rounding noise.
                let normal = direction_or(closest.offset * side + closest.normal * 1e-7, best.normal);
                best = Touch(normal, side * length(closest.offset), 0.0, closest.motion);
            }
        }
    }
    return best;
}

// Where in `scratch` the point in hand keeps its last search: the point and the mesh, the normal and the distance, and
// the surface's motion and the time.
var<private> own_cache_at: u32 = NO_CACHE;
const NO_CACHE = 0xffffffffu;
// The tangent plane that a search found serves within this share of the thickness, so it cannot lead inside.
const CACHE_REACH = 0.3;

// The shape's `a` is the mesh's origin and scale. Its `b` is where the mesh is in `meshes`, and in `w` the time.
// Distances past `horizon` come back as that.
fn touch_mesh(shape: Shape, world: vec3f, horizon: f32) -> Touch {
    let mesh = u32(shape.b.x);
    let rotation = normalize(shape.rotation);
    let scale = shape.a.w;
    let point = rotate(conjugate(rotation), world - shape.a.xyz) / scale;
    var best: Touch;
    var known = false;
    if own_cache_at != NO_CACHE {
        let plane = bitcast<vec4f>(scratch[own_cache_at + 1u]);
        let motion = bitcast<vec4f>(scratch[own_cache_at + 2u]);
        let since = point - vector_in(scratch[own_cache_at]) - motion.xyz * (shape.b.w - motion.w);
        best = Touch(plane.xyz, plane.w + dot(plane.xyz, since), 0.0, motion.xyz);
        // Another part of a deforming mesh may be on its way.
        let closing = bitcast<f32>(meshes[mesh + MESH_BOUNDS].w) * abs(shape.b.w - motion.w);
        known =
            scratch[own_cache_at].w == mesh
            && (length(since) + 0.25 * closing) * abs(scale) < CACHE_REACH * cloth.collision.thickness;
    }
    if !known {
        best = search_mesh(mesh, point, shape.b.w, scale, horizon);
        if own_cache_at != NO_CACHE {
            scratch[own_cache_at] = words_of(point, mesh);
            scratch[own_cache_at + 1u] = bitcast<vec4u>(vec4f(best.normal, best.distance));
            scratch[own_cache_at + 2u] = bitcast<vec4u>(vec4f(best.motion, shape.b.w));
        }
    }
    return Touch(rotate(rotation, best.normal * sign(scale)), best.distance * abs(scale), 0.0,
        rotate(rotation, best.motion * scale));
}
