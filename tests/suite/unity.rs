//! Unity's numbers and files.

use drapery::scene::import_unity;

use crate::rig::*;

#[test]
fn unitys_damping_and_stiffness_remove_their_share_in_a_tenth_of_a_second() {
    let mut unity = UnityCloth::default();
    (unity.use_gravity, unity.damping, unity.solver_frequency) = (false, 0.3, 1200.0);
    let mut rig = Rig::new();
    let cloth = rig.add(&loose(1.0, 3), |desc| {
        desc.params = ClothParams::from_unity(&unity).unwrap();
        desc.params.initial_velocity = Vec3::X;
    });
    let xs: Vec<f32> = (0..2).map(|_| (rig.step(0.1), centre(&rig.positions(cloth)).x).1).collect();
    under("error of the speed kept", ((xs[1] - xs[0]) / xs[0] - 0.7).abs(), 1e-3);

    // With no velocity left over, the free corner of a triangle closes half the gap along each of two square links.
    let triangle = Mesh::new(vec![Vec3::X, Vec3::Z, Vec3::ZERO], vec![Face::Triangle([0, 1, 2])]);
    (unity.stretching_stiffness, unity.use_tethers) = (0.5, false);
    let cloth = rig.add(&cook(&triangle, [0, 1]), |desc| {
        desc.params = ClothParams::from_unity(&unity).unwrap();
        desc.params.damping = 1e6;
    });
    rig.solver.set_pin_target(cloth, 0, Some(Vec3::X * 1.01)).unwrap();
    rig.step(1e-3);
    rig.step(0.1);
    under("error of the gap closed", (rig.positions(cloth)[2].x / 0.01 - 0.5).abs(), 0.02);
}

#[test]
fn a_prefab_imports_with_its_mesh_colliders_and_awkward_name() {
    let folder = Folder::new();
    let mesh = folder.write("flag.obj", "v 0 0 0\nv 1 0 0\nv 1 -1 0\nv 0 -1 0\nf 1 2 3 4\n");
    let (prefab, output) = (fixture("flag.prefab"), folder.path("flag.toml"));
    refused(import_unity(&prefab, None, &output), "--mesh");
    let (scene, warnings) = import_unity(&prefab, Some(&mesh), &output).unwrap();
    assert!(warnings.iter().any(|warning| warning.contains("self-collision")), "{warnings:?}");
    scene.save(&output).unwrap();
    let mut playback = Playback::new(Scene::open(&output).unwrap(), &GPU.device, &GPU.queue).unwrap();
    let cloth = playback.scene().cloths()[0].clone();
    assert_eq!(
        (
            &*cloth.name,
            &cloth.shape.maps().max_distance.iter().map(|distance| (distance * 1e4).round() / 1e4).collect::<Vec<_>>()
                [..]
        ),
        ("Flag \"A\" = [1]", &[0.0, 0.0, 0.5, f32::INFINITY][..])
    );
    // In Unity it stands at (1, 2, 3), twice its size, a quarter turn about Y. The OBJ's +x is Unity's −x.
    under("error, m", advance(&mut playback, 0.0)[1].distance(vec3(-1.0, 2.0, 5.0)), 1e-5);
    let shapes: Vec<Shape> = playback.world_colliders().into_iter().map(|collider| collider.0).collect();
    assert!(matches!(shapes[..], [Shape::Capsule { a, b, radii: [0.25, 0.25] }] if a.distance(b) == 1.5), "{shapes:?}");
    assert_eq!(playback.solver().params(playback.cloths()[0]).unwrap().acceleration, vec3(-2.0, 0.0, 1.0));
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_real_unity_scene_imports_and_runs() {
    let folder = Folder::new();
    let output = folder.command("import-unity -o cloth.toml").arg(sample("unity/Cloth.unity")).output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("virtual particle weights are not carried over")
    );
    // The file has no gravity; with it and no tethers, the four corners hold and the middle sags.
    folder.write(
        "heavy.toml",
        String::from_utf8(folder.read("cloth.toml"))
            .unwrap()
            .replace("use_gravity = false", "use_gravity = true")
            .replace("use_tethers = true", "use_tethers = false"),
    );
    ["cloth", "heavy"]
        .into_iter()
        .for_each(|name| _ = folder.succeed(&format!("bake {name}.toml -o {name}.npy --frames 60")));
    assert_eq!(folder.npy("cloth.npy", 121).len(), 61);
    let poses = folder.npy("heavy.npy", 121);
    assert!([0, 10, 110, 120].iter().all(|&corner| poses[0][corner] == poses[60][corner]));
    over("sag, m", largest(poses.iter().map(|pose| farthest(&poses[0], pose))), 0.01);
}

