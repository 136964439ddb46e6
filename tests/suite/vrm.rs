//! VRM's spring bones, against the specification's rule on the CPU.

use drapery::formats::MeshFile;
use serde_json::{Value, json};

use crate::bones::Puppet;
use crate::rig::*;

const BONES: usize = 4;
const OFFSET: Vec3 = vec3(0.02, -0.1, 0.0);
const SPHERE: Vec3 = vec3(0.18, -0.3, 0.02);

/// Node 0 is a body with a chain and a sphere on it; each joint is turned at rest.
fn document(center: bool) -> Value {
    let node = |index: usize| {
        let children: Vec<usize> = (index + 1..=BONES + 1).take(1).collect();
        let (translation, rotation) = if index == 0 { (Vec3::ZERO, Quat::IDENTITY) } else { (OFFSET, rest_turn()) };
        json!({ "name": format!("n{index}"), "translation": translation.to_array(), "rotation": rotation.to_array(), "children": children })
    };
    let joint =
        |node| json!({ "node": node, "stiffness": 0.8, "dragForce": 0.3, "gravityPower": 0.2, "hitRadius": 0.02 });
    let mut nodes: Vec<Value> = (0..BONES + 2).map(node).collect();
    nodes[0]["mesh"] = json!(0);
    json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["VRMC_springBone"],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "a.bin", "byteLength": 36 }],
        "extensions": { "VRMC_springBone": {
            "colliders": [{ "node": 0, "shape": { "sphere": { "offset": SPHERE.to_array(), "radius": 0.05 } } }],
            "colliderGroups": [{ "colliders": [0] }],
            "springs": [{ "joints": (1..BONES + 2).map(joint).collect::<Vec<_>>(), "colliderGroups": [0], "center": center.then_some(0) }],
        } },
    })
}

fn rest_turn() -> Quat {
    Quat::from_rotation_y(0.6)
}

fn load(document: &Value) -> Result<MeshFile, formats::FileError> {
    let folder = Folder::new();
    folder.write("a.bin", bytemuck::cast_slice(&[Vec3::ZERO, Vec3::X, Vec3::Y]));
    MeshFile::open(&folder.write("a.gltf", document.to_string()))
}

fn body(time: f32) -> Mat4 {
    let sway = 1.0 - (5.0 * time).cos();
    Mat4::from_rotation_translation(Quat::from_rotation_z(0.3 * sway), vec3(-0.25 * sway, 0.0, 0.1 * sway * sway))
}

/// The direction of each bone after each tick, as the specification's pseudocode has it.
fn reference(ticks: usize, center: bool) -> Vec<Vec<Vec3>> {
    let local = Mat4::from_rotation_translation(rest_turn(), OFFSET);
    let rest_tails = (1..=BONES).scan(local, |matrix, _| {
        *matrix *= local;
        Some([matrix.w_axis.truncate(); 2])
    });
    let mut tails: Vec<[Vec3; 2]> = rest_tails.collect();
    let tick = |tick: usize| {
        let root = body(tick as f32 * FRAME);
        let (space, mut parent) = (if center { root } else { Mat4::IDENTITY }, root);
        let bone = |[before, now]: &mut [Vec3; 2]| {
            let (unturned, [was, is]) = (parent * local, [*before, *now].map(|at| space.transform_point3(at)));
            let head = unturned.w_axis.truncate();
            let fit = |at: Vec3| head + (at - head).normalize() * OFFSET.length();
            let mut next = fit(is
                + (is - was) * 0.7
                + (unturned.transform_vector3(OFFSET.normalize()) * 0.8 + Vec3::NEG_Y * 0.2) * FRAME);
            let away = next - root.transform_point3(SPHERE);
            if away.length() < 0.07 {
                next = fit(next + away.normalize() * (0.07 - away.length()));
            }
            (*before, *now) = (*now, space.inverse().transform_point3(next));
            parent = unturned
                * Mat4::from_quat(Quat::from_rotation_arc(
                    OFFSET.normalize(),
                    unturned.inverse().transform_point3(next).normalize(),
                ));
            next - head
        };
        tails.iter_mut().map(bone).collect()
    };
    (1..=ticks).map(tick).collect()
}

