//! Reading meshes and motion.

use drapery::formats::{MeshFile, Rig as Skeleton};

use crate::rig::*;

const OBJ: &str = include_str!("../fixtures/quads.obj");
const BVH: &str = include_str!("../fixtures/arm.bvh");

#[test]
fn an_obj_keeps_its_vertex_order_however_it_was_saved() {
    let folder = Folder::new();
    let clean = MeshFile::open(&folder.write("a.obj", OBJ)).unwrap();
    assert_eq!(
        (clean.vertex_count, clean.mesh.positions.len(), clean.original(6), clean.group_names()),
        (6, 7, 1, vec!["first", "second one"])
    );
    let utf16: Vec<u8> = format!("\u{feff}{OBJ}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{}", OBJ.replace('\n', " \r\n\r\n")).into_bytes(),
        OBJ.replace('\n', " # note\r").replace("v 1 ", "\tv\t1\t").into_bytes(),
        OBJ.replace("f 2/2 5/1 6/1", "f -5/-1 \\\n -2/-2 -1/1").into_bytes(),
        format!("mtllib gone.mtl\nstray words\n{OBJ}").into_bytes(),
        utf16,
    ];
    variants
        .iter()
        .for_each(|text| assert_eq!(MeshFile::open(&folder.write("ä b.OBJ", text)).unwrap().mesh, clean.mesh));
    let part = clean.select(&["second one"]).unwrap();
    assert_eq!((part.vertex_count, part.mesh.triangles(), part.original(3)), (3, vec![[3, 1, 2]], 0));
}

#[test]
fn a_broken_obj_is_refused_with_its_line() {
    let folder = Folder::new();
    let cases = [
        ("v 1 nan 0", "a.obj:13: `nan` is not a finite"),
        ("v 1,5 0 0", "with a point"),
        ("v 1 2", "needs 3"),
        ("f 1 2 7", ":13: the face names vertex 7"),
        ("f 0 1 2", "numbered from 1"),
    ];
    cases
        .into_iter()
        .for_each(|(line, words)| refused(MeshFile::open(&folder.write("a.obj", format!("{OBJ}{line}\n"))), words));
    refused(MeshFile::open(&folder.write("a.obj", "")), "empty");
}

#[test]
fn bvh_rotations_apply_in_the_order_listed() {
    let folder = Folder::new();
    let rig = Skeleton::open_bvh(&folder.write("a.bvh", BVH.replace('\n', "\r\n"))).unwrap();
    assert_eq!((rig.joint_names(), rig.clips()), (vec!["Hips", "Left Arm"], vec![("a", 0.5)]));
    under("error", rig.pose(Some(0), 0.5)[1].w_axis.truncate().distance(vec3(1.0, 2.0, 4.0)), 1e-5);
    refused(
        Skeleton::open_bvh(&folder.write("a.bvh", BVH.replace("Frames: 2", "Frames: 999999999"))),
        ":18: the header promises",
    );
    assert!((0..BVH.len() - 2).all(|length| Skeleton::open_bvh(&folder.write("a.bvh", &BVH[..length])).is_err()));
}

#[test]
fn a_damaged_gltf_is_refused_and_never_panics() {
    let (folder, text) = (Folder::new(), std::fs::read_to_string(fixture("two-primitives.gltf")).unwrap());
    refused(
        MeshFile::open(
            &folder.write("a.gltf", text.replacen('{', r#"{"extensionsRequired":["KHR_gaussian_splatting"],"#, 1)),
        ),
        "KHR_gaussian_splatting",
    );
    refused(MeshFile::open(&folder.write("a.glb", b"glTF\x02\0\0\0\x01\0\0\0")), "as long as its header");
    let digits: Vec<usize> =
        text[..text.find("base64").unwrap()].match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
    let damaged = digits
        .iter()
        .flat_map(|&at| ["0", "77", "4000000000"].map(|digit| [&text[..at], digit, &text[at + 1..]].concat()));
    assert!(damaged.filter(|text| MeshFile::open(&folder.write("a.gltf", text)).is_err()).count() > 100);
}
