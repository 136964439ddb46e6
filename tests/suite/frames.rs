//! Moving frames and teleports.

use crate::rig::*;

/// Accelerates and turns.
fn path(frame: u32) -> Transform {
    let time = frame as f32 * FRAME;
    Transform::new(
        vec3(2.0 * time * time, 0.1 * (9.0 * time).sin(), time),
        Quat::from_rotation_y(2.0 * time * time),
        1.0,
    )
}

const JUMP: Transform = Transform::new(vec3(100.0, 0.0, 0.0), Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), 1.0);

#[test]
fn a_teleport_leaves_the_cloth_as_it_was_in_its_own_frame() {
    let mut rig = Rig::new();
    let [stayed, jumped] = [(); 2].map(|()| rig.add(&hanging(16), |_| {}));
    for frame in 1..=40 {
        if frame == 20 {
            rig.solver.teleport(jumped, JUMP * path(19)).unwrap();
        }
        rig.solver.set_transform(stayed, path(frame)).unwrap();
        rig.solver.set_transform(jumped, if frame < 20 { path(frame) } else { JUMP * path(frame) }).unwrap();
        rig.step(FRAME);
    }
    under("difference, m", farthest(&placed(&rig.positions(stayed), JUMP), &rig.positions(jumped)), 1e-3);
}

#[test]
fn an_unannounced_jump_or_a_long_frame_does_no_harm() {
    for (jump, dt, detected) in [(JUMP, FRAME, true), (JUMP, FRAME, false), (at(4.0, 0.0, 0.0), 1.0, true)] {
        let (mut rig, shape) = (Rig::new(), hanging(32));
        let cloth = rig.add(&shape, |_| {});
        if !detected {
            rig.change(cloth, |params| (params.teleport_distance, params.teleport_angle) = (None, None));
        }
        rig.run(5);
        rig.solver.set_transform(cloth, jump).unwrap();
        rig.step(dt);
        if detected && dt == FRAME {
            under("disturbance, m", farthest(&rig.positions(cloth), &placed(&shape.mesh().positions, jump)), 0.01);
        }
        rig.run(30);
        under("strain", strain_of(&shape, &rig.positions(cloth)), 0.05);
    }
}

#[test]
fn with_both_world_scales_at_zero_the_frames_motion_has_no_effect() {
    let mut rig = Rig::new();
    let [still, moved] = [(); 2].map(|()| {
        rig.add(&sheet(16), |desc| {
            (desc.params.world_velocity_scale, desc.params.world_acceleration_scale, desc.params.frame_drag) =
                (MotionScale::splat(0.0), MotionScale::splat(0.0), 5.0)
        })
    });
    for frame in 1..=30 {
        rig.solver.set_transform(moved, path(frame)).unwrap();
        rig.step(FRAME);
    }
    under("difference, m", farthest(&placed(&rig.positions(still), path(30)), &rig.positions(moved)), 1e-3);
}

#[test]
fn with_full_inertia_a_moving_frame_matches_pins_led_through_the_world() {
    let (mut rig, shape) = (Rig::vacuum(), hanging(12));
    let [framed, led] = [(); 2].map(|()| rig.add(&shape, |desc| desc.params.damping = 0.0));
    for frame in 1..=30 {
        rig.solver.set_transform(framed, path(frame)).unwrap();
        (0..12).for_each(|pin| {
            rig.solver.set_pin_target(led, pin, Some(path(frame).apply(shape.mesh().positions[pin as usize]))).unwrap()
        });
        rig.step(FRAME);
    }
    under("difference, m", farthest(&rig.positions(framed), &rig.positions(led)), 1e-3);
}

#[test]
fn the_scales_and_frame_drag_set_the_angle_that_a_cloth_trails_at() {
    // An acceleration of 4 m/s², half felt; and a steady 3 m/s with a frame drag of 2/s, half felt.
    for (acceleration, speed, drag, expected) in [(4.0, 0.0, 0.0, 2.0), (0.0, 3.0, 2.0, 3.0)] {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&hanging(6), |desc| {
            (desc.params.world_velocity_scale, desc.params.world_acceleration_scale) =
                (MotionScale::splat(0.5), MotionScale::splat(0.5));
            (desc.params.frame_drag, desc.params.damping) = (drag, 6.0);
        });
        for time in (1..=180).map(|frame| frame as f32 * FRAME) {
            rig.solver.set_transform(cloth, at(0.0, 0.0, speed * time + acceleration * time * time / 2.0)).unwrap();
            rig.step(FRAME);
        }
        let now = rig.positions(cloth);
        let hang = centre(&now[30..]) - centre(&now[..6]);
        under("error of the angle", (hang.z / hang.y / (expected / G) - 1.0).abs(), 0.05);
    }
}

#[test]
fn the_row_next_to_the_pins_does_not_grow_long() {
    let (mut rig, shape) = (Rig::new(), hanging(32));
    // Woven cotton may stretch to its own limit of 6.1%.
    let cloth = rig.add(&shape, |desc| desc.params.model = Model::Links);
    let (mut z, mut worst) = (0.0, 0f32);
    for frame in 1..=96 {
        z += FRAME * if frame <= 30 { frame as f32 } else { (30.0 - 5.0 * (frame - 30) as f32).max(0.0) };
        rig.solver.set_transform(cloth, at(0.0, 0.0, z)).unwrap();
        rig.step(FRAME);
        let now = rig.positions(cloth);
        worst = worst.max(largest((0..32).map(|pin| now[pin].distance(now[pin + 32]) * 31.0 - 1.0)));
    }
    under("stretch of the first row", worst, 0.05);
    under("strain a second later", strain_of(&shape, &rig.positions(cloth)), 0.01);
}
