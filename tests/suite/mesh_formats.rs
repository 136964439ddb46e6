//! FBX, PLY and STL files, as people save them and damaged. `tests/readers` has those that other programs write.

use drapery::formats::{FileError, MeshFile};

use crate::rig::*;

fn text_of(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn open(name: &str, contents: impl AsRef<[u8]>) -> Result<MeshFile, FileError> {
    MeshFile::open(&Folder::new().write(name, contents))
}

fn binary_ply(order: &str, encode: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let text = text_of("pair.ply").replace("ascii", order).replace("double", "float");
    let (header, body) = text.split_once("end_header\n").unwrap();
    let mut bytes = format!("{header}end_header\n").into_bytes();
    for (row, line) in body.lines().enumerate() {
        for (column, word) in line.split(' ').enumerate() {
            match (row, column) {
                (0..5, 0..3 | 6) => bytes.extend(encode(word.parse::<f32>().unwrap().to_bits())),
                (5, 1..=4) | (6, 1..=3) => bytes.extend(encode(word.parse().unwrap())),
                _ => bytes.push(word.parse().unwrap()),
            }
        }
    }
    bytes
}

/// Its title starts as a text file does.
fn binary_stl(mesh: &Mesh) -> Vec<u8> {
    let mut bytes = [format!("{:80}", "solid part\n").as_bytes(), &(mesh.faces.len() as u32).to_le_bytes()].concat();
    for triangle in corners(mesh, &mesh.positions) {
        bytes.extend([bytemuck::bytes_of(&Vec3::NAN), bytemuck::bytes_of(&triangle), &[0; 2]].concat());
    }
    bytes
}

#[test]
fn a_ply_has_its_polygons_colours_and_attributes_in_any_encoding() {
    let file = open("a.ply", text_of("pair.ply")).unwrap();
    assert_eq!(file.mesh.faces, [Face::Quad([0, 1, 2, 3]), Face::Triangle([1, 4, 2])]);
    assert_eq!(
        (file.mesh.positions[4], file.colors[2].z, file.attribute_names()),
        (vec3(2.0, 0.5, 0.0), 0.2, vec!["hem"])
    );
    for bytes in
        [binary_ply("binary_little_endian", u32::to_le_bytes), binary_ply("binary_big_endian", u32::to_be_bytes)]
    {
        let binary = open("a.PLY", bytes).unwrap();
        assert_eq!((binary.mesh, binary.colors), (file.mesh.clone(), file.colors.clone()));
    }
}

#[test]
fn an_stl_is_welded_and_its_solids_are_groups() {
    let file = open("a.stl", text_of("pair.stl")).unwrap();
    assert_eq!(file.mesh.faces, [[0, 1, 2], [0, 2, 3]].map(Face::Triangle));
    assert_eq!((file.mesh.positions[3], file.group_names()), (Vec3::Y, vec!["front", "back"]));
    assert_eq!(open("a.stl", binary_stl(&file.mesh)).unwrap().mesh, file.mesh);
    let odd = text_of("pair.stl").replace(" front", "").replace("normal 0 0 1", "normal nan nan nan").to_uppercase();
    assert_eq!(open("a.stl", odd).unwrap().mesh, file.mesh);
}

#[test]
fn an_fbx_comes_in_metres_with_y_up_and_plays_its_take() {
    let file = MeshFile::open(&fixture("arm.fbx")).unwrap();
    assert_eq!((file.group_names(), file.material_names()), (vec!["Ärmel"], vec!["Wool"]));
    assert_eq!((file.rig.clips(), file.rig.morph_names()), (vec![("Rig|Bend", 1.0)], vec!["Bulge"]));
    assert_eq!((file.vertex_count, file.select(&["Hidden"]).unwrap().vertex_count), (6, 3));
    under("error at rest, m", file.mesh.positions[5].distance(vec3(1.0, 1.0, -0.1)), 1e-6);

    let folder = Folder::new();
    folder.write("a.fbx", text_of("arm.fbx"));
    // The same skeleton under another namespace, and twice the size.
    folder.write(
        "clip.fbx",
        text_of("arm.fbx").replace("rig:", "other:").replace(r#""Number", "",1"#, r#""Number", "",2"#),
    );
    for animation in ["Bend", "clip.fbx"] {
        folder
            .write("s.toml", format!("fps = 2\nframes = 1\n[[character]]\nfile = 'a.fbx'\nanimation = '{animation}'"));
        folder.succeed("bake s.toml -o a.npy");
        let (halfway, reach) = (&folder.npy("a.npy", 6)[1], 0.5 * 0.5f32.sqrt());
        under("error of the tip, m", halfway[4].distance(vec3(0.5 + reach, 1.0 - reach, 0.0)), 1e-5);
        under("error of the bulge, m", halfway[1].distance(vec3(0.0, 1.1, -0.1)), 1e-5);
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    for name in ["pair.ply", "pair.stl", "arm.fbx"] {
        let (text, clean) = (text_of(name), MeshFile::open(&fixture(name)).unwrap().mesh);
        let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let legacy = text.replace("quad", "\0").replace("back", "\0").replace("Wool", "\0");
        let legacy = legacy.bytes().map(|byte| if byte == 0 { 0xe9 } else { byte }).collect();
        let edits = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \n\n"),
            format!("\u{feff}{}", text.trim()),
        ];
        for (variant, bytes) in edits.map(String::into_bytes).into_iter().chain([utf_16, legacy]).enumerate() {
            assert_eq!(open(name, bytes).map(|file| file.mesh).as_ref(), Ok(&clean), "{name}, variant {variant}");
        }
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let cases = [
        ("pair.ply", "3 1 4 2", "3 1 9 2", "face 1 names vertex 9, but the file has 5"),
        ("pair.ply", "2 0.5 0", "2 0,5 0", "pair.ply:20: is not valid PLY"),
        ("pair.ply", "vertex 5", "vertex 99999999999", "passes the limit"),
        ("pair.ply", "vertex 5", "vertex 5000", "not as long as its header says"),
        ("pair.ply", "face 2", "face 0", "is a point cloud"),
        ("pair.stl", "0 1.0e+000 0", "0 1", "pair.stl:11: a facet is cut short"),
        ("pair.stl", "solid", "", "no triangle"),
        ("arm.fbx", "a: 0,2,3,-2", "a: 0,2,9,-2", "is not valid FBX"),
    ];
    for (name, old, new, words) in cases {
        refused(open(name, text_of(name).replace(old, new)), words);
    }
}

#[test]
fn no_damage_to_a_file_panics() {
    let stl = binary_stl(&MeshFile::open(&fixture("pair.stl")).unwrap().mesh);
    let binary = [("a.ply", binary_ply("binary_big_endian", u32::to_be_bytes)), ("a.stl", stl)];
    let texts = ["pair.ply", "pair.stl", "arm.fbx"].map(|name| (name, text_of(name).into_bytes()));
    let (folder, mut random, mut read) = (Folder::new(), fastrand::Rng::with_seed(1), 0);
    for (name, clean) in binary.into_iter().chain(texts) {
        for _ in 0..sized(400, 20_000) {
            let (mut bytes, at) = (clean.clone(), random.usize(..clean.len()));
            match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                2 => bytes[at] = b"0123456789-,e"[random.usize(..13)],
                _ => _ = bytes.splice(at..at, *b"99999999"),
            }
            let Ok(file) = MeshFile::open(&folder.write(name, bytes)) else { continue };
            assert!(file.mesh.positions.iter().all(|at| at.is_finite()));
            assert_eq!(file.rig.pose(Some(0), 0.5).len(), file.rig.joint_names().len());
            read += 1;
        }
    }
    assert!(read > 100);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_clip_of_another_skeleton_is_retargeted() {
    let (man, avatar) = (sample("characters/AnimationLibrary_Godot_Standard.gltf"), sample("vrm/Godette_vrm0.vrm"));
    let scene = |clip: &str| {
        format!("[[character]]\nfile = {avatar:?}\nvrm_springs = false\nanimation = {{ file = {man:?}{clip} }}")
    };
    refused(Scene::parse(&scene(""), "s.toml".as_ref()), "clips, so say which");
    let height = |clip: &str| {
        let playback = play(&scene(&format!(", clip = '{clip}'")));
        let heights = || playback.posed_vertices(0).unwrap().into_iter().map(|vertex| vertex.position.y);
        under("its soles from the ground, m", smallest(heights()).abs(), 0.05);
        largest(heights())
    };
    under("height when crouching over that when standing", height("Crouch_Idle_Loop") / height("Idle_Loop"), 0.85);
}
