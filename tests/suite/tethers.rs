//! Tethers take up the solver's error, and leave the fabric its own stretch.

use crate::links::extension;
use crate::rig::*;

#[test]
fn tethers_hold_what_too_few_substeps_let_stretch() {
    let [free, tethered] = [false, true].map(|tethers| {
        extension(32, |params| {
            (params.fabric, params.frequency, params.tethers) = (Fabric::COTTON, Some(120.0), tethers)
        })
    });
    over("extension without, m", free, 0.1);
    under("extension with, m", tethered, 1e-3);
}

#[test]
fn tethers_measure_along_the_cloth() {
    // Half a pipe, pinned along one lip, unrolls to its arc length: more than the straight distance allows.
    let mesh = Mesh::patch([6, 24], |uv| {
        vec3(uv.x * 0.3, -0.3 * (uv.y * std::f32::consts::PI).sin(), 0.3 * (uv.y * std::f32::consts::PI).cos())
    });
    let mut rig = Rig::new();
    let cloth = rig.add(&cook(&mesh, 0..6), |desc| (desc.params.fabric.bending, desc.params.damping) = (0.0, 4.0));
    rig.run(180);
    under("error, m", (rig.positions(cloth)[140].y + 0.3 * std::f32::consts::PI).abs(), 0.005);
}

/// How far a vertex has risen or fallen, once the cloth is at rest.
fn travel(shape: &ClothShape, vertex: usize, change: impl FnOnce(&mut ClothParams)) -> f32 {
    let mut rig = Rig::vacuum();
    let cloth = rig.add(shape, |desc| {
        desc.params.damping = 12.0;
        change(&mut desc.params);
    });
    rig.run(120);
    (rig.positions(cloth)[vertex].y - shape.mesh().positions[vertex].y).abs()
}

#[test]
fn tethers_leave_the_stretch_of_maps_single_pins_and_pressure() {
    let strip = cook_with(&Mesh::patch([4, 16], |uv| vec3(0.2 * uv.x, -uv.y, 0.0)), |options| {
        (options.pins, options.maps.stiffness) = ((0..4).collect(), vec![0.2; 64])
    });
    // Not quite flat, so that it can fold.
    let corner_up = |uv: Vec2| vec3(uv.x - uv.y, -uv.x - uv.y, 0.005 * (20.0 * uv.x + 30.0 * uv.y).sin()) * 0.354;
    let [quads, triangles] =
        [Mesh::patch([11; 2], corner_up), irregular([11; 2], 1, corner_up)].map(|own| cook(&own, [0]));
    let rim = (0..121).filter(|at| [at % 11, at / 11].iter().any(|place| place % 10 == 0));
    let drum = cook(&Mesh::grid(Vec2::splat(0.5), [11; 2]), rim);
    let cases = [
        ("a soft map", &strip, 63, Fabric::JERSEY, 0.0),
        ("jersey on a corner", &triangles, 120, Fabric::JERSEY, 0.0),
        ("jersey on the bias", &quads, 120, Fabric::JERSEY, 0.0),
        ("a drum", &drum, 60, Fabric::SWIMWEAR, 200.0),
    ];
    for (name, shape, vertex, fabric, pressure) in cases {
        for model in [Model::Links, Model::Woven] {
            let [tethered, free] = [true, false].map(|tethers| {
                travel(shape, vertex, |params| {
                    (params.fabric, params.model, params.pressure, params.tethers) = (fabric, model, pressure, tethers)
                })
            });
            over("travel with no tethers, m", free, 0.005);
            under(&format!("change of {name} in {model:?}"), (tethered / free - 1.0).abs(), 0.1);
        }
    }
}

#[test]
fn with_too_few_substeps_a_tether_stretches_with_its_load() {
    for gravity_scale in [1.0, 10.0] {
        let found = extension(24, |params| {
            (params.fabric, params.gravity_scale) = (Fabric::new(0.2, 2000.0, 0.0, 0.0), gravity_scale);
            params.frequency = Some(300.0);
        });
        let share = found / (0.2 * G * gravity_scale / (2.0 * 2000.0));
        assert!((1.0..2.2).contains(&share), "{share} of the true stretch at {gravity_scale} g");
    }
}
