//! Impulses, blasts and collision layers.

use crate::rig::*;

/// Of a grid of cotton, 1 m square, over the next frame.
fn momentum(rig: &mut Rig, cloth: ClothId, side: usize, factor: impl Fn(usize) -> f32) -> Vec3 {
    let before = rig.positions(cloth);
    rig.run(1);
    let share = |place: usize| if [0, side - 1].contains(&place) { 0.5 } else { 1.0 } / (side - 1) as f32;
    let mass = |vertex: usize| Fabric::COTTON.density * share(vertex % side) * share(vertex / side) * factor(vertex);
    rig.positions(cloth)
        .iter()
        .zip(before)
        .enumerate()
        .map(|(vertex, (&now, was))| (now - was) / FRAME * mass(vertex))
        .sum()
}

#[test]
fn an_impulse_changes_momentum_by_what_was_given() {
    let given = vec3(0.03, 0.1, -0.02);
    let near = vec3(5.2, 0.0, 0.1);
    for (side, impulse) in [
        (16, Impulse::new(given)),
        (16, Impulse::at(given, near, 0.3)),
        (16, Impulse::at(given * 10.0, near, 0.0)),
        (50, Impulse::at(given, near, 0.1)),
    ] {
        let (mut rig, heavier) = (Rig::weightless(), |vertex: usize| 1.0 + (vertex % side) as f32 / side as f32);
        let shape = cook_with(&Mesh::grid(Vec2::ONE, [side as u32; 2]), |options| {
            options.maps.mass = (0..side * side).map(heavier).collect()
        });
        let cloth = rig.add(&shape, |desc| desc.transform = at(5.0, 0.0, 0.0));
        // The larger is new, and the others are asleep.
        rig.run(if side == 16 { 40 } else { 0 });
        rig.solver.add_impulse(cloth, &impulse).unwrap();
        for _ in 0..2 {
            under(
                "error",
                momentum(&mut rig, cloth, side, heavier).distance(impulse.momentum) / impulse.momentum.length(),
                0.01,
            );
        }
    }
}

#[test]
fn impulses_add_up_survive_a_dropped_encoder_and_can_miss() {
    let mut rig = Rig::weightless();
    let cloth = rig.add(&loose(1.0, 8), |_| {});
    (0..20).for_each(|_| rig.solver.add_impulse(cloth, &Impulse::new(Vec3::X * 0.01)).unwrap());
    rig.solver.add_impulse(cloth, &Impulse::at(Vec3::Y, Vec3::Y * 3.0, 1.0)).unwrap();
    rig.solver.step(&mut GPU.device.create_command_encoder(&Default::default()), FRAME).unwrap();
    under("error, N·s", momentum(&mut rig, cloth, 8, |_| 1.0).distance(Vec3::X * 0.2), 0.002);
    refused(rig.solver.add_impulse(cloth, &Impulse::new(Vec3::NAN)), "momentum");
}

#[test]
fn a_kicked_cloth_still_meets_a_collider_that_was_out_of_its_reach() {
    let mut rig = Rig::weightless();
    rig.collider(Shape::Box { center: Vec3::Y * 0.3, size: vec3(2.0, 0.1, 2.0) }, 0.4);
    let cloth = rig.add(&loose(1.0, 8), |_| {});
    rig.run(40);
    rig.solver.add_impulse(cloth, &Impulse::new(Vec3::Y * 30.0 * Fabric::COTTON.density)).unwrap();
    rig.run(2);
    assert!(rig.positions(cloth).iter().all(|at| (0.1..0.25).contains(&at.y)));
}

#[test]
fn a_blast_throws_the_cloths_in_its_ball_and_its_mask() {
    let mut rig = Rig::weightless();
    let [near, masked, far] = [(1.0, 1), (-1.0, 2), (9.0, 1)].map(|(y, category)| {
        rig.add(&loose(0.05, 3), |desc| (desc.transform, desc.params.filter.category) = (at(0.0, y, 0.0), category))
    });
    let pinned = rig.add(&sheet(4), |desc| desc.transform = at(0.0, 50.0, 0.0));
    rig.run(40);
    let mut blast = Blast::new(Vec3::ZERO, 4.0, 8.0);
    blast.mask = 1;
    rig.solver.add_blast(&blast).unwrap();
    rig.run(6);
    under("error, m", (centre(&rig.positions(near)).y - 1.0 - 6.0 * 0.1).abs(), 0.005);
    assert!(rig.status(pinned).asleep && rig.status(masked).asleep);
    under("the speed of the far one, m/s", rig.speed(far), 1e-3);
}

#[test]
fn cloths_meet_only_the_colliders_of_their_layers() {
    // Listed for every cloth, and in the world's tree.
    for far_ones in [0, 40] {
        let mut rig = Rig::vacuum();
        (0..far_ones).for_each(|number| _ = rig.collider(ball(Vec3::X * (50 + number) as f32, 0.1), 0.4));
        for (height, filter) in [(-0.1, Filter::new(1, !4)), (-0.3, Filter::new(2, !0)), (-0.5, Filter::new(8, !0))] {
            let mut shelf = Collider::new(Shape::Box { center: Vec3::Y * (height - 0.05), size: vec3(2.0, 0.1, 2.0) });
            shelf.filter = filter;
            rig.solver.add_collider(Scope::All, &shelf).unwrap();
        }
        let filters = [(Filter::default(), -0.1), (Filter::new(4, !0), -0.3), (Filter::new(1, 8), -0.5)];
        let cloths = filters.map(|(filter, _)| rig.add(&loose(0.3, 4), |desc| desc.params.filter = filter));
        rig.run(40);
        for (cloth, (_, height)) in cloths.into_iter().zip(filters) {
            under("from its shelf, m", (centre(&rig.positions(cloth)).y - height).abs(), 0.006);
        }
        rig.change(cloths[0], |params| params.filter.mask = 2);
        rig.run(30);
        under("from the next shelf, m", (centre(&rig.positions(cloths[0])).y + 0.3).abs(), 0.006);
    }
}

#[test]
fn and_only_the_partners_of_their_layers() {
    let mut rig = Rig::vacuum();
    let hammock =
        rig.add(&cook(&Mesh::grid(Vec2::ONE, [8; 2]), (0..8).chain(56..64)), |desc| desc.params.filter.mask = 1);
    let [held, let_through] = [1, 2].map(|category| {
        let cloth = rig
            .add(&loose(0.2, 4), |desc| (desc.transform, desc.params.filter.category) = (at(0.0, 0.02, 0.0), category));
        rig.solver.set_collides(hammock, cloth, true).map(|()| cloth).unwrap()
    });
    rig.run(30);
    assert!(centre(&rig.positions(held)).y > -0.15 && centre(&rig.positions(let_through)).y < -1.0);
}
