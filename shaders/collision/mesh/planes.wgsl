// What the searches of collider meshes share. They run before every `search_period` substeps of a round, and leave
// planes that stand for the meshes until the next.

// A point is expected to go no farther than this many times what its speed would take it.
const SPEED_MARGIN = 1.5;

fn is_searching() -> bool {
    return !is_asleep() && substep_number.value < cloth.round_substeps
        && substep_number.value % cloth.collision.search_period == 0u;
}

fn search_time() -> f32 {
    return time_in(current_substep(), 0.0);
}

// The share of the step until the next search.
fn search_share() -> f32 {
    return f32(min(cloth.collision.search_period, cloth.round_substeps - substep_number.value)) / f32(cloth.substeps);
}

// Where its speed and gravity would take a particle by then.
fn expected_move(particle: u32) -> vec3f {
    let seconds = cloth.substep_dt * f32(cloth.substeps) * search_share();
    return (load_particle(particle).velocity + cloth.forces.acceleration * seconds) * seconds;
}

fn search_meshes(query: MeshQuery, within: f32) -> MeshTouch {
    var best = nothing_within(within);
    for (var collider = 0u; collider < status.near_count; collider++) {
        if is_mesh(collider) {
            search_mesh(&best, collider, query);
        }
    }
    return best;
}

fn plane_of(found: MeshTouch, query: MeshQuery) -> ContactPlane {
    let height = dot(found.normal, query.point - found.motion * query.time) - found.distance;
    return ContactPlane(found.normal, height, found.motion, found.collider, 0u, 0u);
}
