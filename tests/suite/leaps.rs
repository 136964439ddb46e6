//! A pose that jumps carries its cloth along.

use crate::rig::*;

struct Worn {
    rig: Rig,
    skeleton: SkeletonId,
    cloth: ClothId,
    before: Vec<Vec3>,
}

impl Worn {
    fn new() -> Self {
        let mut rig = Rig::new();
        let skeleton = rig.solver.add_skeleton(&[Mat4::IDENTITY]).unwrap();
        let cloth = rig.add(&cape(16), |desc| (desc.skin, desc.params.damping) = (Skin::Skeleton(skeleton), 8.0));
        rig.run(60);
        let before = rig.positions(cloth);
        Self { rig, skeleton, cloth, before }
    }

    fn pose(&mut self, joint: Mat4) {
        self.rig.solver.set_joints(self.skeleton, &[joint]).unwrap();
    }
}

#[track_caller]
fn assert_carried(rig: &mut Rig, cloth: ClothId, before: &[Vec3], by: Mat4) {
    rig.step(FRAME);
    let (now, expected): (_, Vec<_>) =
        (rig.positions(cloth), before.iter().map(|&at| by.transform_point3(at)).collect());
    under("distance from where it should be, m", farthest(&now, &expected), 0.01);
    under("strain", largest(strains(rig.solver.shape(cloth).unwrap().mesh(), before, &now)), 0.02);
    under("speed, m/s", largest((0..5).map(|_| rig.speed(cloth))), 0.3);
}

#[test]
fn a_joint_that_leaps_takes_its_cloth_along() {
    let (leap, turn) = (Mat4::from_translation(Vec3::X * 2.0), Mat4::from_rotation_y(2.5));
    type Signal = fn(&mut Rig, ClothId);
    let cases: [(Mat4, Mat4, Signal); 5] = [
        (leap, leap, |rig, cloth| rig.solver.teleport(cloth, Transform::IDENTITY).unwrap()),
        (leap * turn, leap * turn, |rig, cloth| rig.solver.teleport(cloth, Transform::IDENTITY).unwrap()),
        (leap.inverse(), Mat4::IDENTITY, |rig, cloth| rig.solver.teleport(cloth, at(2.0, 0.0, 0.0)).unwrap()),
        (leap, leap, |rig, cloth| rig.change(cloth, |params| params.teleport_distance = Some(1.0))),
        (turn, turn, |rig, cloth| rig.change(cloth, |params| params.teleport_angle = Some(90.0))),
    ];
    let mut worn = Worn::new();
    let (snapshot, params) = (worn.rig.snapshot(), worn.rig.solver.params(worn.cloth).unwrap().clone());
    for (joint, moved, signal) in cases {
        worn.rig.solver.set_params(worn.cloth, &params).unwrap();
        worn.rig.solver.restore(&snapshot).unwrap();
        signal(&mut worn.rig, worn.cloth);
        worn.pose(joint);
        assert_carried(&mut worn.rig, worn.cloth, &worn.before, moved);
    }
}

#[test]
fn a_paused_cloth_resumes_on_the_present_pose_even_from_a_snapshot() {
    let (mut worn, seat) = (Worn::new(), vec3(0.0, -0.5, 0.3));
    worn.rig.change(worn.cloth, |params| params.paused = true);
    for frame in 1..=30 {
        worn.pose(Mat4::from_translation(seat * frame as f32 / 30.0));
        worn.rig.step(FRAME);
    }
    assert_eq!(worn.rig.positions(worn.cloth), worn.before);
    let bytes = worn.rig.snapshot().to_bytes();
    worn.rig.change(worn.cloth, |params| params.paused = false);
    for _ in 0..2 {
        assert_carried(&mut worn.rig, worn.cloth, &worn.before, Mat4::from_translation(seat));
        worn.rig.solver.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap();
    }
}

#[test]
fn positions_that_the_caller_skins_leap_too() {
    let (shape, usage) = (cape(8), wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST);
    let buffer = GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 12 * 64,
        usage,
        mapped_at_creation: false,
    });
    let put = |x: f32| {
        GPU.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&placed(&shape.mesh().positions, at(x, 0.0, 0.0))))
    };
    let mut rig = Rig::new();
    let skin = Skin::Positions { buffer: buffer.clone(), offset: 0, stride: 12 };
    let cloth = rig.add(&shape, |desc| (desc.skin, desc.params.damping) = (skin, 8.0));
    put(0.0);
    rig.run(60);
    let before = rig.positions(cloth);
    for way in 1..=3 {
        match way {
            1 => rig.solver.teleport(cloth, Transform::IDENTITY).unwrap(),
            2 => [true, false].into_iter().for_each(|paused| {
                rig.step(FRAME);
                rig.change(cloth, |params| params.paused = paused);
            }),
            _ => rig.change(cloth, |params| params.teleport_distance = Some(1.0)),
        }
        put(2.0 * way as f32);
        assert_carried(&mut rig, cloth, &before, Mat4::from_translation(Vec3::X * 2.0 * way as f32));
    }
    put(6.05);
    rig.step(FRAME);
    under("travel of the hem in an ordinary move, m", rig.positions(cloth)[63].x - before[63].x - 6.0, 0.03);
}
