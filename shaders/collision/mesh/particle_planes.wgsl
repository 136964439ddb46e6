// Finds each particle's planes, one invocation a particle.

// Searches along the path of a fast particle.
const MOST_ADVANCES = 4u;
// Of the spacing: a plane serves a point that reaches it within this far of where it was found.
const PLANE_REACH = 0.5;

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, is_searching());
}

fn visit(particle: u32) {
    if VIRTUAL && particle == 0u {
        atomicStore(&counters[exposure_at(EXPOSED_POINTS)], 0);
    }
    let path = Path(position_of(particle), expected_move(particle));
    let share = search_share();
    var margin = cloth.collision.thickness + 0.1 * cloth.spacing;
    if VIRTUAL {
        margin += load_candidates(particle, path.start, 0.0).cover;
    }
    // Once a step has begun, planes keep a particle from going deep.
    var query = MeshQuery(path.start, search_time(), margin + SPEED_MARGIN * distance(path.moved, frame_move(share)),
        share, NO_FLOOR, current_substep() == 0u);
    var start_gap = 0.0;
    var within = 0.0;
    var planes = 0u;
    // One loop for every search keeps neighbouring invocations in step.
    for (var search = 0u; planes < PARTICLE_PLANES; search++) {
        let found = search_meshes(query, FAR);
        if all(found.normal == vec3f(0.0)) {
            break;
        }
        let relative = path.moved - found.motion * share;
        let approach = -dot(found.normal, relative);
        let gap = found.distance - cloth.collision.thickness;
        start_gap = select(start_gap, min(found.distance, cloth.collision.thickness), search == 0u);
        // Conservative advancement, or a plane would stop a fast particle that only passes by.
        let to_plane = gap / max(approach, 1e-12);
        let is_far = length(reject(relative, found.normal)) * to_plane > PLANE_REACH * cloth.spacing;
        if CONTINUOUS && planes == 0u && search < MOST_ADVANCES && is_far && within + to_plane < 1.0 {
            within += to_plane;
            query.point = path.start + path.moved * within;
            query.time = search_time() + share * within;
            query.is_lost = false;
            continue;
        }
        var plane = plane_of(found, query);
        // One that was found farther along must not push the particle from where it is.
        plane.height += select(0.0, min(height_above(plane, path.start, search_time()) - start_gap, 0.0), within > 0.0);
        store_plane(particle_plane_at(particle, planes), plane);
        planes++;
        query.floor = vec4f(found.normal, found.distance);
        query.reach = margin + SPEED_MARGIN * length(relative);
    }
    if planes < PARTICLE_PLANES {
        scratch[particle_plane_at(particle, planes)] = vec4u(0u);
    }
}
