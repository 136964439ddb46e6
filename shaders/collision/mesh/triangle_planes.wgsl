// Gives planes to the virtual particles of triangles that a mesh could reach between their corners. Each walks from
// where the corners' planes are. A triangle's pattern is shared among PARTS invocations, and each keeps the nearest
// of its points.

// A side of length L whose ends' normals differ by the angle a passes L a / 8 nearer to a round body than they do. The
// rest is for the middle of the triangle, and for bodies with edges.
const SAG_SHARE = 0.17;
// Enough for a large triangle on a fine mesh, and to go round a vertex.
const WALK_STEPS = 48u;
const WALK_STALLS = 6u;
const PARTS = TRIANGLE_PLANES;

fn item_count() -> u32 {
    return select(0u, cloth.topology.triangle_count, is_searching());
}

// Whether the corners' own planes leave room for that.
fn sift(triangle: u32) -> bool {
    let corners = corners_of(triangle);
    let a = load_outlook(corners.x);
    let b = load_outlook(corners.y);
    let c = load_outlook(corners.z);
    let gap = min(a.gap, min(b.gap, c.gap));
    if gap >= FAR {
        return false;
    }
    let positions = positions_of(corners);
    let sides = positions - mat3x3f(positions[1], positions[2], positions[0]);
    let turn = max(dot(sides[0], a.normal - b.normal),
        max(dot(sides[1], b.normal - c.normal), dot(sides[2], c.normal - a.normal)));
    let is_smooth = COVERS && a.is_smooth && b.is_smooth && c.is_smooth;
    let sag = select(enclosing_radius(sides[0], -sides[2]), SAG_SHARE * turn, is_smooth);
    return gap + (1.0 - THICKNESS_BETWEEN) * cloth.collision.thickness < sag;
}

// Where the plane is that the point is least above, of the corners' first or second ones; 0 if they have none.
fn nearest_plane_at(corners: vec3u, which: u32) -> u32 {
    var least = FAR;
    var nearest_at = 0u;
    for (var k = 0u; k < 3u; k++) {
        let at = particle_plane_at(corners[k], which);
        if has_plane(particle_plane_at(corners[k], 0u)) && has_plane(at) {
            let height = height_above(load_plane(at), position_of(corners[k]), search_time());
            nearest_at = select(nearest_at, at, height < least);
            least = min(least, height);
        }
    }
    return nearest_at;
}

fn visit(triangle: u32, part: u32) {
    let corners = corners_of(triangle);
    let positions = positions_of(corners);
    let moves = mat3x3f(expected_move(corners.x), expected_move(corners.y), expected_move(corners.z));
    var best: ContactPlane;
    var least = FAR;
    for (var which = 0u; which < PARTICLE_PLANES; which++) {
        let at = nearest_plane_at(corners, which);
        let seed = load_plane(at);
        for (var point = part; point < select(0u, cloth.inputs.pattern_count, at != 0u); point += PARTS) {
            let path = Path(positions * pattern_weights(point), moves * pattern_weights(point));
            // A point that stays above a corner's plane is clear of what that stands for.
            if least_height(seed, path) > THICKNESS_BETWEEN * cloth.collision.thickness {
                continue;
            }
            let found = walk_mesh(seed, path.start, search_time(), WALK_STEPS, WALK_STALLS).touch;
            // Planes keep a point from going deep, so a walk that says it has is stuck beyond something thin.
            if found.distance < least && found.distance > -cloth.collision.thickness - 0.05 * cloth.spacing {
                least = found.distance;
                best = plane_of(found, path.start, search_time());
                best.triangle = triangle;
                best.point = point;
            }
        }
    }
    if least < FAR {
        store_plane(exposed_point_at(u32(atomicAdd(&counters[exposure_at(EXPOSED_POINTS)], 1))), best);
    }
}
