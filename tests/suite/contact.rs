//! Colliders, friction, sweeps and virtual particles.

use crate::mesh_colliders::{add_mesh, globe};
use crate::rig::*;

/// Metres that a patch slides down a slope of `steepness` times its friction.
fn slide(steepness: f32, seconds: u32, change: impl Fn(&mut Collider), frequency: Option<f32>) -> (f32, f32) {
    let (friction, mut rig) = (0.5, Rig::vacuum());
    let angle = (steepness * friction).atan();
    let tilt = Transform::new(Vec3::ZERO, Quat::from_rotation_z(-angle), 1.0);
    let mut slope = Collider::new(Shape::Plane { point: Vec3::NEG_Y * 0.004, normal: Vec3::Y });
    (slope.friction, slope.transform) = (friction, tilt);
    change(&mut slope);
    rig.solver.add_collider(Scope::All, &slope).unwrap();
    let cloth = rig.add(&loose(0.2, 6), |desc| {
        (desc.transform, desc.params.damping, desc.params.sleep_speed, desc.params.frequency) =
            (tilt, 0.0, None, frequency);
    });
    rig.run(60 * seconds);
    (
        centre(&rig.positions(cloth)).length(),
        G * (angle.sin() - friction * angle.cos()) * (seconds * seconds) as f32 / 2.0,
    )
}

#[test]
fn a_patch_sticks_below_the_friction_angle_and_slides_above_it() {
    let slab = |collider: &mut Collider| {
        collider.shape = Shape::Box { center: Vec3::NEG_Y * 0.504, size: vec3(40.0, 1.0, 4.0) }
    };
    for (change, frequency) in
        [(&(|_: &mut Collider| {}) as &dyn Fn(&mut Collider), None), (&slab, None), (&slab, Some(2400.0))]
    {
        under("creep, m", slide(0.8, 2, change, frequency).0, 1e-3);
        let (found, expected) = slide(1.5, 2, change, frequency);
        under("error of the slide", (found / expected - 1.0).abs(), 0.05);
    }
}

#[test]
fn a_patch_does_not_creep_in_a_minute() {
    under("creep, m", slide(20f32.to_radians().tan() / 0.5, 60, |_| {}, None).0, 1e-3);
}

#[test]
fn static_friction_holds_what_sliding_friction_would_not() {
    under("creep, m", slide(1.5, 1, |slope| slope.static_friction = Some(0.9), None).0, 1e-3);
}

#[test]
fn a_moving_collider_drags_cloth_along() {
    let mut rig = Rig::vacuum();
    let belt = rig.collider(Shape::Box { center: Vec3::NEG_Y * 0.104, size: vec3(3.0, 0.2, 3.0) }, 1.0);
    let cloth = rig.add(&loose(0.3, 5), |desc| desc.params.damping = 0.0);
    let place = |time: f32| Transform::new(Vec3::X * 0.25 * time * time, Quat::from_rotation_y(0.5 * time * time), 1.0);
    let rest = rig.positions(cloth);
    for frame in 1..=60 {
        rig.move_collider(belt, place(frame as f32 * FRAME));
        rig.step(FRAME);
    }
    under("slip, m", farthest(&rig.positions(cloth), &placed(&rest, place(1.0))), 5e-3);
}

#[test]
fn cloth_rests_its_thickness_above_every_shape() {
    let (a, b, radii) = (vec3(-0.2, -0.3, 0.0), vec3(0.2, -0.25, 0.0), [0.2, 0.08]);
    let (center, size) = (Vec3::NEG_Y * 0.2, vec3(0.4, 0.2, 0.3));
    let cases: [(Shape, &dyn Fn(Vec3) -> f32); 4] = [
        (ball(center, 0.15), &|at| at.distance(center) - 0.15),
        (Shape::Capsule { a, b, radii }, &|at| -capsule_depth(at, a, b, radii)),
        (Shape::Box { center, size }, &|at| ((at - center).abs() - size / 2.0).max(Vec3::ZERO).length()),
        (Shape::Plane { point: center, normal: Vec3::Y * 3.0 }, &|at| at.y - center.y),
    ];
    for (shape, gap) in cases {
        let mut rig = Rig::new();
        rig.collider(shape, 1.0);
        let cloth =
            rig.add(&loose(0.7, 16), |desc| (desc.params.thickness, desc.params.virtual_particles) = (0.01, false));
        rig.run(50);
        under(
            "error of the least gap, m",
            (rig.positions(cloth).into_iter().map(gap).fold(1.0, f32::min) - 0.01).abs(),
            6e-4,
        );
    }
}

#[test]
fn a_thrown_sheet_is_stopped_by_a_thin_wall_only_with_sweeps() {
    for swept in [true, false] {
        let mut rig = Rig::weightless();
        rig.collider(Shape::Box { center: Vec3::NEG_Y * 1.04, size: vec3(3.0, 0.01, 3.0) }, 0.4);
        let cloth = rig.add(&loose(1.0, 12), |desc| {
            (desc.params.initial_velocity, desc.params.continuous_collision) = (Vec3::NEG_Y * 50.0, swept)
        });
        rig.run(10);
        assert!(rig.positions(cloth).iter().all(|at| (at.y > -1.036) == swept));
    }
}

