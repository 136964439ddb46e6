// Once a step: lists the shapes that each particle could meet, one invocation a particle. In pass 1, lists the
// triangles whose corners cannot keep those out alone, one invocation a triangle.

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

// Whether a candidate could pass between the particle and its neighbours. Nothing flat can.
fn can_slip_by(collider: u32, cover: f32, own: f32) -> bool {
    let width = half_width(collider);
    let is_covered = COVERS && is_capsule(collider) && width >= COVERED_WIDTH * cover
        && lift_to_cover(width - cloth.collision.thickness, cover) <= MOST_LIFT * cloth.collision.thickness;
    let is_fast = travel_of(collider) + own > SWEEP_SHARE * width * f32(cloth.substeps);
    // Triangles also curb the stretch for a collision mass.
    let is_curbed = cloth.collision.mass_scale > 0.0;
    return kind_of(collider) != PLANE && (is_fast || is_curbed || ((VIRTUAL || BONES) && !is_covered));
}

fn survey_particle(particle: u32) {
    let position = position_of(particle);
    let own = own_travel(particle);
    var found = Candidates(0u, FAR, cover_of(particle, position));
    var exposed_to = 0u;
    for (var collider = 0u; SHAPES && collider < status.near_count; collider++) {
        if is_mesh(collider) {
            continue;
        }
        let travel = travel_of(collider);
        let halfway = touch(collider, shape_at(collider, 0.5), position + frame_move(0.5));
        let gap = halfway.distance - 0.5 * travel - cloth.collision.thickness;
        // A collider drags the cloth beside it along.
        if gap >= 1.5 * found.cover + SPEED_MARGIN * own + 0.5 * travel {
            found.leeway = min(found.leeway, gap - MOST_LIFT * cloth.collision.thickness);
            continue;
        }
        found.mask |= 1u << (collider % 32u);
        if TRIANGLES && can_slip_by(collider, found.cover, own) {
            exposed_to |= 1u << (collider % 32u);
            if CONTINUOUS && travel > 0.5 * max(cloth.spacing, half_width(collider)) * f32(cloth.substeps) {
                atomicStore(&counters[exposure_at(STRUCK)], 1);
            }
        }
    }
    store_candidates(particle, position, found);
    for (var k = 0u; TRIANGLES && k < PUSH_SIZE; k++) {
        atomicStore(&counters[triangle_push_at(particle) + k], select(0, bitcast<i32>(exposed_to), k == EXPOSED_TO));
    }
}

fn exposure_of(particle: u32) -> u32 {
    return bitcast<u32>(atomicLoad(&counters[triangle_push_at(particle) + EXPOSED_TO]));
}

fn survey_triangle(corners: vec3u) {
    let mask = exposure_of(corners.x) | exposure_of(corners.y) | exposure_of(corners.z);
    if mask != 0u {
        scratch[exposed_triangle_at(u32(atomicAdd(&counters[exposure_at(EXPOSED_TRIANGLES)], 1)))] =
            vec4u(corners, mask);
    }
}

fn visit(item: u32) {
    if pass_number.value == 0u {
        survey_particle(item);
    } else if TRIANGLES && SHAPES {
        survey_triangle(corners_of(item));
    }
}
