//! Levels of detail.

use crate::rig::*;

fn skirt() -> ClothShape {
    Runner::skirt(sized([25, 12], [65, 32])).with_levels(&sized([110, 40], [500, 120])).unwrap()
}

/// The pose after each frame up to `end`, with these levels set before these frames.
fn run(shape: &ClothShape, changes: &[(u32, usize)], seconds: f32, end: u32) -> Vec<Vec<Vec3>> {
    let mut rig = Rig::new();
    let runner = Runner::add(&mut rig, shape);
    let frame = |frame: u32| {
        for change in changes.iter().filter(|change| change.0 == frame) {
            rig.solver.set_level(runner.1, change.1, seconds).unwrap();
        }
        Runner::pose(&mut rig, runner, frame);
        rig.step(if frame == 0 { 0.0 } else { FRAME });
        rig.positions(runner.1)
    };
    (0..=end).map(frame).collect()
}

#[test]
fn no_change_of_level_moves_a_vertex_beyond_its_own_motion() {
    let shape = skirt();
    for from in 0..4 {
        let stays = run(&shape, &[(0, from)], 1.0, 32);
        for to in (0..4).filter(|&to| to != from) {
            let changes = run(&shape, &[(0, from), (30, to)], 1.0, 32);
            for frame in 30..=32 {
                under(
                    &format!("level {from} to {to}, frame {frame}, m"),
                    farthest(&stays[frame], &changes[frame]),
                    0.005,
                );
            }
        }
    }
}

#[test]
fn nor_does_one_in_the_middle_of_another_or_its_end() {
    let (shape, changes) = (skirt(), [(10, 3), (25, 1), (35, 0), (45, 2)]);
    for count in 2..=changes.len() {
        let frame = changes[count - 1].0;
        let [without, with] = [count - 1, count].map(|count| run(&shape, &changes[..count], 1.0, frame).pop().unwrap());
        // The earlier fade stops for that frame.
        under(&format!("change {count}, m"), farthest(&without, &with), 0.005);
    }
    let faded = run(&shape, &changes[..1], 1.0, 72);
    for frame in 68..=72 {
        under(
            "from the skin as the fade ends, m",
            farthest(&faded[frame as usize], &Runner::skinned(shape.mesh(), frame)),
            1e-3,
        );
    }
}

#[test]
fn a_new_level_goes_on_from_the_place_and_the_motion_of_the_old() {
    let shape = loose(1.0, 20).with_levels(&[100, 30]).unwrap();
    let (mut rig, velocity) = (Rig::weightless(), vec3(1.0, 2.0, -0.5));
    let cloth = rig.add(&shape, |desc| desc.params.initial_velocity = velocity);
    for (level, count) in [1, 2, 0, 2].into_iter().zip(1..) {
        rig.run(45);
        rig.solver.set_level(cloth, level, 0.0).unwrap();
        rig.run(15);
        let flown = Vec::from_iter(shape.mesh().positions.iter().map(|&at| at + velocity * count as f32));
        under(&format!("off its course at level {level}, m"), farthest(&rig.positions(cloth), &flown), 2e-3);
        assert_eq!(rig.solver.level(cloth), Ok(level));
    }
    assert!(rig.solver.shape(cloth).unwrap().particle_count() < 40);
}

#[test]
fn even_a_cut_between_proxies_leaves_a_running_skirt_where_it_was() {
    let shape = skirt();
    let mean_gap = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f32>() / a.len() as f32;
    for (from, to) in [(0, 1), (1, 0), (2, 1)] {
        let [stays, cut] = [from, to].map(|level| run(&shape, &[(0, from), (30, level)], 0.0, 34));
        let from_skin = mean_gap(&stays[30], &Runner::skinned(shape.mesh(), 30));
        under(
            &format!("level {from} to {to}, of the way to its skin"),
            mean_gap(&stays[30], &cut[30]) / from_skin,
            0.15,
        );
        under("four frames later", mean_gap(&stays[34], &cut[34]) / from_skin, 0.5);
    }
}

