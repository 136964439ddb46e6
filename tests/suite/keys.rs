//! Parameters over time.

use std::collections::BTreeSet;
use std::path::Path;

use drapery::scene::{Knob, Section, Setting};

use crate::rig::*;

/// Other than the one that it has, as TOML.
fn another_value(knob: &Knob) -> String {
    match (&knob.value, knob.when_on) {
        (Setting::Flag(_), Some(number)) => number.to_string(),
        (Setting::Flag(flag), None) => (!flag).to_string(),
        (Setting::Number(_), _) => (0.67 * knob.range.start() + 0.33 * knob.range.end()).to_string(),
        (Setting::Count(count), _) => (count + 1).to_string(),
        (Setting::Vector(vector), _) => format!("{:?}", (*vector + vec3(0.3, 0.2, 0.1)).to_array()),
        (Setting::Name(name), _) => format!("'{}'", knob.choices.iter().find(|choice| *choice != name).unwrap()),
        other => panic!("{other:?}"),
    }
}

/// An entry for each row of a section's table, inside `path`.
fn entries(scene: &str, section: Section, path: &str) -> Vec<String> {
    let knobs = Scene::parse(scene, Path::new("a.toml")).unwrap().knobs(section);
    assert!(!knobs.is_empty());
    knobs.iter().map(|knob| format!("{path}{} = {}", knob.key, another_value(knob))).collect()
}

fn keyed(entry: &str) -> String {
    format!("keys = [{{ time = 0.03, {entry} }}, {{ time = 0.11, ease = 'smooth', {entry} }}]")
}

fn last_poses(text: &str) -> Vec<Vec<Vec3>> {
    let mut playback = play(text);
    (0..10).for_each(|_| GPU.submit(|encoder| playback.advance(encoder, FRAME.into(), None)).0.map(drop).unwrap());
    handles(&playback).into_iter().map(|id| positions(&read(&GPU, playback.solver_mut(), id))).collect()
}

/// Runs each entry as set and as keyed, on objects that `object` writes with given lines, beside one that has neither.
/// Those in `felt` must also make a difference.
fn assert_keyed_as_set(object: impl Fn(&str) -> String, entries: &[String], felt: &[&str]) {
    let twins = entries.iter().map(|entry| object(entry) + &object(&keyed(entry)));
    let around = "[[wind]]\nvelocity = [1, 0, 2]\n[[collider]]\nshape = 'plane'\npoint = [0, -0.06, 0]\n";
    let poses = last_poses(&(around.to_string() + &object("") + &twins.collect::<String>()));
    let mut differing = BTreeSet::new();
    for (entry, twins) in entries.iter().zip(poses[1..].chunks(2)) {
        assert_eq!(twins[0], twins[1], "{entry}");
        differing.extend((twins[0] != poses[0]).then(|| entry.split(' ').next().unwrap()));
    }
    assert!(felt.iter().all(|key| differing.contains(key)), "only {differing:?} did anything");
}

/// With these lines, unless they say something else of the same key.
fn table(usual: &[&str], own: &str) -> String {
    let is_unsaid = |line: &&&str| line.split(' ').next() != own.split(' ').next();
    usual.iter().filter(is_unsaid).chain([&own]).map(|line| format!("{line}\n")).collect()
}

const APART: [&str; 2] = ["collides_with = []", "self_collision = false"];

#[test]
fn each_parameter_of_a_cloth_is_the_same_keyed_as_set() {
    let usual =
        [&["[[cloth]]", "grid = { size = [0.3, 0.3], vertices = [4, 4] }", "pin = [0, 3]"][..], &APART].concat();
    let cloth = |own: &str| table(&usual, own);
    let mut all =
        [entries(&cloth(""), Section::Cloth(0), ""), entries(&cloth(""), Section::Fabric(0), "fabric.")].concat();
    all.extend(["fabric = 'silk'", "max_distance = 0.02", "mass = 2", "stiffness = 0.1"].map(String::from));
    let felt =
        ["pressure", "damping", "gravity_scale", "rest_scale", "fabric.shear", "fabric", "max_distance", "model"];
    assert_keyed_as_set(cloth, &all, &felt);
}

