//! The regions and sets of fibres of a solid, and the files that say where those are.

use std::fmt::Write;

use drapery::formats::MeshFile;

use crate::rig::*;

/// A box about the origin, of cubes of 5 cm that are each six tetrahedra.
fn block(cubes: [u32; 3]) -> TetMesh {
    let [nx, ny, nz] = cubes.map(|count| count + 1);
    let place = |point: u32| glam::uvec3(point % nx, point / nx % ny, point / (nx * ny));
    let positions =
        (0..nx * ny * nz).map(|point| (place(point).as_vec3() - glam::UVec3::from(cubes).as_vec3() / 2.0) * 0.05);
    let firsts = (0..nx * ny * nz).filter(|&point| place(point).cmplt(cubes.into()).all());
    let (x, y, z) = (1, nx, nx * ny);
    let paths = [[x, y], [x, z], [y, x], [y, z], [z, x], [z, y]];
    let tetrahedra = firsts.flat_map(|first| paths.map(|[a, b]| [first, first + a, first + a + b, first + x + y + z]));
    TetMesh::new(positions.collect(), tetrahedra.collect())
}

fn row(values: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(" ") + "\n"
}

fn vtk(solid: &TetMesh, way: Vec3) -> String {
    let (points, cells) = (solid.positions.len(), solid.tetrahedra.len());
    format!(
        "# vtk DataFile Version 3.0\nbar\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {points} float\n{}CELLS {cells} {}\n{}\
         CELL_TYPES {cells}\n{}POINT_DATA {points}\nSCALARS heat float\nLOOKUP_TABLE default\n{}VECTORS materialW float\n{}",
        String::from_iter(solid.positions.iter().map(|at| row(at.to_array()))),
        5 * cells,
        String::from_iter(solid.tetrahedra.iter().map(|corners| format!("4 {}", row(corners)))),
        "10\n".repeat(cells),
        "1\n".repeat(points),
        row(way.to_array()).repeat(points)
    )
}

/// With the physical volumes `left` and `right`, in version 2.2 or 4.1.
fn gmsh(solid: &TetMesh, way: Vec3, is_new: bool) -> String {
    let (points, cells) = (solid.positions.len(), solid.tetrahedra.len());
    let version = if is_new { 4.1 } else { 2.2 };
    let mut text = format!(
        "$MeshFormat\n{version} 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n3 7 \"left\"\n3 8 \"right\"\n$EndPhysicalNames\n"
    );
    if is_new {
        text += "$Entities\n0 0 0 2\n1 -1 -1 -1 0 1 1 1 7 0\n2 0 -1 -1 1 1 1 1 8 0\n$EndEntities\n";
        write!(
            text,
            "$Nodes\n1 {points} 1 {points}\n3 1 0 {points}\n{}",
            String::from_iter((1..=points).map(|tag| row([tag])))
        )
        .unwrap();
        text.extend(solid.positions.iter().map(|at| row(at.to_array())));
        writeln!(text, "$EndNodes\n$Elements\n{cells} {cells} 1 {cells}").unwrap();
    } else {
        writeln!(text, "$Nodes\n{points}").unwrap();
        text.extend(solid.positions.iter().zip(1..).map(|(at, tag)| format!("{tag} {}", row(at.to_array()))));
        writeln!(text, "$EndNodes\n$Elements\n{cells}").unwrap();
    }
    for (corners, tag) in solid.tetrahedra.iter().zip(1..) {
        let entity = 1 + u32::from(centre(&corners.map(|corner| solid.positions[corner as usize])).x > 0.0);
        let head = if is_new { format!("3 {entity} 4 1\n{tag}") } else { format!("{tag} 4 2 {} {entity}", entity + 6) };
        write!(text, "{head} {}", row(corners.map(|corner| corner + 1))).unwrap();
    }
    write!(text, "$EndElements\n$NodeData\n1\n\"materialW\"\n1\n0.0\n3\n0\n3\n{points}\n").unwrap();
    text.extend((1..=points).map(|tag| format!("{tag} {}", row(way.to_array()))));
    text + "$EndNodeData\n"
}

