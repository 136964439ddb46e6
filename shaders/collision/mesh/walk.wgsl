// Follows the nearest point of a collider mesh as a point slides over it, which costs far less than a search.

// A walk ends where the point's offset is this square to a face, as a cosine.
const SQUARELY = 0.99;

struct Walked {
    touch: MeshTouch,
    // If not, the walk may have stopped short, or come to an edge or a rim.
    is_over_face: bool,
}

// Goes from the plane's triangle to its neighbours, while they bring the point nearer. Those round a vertex may not,
// and count as stalls.
fn walk_mesh(plane: ContactPlane, point: vec3f, time: f32, most_steps: u32, most_stalls: u32) -> Walked {
    let mesh = mesh_of(plane.collider);
    let header = meshes[mesh + MESH_HEADER];
    let asked = MeshQuery(point, time, 0.0, 0.0, vec4f(plane.normal, 0.0), vec2u(0u), false);
    let query = into_mesh(shape_at(plane.collider, time), asked);
    var at = plane.triangle;
    var last_at = at;
    var least = FAR;
    var stalls = 0u;
    // An open shell holds from both sides. This is near 1 in front of it, and near -1 behind.
    var side = 0.0;
    var best: Walked;
    for (var step = 0u; step < most_steps && at != 0u; step++) {
        let triangle = meshes[at];
        let start = mesh_corners(mesh, header, triangle, 0u);
        let motion = mesh_corners(mesh, header, triangle, 1u) - start;
        let corners = start + motion * time - mat3x3f(query.point, query.point, query.point);
        let normal = face_normal(corners);
        let weights = nearest_weights(corners, normal);
        let offset = -(corners * weights);
        let height = dot(offset, normal);
        let margins = abs(height) + 1e-7 - vec2f(OVER_FACE, SQUARELY) * length(offset);
        side = select(side, dot(normal, query.floor.xyz), step == 0u);
        stalls++;
        if cost_of(offset, height) < 0.9999 * least {
            least = cost_of(offset, height);
            stalls = 0u;
            let outward =
                select(direction_or(offset, normal), normal * select(1.0, -1.0, side < -0.5), margins.x > 0.0);
            best = Walked(MeshTouch(outward, dot(offset, outward), motion * weights, 0u, at, 0.0),
                margins.x > 0.0 && abs(side) > 0.5);
        }
        if margins.y > 0.0 || stalls == most_stalls {
            break;
        }
        let across = meshes[at + 1u].xyz + mesh;
        let is_open = (weights == vec3f(0.0)) & (across != vec3u(last_at)) & (across != vec3u(at));
        let ways = select(vec3u(0u), across, is_open);
        last_at = at;
        at = max(ways.x, max(ways.y, ways.z));
    }
    best.touch = out_of_mesh(plane.collider, best.touch, asked);
    return best;
}
