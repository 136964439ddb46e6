//! Integration: inertia, gravity, damping, air, and frame rates.

use crate::rig::*;

fn undamped(desc: &mut ClothDesc, frequency: f32) {
    (desc.params.damping, desc.params.frequency) = (0.0, Some(frequency));
}

#[test]
fn inertia_and_gravity_hold_at_any_frequency_and_far_from_the_origin() {
    for (frequency, far) in [(300.0, 0.0), (300.0, 1e4), (19_200.0, 0.0), (19_200.0, 1e4)] {
        let (mut rig, shape) = (Rig::vacuum(), loose(1.0, 4));
        let start = at(far, far + 1.5, 0.0);
        let falling = rig.add(&shape, |desc| {
            undamped(desc, frequency);
            desc.transform = start;
        });
        let flying = rig.add(&shape, |desc| {
            undamped(desc, frequency);
            (desc.transform, desc.params.gravity_scale, desc.params.initial_velocity) = (start, 0.0, Vec3::X * 15.0);
        });
        for frame in 1..=30 {
            rig.step(1.0 / 30.0);
            // An f32 has steps of 1 mm at 10 km.
            let error = centre(&rig.positions(flying)).x - far - 0.5 * frame as f32;
            assert!(error.abs() < 1.5e-3, "{error} m in frame {frame} at {frequency} Hz, {far} m out");
        }
        let drop = start.translation.y - centre(&rig.positions(falling)).y;
        under("error of the fall", (drop / (G / 2.0) - 1.0).abs(), 0.005);
    }
}

#[test]
fn damping_follows_its_closed_form() {
    let mut rig = Rig::vacuum();
    let cloth = rig.add(&loose(1.0, 4), |desc| {
        (desc.params.damping, desc.params.damping_brakes_flight, desc.params.frequency) = (1.0, true, Some(600.0))
    });
    rig.run(60);
    under("error, m", (centre(&rig.positions(cloth)).y + 3.617_076).abs(), 1e-3);
}

#[test]
fn external_acceleration_adds_and_random_acceleration_follows_its_seed() {
    let mut rig = Rig::weightless();
    let pushed = rig.add(&loose(1.0, 3), |desc| {
        undamped(desc, 1200.0);
        desc.params.acceleration = vec3(2.0, 0.0, -4.0);
    });
    let shaken = [7, 7, 8].map(|seed| {
        rig.add(&loose(1.0, 3), |desc| {
            (desc.params.random_acceleration, desc.params.seed) = (vec3(3.0, 0.0, 3.0), seed)
        })
    });
    rig.run(60);
    under("error, m", centre(&rig.positions(pushed)).distance(vec3(1.0, 0.0, -2.0)), 3e-3);
    let [first, again, other] = shaken.map(|cloth| centre(&rig.positions(cloth)));
    assert!(first == again && first.distance(other) > 0.01 && first.y == 0.0);
    assert!(first.length() > 0.01 && first.abs().max_element() < 1.5, "{first}");
}

#[test]
fn the_swing_does_not_depend_on_the_frame_rate() {
    let ends = [30, 60, 90, 144, 240].map(|fps| {
        let (mut rig, shape) = (Rig::new(), sheet(32));
        let cloth = rig.add(&shape, |_| {});
        (0..fps * sized(3, 6)).for_each(|_| _ = rig.step(1.0 / fps as f32));
        rig.positions(cloth).iter().map(|at| at.y).fold(0.0, f32::min)
    });
    under("spread of the sag, m", largest(ends.map(|sag| (sag - ends[1]).abs())), 0.002);
}

#[test]
fn no_time_changes_nothing_and_a_hitch_is_capped() {
    let (mut rig, shape) = (Rig::new(), sheet(32));
    let cloth = rig.add(&shape, |_| {});
    assert_eq!(rig.positions(cloth), shape.mesh().positions);
    rig.run(10);
    let before = rig.vertices(cloth);
    assert_eq!(rig.step(0.0).dispatches, 0);
    assert_eq!(rig.vertices(cloth), before);
    assert_eq!(rig.step(0.5).substeps, rig.step(Solver::MAX_STEP).substeps);
    under("strain", strain_of(&shape, &rig.positions(cloth)), 0.05);
}

#[test]
fn pins_are_at_this_frames_pose() {
    let (mut rig, shape) = (Rig::new(), sheet(32));
    let cloth = rig.add(&shape, |_| {});
    for frame in 1..20 {
        let place =
            Transform::new(Vec3::X * 10.0 * FRAME * frame as f32, Quat::from_rotation_y(0.1 * frame as f32), 1.0);
        rig.solver.set_transform(cloth, place).unwrap();
        rig.step(FRAME);
        assert!(farthest(&rig.positions(cloth)[..32], &placed(&shape.mesh().positions[..32], place)) < 1e-4);
    }
}

#[test]
fn a_cloth_that_travels_with_its_pins_does_not_judder() {
    for fps in [90.0, 144.0] {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&hanging(32), |desc| desc.params.initial_velocity = Vec3::Z * 5.0);
        let mut poses = (1..=fps as u32).map(|frame| {
            let place = at(0.0, 0.0, 5.0 * frame as f32 / fps);
            rig.solver.set_transform(cloth, place).unwrap();
            rig.step(1.0 / fps);
            placed(&rig.positions(cloth), place.inverse())
        });
        let late: Vec<_> = poses.by_ref().skip(fps as usize / 2).collect();
        under("move a frame, m", largest(late.windows(2).map(|pair| farthest(&pair[0], &pair[1]))), 5e-4);
    }
}
