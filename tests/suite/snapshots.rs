//! Reset, save and restore.

use crate::rig::*;

/// A limited cloth that moves past a moving ball in gusts, so that every part of the state matters.
fn busy(side: u32) -> (Rig, ClothId, ColliderId) {
    let mut rig = Rig::new().with(|world| (world.wind, world.turbulence) = (Vec3::X, 0.5));
    let collider = rig.collider(ball(Vec3::NEG_Y * 0.3, 0.2), 0.4);
    let shape = cook_with(sheet(side).mesh(), |options| {
        (options.pins, options.maps.max_distance) = ((0..side).collect(), vec![0.25; (side * side) as usize])
    });
    let cloth = rig.add(&shape, |_| {});
    (rig, cloth, collider)
}

fn drive((rig, cloth, collider): &mut (Rig, ClothId, ColliderId), frames: std::ops::Range<u32>) -> Vec<Vertex> {
    for time in frames.map(|frame| (frame + 1) as f32 * FRAME) {
        rig.solver
            .set_transform(*cloth, Transform::new(Vec3::Z * time * 0.3, Quat::from_rotation_y(time), 1.0))
            .unwrap();
        rig.move_collider(*collider, at(time * 0.5, 0.0, 0.0));
        rig.step(FRAME);
    }
    rig.vertices(*cloth)
}

#[test]
fn a_run_continued_from_a_snapshot_is_bit_identical() {
    for side in [12, 50] {
        let mut scene = busy(side);
        let then = drive(&mut scene, 0..12);
        let bytes = scene.0.snapshot().to_bytes();
        let later = drive(&mut scene, 12..18);
        for scene in [&mut scene, &mut busy(side)] {
            scene.0.solver.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();
            assert_eq!(drive(scene, 0..0), then);
            assert_eq!(drive(scene, 12..18), later);
        }
    }
}

#[test]
fn a_reset_cloth_equals_a_fresh_one() {
    let mut rig = Rig::new().with(|world| (world.wind, world.turbulence) = (Vec3::X, 0.5));
    let used = rig.add(&sheet(10), |desc| desc.params.initial_velocity = Vec3::Y);
    rig.run(20);
    rig.solver.reset(used).unwrap();
    let fresh = rig.add(&sheet(10), |desc| desc.params.initial_velocity = Vec3::Y);
    rig.run(20);
    assert_eq!(rig.vertices(used), rig.vertices(fresh));
}

#[test]
fn a_wrong_snapshot_is_refused() {
    let snapshot = busy(5).0.snapshot();
    refused(busy(6).0.solver.restore(&snapshot), "another scene");
    refused(Rig::new().solver.restore(&snapshot), "another scene");
    let mut bytes = snapshot.to_bytes();
    assert!((0..bytes.len()).all(|length| Snapshot::from_bytes(&bytes[..length]).is_err()));
    bytes[100] ^= 1;
    refused(Snapshot::from_bytes(&bytes), "damaged");
    bytes[8] = 9;
    refused(Snapshot::from_bytes(&bytes), "version 9");
}

#[test]
fn a_snapshot_of_each_version_opens() {
    for name in ["snapshot-1.bin", "snapshot-2.bin", "snapshot-3.bin", "snapshot-4.bin", "snapshot-5.bin"] {
        let (mut saved, mut fresh) = (busy(5), busy(5));
        // They were saved from links.
        for (rig, cloth, _) in [&mut saved, &mut fresh] {
            rig.change(*cloth, |params| (params.model, params.fabric.bending) = (Model::Links, 8e-6));
        }
        saved.0.solver.restore(&Snapshot::from_bytes(&std::fs::read(fixture(name)).unwrap()).unwrap()).unwrap();
        let [saved, fresh] = [drive(&mut saved, 12..16), drive(&mut fresh, 0..16)].map(|own| positions(&own));
        under(&format!("difference after {name}, m"), farthest(&saved, &fresh), 0.01);
    }
}

