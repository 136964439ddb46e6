//! Changes while running.

use crate::rig::*;

#[test]
fn pins_can_be_added_led_and_let_go() {
    lead_and_let_go(Model::Links, 1);
    // A jerk of 40 m/s would pull woven cloth through itself into a knot.
    lead_and_let_go(Model::Auto, 10);
}

fn lead_and_let_go(model: Model, frames: u8) {
    let (mut rig, shape) = (Rig::new(), hanging(10));
    let cloth = rig.add(&shape, |desc| (desc.params.damping, desc.params.model) = (5.0, model));
    rig.run(5);
    refused(rig.solver.set_pin_target(cloth, 95, Some(Vec3::ZERO)), "not pinned");
    rig.solver.set_pins(cloth, &[(0..10).collect(), vec![95]].concat()).unwrap();
    for frame in 1..=frames {
        let target = shape.mesh().positions[95].lerp(vec3(0.0, -0.5, 0.5), f32::from(frame) / f32::from(frames));
        rig.solver.set_pin_target(cloth, 95, Some(target)).unwrap();
        rig.run(1);
    }
    rig.run(9);
    under("distance from the target, m", rig.positions(cloth)[95].distance(vec3(0.0, -0.5, 0.5)), 1e-5);
    rig.solver.set_pins(cloth, shape.pins()).unwrap();
    rig.run(150);
    under("distance from hanging, m", farthest(&rig.positions(cloth), &shape.mesh().positions), 0.03);
    rig.solver.set_pins(cloth, &[]).unwrap();
    rig.run(30);
    under("height of the top, m", rig.positions(cloth)[0].y, -0.3);
}

#[test]
fn changing_the_method_or_frequency_keeps_the_motion() {
    let mut rig = Rig::vacuum();
    let cloth = rig.add(&loose(1.0, 6), |desc| desc.params.damping = 0.0);
    for (method, frequency) in [(Method::Jacobi, 1200.0), (Method::GaussSeidel, 9600.0), (Method::GaussSeidel, 1200.0)]
    {
        rig.change(cloth, |params| (params.method, params.frequency) = (method, Some(frequency)));
        rig.run(20);
    }
    under("error of the fall, m", (centre(&rig.positions(cloth)).y + G / 2.0).abs(), 0.01);
}

#[test]
fn a_paused_cloth_costs_nothing_and_rides_its_transform() {
    let mut rig = Rig::new();
    let cloth = rig.add(&sheet(8), |_| {});
    rig.run(10);
    rig.change(cloth, |params| params.paused = true);
    let frozen = rig.positions(cloth);
    assert_eq!(rig.step(FRAME).dispatches, 0);
    let place = Transform::new(Vec3::X, Quat::from_rotation_y(1.0), 1.0);
    rig.solver.set_transform(cloth, place).unwrap();
    rig.run(3);
    under("error, m", farthest(&rig.positions(cloth), &placed(&frozen, place)), 1e-5);
    rig.change(cloth, |params| params.paused = false);
    rig.run(5);
    over("motion, m", farthest(&rig.positions(cloth), &placed(&frozen, place)), 0.02);
}

#[test]
fn adding_and_removing_cloths_leaves_memory_flat() {
    let mut rig = Rig::new();
    rig.add(&sheet(4), |_| {});
    let mut round = |side| {
        let cloth = rig.add(&sheet(side), |_| {});
        rig.solver.add_collider(Scope::Cloth(cloth), &Collider::new(ball(Vec3::ZERO, 0.1))).unwrap();
        rig.step(FRAME);
        rig.solver.remove_cloth(cloth).unwrap();
        rig.solver.gpu_bytes()
    };
    // Buffers shrink as well as grow, so it is the rounds as a whole that repeat.
    let bytes: Vec<u64> = (0..100).map(|k| round(12 - k % 10)).collect();
    assert_eq!(bytes[20..], bytes[10..90]);

    let shapes = [3, 7, 12].map(sheet);
    let crowd = |_| {
        let cloths: Vec<ClothId> = (0..100).map(|index| rig.add(&shapes[index % 3], |_| {})).collect();
        rig.step(FRAME);
        cloths.into_iter().for_each(|cloth| rig.solver.remove_cloth(cloth).unwrap());
        rig.solver.gpu_bytes()
    };
    let bytes: Vec<u64> = (0..100).map(crowd).collect();
    assert!(
        largest(bytes[50..].iter().map(|&own| own as f32)) <= largest(bytes[..50].iter().map(|&own| own as f32)),
        "{bytes:?}"
    );
}

#[test]
fn readback_can_be_polled() {
    let mut rig = Rig::new();
    let cloth = rig.add(&sheet(4), |_| {});
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    let readback = rig.solver.read_vertices(&mut encoder, &[cloth]).unwrap();
    assert_eq!(readback.poll(), Ok(None));
    GPU.queue.submit([encoder.finish()]);
    let arrived = std::iter::repeat_with(|| readback.poll().unwrap()).flatten().next().unwrap();
    assert_eq!(positions(&arrived[0]), sheet(4).mesh().positions);
}
