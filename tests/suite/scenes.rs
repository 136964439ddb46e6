//! The scene file: its meaning, its errors, and editing it.

use std::path::Path;

use drapery::scene::{Section, Setting, gallery};

use crate::rig::*;

const GRID: &str = "[[cloth]]\ngrid = { vertices = [3, 3] }\n";

#[test]
fn a_version_1_scene_still_means_the_same() {
    let mut playback = Playback::new(Scene::open(&fixture("scene-1.toml")).unwrap(), &GPU.device, &GPU.queue).unwrap();
    let start = advance(&mut playback, 0.0);
    under(
        "error of the placement, m",
        start[0].distance(vec3(0.0, 1.5, 1.0)).max(start[14].distance(vec3(0.0, 0.5, -1.0))),
        1e-6,
    );
    for frame in 1..=8 {
        let now = advance(&mut playback, 1.0 / 30.0);
        let shift = Vec3::X * if frame < 6 { 0.0 } else { 100.0 };
        assert!(
            farthest(&now[..5], &placed(&start[..5], Transform::from_translation(shift))) < 1e-4
                && centre(&now).distance(centre(&start) + shift) < 0.8
        );
    }
    playback.restart().unwrap();
    assert_eq!(advance(&mut playback, 0.0), start);
}

#[test]
fn errors_name_the_line_the_cause_and_the_fix() {
    let cases = [
        ("dampin = 1", "s.toml:3: unknown key `dampin` in `cloth`; did you mean `damping`?"),
        ("damping = -1", ":3: damping is -1, but must be 0 or more"),
        ("damping = 'much'", ":3: `damping` must be a number"),
        ("thickness = nan", ":3: `thickness` must be a number"),
        ("fabric = 'denm'", "did you mean `denim`?"),
        ("\nfabric = { density = 0 }", ":4: density is 0"),
        ("pin = [9]", ":3: `pin` names vertex 9, but the mesh has 9"),
        ("pin = { box = [[5, 5, 5], [6, 6, 6]] }", "holds no vertex"),
        ("max_distance = [1, 2]", "one number for each of 9"),
        ("translate = [1, 2]", "a list of 3"),
        ("keys = [{ time = 1 }, { time = 0 }]", "later than"),
        ("character = 'nobody'", "no character `nobody`"),
        ("mesh = 'also.obj'", "either `mesh`, `grid` or `pattern`"),
        ("[[cloth]]\nmesh = 'missing.obj'", ":4: missing.obj: cannot be read"),
        ("[[cloth]]\ngrid = { vertices = [100000, 100000] }", "at most"),
        ("[[collider]]\nshape = 'sphere'", ":3: this `collider` needs `radius`"),
        ("[[collider]]\nshape = 'sphere'\nradius = 1\nsize = [1, 1, 1]", ":6: unknown key `size`"),
        ("[collider]\nshape = 'plane'", "double brackets"),
        ("[solver]\nfrequency = 0", ":4: frequency is 0"),
        ("[fog]\nstart = 3\nend = 3", "start and end"),
        ("= 1", ":3: is not valid TOML"),
    ];
    cases
        .into_iter()
        .for_each(|(text, words)| refused(Scene::parse(&format!("{GRID}{text}"), Path::new("s.toml")), words));
    refused(Scene::parse("version = 3\nnovelty = 1", Path::new("s.toml")), "later drapery");
    refused(Scene::parse("", Path::new("s.toml")), "nothing to simulate");
    refused(Scene::open(Path::new("runer")), "did you mean `runner`?");
}

