//! A Unity avatar, with the file of its character.

use crate::rig::*;

/// `fields` are those of its transform, whose id is the next.
fn object(id: u32, name: &str, parent: u32, fields: &str, components: &[(&str, &str)]) -> String {
    let transform = format!("m_Father: {{fileID: {}}}\n  {fields}", if parent == 0 { 0 } else { parent + 1 });
    let parts = [("Transform", &*transform)].into_iter().chain(components.iter().copied()).zip(id + 1..);
    let parts = parts.map(|((class, fields), own)| {
        format!("--- !u!4 &{own}\n{class}:\n  m_GameObject: {{fileID: {id}}}\n  {fields}\n")
    });
    format!("--- !u!1 &{id}\nGameObject:\n  m_Name: {name}\n{}", parts.collect::<String>())
}

/// `arm.fbx` as Unity has it, with x negated and its bones' axes kept. It stands at x = 3, and is twice the size.
fn avatar(bend: Quat) -> String {
    let turn =
        |own: [f32; 4]| format!("m_LocalRotation: {{x: {}, y: {}, z: {}, w: {}}}", own[0], -own[1], -own[2], own[3]);
    let place = |x: f32, y: f32, z: f32| format!("m_LocalPosition: {{x: {}, y: {y}, z: {z}}}", -x);
    let upright = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let coefficients = ["{maxDistance: 0}", "{maxDistance: 0}", "{maxDistance: 0.1}", "{}", "{}", "{}"].join(", ");
    let lists =
        "m_CapsuleColliders: [{fileID: 42}]\n  m_SphereColliders: [{first: {fileID: 22}, second: {fileID: 32}}]";
    let cloth = format!("m_Coefficients: [{coefficients}]\n  {lists}");
    let (sphere, bones) =
        (("SphereCollider", "m_Radius: 0.02"), ("SkinnedMeshRenderer", "m_Bones: [{fileID: 21}, {fileID: 31}]"));
    [
        object(10, "Hero", 0, &format!("{}\n  m_LocalScale: {{x: 2, y: 2, z: 2}}", place(3.0, 0.0, 0.0)), &[]),
        object(20, "rig:Upper", 10, &format!("{}\n  {}", place(0.0, 1.0, 0.0), turn(upright.into())), &[sphere]),
        object(30, "rig:Lower", 20, &format!("{}\n  {}", place(0.5, 0.0, 0.0), turn(bend.into())), &[sphere]),
        object(
            40,
            "Guard",
            30,
            &place(0.25, 0.0, 0.0),
            &[("CapsuleCollider", "m_Radius: 0.05\n  m_Height: 0.3\n  m_Direction: 0")],
        ),
        object(50, "Ärmel", 10, "", &[bones, ("Cloth", &cloth)]),
    ]
    .concat()
}

#[test]
fn an_avatar_wears_its_cloth_and_carries_its_colliders_on_their_joints() {
    for bend in [Quat::IDENTITY, Quat::from_rotation_z(1.0)] {
        let folder = Folder::new();
        folder.write("arm.fbx", std::fs::read(fixture("arm.fbx")).unwrap());
        folder.write("hero.prefab", avatar(bend));
        let output = folder.run("import-unity hero.prefab --mesh arm.fbx -o s.toml");
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("bones"), "{output:?}");
        let text = String::from_utf8(folder.read("s.toml"))
            .unwrap()
            .replace("colliders = ", "animation = 'Bend'\ncolliders = ");
        let scene = Scene::open(&folder.write("s.toml", text)).unwrap();
        assert_eq!(Vec::from_iter(scene.objects().map(|own| own.0)), ["Ärmel", "Hero"]);
        let mut playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
        let cloth = advance(&mut playback, 0.5);
        under("error of a pin that is morphed, m", cloth[1].distance(vec3(3.0, 2.2, -0.2)), 1e-4);

        let ends = |(shape, matrix): (Shape, Mat4)| match shape {
            Shape::Capsule { a, b, radii } => {
                Some(([a, b].map(|end| matrix.transform_point3(end)), radii[0] * matrix.x_axis.length()))
            }
            _ => None,
        };
        let found: Vec<_> = playback.world_colliders().into_iter().filter_map(ends).collect();
        let (elbow, way) = (vec3(4.0, 2.0, 0.0), vec3(1.0, -1.0, 0.0).normalize());
        let expected = [([elbow + way * 0.3, elbow + way * 0.7], 0.1), ([vec3(3.0, 2.0, 0.0), elbow], 0.04)];
        assert_eq!(found.len(), 2);
        for ((ends, radius), (expected_ends, expected_radius)) in found.into_iter().zip(expected) {
            under("error of a collider, m", farthest(&ends, &expected_ends) + (radius - expected_radius).abs(), 1e-4);
        }
    }
}
