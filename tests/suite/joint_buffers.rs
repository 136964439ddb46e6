//! Skeletons that take their joints from the caller's buffer, and what a shared skeleton costs.

use crate::rig::*;

struct Fed {
    rig: Rig,
    buffer: wgpu::Buffer,
    skeleton: SkeletonId,
    cloth: ClothId,
}

impl Fed {
    fn new(shape: &ClothShape) -> Self {
        let (mut rig, buffer) =
            (Rig::new(), storage(&[&[0; 12][..], bytemuck::cast_slice(&Runner::joints(0))].concat()));
        let skeleton = rig.solver.add_skeleton_from(&JointBuffer::new(&buffer, 12, 3)).unwrap();
        let cloth = Runner::dress(&mut rig, skeleton, shape);
        rig.step(0.0);
        Self { rig, buffer, skeleton, cloth }
    }

    fn write(&self, joints: [Mat4; 3]) {
        GPU.queue.write_buffer(&self.buffer, 12, bytemuck::cast_slice(&joints));
    }

    fn run(&mut self, frames: std::ops::Range<u32>) -> Vec<Vec3> {
        for frame in frames {
            self.write(Runner::joints(frame));
            self.rig.solver.set_transform(self.cloth, Runner::place(frame)).unwrap();
            self.rig.run(1);
        }
        self.rig.positions(self.cloth)
    }
}

#[test]
fn a_buffer_poses_cloth_capsules_and_a_body_as_set_joints_does() {
    let shape = Runner::skirt([17, 8]);
    let (mut fed, mut rig) = (Fed::new(&shape), Rig::new());
    let runner = Runner::add(&mut rig, &shape);
    let mut knee = cuboid(vec3(0.08, 0.6, 0.05), Vec3::splat(0.12));
    knee.influences = vec![Influences::new([(1, 1.0)]); knee.positions.len()];
    for (solver, skeleton) in [(&mut fed.rig.solver, fed.skeleton), (&mut rig.solver, runner.0)] {
        let mut body = Collider::new(Shape::Mesh(solver.add_mesh(&knee, &Skin::Skeleton(skeleton)).unwrap()));
        body.space = Space::Cloth;
        solver.add_collider(Scope::Skeleton(skeleton), &body).unwrap();
    }
    (1..25).for_each(|frame| _ = (Runner::pose(&mut rig, runner, frame), rig.step(FRAME)));
    under("difference, m", farthest(&fed.run(1..25), &rig.positions(runner.1)), 1e-4);
    fed.rig.solver.set_level(fed.cloth, 1, 0.0).unwrap();
    under("from the host's skinning, m", farthest(&fed.run(25..27), &Runner::skinned(shape.mesh(), 26)), 1e-4);
    refused(fed.rig.solver.set_joints(fed.skeleton, &Runner::joints(0)), "from a buffer");
}

#[test]
fn it_is_in_a_snapshot_and_can_move_to_another_buffer() {
    let shape = Runner::skirt([13, 6]);
    let (mut first, mut second) = (Fed::new(&shape), Fed::new(&shape));
    first.run(1..10);
    second.rig.solver.restore(&first.rig.snapshot()).unwrap();
    second.buffer = storage(&[0; 256]);
    second.rig.solver.set_joint_buffer(second.skeleton, &JointBuffer::new(&second.buffer, 12, 3)).unwrap();
    assert!(first.run(10..15) == second.run(10..15));
    refused(second.rig.solver.add_skeleton_from(&JointBuffer::new(&second.buffer, 128, 3)), "needs 320");
    refused(
        second.rig.solver.set_joint_buffer(second.skeleton, &JointBuffer::new(&second.buffer, 0, 2)),
        "as many joints",
    );
}

#[test]
fn its_cloth_sleeps_wakes_is_carried_over_a_leap_and_ignores_what_is_not_finite() {
    let mut fed = Fed::new(&cape(6));
    fed.rig.change(fed.cloth, |params| params.damping = 8.0);
    fed.rig.run(240);
    let before = fed.rig.positions(fed.cloth);
    assert!(fed.rig.status(fed.cloth).asleep);
    fed.write([Mat4::NAN; 3]);
    assert_eq!(fed.rig.speed(fed.cloth), 0.0);
    fed.write([Mat4::from_translation(Vec3::X * 0.01); 3]);
    over("speed, m/s", fed.rig.speed(fed.cloth), 0.5);
    fed.write([Mat4::from_translation(Vec3::X * 20.0); 3]);
    fed.rig.run(3);
    let moved = Vec::from_iter(before.iter().map(|&at| at + Vec3::X * 20.0));
    under("from where it was on its joint, m", farthest(&fed.rig.positions(fed.cloth), &moved), 0.06);
}

#[test]
fn morph_weights_follow_the_joints_and_removing_a_skeleton_leaves_the_others() {
    let (mut mesh, mut rig) = (Runner::mesh([5, 3]), Rig::new());
    mesh.morphs = vec![Morphs::new([(13, Vec3::X)]); 15];
    let shape = cook(&mesh, 0..15);
    let pose = |weight: f32| [bytemuck::cast_slice(&[Mat4::IDENTITY; 3]), &[0.0; 13][..], &[weight]].concat();
    let buffer = storage(bytemuck::cast_slice(&[0.1, 0.2, 0.3].map(pose).concat()));
    let skeletons = [0, 1, 2].map(|number| {
        let mut source = JointBuffer::new(&buffer, 248 * number, 3);
        source.weights = 14;
        rig.solver.add_skeleton_from(&source).unwrap()
    });
    rig.solver.remove_skeleton(skeletons[0]).unwrap();
    let cloths = [0, 1]
        .map(|level| rig.add(&shape, |desc| (desc.skin, desc.level) = (Skin::Skeleton(skeletons[1 + level]), level)));
    rig.run(1);
    for (cloth, weight) in cloths.into_iter().zip([0.2, 0.3]) {
        under("error, m", rig.positions(cloth)[7].distance(mesh.positions[7] + Vec3::X * weight), 1e-5);
    }
}

#[test]
fn joints_count_once_however_many_cloths_wear_them() {
    let [one, many] = [1, 200].map(|joints| {
        let (mut rig, shape) = (Rig::new(), cape(8));
        let skeleton = rig.solver.add_skeleton(&vec![Mat4::IDENTITY; joints]).unwrap();
        let cloths =
            Vec::from_iter((0..sized(100, 1000)).map(|_| rig.add(&shape, |desc| desc.skin = Skin::Skeleton(skeleton))));
        let bytes = rig.solver.gpu_bytes();
        // Each is paused in a pose of its own, and all resume at once.
        for (number, &cloth) in cloths.iter().enumerate().take(12) {
            rig.solver
                .set_joints(skeleton, &vec![Mat4::from_translation(Vec3::X * 1e-3 * number as f32); joints])
                .unwrap();
            rig.run(1);
            rig.change(cloth, |params| params.paused = true);
        }
        rig.solver.set_joints(skeleton, &vec![Mat4::from_translation(Vec3::X * 30.0); joints]).unwrap();
        rig.run(1);
        cloths.iter().for_each(|&cloth| rig.change(cloth, |params| params.paused = false));
        rig.run(1);
        [0, 11, 50].into_iter().for_each(|number| under("speed, m/s", rig.speed(cloths[number]), 1.5));
        bytes
    });
    // Six poses in the inputs and in each staging buffer; and those grow in steps.
    under("bytes", many as f32, 3.5e5 + 1.1 * one as f32);
}
