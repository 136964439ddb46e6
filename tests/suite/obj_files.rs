//! OBJ files as programs really write them.

use drapery::formats::{MeshFile, write_png};

use crate::rig::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn open(name: &str) -> MeshFile {
    MeshFile::open(&fixture(name)).unwrap()
}

fn read(text: impl AsRef<[u8]>) -> MeshFile {
    MeshFile::open(&Folder::new().write("a.obj", text)).unwrap()
}

fn pinned(scene: &str) -> Vec<u32> {
    Scene::open(&fixture(scene)).unwrap().cloths()[0].shape.pins().to_vec()
}

#[test]
fn a_legacy_code_page_never_changes_the_geometry() {
    let file = open("inputs/shift-jis.obj");
    assert_eq!((file.vertex_count, file.mesh.faces), (6, vec![Face::Quad([0, 1, 2, 3]), Face::Quad([1, 4, 5, 2])]));

    // Ä and Ö, in Windows-1252 and in UTF-8.
    let [legacy, unicode] = [[&b"\xc4"[..], b"\xd6"], ["Ä".as_bytes(), "Ö".as_bytes()]].map(|[first, second]| {
        let object = |name: &[u8]| [b"o ", name, b"rmel\n", SQUARE.as_bytes(), b"f -4 -3 -2 -1\n"].concat();
        read([object(first), object(second), object(first)].concat())
    });
    assert_eq!((&legacy.mesh, legacy.group_names().len()), (&unicode.mesh, 2));
    refused(Scene::open(&fixture("scenes/windows-names.toml")), "not UTF-8, so save it again as UTF-8");
}

#[test]
fn names_keep_their_hashes_and_match_however_their_accents_are_stored() {
    assert_eq!(open("inputs/hash-names.obj").group_names(), ["Panel#1", "Panel#2"]);
    assert_eq!([pinned("inputs/hash-names.toml"), pinned("inputs/decomposed.toml")], [[0, 1, 2, 3]; 2]);
    let file = read(format!("{SQUARE}o Panel #25 # front\nf 1 2 \\\n3 4#quad\no C:\\parts\\\nf 1 2 4"));
    assert_eq!((file.group_names(), file.mesh.faces.len()), (vec!["Panel #25", "C:\\parts\\"], 2));
}

#[test]
fn colours_may_run_to_1_255_or_65535() {
    let scene = Scene::open(&fixture("inputs/colours-255.toml")).unwrap();
    under("error of the grey row, m", (scene.cloths()[0].shape.maps().max_distance[2] - 0.05).abs(), 3e-4);
    for (written, meant) in [("0.5", 0.5), ("1", 1.0), ("1.25", 1.25), ("51", 0.2), ("13107", 0.2)] {
        let colors = read(format!("v 0 0 0 {written} 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")).colors;
        assert_eq!([colors[0].to_array(), colors[1].to_array()], [[meant, 0.0, 0.0, 1.0], [1.0; 4]]);
    }
}

#[test]
fn a_value_that_is_no_number_is_refused_only_where_it_matters() {
    refused(MeshFile::open(&fixture("inputs/windows-nan.obj")), ":3: `-1.#IND00` is not a finite number");
    let folder = Folder::new();
    write_png(&folder.path("a.png"), &Picture::new([1, 1], vec![[9; 4]]).unwrap()).unwrap();
    let cases = [
        (
            "nan-colour.obj",
            "a colour that is not a number",
            "mass = { color = 'g', range = [1, 2] }",
            "colour of vertex 1",
        ),
        ("nan-uv.obj", "a UV that is not a number", "backstop = { texture = 'a.png' }", "UV of vertex 1"),
        ("nan-uv.obj", "a UV that is not a number", "pattern_scale = 1", "UV of vertex 1"),
    ];
    for (name, warning, key, refusal) in cases {
        folder.write("a.obj", std::fs::read(fixture(&format!("inputs/{name}"))).unwrap());
        let scene = |key| Scene::open(&folder.write("s.toml", format!("[[cloth]]\nmesh = 'a.obj'\n{key}")));
        assert!(scene("").unwrap().warnings().concat().contains(warning));
        refused(scene(key), refusal);
    }
    let file = open("inputs/two-corners.obj");
    assert!(file.mesh.faces.len() == 1 && file.warnings[0].contains("line 5"), "{:?}", file.warnings);
}

