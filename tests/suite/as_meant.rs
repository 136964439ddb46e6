//! A file gives what its author meant: its objects, units, axes and weights.

use drapery::formats::MeshFile;
use serde_json::json;

use crate::mesh_colliders::{add_mesh, globe};
use crate::rig::*;

/// OBJ lines that count back from the last vertex, so that they can follow any others.
pub fn obj(mesh: &Mesh) -> String {
    let vertices = mesh.positions.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    let corner = |&corner: &u32| format!(" {}", i64::from(corner) - mesh.positions.len() as i64);
    let faces = mesh.faces.iter().map(|face| format!("f{}\n", face.corners().iter().map(corner).collect::<String>()));
    vertices.chain(faces).collect()
}

fn scaled(mut mesh: Mesh, scale: f32) -> Mesh {
    mesh.transform(Mat4::from_scale(Vec3::splat(scale)));
    mesh
}

/// A metre square that hangs from y = 0, with its left edge at `x`.
fn curtain(x: f32) -> Mesh {
    Mesh::patch([3; 2], |uv| vec3(x + uv.x, -uv.y, 0.0))
}

/// Half a metre long, from a waist 1 m up.
fn skirt() -> Mesh {
    Mesh::patch([13, 4], |uv| {
        let (sin, cos) = (uv.x * std::f32::consts::TAU).sin_cos();
        vec3(cos, 0.0, sin) * (0.17 + 0.05 * uv.y) + Vec3::Y * (1.0 - 0.5 * uv.y)
    })
}

fn open(folder: &Folder, text: &str) -> Result<Scene, formats::FileError> {
    Scene::open(&folder.write("s.toml", text))
}

#[track_caller]
fn fails(folder: &Folder, arguments: &str, words: &str) {
    let (before, output) = (folder.names(), folder.run(arguments));
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
    assert_eq!(folder.names(), before);
}

