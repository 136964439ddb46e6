// Once a step: brings a cloth's colliders into its space, and keeps those that it could reach.

// In `inputs`, or in the world's tree.
fn collider_element(at: u32) -> vec4u {
    if WORLD && at >= STORED {
        return meshes[at - STORED];
    }
    return inputs[at];
}

fn load_shape(at: u32) -> Shape {
    return Shape(bitcast<vec4f>(collider_element(at)), bitcast<vec4f>(collider_element(at + 1u)),
        bitcast<vec4f>(collider_element(at + 2u)));
}

// After the cloth's own colliders, if it FILTERS or has a WORLD: a bit for each listed one that it ignores, and then
// two elements for world.wgsl.
fn collider_notes_at() -> u32 {
    return cloth.inputs.colliders_at.z + COLLIDER_SIZE * cloth.inputs.collider_counts.z;
}

fn is_ignored(index: u32) -> bool {
    return has(FILTERS) && ((inputs[collider_notes_at() + index / 128u][index / 32u % 4u] >> (index % 32u)) & 1u) != 0u;
}

fn place_shape(collider: Collider, shape: Shape, at_start: bool) -> Shape {
    let kind = collider.kind_and_space & 0xffu;
    let space = collider.kind_and_space >> 8u;
    var a = shape.a.xyz;
    var b = shape.b.xyz;
    var scale = vec2f(1.0);
    var turn = vec4f(0.0, 0.0, 0.0, 1.0);
    if space == IN_WORLD {
        // After a jump, the way that the cloth came means nothing.
        if at_start && !has(JUMPED) {
            a = shifted(a - cloth.motion.last_origin) + (cloth.motion.start_offset - status.drift);
            b = shifted(b - cloth.motion.last_origin) + (cloth.motion.start_offset - status.drift);
            turn = cloth.motion.shift_rotation;
        } else {
            a = (a - cloth.motion.origin) - status.drift;
            b = (b - cloth.motion.origin) - status.drift;
        }
    } else {
        if space == ON_JOINTS {
            let joints_at = select(cloth.inputs.joints_at, cloth.inputs.start_joints_at, at_start);
            let first = joint_matrix(joints_at, collider.joints & 0xffffu);
            let second = joint_matrix(joints_at, collider.joints >> 16u);
            a = vec4f(a, 1.0) * first;
            b = vec4f(b, 1.0) * second;
            let linear = transpose(mat3x3f(first[0].xyz, first[1].xyz, first[2].xyz));
            let hand = select(1.0, -1.0, determinant(linear) < 0.0);
            scale = hand * max(vec2f(length(first[0].xyz), length(second[0].xyz)), vec2f(1e-9));
            turn = rotation_of(linear * (1.0 / scale.x));
        }
        a = place(a, at_start);
        b = place(b, at_start);
        scale *= cloth.motion.scale;
        turn = compose(frame_rotation(at_start), turn);
    }
    return placed_shape(kind, shape, a, b, scale, turn);
}

// A box round a mesh, which stands for it when it is culled.
fn box_round(shape: Shape) -> Shape {
    let at = u32(shape.b.x) + MESH_BOUNDS;
    let centre = rotate(shape.rotation, (mesh_point(at) + mesh_point(at + 1u)) / 2.0 * shape.a.w);
    return Shape(vec4f(shape.a.xyz + centre, 0.0),
        vec4f((mesh_point(at + 1u) - mesh_point(at)) / 2.0 * abs(shape.a.w), 0.0), shape.rotation);
}

fn place_listed_collider(index: u32) {
    let counts = cloth.inputs.collider_counts;
    var at = cloth.inputs.colliders_at.x + COLLIDER_SIZE * index;
    at = select(at, cloth.inputs.colliders_at.y + COLLIDER_SIZE * (index - counts.x), index >= counts.x);
    at = select(at, cloth.inputs.colliders_at.z + COLLIDER_SIZE * (index - counts.x - counts.y),
        index >= counts.x + counts.y);
    place_collider(index, at, is_ignored(index));
}

fn place_collider(index: u32, at: u32, ignored: bool) {
    let tail = collider_element(at + 6u);
    let collider = Collider(load_shape(at), load_shape(at + 3u), tail.x, tail.y, bitcast<vec2f>(tail.zw));
    let kind = collider.kind_and_space & 0xffu;
    var start = place_shape(collider, collider.start, true);
    let end = place_shape(collider, collider.end, false);
    start.rotation *= select(1.0, -1.0, dot(start.rotation, end.rotation) < 0.0);
    let turn = compose(end.rotation, conjugate(start.rotation));
    let angle = 2.0 * atan2(length(turn.xyz), turn.w);
    var outlines = array(start, end);
    var deformation = 0.0;
    if kind == MESH {
        outlines = array(box_round(start), box_round(end));
        deformation = bitcast<f32>(meshes[u32(end.b.x) + MESH_BOUNDS].w) * abs(end.a.w);
    }
    let moves = array(outlines[1].a - outlines[0].a - vec4f(frame_move(1.0), 0.0),
        outlines[1].b - outlines[0].b - vec4f(frame_move(f32(kind == CAPSULE)), 0.0));
    var travel = max(length(moves[0].xyz) + abs(moves[0].w), length(moves[1].xyz) + abs(moves[1].w)) + deformation;
    if kind != CAPSULE {
        travel += angle * turning_radius(kind, outlines[1]);
    }
    let friction = select(collider.friction, vec2f(cloth.collision.friction), cloth.collision.friction >= 0.0);
    let to = local_collider_at(index);
    scratch[to] = bitcast<vec4u>(start.a - end.a);
    scratch[to + 1u] = bitcast<vec4u>(start.b - end.b);
    scratch[to + 2u] = bitcast<vec4u>(end.a);
    scratch[to + 3u] = bitcast<vec4u>(end.b);
    scratch[to + 4u] = words_of(direction_or(turn.xyz, vec3f(0.0)) * angle, kind | (index << 8u));
    let clearance = select(gap_to(kind, outlines[0], outlines[1]) - cloth.collision.thickness, FAR, ignored);
    scratch[to + 5u] = bitcast<vec4u>(vec4f(friction, clearance, travel));
    scratch[to + 6u] = bitcast<vec4u>(start.rotation);
    scratch[to + 7u] = bitcast<vec4u>(end.rotation);
}

// How far a collider that the cloth meets may sweep it on, into others.
fn shove_within(reach: f32) -> f32 {
    var shove = 0.0;
    for (var index = 0u; index < collider_count(); index++) {
        shove = max(shove, select(0.0, travel_of(index) + length(frame_move(1.0)), collider_part(index, 5u).z < reach));
    }
    return shove;
}

// Packs the colliders within `reach` to the front, in order. Returns whether one of them moves.
fn keep_near_colliders(reach: f32) -> bool {
    let shove = shove_within(reach);
    var stirred = false;
    for (var index = 0u; index < collider_count(); index++) {
        if collider_part(index, 5u).z < reach + shove {
            stirred = stirred || travel_of(index) > STILL || length(collider_part(index, 4u).xyz) > STILL;
            status.collider_travel = max(status.collider_travel, travel_of(index) / f32(max(cloth.substeps, 1u)));
            for (var k = 0u; k < select(0u, LOCAL_COLLIDER_SIZE, index != status.near_count); k++) {
                scratch[local_collider_at(status.near_count) + k] = scratch[local_collider_at(index) + k];
            }
            status.near_count++;
        }
    }
    return stirred;
}
