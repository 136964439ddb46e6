// What a particle gets from the particles round it, in passes with a barrier or a new dispatch between them. Each pass
// writes only the particle's own entries. The schedule supplies `load_work`, `store_work` and `move_of`.

const CLEAR = 0u;
const ENTER = 1u;
const GATHER = 2u;
const APPLY = 3u;

// A face that has grown past this many times its area feels no more force, or a soft balloon would never stop.
const MOST_SWELLING = 3.0;

fn predicted(particle: u32) -> vec3f {
    return position_of(particle) + move_of(particle);
}

// Pressure times the gradient of the enclosed volume, which over a closed cloth sums to no force.
fn push_from_gas(particle: u32) -> vec3f {
    let own = predicted(particle);
    let fan = topology[cloth.topology.fans_at + particle];
    var area = vec3f(0.0);
    for (var k = 0u; k < fan.y; k++) {
        let wedge = topology[cloth.topology.fans_at + fan.x + k];
        area += cross(predicted(wedge.x) - own, predicted(wedge.y) - own) / 6.0;
    }
    let per_mass = area * load_work(particle).w;
    let capped = per_mass +
        shorten(per_mass, MOST_SWELLING * cloth.material.inverse_density * cloth.motion.scale * cloth.motion.scale);
    let push = capped * (cloth.forces.pressure * sign(cloth.motion.scale) * cloth.substep_dt * cloth.substep_dt);
    return push + shorten(push, 0.25 * cloth.spacing);
}

fn gather_pass(which: u32, particle: u32, substep: u32) {
    if HASHED && which == CLEAR {
        clear_buckets(particle, substep);
    } else if HASHED && which == ENTER {
        enter_bucket(particle);
    } else if which == GATHER {
        var push = vec3f(0.0);
        if HASHED {
            push += push_from_particles(particle);
        }
        if PRESSURE {
            push += push_from_gas(particle);
        }
        scratch[cloth.regions.pushes_at + particle] = words_of(push, 0u);
    } else if which == APPLY {
        store_work(particle, load_work(particle) + bitcast<vec4f>(scratch[cloth.regions.pushes_at + particle]));
    }
}
