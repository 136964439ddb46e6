//! Momentum, spin and energy of random bodies that nothing drives.

use std::collections::BTreeMap;

use drapery::glam::{DMat3, DVec3};

use crate::rig::*;
use crate::solids::{block, deformed, start_at, strain_squared};

const FREQUENCY: f32 = 1200.0;

type Energy = Box<dyn Fn(&[DVec3]) -> f64>;

struct Body {
    name: String,
    id: ClothId,
    masses: Vec<f64>,
    /// Elastic, J.
    energy: Energy,
}

fn precise(pose: &[Vec3]) -> Vec<DVec3> {
    pose.iter().map(|at| at.as_dvec3()).collect()
}

/// Squashed and shaken by about a twentieth.
fn strained(rest: &[Vec3], random: &mut fastrand::Rng) -> Vec<Vec3> {
    let mut vector = || vec3(random.f32(), random.f32(), random.f32()) - 0.5;
    let (scale, turn) = (1.0 + vector() * 0.15, Quat::from_scaled_axis(vector() * 6.0));
    rest.iter().map(|at| turn * (at * scale + vector() * 0.006)).collect()
}

fn undriven(params: &mut ClothParams, random: &mut fastrand::Rng) {
    (params.frequency, params.sleep_speed) = (Some(FREQUENCY), None);
    params.damping = if random.bool() { params.damping } else { 0.0 };
}

/// Of a flat mesh in the plane y = 0 with its warp along x, for a fabric that does not resist bending.
fn sheet_energy(mesh: &Mesh, model: Model, fabric: Fabric) -> Energy {
    let (rest, triangles) = (precise(&mesh.positions), mesh.triangles());
    Box::new(move |now| {
        let of_triangle = |corners: &[u32; 3]| {
            let [[a, b, c], [p, q, r]] = [&rest[..], now].map(|pose| corners.map(|at| pose[at as usize]));
            let normal = (b - a).cross(c - a);
            let f = DMat3::from_cols(q - p, r - p, (q - p).cross(r - p).normalize())
                * DMat3::from_cols(b - a, c - a, normal.normalize()).inverse();
            let [warp, weft, shear] = [fabric.warp, fabric.weft, fabric.shear].map(f64::from);
            let side = |rest: DVec3, now: DVec3| (now.length() / rest.length() - 1.0).powi(2);
            let density = match model {
                Model::Links => warp * (side(b - a, q - p) + side(c - a, r - p) + side(c - b, r - q)),
                Model::Woven => {
                    let cosine = f.x_axis.normalize().dot(f.z_axis.normalize());
                    warp * side(DVec3::X, f.x_axis) + weft * side(DVec3::Z, f.z_axis) + shear * cosine * cosine
                }
                _ => warp * strain_squared(f),
            };
            density * normal.length() / 4.0
        };
        triangles.iter().map(of_triangle).sum()
    })
}

fn add_sheet(rig: &mut Rig, model: Model, stiffness: f32, random: &mut fastrand::Rng) -> Body {
    let vertices = [random.u32(4..9), random.u32(4..9)];
    let mesh = irregular(vertices, random.u64(..), |uv| vec3(uv.x * 0.6, 0.0, uv.y * 0.5));
    let fabric = Fabric::new(0.1 + random.f32(), stiffness, stiffness * random.f32(), 0.0);
    let mut masses = BTreeMap::<u32, f64>::new();
    for (indices, [a, b, c]) in mesh.triangles().into_iter().zip(corners(&mesh, &mesh.positions)) {
        let share = f64::from(fabric.density * (b - a).cross(c - a).length() / 6.0);
        indices.into_iter().for_each(|at| *masses.entry(at).or_default() += share);
    }
    let (start, cook) = (strained(&mesh.positions, random), |mesh: &Mesh| cook(mesh, []));
    let id = start_at(rig, mesh.clone(), &start, cook, |params| {
        (params.model, params.fabric) = (model, fabric);
        undriven(params, random);
    });
    let (name, energy) = (format!("{model:?} of {stiffness} N/m"), sheet_energy(&mesh, model, fabric));
    Body { name, id, masses: masses.into_values().collect(), energy }
}

