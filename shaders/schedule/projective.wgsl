// Local and global steps on springs (Liu et al. 2013), one invocation a particle. Pass 0 is the local step, which fixes
// each spring's direction. The global step is then linear in the change d of the working values:
//
//     (m + sum of k) d - sum of k d' = m (prediction - x) + sum of k (length - rest length) direction
//
// The next `sweeps` passes solve that by Jacobi with Chebyshev's weights, and the last adds d, with Nesterov's momentum
// between iterations.

// Arrays after the working values. Sweeps take turns to write the two arrays of changes.
const PREDICTIONS = 1u;
const LOADS = 2u;
const CHANGES = 3u;
const LAST_RESULTS = 5u;
// A rigid spring counts as this many times stiffer than its ends' inertia.
const MOST_STIFFNESS = 1e5;

fn item_count() -> u32 {
    return select(0u, cloth.particle_count, is_solving() && pass_number.value <= cloth.sweeps + 1u);
}

fn entry_in(which: u32, particle: u32) -> u32 {
    return which * cloth.particle_count + particle;
}

// Times the squared substep.
fn spring_stiffness(link: Link, inverse_masses: f32) -> f32 {
    let share = max(link_share(link), 1e-9);
    return 1.0 / max(link_compliance(link) + inverse_masses * max(1.0 / share - 1.0, 1.0 / MOST_STIFFNESS), TINY);
}

// The weight of sweep n + 1, for a spectral radius of 1 / cosh(rate).
fn chebyshev(n: f32) -> f32 {
    let fall = exp(-2.0 * cloth.sweep_rate * vec3f(1.0, n, n + 1.0));
    return select((1.0 + fall.x) * (1.0 + fall.y) / (1.0 + fall.z), 1.0, n == 0.0);
}

fn visit(particle: u32) {
    let own = load_work(particle);
    let sweep = pass_number.value;
    let written = entry_in(CHANGES + sweep % 2u, particle);
    let latest = CHANGES + (sweep + 1u) % 2u;
    if sweep > cloth.sweeps {
        let result = own + load_work(entry_in(latest, particle));
        let count = f32(iteration_number.value);
        let gained = (result - load_work(entry_in(LAST_RESULTS, particle))) * (count / (count + 3.0));
        store_work(entry_in(LAST_RESULTS, particle), result);
        store_work(particle, select(result, result + gained, count > 0.0 && count + 1.0 < f32(cloth.iterations)));
        return;
    }
    var sum = vec4f(0.0);
    let links = topology[cloth.topology.links_at + particle];
    for (var k = 0u; k < select(0u, links.y, own.w > 0.0); k++) {
        let link = gathered_link(particle, links.x + 2u * k);
        let other = load_work(link.particles.y);
        var pull: vec3f;
        if sweep == 0u {
            let edge = link_edge(link.particles, own, other);
            pull = edge - direction_or(edge, vec3f(0.0)) * link.rest_length * abs(cloth.motion.scale);
        } else {
            pull = load_work(entry_in(latest, link.particles.y)).xyz;
        }
        sum += vec4f(pull, 1.0) * (spring_stiffness(link, own.w + other.w) * own.w);
    }
    if sweep == 0u {
        if iteration_number.value == 0u {
            store_work(entry_in(PREDICTIONS, particle), own);
        }
        store_work(entry_in(LOADS, particle), load_work(entry_in(PREDICTIONS, particle)) - own + sum);
        store_work(written, vec4f(0.0));
        return;
    }
    let plain = (load_work(entry_in(LOADS, particle)).xyz + sum.xyz) / (1.0 + sum.w);
    let older = select(load_work(written).xyz, vec3f(0.0), sweep == 1u);
    store_work(written, vec4f(mix(older, plain, chebyshev(f32(sweep - 1u))), 0.0));
}
