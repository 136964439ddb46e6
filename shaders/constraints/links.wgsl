// The XPBD distance link (Macklin et al. 2016, eq. 18).
//
//     a o-----------o b      C = |b - a| - rest length
//
// The schedule supplies `load_work`, `store_work`, `start_in` and `particle_in`.

const BEND = 0u;
// Metres. Below this an edge's direction is mostly rounding noise, and pushing along it adds energy.
const MIN_EDGE_LENGTH = 1e-9;

struct Link {
    particles: vec2u,
    family: u32,
    // The stiffness factor is 2^((code - 128) / 24).
    code: u32,
    rest_length: f32,
    // Its place in the layout.
    number: u32,
}

// Indexing `cloth` itself with a variable could keep the whole record out of registers.
fn of_family(bend: f32, shear: f32, stretch: f32, link: Link) -> f32 {
    return select(select(stretch, shear, link.family == 1u), bend, link.family == BEND);
}

// The part of each correction that is applied.
fn link_share(link: Link) -> f32 {
    return of_family(bend_share(), shear_share(), stretch_share(), link);
}

// Only a region can give links a rest scale.
fn grown_length(cooked: u32) -> f32 {
    return select(bitcast<f32>(cooked), bitcast<f32>(cooked) * link_scale(), MIXED);
}

// From the list of a particle's own links.
fn gathered_link(particle: u32, at: u32) -> Link {
    let entry = two_pairs(cloth.topology.links_at + at);
    if MIXED {
        take_mix(entry.z >> 16u);
    }
    let family = select(entry.z, entry.z & 0xffffu, MIXED) >> 8u;
    return Link(vec2u(particle, entry.x), family, entry.z & 0xffu, grown_length(entry.w), at);
}

fn link_edge(ends: vec2u, a: vec4f, b: vec4f) -> vec3f {
    return (b.xyz - a.xyz) + fenced(start_in(ends.y) - start_in(ends.x));
}

// Over the squared substep.
fn link_compliance(link: Link) -> f32 {
    let rest_length = link.rest_length * cloth.motion.scale;
    var compliance = of_family(bend_compliance(), shear_compliance(), stretch_compliance(), link) *
        exp2((128.0 - f32(link.code)) * (1.0 / 24.0));
    compliance *= select(1.0, rest_length * rest_length, link.family == BEND);
    if MAPPED {
        compliance /= max((maps_of(link.particles.x).w + maps_of(link.particles.y).w) / 2.0, 1e-9);
    }
    return compliance;
}

fn move_ends(ends: vec2u, a: vec4f, b: vec4f, impulse: vec3f) {
    store_work(ends.x, vec4f(a.xyz + impulse * a.w, a.w));
    store_work(ends.y, vec4f(b.xyz - impulse * b.w, b.w));
}

// Links of one colour share no particle, so plain stores are safe.
fn solve_link(ends: vec2u, family: u32, code: u32, rest_length: u32, number: u32) {
    let a = load_work(ends.x);
    let b = load_work(ends.y);
    if MIXED {
        take_constraint_mix(number);
    }
    let link = Link(vec2u(particle_in(ends.x), particle_in(ends.y)), family, code, grown_length(rest_length), number);
    let last = last_impulse(forces_at(number));
    let mobility = a.w + b.w;
    let edge = link_edge(ends, a, b);
    let squared = dot(edge, edge);
    let way = edge * inverseSqrt(max(squared, MIN_EDGE_LENGTH * MIN_EDGE_LENGTH));
    let current = dot(edge, way);
    // The stretch that it would have without its own pull.
    let stretch = current - link.rest_length * abs(cloth.motion.scale) + mobility * dot(last, way);
    let mass = select(0.0, 1.0 / max(mobility, TINY), mobility > 0.0);
    let gain = min(link_share(link) / max(mobility + link_compliance(link), TINY), mass * cloth.bounds.most_gain);
    let most = MOST_PULL * cloth.bounds.cap_share * current * mass;
    move_ends(ends, a, b, keep_impulse(forces_at(number), way * clamp(stretch * gain, -most, most)) - last);
}

fn recall_link(ends: vec2u, number: u32) {
    move_ends(ends, load_work(ends.x), load_work(ends.y), last_impulse(forces_at(number)));
}
