//! Tetrahedra from files and from surfaces.

use drapery::formats::MeshFile;

use crate::rig::*;
use crate::solids::volumes;

const POINTS: [[f64; 3]; 5] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 1.0, 1.0]];

/// Two tetrahedra of opposite windings, in every text format.
fn text_files() -> Vec<(&'static str, String)> {
    let names = ["pair.ele", "pair.node", "pair.mesh", "pair-2.msh", "pair-4.msh", "pair-4.vtk", "pair-5.vtk"];
    names.map(|name| (name, std::fs::read_to_string(fixture(name)).unwrap())).to_vec()
}

fn binary_files() -> Vec<(&'static str, Vec<u8>)> {
    let ints = |values: &[i32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let sizes = |values: &[u64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let big = |values: &[i32]| values.iter().flat_map(|value| value.to_be_bytes()).collect::<Vec<_>>();
    let points = POINTS.map(|point| point.map(f64::to_le_bytes).concat());
    let head = |version: &str| {
        [format!("$MeshFormat\n{version} 1 8\n").into(), ints(&[1]), "\n$EndMeshFormat\n$Nodes\n".into()].concat()
    };
    let tagged = (1..).zip(&points).flat_map(|(tag, point)| [ints(&[tag]), point.clone()].concat()).collect();
    let (middle, tail) = (b"\n$EndNodes\n$Elements\n".to_vec(), b"\n$EndElements\n".to_vec());
    vec![
        (
            "g.msh",
            [
                head("2.2"),
                "5\n".into(),
                tagged,
                middle.clone(),
                "2\n".into(),
                ints(&[4, 2, 1, 1, 9, 1, 2, 3, 4, 2, 9, 2, 4, 3, 5]),
                tail.clone(),
            ]
            .concat(),
        ),
        (
            "h.msh",
            [
                head("4.1"),
                sizes(&[1, 5, 1, 5]),
                ints(&[3, 1, 0]),
                sizes(&[5, 1, 2, 3, 4, 5]),
                points.concat(),
                middle,
                sizes(&[1, 2, 1, 2]),
                ints(&[3, 1, 4]),
                sizes(&[2, 1, 1, 2, 3, 4, 2, 2, 4, 3, 5]),
                tail,
            ]
            .concat(),
        ),
        (
            "i.vtk",
            [
                "# vtk DataFile Version 4.2\n\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS 5 double\n".into(),
                POINTS.as_flattened().iter().flat_map(|value| value.to_be_bytes()).collect(),
                "\nCELLS 2 10\n".into(),
                big(&[4, 0, 1, 2, 3, 4, 1, 3, 2, 4]),
                "\nCELL_TYPES 2\n".into(),
                big(&[10, 10]),
            ]
            .concat(),
        ),
    ]
}

#[test]
fn every_format_gives_the_same_solid_and_none_passes_when_cut_short() {
    let folder = Folder::new();
    let files: Vec<_> =
        text_files().into_iter().map(|(name, text)| (name, text.into_bytes())).chain(binary_files()).collect();
    files.iter().for_each(|(name, bytes)| _ = folder.write(name, bytes));
    for (name, bytes) in &files {
        let file = MeshFile::open(&folder.path(name)).unwrap();
        assert_eq!(file.mesh.positions, POINTS.map(|point| Vec3::from(point.map(|part| part as f32))));
        assert_eq!((&file.tetrahedra[..], file.mesh.faces.len()), (&[[0, 1, 2, 3], [1, 3, 2, 4]][..], 6));
        assert_eq!(TetMesh::new(file.mesh.positions, file.tetrahedra).volume(), Ok(0.5));
        for length in 0..bytes.len() - 8 {
            assert!(MeshFile::open(&folder.write(name, &bytes[..length])).is_err(), "{name} at {length}");
        }
        folder.write(name, bytes);
    }
}

#[test]
fn an_inconsistent_file_is_refused_with_its_line() {
    let cases = [
        ("pair.ele", "2 4 3 5 7", "2 4 3 6 7", "pair.ele:4: names point 6, but there are 5, numbered from 1"),
        ("pair.ele", "2 4 1", "1 4 1", "pair.ele:4: has more rows"),
        ("pair.mesh", "Vertices\n5", "Vertices\n4", "pair.mesh:10: has more rows"),
        ("pair.mesh", "Vertices\n5", "Vertices\n5000000000000", "pair.mesh:5: promises 5000000000000 entries"),
        ("pair-2.msh", "40 30 50", "40 30 60", "pair-2.msh:16: names node 60"),
        ("pair-4.msh", "4.1", "4.0", "pair-4.msh:2: has version 4.0"),
        ("pair-4.vtk", "1 1 1", "1 nan 1", "pair-4.vtk:10: `nan` is not a finite number"),
    ];
    for (name, from, to, words) in cases {
        let folder = Folder::new();
        text_files().iter().for_each(|(own, text)| {
            _ = folder.write(own, if *own == name { text.replace(from, to) } else { text.clone() })
        });
        refused(MeshFile::open(&folder.path(name)), words);
    }
    let flat = text_files()[2].1.replace("1 1 1 0", "0.5 0.5 0 0");
    assert!(MeshFile::open(&Folder::new().write("pair.mesh", flat)).unwrap().warnings[0].starts_with("1 degenerate"));
}

fn enclosed_volume(mesh: &Mesh) -> f32 {
    corners(mesh, &mesh.positions).iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum::<f32>().abs()
}

#[test]
fn a_surface_with_a_hole_is_filled_and_carried_along() {
    let scene = Scene::parse("[[cloth]]\nmesh = 'builtin:ball'", "s.toml".as_ref()).unwrap();
    let mut ball = scene.cloths()[0].file.mesh.clone();
    let volume = enclosed_volume(&ball);
    ball.faces.drain(60..63);
    let solid = TetMesh::fill(&ball, None).unwrap();
    under("error of the volume", (solid.volume().unwrap() / volume - 1.0).abs(), 0.05);
    refused(TetMesh::fill(&Mesh::grid(Vec2::ONE, [4; 2]), None), "encloses too little");

    let (mut rig, transform) = (Rig::new(), Transform::new(Vec3::X, Quat::from_rotation_z(2.0), 0.5));
    let body = rig.add(&ClothShape::cook_solid(&solid, Some(&ball), &CookOptions::pinned([7])).unwrap(), |desc| {
        desc.transform = transform
    });
    let (start, vertices) = (placed(&ball.positions, transform), rig.vertices(body));
    under("error at rest, m", farthest(&positions(&vertices), &start), 1e-5);
    over("agreement of a normal", vertices[500].normal.dot((start[500] - Vec3::X).normalize()), 0.99);
    rig.run(3);
    let now = rig.positions(body);
    under("movement of the pin, m", now[7].distance(start[7]), 1e-4);
    over("fall of the rest, m", centre(&start).y - centre(&now).y, 0.005);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn real_solids_are_filled_and_come_to_rest_on_a_floor() {
    let all = ["square_beam.mesh", "bar_gmsh41.msh", "penguin.obj", "spot.obj", "sphere1K.vtk", "spot.node"];
    for (index, name) in all.into_iter().enumerate() {
        let file = MeshFile::open(&sample(&format!("tets/{name}"))).unwrap();
        let mut solid = TetMesh::new(file.mesh.positions.clone(), file.tetrahedra.clone());
        if solid.tetrahedra.is_empty() {
            solid = TetMesh::fill(&file.mesh, None).unwrap();
        }
        under(
            &format!("error of the volume of {name}"),
            (solid.volume().unwrap() / enclosed_volume(&file.mesh) - 1.0).abs(),
            0.05,
        );
        if index >= sized(1, all.len()) {
            continue;
        }
        let (low, high) =
            solid.positions.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(*at), high.max(*at)));
        solid.transform(Mat4::from_scale(Vec3::splat(0.5 / (high - low).max_element())) * Mat4::from_translation(-low));
        let mut rig = Rig::new();
        rig.collider(Shape::Plane { point: Vec3::NEG_Y * 0.1, normal: Vec3::Y }, 0.4);
        let body = rig.add(&ClothShape::cook_solid(&solid, None, &CookOptions::default()).unwrap(), |_| {});
        let (mut now, mut speed, mut frames) = (solid.positions.clone(), f32::MAX, 0);
        while frames < 30 || speed > 0.01 && frames < 900 {
            rig.step(FRAME);
            let before = std::mem::replace(&mut now, rig.positions(body));
            (speed, frames) = ((farthest(&now, &before) / FRAME).max(speed.min(1.0) * 0.7), frames + 1);
        }
        under(&format!("speed of {name} after {frames} frames, m/s"), speed, 0.0101);
        let inverted = volumes(&solid, &now).iter().filter(|&&volume| volume <= 0.0).count();
        under("share that is inverted", inverted as f32 / solid.tetrahedra.len() as f32, 0.001);
    }
}

fn tetrahedra_of(path: &std::path::Path) -> TetMesh {
    let file = MeshFile::open(path).unwrap_or_else(|error| panic!("{error}"));
    TetMesh::new(file.mesh.positions, file.tetrahedra)
}

#[test]
fn every_kind_of_volume_cell_is_counted_once() {
    let cases = [
        ("specs/plain.msh", 3.0),
        ("specs/two-groups.msh", 3.0),
        ("specs/part-two-groups.msh", 3.0),
        ("specs/lagrange.vtk", 3.0),
        ("specs/title.vtk", 3.0),
        ("specs/field.vtk", 3.0),
        ("specs/int-points.vtk", 24.0),
        ("specs/prism.msh", 4.0),
        ("specs/wedge.vtk", 4.0),
        ("specs/second-order.mesh", 1.0),
        ("inputs/parametric.msh", 8.0),
        ("inputs/hexahedron.vtk", 48.0),
    ];
    for (name, volume) in cases {
        under(name, (48.0 * tetrahedra_of(&fixture(name)).volume().unwrap() - volume).abs(), 1e-4);
    }
    refused(MeshFile::open(&fixture("inputs/flat.mesh")), "is a 2D mesh");
}

#[test]
fn split_cells_agree_on_their_faces_however_the_points_are_numbered() {
    // A cube, with a prism on one side and a pyramid on another.
    let points =
        ["0 0 0", "1 0 0", "1 1 0", "0 1 0", "0 0 1", "1 0 1", "1 1 1", "0 1 1", "2 0 0", "2 0 1", "0.5 0.5 2"];
    let cells: [(&str, &[usize]); 3] =
        [("Hexahedra", &[0, 1, 2, 3, 4, 5, 6, 7]), ("Prisms", &[1, 8, 2, 5, 9, 6]), ("Pyramids", &[4, 5, 6, 7, 10])];
    for seed in 0..50 {
        let mut order: Vec<usize> = (0..points.len()).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut order);
        let number = |point: &usize| format!("{} ", 1 + order.iter().position(|own| own == point).unwrap());
        let vertices: String = order.iter().map(|&point| format!("{} 0\n", points[point])).collect();
        let cells =
            cells.map(|(kind, corners)| format!("{kind} 1\n{}0\n", corners.iter().map(number).collect::<String>()));
        let text = format!("MeshVersionFormatted 2\nDimension 3\nVertices 11\n{vertices}{}End", cells.concat());
        let solid = tetrahedra_of(&Folder::new().write("a.mesh", text));
        assert!((solid.volume().unwrap() - 11.0 / 6.0).abs() < 1e-5 && solid.boundary().unwrap().faces.len() == 18);
    }
}