fn add_solid(rig: &mut Rig, preserves: bool, stiffness: f32, random: &mut fastrand::Rng) -> Body {
    let mut solid = block(vec3(0.4, 0.3, 0.3), [random.u32(2..5), 2, random.u32(1..4)]);
    solid.positions.iter_mut().for_each(|at| *at += vec3(random.f32(), random.f32(), random.f32()) * 0.03);
    let start = strained(&solid.positions, random);
    let id = deformed(rig, &solid, &start, |params| {
        (params.solid.stiffness, params.solid.preserve_volume) = (stiffness, preserves);
        undriven(params, random);
    });
    let edges = |pose: &[DVec3], corners: &[u32; 4]| {
        let [a, b, c, d] = corners.map(|at| pose[at as usize]);
        DMat3::from_cols(b - a, c - a, d - a)
    };
    let (rest, mut masses) = (precise(&solid.positions), vec![0.0; start.len()]);
    for corners in &solid.tetrahedra {
        corners.iter().for_each(|&at| masses[at as usize] += 1000.0 * edges(&rest, corners).determinant().abs() / 24.0);
    }
    let energy = move |now: &[DVec3]| {
        let of_tetrahedron = |corners: &[u32; 4]| {
            let f = edges(now, corners) * edges(&rest, corners).inverse();
            let swelling = if preserves { 100.0 * (f.determinant() - 1.0).powi(2) } else { 0.0 };
            f64::from(stiffness) * (strain_squared(f) + swelling) * edges(&rest, corners).determinant().abs() / 12.0
        };
        solid.tetrahedra.iter().map(of_tetrahedron).sum()
    };
    Body { name: format!("a solid of {stiffness} Pa"), id, masses, energy: Box::new(energy) }
}

/// For each kilogram.
struct Motion {
    velocity: DVec3,
    /// The speed at its radius of gyration that its angular momentum stands for.
    spin: f64,
    kinetic: f64,
    elastic: f64,
}

fn motion(body: &Body, before: &[Vec3], now: &[Vec3]) -> Motion {
    let (before, now, mass) = (precise(before), precise(now), body.masses.iter().sum::<f64>());
    let velocity = |at: usize| (now[at] - before[at]) * f64::from(FREQUENCY);
    let mean =
        |part: &dyn Fn(usize) -> DVec3| (0..now.len()).map(|at| part(at) * body.masses[at]).sum::<DVec3>() / mass;
    let middle = mean(&|at| now[at]);
    let gyration = mean(&|at| (now[at] - middle).powf(2.0)).element_sum().sqrt();
    Motion {
        velocity: mean(&velocity),
        spin: mean(&|at| (now[at] - middle).cross(velocity(at))).length() / gyration,
        kinetic: mean(&|at| velocity(at) * velocity(at)).element_sum() / 2.0,
        elastic: (body.energy)(&now) / mass,
    }
}

/// Each body starts at rest but strained. Returns its motion at ten moments of each of four seconds.
fn release(sheet_stiffness: f32, solid_stiffness: f32, seed: u64) -> Vec<(String, Vec<Motion>)> {
    let (rig, random) = (&mut Rig::weightless(), &mut fastrand::Rng::with_seed(seed));
    let models = [Model::Links, Model::Woven, Model::Stretch(Stretch::ScaleInvariant)];
    let mut bodies = Vec::from(models.map(|model| add_sheet(rig, model, sheet_stiffness, random)));
    bodies.extend([true, false].map(|preserves| add_solid(rig, preserves, solid_stiffness, random)));
    let mut histories: Vec<_> = bodies.iter().map(|body| (body.name.clone(), Vec::new())).collect();
    for _ in 0..40 {
        let before: Vec<_> = bodies.iter().map(|body| rig.positions(body.id)).collect();
        rig.step(FREQUENCY.recip());
        for ((body, before), (_, history)) in bodies.iter().zip(before).zip(&mut histories) {
            history.push(motion(body, &before, &rig.positions(body.id)));
        }
        rig.step(0.1 - FREQUENCY.recip());
    }
    histories
}

/// `speed` is that which all of the body's first energy would give it.
fn check_momenta(name: &str, history: &[Motion], speed: f64, most_spin: f32) {
    let most = |part: fn(&Motion) -> f64| largest(history.iter().map(|own| (part(own) / speed) as f32));
    under(&format!("drift of {name}"), most(|own| own.velocity.length()), 1e-3);
    under(&format!("spin of {name}"), most(|own| own.spin), most_spin);
}