#[test]
fn plain_skinning_matches_the_host_and_takes_only_its_vertices() {
    let (shape, mut rig) = (Runner::skirt([41, 25]), Rig::new());
    let runner = Runner::add(&mut rig, &shape);
    let at_rest = rig.vertices(runner.1);
    rig.solver.set_level(runner.1, usize::MAX, 0.0).unwrap();
    for (skinned, solved) in rig.vertices(runner.1).iter().zip(&at_rest) {
        assert!(skinned.normal.distance(solved.normal) < 1e-3 && skinned.tangent[3] == solved.tangent[3]);
        assert!(Vec3::from_slice(&skinned.tangent).distance(Vec3::from_slice(&solved.tangent)) < 1e-2);
    }
    Runner::pose(&mut rig, runner, 11);
    rig.run(2);
    under("from the host's, m", farthest(&rig.positions(runner.1), &Runner::skinned(shape.mesh(), 11)), 2e-5);
    let before = rig.solver.gpu_bytes();
    (0..200).for_each(|_| _ = rig.add(&shape, |desc| (desc.skin, desc.level) = (Skin::Skeleton(runner.0), 1)));
    under("bytes a vertex", (rig.solver.gpu_bytes() - before) as f32 / (200.0 * 41.0 * 25.0), 46.0);
    assert_eq!(rig.step(FRAME).dispatches, 1);
}

#[test]
fn it_follows_morph_targets_and_the_callers_positions_too() {
    let (mut mesh, mut rig) = (Runner::mesh([9, 5]), Rig::new());
    mesh.morphs = mesh.positions.iter().map(|at| Morphs::new([(1, at.with_y(0.0))])).collect();
    let (shape, skeleton) =
        (cook(&mesh, 0..9), rig.solver.add_morphed_skeleton(&[Mat4::IDENTITY; 3], &[0.0, 0.5]).unwrap());
    let wide = Vec::from_iter(mesh.positions.iter().map(|&at| at * vec3(1.5, 1.0, 1.5)));
    let given = Skin::Positions { buffer: storage(bytemuck::cast_slice(&wide)), offset: 0, stride: 12 };
    for skin in [Skin::Skeleton(skeleton), given] {
        let cloth = rig.add(&shape, |desc| (desc.skin, desc.level) = (skin, 1));
        under("from its pose, m", farthest(&rig.positions(cloth), &wide), 1e-5);
    }
}

#[test]
fn a_lower_rate_takes_fewer_substeps_or_skips_steps() {
    let mut rig = Rig::new();
    let cloth = rig.add(&hanging(8), |desc| desc.params.frequency = Some(1200.0));
    rig.solver.set_rate(cloth, 0.5).unwrap();
    assert_eq!(rig.step(FRAME).substeps, 10);
    rig.solver.set_level(cloth, 1, 0.0).unwrap();
    rig.run(2);
    rig.solver.set_rate(cloth, 0.25).unwrap();
    assert_eq!((0..16).map(|_| rig.step(FRAME).dispatches).sum::<u32>(), 4);
    refused(rig.solver.set_rate(cloth, 0.0), "the rate");
}

#[test]
fn a_snapshot_restores_the_level_that_it_was_taken_at() {
    let shape = skirt();
    for (saved_at, restored_at) in [(1, 0), (3, 1), (0, 3)] {
        let [mut first, mut second] = [Rig::new(), Rig::new()];
        let runners = [&mut first, &mut second].map(|rig| Runner::add(rig, &shape));
        first.solver.set_level(runners[0].1, saved_at, 0.0).unwrap();
        first.run(5);
        second.run(2);
        second.solver.set_level(runners[1].1, restored_at, 1.0).unwrap();
        if restored_at == 0 {
            second.solver.hold(runners[1].1, 0, &PinSet::new([40])).unwrap();
        }
        second.solver.restore(&Snapshot::from_bytes(&first.snapshot().to_bytes()).unwrap()).unwrap();
        assert_eq!(second.solver.level(runners[1].1), Ok(saved_at));
        let [first, second] = [(first, runners[0]), (second, runners[1])].map(|(mut rig, runner)| {
            (1..6).for_each(|frame| _ = (Runner::pose(&mut rig, runner, frame), rig.step(FRAME)));
            rig.vertices(runner.1)
        });
        assert!(first == second, "level {saved_at}");
    }
}

#[test]
fn edits_reach_a_level_that_is_fading_out_and_its_memory_comes_back() {
    let (shape, mut rig) = (hanging(16).with_levels(&[60]).unwrap(), Rig::vacuum());
    let cloth = rig.add(&shape, |_| {});
    rig.run(2);
    let dispatches = rig.step(FRAME).dispatches;
    rig.solver.set_level(cloth, 1, 10.0).unwrap();
    rig.solver.teleport(cloth, at(50.0, 0.0, 0.0)).unwrap();
    rig.solver.set_pins(cloth, &[]).unwrap();
    let floor = Collider::new(Shape::Plane { point: Vec3::NEG_Y * 1.2, normal: Vec3::Y });
    rig.solver.add_collider(Scope::Cloth(cloth), &floor).unwrap();
    rig.run(60);
    let pose = rig.positions(cloth);
    assert!(pose.iter().all(|at| (-1.21..-0.15).contains(&at.y) && (at.x - 50.0).abs() < 1.5), "{:?}", centre(&pose));
    rig.solver.remove_cloth(cloth).unwrap();
    assert_eq!(rig.step(FRAME).dispatches, 0);
    assert!(dispatches > 0 && rig.solver.gpu_bytes() == 0);
}

