//! Cloth with nothing to drive it comes to rest, and stays there whatever is done to its step.

use std::f32::consts::{PI, TAU};

use crate::rig::*;

const MODELS: [Model; 3] = [Model::Links, Model::Woven, Model::Stretch(Stretch::ScaleInvariant)];

/// Degrees that a body turns through in `frames`.
fn turn(rig: &mut Rig, cloth: ClothId, frames: u32) -> f32 {
    let (mut before, mut total) = (rig.positions(cloth), Vec3::ZERO);
    for _ in 0..frames / 10 {
        rig.run(10);
        let now = rig.positions(cloth);
        let [from, to] = [&before, &now].map(|pose| pose.iter().map(|at| at - centre(pose)).collect::<Vec<_>>());
        // That of a ball, whose inertia is two thirds of this; a flatter body's is within a factor of 1.5.
        let squares: f32 = from.iter().map(|arm| arm.length_squared()).sum();
        total += from.iter().zip(to).map(|(from, to)| from.cross(to)).sum::<Vec3>() * (1.5 / squares);
        before = now;
    }
    total.length().to_degrees()
}

/// 0.4 m across, of uneven triangles.
fn uneven_ball(rows: u32) -> Mesh {
    let place = |uv: Vec2| {
        let (round, down) = (Vec2::from_angle(TAU * (uv.x % 1.0)), Vec2::from_angle(PI * uv.y));
        let out = if uv.y % 1.0 == 0.0 { 0.0 } else { down.y };
        vec3(round.x * out, down.x, round.y * out) * 0.2
    };
    irregular([rows * 3 / 2, rows], 4, place)
}

#[test]
fn an_inflated_ball_does_not_turn() {
    for model in ["links", "woven", "stretch"] {
        let mesh = fixture("ball.obj");
        let playback =
            &mut play(&format!("gravity = [0, 0, 0]\n[[cloth]]\nmesh = {mesh:?}\npressure = 200\nmodel = '{model}'"));
        let (id, mut rig) = (playback.cloths()[0], Rig::weightless());
        let (shape, params) = (playback.solver().shape(id).unwrap(), playback.solver().params(id).unwrap());
        // At 1,200 Hz the fabric is far stiffer than the substep allows.
        for frequency in [None, Some(1200.0)] {
            let ball = rig.add(shape, |desc| {
                desc.params = params.clone();
                desc.params.frequency = frequency;
            });
            under(&format!("turn of {model} at {frequency:?} Hz, degrees"), turn(&mut rig, ball, 300), 2.0);
            rig.solver.remove_cloth(ball).unwrap();
        }
    }
}

#[test]
fn nor_does_an_uneven_one_or_one_in_tiles() {
    for (rows, frames) in [(9, 300), (28, sized(60, 300))] {
        for model in [Model::Links, Model::Woven] {
            let mut rig = Rig::on(&MODEST_GPU, Schedule::Tuned).with(|world| world.gravity = Vec3::ZERO);
            let ball = rig.add(&cook(&uneven_ball(rows), []), |desc| {
                (desc.params.model, desc.params.pressure, desc.params.sleep_speed) = (model, 200.0, None);
                desc.params.frequency = sized(Some(2400.0), None);
            });
            assert_eq!(rig.step(FRAME).dispatches > 20, rows > 9, "only the larger is tiled");
            under(&format!("turn of {model:?} with {rows} rows, degrees"), turn(&mut rig, ball, frames), 2.0);
        }
    }
}

#[test]
fn a_flag_in_still_air_comes_to_rest_and_sleeps() {
    let place = |uv: Vec2| vec3(0.6 * uv.x, -0.4 * uv.y, 0.0);
    let meshes =
        [(13, Mesh::patch([13, 9], place)), (13, irregular([13, 9], 1, place)), (40, Mesh::patch([40, 27], place))];
    for (index, (columns, mesh)) in meshes.iter().enumerate() {
        for &model in &MODELS[..if *columns > 13 { sized(1, 3) } else { 3 }] {
            let mut rig = Rig::on(&MODEST_GPU, Schedule::Tuned);
            let flag = rig.add(&cook(mesh, (0..mesh.positions.len() as u32).step_by(*columns)), |desc| {
                (desc.params.model, desc.params.damping, desc.params.initial_velocity) = (model, 2.0, Vec3::Z * 0.1)
            });
            rig.run(599);
            under(&format!("speed of mesh {index} in {model:?}, m/s"), rig.speed(flag), 0.002);
            rig.run(60);
            assert!(rig.status(flag).asleep, "mesh {index} in {model:?} is awake");
        }
    }
}

#[test]
fn a_napkin_hung_by_one_corner_stops_turning() {
    let place = |uv: Vec2| vec3(uv.x, 0.0, uv.y) * 0.4;
    for (index, mesh) in [Mesh::patch([11; 2], place), irregular([11; 2], 2, place)].iter().enumerate() {
        for model in [Model::Links, Model::Woven] {
            let mut rig = Rig::new();
            let napkin = rig.add(&cook(mesh, [0]), |desc| (desc.params.model, desc.params.damping) = (model, 2.0));
            rig.run(900);
            under(&format!("speed of mesh {index} in {model:?}, m/s"), rig.speed(napkin), 0.002);
        }
    }
}