#[test]
fn maps_come_from_numbers_lists_gradients_colours_and_textures() {
    let folder = Folder::new();
    folder.write("q.obj", "v 0 0 0 0 1 0\nv 1 0 0 0.5 1 0\nv 1 1 0 1 0 0\nv 0 1 0 1 0 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\ng all\nf 1/1 2/2 3/3\ng corner\nf 1/1 3/3 4/4\n");
    let picture = Picture::new([2, 2], vec![[255, 0, 0, 255], [0; 4], [51, 0, 0, 255], [102, 0, 0, 255]]).unwrap();
    formats::write_png(&folder.path("t.png"), &picture).unwrap();
    let shape = |key: &str| {
        Scene::open(&folder.write("s.toml", format!("[[cloth]]\nmesh = 'q.obj'\ntranslate = [0, 1, 0]\n{key}")))
            .unwrap()
            .cloths()[0]
            .shape
            .clone()
    };
    let maps = [
        ("0.2", [0.2; 4]),
        ("[1, 2, inf, 4]", [1.0, 2.0, f32::INFINITY, 4.0]),
        ("{ gradient = [[2, 0], [0, 1]] }", [0.5, 0.5, 0.0, 0.0]),
        ("{ color = 'r', range = [0, 2] }", [0.0, 1.0, 2.0, 2.0]),
        ("{ texture = 't.png' }", [0.2, 0.4, 0.0, 1.0]),
    ];
    maps.into_iter().for_each(|(map, expected)| {
        assert_eq!(shape(&format!("max_distance = {map}")).maps().max_distance, expected, "{map}")
    });
    let pins = [
        ("{ group = 'corner' }", &[0, 2, 3][..]),
        ("{ top = 0.1 }", &[2, 3]),
        ("[0, { box = [[1, 1, 0], [1, 1, 0]] }]", &[0, 1]),
    ];
    pins.into_iter().for_each(|(pin, expected)| assert_eq!(shape(&format!("pin = {pin}")).pins(), expected));
}

#[test]
fn several_meshes_merge_into_one_cloth_with_their_own_vertices_first() {
    let folder = Folder::new();
    let seamed = |x: u32| {
        format!("v {x} 0 0\nv {0} 0 0\nv {0} 1 0\nv {x} 1 0\nvt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 1/2 3/1 4/1\n", x + 1)
    };
    (0..2).for_each(|x| _ = folder.write(&format!("{x}.obj"), seamed(x)));
    let scene = Scene::open(&folder.write("s.toml", "[[cloth]]\nmesh = ['0.obj', '1.obj']\nweld = true")).unwrap();
    let (file, shape) = (&scene.cloths()[0].file, &scene.cloths()[0].shape);
    assert_eq!(
        (file.vertex_count, file.mesh.positions.len(), shape.particle_count(), shape.report().pieces),
        (8, 10, 6, 1)
    );
    assert_eq!((file.original(8), file.original(9), file.mesh.positions[5]), (0, 4, Vec3::X * 2.0));
    assert_eq!(file.mesh.triangles(), [[0, 1, 2], [8, 2, 3], [4, 5, 6], [9, 6, 7]]);
}

#[test]
fn edits_apply_at_once_and_survive_saving_elsewhere() {
    let (home, away) = (Folder::new(), Folder::new());
    home.write("q.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let path = home.write(
        "s.toml",
        "# Mine.\n[[cloth]]\nmesh = 'q.obj'\nfabric = 'wool'\n[[collider]]\nshape = 'sphere'\nradius = 0.1\n",
    );
    let mut playback = Playback::new(Scene::open(&path).unwrap(), &GPU.device, &GPU.queue).unwrap();
    let edits = [
        (Section::Fabric(0), "shear", Setting::Number(0.3)),
        (Section::Cloth(0), "sleep_speed", Setting::Flag(false)),
        (Section::Cloth(0), "pin", Setting::Counts(vec![2])),
        (Section::Wind, "velocity", Setting::Vector(Vec3::X)),
        (Section::Fog, "stage", Setting::Name("post".into())),
        (Section::Collider(0), "translate", Setting::Vector(Vec3::Z)),
    ];
    edits.iter().for_each(|(section, key, setting)| playback.set(*section, key, setting).unwrap());
    refused(playback.set(Section::Cloth(0), "damping", &Setting::Number(-1.0)), "damping");
    refused(playback.set(Section::Cloth(0), "scale", &Setting::Number(2.0)), "edit the file");
    let params = playback.solver().params(playback.cloths()[0]).unwrap().clone();
    assert_eq!((params.fabric.shear, params.fabric.density, params.sleep_speed), (0.3, Fabric::WOOL.density, None));
    playback.scene().save(&away.path("s.toml")).unwrap();
    assert!(away.read("s.toml").starts_with(b"# Mine."));
    let mut reopened = Playback::new(Scene::open(&away.path("s.toml")).unwrap(), &GPU.device, &GPU.queue).unwrap();
    playback.restart().unwrap();
    assert_eq!((advance(&mut reopened, 0.1), reopened.fog()), (advance(&mut playback, 0.1), playback.fog()));
}