#[test]
fn each_parameter_of_a_solid_is_the_same_keyed_as_set() {
    let mesh = format!("mesh = {:?}", fixture("pair.node"));
    let usual = [&["[[solid]]", &mesh, "scale = 0.1", "pin = [0]", "real_time = true"][..], &APART].concat();
    let solid = |own: &str| table(&usual, own);
    let all = [entries(&solid(""), Section::Cloth(0), ""), entries(&solid(""), Section::Fiber(0), "fiber.")].concat();
    assert_keyed_as_set(solid, &all, &["stiffness", "density", "rest_scale", "fiber.stiffness"]);
}

#[test]
fn each_parameter_of_a_rope_is_the_same_keyed_as_set() {
    let usual = [&["[[rope]]", "points = [[0, 0, 0], [0.3, 0, 0]]", "spacing = 0.1", "pin = [0]"][..], &APART].concat();
    let rope = |own: &str| table(&usual, own);
    assert_keyed_as_set(rope, &entries(&rope(""), Section::Cloth(0), ""), &["radius", "bending", "drag"]);
}

#[test]
fn each_parameter_of_a_region_is_the_same_keyed_as_set() {
    let with_region = |usual: &[&str], own: &str| {
        format!(
            "{}[[{}.regions]]\nbox = [[-1, -1, -1], [0.04, 1, 1]]\n{own}\n",
            table(&[usual, &APART].concat(), ""),
            usual[0].trim_matches(['[', ']'])
        )
    };
    let cloth =
        |own: &str| with_region(&["[[cloth]]", "grid = { size = [0.3, 0.3], vertices = [4, 4] }", "pin = [0, 3]"], own);
    let all = ["fabric = 'leather'", "thickness = 0.03", "rest_scale = 0.8"].map(String::from);
    assert_keyed_as_set(cloth, &all, &["fabric", "thickness", "rest_scale"]);
    let mesh = format!("mesh = {:?}", fixture("pair.node"));
    let solid = |own: &str| with_region(&["[[solid]]", &mesh, "scale = 0.1", "pin = [0]"], own);
    let all = ["stiffness = 2e4", "density = 300", "viscosity = 0.01", "rest_scale = 0.8"].map(String::from);
    assert_keyed_as_set(solid, &all, &["stiffness", "density", "viscosity", "rest_scale"]);
}

#[test]
fn each_parameter_of_bones_is_the_same_keyed_as_set() {
    let folder = Folder::new();
    let file = folder.write("chain.gltf", crate::ropes::bare_chain(4));
    let character = |own: &str| {
        format!("[[character]]\nfile = {file:?}\nbones = [{{ roots = ['j0'] }}]\n[character.dynamics]\n{own}\n")
    };
    let all = entries(&character(""), Section::Dynamics(0), "");
    assert_keyed_as_set(character, &all, &["stiffness", "gravity_scale"]);
}

#[test]
fn each_parameter_of_the_world_is_the_same_keyed_as_set() {
    let cloth = table(
        &[&["[[cloth]]", "grid = { size = [0.3, 0.3], vertices = [4, 4] }", "pin = [0]"][..], &APART].concat(),
        "",
    );
    let scene =
        |[world, wind]: [&str; 2]| format!("{world}\n{}{cloth}", table(&["[[wind]]", "velocity = [0, 2, 0]"], wind));
    let plain = last_poses(&scene(["", ""]));
    for (place, section) in [Section::World, Section::Wind].into_iter().enumerate() {
        for entry in entries(&scene(["", ""]), section, "") {
            let [set, keyed] = [entry.clone(), keyed(&entry)]
                .map(|own| last_poses(&scene(std::array::from_fn(|at| if at == place { own.as_str() } else { "" }))));
            assert!(set == keyed && set != plain, "{entry}");
        }
    }
}

#[test]
fn each_ease_has_its_own_curve() {
    // The integrals of t, 3t² − 2t³, t², 2t − t² and 0 over the first half of the way.
    let eases = [("linear", 0.125), ("smooth", 0.09375), ("in", 1.0 / 24.0), ("out", 5.0 / 24.0), ("step", 0.0)];
    let point = |(ease, _): (&str, f32)| {
        format!(
            "[[rope]]\npoints = [[0, 0, 0]]\ncollides_with = []
             keys = [{{ time = 0 }}, {{ time = 1, ease = '{ease}', acceleration = [1, 0, 0] }}]\nsleep_speed = false\n"
        )
    };
    let mut playback = play(&("gravity = [0, 0, 0]\nair_density = 0\n".to_string() + &eases.map(point).concat()));
    let mut places_after = |frames: u32| {
        (0..frames).for_each(|_| _ = advance(&mut playback, FRAME.into()));
        [0, 1, 2, 3, 4].map(|point| pose_of(&mut playback, point)[0].x)
    };
    let [before, after] = [places_after(29), places_after(2)];
    for (point, (ease, speed)) in eases.into_iter().enumerate() {
        under(&format!("error of {ease}, m/s"), ((after[point] - before[point]) * 30.0 - speed).abs(), 1e-3);
    }
}

