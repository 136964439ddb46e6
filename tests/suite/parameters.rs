//! Parameters whose effect no other test would miss, each against what it is said to mean.

use crate::rig::*;

/// Radians by which a loose, upright square has turned, after its transform has spun about Y at 1 rad/s for a second.
fn turn_in_a_spinning_frame(mut rig: Rig, change: impl FnOnce(&mut ClothParams)) -> f32 {
    let square = cook(&Mesh::patch([2; 2], |uv| (uv - 0.5).extend(0.0)), []);
    let cloth = rig.add(&square, |desc| {
        (desc.params.damping, desc.params.frequency) = (0.0, Some(1200.0));
        change(&mut desc.params);
    });
    for frame in 1..=60 {
        let rotation = Quat::from_rotation_y(frame as f32 * FRAME);
        rig.solver.set_transform(cloth, Transform::new(Vec3::ZERO, rotation, 1.0)).unwrap();
        rig.step(FRAME);
    }
    let now = rig.positions(cloth);
    let across = now[1] + now[3] - now[0] - now[2];
    (-across.z).atan2(across.x)
}

#[test]
fn frame_drag_turns_a_cloth_against_the_spin_of_its_frame() {
    let turn = turn_in_a_spinning_frame(Rig::weightless(), |params| params.frame_drag = 0.5);
    // The angular acceleration is the drag times the spin.
    under("error, rad", (turn + 0.25).abs(), 0.01);
}

#[test]
fn air_turns_with_a_frame_whose_velocity_is_not_felt() {
    let [felt, unfelt] = [1.0, 0.0].map(|share| {
        turn_in_a_spinning_frame(Rig::weightless().with(|world| world.air_density = 1.2), |params| {
            params.world_velocity_scale.angular = share
        })
    });
    under("turn in still air, rad", felt.abs(), 1e-3);
    // Under quadratic drag, a corner at radius r lags by ln(1 + k r) / (k r) after a second at 1 rad/s.
    let k_r = 0.5 * 1.2 * Fabric::COTTON.drag / Fabric::COTTON.density * 0.5;
    under("error, rad", (unfelt - (1.0 - k_r.ln_1p() / k_r)).abs(), 0.02);
}

#[test]
fn a_turn_past_the_teleport_angle_carries_the_cloth_along() {
    let (shape, turned) = (hanging(8), Transform::new(Vec3::ZERO, Quat::from_rotation_y(1.0), 1.0));
    let [past, short] = [50.0, 65.0].map(|degrees| {
        let mut rig = Rig::weightless();
        let cloth = rig.add(&shape, |desc| desc.params.teleport_angle = Some(degrees));
        rig.step(FRAME);
        rig.solver.set_transform(cloth, turned).unwrap();
        rig.step(FRAME);
        farthest(&rig.positions(cloth), &placed(&shape.mesh().positions, turned))
    });
    under("lag after a teleport, m", past, 1e-4);
    over("lag after a turn, m", short, 0.2);
}

#[test]
fn particles_with_no_cloth_stiffness_fall_through_each_other() {
    let lower = Mesh::grid(Vec2::splat(0.2), [3; 2]);
    let (mut upper, mut both) = (lower.clone(), lower.clone());
    upper.transform(Mat4::from_translation(Vec3::Y * 0.1));
    both.append(&upper);
    for stiffness in [0.0, 1.0] {
        let mut rig = Rig::vacuum();
        let [whole, floor, falling] = [cook(&both, 0..9), cook(&lower, 0..9), cook(&upper, [])].map(|shape| {
            rig.add(&shape, |ClothDesc { params, .. }| {
                (params.self_collision, params.cloth_distance) = (SelfCollision::Particles, Some(0.05));
                (params.cloth_stiffness, params.damping, params.frequency) = (stiffness, 0.0, Some(1200.0));
            })
        });
        rig.solver.set_collides(floor, falling, true).unwrap();
        rig.run(12);
        let expected = if stiffness == 0.0 { 0.1 - G * 0.2 * 0.2 / 2.0 } else { 0.05 };
        under("error within one cloth, m", (centre(&rig.positions(whole)[9..]).y - expected).abs(), 0.005);
        under("error between two, m", (centre(&rig.positions(falling)).y - expected).abs(), 0.005);
    }
}

