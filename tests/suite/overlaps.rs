//! Cloth that starts inside a collider, or is pinched between two, gains no energy from it.

use crate::mesh_colliders::{add_mesh, globe};
use crate::rig::*;

pub const SHEET_KINDS: [(Model, SelfCollision); 3] =
    [(Model::Links, SelfCollision::Off), (Model::Woven, SelfCollision::Off), (Model::Woven, SelfCollision::Surfaces)];

/// A ball, whose top is at this height, as a shape or as a mesh.
fn add_ball(rig: &mut Rig, top: f32, radius: f32, is_mesh: bool) -> ColliderId {
    let center = Vec3::Y * (top - radius);
    match is_mesh {
        true => add_mesh(rig, &globe(center, radius, 16), &Skin::None, 0.4),
        false => rig.collider(ball(center, radius), 0.4),
    }
}

fn add_undamped(rig: &mut Rig, size: f32, kind: (Model, SelfCollision)) -> ClothId {
    rig.add(&loose(size, 24), |ClothDesc { params, .. }| {
        (params.model, params.self_collision) = kind;
        params.damping = 0.0;
    })
}

/// Checks the mean speed after a quarter of a second, and again once nothing holds it down. Returns the first pose.
fn leaves_slowly(rig: &mut Rig, cloth: ClothId, centimetres: f32) -> Vec<Vec3> {
    let [first, _] = [14, 11].map(|frames| {
        rig.run(frames);
        let before = rig.positions(cloth);
        rig.run(1);
        let moved: f32 = before.iter().zip(rig.positions(cloth)).map(|(from, to)| from.distance(to)).sum();
        under("mean speed for each cm, m/s", moved / (before.len() as f32 * FRAME * centimetres), 0.05);
        before
    });
    first
}

#[test]
fn a_sheet_that_starts_inside_a_collider_leaves_slowly() {
    for kind in SHEET_KINDS {
        for (depth, is_mesh) in [(0.01, false), (0.1, false), (0.05, true)] {
            let mut rig = Rig::weightless();
            add_ball(&mut rig, depth, 0.25, is_mesh);
            let cloth = add_undamped(&mut rig, 1.0, kind);
            let now = leaves_slowly(&mut rig, cloth, 100.0 * depth);
            over("gap, m", smallest(now.iter().map(|at| at.distance(Vec3::Y * (depth - 0.25)) - 0.25)), 0.0);
        }
        let (mut rig, a, b) = (Rig::weightless(), vec3(-0.3, -0.05, 0.0), vec3(0.3, -0.05, 0.0));
        rig.collider(Shape::Capsule { a, b, radii: [0.1; 2] }, 0.4);
        let cloth = add_undamped(&mut rig, 1.0, kind);
        let now = leaves_slowly(&mut rig, cloth, 5.0);
        under("depth, m", largest(now.iter().map(|&at| capsule_depth(at, a, b, [0.1; 2]))), 0.0);
    }
}

#[test]
fn so_does_one_that_is_reset_or_has_a_collider_put_into_it() {
    for kind in SHEET_KINDS {
        let mut rig = Rig::weightless();
        let id = add_ball(&mut rig, -1.0, 0.25, false);
        let cloth = add_undamped(&mut rig, 1.0, kind);
        rig.run(2);
        rig.solver.teleport_collider(id, &Collider::new(ball(Vec3::NEG_Y * 0.17, 0.25))).unwrap();
        leaves_slowly(&mut rig, cloth, 8.0);
        rig.solver.reset(cloth).unwrap();
        // A step of no time comes between.
        rig.positions(cloth);
        leaves_slowly(&mut rig, cloth, 8.0);
    }
}

#[test]
fn a_solid_that_starts_in_the_floor_does_not_jump() {
    let mut playback = play(
        "[[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\nelement_size = 0.07\nthickness = 0\ntranslate = [0, 0.05, 0]
        [[collider]]\nshape = 'plane'",
    );
    let heights: Vec<f32> = (0..36).map(|_| centre(&advance(&mut playback, 1.0 / 60.0)).y - 0.1).collect();
    under("hop, m", largest(heights.iter().copied()), 2e-3);
    over("height at the end, m", heights[35], -3e-3);
}

#[test]
fn a_run_that_is_restored_while_it_leaves_an_overlap_repeats() {
    for frames in [0, 3] {
        let mut rig = Rig::new();
        add_ball(&mut rig, 0.08, 0.25, false);
        let cloth = add_undamped(&mut rig, 1.0, SHEET_KINDS[0]);
        rig.run(frames);
        let snapshot = rig.snapshot();
        rig.run(6);
        let first = rig.positions(cloth);
        rig.solver.restore(&snapshot).unwrap();
        rig.run(6);
        assert_eq!(first, rig.positions(cloth));
    }
}

#[test]
fn a_pinched_sheet_stays_slow() {
    let slab = |y: f32| Shape::Box { center: Vec3::Y * y, size: vec3(0.3, 0.2, 0.3) };
    let floor = Shape::Plane { point: Vec3::NEG_Y * 0.004, normal: Vec3::Y };
    type Press<'a> = &'a dyn Fn(&mut Rig) -> ColliderId;
    let presses: [(f32, Press); 4] = [
        (0.06, &|rig| [add_ball(rig, -0.004, 0.2, false), add_ball(rig, 0.42, 0.2, false)][1]),
        (0.06, &|rig| [add_ball(rig, -0.004, 0.2, true), add_ball(rig, 0.42, 0.2, true)][1]),
        (0.05, &|rig| [rig.collider(floor, 0.4), rig.collider(slab(0.12), 0.4)][1]),
        (0.05, &|rig| [rig.collider(slab(-0.104), 0.4), rig.collider(slab(0.12), 0.4)][1]),
    ];
    for (kind, (stroke, add)) in SHEET_KINDS.into_iter().flat_map(|kind| presses.map(|press| (kind, press))) {
        let mut rig = Rig::weightless();
        let (press, cloth) = (add(&mut rig), add_undamped(&mut rig, 0.6, kind));
        // It closes, holds and opens.
        let speeds = (1..=40).map(|frame: u32| {
            rig.move_collider(press, at(0.0, -stroke * frame.min(40 - frame).min(15) as f32 / 15.0, 0.0));
            rig.speed(cloth)
        });
        under(&format!("speed of {kind:?}, m/s"), largest(speeds), 2.0);
    }
}

#[test]
fn so_does_one_that_starts_pinched() {
    for (kind, is_mesh) in SHEET_KINDS.into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let mut rig = Rig::weightless();
        add_ball(&mut rig, 0.03, 0.2, is_mesh);
        add_ball(&mut rig, 0.38, 0.2, is_mesh);
        let cloth = add_undamped(&mut rig, 0.6, kind);
        under(&format!("speed of {kind:?}, m/s"), largest((0..30).map(|_| rig.speed(cloth))), 2.0);
    }
}
