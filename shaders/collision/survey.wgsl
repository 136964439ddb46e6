// Once a step: lists the shapes that each particle could meet, one invocation a particle. In pass 1, lists the
// triangles whose corners cannot keep those out alone, one invocation a triangle.

// A particle is expected to go no farther than this many times what its speed would take it.
const SPEED_MARGIN = 1.5;
// A capsule could slip between particles unless its half width is this many times their cover.
const COVERED_WIDTH = 1.6;

fn item_count() -> u32 {
    let count = select(cloth.topology.triangle_count, cloth.particle_count, pass_number.value == 0u);
    return select(0u, count, !is_asleep() && cloth.substeps > 0u);
}

fn cover_of(particle: u32, position: vec3f) -> f32 {
    let ring = topology[cloth.topology.rings_at + particle];
    var cover = 0.0;
    for (var k = 0u; k < select(0u, ring.y, TRIANGLES); k++) {
        let wedge = topology[cloth.topology.rings_at + ring.x + k];
        cover = max(cover, enclosing_radius(position_of(wedge.x) - position, position_of(wedge.y) - position));
    }
    return cover;
}

// How far a particle may go in the step by itself, as seen from the cloth's transform, m.
fn own_travel(particle: u32) -> f32 {
    let seconds = cloth.substep_dt * f32(cloth.substeps);
    return distance(load_particle(particle).velocity * seconds, frame_move(1.0))
        + 0.5 * length(cloth.forces.acceleration) * seconds * seconds;
}

fn survey_particle(particle: u32) {
    let position = position_of(particle);
    var found = Candidates(0u, FAR, cover_of(particle, position));
    let reach = 1.5 * found.cover + SPEED_MARGIN * own_travel(particle);
    for (var collider = 0u; SHAPES && collider < status.near_count; collider++) {
        let travel = travel_of(collider);
        let gap = touch(collider, 0.5, position + frame_move(0.5)).distance - 0.5 * travel - cloth.collision.thickness;
        if is_mesh(collider) {
            continue;
        }
        // A collider drags the cloth beside it along.
        if gap < reach + 0.5 * travel {
            found.mask |= 1u << (collider % 32u);
        } else {
            found.leeway = min(found.leeway, gap - MOST_LIFT * cloth.collision.thickness);
        }
    }
    store_candidates(particle, position, found);
    for (var k = 0u; k < select(0u, PUSH_SIZE, TRIANGLES); k++) {
        atomicStore(&counters[triangle_push_at(particle) + k], 0);
    }
}

fn survey_triangle(corners: vec3u) {
    var mask = 0u;
    var cover = 0.0;
    var own = 0.0;
    for (var k = 0u; k < 3u; k++) {
        let found = load_candidates(corners[k], vec3f(0.0), 0.0);
        mask |= found.mask;
        cover = max(cover, found.cover);
        own = max(own, own_travel(corners[k]));
    }
    var exposed_to = 0u;
    for (var collider = next_candidate(mask, 0u); collider < status.near_count;
        collider = next_candidate(mask, collider + 1u)) {
        let width = half_width(collider);
        let travel = travel_of(collider) / f32(cloth.substeps);
        let is_covered = COVERS && is_capsule(collider) && width >= COVERED_WIDTH * cover
            && lift_to_cover(width - cloth.collision.thickness, cover) <= MOST_LIFT * cloth.collision.thickness;
        let is_thin = (VIRTUAL || BONES) && !is_covered;
        let is_fast = travel + own / f32(cloth.substeps) > SWEEP_SHARE * width;
        // Nothing flat can pass between the corners of a triangle.
        if (is_thin || is_fast) && !is_mesh(collider) && kind_of(collider) != PLANE {
            exposed_to |= 1u << (collider % 32u);
            if CONTINUOUS && travel > 0.5 * max(cloth.spacing, width) {
                atomicStore(&counters[exposure_at(STRUCK)], 1);
            }
        }
    }
    if exposed_to != 0u {
        scratch[exposed_triangle_at(u32(atomicAdd(&counters[exposure_at(EXPOSED_TRIANGLES)], 1)))] =
            vec4u(corners, exposed_to);
    }
}

fn visit(item: u32) {
    if pass_number.value == 0u {
        survey_particle(item);
    } else if TRIANGLES && SHAPES {
        survey_triangle(corners_of(item));
    }
}
