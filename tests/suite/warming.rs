//! Pipelines that are compiled ahead, or off the frame.

use drapery::scene::{Case, Workload};

use crate::rig::*;

fn on(pipelines: &Pipelines) -> Rig {
    Rig { gpu: &GPU, solver: Solver::with_pipelines(pipelines).unwrap() }
}

/// The edits that a running sheet may meet. Returns its pose before it loses its pins.
fn edit_a_sheet(rig: &mut Rig) -> Vec<Vec3> {
    let cloth = rig.add(&hanging(16), |_| {});
    rig.run(2);
    rig.collider(ball(vec3(0.0, -0.6, -0.22), 0.25), 0.4);
    rig.run(2);
    rig.collider(Shape::Plane { point: Vec3::NEG_Y * 2.0, normal: Vec3::Y }, 0.4);
    let mut air = Environment::default();
    (air.wind, air.turbulence) = (Vec3::Z, 0.5);
    rig.solver.set_environment(air).unwrap();
    rig.solver.set_area_winds(&[AreaWind::new(Area::Sphere { center: Vec3::ZERO, radius: 2.0 }, Vec3::X)]).unwrap();
    rig.solver.fade(cloth, 0.8, 0.1).unwrap();
    rig.run(8);
    let pose = rig.positions(cloth);
    rig.solver.set_pins(cloth, &[]).unwrap();
    rig.solver.teleport(cloth, Transform::new(Vec3::X * 3.0, Quat::IDENTITY, 0.02)).unwrap();
    rig.add(&sheet(20), |_| {});
    rig.solver.add_impulse(cloth, &Impulse::new(Vec3::Y * 1e-5)).unwrap();
    rig.run(2);
    pose
}

#[test]
fn after_warming_on_another_thread_no_edit_compiles_and_the_cloth_moves_as_without() {
    let pipelines = Pipelines::new(&GPU.device, None);
    let uses = Uses::COLLIDERS | Uses::WIND | Uses::FADES | Uses::UNPINNING;
    std::thread::scope(|scope| {
        _ = scope.spawn(|| pipelines.warm(&hanging(16), &ClothParams::default(), uses).unwrap())
    });
    let count = pipelines.compiled();
    let poses = [on(&pipelines), on(&pipelines), Rig::new()].map(|mut rig| edit_a_sheet(&mut rig));
    assert_eq!(pipelines.compiled(), count);
    assert!(poses[0] == poses[1]);
    under("from a solver that was not warmed, m", farthest(&poses[0], &poses[2]), 1e-4);
}

#[test]
fn warmed_pipelines_let_a_cloth_sleep() {
    let mut rig = Rig::new();
    rig.solver.pipelines().warm(&hanging(6), &ClothParams::default(), Uses::WORLD_COLLIDERS | Uses::WIND).unwrap();
    let (count, cloth) = (rig.solver.pipelines().compiled(), rig.add(&hanging(6), |_| {}));
    (0..40).for_each(|number| _ = rig.collider(ball(Vec3::X * (5 + number) as f32, 0.2), 0.4));
    rig.run(120);
    assert!(rig.status(cloth).asleep && rig.solver.pipelines().compiled() == count);
}

#[test]
fn a_cloth_follows_its_pose_until_its_pipelines_are_ready() {
    let (mut rig, shape) = (Rig::new(), Runner::skirt([13, 6]));
    rig.solver.defer_compiling();
    let pipelines = rig.solver.pipelines().clone();
    let (count, runner) = (pipelines.compiled(), Runner::add(&mut rig, &shape));
    let from_pose = |rig: &mut Rig, frames: std::ops::Range<u32>| {
        frames.clone().for_each(|frame| _ = (Runner::pose(rig, runner, frame), rig.step(FRAME)));
        farthest(&rig.positions(runner.1), &Runner::skinned(shape.mesh(), frames.end - 1))
    };
    under("from its pose while it waits, m", from_pose(&mut rig, 1..20), 1e-4);
    assert!(pipelines.compiled() == count && pipelines.queued() > 0);
    std::thread::scope(|scope| _ = scope.spawn(|| while pipelines.compile_next() {}));
    under("from its pose in the first step, m", from_pose(&mut rig, 20..21), 0.05);
    over("from its pose once it runs, m", from_pose(&mut rig, 21..50), 0.05);

    let count = pipelines.compiled();
    rig.change(runner.1, |params| params.random_acceleration = Vec3::ONE);
    under("from its pose after an edit, m", from_pose(&mut rig, 50..52), 1e-4);
    assert_eq!(pipelines.compiled(), count);
}

