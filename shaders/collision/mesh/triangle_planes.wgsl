// Gives planes to the virtual particles of triangles that a mesh could reach between their corners. A triangle's pattern
// is shared among TRIANGLE_PLANES invocations, and each keeps the one of its points that is nearest.

// A side of length L whose ends' normals differ by the angle a passes L a / 8 nearer to a round body than they do. The
// rest is for the middle of the triangle, and for bodies with edges.
const SAG_SHARE = 0.19;

fn item_count() -> u32 {
    return select(0u, TRIANGLE_PLANES * cloth.topology.triangle_count, is_searching());
}

// Whether the corners' own planes leave room for that.
fn is_exposed(corners: vec3u) -> bool {
    let positions = positions_of(corners);
    var normals = mat3x3f();
    var is_smooth = COVERS;
    var cover = 0.0;
    // The least gap that a corner may come to.
    var gap = FAR;
    for (var k = 0u; k < 3u; k++) {
        let own_cover = load_candidates(corners[k], vec3f(0.0), 0.0).cover;
        let moved = expected_move(corners[k]);
        cover = max(cover, own_cover);
        is_smooth &= has_plane(particle_plane_at(corners[k], 0u));
        for (var which = 0u; which < PARTICLE_PLANES && has_plane(particle_plane_at(corners[k], which)); which++) {
            let plane = load_plane(particle_plane_at(corners[k], which));
            let approach = max(-dot(plane.normal, moved - plane.motion * search_share()), 0.0);
            let own = height_above(plane, positions[k], search_time()) - cloth.collision.thickness - SPEED_MARGIN * approach;
            gap = min(gap, max(own, 0.0));
            normals[k] = select(normals[k], plane.normal, which == 0u);
            is_smooth &= which == 0u || own > own_cover;
        }
    }
    let sides = positions - mat3x3f(positions[1], positions[2], positions[0]);
    let turns = normals - mat3x3f(normals[1], normals[2], normals[0]);
    let sag = SAG_SHARE * max(dot(sides[0], turns[0]), max(dot(sides[1], turns[1]), dot(sides[2], turns[2])));
    return gap + (1.0 - THICKNESS_BETWEEN) * cloth.collision.thickness < select(cover, sag, is_smooth);
}

fn visit(item: u32) {
    let triangle = item / TRIANGLE_PLANES;
    let corners = corners_of(triangle);
    let count = select(0u, cloth.inputs.pattern_count, is_exposed(corners));
    var best: ContactPlane;
    var least = FAR;
    for (var point = item % TRIANGLE_PLANES; point < count; point += TRIANGLE_PLANES) {
        let weights = pattern_weights(point);
        let moved = mat3x3f(expected_move(corners.x), expected_move(corners.y), expected_move(corners.z)) * weights;
        let reach = cloth.collision.thickness + 0.1 * cloth.spacing
            + SPEED_MARGIN * distance(moved, frame_move(search_share()));
        let query = MeshQuery(positions_of(corners) * weights, search_time(), reach, search_share(), NO_FLOOR, false);
        let found = search_meshes(query, least);
        if found.distance < least {
            least = found.distance;
            best = plane_of(found, query);
            best.triangle = triangle;
            best.point = point;
        }
    }
    if least < FAR {
        store_plane(exposed_point_at(u32(atomicAdd(&counters[exposure_at(EXPOSED_POINTS)], 1))), best);
    }
}