/// The triangles' area, with and without their signs.
fn areas(mesh: &Mesh) -> [f32; 2] {
    let areas: Vec<Vec3> = corners(mesh, &mesh.positions).iter().map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect();
    [areas.iter().sum::<Vec3>().length(), areas.iter().map(|area| area.length()).sum()]
}

#[test]
fn a_concave_face_is_split_inside_itself_from_whichever_corner() {
    assert!(areas(&open("scenes/ell.obj").mesh).iter().all(|area| (area - 0.64).abs() < 1e-6));
    let outlines: [(&[[f32; 2]], f32); 2] = [
        (&[[0.0, 0.0], [2.0, 1.0], [0.0, 2.0], [1.0, 1.0]], 1.0),
        (&[[0., 0.], [3., 0.], [3., 2.], [2., 2.], [2., 1.], [1., 1.], [1., 2.], [0., 2.], [0., 1.]], 5.0),
    ];
    for (outline, area) in outlines {
        for first in 0..outline.len() {
            let order = || (0..outline.len()).map(|corner| (first + corner) % outline.len());
            let points: String = outline.iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
            let mesh =
                read(format!("f {}\n{points}", order().map(|at| format!("{} ", at + 1)).collect::<String>())).mesh;
            assert_eq!(areas(&mesh), [area; 2]);
            let Ok(quad) = <[u32; 4]>::try_from(order().map(|at| at as u32).collect::<Vec<_>>()) else { continue };
            let (dart, mut rig) = (Mesh::new(mesh.positions, vec![Face::Quad(quad)]), Rig::new());
            let cloth = rig.add(&cook(&dart, []), |desc| desc.params.model = Model::Links);
            assert!(areas(&dart) == [area; 2] && rig.vertices(cloth).iter().all(|vertex| vertex.normal.z > 0.99));
        }
    }
}

#[test]
fn a_texture_is_read_once_and_only_if_a_face_has_it() {
    struct Counted(std::collections::HashMap<std::path::PathBuf, Vec<u8>>, std::sync::mpsc::Sender<String>);
    impl formats::AssetSource for Counted {
        fn read(&self, path: &std::path::Path) -> std::io::Result<Vec<u8>> {
            self.1.send(path.file_name().unwrap().display().to_string()).unwrap();
            self.0.read(path)
        }
        fn exists(&self, path: &std::path::Path) -> bool {
            self.0.exists(path)
        }
    }
    let folder = Folder::new();
    write_png(&folder.path("a.png"), &Picture::new([1, 1], vec![[9; 4]]).unwrap()).unwrap();
    let library: String =
        (0..70).map(|n| format!("newmtl M #{n}\nmap_Kd {}.png\n", if n < 60 { "a" } else { "b" })).collect();
    let files = [
        ("s.toml", "[[cloth]]\nmesh = 'a.obj'".into()),
        (
            "a.obj",
            format!("mtllib a.mtl\n{SQUARE}usemtl M #1\nf 1 2 3\nmtllib a.mtl\nusemtl M #2\nf 1 3 4").into_bytes(),
        ),
        ("a.mtl", library.into()),
        ("a.png", folder.read("a.png")),
    ];
    let (sender, read) = std::sync::mpsc::channel();
    let source = Counted(files.map(|(name, bytes)| (name.into(), bytes)).into(), sender);
    assert_eq!(Scene::open_from(source, "s.toml".as_ref()).unwrap().warnings(), [""; 0]);
    assert_eq!(read.try_iter().collect::<Vec<_>>(), ["s.toml", "a.obj", "a.mtl", "a.png"]);
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_true_cause() {
    let folder = Folder::new();
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 123\n";
    for name in ["a.obj", "a.glb", "a.msh"] {
        refused(MeshFile::open(&folder.write(name, pointer)), "is a Git LFS pointer");
    }
    refused(
        Scene::open(&fixture("inputs/windows-path.toml")),
        "a backslash starts an escape, so write a path with `/`",
    );
    refused(Scene::open(&folder.write("s.toml", "[[cloth]]\nmesh = \"C:\\Users\\a.obj\"")), "single quotes");
}
