// Self-collision between particles, through a spatial hash that is built in every substep. A cell is two gaps wide, so
// eight cells hold all that a particle can touch. gather.wgsl runs the passes.
//
// `counters` holds each bucket's count and last particle, then each particle's predecessor in its bucket. The order
// in a bucket varies from run to run, so pushes are summed in integers, and a bucket is taken whole or not at all.

// A particle passes over buckets that would bring its candidates past this.
const MOST_CANDIDATES = 96;
// An overlap that a substep starts with is undone by this share.
const OLD_OVERLAP_SHARE = 0.1;
const PUSH_STEPS = 1048576.0;

fn in_cells(point: vec3f) -> vec3f {
    return clamp(point / (2.0 * cloth.contact.gap), vec3f(-1e9), vec3f(1e9));
}

// The factors leave 37 and 17 over 64, so that the eight cells round a point never share a bucket.
fn bucket_at(cell: vec3i) -> u32 {
    let mixed = dot(bitcast<vec3u>(cell), vec3u(1u, 73856101u, 19349649u));
    return cloth.regions.hash_at + 2u * (mixed & (cloth.contact.bucket_count - 1u));
}

fn chain_at(particle: u32) -> u32 {
    return cloth.regions.hash_at + 2u * cloth.contact.bucket_count + particle;
}

fn is_hashed(particle: u32) -> bool {
    return (topology[anchors_of(particle)].y & LEFT_OUT) == 0u;
}

fn clear_buckets(particle: u32, substep: u32) {
    for (var bucket = particle; bucket < cloth.contact.bucket_count; bucket += cloth.particle_count) {
        atomicStore(&counters[cloth.regions.hash_at + 2u * bucket], 0);
    }
    if particle == 0u && substep == 0u {
        atomicStore(&counters[cloth.regions.contact_sums_at], 0);
    }
}

fn enter_bucket(particle: u32) {
    if is_hashed(particle) {
        let at = bucket_at(vec3i(floor(in_cells(predicted(particle)))));
        atomicAdd(&counters[at], 1);
        atomicStore(&counters[chain_at(particle)], atomicExchange(&counters[at + 1u], i32(particle)));
    }
}

// Our part of the push that parts two particles, in gaps, and 1 if they touch.
fn part_from(particle: u32, other: u32, apart: vec3f) -> vec4f {
    let wanted = min(cloth.contact.gap,
        REST_SHARE * abs(cloth.motion.scale) * distance(rest_position(particle), rest_position(other)));
    let before = position_of(particle) - position_of(other);
    let depth = wanted - length(apart) - (1.0 - OLD_OVERLAP_SHARE) * max(wanted - length(before), 0.0);
    let normal = direction_or(apart, vec3f(0.0, select(-1.0, 1.0, particle > other), 0.0));
    let slide = reject(apart - before, normal);
    let share = load_work(particle).w / max(load_work(particle).w + load_work(other).w, TINY);
    let push = normal * depth - slide - shorten(slide, cloth.contact.friction * depth);
    return select(vec4f(0.0), vec4f(push * (share / cloth.contact.gap), 1.0), depth > 0.0);
}

fn push_from_particles(particle: u32) -> vec3f {
    let own = predicted(particle);
    let first = vec3i(floor(in_cells(own) - 0.5));
    var sum = vec4i(0);
    var room = MOST_CANDIDATES;
    var left = 0;
    var other = 0u;
    var cell = select(8, 0, is_hashed(particle));
    // One loop for cells and their particles alike keeps neighbouring invocations in step.
    while left > 0 || cell < 8 {
        if left == 0 {
            let at = bucket_at(first + (vec3i(cell, cell >> 1u, cell >> 2u) & vec3i(1)));
            left = atomicLoad(&counters[at]);
            other = u32(atomicLoad(&counters[at + 1u]));
            cell++;
            if left > room {
                atomicAdd(&counters[cloth.regions.contact_sums_at], 1);
                left = 0;
            }
            room -= left;
        }
        if left > 0 {
            let apart = own - predicted(other);
            if dot(apart, apart) < cloth.contact.gap * cloth.contact.gap && other != particle {
                sum += vec4i(round(clamp(part_from(particle, other, apart), vec4f(-4.0), vec4f(4.0)) * PUSH_STEPS));
            }
            other = u32(atomicLoad(&counters[chain_at(other)]));
            left--;
        }
    }
    return vec3f(sum.xyz) * (cloth.contact.gap * cloth.contact.stiffness / max(f32(sum.w), PUSH_STEPS));
}