/// A game object under `parent`, with these components. Their ids follow its own, after its transform's.
fn game_object(id: u32, name: &str, active: u8, parent: u32, components: &[(&str, String)]) -> String {
    let transform = ("Transform", format!("m_Father: {{fileID: {}}}", if parent == 0 { 0 } else { parent + 1 }));
    let parts = [&transform].into_iter().chain(components).zip(id + 1..).map(|((class, fields), own)| {
        format!("--- !u!4 &{own}\n{class}:\n  m_GameObject: {{fileID: {id}}}\n  {fields}\n")
    });
    format!("--- !u!1 &{id}\nGameObject:\n  m_Name: {name}\n  m_IsActive: {active}\n{}", parts.collect::<String>())
}

fn cloth_on(mesh: u32, particles: usize, fields: &str) -> [(&'static str, String); 2] {
    let coefficients = vec!["{maxDistance: 1}"; particles].join(", ");
    [
        ("SkinnedMeshRenderer", format!("m_Mesh: {{fileID: {mesh}}}")),
        ("Cloth", format!("m_Coefficients: [{coefficients}]\n  {fields}")),
    ]
}

#[test]
fn each_cloth_takes_its_own_mesh_and_a_plane_stays_a_plane() {
    let folder = Folder::new();
    folder.write("three.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write("x=four.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    folder.write("other.obj", "v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n");
    let cloths = [(10, "Plane", 10209, 121), (20, "Cape", 43, 3), (30, "Flag", 44, 4), (40, "Cape", 45, 3)];
    folder.write(
        "a.unity",
        cloths.map(|(id, name, mesh, count)| game_object(id, name, 1, 0, &cloth_on(mesh, count, ""))).concat(),
    );
    let widths = |meshes: &str| {
        folder.succeed(&format!("import-unity a.unity -o a.toml {meshes}"));
        let scene = Scene::open(&folder.path("a.toml")).unwrap();
        std::fs::remove_file(folder.path("a.toml")).unwrap();
        let width = |mesh: &Mesh| (mesh.positions.len(), largest(mesh.positions.iter().map(|at| at.x)) as u32);
        scene.cloths().iter().map(|cloth| width(&cloth.file.mesh)).collect::<Vec<_>>()
    };
    assert_eq!(widths("--mesh three.obj"), [(121, 5), (3, 1), (3, 1)]);
    assert_eq!(widths("--mesh x=four.obj --mesh three.obj --mesh other.obj"), [(121, 5), (3, 1), (4, 1), (3, 2)]);
    assert_eq!(
        widths("--mesh three.obj --mesh Flag=x=four.obj --mesh Cape=other.obj"),
        [(121, 5), (3, 2), (4, 1), (3, 1)]
    );
    let misspelt = folder.run("import-unity a.unity -o a.toml --mesh Flog=three.obj");
    assert!(String::from_utf8_lossy(&misspelt.stderr).contains("did you mean `Flag`?"), "{misspelt:?}");
}

#[test]
fn inactive_cloths_are_paused_inactive_colliders_left_out_and_no_cloth_meets_another() {
    let folder = Folder::new();
    let sphere = |enabled: u8| [("SphereCollider", format!("m_Radius: 1\n  m_Enabled: {enabled}"))];
    let spheres = [112, 122, 132, 142].map(|id| format!("{{first: {{fileID: {id}}}}}")).join(", ");
    let plane = |fields: &str| cloth_on(10209, 0, fields);
    let objects = [
        game_object(10, "Off", 0, 0, &[]),
        game_object(20, "Between", 1, 10, &[]),
        game_object(30, "Live", 1, 0, &plane(&format!("m_SphereColliders: [{spheres}]"))),
        game_object(40, "Inactive", 0, 0, &plane("m_SelfCollisionDistance: 0.1")),
        game_object(50, "Child", 1, 20, &plane("")),
        game_object(60, "Disabled", 1, 0, &plane("m_Enabled: 0")),
        game_object(110, "Ball", 1, 0, &sphere(1)),
        game_object(120, "Disabled ball", 1, 0, &sphere(0)),
        game_object(130, "Inactive ball", 0, 0, &sphere(1)),
        game_object(140, "Child ball", 1, 20, &sphere(1)),
    ];
    let output = folder.path("a.toml");
    let (scene, warnings) = import_unity(&folder.write("a.unity", objects.concat()), None, &output).unwrap();
    assert_eq!(warnings.iter().filter(|warning| warning.contains("ball is disabled or inactive")).count(), 3);
    scene.save(&output).unwrap();
    assert_eq!(String::from_utf8(folder.read("a.toml")).unwrap().matches("collides_with = []").count(), 4);
    let playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
    assert_eq!(playback.world_colliders().len(), 1);
    let params = playback.cloths().iter().map(|&id| playback.solver().params(id).unwrap());
    let (off, particles) = (SelfCollision::Off, SelfCollision::Particles);
    assert_eq!(
        params.map(|params| (params.paused, params.self_collision)).collect::<Vec<_>>(),
        [(false, off), (true, particles), (true, off), (true, off)]
    );
}

fn imported(prefab: &str) -> Result<String, formats::FileError> {
    let folder = Folder::new();
    let (scene, _) = scene::import_unity(&folder.write("a.prefab", prefab), None, &folder.path("s.toml"))?;
    scene.save(&folder.path("s.toml"))?;
    Ok(String::from_utf8(folder.read("s.toml")).unwrap())
}

#[test]
fn a_name_stays_text() {
    let prefab = std::fs::read_to_string(fixture("inputs/name-number.prefab")).unwrap();
    for name in ["01", "2024", "1.50", "true", "null", "Flag * 2 & pole"] {
        assert!(
            imported(&prefab.replace("01\n", &format!("{name}\n"))).unwrap().contains(&format!("name = \"{name}\""))
        );
    }
    refused(imported(&prefab.replace("01\n", "&a b\n  m_Tag: *a\n")), "alias");
}

#[test]
fn a_collider_in_a_prefab_instance_is_placed_if_the_file_can_tell() {
    let prefab = std::fs::read_to_string(fixture("specs/stripped.prefab")).unwrap();
    assert!(imported(&prefab).unwrap().contains("center = [-1.0, 3.0, 2.0]"));
    let below_flag = prefab.replace("m_TransformParent: {fileID: 0}", "m_TransformParent: {fileID: 101}");
    assert!(imported(&below_flag).unwrap().contains("center = [-1.0, 8.0, 2.0]"));

    let other_root = "m_Modifications:\n    - target: {fileID: 7}\n      propertyPath: m_Name\n      value: Root\n";
    for unknown in [prefab.replace("m_LocalPosition.y", "m_Other"), prefab.replace("m_Modifications:\n", other_root)] {
        refused(
            imported(&unknown),
            "SphereCollider 203 is placed by the prefab with guid 11112222333344445555666677778888",
        );
    }
}
