//! An encoder that is never submitted loses its time, and nothing else.

use crate::rig::*;

fn encoder() -> wgpu::CommandEncoder {
    GPU.device.create_command_encoder(&Default::default())
}

#[test]
fn the_next_step_makes_up_for_it() {
    let [kept, dropped] = [false, true].map(|drops| {
        let mut rig = Rig::new();
        let (old, stale) = (rig.add(&sheet(8), |_| {}), rig.add(&sheet(4), |_| {}));
        rig.solver.remove_cloth(stale).unwrap();
        rig.run(10);
        let new = rig.add(&sheet(12), |desc| desc.transform = at(3.0, 0.0, 0.0));
        rig.solver.teleport(old, Transform::new(Vec3::Z, Quat::from_rotation_y(2.0), 1.0)).unwrap();
        if drops {
            rig.solver.step(&mut encoder(), FRAME).unwrap();
            refused(rig.solver.read_vertices(&mut encoder(), &[stale]), "removed");
            let lost = rig.solver.read_vertices(&mut encoder(), &[old]).unwrap();
            refused(lost.wait(), "encoder was dropped");
        }
        let bytes = rig.solver.gpu_bytes();
        rig.run(10);
        assert!(rig.solver.gpu_bytes() <= bytes + 4096);
        [rig.positions(old), rig.positions(new)].concat()
    });
    under("difference, m", farthest(&kept, &dropped), 1e-4);
}

#[test]
fn a_run_of_them_is_a_pause_however_far_the_pose_goes() {
    let mut rig = Rig::new();
    let skeleton = rig.solver.add_skeleton(&[Mat4::IDENTITY]).unwrap();
    let cloth = rig.add(&cape(16), |desc| (desc.skin, desc.params.damping) = (Skin::Skeleton(skeleton), 8.0));
    rig.run(60);
    let (before, turned) = (rig.positions(cloth), Transform::new(Vec3::ZERO, Quat::from_rotation_y(3.0), 1.0));
    for share in (0..=40).map(|frame| (frame as f32 / 30.0).min(1.0)) {
        rig.solver.set_joints(skeleton, &[Mat4::from_translation(Vec3::X * share)]).unwrap();
        rig.solver.set_transform(cloth, Transform::new(Vec3::ZERO, Quat::from_rotation_y(3.0 * share), 1.0)).unwrap();
        rig.solver.step(&mut encoder(), FRAME).unwrap();
    }
    rig.step(FRAME);
    let expected = placed(&before, turned * at(1.0, 0.0, 0.0));
    under("distance from where it should be, m", farthest(&rig.positions(cloth), &expected), 0.01);
    under("speed, m/s", rig.speed(cloth), 0.3);
}

#[test]
fn a_very_large_batch_takes_fewer_substeps_in_each_dispatch() {
    let (mut rig, shape) = (Rig::on(&MODEST_GPU, Schedule::Tuned), sheet(30));
    let [few, many] = [1, 2000].map(|count| {
        for _ in 0..count {
            rig.add(&shape, |desc| (desc.params.model, desc.params.frequency) = (Model::Links, Some(600.0)));
        }
        rig.solver.step(&mut MODEST_GPU.device.create_command_encoder(&Default::default()), 0.1).unwrap().dispatches
    });
    assert!(many > few, "{few} and {many}");
}