#[test]
fn a_ball_between_the_vertices_is_caught_only_by_virtual_particles() {
    let corner_pattern = vec![vec3(0.98, 0.01, 0.01)];
    let cases = [(true, Vec::new(), true), (false, Vec::new(), false), (true, corner_pattern, false)];
    for ((enabled, pattern, caught), is_mesh) in
        cases.iter().flat_map(|case| [(case.clone(), false), (case.clone(), true)])
    {
        let mut rig = Rig::weightless();
        let falling = match is_mesh {
            true => add_mesh(&mut rig, &globe(Vec3::Y * 0.2, 0.1, 12), &Skin::None, 0.4),
            false => rig.collider(ball(Vec3::Y * 0.2, 0.1), 0.4),
        };
        let cloth = rig.add(&loose(1.0, 4), |desc| {
            (desc.params.virtual_particles, desc.params.virtual_pattern) = (enabled, pattern)
        });
        for frame in 1..=24 {
            rig.move_collider(falling, at(0.0, -0.5 * G * (frame as f32 * FRAME).powi(2), 0.0));
            rig.step(FRAME);
        }
        let now = rig.positions(cloth);
        let (middle, underside) = (now[5].midpoint(now[10]).y, 0.1 - 0.5 * G * 0.16);
        assert!(if caught { middle < underside } else { middle == 0.0 }, "{middle}: {caught}, mesh {is_mesh}");
    }
}

#[test]
fn a_fast_bar_carries_a_sheet_along() {
    for speed in [5.0, 20.0] {
        let (mut rig, shape) = (Rig::new(), hanging(45));
        let ends = [vec3(-0.8, -0.5, -0.3), vec3(0.8, -0.5, -0.3)];
        let bar = rig.collider(Shape::Capsule { a: ends[0], b: ends[1], radii: [0.02; 2] }, 0.4);
        let cloth = rig.add(&shape, |_| {});
        let mut carried = 0f32;
        for frame in 1..=(2.0 / speed * 60.0) as u32 {
            let place = at(0.0, 0.0, speed * FRAME * frame as f32);
            rig.move_collider(bar, place);
            rig.step(FRAME);
            let (now, bar) = (rig.positions(cloth), place.apply(ends[0]));
            // Seen along the bar, each column goes from above it, round its front, and no farther round than its back.
            for column in (0..45).filter(|_| bar.z > 0.0) {
                let spokes: Vec<Vec2> =
                    now[column..].iter().step_by(45).map(|at| Vec2::new(at.y - bar.y, at.z - bar.z)).collect();
                let wound: f32 = spokes.windows(2).map(|pair| pair[0].angle_to(pair[1])).sum();
                assert!(wound > -0.5, "column {column} slipped through at {speed} m/s in frame {frame}: {wound}");
            }
            carried = carried.max(largest(now.iter().map(|at| at.z)));
        }
        over("carried, m", carried, 0.5);
    }
}

#[test]
fn a_private_collider_leaves_other_cloths_alone() {
    let mut rig = Rig::new();
    let cloths = [(); 2].map(|()| rig.add(&loose(0.3, 4), |_| {}));
    let floor = Collider::new(Shape::Plane { point: Vec3::NEG_Y * 0.1, normal: Vec3::Y });
    let id = rig.solver.add_collider(Scope::Cloth(cloths[0]), &floor).unwrap();
    rig.run(40);
    assert_eq!(cloths.map(|cloth| centre(&rig.positions(cloth)).y > -0.1), [true, false]);
    rig.solver.remove_collider(id).unwrap();
    rig.run(20);
    under("height, m", centre(&rig.positions(cloths[0])).y, -0.2);
}

#[test]
fn a_cloth_meets_the_last_of_many_colliders_and_culls_the_far_ones() {
    let mut rig = Rig::new();
    let cloth = rig.add(&loose(1.0, 12), |_| {});
    let centres: Vec<Vec3> =
        (0..144).map(|k| vec3((k % 12) as f32 / 11.0 - 0.5, -0.15, (k / 12) as f32 / 11.0 - 0.5)).collect();
    (0..100).for_each(|k| _ = rig.collider(ball(Vec3::X * (10.0 + k as f32), 0.1), 0.4));
    centres.iter().for_each(|&center| _ = rig.collider(ball(center, 0.04), 0.4));
    rig.run(25);
    assert_eq!(rig.status(cloth).near_colliders, 144);
    under("error, m", largest(rig.positions(cloth).iter().map(|at| (at.y + 0.106).abs())), 2e-3);
}

#[test]
fn a_teleported_collider_sweeps_nothing_up() {
    let mut rig = Rig::weightless();
    let id = rig.collider(ball(Vec3::Y, 0.3), 0.4);
    let cloth = rig.add(&loose(1.0, 8), |_| {});
    rig.solver.teleport_collider(id, &Collider::new(ball(Vec3::NEG_Y, 0.3))).unwrap();
    rig.run(2);
    assert_eq!(centre(&rig.positions(cloth)).y, 0.0);
}

#[test]
fn cloth_that_starts_inside_a_collider_comes_out_calmly() {
    let mut rig = Rig::weightless();
    rig.collider(Shape::Plane { point: Vec3::Y * 0.05, normal: Vec3::Y }, 0.4);
    let cloth = rig.add(&loose(1.0, 8), |_| {});
    rig.run(30);
    under("error, m", (centre(&rig.positions(cloth)).y - 0.054).abs(), 1e-3);
}

#[test]
fn collision_mass_changes_only_cloth_in_contact() {
    let results = [(0.0, -0.2), (1e7, -0.2), (0.0, -9.0), (1e7, -9.0)].map(|(scale, height)| {
        let (mut rig, shape) = (Rig::vacuum(), loose(1.0, 16));
        rig.collider(ball(Vec3::Y * height, 0.15), 0.0);
        let cloth =
            rig.add(&shape, |desc| (desc.params.collision_mass_scale, desc.params.virtual_particles) = (scale, false));
        rig.run(20);
        rig.positions(cloth)
    });
    over("difference in contact, m", farthest(&results[0], &results[1]), 1e-3);
    assert_eq!(results[2], results[3]);
}
