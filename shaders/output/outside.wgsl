// Pushes written vertices out of the near colliders, one invocation a vertex. It is for those that no particle stands
// for: the riders of a proxy or a solid, and a network's. Nothing that is simulated feels it.

// Overlapping colliders can push a vertex from one into another.
const OUTSIDE_ROUNDS = 3u;
// Metres at a scale of 1. An inferred garment stands off by enough that a limb of this radius stays behind its faces.
const LIMB_RADIUS = 0.05;
// A limb that comes far through spreads the vertices over it. So they go farther, by this share of their depth.
const SPREAD_SHARE = 0.4;

fn item_count() -> u32 {
    return select(0u, while_shown(cloth.topology.vertex_count), has(KEEPS_OUTSIDE));
}

// The particles that carry a vertex, as the stage that wrote it has them.
fn carriers_of(vertex: u32) -> vec4u {
    if PROXY || EMBEDDED {
        let corners = two_pairs(cloth.topology.vertices_at + 5u * vertex);
        return select(corners, corners.xyzz, PROXY);
    }
    return vec4u(topology[cloth.topology.vertices_at + 2u * vertex].x & COUNT_MASK);
}

// Whether a pin holds it inside a collider, as where a solid is set in a wall.
fn is_pinned_inside(vertex: u32) -> bool {
    let carriers = carriers_of(vertex);
    var is_held = false;
    for (var k = 0u; k < 4u; k++) {
        let is_inside = has(INFERS) || load_particle(carriers[k]).clearance < 0.0;
        is_held = is_held || (topology[anchors_of(carriers[k])].x == 0u && is_inside);
    }
    return is_held;
}

// The collider that the point is deepest in, or nearest to within `reach`.
fn deepest_touch(point: vec3f, reach: f32) -> MeshTouch {
    var best = nothing_within(reach);
    for (var collider = 0u; collider < status.near_count; collider++) {
        if is_mesh(collider) {
            search_mesh(&best, collider, MeshQuery(point, 1.0, reach, 0.0, NO_FLOOR, vec2u(0u), true));
        } else if SHAPES {
            let near = touch(collider, shape_at(collider, 1.0), point);
            if near.distance < best.distance {
                best.normal = near.normal;
                best.distance = near.distance;
            }
        }
    }
    return best;
}

// How much farther than usual an inferred vertex stays off, m.
fn lift_of(particle: u32) -> f32 {
    let limb = LIMB_RADIUS * abs(cloth.motion.scale);
    let ring = topology[cloth.topology.rings_at + particle];
    let position = shown(particle);
    var cover = 0.0;
    for (var k = 0u; k < ring.y; k++) {
        let wedge = topology[cloth.topology.rings_at + ring.x + k];
        cover = max(cover, enclosing_radius(shown(wedge.x) - position, shown(wedge.y) - position));
    }
    return min(length(vec2f(limb, cover)) - limb, 0.5 * limb);
}

fn visit(vertex: u32) {
    let at = (cloth.regions.output_at + vertex) * 10u;
    let point = (written(at) - cloth.motion.origin) - status.drift;
    // Solved cloth keeps at least this between its particles, so it is left as it is.
    var gap = 0.5 * cloth.collision.thickness;
    let inferred = select(0.0, 1.0 - cloth.motion.blend, NEURAL && has(INFERS));
    if NEURAL && !PROXY {
        gap += lift_of(carriers_of(vertex).x) * inferred;
    }
    var push = vec3f(0.0);
    var last_normal = vec3f(0.0);
    for (var round = 0u; round < OUTSIDE_ROUNDS; round++) {
        let near = deepest_touch(point + push, gap);
        let depth = gap - near.distance + SPREAD_SHARE * inferred * clamp(-near.distance, 0.0, cloth.spacing);
        if depth < 1e-5 {
            break;
        }
        // In a crease, leave along the last surface instead of back into it.
        let opposed = min(dot(near.normal, last_normal), 0.0);
        push += (near.normal - last_normal * opposed) * (depth / max(1.0 - opposed * opposed, 0.25));
        last_normal = near.normal;
    }
    if all(push == vec3f(0.0)) || is_pinned_inside(vertex) {
        return;
    }
    // A surface that is pushed far lies on the collider, and is shaded so.
    let own = written(at + 3u);
    let facing = last_normal * select(-1.0, 1.0, dot(own, last_normal) > 0.0 && !EMBEDDED);
    let normal = direction_or(mix(own, facing, saturate(length(push) / cloth.spacing)), own);
    rewrite(at, written(at) + push);
    rewrite(at + 3u, normal);
    rewrite(at + 6u, direction_or(reject(written(at + 6u), normal), perpendicular(normal)));
}
