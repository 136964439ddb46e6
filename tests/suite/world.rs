//! Thousands of colliders for every cloth.

use crate::rig::*;

fn scatter(rig: &mut Rig, count: usize) -> Vec<ColliderId> {
    let mut random = fastrand::Rng::with_seed(5);
    let mut place = || vec3(10.0 + 300.0 * random.f32(), random.f32(), 300.0 * random.f32() - 150.0);
    (0..count).map(|_| rig.collider(Shape::Box { center: place(), size: Vec3::ONE }, 0.4)).collect()
}

fn pebbles(side: u32, gap: f32) -> impl Iterator<Item = Shape> {
    let along = move |place: u32| gap * (place as f32 - (side - 1) as f32 / 2.0);
    (0..side * side).map(move |number| ball(vec3(along(number % side), -0.1, along(number / side)), 0.6 * gap))
}

#[test]
fn a_cloth_meets_the_near_ones_of_thousands_as_if_they_were_its_own() {
    [None, Some(0)].into_iter().for_each(meets_the_near_ones);
}

fn meets_the_near_ones(pin: Option<u32>) {
    let [(among, near), (alone, _)] = [true, false].map(|is_world| {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&cook(&Mesh::grid(Vec2::splat(0.5), [10; 2]), pin), |_| {});
        scatter(&mut rig, if is_world { 5000 } else { 1 });
        let scope = if is_world { Scope::All } else { Scope::Cloth(cloth) };
        pebbles(8, 0.1).for_each(|shape| _ = rig.solver.add_collider(scope, &Collider::new(shape)).unwrap());
        rig.run(20);
        under("bytes sent in a step", rig.step(FRAME).uploaded_bytes as f32, if is_world { 1000.0 } else { 1e4 });
        (rig.positions(cloth), rig.status(cloth))
    });
    under("difference, m", farthest(&among, &alone), 1e-4);
    assert!((33..=64).contains(&near.near_colliders) && near.missed_colliders == 0 && centre(&among).y > -0.07);
}

#[test]
fn a_free_cloth_meets_them_wherever_it_goes() {
    let mut rig = Rig::vacuum();
    let far = scatter(&mut rig, 300);
    let rock = rig.solver.add_mesh(&cuboid(Vec3::NEG_Y * 0.5, vec3(3.0, 1.0, 3.0)), &Skin::None).unwrap();
    let mut ledge = Collider::new(Shape::Mesh(rock));
    ledge.transform = at(0.0, -8.0, 0.0);
    let ledge = rig.solver.add_collider(Scope::All, &ledge).unwrap();
    let mut floor = Collider::new(Shape::Plane { point: Vec3::NEG_Y * 8.5, normal: Vec3::Y });
    floor.reports_force = true;
    let floor = rig.solver.add_collider(Scope::All, &floor).unwrap();
    let cloth = rig.add(&loose(1.0, 5), |_| {});
    rig.run(100);
    under("from the ledge, m", (centre(&rig.positions(cloth)).y + 8.0).abs(), 0.01);
    far[..200].iter().chain([&ledge]).for_each(|&id| rig.solver.remove_collider(id).unwrap());
    rig.run(50);
    let force = GPU.submit(|encoder| rig.solver.read_forces(encoder, &[floor])).0.unwrap().wait().unwrap()[0].force;
    under("error in its weight on the floor", (force.y / (Fabric::COTTON.density * G) + 1.0).abs(), 0.02);
}

#[test]
fn one_that_comes_from_afar_wakes_and_pushes_a_cloth_and_a_snapshot_repeats_that() {
    let start = || {
        let mut rig = Rig::vacuum();
        scatter(&mut rig, 100);
        let (cloth, mover) = (rig.add(&hanging(8), |_| {}), rig.collider(ball(Vec3::NEG_Y * 0.7, 0.2), 0.4));
        rig.move_collider(mover, at(0.0, 0.0, -40.0));
        rig.change(cloth, |params| params.paused = true);
        rig.run(1);
        rig.change(cloth, |params| params.paused = false);
        (rig, cloth, mover)
    };
    let drive = |(rig, cloth, mover): &mut (Rig, ClothId, ColliderId), frames: std::ops::Range<i32>| {
        for frame in frames {
            let to_go = (100 - frame) as f32;
            rig.move_collider(*mover, at(0.0, 0.0, 0.1 - 0.02 * to_go - 4e-7 * to_go.powi(4)));
            rig.run(1);
        }
        rig.positions(*cloth)
    };
    let (mut first, mut second) = (start(), start());
    drive(&mut first, 0..70);
    assert!(first.0.status(first.1).asleep);
    drive(&mut first, 70..90);
    second.0.solver.restore(&first.0.snapshot()).unwrap();
    let pose = drive(&mut first, 90..101);
    assert!(pose == drive(&mut second, 90..101) && pose.iter().any(|at| at.z > 0.25));
}

#[test]
fn too_many_near_one_cloth_are_counted() {
    let mut rig = Rig::vacuum();
    pebbles(18, 0.02).for_each(|shape| _ = rig.collider(shape, 0.4));
    let cloth = rig.add(&loose(0.5, 4), |desc| desc.transform = at(0.0, -0.085, 0.0));
    rig.run(1);
    let status = rig.status(cloth);
    assert_eq!((status.near_colliders, status.missed_colliders), (256, 18 * 18 - 256));
}

#[test]
fn a_scene_may_have_thousands() {
    let far = (0..2000)
        .map(|number| format!("[[collider]]\nshape = 'sphere'\nradius = 0.1\ncenter = [{}, 0, 9]\n", number - 1000));
    let near = "[[collider]]\nshape = 'box'\ncenter = [0, -0.1, 0]\nsize = [2, 0.1, 2]\n[[cloth]]\ngrid = { vertices = [5, 5] }";
    let mut playback = play(&(far.collect::<String>() + near));
    (0..4).for_each(|_| _ = advance(&mut playback, 0.1));
    under("from the box, m", (centre(&pose_of(&mut playback, 0)).y + 0.05).abs(), 0.006);
}

#[test]
fn a_bake_stops_where_a_cloth_has_too_many_near_it() {
    let (folder, pebble) = (Folder::new(), "[[collider]]\nshape = 'sphere'\nradius = 0.1\ncenter = [0, -0.11, 0]\n");
    folder.write("heap.toml", pebble.repeat(257) + "[[cloth]]\ngrid = { vertices = [3, 3] }\nself_collision = false");
    let output = folder.run("bake heap.toml --frames 2 -o heap.npy");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("over 256 colliders were near")
            && folder.names() == ["heap.toml"]
    );
    assert!(String::from_utf8_lossy(&folder.run("inspect heap.toml").stderr).contains("over 256 colliders were near"));
}