#[test]
fn a_chain_follows_the_specification_at_any_frame_rate() {
    for center in [false, true] {
        let (file, expected) = (load(&document(center)).unwrap(), reference(120, center));
        assert_eq!(file.warnings, [""; 0]);
        let joint = |node: usize| file.rig.joint_names().iter().position(|name| *name == format!("n{node}")).unwrap();
        for (fps, limit) in [(60, 2.0), (30, 5.0), (144, 5.0)] {
            let (mut puppet, mut worst) = (Puppet::bare(Rig::new(), file.bones.clone()), 0f32);
            for frame in 1..=2 * fps {
                puppet.pose(body(frame as f32 / fps as f32));
                let now = puppet.step(1.0 / fps as f32);
                for (bone, way) in
                    expected[(frame * 60 / fps).max(1) - 1].iter().enumerate().filter(|_| frame * 60 % fps == 0)
                {
                    worst =
                        largest([worst, way.angle_between(now[joint(bone + 2)] - now[joint(bone + 1)]).to_degrees()]);
                }
            }
            under(&format!("error at {fps} fps, degrees"), worst, limit);
        }
        over(
            "swing, degrees",
            largest(expected.iter().map(|tick| tick[3].angle_between(expected[0][3]).to_degrees())),
            20.0,
        );
    }
}

#[test]
fn broken_springs_are_skipped_or_refused() {
    let spoiled = |pointer: &str, value: Value| {
        let mut document = document(false);
        *document.pointer_mut(pointer).unwrap() = value;
        load(&document)
    };
    let missing = spoiled("/extensions/VRMC_springBone/springs/0/joints/2/node", json!(-1)).unwrap();
    assert!(missing.warnings[0].contains("node -1, which is not there") && missing.bones.vrm[0].bones.len() == 3);
    refused(
        spoiled("/extensions/VRMC_springBone/springs/0/joints/3/node", json!(1)),
        "from `n3` to `n1`, which is not below it",
    );
    refused(spoiled("/nodes/5/children", json!([1])), "its own ancestor");
}

#[test]
fn a_chain_with_a_bone_of_no_length_keeps_its_lengths_and_swings() {
    let mut document = document(false);
    document["nodes"][3]["translation"] = json!([0, 0, 0]);
    let mut puppet = Puppet::bare(Rig::new(), load(&document).unwrap().bones);
    let (joints, mut swings) = (puppet.bones.joints.clone(), Vec::new());
    for pose in (1..=60).map(|frame| body(frame as f32 * FRAME)) {
        puppet.pose(pose);
        let now = puppet.step(FRAME);
        let errors = joints.iter().zip(&now).filter_map(|(joint, at)| {
            let parent = usize::from(joint.parent?);
            Some((at.distance(now[parent]) - joint.origin.distance(joints[parent].origin)).abs())
        });
        assert!(largest(errors) < 1e-5);
        let rigid: Vec<Vec3> = joints.iter().map(|joint| pose.transform_point3(joint.origin)).collect();
        swings.push(farthest(&now, &rigid));
    }
    over("swing, m", largest(swings), 0.05);
}

fn vertices(playback: &mut Playback, seconds: f64) -> Vec<Vec3> {
    GPU.submit(|encoder| playback.advance(encoder, seconds, None).unwrap());
    playback.posed_vertices(0).map_or_else(
        || {
            let id = playback.handle(0).unwrap();
            positions(&read(&GPU, playback.solver_mut(), id))
        },
        |vertices| positions(&vertices),
    )
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn real_avatars_keep_their_pose_at_rest_and_swing_as_they_walk() {
    for name in ["Godette_vrm0.vrm", "sphere-collider.gltf"] {
        let path = sample(&format!("vrm/{name}"));
        let mut file = MeshFile::open(&path).unwrap();
        file.bones.vrm.iter_mut().for_each(|spring| spring.colliders.clear());
        let mut puppet = Puppet::new(Rig::new(), &file.mesh, file.bones.clone(), |_| {});
        puppet.rig.run(40);
        under("movement at rest, m", farthest(&puppet.rig.positions(puppet.cloth), &file.mesh.positions), 1e-4);

        let motions = match name.ends_with("vrm") {
            true => ["cmu_12_01_walk", "cmu_131_03_hop"]
                .map(|clip| format!("animation = {:?}", sample(&format!("motion/{clip}.bvh"))))
                .to_vec(),
            false => vec!["keys = [{ time = 0.1 }, { time = 0.5, translate = [1, 0, 0] }]".into()],
        };
        for motion in motions {
            let [mut sprung, mut stiff] =
                [true, false].map(|on| play(&format!("[[character]]\nfile = {path:?}\n{motion}\nvrm_springs = {on}")));
            let swing = largest((0..30).map(|_| farthest(&vertices(&mut sprung, 0.1), &vertices(&mut stiff, 0.1))));
            over("swing, m", swing, 0.01);
            under("swing, m", swing, if name.ends_with("vrm") { 0.4 } else { 2.0 });
        }
    }
}