#[test]
fn carried_forces_restore_on_a_device_that_lays_them_out_otherwise() {
    for model in [Model::Links, Model::Woven] {
        let [(mut resident, cloth), (mut tiled, twin)] = [&*GPU, &*MODEST_GPU].map(|gpu| {
            let mut rig = Rig::on(gpu, Schedule::Tuned);
            let cloth = rig.add(&hanging(33), |desc| {
                (desc.params.model, desc.params.damping, desc.params.tethers) = (model, 40.0, false);
                (desc.params.frequency, desc.params.sleep_speed) = (Some(300.0), None);
            });
            (rig, cloth)
        });
        resident.run(60);
        tiled.solver.restore(&Snapshot::from_bytes(&resident.snapshot().to_bytes()).unwrap()).unwrap();
        assert_eq!(tiled.positions(twin), resident.positions(cloth));
        under(&format!("speed of {model:?}, m/s"), tiled.speed(twin), 2e-4);
    }
}

fn everything(playback: &mut Playback) -> Vec<Vec3> {
    handles(playback).into_iter().flat_map(|id| positions(&read(&GPU, playback.solver_mut(), id))).collect()
}

fn run(playback: &mut Playback, frames: u32) {
    (0..frames).for_each(|_| _ = GPU.submit(|encoder| playback.advance(encoder, 1.0 / 60.0, None).unwrap()));
}

/// The scene with the keys that the changelog gives for the defaults under which it was saved.
fn with_first_defaults(text: &str) -> String {
    let with_keys = |table: &str| {
        let keys: &[&str] = match table.split_once("]]").map(|parts| parts.0) {
            Some("cloth") if table.contains("neural") => &["keep_outside = false"],
            Some("cloth") => &["model = 'links'", "fabric = { bending = 8e-6 }", "self_collision = false"],
            Some("solid") => &["thickness = 0.004", "self_collision = false"],
            Some("character") => &["colliders = 'capsules'"],
            _ => &[],
        };
        let missing = keys.iter().filter(|line| !table.contains(line.split(' ').next().unwrap()));
        missing.fold(table.to_string(), |table, line| format!("{table}\n{line}"))
    };
    text.split("\n[[").map(with_keys).collect::<Vec<_>>().join("\n[[")
}

/// Beside each scene are its snapshot after its `frames`, and as `f32` the vertices then and a frame later.
#[test]
fn version_1_snapshots_of_every_kind_of_object_give_their_pose_and_go_on() {
    let names = ["solid", "bones", "character", "proxy", "neural", "contact"];
    for (name, is_unchanged) in names.into_iter().flat_map(|name| [(name, true), (name, false)]) {
        let path = |extension: &str| fixture(&format!("snapshot-1/{name}.{extension}"));
        let text = std::fs::read_to_string(path("toml")).unwrap();
        let scene = Scene::parse(&if is_unchanged { text } else { with_first_defaults(&text) }, &path("toml"));
        let mut playback = Playback::new(scene.unwrap(), &GPU.device, &GPU.queue).unwrap();
        let frames = playback.scene().frames();
        run(&mut playback, frames);
        let saved: Vec<Vec3> = bytemuck::pod_collect_to_vec(&std::fs::read(path("f32")).unwrap());
        let (then, later) = saved.split_at(saved.len() / 2);

        // The scene's clock is now the snapshot's, and the state is made to differ from it.
        handles(&playback).into_iter().for_each(|id| playback.solver_mut().reset(id).unwrap());
        over(&format!("{name}: distance before, m"), farthest(&everything(&mut playback), then), 0.01);

        playback.solver_mut().restore(&Snapshot::from_bytes(&std::fs::read(path("bin")).unwrap()).unwrap()).unwrap();
        under(&format!("{name}: error when restored, m"), farthest(&everything(&mut playback), then), 1e-5);
        run(&mut playback, 1);
        // The solver that saved it had tethers that held the hammock above its true sag, so that now falls.
        let fall = if name == "contact" { G * FRAME * FRAME } else { 0.0 };
        let apart = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f32>() / a.len() as f32;
        let error = apart(&everything(&mut playback), later);
        // Under today's defaults it goes on from the same state, but a solid may drop by the thickness that it had.
        let limit = if is_unchanged { 0.5 * apart(then, later) + 0.004 } else { 0.1 * apart(then, later) };
        under(&format!("{name}: mean error a frame on, m"), error, limit + fall);
    }
}