/// The extension of a narrow woven strip under its own weight, over that of a bar of this stiffness, N/m.
fn extension_ratio(grain: f32, stiffness: f32, change: impl FnOnce(&mut ClothParams)) -> f32 {
    let strip = Mesh::patch([2, 17], |uv| vec3(uv.x / 16.0, -uv.y, 0.0));
    let mut rig = Rig::vacuum();
    let cloth = rig.add(&cook_with(&strip, |options| (options.pins, options.grain) = (vec![0, 1], grain)), |desc| {
        (desc.params.model, desc.params.tethers, desc.params.damping) = (Model::Woven, false, 32.0);
        desc.params.sleep_speed = None;
        change(&mut desc.params);
    });
    rig.run(60);
    (-centre(&rig.positions(cloth)[32..]).y - 1.0) / (0.2 * G / (2.0 * stiffness))
}

#[test]
fn a_strip_cut_on_the_bias_extends_by_its_shear() {
    for shear in [20.0, 60.0] {
        // Half of the stress falls on each yarn, and half on the angle between them.
        let stiffness = 4.0 / (2.0 / 600.0 + 1.0 / shear);
        let ratio = extension_ratio(45.0, stiffness, |params| {
            (params.fabric, params.frequency) = (Fabric::new(0.2, 600.0, shear, 1e-6), Some(7200.0))
        });
        // The pins keep the top from narrowing.
        under(&format!("error at {shear} N/m"), (ratio - 1.0).abs(), 0.1);
    }
}

#[test]
fn more_iterations_do_not_stiffen_woven_cloth() {
    let ratio = extension_ratio(0.0, 20.0, |params| {
        (params.fabric, params.frequency, params.iterations) = (Fabric::new(0.2, 20.0, 10.0, 1e-6), Some(1200.0), 4)
    });
    under("error", (ratio - 1.0).abs(), 0.05);
}

#[test]
fn a_viscous_solid_creeps_with_its_viscosity_as_the_time_constant() {
    // A regular tetrahedron grows evenly, so its strain is one number.
    let regular = TetMesh::new(
        vec![Vec3::ZERO, vec3(0.1, 0.1, 0.0), vec3(0.0, 0.1, 0.1), vec3(0.1, 0.0, 0.1)],
        vec![[0, 1, 2, 3]],
    );
    let (mut rig, shape) =
        (Rig::weightless(), ClothShape::cook_solid(&regular, None, &CookOptions::default()).unwrap());
    let solid = rig.add(&shape, |ClothDesc { params, .. }| {
        (params.solid.viscosity, params.solid.preserve_volume, params.rest_scale) = (0.2, false, 1.1);
        (params.damping, params.frequency, params.sleep_speed) = (0.0, Some(1200.0), None);
    });
    // Its inertia is slight, so it is a spring beside a dashpot: 1 / e of the strain is left after one time constant.
    rig.run(12);
    let now = rig.positions(solid);
    let left = (1.1 - (crate::solids::volumes(&regular, &now)[0] / regular.volume().unwrap()).cbrt()) / 0.1;
    under("error", (left - (-1f32).exp()).abs(), 0.04);
}

#[test]
fn a_parameter_set_by_its_key_is_what_a_scene_reads() {
    use drapery::ParamValue::{Flag, Name, Number, Vector};
    let keys = [
        ("fabric", Name("silk"), "'silk'"),
        ("model", Name("links"), "'links'"),
        ("self_collision", Flag(true), "true"),
        ("iterations", Number(3.0), "3"),
        ("friction", Number(0.7), "0.7"),
        ("sleep_speed", Flag(false), "false"),
        ("velocity", Vector(Vec3::X), "[1, 0, 0]"),
    ];
    let read = |keys: String| {
        let text = format!("[[cloth]]\ngrid = {{ size = [1, 1], vertices = [2, 2] }}\n{keys}");
        let scene = drapery::scene::Scene::parse(&text, "keys.toml".as_ref()).unwrap();
        let playback = drapery::scene::Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
        playback.solver().params(playback.cloths()[0]).unwrap().clone()
    };
    let mut params = read("self_collision = false".into());
    keys.iter().for_each(|(key, value, _)| params.set(key, *value).unwrap());
    let expected = read(keys.map(|(key, _, text)| format!("{key} = {text}\n")).concat());
    refused(params.set("dampng", Number(1.0)), "damping");
    refused(params.set("damping", Number(-1.0)), "0 or more");
    refused(params.set("iterations", Number(1.5)), "whole number");
    refused(params.set("model", Flag(true)), "one of auto, links");
    refused(params.fabric.set("density", Name("heavy")), "must be a number");
    assert_eq!(params, expected);
}
