// What the searches of collider meshes share. They run before every `search_period` substeps, and leave
// planes that stand for the meshes until the next.

fn is_searching() -> bool {
    return !is_asleep() && substep_number.value < cloth.round_substeps
        && current_substep() % cloth.collision.search_period == 0u;
}

fn search_time() -> f32 {
    return time_in(current_substep(), 0.0);
}

// The share of the step until the next search.
fn search_share() -> f32 {
    return f32(min(cloth.collision.search_period, cloth.substeps - current_substep())) / f32(cloth.substeps);
}

// Where its speed and gravity would take a particle by then.
fn expected_move(particle: u32) -> vec3f {
    let seconds = cloth.substep_dt * f32(cloth.substeps) * search_share();
    return (load_particle(particle).velocity + cloth.forces.acceleration * seconds) * seconds;
}

fn search_meshes(query: MeshQuery) -> MeshTouch {
    var best = nothing_within(FAR);
    for (var collider = 0u; collider < status.near_count; collider++) {
        if is_mesh(collider) {
            search_mesh(&best, collider, query);
        }
    }
    return best;
}

fn plane_of(found: MeshTouch, point: vec3f, time: f32) -> ContactPlane {
    let height = dot(found.normal, point - found.motion * time) - found.distance;
    return ContactPlane(found.normal, height, found.motion, found.collider, found.triangle_at, 0u);
}

// What a particle knows of the meshes round it.
struct Outlook {
    // Of its first plane, if that is all there is within its cover.
    normal: vec3f,
    is_smooth: bool,
    // The least that it may come to before the next search, beyond the thickness, m.
    gap: f32,
    // How much nearer something that it has no plane for may come, and how far such a thing may move in a step, m.
    leeway: f32,
    closing: f32,
}

fn store_outlook(particle: u32, outlook: Outlook) {
    let normal = pack_direction(select(vec3f(0.0, 1.0, 0.0), outlook.normal, outlook.is_smooth));
    scratch[particle_plane_at(particle, 0u) - 1u] = vec4u((normal & ~1u) | u32(outlook.is_smooth),
        bitcast<vec3u>(vec3f(outlook.gap, outlook.leeway, outlook.closing)));
}

fn load_outlook(particle: u32) -> Outlook {
    let words = scratch[particle_plane_at(particle, 0u) - 1u];
    let numbers = bitcast<vec3f>(words.yzw);
    return Outlook(unpack_direction(words.x), (words.x & 1u) != 0u, numbers.x, numbers.y, numbers.z);
}

// That a point may come to before the next search.
fn least_height(plane: ContactPlane, path: Path) -> f32 {
    let approach = max(-dot(plane.normal, path.moved - plane.motion * search_share()), 0.0);
    return height_above(plane, path.start, search_time()) - SPEED_MARGIN * approach;
}
