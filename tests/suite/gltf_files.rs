//! glTF files that the specification allows, and damaged ones.

use drapery::formats::MeshFile;
use serde_json::{Value, json};

use crate::rig::*;

fn open(name: &str) -> MeshFile {
    MeshFile::open(&fixture(name)).unwrap_or_else(|error| panic!("{error}"))
}

fn json_of(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

fn changed(name: &str, change: impl FnOnce(&mut Value)) -> Result<MeshFile, formats::FileError> {
    let mut json = json_of(name);
    change(&mut json);
    MeshFile::open(&Folder::new().write("a.gltf", json.to_string()))
}

#[test]
fn what_the_specification_allows_reads_as_its_plain_twin() {
    let plain = open("specs/plain.gltf").mesh;
    let cases = [
        ("own-attribute.gltf", ""),
        ("no-position.gltf", ""),
        ("empty-scene.gltf", ""),
        ("two-scenes.gltf", ""),
        ("channel-no-node.gltf", ""),
        ("animation-pointer.gltf", ""),
        ("count-as-decimal.gltf", ""),
        ("unknown-chunk.glb", ""),
        ("panic-image-no-mime.gltf", ""),
        ("no-buffer-view.gltf", ""),
        ("unlit-required.gltf", "KHR_materials_unlit is not read"),
        ("texture-no-source.gltf", "texture 0 is left out"),
        ("panic-image-no-source.gltf", "texture 0 is left out"),
        ("panic-uri-latin1.gltf", "texture 0 is left out"),
    ];
    for (name, warning) in cases {
        let MeshFile { mesh, warnings, .. } = open(&format!("specs/{name}"));
        assert_eq!((&mesh.positions, &mesh.faces), (&plain.positions, &plain.faces), "{name}");
        assert!(
            warnings.concat().contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{name}: {warnings:?}"
        );
    }
    assert_eq!(open("inputs/utf-16.gltf").mesh, open("inputs/extras.gltf").mesh);
    for extras in [json!(1), json!([]), json!(null)] {
        assert_eq!(changed("specs/plain.gltf", |json| json["meshes"][0]["extras"] = extras).unwrap().mesh, plain);
    }
}

#[test]
fn compressed_meshes_have_the_faces_of_their_plain_twin() {
    let centres = |name: &str| {
        let MeshFile { mesh, warnings, .. } = open(name);
        assert!(warnings.is_empty(), "{warnings:?}");
        Vec::from_iter(corners(&mesh, &mesh.positions).iter().map(|own| centre(own)))
    };
    for name in ["specs/draco.gltf", "specs/meshopt.gltf"] {
        let (own, plain) = (centres(name), centres("specs/plain.gltf"));
        assert_eq!(own.len(), plain.len());
        under(name, largest(plain.iter().map(|at| smallest(own.iter().map(|own| own.distance(*at))))), 2e-4);
    }
    let huge =
        |json: &mut Value| json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = json!(1 << 30);
    refused(changed("specs/meshopt.gltf", huge), "limit of 1 GiB");
    refused(changed("specs/draco.gltf", |json| json["bufferViews"][0]["byteLength"] = json!(20)), "Draco's mesh 0");
}

#[test]
fn what_cannot_be_read_is_named() {
    refused(MeshFile::open(&fixture("inputs/version-1.gltf")), "is glTF 1.0");
    refused(MeshFile::open(&Folder::new().write("a.glb", b"glTF\x01\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0")), "is glTF 1.0");
    refused(changed("specs/plain.gltf", |json| json["buffers"][0]["uri"] = json!("pliss%E9.bin")), "not UTF-8");
    refused(changed("specs/plain.gltf", |json| json["accessors"][1]["count"] = json!(2.5)), "accessors[1].count");
    let instancing = json!(["EXT_mesh_gpu_instancing"]);
    refused(
        changed("specs/plain.gltf", |json| json["extensionsRequired"] = instancing),
        "needs the extension EXT_mesh_gpu",
    );
}

#[test]
fn no_value_in_any_place_makes_the_reader_panic() {
    fn pointers(json: &Value, at: String) -> Vec<String> {
        let entries = json.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
        let items = json.as_array().into_iter().flatten().enumerate().map(|(index, value)| (index.to_string(), value));
        entries
            .chain(items)
            .flat_map(|(key, value)| pointers(value, format!("{at}/{key}")))
            .chain([at.clone()])
            .collect()
    }
    let (folder, mut refusals) = (Folder::new(), 0);
    let names = ["animation-pointer", "draco", "meshopt", "morph-weight", "panic-image-no-mime", "two-scenes"]
        .map(|own| format!("specs/{own}.gltf"));
    for json in names.iter().map(String::as_str).chain(["snapshot-1/tails.gltf"]).map(json_of) {
        for pointer in pointers(&json, String::new()) {
            for value in [json!(null), json!(0), json!(7), json!(4e9), json!(1e39), json!("x"), json!([]), json!({})] {
                let mut json = json.clone();
                *json.pointer_mut(&pointer).unwrap() = value;
                refusals += usize::from(MeshFile::open(&folder.write("a.gltf", json.to_string())).is_err());
            }
        }
    }
    assert!(refusals > 1000, "{refusals}");
}

#[test]
fn a_node_is_found_by_its_parents_name_or_outside_the_scene() {
    assert_eq!(Scene::open(&fixture("scenes/named-parent.toml")).unwrap().cloths()[0].file.vertex_count, 4);
    let file = changed("scenes/named-parent.gltf", |json| {
        json["nodes"] = json!([
            { "name": "Outfit", "children": [1] },
            { "name": "Cape", "children": [2, 3] },
            { "mesh": 0 },
            { "name": "Clasp", "mesh": 0, "translation": [1, 0, 0] },
        ])
    });
    let count = |name: &str| file.as_ref().unwrap().select(&[name]).unwrap().vertex_count;
    assert_eq!(["Outfit", "Cape", "Clasp", "node2"].map(count), [8, 4, 4, 4]);

    let other = open("specs/two-scenes.gltf").select(&["Other"]).unwrap();
    assert_eq!((other.vertex_count, other.mesh.positions[0].x), (9, 2.5));
    assert_eq!(
        changed("specs/two-scenes.gltf", |json| json["scene"] = json!(1)).unwrap().mesh.positions,
        other.mesh.positions
    );

    let character = format!("[[character]]\nname = 'c'\nfile = '{}'\n", fixture("scenes/named-parent.gltf").display());
    let keys = "hide = 'Cape'\n[[collider]]\nshape = 'sphere'\nradius = 1\ncharacter = 'c'\njoint = 'Cape'";
    Scene::parse(&(character + keys), "s.toml".as_ref()).unwrap();
}

#[test]
fn a_mesh_rests_where_its_weights_and_a_scale_of_zero_put_it() {
    let heights = |file: &MeshFile| file.mesh.positions.iter().map(|at| at.y).collect::<Vec<_>>();
    assert_eq!(heights(&open("specs/morph-weight.gltf")), [1.5; 9]);
    assert_eq!(
        heights(&changed("specs/morph-weight.gltf", |json| json["nodes"][0]["weights"] = json!([0.5])).unwrap()),
        [1.25; 9]
    );
    let flattened = open("specs/flattened.gltf");
    assert_eq!(heights(&flattened), [2.0; 9]);
    assert_eq!(
        flattened.rig.pose(None, 0.0)[0].transform_point3(flattened.mesh.positions[0]),
        flattened.mesh.positions[0]
    );

    let matrix = Mat4::from_scale_rotation_translation(vec3(1.0, 0.0, 2.0), Quat::from_rotation_x(0.7), Vec3::Y);
    let turned =
        changed("specs/plain.gltf", |json| json["nodes"][0]["matrix"] = json!(matrix.to_cols_array())).unwrap();
    let expected: Vec<_> =
        open("specs/plain.gltf").mesh.positions.iter().map(|&at| matrix.transform_point3(at)).collect();
    under("error under a flat matrix, m", farthest(&turned.mesh.positions, &expected), 1e-5);
}

#[test]
fn a_pointer_at_a_node_moves_it() {
    let file = changed("specs/channel-no-node.gltf", |json| {
        let pointer = json!({ "KHR_animation_pointer": { "pointer": "/nodes/0/translation" } });
        json["animations"][0]["channels"][0]["target"] = json!({ "path": "pointer", "extensions": pointer });
    });
    assert_eq!(file.unwrap().rig.clips(), [("", 1.0)]);
}

#[test]
fn the_gravity_of_vrm_0_is_in_unitys_axes() {
    let file = open("specs/gravity-z.vrm");
    assert!(file.bones.vrm[0].bones.iter().all(|bone| bone.gravity == Vec3::NEG_Z));
}