#[test]
fn rest_is_the_same_in_any_order_of_colours() {
    let place = |uv: Vec2| vec3(uv.x, -uv.y, 0.0) * 0.5;
    let shape = cook(&irregular([33; 2], 5, place), 0..33);
    for model in MODELS {
        // Tiles have an order of their own.
        let [tiled, whole] = [Schedule::Tuned, Schedule::PerColour].map(|schedule| {
            let mut rig = Rig::on(&MODEST_GPU, schedule);
            let cloth = rig.add(&shape, |desc| {
                (desc.params.model, desc.params.damping, desc.params.tethers) = (model, 40.0, false);
                (desc.params.frequency, desc.params.sleep_speed) = (Some(300.0), None);
            });
            rig.run(50);
            rig.positions(cloth)
        });
        over("stretch, m", farthest(&whole, &shape.mesh().positions), 0.005);
        under(&format!("difference in {model:?}, m"), farthest(&tiled, &whole), 1e-5);
    }
}

/// A cloth that lost its forces would fall for a substep, which is 30 mm/s here.
#[test]
fn a_resting_cloth_keeps_its_forces_through_any_change_of_its_step() {
    type Change = (&'static str, fn(&mut Rig, ClothId));
    let changes: [Change; 6] = [
        ("a teleport", |rig, id| {
            // Gravity turns with it.
            let (turn, mut world) = (Quat::from_scaled_axis(vec3(1.0, 2.0, 0.5)), rig.solver.environment());
            world.gravity = turn * world.gravity;
            rig.solver.set_environment(world).unwrap();
            rig.solver.teleport(id, Transform::new(Vec3::X, turn, 1.0)).unwrap();
        }),
        ("a pause", |rig, id| {
            rig.change(id, |params| params.paused = true);
            rig.run(3);
            rig.change(id, |params| params.paused = false);
        }),
        ("sleep", |rig, id| {
            rig.change(id, |params| params.sleep_speed = Some(0.002));
            rig.run(40);
            assert!(rig.status(id).asleep);
            rig.change(id, |params| params.sleep_speed = None);
        }),
        ("a frequency", |rig, id| rig.change(id, |params| params.frequency = Some(1000.0))),
        ("parameters", |rig, id| {
            rig.change(id, |params| {
                (params.fabric.viscosity, params.iterations, params.frequency) = (0.01, 2, Some(300.0))
            })
        }),
        ("a collider", |rig, _| _ = rig.collider(ball(Vec3::X * 20.0, 0.1), 0.4)),
    ];
    for model in MODELS {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&hanging(6), |desc| {
            (desc.params.fabric, desc.params.model) = (Fabric::new(0.2, 50.0, 10.0, 0.0), model);
            (desc.params.damping, desc.params.sleep_speed, desc.params.frequency) = (40.0, None, Some(300.0));
        });
        rig.run(90);
        for (name, change) in changes {
            change(&mut rig, cloth);
            rig.step(0.0);
            under(&format!("speed of {model:?} after {name}, m/s"), rig.speed(cloth), 2e-4);
        }
    }
}

/// The fabric is too stiff for the frequency, so the floor decides how far it stretches.
#[test]
fn a_resting_cloth_stays_still_under_uneven_frames() {
    // A tether's pull is not carried, so the other constraints feel it by the square of the substep.
    for (model, tethers, limit) in MODELS.into_iter().flat_map(|model| [(model, false, 1e-5), (model, true, 1e-4)]) {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&hanging(12), |desc| {
            (desc.params.model, desc.params.tethers) = (model, tethers);
            (desc.params.damping, desc.params.sleep_speed, desc.params.frequency) = (40.0, None, Some(300.0));
        });
        rig.run(90);
        let rest = rig.positions(cloth);
        let moves = [0.017, 0.0002, 0.016, 0.001, 0.05, 0.007, 0.0035, 0.03].map(|dt| {
            rig.step(dt);
            farthest(&rig.positions(cloth), &rest)
        });
        under(&format!("move of {model:?}, tethers {tethers}, m"), largest(moves), limit);
    }
}

/// Stretched between its pins, it carries forces that are as large as its frequency allows.
#[test]
fn a_strained_solid_survives_a_fall_in_its_frequency() {
    let (mut rig, solid) = (Rig::vacuum(), crate::solids::block(Vec3::splat(0.5), [3, 2, 2]));
    let ends = (0..solid.positions.len() as u32).filter(|&at| (solid.positions[at as usize].x - 0.25).abs() > 0.2);
    let shape = ClothShape::cook_solid(&solid, None, &CookOptions::pinned(ends)).unwrap();
    let body = rig.add(&shape, |desc| {
        (desc.params.solid.stiffness, desc.params.rest_scale) = (1e12, 0.7);
        (desc.params.frequency, desc.params.sleep_speed) = (Some(6000.0), None);
    });
    rig.run(20);
    let before = rig.positions(body);
    rig.change(body, |params| params.frequency = Some(60.0));
    for _ in 0..20 {
        rig.step(FRAME);
        under("move, m", farthest(&rig.positions(body), &before), 0.02);
    }
}

#[test]
fn a_flag_that_rests_on_itself_does_not_drive_itself_round() {
    let mut flag = scene_fixture("scenes/flag-never-rests.toml");
    (0..10).for_each(|_| _ = advance(&mut flag, 1.0));
    let cloth = flag.cloths()[0];
    assert!(status(&GPU, flag.solver_mut(), cloth).asleep);
}

/// A substep adds 0.4 µm to the fall here, beside positions of metres. No order of sums may lose that.
#[test]
fn a_large_cloth_falls_truly_at_a_high_frequency() {
    for side in [8, 44] {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&cook(&Mesh::patch([side; 2], |uv| vec3(4.0 * uv.x, 4.0 * uv.y, 0.0)), []), |desc| {
            (desc.params.model, desc.params.frequency, desc.params.damping) = (Model::Links, Some(4800.0), 0.0)
        });
        let start = centre(&rig.positions(cloth));
        rig.run(15);
        under("error of the fall", ((start - centre(&rig.positions(cloth))).y / (G / 32.0) - 1.0).abs(), 0.005);
    }
}