#[test]
fn one_that_nothing_holds_waits_where_it_is_and_bones_give_their_skeletons_joints() {
    let mut rig = Rig::vacuum();
    let cloth = rig.add(&loose(0.5, 5), |_| {});
    rig.run(20);
    rig.solver.defer_compiling();
    let fallen = rig.positions(cloth);
    rig.collider(ball(Vec3::X * 9.0, 1.0), 0.4);
    let mut bones = Bones::default();
    bones.joints = vec![Joint::new(None, Vec3::ZERO), Joint::new(Some(0), Vec3::X)];
    bones.chains = vec![Chains::new([0])];
    let pose = [Mat4::from_rotation_y(0.5); 2];
    let skin = Skin::Skeleton(rig.solver.add_skeleton(&pose).unwrap());
    let chain = rig.add(&ClothShape::cook_bones(&Mesh::default(), &bones).unwrap(), |desc| desc.skin = skin);
    rig.run(5);
    assert_eq!(rig.positions(cloth), fallen);
    assert_eq!(GPU.submit(|encoder| rig.solver.read_joints(encoder, &[chain])).0.unwrap().wait().unwrap()[0], pose);
    while rig.solver.pipelines().compile_next() {}
    over("its speed when it goes on, m/s", rig.speed(cloth), G * 20.0 * FRAME);
}

#[test]
fn the_churn_benchmark_compiles_nothing() {
    let timing =
        Workload::new(Case::Churn, &GPU.device, Schedule::Tuned).unwrap().time(&GPU, sized(30, 300), || {}).unwrap();
    assert!(timing.pipelines_compiled == 0 && timing.strain.mean < 0.05, "{timing:?}");
}

#[test]
fn every_use_is_served_at_every_level() {
    let (shape, mut params) = (cape(7).with_levels(&[20]).unwrap(), ClothParams::default());
    params.model = Model::Links;
    let positions = storage(bytemuck::cast_slice(&shape.mesh().positions));
    let of_skins = Uses::SKELETON | Uses::JOINT_BUFFER | Uses::POSITIONS | Uses::MESH_COLLIDERS | Uses::FORCES;
    for uses in [of_skins, Uses::SKELETON | Uses::PARTNERS] {
        let mut rig = Rig::new();
        rig.solver.pipelines().warm(&shape, &params, uses).unwrap();
        let count = rig.solver.pipelines().compiled();
        let sent = Skin::Skeleton(rig.solver.add_skeleton(&[Mat4::IDENTITY]).unwrap());
        let mut skins = vec![sent.clone(), sent];
        if uses == of_skins {
            let source = JointBuffer::new(&storage(bytemuck::bytes_of(&Mat4::IDENTITY)), 0, 1);
            skins[1] = Skin::Skeleton(rig.solver.add_skeleton_from(&source).unwrap());
            skins.push(Skin::Positions { buffer: positions.clone(), offset: 0, stride: 12 });
            let mut rock = Collider::new(Shape::Mesh(
                rig.solver.add_mesh(&cuboid(Vec3::X * 2.0, Vec3::ONE), &Skin::None).unwrap(),
            ));
            rock.reports_force = true;
            rig.solver.add_collider(Scope::All, &rock).unwrap();
        }
        let add = |(skin, number): (Skin, u8)| {
            rig.add(&shape, |desc| {
                (desc.skin, desc.params, desc.transform) = (skin, params.clone(), at(0.0, 0.0, number.into()))
            })
        };
        let cloths: Vec<_> = skins.into_iter().zip(0..).map(add).collect();
        rig.solver.set_collides(cloths[0], cloths[1], uses.contains(Uses::PARTNERS)).unwrap();
        for level in [0, 1, 2] {
            cloths.iter().for_each(|&cloth| rig.solver.set_level(cloth, level, 0.02).unwrap());
            rig.run(3);
            cloths
                .iter()
                .for_each(|&cloth| under("from its pose, m", (centre(&rig.positions(cloth)).y - 1.0).abs(), 0.1));
        }
        assert_eq!(rig.solver.pipelines().compiled(), count, "{uses:?}");
    }
}