/// The most that an object's mean strain may be in any frame, and the most for one edge. Solids, rubber, elastic and skin are meant
/// to stretch.
const STRAIN_LIMITS: &[(&str, f32, f32)] = &[
    ("runner", 0.025, 0.8),
    ("layers", 0.03, 1.5),
    ("gown", 0.025, 0.5),
    ("crowd", 0.03, 0.8),
    ("biceps", 0.08, 1.0),
    ("twirl", 0.025, 0.5),
    ("sphere", 0.01, 0.25),
    ("banner", 0.035, 0.5),
    ("curtain", 0.01, 0.15),
    ("table", 0.01, 0.15),
    ("ribbon", 0.01, 0.3),
    ("fabrics", 0.01, 0.12),
    ("sewn", 0.025, 0.5),
    ("balloon", 0.12, 2.5),
    ("doll", 0.01, 1.0),
    ("jelly", 0.15, 0.7),
    ("muscle", 0.25, 0.45),
    ("cushion", 0.16, 0.5),
    ("jacket", 0.06, 1.5),
    ("tablecloth", 0.015, 0.5),
    ("arm", 0.06, 0.5),
    ("bridge", 0.05, 0.3),
    ("neural", 0.015, 0.12),
];

/// A scene that is meant for a GPU, cut down to a moment and to a few of its crowd.
fn twin(scene: &Scene) -> Scene {
    let line = |line: &'_ str| match line.split(' ').next() {
        Some("frames") => "frames = 12\n".into(),
        Some("preroll") => "preroll = 0.25\n".into(),
        Some("count") => "count = 3\n".into(),
        _ => format!("{line}\n"),
    };
    Scene::parse(&scene.text().lines().map(line).collect::<String>(), scene.path()).unwrap()
}

#[test]
fn every_object_of_every_gallery_scene_runs_with_little_strain() {
    for (name, _) in gallery() {
        let scene = Scene::open(Path::new(name)).unwrap();
        assert_eq!(scene.warnings(), [""; 0]);
        let scene =
            if sized(["layers", "gown", "crowd", "biceps"].contains(&name), false) { twin(&scene) } else { scene };
        let mut playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
        assert_eq!(playback.scene().warnings(), [""; 0]);
        let ids = handles(&playback);
        let measured = |(object, &id): (usize, &ClothId)| match playback.scene().cloths().get(object) {
            // A rope's own segments count, and not its tubes.
            Some(rope) if rope.file.mesh.faces.is_empty() => {
                let sides = rope.file.segments.iter().filter(|[a, b]| a != b).map(|&[a, b]| Face::Triangle([a, b, b]));
                Mesh::new(rope.file.mesh.positions.clone(), sides.collect())
            }
            _ => playback.solver().shape(id).unwrap().mesh().clone(),
        };
        let meshes: Vec<Mesh> = ids.iter().enumerate().map(measured).collect();
        let (dt, mut means, mut peaks) = (playback.scene().fps().recip(), Vec::new(), Vec::new());
        let frames = playback.scene().frames();
        for _ in 0..sized(frames / 4, frames) {
            GPU.submit(|encoder| playback.advance(encoder, dt, None).unwrap());
            for (&id, mesh) in ids.iter().zip(&meshes).filter(|(_, mesh)| !mesh.faces.is_empty()) {
                let now = positions(&read(&GPU, playback.solver_mut(), id));
                means.push(mean_strain(mesh, &mesh.positions, &now));
                peaks.push(largest(strains(mesh, &mesh.positions, &now)));
            }
        }
        let &(_, mean, peak) = STRAIN_LIMITS.iter().find(|limits| limits.0 == name).expect("give it limits");
        under(&format!("mean strain of {name}"), largest(means), mean);
        under(&format!("largest strain of {name}"), largest(peaks), peak);
    }
}
