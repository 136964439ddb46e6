//! Morph targets, in the library and in scenes.

use crate::rig::*;

/// Target 13 lifts a mesh by 0.1 m and more along x, and target 2 moves it along z.
fn morphed(mut mesh: Mesh) -> Mesh {
    mesh.influences = vec![Influences::new([(1, 1.0)]); mesh.positions.len()];
    let offsets = |at: &Vec3| Morphs::new([(13, Vec3::Y * (0.1 + 0.02 * at.x)), (2, Vec3::Z)]);
    mesh.morphs = mesh.positions.iter().map(offsets).collect();
    mesh
}

fn weights(lift: f32) -> [f32; 14] {
    std::array::from_fn(|target| [0.0, 0.0, 0.05].get(target).copied().unwrap_or(if target == 13 { lift } else { 7.0 }))
}

#[test]
fn a_pose_is_morphed_and_then_skinned() {
    let (mut rig, mesh) = (Rig::new(), morphed(Mesh::grid(Vec2::ONE, [5; 2])));
    let joints = [Mat4::IDENTITY, Mat4::from_rotation_z(0.3)];
    let (skeleton, plain) =
        (rig.solver.add_morphed_skeleton(&joints, &weights(0.5)).unwrap(), rig.solver.add_skeleton(&joints).unwrap());
    let [cloth, unmoved] =
        [skeleton, plain].map(|own| rig.add(&cook(&mesh, 0..25), |desc| desc.skin = Skin::Skeleton(own)));
    let expected = |lift: f32, along: f32| {
        let moved = |at: &Vec3| joints[1].transform_point3(at + vec3(0.0, lift * (0.1 + 0.02 * at.x), along));
        Vec::from_iter(mesh.positions.iter().map(moved))
    };
    under("error at the start, m", farthest(&rig.positions(cloth), &expected(0.5, 0.05)), 1e-6);
    rig.solver.set_morph_weights(skeleton, &weights(-1.0)).unwrap();
    rig.run(1);
    let snapshot = rig.snapshot();
    // Setting the joints leaves the weights as they are.
    rig.solver.set_joints(skeleton, &joints).unwrap();
    rig.run(1);
    under("error after a change, m", farthest(&rig.positions(cloth), &expected(-1.0, 0.05)), 1e-6);
    under("error with no weights, m", farthest(&rig.positions(unmoved), &expected(0.0, 0.0)), 1e-6);
    rig.solver.set_morph_weights(skeleton, &weights(1.0)).unwrap();
    rig.run(1);
    rig.solver.restore(&snapshot).unwrap();
    rig.run(1);
    under("error after a restore, m", farthest(&rig.positions(cloth), &expected(-1.0, 0.05)), 1e-6);

    refused(rig.solver.set_morph_weights(plain, &[1.0]), "was given 0");
    refused(rig.solver.set_morph_weights(skeleton, &[f32::NAN; 14]), "a morph weight");
    let few = rig.solver.add_morphed_skeleton(&joints, &[0.0; 3]).unwrap();
    refused(rig.solver.add_mesh(&mesh, &Skin::Skeleton(few)), "uses morph target 13, but the skeleton has 3");
}

#[test]
fn a_snapshot_with_no_weights_restores_where_there_are_some() {
    let (mesh, joints) = (morphed(Mesh::grid(Vec2::ONE, [5; 2])), [Mat4::IDENTITY; 2]);
    let mut rigs = [&[][..], &[0.0; 14]].map(|weights| {
        let mut rig = Rig::new();
        let skeleton = rig.solver.add_morphed_skeleton(&joints, weights).unwrap();
        (rig.add(&cook(&mesh, 0..5), |desc| desc.skin = Skin::Skeleton(skeleton)), rig)
    });
    rigs[0].1.run(10);
    let snapshot = rigs[0].1.snapshot();
    rigs[1].1.solver.restore(&snapshot).unwrap();
    let [first, second] = rigs.map(|(cloth, mut rig)| (rig.run(5), rig.positions(cloth)).1);
    under("difference, m", farthest(&first, &second), 1e-5);
}

#[test]
fn a_block_that_grows_lifts_a_sheet() {
    let text = std::fs::read_to_string(fixture("defaults/morph.toml")).unwrap();
    let sheet = "frames = 75\n[[cloth]]\ngrid = { size = [0.5, 0.5], vertices = [11, 11] }\ntranslate = [0, 0.32, 0]";
    for text in [text, format!("{sheet}\n[[collider]]\nshape = 'mesh'\nmesh = 'grows.gltf'")] {
        let scene = Scene::parse(&text, &fixture("defaults/a.toml")).unwrap();
        let mut playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
        under("error of the sheet's middle, m", (poses(&mut playback)[75][60].y - 0.604).abs(), 2e-3);
        let top = largest(playback.posed_vertices(1).unwrap().iter().map(|vertex| vertex.position.y));
        under("error of the block's top, m", (top - 0.6).abs(), 1e-5);
    }
}

const SKIRT: &str =
    "[[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = { top = 0 }\nself_collision = false";

fn figure(keys: &str) -> String {
    format!("[[character]]\nname = 'a'\nfile = 'builtin:figure'\n{keys}\n")
}

#[test]
fn a_stout_body_takes_its_garment_and_its_colliders_along() {
    let keyed = "keys = [{ time = 0.1, morphs = { Stout = 0 } }, { time = 0.5, morphs = { Stout = 1 } }]";
    for (keys, colliders, deepest) in
        [("morphs = { Stout = 1 }", "mesh", 1e-3), (keyed, "mesh", 1e-3), (keyed, "capsules", 8e-3)]
    {
        let mut playback =
            play(&format!("frames = 50\n{}{SKIRT}", figure(&format!("{keys}\ncolliders = '{colliders}'"))));
        let (skirt, scene) = (poses(&mut playback).remove(50), playback.scene());
        let widening = skirt[0].z - scene.cloths()[0].file.mesh.positions[0].z;
        under("error of the waist's widening, m", (widening - 0.04).abs(), 0.01);
        let body = corners(&scene.objects().nth(1).unwrap().1.mesh, &positions(&playback.posed_vertices(1).unwrap()));
        under("depth in the body, m", largest(skirt[41..].iter().map(|&at| depth(at, &body))), deepest);
    }
}

#[test]
fn a_body_with_simulated_joints_is_morphed_as_any_other() {
    let doll = figure("morphs = { Stout = 0.5 }").replace("figure", "doll");
    let (plain, mut swung) = (play(&doll), play(&format!("{doll}[[character.bones]]\nroots = ['Skirt0']")));
    let (id, expected) = (swung.handle(0).unwrap(), positions(&plain.posed_vertices(0).unwrap()));
    under("difference, m", farthest(&positions(&read(&GPU, swung.solver_mut(), id)), &expected), 1e-5);
    over("change from rest, m", farthest(&expected, &plain.scene().objects().next().unwrap().1.mesh.positions), 0.02);
}

#[test]
fn targets_that_nothing_changes_cost_nothing() {
    let bytes = |keys: &str| {
        let mut playback = play(&(figure(keys) + SKIRT));
        advance(&mut playback, 0.1);
        playback.scene().cloths()[0].shape.mesh().morphs.len()
    };
    assert_eq!((bytes(""), bytes("morphs = { Stout = 0.1 }")), (0, 41 * 13));
    refused(
        Scene::parse(&figure("morphs = { Stuot = 1 }"), "s.toml".as_ref()),
        "s.toml:4: the character has no morph target `Stuot`; did you mean `Stout`?",
    );
}