#[test]
fn objects_nodes_and_listed_meshes_stay_apart_unless_welded() {
    let folder = Folder::new();
    let [left, right] = [0.0, 1.0].map(|x| obj(&curtain(x)));
    folder.write("left.obj", &left);
    folder.write("right.obj", &right);
    folder.write("objects.obj", format!("o left\n{left}o right\n{right}"));
    folder.write("groups.obj", format!("o both\ng left\n{left}g right\n{right}"));
    folder.write(
        "shared.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nvt 1 1\no a\nf 1/1 2/1 3/1\no b\nf 2/2 4/2 3/2",
    );
    folder.write("t.bin", bytemuck::cast_slice(&[Vec3::ZERO, Vec3::X, Vec3::Y]));
    let mut gltf: serde_json::Value = serde_json::from_str(&triangle_gltf("t.bin")).unwrap();
    gltf["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "translation": [1, 0, 0] }]);
    folder.write("nodes.gltf", gltf.to_string());
    gltf["nodes"] = json!([{ "mesh": 0 }]);
    gltf["meshes"][0]["primitives"] = json!(vec![json!({ "attributes": { "POSITION": 0 } }); 2]);
    folder.write("primitives.gltf", gltf.to_string());
    for (mesh, apart, welded) in [
        ("'objects.obj'", 18, 15),
        ("'objects.obj'\nproxy = 50", 50, 45),
        ("['left.obj', 'right.obj']", 18, 15),
        ("'nodes.gltf'", 6, 5),
        ("'groups.obj'", 15, 15),
        ("'shared.obj'", 4, 4),
        ("'primitives.gltf'", 3, 3),
    ] {
        let scenes = ["", "weld = true"].map(|key| open(&folder, &format!("[[cloth]]\nmesh = {mesh}\n{key}")).unwrap());
        assert_eq!(scenes.each_ref().map(|scene| scene.cloths()[0].shape.particle_count()), [apart, welded], "{mesh}");
        assert_eq!(scenes[0].warnings().concat().contains("`weld = true`"), apart != welded, "{mesh}");
    }
    let mut built = curtain(0.0);
    built.append(&curtain(1.0));
    assert_eq!(cook(&built, []).particle_count(), 15);

    let file = folder.path("objects.obj");
    let mut playback = play(&format!("[[cloth]]\nmesh = {file:?}\npin = {{ group = 'left', top = 0.01 }}"));
    let now = (0..5).map(|_| advance(&mut playback, 0.1)).last().unwrap();
    over("fall of the free curtain, m", smallest(now[9..].iter().map(|at| -at.y)), 1.0);
    under("fall of the pinned one, m", largest(now[..9].iter().map(|at| -at.y)), 1.01);
}

#[test]
fn a_bare_meshs_cache_is_in_its_own_units_and_place() {
    let folder = Folder::new();
    let curtain = scaled(curtain(3.0), 5.0);
    folder.write("curtain.obj", obj(&curtain));
    folder.succeed("bake curtain.obj -o a.npy --frames 2");
    under(
        "error of a sheet",
        largest(folder.npy("a.npy", 9).iter().map(|pose| farthest(pose, &curtain.positions))),
        0.01,
    );
    for name in ["a.obj", "a.glb"] {
        folder.succeed(&format!("bake curtain.obj -o {name} --frames 0"));
        under(name, farthest(&MeshFile::open(&folder.path(name)).unwrap().mesh.positions, &curtain.positions), 1e-4);
    }
    let solid = MeshFile::open(&folder.write("pair.msh", std::fs::read(fixture("pair-2.msh")).unwrap())).unwrap().mesh;
    folder.succeed("bake pair.msh -o b.npy --frames 0");
    under("error of a solid", farthest(&folder.npy("b.npy", solid.positions.len())[0], &solid.positions), 1e-5);
}

#[test]
fn drape_fails_and_writes_nothing_if_any_piece_leaves_the_body() {
    let folder = Folder::new();
    folder.write("body.obj", obj(&globe(Vec3::Y * 0.8, 0.1, 8)));
    let hat = Mesh::patch([5; 2], |uv| vec3(0.1 * uv.x - 0.05, 0.91, 0.1 * uv.y - 0.05));
    folder.write("skirt.obj", obj(&skirt()));
    folder.write("both.obj", obj(&skirt()) + &obj(&hat));
    let drape = |garment: &str| format!("drape {garment} --on body.obj --no-self-collision --frames 30");
    fails(
        &folder,
        &drape("skirt.obj -o d.obj"),
        "it has left the body, so nothing was written; hold it with --pin-top",
    );
    fails(&folder, &drape("both.obj -o d.png"), "1 piece(s) of it have left");
    folder.succeed(&drape("skirt.obj -o d.obj --pin-top 0.03"));
}

#[test]
fn a_run_that_had_to_start_again_fails_and_writes_nothing() {
    let folder = Folder::new();
    // In 15 s it falls past the farthest place that counts as finite.
    let cloth = "[[cloth]]\ngrid = { vertices = [2, 2] }\nfrequency = 20\ndamping = 0\nself_collision = false\ncollides_with = []\n";
    let world = "fps = 0.1\nframes = 2\ngravity = [0, -1e7, 0]\nair_density = 0";
    folder.write("s.toml", format!("{world}\n{cloth}gravity_scale = 0\n{cloth}name = 'stone'\ngravity_scale = 1000"));
    fails(&folder, "bake s.toml -o a.npy --report r.json", "error: stone broke down in frame ");
    fails(&folder, "bake s.toml -o a_##.obj", "error: stone broke down");
    fails(&folder, "render s.toml -o a.png --size 8x8", "error: stone broke down");
}

#[test]
fn a_garment_in_other_units_than_its_wearer_is_refused_with_the_scale_that_fits() {
    let folder = Folder::new();
    let worn = |mesh: Mesh, keys: &str| {
        folder.write("g.obj", obj(&mesh));
        let man = "[[character]]\nname = 'man'\nfile = 'builtin:figure'\ncolliders = 'none'";
        open(&folder, &format!("{man}\n[[cloth]]\nmesh = 'g.obj'\ncharacter = 'man'\n{keys}"))
    };
    for scale in [0.1, 0.0254, 0.01, 0.001, 10.0, 100.0] {
        refused(worn(scaled(skirt(), 1.0 / scale), ""), &format!("set `scale = {scale}`, which makes it 0.50 m"));
        assert_eq!(worn(scaled(skirt(), 1.0 / scale), &format!("scale = {scale}")).unwrap().warnings(), [""; 0]);
    }
    refused(worn(scaled(skirt(), 10.0), "scale = 0.01"), "set `scale = 0.1`");
    worn(scaled(skirt(), 10.0), "check_size = false").unwrap();
    let train = Mesh::patch([3, 9], |uv| vec3(0.6 * uv.x - 0.3, 1.4 - 1.3 * uv.y, -0.15 - 7.0 * uv.y));
    let ribbon = Mesh::patch([2, 3], |uv| vec3(0.02 * uv.x, 1.3 - 0.08 * uv.y, 0.2));
    [train, ribbon].into_iter().for_each(|mesh| assert_eq!(worn(mesh, "").unwrap().warnings(), [""; 0]));

    let mut lying = skirt();
    lying.transform(Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2));
    assert!(worn(lying.clone(), "translate = [0, 1, 0]").unwrap().warnings().concat().contains("Z were up"));
    assert_eq!(worn(lying, "rotate = [-90, 0, 0]").unwrap().warnings(), [""; 0]);

    folder.write("g.obj", obj(&scaled(skirt(), 100.0)));
    folder.write(
        "body.obj",
        obj(&Mesh::patch([9, 9], |uv| {
            let (sin, cos) = (uv.x * std::f32::consts::TAU).sin_cos();
            vec3(0.15 * cos, 1.7 * uv.y, 0.15 * sin)
        })),
    );
    fails(&folder, "drape g.obj --on body.obj -o d.obj --pin-top 0.03", "`--garment-scale 0.01`");
    folder.succeed("drape g.obj --on body.obj -o d.obj --garment-scale 0.01 --frames 0");
}