#[test]
fn the_camera_and_the_fog_are_drawn_as_keyed() {
    let (folder, scene) = (Folder::new(), "frames = 1\n[[rope]]\npoints = [[0, 0, 0]]\nradius = 0.5\npin = [0]\n");
    let picture = |[camera, fog]: [String; 2]| {
        folder.write("a.toml", format!("{scene}[camera]\n{camera}\n[fog]\n{fog}"));
        folder.succeed("render a.toml --size 48x32 -o a.png");
        folder.read("a.png")
    };
    let entries = ["eye = [0, 1, 3]", "end = 4"];
    assert!(picture(entries.map(keyed)) == picture(entries.map(String::from)));
    assert!(picture(entries.map(keyed)) != picture([entries[0].into(), String::new()]));
}

#[test]
fn a_collider_grips_once_its_friction_is_keyed_up() {
    let all = poses(&mut play(
        "frames = 60\nair_density = 0\n[[rope]]\npoints = [[0, 0.01, 0]]\nvelocity = [1, 0, 0]\n[[collider]]\nshape = 'plane'
         keys = [{ time = 0, friction = 0 }, { time = 0.5, friction = 0.5, ease = 'step' }]",
    ));
    under("error, m", (all[60][0].x - 0.5 - 1.0 / G).abs(), 0.005);
}

const FEATHER: &str = "gravity = [0, 0, 0]\nframes = 60\n[[rope]]\npoints = [[0, 1, 2]]\ndensity = 1\n";

/// The first frame in which a light ball has moved.
fn first_move(scene: &str) -> Option<usize> {
    let all = poses(&mut play(&format!("{FEATHER}{scene}")));
    all.iter().position(|pose| pose[0].distance(all[0][0]) > 1e-5)
}

#[test]
fn a_gust_arrives_on_cue() {
    // The ball has fallen asleep by then.
    let gust = "[[wind]]\nkeys = [{ time = 0.75, velocity = [0, 0, 0] }, { time = 0.8, velocity = [8, 0, 0] }]";
    assert_eq!(first_move(gust), Some(46));
}

#[test]
fn an_area_wind_moves_by_its_keys_or_with_a_joint() {
    let fan = "[[wind]]\nvelocity = [5, 0, 0]\nfalloff = 0\narea = { center = [0, 1, 0], radius = 0.5 }\n";
    assert_eq!(first_move(fan), None);
    let keyed = first_move(&format!("{fan}keys = [{{ time = 0 }}, {{ time = 1, translate = [0, 0, 3] }}]"));
    assert!(matches!(keyed, Some(30..=31)), "{keyed:?}");
    // The hips cover 1.5 m in 28 frames.
    let runner = "joint = 'Hips'\n[[character]]\nfile = 'builtin:figure'\nanimation = 'Run'\ncolliders = 'none'";
    let riding = first_move(&format!("{fan}{runner}"));
    assert!(matches!(riding, Some(28..=30)), "{riding:?}");
}

#[test]
fn wrong_keys_are_refused_with_the_cause() {
    let parse =
        |keys: &str| Scene::parse(&format!("[[cloth]]\nmesh = 'builtin:disc'\nkeys = [{keys}]"), "a.toml".as_ref());
    refused(parse("{ time = 0, presure = 1 }"), "pressure");
    refused(parse("{ time = 0, proxy = 10 }"), "unknown key `proxy`");
    refused(parse("{ time = 0, damping = -1 }"), "damping");
    refused(parse("{ time = 0, ease = 'bounce' }"), "smooth");
    refused(parse("{ time = 1 }, { time = 1, pressure = 2 }"), "later than");
    refused(parse("{ time = 0, regions = { rest_scale = 2 } }"), "no `regions`");
}