/// A closed surface in `a.bin`, with `way` as a custom attribute and as its colour.
fn gltf(folder: &Folder, way: Vec3) -> String {
    let surface = MeshFile::open(&folder.path("a.vtk")).unwrap().mesh;
    let (count, indices) = (surface.positions.len(), surface.triangles().concat());
    let parts: [&[u8]; 3] = [
        bytemuck::cast_slice(&surface.positions),
        &bytemuck::bytes_of(&way).repeat(count),
        bytemuck::cast_slice(&indices),
    ];
    folder.write("a.bin", parts.concat());
    let vectors = |offset| serde_json::json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": "VEC3", "min": [-1, -1, -1], "max": [1, 1, 1] });
    let document = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "_MATERIALW": 1, "COLOR_0": 1 }, "indices": 2 }] }],
        "accessors": [vectors(0), vectors(12 * count), { "bufferView": 0, "byteOffset": 24 * count, "componentType": 5125, "count": indices.len(), "type": "SCALAR" }],
        "bufferViews": [{ "buffer": 0, "byteLength": parts.concat().len() }],
        "buffers": [{ "uri": "a.bin", "byteLength": parts.concat().len() }],
    });
    document.to_string()
}

const FLOATING: &str = "[[solid]]\ndamping = 20\nself_collision = false\ncollides_with = []\n";

/// Each solid's last pose, with no gravity.
fn settled(folder: &Folder, solids: &[String], frames: u32) -> Vec<Vec<Vec3>> {
    let text = String::from_iter(solids.iter().map(|keys| format!("{FLOATING}{keys}\n")));
    let scene = Scene::open(&folder.write("a.toml", format!("frames = {frames}\ngravity = [0, 0, 0]\n{text}")));
    let mut playback = Playback::new(scene.unwrap_or_else(|error| panic!("{error}")), &GPU.device, &GPU.queue).unwrap();
    poses(&mut playback);
    (0..solids.len()).map(|solid| pose_of(&mut playback, solid)).collect()
}

/// The direction at rest that the best linear fit shortens most, and the ratio of lengths along it.
fn most_shortened(rest: &[Vec3], now: &[Vec3]) -> (Vec3, f32) {
    let spread = |points: &[Vec3]| {
        let outer = |(&at, &from): (&Vec3, &Vec3)| {
            glam::Mat3::from_cols_array_2d(&from.to_array().map(|part| ((at - centre(points)) * part).to_array()))
        };
        points.iter().zip(rest).map(outer).sum::<glam::Mat3>()
    };
    let fit = spread(now) * spread(rest).inverse();
    let way = (0..50).fold(Vec3::ONE, |way, _| ((fit.transpose() * fit).inverse() * way).normalize());
    (way, (fit * way).length())
}

#[test]
fn a_bar_shortens_along_the_fibres_of_its_file_or_a_curve() {
    let (folder, bar, way) = (Folder::new(), block([2, 2, 4]), vec3(0.8, 0.6, 0.0));
    folder.write("a.vtk", vtk(&bar, way));
    folder.write("old.msh", gmsh(&bar, way, false));
    folder.write("new.msh", gmsh(&bar, way, true));
    folder.write("a.gltf", gltf(&folder, way));
    folder.write("curve.obj", "v -0.8 -0.6 0\nv 0.8 0.6 0\nl 1 2\n");
    let sources = [
        ("'a.vtk'", ""),
        ("'a.vtk'", ", direction = 'materialW'"),
        ("'old.msh'", ", direction = 'materialW'"),
        ("'new.msh'", ", direction = 'materialW'"),
        ("'a.gltf'\nelement_size = 0.05", ", direction = 'materialW'"),
        ("'a.gltf'\nelement_size = 0.05", ", direction = 'color'"),
        ("'a.vtk'", ", direction = { curve = [[0, 0, 0], [4, 3, 0]] }"),
        ("'a.vtk'", ", direction = { curve = 'curve.obj' }"),
    ];
    let solids = sources
        .map(|(mesh, direction)| format!("mesh = {mesh}\nfiber = {{ stiffness = 2e5, rest_scale = 0.7{direction} }}"));
    for (keys, now) in solids.iter().zip(settled(&folder, &solids, 30)) {
        let (shortened, ratio) = most_shortened(&bar.positions, &now);
        under(&format!("angle with {keys}, degrees"), shortened.dot(way).abs().min(1.0).acos().to_degrees(), 5.0);
        under("ratio of lengths", ratio, 0.9);
    }
    let named =
        |name| Scene::parse(&format!("[[solid]]\nmesh = 'a.vtk'\nfiber.direction = '{name}'"), &folder.path("b.toml"));
    refused(named("heat"), "no point attribute `heat` of three numbers");
}

/// Of the left half of a bar of 8 by 2 by 2 cubes along X, and of the right.
fn half_lengths(now: &[Vec3]) -> [f32; 2] {
    let section = |x: usize| centre(&Vec::from_iter(now.iter().skip(x).step_by(9).copied()));
    [section(0).distance(section(4)) / 0.2, section(4).distance(section(8)) / 0.2]
}