#[test]
fn a_soft_body_keeps_its_momentum_gains_no_spin_and_only_loses_energy() {
    for (name, history) in (0..sized(3, 12)).flat_map(|seed| release(30.0, 1e4, seed)) {
        let energies: Vec<f64> = history.iter().step_by(10).map(|own| own.kinetic + own.elastic).collect();
        check_momenta(&name, &history, (2.0 * energies[0]).sqrt(), 0.01);
        let growth = largest(energies.windows(2).map(|pair| ((pair[1] - pair[0]) / energies[0]) as f32));
        under(&format!("growth of the energy of {name}"), growth, 1e-6);
    }
}

/// The substep sets such a body's stiffness, so only its kinetic energy is known.
#[test]
fn so_does_one_that_is_stiffer_than_its_substep_allows() {
    for (name, history) in (0..sized(3, 12)).flat_map(|seed| release(1e7, 1e12, seed)) {
        let first = history[0].kinetic;
        check_momenta(&name, &history, (2.0 * first).sqrt(), 0.03);
        let energies: Vec<f64> = history.chunks(10).map(|second| second.iter().map(|own| own.kinetic).sum()).collect();
        let growth = largest(energies.windows(2).map(|pair| ((pair[1] - pair[0]) / first) as f32));
        under(&format!("growth of the energy of {name}"), growth, 1e-6);
    }
}

#[test]
fn default_damping_leaves_a_thrown_body_to_fly() {
    let solid = "[[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\nelement_size = 0.1\nvelocity = [5, 0, 0]\n";
    let cloth = "air_density = 0\n[[cloth]]\ngrid = { vertices = [5, 5] }\nvelocity = [5, 0, 0]\n";
    // With a drag of c, a second's travel is (1 - exp(-2 c)) / c.
    let braked = (1.0 - (-1f32).exp()) / 0.5;
    let (free, slowed) = (vec3(10.0, -2.0 * G, 0.0), vec3(5.0 * braked, -G / 0.5 * (2.0 - braked), 0.0));
    let keys = [("", free), ("damping = 0.5", slowed), ("damping = 5\ndamping_brakes_flight = false", free)];
    for (scene, (key, expected)) in [solid, cloth].into_iter().flat_map(|scene| keys.map(|key| (scene, key))) {
        let mut playback = play(&format!("{scene}{key}"));
        let start = centre(&advance(&mut playback, 0.0));
        let end = centre(&(0..20).map(|_| advance(&mut playback, 0.1)).last().unwrap());
        under(&format!("error with `{key}`, m"), (end - start).distance(expected), 0.04);
    }
}

#[test]
fn default_damping_calms_a_spinning_body_and_leaves_its_spin() {
    let [calmed, undamped] = [4.0, 0.0].map(|damping| {
        let (rig, random) = (&mut Rig::weightless(), &mut fastrand::Rng::with_seed(1));
        let body = add_solid(rig, false, 1e4, random);
        // Damping towards a turning frame sets it spinning.
        rig.change(body.id, |params| (params.damping, params.damping_brakes_flight) = (1e3, true));
        rig.solver.set_transform(body.id, Transform::new(Vec3::ZERO, Quat::from_rotation_y(0.01), 1.0)).unwrap();
        rig.step(FRAME);
        rig.change(body.id, |params| (params.damping, params.damping_brakes_flight) = (damping, false));
        rig.run(90);
        let before = rig.positions(body.id);
        rig.step(FREQUENCY.recip());
        motion(&body, &before, &rig.positions(body.id))
    });
    over("spin, m/s", undamped.spin as f32, 0.05);
    under("change of the spin", (calmed.spin / undamped.spin - 1.0).abs() as f32, 0.01);
    under("share of the wobble that is left", (calmed.elastic / undamped.elastic) as f32, 0.05);
}

#[test]
fn default_damping_slows_a_body_only_while_it_touches_a_collider() {
    let [landed, hovering] = [1.0, 0.0].map(|gravity_scale| {
        let mut rig = Rig::vacuum();
        rig.collider(Shape::Plane { point: Vec3::NEG_Y * 0.02, normal: Vec3::Y }, 0.0);
        let cloth = rig.add(&loose(0.4, 5), |desc| {
            (desc.params.initial_velocity, desc.params.gravity_scale) = (Vec3::X, gravity_scale)
        });
        rig.run(120);
        rig.speed(cloth)
    });
    under("error of the speed on a floor with no friction, m/s", (landed - (-1f32).exp()).abs(), 0.02);
    under("error of the speed over it, m/s", (hovering - 1.0).abs(), 1e-3);
}
