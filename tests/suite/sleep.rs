//! Sleep, and what ends it.

use crate::rig::*;

#[test]
fn a_calm_cloth_sleeps_until_something_near_it_changes() {
    let mut mesh = hanging(8).mesh().clone();
    mesh.influences = vec![Influences::new([(0, 1.0)]); 64];
    let mut rig = Rig::new();
    let (near, far) =
        (rig.collider(ball(vec3(0.0, -0.5, 0.5), 0.2), 0.4), rig.collider(ball(Vec3::X * 20.0, 0.2), 0.4));
    let skeleton = rig.solver.add_skeleton(&[Mat4::IDENTITY]).unwrap();
    let cloth = rig.add(&cook(&mesh, 0..8), |desc| {
        (desc.skin, desc.params.damping, desc.params.sleep_speed) = (Skin::Skeleton(skeleton), 10.0, Some(0.02))
    });
    let disturbances: [&dyn Fn(&mut Rig); 6] = [
        &|rig| rig.move_collider(near, at(0.0, 0.0, -0.35)),
        &|rig| rig.solver.remove_collider(near).unwrap(),
        &|rig| rig.solver.set_transform(cloth, at(0.02, 0.0, 0.0)).unwrap(),
        &|rig| rig.solver.set_joints(skeleton, &[Mat4::from_translation(Vec3::Y * 0.02)]).unwrap(),
        &|rig| rig.change(cloth, |params| params.acceleration = Vec3::Z),
        &|rig| {
            let mut windy = Environment::default();
            windy.wind = Vec3::Z;
            rig.solver.set_environment(windy).unwrap();
        },
    ];
    for (disturb, round) in disturbances.into_iter().zip(1..) {
        rig.run(300);
        let resting = rig.vertices(cloth);
        rig.move_collider(far, at(round as f32, 0.0, 0.0));
        rig.run(2);
        assert!(rig.status(cloth).asleep && rig.vertices(cloth) == resting, "round {round}");
        disturb(&mut rig);
        rig.run(3);
        assert!(!rig.status(cloth).asleep && rig.vertices(cloth) != resting, "round {round}");
    }
}

#[test]
fn cloths_that_touch_or_are_attached_sleep_and_wake_together() {
    for is_attached in [false, true] {
        let mut rig = Rig::new();
        rig.collider(Shape::Plane { point: Vec3::NEG_Y * 0.004, normal: Vec3::Y }, 0.5);
        // A row in which only neighbours are tied, and one more that is on its own.
        let cloths =
            [0, 1, 2, 3].map(|k| rig.add(&loose(0.2, 4), |desc| desc.transform = at(0.25 * k as f32, 0.0, 0.0)));
        for pair in [[cloths[0], cloths[1]], [cloths[1], cloths[2]]] {
            if is_attached {
                let mut attachment = Attachment::new(pair, vec![[3, 0]]);
                attachment.length = 0.06;
                rig.solver.add_attachment(&attachment).unwrap();
            } else {
                rig.solver.set_collides(pair[0], pair[1], true).unwrap();
            }
        }
        let asleep = |rig: &mut Rig| cloths.map(|cloth| rig.status(cloth).asleep);
        rig.run(40);
        assert_eq!(asleep(&mut rig), [true; 4]);

        rig.change(cloths[2], |params| params.sleep_speed = None);
        rig.run(40);
        assert_eq!(asleep(&mut rig), [false, false, false, true]);

        // One that is paused keeps none awake, but wakes them when it is moved, even by a step that takes no time.
        rig.change(cloths[2], |params| params.paused = true);
        rig.run(40);
        assert_eq!(asleep(&mut rig)[..2], [true; 2]);
        rig.solver.teleport(cloths[2], at(0.5, 0.001, 0.0)).unwrap();
        rig.step(0.0);
        rig.run(1);
        assert_eq!(asleep(&mut rig)[..2], [false; 2]);
    }
}

#[test]
fn a_sleeping_cloth_catches_a_partner_that_is_dropped_on_it() {
    let mut rig = Rig::new();
    let net = rig.add(&cook(&Mesh::grid(Vec2::splat(0.4), [5; 2]), 0..25), |_| {});
    let napkin = rig.add(&loose(0.2, 4), |desc| desc.transform = at(0.01, 0.004, 0.02));
    rig.solver.set_collides(net, napkin, true).unwrap();
    rig.run(90);
    assert!(rig.status(net).asleep && rig.status(napkin).asleep);
    rig.solver.teleport(napkin, at(0.01, 0.2, 0.02)).unwrap();
    rig.run(40);
    under("error of the height, m", (centre(&rig.positions(napkin)).y - 0.004).abs(), 1e-3);
}

#[test]
fn a_thread_that_closes_slowly_keeps_its_cloths_awake_until_it_has() {
    let mut rig = Rig::weightless();
    let cloths = [0.0, 0.2015].map(|x| rig.add(&loose(0.2, 3), |desc| desc.transform = at(x, 0.0, 0.0)));
    let mut attachment = Attachment::new(cloths, vec![[5, 3]]);
    attachment.closing_speed = 0.001;
    rig.solver.add_attachment(&attachment).unwrap();
    rig.run(100);
    under("gap, m", rig.positions(cloths[0])[5].distance(rig.positions(cloths[1])[3]), 1e-4);
}

#[test]
fn a_snapshot_after_an_edit_keeps_the_waking_of_the_whole_island() {
    let mut rig = Rig::weightless();
    let cloths = [0.0, 0.3].map(|x| rig.add(&loose(0.2, 3), |desc| desc.transform = at(x, 0.0, 0.0)));
    rig.solver.set_collides(cloths[0], cloths[1], true).unwrap();
    let frames_awake = |rig: &mut Rig| (0..60).position(|_| (rig.run(1), rig.status(cloths[1]).asleep).1).unwrap();
    frames_awake(&mut rig);
    rig.solver.teleport(cloths[0], at(0.0, 0.1, 0.0)).unwrap();
    let snapshot = rig.snapshot();
    let first = frames_awake(&mut rig);
    rig.solver.restore(&snapshot).unwrap();
    assert!(first > 10);
    assert_eq!(frames_awake(&mut rig), first);
}