#[test]
fn of_two_sets_of_fibres_only_the_keyed_one_contracts() {
    let (folder, bar) = (Folder::new(), block([8, 2, 2]));
    folder.write("old.msh", gmsh(&bar, Vec3::X, false));
    folder.write("new.msh", gmsh(&bar, Vec3::X, true));
    let boxes = ["box = [[-1, -1, -1], [0, 1, 1]]", "box = [[0, -1, -1], [1, 1, 1]]"];
    let groups = ["group = 'left'", "group = 'right'"];
    let maps = ["map = { group = 'left' }", "map = { group = 'right' }"];
    let solid = |mesh: &str, [left, right]: [&str; 2], keyed: &str| {
        format!(
            "mesh = '{mesh}'\nfiber = [{{ name = 'left', {left}, rest_scale = 0.6 }}, {{ name = 'right', {right}, rest_scale = 0.6 }}]
             keys = [{{ time = 0 }}, {{ time = 0.2, fiber = [{{ name = '{keyed}', stiffness = 2e5 }}] }}]"
        )
    };
    let solids = [
        solid("old.msh", groups, "left"),
        solid("new.msh", groups, "right"),
        solid("old.msh", boxes, "left"),
        solid("new.msh", maps, "right"),
    ];
    for (index, now) in settled(&folder, &solids, 40).iter().enumerate() {
        let lengths = half_lengths(now);
        under("length of the keyed half", lengths[index % 2], 0.85);
        under("change of the other", (lengths[1 - index % 2] - 1.0).abs(), 0.03);
    }
}

#[test]
fn two_sets_in_the_same_tetrahedra_pull_each_its_own_way() {
    let (folder, bar) = (Folder::new(), block([2, 2, 2]));
    folder.write("a.vtk", vtk(&bar, Vec3::X));
    let solid = |[first, second]: [f32; 2]| {
        format!(
            "mesh = 'a.vtk'\nfiber = [{{ stiffness = {first}, rest_scale = 0.7 }}, {{ direction = [0, 1, 0], rest_scale = 0.7, \
             keys = [{{ time = 0 }}, {{ time = 0.1, stiffness = {second} }}] }}]"
        )
    };
    for (now, axis) in settled(&folder, &[[2e5, 0.0], [0.0, 2e5]].map(solid), 30).iter().zip(Vec3::AXES) {
        let (shortened, ratio) = most_shortened(&bar.positions, now);
        over("cosine", shortened.dot(axis).abs(), 0.99);
        under("ratio of lengths", ratio, 0.9);
    }
}

#[test]
fn two_moduli_in_series_stretch_as_their_sum() {
    let (folder, bar) = (Folder::new(), block([8, 2, 2]));
    folder.write("a.msh", gmsh(&bar, Vec3::X, true));
    let hanging = "mesh = 'a.msh'\npin = { box = [[-1, -1, -1], [-0.19, 1, 1]] }\nacceleration = [10, 0, 0]\npreserve_volume = false";
    let moduli = [
        "stiffness = 2e4\nregions = [{ group = 'left', stiffness = 1e5 }]",
        "stiffness = { group = 'left', range = [2e4, 1e5] }",
    ];
    // The mean stresses are those of 0.3 m of the bar, and of 0.1 m.
    for now in settled(&folder, &moduli.map(|keys| format!("{hanging}\n{keys}")), 60) {
        let [left, right] = half_lengths(&now);
        under("error of the stiff half", ((left - 1.0) / (3e3 / 1e5) - 1.0).abs(), 0.05);
        under("error of the soft half", ((right - 1.0) / (1e3 / 2e4) - 1.0).abs(), 0.05);
    }
}

#[test]
fn a_saved_fill_is_the_solid_that_a_scene_simulates() {
    let folder = Folder::new();
    let scene = folder.write("a.toml", "[[solid]]\nmesh = 'builtin:ball'\nscale = 0.2\nelement_size = 0.04");
    let simulated = Scene::open(&scene).unwrap().cloths()[0].shape.tetrahedra().unwrap();
    for name in ["a.msh", "a.vtk"] {
        folder.succeed(&format!("fill a.toml -o {name}"));
        let saved = MeshFile::open(&folder.path(name)).unwrap();
        assert_eq!((&saved.mesh.positions, &saved.tetrahedra), (&simulated.positions, &simulated.tetrahedra));
    }
    under("error of the volume", (simulated.volume().unwrap() / 4.189e-3 - 1.0).abs(), 0.1);
    folder.succeed("fill a.vtk --element-size 0.1 -o coarse.msh");
    assert!(MeshFile::open(&folder.path("coarse.msh")).unwrap().tetrahedra.len() < simulated.tetrahedra.len() / 2);
    assert!(String::from_utf8_lossy(&folder.run("fill a.toml -o a.stl").stderr).contains(".msh"));
}
