//! Mesh colliders with cloth inside them.

use crate::as_meant::obj;
use crate::rig::*;

/// A cube round (0, 1, 0). Its faces look outwards if `half` is positive, and else inwards.
fn cube(half: f32) -> Mesh {
    cuboid(Vec3::Y, Vec3::splat(2.0 * half))
}

/// A scene of these cubes as one collider, and a small cloth at each height.
fn scene(cubes: &[f32], heights: &[f32], keys: &str) -> Result<Scene, formats::FileError> {
    let folder = Folder::new();
    folder.write("room.obj", cubes.iter().map(|&half| obj(&cube(half))).collect::<String>());
    let cloth =
        |y| format!("[[cloth]]\ngrid = {{ size = [0.2, 0.2], vertices = [3, 3] }}\ntranslate = [0.05, {y}, 0]\n");
    let cloths: String = heights.iter().map(cloth).collect();
    Scene::open(&folder.write("s.toml", format!("{cloths}[[collider]]\nshape = 'mesh'\nmesh = 'room.obj'\n{keys}")))
}

#[test]
fn cloth_lands_on_the_floor_of_a_room_and_on_top_of_a_solid_whichever_way_they_face() {
    // The cubes, the keys, and the heights from which and at which each cloth lands.
    type Case<'a> = (&'a [f32], &'a str, &'a [f32], &'a [f32]);
    let cases: [Case; 10] = [
        (&[-1.0], "", &[0.3], &[0.0]),
        (&[-1.0], "translate = [0, 5, 0]\nscale = [1, 2, -1]", &[5.3], &[5.0]),
        (&[1.0], "container = true", &[0.02], &[0.0]),
        (&[1.1, -1.0], "", &[0.3, 2.3], &[0.0, 2.1]),
        (&[1.0, 1.01], "", &[0.3], &[0.0]),
        (&[-1.0, 0.3], "", &[1.5], &[1.3]),
        (&[-1.0, 0.6, -0.5], "", &[0.7, 1.8], &[0.5, 1.6]),
        (&[-1.0], "", &[2.2], &[2.0]),
        (&[1.0], "container = false", &[1.99], &[2.0]),
        // As a mouth is in a head, nearer to the cloth than the skin is.
        (&[1.0, -0.985], "container = false", &[1.99], &[2.0]),
    ];
    for (cubes, keys, from, to) in cases {
        let scene = scene(cubes, from, keys).unwrap();
        assert!(scene.warnings().is_empty() || keys == "container = false", "{:?}", scene.warnings());
        let mut playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
        (0..40).for_each(|_| _ = advance(&mut playback, 1.0 / 60.0));
        for (id, floor) in handles(&playback).into_iter().zip(to) {
            let errors =
                read(&GPU, playback.solver_mut(), id).into_iter().map(|at| (at.position.y - floor - 0.004).abs());
            under(&format!("error of the height in {cubes:?} {keys:?}, m"), largest(errors), 5e-4);
        }
    }
}

#[test]
fn cloth_wholly_inside_one_outward_skin_is_refused_with_the_key_that_decides() {
    refused(scene(&[1.0], &[0.5], ""), "s.toml:4: cloth0 starts wholly inside collider0");
    refused(scene(&[-1.0, 0.3], &[1.0], ""), "`container = true`");
    assert!(scene(&[1.0], &[2.5], "container = true").unwrap().warnings().concat().contains("does nothing"));
}

#[test]
fn a_room_holds_cloth_that_is_thrown_into_its_corner() {
    let mut rig = Rig::vacuum();
    let room = rig.solver.add_hollow_mesh(&cube(1.0), &Skin::None, &[Vec3::Y]).unwrap();
    rig.collider(Shape::Mesh(room), 0.1);
    let cloth = rig.add(&loose(0.3, 4), |desc| {
        (desc.transform, desc.params.initial_velocity) = (at(0.0, 1.0, 0.0), vec3(1.0, -1.0, 1.0) * 10.0)
    });
    rig.run(40);
    let beyond = rig.positions(cloth).into_iter().map(|at| (at - Vec3::Y).abs().max_element() - 1.0);
    under("depth in a wall, m", largest(beyond), 0.0);
}
