// Renews each particle's planes. The trees are searched at the start of a step, as far as the particle could get in it.
// After that it walks, unless it loses the surface or something else could have come near.

// Searches along the path of a fast particle.
const MOST_ADVANCES = 4u;
// Of the spacing: a plane serves a point that reaches it within this far of where it was found.
const PLANE_REACH = 0.5;
// A walk that needs more gives way to a search.
const WALK_STEPS = 6u;
const WALK_STALLS = 2u;
const PARTS = 1u;

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, is_searching());
}

fn cover_of(particle: u32) -> f32 {
    if VIRTUAL {
        return load_candidates(particle, vec3f(0.0), 0.0).cover;
    }
    return 0.0;
}

// The share of its path after which the particle reaches the plane, if that is too far from here for the plane to
// hold there; and else 1.
fn safe_share(found: MeshTouch, moved: vec3f) -> f32 {
    let relative = moved - found.motion * search_share();
    let share = (found.distance - cloth.collision.thickness) / max(-dot(found.normal, relative), 1e-12);
    let is_far = length(reject(relative, found.normal)) * share > PLANE_REACH * cloth.spacing;
    return select(1.0, min(share, 1.0), CONTINUOUS && is_far);
}

fn keep_plane(outlook: ptr<function, Outlook>, particle: u32, which: u32, plane: ContactPlane, path: Path, cover: f32) {
    store_plane(particle_plane_at(particle, which), plane);
    let gap = least_height(plane, path) - cloth.collision.thickness;
    (*outlook).gap = min((*outlook).gap, max(gap, 0.0));
    (*outlook).is_smooth = which == 0u || gap > cover;
    (*outlook).normal = select((*outlook).normal, plane.normal, which == 0u);
}

// Walks, and returns whether the particle needs a search after all.
fn sift(particle: u32) -> bool {
    if VIRTUAL && particle == 0u {
        atomicStore(&counters[exposure_at(EXPOSED_POINTS)], 0);
    }
    if current_substep() == 0u {
        return true;
    }
    let path = Path(position_of(particle), expected_move(particle));
    let was = load_outlook(particle);
    let leeway = was.leeway - distance(path.moved, frame_move(search_share())) - was.closing * search_share();
    var outlook = Outlook(vec3f(0.0), false, FAR, leeway, was.closing);
    var is_sure = leeway >= 0.0;
    for (var which = 0u; is_sure && which < PARTICLE_PLANES && has_plane(particle_plane_at(particle, which)); which++) {
        let walked = walk_mesh(load_plane(particle_plane_at(particle, which)), path.start, search_time(), WALK_STEPS,
            WALK_STALLS);
        is_sure = walked.is_over_face && safe_share(walked.touch, path.moved) == 1.0;
        keep_plane(&outlook, particle, which, plane_of(walked.touch, path.start, search_time()), path,
            cover_of(particle));
    }
    store_outlook(particle, outlook);
    return !is_sure;
}

fn visit(particle: u32, part: u32) {
    let path = Path(position_of(particle), expected_move(particle));
    let cover = cover_of(particle);
    let rest = 1.0 - search_time();
    let own = distance(path.moved, frame_move(search_share()));
    let travel = SPEED_MARGIN * own * rest / search_share() + 0.25 * cloth.spacing;
    // Once a step has begun, planes keep a particle from going deep, but one that was may still be on its way out.
    let last = load_plane(particle_plane_at(particle, 0u));
    let is_lost = current_substep() == 0u || (any(last.normal != vec3f(0.0))
        && is_deep(cloth.collision.thickness - height_above(last, path.start, search_time())));
    var query =
        MeshQuery(path.start, search_time(), cloth.collision.thickness + max(cover, 0.25 * cloth.spacing) + travel,
        rest, NO_FLOOR, vec2u(0u), is_lost);
    var outlook = Outlook(vec3f(0.0), false, FAR, travel - own, 0.0);
    var start_gap = 0.0;
    var within = 0.0;
    var planes = 0u;
    // One loop for every search keeps neighbouring invocations in step.
    for (var search = 0u; planes < PARTICLE_PLANES; search++) {
        let found = search_meshes(query);
        if found.triangle_at == 0u {
            break;
        }
        start_gap = select(start_gap, min(found.distance, cloth.collision.thickness), search == 0u);
        // Conservative advancement, or a plane would stop a fast particle that only passes by.
        let next = within + safe_share(found, path.moved);
        if planes == 0u && search < MOST_ADVANCES && next < 1.0 {
            within = next;
            query.point = path.start + path.moved * within;
            query.time = search_time() + search_share() * within;
            query.is_lost = false;
            continue;
        }
        var plane = plane_of(found, query.point, query.time);
        // One that was found farther along must not push the particle from where it is.
        plane.height += select(0.0, min(height_above(plane, path.start, search_time()) - start_gap, 0.0), within > 0.0);
        keep_plane(&outlook, particle, planes, plane, path, cover);
        planes++;
        if is_deep(cloth.collision.thickness - found.distance) && within == 0.0 {
            // The way out may lead into another shell, which pinches it.
            query.point += found.normal * (cloth.collision.thickness + DEEP_SHARE * cloth.spacing - found.distance);
        } else {
            query.floor = vec4f(found.normal, found.distance);
            query.floor_on = vec2u(found.triangle_at, found.collider);
        }
        if planes == PARTICLE_PLANES {
            // A third surface could be just behind the second.
            outlook.closing = found.travel;
            outlook.leeway = min(found.distance - cloth.collision.thickness - own - found.travel * search_share(),
                outlook.leeway + found.travel * rest);
        }
    }
    if planes < PARTICLE_PLANES {
        scratch[particle_plane_at(particle, planes)] = vec4u(0u);
    }
    store_outlook(particle, outlook);
}