#[test]
fn layers_that_change_together_stay_apart() {
    let mut rig = Rig::vacuum();
    let hammock = cook(&Mesh::grid(Vec2::ONE, [14; 2]), (0..14).chain(182..196)).with_levels(&[80]).unwrap();
    let under_it = rig.add(&hammock, |_| {});
    let over_it = rig.add(&loose(0.4, 9).with_levels(&[30]).unwrap(), |desc| desc.transform = at(0.0, 0.02, 0.0));
    rig.solver.set_collides(under_it, over_it, true).unwrap();
    rig.run(15);
    [under_it, over_it].into_iter().for_each(|cloth| rig.solver.set_level(cloth, 1, 0.5).unwrap());
    for _ in 0..4 {
        rig.run(10);
        over("the upper layer's height, m", centre(&rig.positions(over_it)).y, -0.15);
    }
}

#[test]
fn what_cannot_have_levels_says_so() {
    let mut rig = Rig::new();
    refused(sheet(8).with_levels(&[30, 40]), "fewer than");
    refused(sheet(8).with_levels(&[50, 40, 30, 20]), "levels of detail");
    let (cloth, hand) = (rig.add(&sheet(4), |_| {}), PinSet::new([15]));
    rig.solver.hold(cloth, 0, &hand).unwrap();
    refused(rig.solver.set_level(cloth, 1, 1.0), "sets of pins");
    let aimed = rig.add(&sheet(4), |_| {});
    rig.solver.set_pin_target(aimed, 0, Some(Vec3::ONE)).unwrap();
    refused(rig.solver.set_level(aimed, 1, 1.0), "pin targets");
    let plain = rig.add(&sheet(4), |desc| desc.level = 1);
    refused(rig.solver.hold(plain, 0, &hand), "only skinned");
}

fn dropped_step(rig: &mut Rig) {
    rig.solver.step(&mut GPU.device.create_command_encoder(&Default::default()), FRAME).unwrap();
}

#[test]
fn a_flying_cloth_keeps_its_course_however_its_change_of_level_is_interrupted() {
    let shape = loose(1.0, 12).with_levels(&[60, 20]).unwrap();
    let start = || {
        let mut rig = Rig::weightless();
        let cloth =
            rig.add(&shape, |desc| (desc.params.initial_velocity, desc.params.model) = (Vec3::X * 6.0, Model::Links));
        (rig, cloth)
    };
    for case in 0..6 {
        let (mut rig, mut cloth) = start();
        if case == 0 {
            dropped_step(&mut rig);
            rig.solver.set_level(cloth, 1, 1.0).unwrap();
        }
        rig.run(10);
        if case == 1 {
            let snapshot = rig.snapshot();
            (rig, cloth) = start();
            rig.solver.restore(&snapshot).unwrap();
        }
        if case >= 4 {
            rig.solver.defer_compiling();
        }
        rig.solver.set_level(cloth, 2, 0.0).unwrap();
        match case {
            2 => rig.solver.set_level(cloth, 1, 0.0).unwrap(),
            3 => dropped_step(&mut rig),
            _ => {}
        }
        rig.run(5);
        while case == 5 && rig.solver.pipelines().compile_next() {}
        rig.run(5);
        let flown = Vec::from_iter(shape.mesh().positions.iter().map(|&at| at + Vec3::X * 2.0));
        under(&format!("off its course in case {case}, m"), farthest(&rig.positions(cloth), &flown), 2e-3);
    }
}

#[test]
fn a_cloth_that_skipped_steps_starts_at_its_wearers_speed_and_with_no_old_impulse() {
    let mut rig = Rig::vacuum();
    let cloth = rig.add(&hanging(6), |_| {});
    rig.run(1);
    rig.solver.add_impulse(cloth, &Impulse::new(Vec3::Z)).unwrap();
    rig.solver.set_level(cloth, 1, 0.0).unwrap();
    rig.solver.set_rate(cloth, 0.125).unwrap();
    for frame in 1..=24 {
        if frame == 14 {
            rig.solver.set_level(cloth, 0, 0.0).unwrap();
        }
        rig.solver.set_transform(cloth, at(0.0, 0.0, frame as f32 * 0.1)).unwrap();
        rig.run(1);
    }
    under("swing, m", (centre(&rig.positions(cloth)).z - 2.4).abs(), 0.01);
}