#[test]
fn a_huge_cloth_or_collider_is_offered_each_unit_with_the_size_that_it_gives() {
    let folder = Folder::new();
    folder.write("big.obj", obj(&scaled(curtain(0.0), 150.0)));
    for table in ["[[cloth]]", "[[cloth]]\ngrid = { vertices = [2, 2] }\n[[collider]]\nshape = 'mesh'"] {
        let warnings = |keys| open(&folder, &format!("{table}\nmesh = 'big.obj'\n{keys}")).unwrap().warnings().concat();
        for offer in ["0.1` for decimetres (15 m)", "0.0254` for inches (3.8 m)", "0.01` for centimetres (1.5 m)"] {
            assert!(warnings("").contains(offer), "{}", warnings(""));
        }
        assert!(["scale = 0.01", "check_size = false"].into_iter().all(|keys| !warnings(keys).contains("scale")));
    }
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn of_real_files_only_the_dress_with_z_up_is_warned_of_and_decimetres_are_named() {
    let files = ["garments", "characters", "patterns", "tets", "vrm"].map(|name| sample(name).read_dir().unwrap());
    let meshes = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    let warned: Vec<_> =
        meshes.filter(|path| MeshFile::open(path).is_ok_and(|file| file.axis_warning().is_some())).collect();
    assert_eq!(warned, [sample("garments/knife_pleat_dress_panels.obj")]);
    let worn = |name: &str| {
        let mesh = sample(&format!("garments/{name}.obj"));
        let man = "[[character]]\nname = 'man'\nfile = 'builtin:figure'";
        open(&Folder::new(), &format!("{man}\n[[cloth]]\nmesh = {mesh:?}\ncharacter = 'man'"))
    };
    for (name, scale) in [("mh_long_skirt", 0.1), ("mh_overalls", 0.1), ("mh_tshirt_and_jeans", 0.1), ("dress", 0.0254)]
    {
        refused(worn(name), &format!("`scale = {scale}`"));
    }
    assert!(worn("knife_pleat_dress_panels").unwrap().warnings().concat().contains("Z were up"));
    for name in ["short_skirt", "sock"] {
        let warnings = worn(name).unwrap().warnings().concat();
        assert!(!warnings.contains("`rotate") && !warnings.contains("`scale"), "{warnings}");
    }
}

/// A triangle on `count` joints, of which the last four are the lightest and rise 0.3 m in a second. Returns the rise.
fn write_heavily_skinned(folder: &Folder, count: usize) -> f32 {
    let weight = |joint: usize| if joint + 4 < count { 10.0 } else { 1.0 } / (10 * count - 36) as f32;
    let (mut bytes, mut accessors, mut views) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |data: &[u8], component: u32, kind: &str, count: usize| {
        views.push(json!({ "buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len() }));
        accessors
            .push(json!({ "bufferView": accessors.len(), "componentType": component, "type": kind, "count": count,
            "min": [0, 0, 0], "max": [1, 1, 0] }));
        bytes.extend(data);
        accessors.len() - 1
    };
    let mut attributes =
        json!({ "POSITION": add(bytemuck::cast_slice(&[Vec3::ZERO, Vec3::X, Vec3::Y]), 5126, "VEC3", 3) });
    for set in 0..count / 4 {
        let joints = [0, 1, 2, 3].map(|slot| 4 * set + slot);
        attributes[format!("JOINTS_{set}")] =
            add([joints.map(|joint| joint as u8); 3].as_flattened(), 5121, "VEC4", 3).into();
        attributes[format!("WEIGHTS_{set}")] =
            add(bytemuck::cast_slice(&[joints.map(weight); 3]), 5126, "VEC4", 3).into();
    }
    let sampler = json!({
        "input": add(bytemuck::cast_slice(&[0f32, 1.0, 9.0]), 5126, "SCALAR", 3),
        "output": add(bytemuck::cast_slice(&[0.0, 0.3, 0.3].map(|y| Vec3::Y * y)), 5126, "VEC3", 3),
    });
    let rises = |node| json!({ "sampler": 0, "target": { "node": node, "path": "translation" } });
    let nodes = (0..count).map(|joint| json!({ "name": format!("j{joint}") })).chain([json!({ "mesh": 0, "skin": 0 })]);
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": Vec::from_iter(nodes),
        "skins": [{ "joints": Vec::from_iter(0..count) }],
        "meshes": [{ "primitives": [{ "attributes": attributes }] }],
        "animations": [{ "samplers": [sampler], "channels": Vec::from_iter((count - 4..count).map(rises)) }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "uri": "a.bin", "byteLength": bytes.len() }],
    });
    folder.write("a.bin", bytes);
    folder.write("a.gltf", document.to_string());
    0.3 * 4.0 * weight(count - 1)
}

#[test]
fn every_weight_of_a_file_moves_its_vertex_on_the_host_and_as_a_garment() {
    let folder = Folder::new();
    let file = folder.path("a.gltf");
    let text = format!(
        "[[character]]\nname = 'a'\nfile = {file:?}\nanimation = 0\ncolliders = 'none'\n\
         [[cloth]]\nmesh = {file:?}\ncharacter = 'a'\npin = [0, 1]"
    );
    for count in [12, 32] {
        let rise = Vec3::Y * write_heavily_skinned(&folder, count);
        let mut playback = play(&text);
        assert_eq!(playback.scene().warnings(), [""; 0]);
        under("error as a garment, m", advance(&mut playback, 1.0)[0].distance(rise), 1e-6);
        under("error on the host, m", playback.posed_vertices(1).unwrap()[0].position.distance(rise), 1e-6);
    }
    write_heavily_skinned(&folder, 36);
    assert!(MeshFile::open(&file).unwrap().warnings.concat().contains("3 vertex(es) have over 32 skin weights"));
}

#[test]
fn every_weight_moves_a_collider_and_a_mesh_on_bones() {
    let weighted = |count: u16| {
        let weights = Influences::new((0..count).map(|joint| (joint, 1.0)));
        let mut mesh = Mesh::grid(Vec2::splat(2.0), [2; 2]);
        mesh.influences = vec![weights; 4];
        mesh
    };
    assert_eq!([32, 33].map(|count| weighted(count).report().unwrap().warnings().len()), [0, 1]);
    let (mesh, mut rig, mut pose) = (weighted(12), Rig::vacuum(), [Mat4::IDENTITY; 12]);
    pose[8..].fill(Mat4::from_translation(Vec3::Y * 0.3));
    let skin = Skin::Skeleton(rig.solver.add_skeleton(&pose).unwrap());
    add_mesh(&mut rig, &mesh, &skin, 0.5);
    let cloth = rig.add(&loose(0.3, 3), |desc| desc.transform = at(0.0, 0.12, 0.0));
    rig.run(15);
    under("error on a collider, m", (centre(&rig.positions(cloth)).y - 0.104).abs(), 1e-3);

    // Joints 12 and 13 swing, and move no vertex.
    let mut bones = Bones::default();
    bones
        .joints
        .extend((0..14).map(|joint| Joint::new((joint == 13).then_some(12), Vec3::NEG_Y * f32::from(joint == 13))));
    bones.chains.push(Chains::new([12]));
    let mut rig = Rig::vacuum();
    let skeleton = rig.solver.add_skeleton(&[&pose[..], &[Mat4::IDENTITY; 2]].concat()).unwrap();
    let drawn = rig.add(&ClothShape::cook_bones(&mesh, &bones).unwrap(), |desc| desc.skin = Skin::Skeleton(skeleton));
    rig.run(1);
    under("error on bones, m", (centre(&rig.positions(drawn)).y - 0.1).abs(), 1e-5);
}