#[test]
fn each_cloth_gets_its_own_state_whatever_was_removed_before() {
    let [mut churned, mut fresh] = [3, 0].map(|removed| {
        let mut rig = Rig::new();
        let gone: Vec<_> = (0..removed).map(|_| rig.add(&sheet(8), |_| {})).collect();
        gone.into_iter().for_each(|cloth| rig.solver.remove_cloth(cloth).unwrap());
        let cloths = [0.0, 10.0, 20.0].map(|x| rig.add(&sheet(8), |desc| desc.transform = at(x, 0.0, 0.0)));
        (rig, cloths)
    });
    for _ in 0..2 {
        churned.0.run(5);
        fresh.0.solver.restore(&churned.0.snapshot()).unwrap();
        assert_eq!(fresh.1.map(|cloth| fresh.0.positions(cloth)), churned.1.map(|cloth| churned.0.positions(cloth)));
        std::mem::swap(&mut churned, &mut fresh);
    }
}

#[test]
fn objects_of_the_same_size_in_memory_are_still_told_apart() {
    let world = |sheets: &[(f32, [u32; 2])], shape: Shape| {
        let mut rig = Rig::new();
        rig.collider(shape, 0.4);
        let add = |&(size, vertices)| rig.add(&cook(&Mesh::grid(Vec2::splat(size), vertices), [0]), |_| {});
        let first = sheets.iter().map(add).collect::<Vec<_>>()[0];
        rig.run(2);
        (rig, first)
    };
    let (sheets, sphere) = ([(0.5, [8; 2]), (1.0, [8; 2]), (2.0, [8; 2])], ball(Vec3::NEG_Y, 0.2));
    let snapshot = world(&sheets, sphere).0.snapshot();
    let others = [
        (world(&[sheets[2], sheets[1], sheets[0]], sphere), "cloth 0 has another mesh"),
        (world(&[sheets[0], (1.0, [4, 16]), sheets[2]], sphere), "cloth 1 has another mesh"),
        (world(&sheets, Shape::Plane { point: Vec3::NEG_Y, normal: Vec3::Y }), "other kinds of collider"),
    ];
    for ((mut rig, first), words) in others {
        rig.run(1);
        let before = rig.vertices(first);
        refused(rig.solver.restore(&snapshot), words);
        assert_eq!(rig.vertices(first), before);
    }
}

#[test]
fn a_sleeping_cloth_goes_on_pressing() {
    let [(mut rested, floor, cloth), (mut fresh, fresh_floor, _)] = [(); 2].map(|()| {
        let (mut rig, mut floor) =
            (Rig::new(), Collider::new(Shape::Plane { point: Vec3::NEG_Y * 0.005, normal: Vec3::Y }));
        floor.reports_force = true;
        let (floor, cloth) = (rig.solver.add_collider(Scope::All, &floor).unwrap(), rig.add(&loose(1.0, 8), |_| {}));
        (rig, floor, cloth)
    });
    let weight = |rig: &mut Rig, floor| {
        rig.run(5);
        -GPU.submit(|encoder| rig.solver.read_forces(encoder, &[floor])).0.unwrap().wait().unwrap()[0].force.y
    };
    rested.run(120);
    assert!(rested.status(cloth).asleep);
    fresh.solver.restore(&Snapshot::from_bytes(&rested.snapshot().to_bytes()).unwrap()).unwrap();
    let weight = [weight(&mut rested, floor), weight(&mut fresh, fresh_floor)];
    assert!(weight[0] == weight[1] && (weight[1] - 0.15 * G).abs() < 0.01, "{weight:?}");
}
