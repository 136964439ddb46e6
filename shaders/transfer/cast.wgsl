// Casts rays at a run of one cloth's triangles, one workgroup for each run and some rays.
// Host side: src/solver/queries/rays.rs.
//
// The list starts with the numbers of runs, of rays and of rays a workgroup, and the stage. Each ray is its origin and
// reach, and its direction and mask. Each run is the first word of the vertices, the first of the triangles, their
// count and the number of the first; then the word of the cloth's box, and its category.
//
// A hit is four words, which three stages fill so that no order of invocations changes them: the least distance, the
// lowest triangle at that distance, and two of its weights. The first two are inverted, since they start as zeros.

fn meets_box(origin: vec4f, direction: vec3f, at: u32) -> bool {
    let corners = mat2x3f(taken_vector(at) - origin.xyz, taken_vector(at + 4u) - origin.xyz);
    let slack = 1e-5 * (length(corners[0]) + length(corners[1]));
    let inverse = 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
    let first = (corners[0] - slack) * inverse;
    let second = (corners[1] + slack) * inverse;
    let enters = min(first, second);
    let leaves = max(first, second);
    return max(max(enters.x, enters.y), max(enters.z, 0.0)) <= min(min(leaves.x, leaves.y), min(leaves.z, origin.w));
}

// The same number, but for its sign, from both triangles at an edge; so no ray slips between them.
fn side_of(a: vec2f, b: vec2f) -> f32 {
    let is_ordered = a.x < b.x || (a.x == b.x && a.y < b.y);
    let first = select(b, a, is_ordered);
    let second = select(a, b, is_ordered);
    return (first.x * second.y - first.y * second.x) * select(-1.0, 1.0, is_ordered);
}

fn cast_ray(lane: u32, ray: u32, run: vec4u, origin: vec4f, direction: vec3f) {
    let across = perpendicular(direction);
    let axes = mat3x3f(across, cross(direction, across), direction);
    let stage = jobs[0].w;
    for (var triangle = lane; triangle < run.z; triangle += THREADS) {
        // With the ray along z.
        var corners: array<vec3f, 3>;
        for (var k = 0u; k < 3u; k++) {
            corners[k] = fenced(source_vector(run.x + 10u * table[run.y + 3u * triangle + k]) - origin.xyz) * axes;
        }
        let sides = vec3f(side_of(corners[1].xy, corners[2].xy), side_of(corners[2].xy, corners[0].xy),
            side_of(corners[0].xy, corners[1].xy));
        let total = sides.x + sides.y + sides.z;
        if total == 0.0 || !(all(sides >= vec3f(0.0)) || all(sides <= vec3f(0.0))) {
            continue;
        }
        let weights = sides / total;
        let along = dot(weights, vec3f(corners[0].z, corners[1].z, corners[2].z));
        if along < 0.0 || along > origin.w {
            continue;
        }
        let found = ~vec2u(bitcast<u32>(abs(along)), run.w + triangle);
        if stage == 0u {
            atomicMax(&destination[4u * ray], found.x);
        } else if stage == 1u && atomicLoad(&destination[4u * ray]) == found.x {
            atomicMax(&destination[4u * ray + 1u], found.y);
        } else if stage == 2u && atomicLoad(&destination[4u * ray + 1u]) == found.y {
            put(4u * ray + 2u, weights.y);
            put(4u * ray + 3u, weights.z);
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32) {
    let counts = jobs[0];
    let number = group.y * groups.x + group.x;
    if number >= counts.x {
        return;
    }
    let run_at = 1u + 2u * (counts.y + number);
    let own = jobs[run_at + 1u];
    for (var ray = group.z * counts.z; ray < min((group.z + 1u) * counts.z, counts.y); ray++) {
        let origin = bitcast<vec4f>(jobs[1u + 2u * ray]);
        let heading = jobs[2u + 2u * ray];
        if (heading.w & own.y) != 0u && meets_box(origin, bitcast<vec3f>(heading.xyz), own.x) {
            cast_ray(lane, ray, jobs[run_at], origin, bitcast<vec3f>(heading.xyz));
        }
    }
}
