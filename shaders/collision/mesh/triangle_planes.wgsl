// Gives planes to the virtual particles of triangles that a mesh could reach between their corners. Each walks from
// where the corners' planes are. A triangle's pattern is shared among PARTS invocations, and each keeps the nearest
// of its points. Where the mesh is sharp, those include the points that are nearest to its corners and edges.

// A side of length L whose ends' normals differ by the angle a passes L a / 8 nearer to a round body than they do. The
// rest is for the middle of the triangle, and for bodies with edges.
const SAG_SHARE = 0.17;
// The same between the pattern's points, at a corner of the mesh.
const SHARP_SAG_SHARE = 0.12;
// Of the thickness, for each unit of sharpness past 1.
const EDGE_MARGIN = 0.7;
// Enough for a large triangle on a fine mesh, and to go round a vertex.
const WALK_STEPS = 48u;
const WALK_STALLS = 6u;
// Each goes to the point that is nearest to the mesh's triangle, and from there to the mesh's nearest triangle.
const NEAREST_ROUNDS = 3u;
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

// Over 1 where the mesh turns so much between the corners that it could reach in between the pattern's points.
fn sharpness_at(corners: vec3u, positions: mat3x3f) -> f32 {
    let normals = mat3x3f(vector_in(scratch[particle_plane_at(corners.x, 0u)]),
        vector_in(scratch[particle_plane_at(corners.y, 0u)]), vector_in(scratch[particle_plane_at(corners.z, 0u)]));
    let sides = positions - mat3x3f(positions[1], positions[2], positions[0]);
    let turns = normals - mat3x3f(normals[1], normals[2], normals[0]);
    let turn = max(dot(sides[0], turns[0]), max(dot(sides[1], turns[1]), dot(sides[2], turns[2])));
    return SHARP_SAG_SHARE * turn / (THICKNESS_BETWEEN * cloth.collision.thickness + UNSEEN_DEPTH);
}

// The weights of the point that is nearest to the mesh's triangle. Part 0 tries its corners and the first side, and
// part 1 the other sides.
fn nearest_to_mesh(positions: mat3x3f, near: ContactPlane, part: u32) -> vec3f {
    let mesh = mesh_of(near.collider);
    let shape = shape_at(near.collider, search_time());
    let back = conjugate(normalize(shape.rotation));
    let own = mat3x3f(rotate(back, positions[0] - shape.a.xyz), rotate(back, positions[1] - shape.a.xyz),
        rotate(back, positions[2] - shape.a.xyz)) * (1.0 / shape.a.w);
    let start = mesh_corners(mesh, meshes[mesh + MESH_HEADER], meshes[near.triangle], 0u);
    let end = mesh_corners(mesh, meshes[mesh + MESH_HEADER], meshes[near.triangle], 1u);
    let other = start + (end - start) * search_time();
    var nearest = vec3f(1.0 / 3.0);
    var least = FAR;
    for (var k = 6u * part; k < 6u * part + 6u; k++) {
        let a = other * axis_of(k % 3u);
        let edge = select(other * axis_of(k % 3u).zxy - a, vec3f(0.0), k < 3u);
        var weights: vec3f;
        if k < 3u {
            weights = nearest_on_face(own, a);
        } else {
            weights = nearest_on_side(own, k / 3u - 1u, a, a + edge);
        }
        let offset = own * weights - a;
        let gap = distance(offset, edge * saturate(dot(offset, edge) / max(dot(edge, edge), TINY)));
        // The triangle's own corners have planes already.
        if gap < least && all(weights < vec3f(1.0)) {
            least = gap;
            nearest = weights;
        }
    }
    return unpack_weights(pack_weights(nearest));
}

fn visit(triangle: u32, part: u32) {
    let corners = corners_of(triangle);
    let positions = positions_of(corners);
    let moves = mat3x3f(expected_move(corners.x), expected_move(corners.y), expected_move(corners.z));
    // This part's share of the pattern, and then perhaps the nearest points.
    let pattern_count = cloth.inputs.pattern_count;
    let sharpness = select(0.0, sharpness_at(corners, positions), COVERS);
    let point_count = pattern_count + select(0u, PARTS * NEAREST_ROUNDS, sharpness > 1.0);
    var best: ContactPlane;
    var least = FAR;
    for (var which = 0u; which < PARTICLE_PLANES; which++) {
        let at = nearest_plane_at(corners, which);
        var seed = load_plane(at);
        var last = seed;
        for (var point = part; point < select(0u, point_count, at != 0u); point += PARTS) {
            var weights = pattern_weights(point);
            if COVERS && point >= pattern_count {
                seed = last;
                weights = nearest_to_mesh(positions, seed, part);
            }
            let path = Path(positions * weights, moves * weights);
            // A point that stays above a corner's plane is clear of what that stands for.
            if least_height(seed, path) > THICKNESS_BETWEEN * cloth.collision.thickness {
                continue;
            }
            let found = walk_mesh(seed, path.start, search_time(), WALK_STEPS, WALK_STALLS).touch;
            // Planes keep a point from going deep, so a walk that says it has is stuck beyond something thin.
            if found.distance < least && found.distance > -cloth.collision.thickness - 0.05 * cloth.spacing {
                least = found.distance;
                best = plane_of(found, path.start, search_time());
                last = best;
                best.triangle = triangle;
                best.point = pack_weights(weights);
            }
        }
    }
    if least < FAR {
        // Cloth that slides over an edge takes these points away from it, so they keep up to a thickness more. A
        // sudden change would keep the cloth from resting.
        best.height += min(max(sharpness - 1.0, 0.0) * EDGE_MARGIN, 1.0) * cloth.collision.thickness;
        store_plane(exposed_point_at(u32(atomicAdd(&counters[exposure_at(EXPOSED_POINTS)], 1))), best);
    }
}
