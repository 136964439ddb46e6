//! No key is read and ignored: over the whole parameter table, each changes a bake or is refused.

use std::path::Path;

use drapery::scene::{Knob, Section, Setting};

use crate::rig::*;

const MOVING: &str =
    "keys = [{ time = 0 }, { time = 0.1, translate = [0.2, 0, 0.1], rotate = [0, 40, 0], scale = 1.5 }]";

/// A gust, a thin bar that sweeps through the origin, and a cloth that starts through whatever is there.
const SURROUNDINGS: &str = "
    [[cloth]]\nname = 'other'\ngrid = { size = [0.3, 0.3], vertices = [3, 3] }\nrotate = [10, 20, 70]\nlayer = 2
    [[wind]]\nvelocity = [2, 0, 3]\nturbulence = 0.5
    [[collider]]\nshape = 'capsule'\na = [-1, 0.01, -0.15]\nb = [1, 0.01, -0.15]\nradius = 0.004
    keys = [{ time = 0 }, { time = 0.1, translate = [0, 0, 0.6] }]
    [[collider]]\nshape = 'sphere'\ncenter = [-0.1, 0.1, 0]\nradius = 0.05";

/// Scenes in which keys can show, with `KEY` where one goes, and the frames to run.
fn stages(object: &str, very_stiff: &str) -> Vec<(String, u32)> {
    let held = format!("{object}\nKEY\npin = {{ top = 0.001 }}");
    vec![
        (format!("{held}\nmax_distance = 0.06\n{MOVING}{SURROUNDINGS}"), 6),
        (format!("{object}\nKEY\n[[collider]]\nshape = 'plane'\npoint = [0, -0.13, 0]"), 36),
        (format!("{held}\n{very_stiff}"), 3),
    ]
}

fn bake(text: &str, frames: u32) -> Result<Vec<Vec3>, formats::FileError> {
    let scene = Scene::parse(&format!("version = 2\n{text}"), Path::new("s.toml"))?;
    let mut playback = Playback::new(scene, &GPU.device, &GPU.queue)?;
    GPU.submit(|encoder| playback.advance(encoder, f64::from(frames) / 60.0, None)).0.unwrap();
    Ok(handles(&playback).into_iter().flat_map(|id| positions(&read(&GPU, playback.solver_mut(), id))).collect())
}

/// Values other than the present one, any of which may show.
fn other_values(knob: &Knob) -> Vec<String> {
    let (low, high) = knob.range.clone().into_inner();
    match &knob.value {
        Setting::Name(own) => knob.choices.iter().filter(|&name| name != own).map(|name| format!("'{name}'")).collect(),
        Setting::Flag(flag) if knob.when_on.is_none() => vec![(!flag).to_string()],
        Setting::Count(count) => vec![(count + 3).to_string()],
        Setting::Vector(_) => vec!["[1, 2, 3]".into()],
        _ => [low + 0.3 * (high - low), low + 1e-3 * (high - low), 0.001, 100.0].map(|own| own.to_string()).into(),
    }
}

/// `write` makes a line of the scene from a key and a value.
fn assert_obeyed_or_refused(stages: &[(String, u32)], section: Section, write: fn(&str) -> String) {
    let plain: Vec<_> = stages.iter().map(|(text, frames)| bake(&text.replace("KEY", ""), *frames).unwrap()).collect();
    let scene = Scene::parse(&stages[0].0.replace("KEY", ""), Path::new("s.toml")).unwrap();
    let (knobs, mut ignored) = (scene.knobs(section), Vec::new());
    assert!(!knobs.is_empty());
    for knob in knobs {
        let shows = |value: &String, ((text, frames), plain): (&(String, u32), &Vec<Vec3>)| match bake(
            &text.replace("KEY", &write(&format!("{} = {value}", knob.key))),
            *frames,
        ) {
            Ok(baked) => baked != *plain,
            Err(error) => {
                ["does nothing", "needs a", "must be links"].iter().any(|words| error.message.contains(words))
            }
        };
        let values = other_values(&knob);
        if !stages.iter().zip(&plain).any(|stage| values.iter().any(|value| shows(value, stage))) {
            ignored.push(knob.key);
        }
    }
    assert_eq!(ignored, [""; 0], "in {}", stages[0].0);
}

const SHEET: &str = "[[cloth]]\ngrid = { size = [0.2, 0.2], vertices = [5, 5] }\nrotate = [80, 0, 0]";

#[test]
fn a_sheet_obeys_or_refuses_every_parameter() {
    for model in sized(&["auto"][..], &["auto", "links", "stretch"]) {
        let named = if *model == "auto" { String::new() } else { format!("\nmodel = '{model}'") };
        let mut stages = stages(&format!("{SHEET}{named}"), "stiffness = 1e6\nscale = 0.5");
        stages.push((format!("{SHEET}\nKEY\npin = [0]"), 20));
        assert_obeyed_or_refused(&stages, Section::Cloth(0), |line| line.into());
    }
}

#[test]
fn every_model_obeys_or_refuses_every_figure_of_a_fabric() {
    for model in ["auto", "links", "stretch"] {
        let hung =
            format!("[[wind]]\nvelocity = [0, 0, 2]\n{SHEET}\nKEY\nmodel = '{model}'\npin = [0]\ngravity_scale = 50");
        assert_obeyed_or_refused(&[(hung, 4)], Section::Fabric(0), |line| format!("fabric = {{ {line} }}"));
    }
}

#[test]
fn a_solid_obeys_or_refuses_every_parameter() {
    let solid = "[[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\nelement_size = 0.2";
    let mut stages = stages(solid, "stiffness = 1e10\ngravity_scale = 1000");
    stages.push(("[[solid]]\nmesh = ['builtin:cube', 'builtin:ball']\nscale = 0.2\nelement_size = 0.1\nKEY\nvelocity = [0, -20, 0]\ndensity = 1e5\n[[collider]]\nshape = 'plane'\npoint = [0, -0.11, 0]".into(), 2));
    stages.swap(0, 1);
    assert_obeyed_or_refused(&stages, Section::Cloth(0), |line| line.into());
}

#[test]
fn bones_obey_or_refuse_every_parameter() {
    let doll = |more: &str| {
        format!(
            "[[wind]]\nvelocity = [2, 0, 3]\nturbulence = 0.5\n[[character]]\nfile = 'builtin:doll'\ncolliders = 'capsules'
            KEY\n{more}\n[[character.bones]]\nroots = ['Skirt0', 'Skirt1', 'Ponytail']"
        )
    };
    let bar = "[[collider]]\nshape = 'capsule'\na = [-1, 1.4, -1]\nb = [1, 1.4, -1]\nradius = 0.04
        keys = [{ time = 0 }, { time = 0.05, translate = [0, 0, 2] }]\n";
    let stages = [
        (doll(&format!("animation = 'Run'\n{MOVING}")), 12),
        (format!("{bar}{}", doll("")), 4),
        (doll("").replace("turbulence = 0.5", ""), 36),
    ];
    assert_obeyed_or_refused(&stages, Section::Dynamics(0), |line| format!("dynamics = {{ {line} }}"));
}

const TRIANGLES: &str = "[[cloth]]\nmesh = 'builtin:disc'\n";
const INFERRED: &str = "[[character]]\nname = 'a'\nfile = 'builtin:figure'
    [[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = { top = 0 }\nneural = 'builtin:coarse-skirt'\n";

#[test]
fn an_idle_key_is_refused_in_version_2_and_named_in_a_warning_otherwise() {
    let cases = [
        (TRIANGLES, "model = 'links'\nfabric = { shear = 1 }", "shear"),
        (TRIANGLES, "model = 'links'\ngrain = 45", "grain"),
        (TRIANGLES, "method = 'jacobi'\nfabric = { viscosity = 0.01 }", "viscosity"),
        (TRIANGLES, "model = 'links'\nfabric = { strain_limit = 0.01 }", "strain_limit"),
        (TRIANGLES, "model = 'links'\nfabric = { warp = 10 }", "warp"),
        (TRIANGLES, "model = 'stretch'\ngrain = 45", "grain"),
        (TRIANGLES, "model = 'stretch'\nfabric = { shear = 1 }", "shear"),
        (TRIANGLES, "unity = {}\nstiffness = 0.5", "stiffness"),
        (TRIANGLES, "frequency = 600\nreal_time = true", "real_time"),
        (TRIANGLES, "self_collision = false\ncollides_with = []\nlayer = 1", "layer"),
        (INFERRED, "fabric = 'denim'", "fabric"),
        (INFERRED, "mass = 2", "mass"),
    ];
    for (object, keys, idle) in cases {
        let (open, words) = (
            |version| Scene::parse(&format!("{version}\n{object}{keys}"), Path::new("s.toml")),
            format!("remove `{idle}`"),
        );
        refused(open("version = 2"), &words);
        for version in ["", "version = 1"] {
            let warnings = open(version).unwrap().warnings().to_vec();
            assert!(
                warnings.len() == 1 && warnings[0].contains(&words) && warnings[0].contains("s.toml:"),
                "{warnings:?}"
            );
        }
    }
    let handed_over = format!("version = 2\n{INFERRED}fabric = 'denim'\nfade = [[0, 0], [1, 1]]");
    assert_eq!(Scene::parse(&handed_over, Path::new("s.toml")).unwrap().warnings(), [""; 0]);
}

#[test]
fn the_default_model_obeys_shear_and_grain_on_triangles() {
    let hung =
        |keys: &str| bake(&format!("{TRIANGLES}scale = 0.5\nproxy = 80\npin = [1]\ndamping = 8\n{keys}"), 40).unwrap();
    let plain = hung("fabric = 'jersey'");
    for keys in [
        "fabric = { preset = 'jersey', shear = 1 }",
        "fabric = 'jersey'\ngrain = 45",
        "fabric = { preset = 'jersey', warp = 16.6, weft = 34.5 }",
    ] {
        over(&format!("change by {keys}, m"), farthest(&plain, &hung(keys)), 0.002);
    }
}

#[test]
fn a_version_2_scene_still_means_the_same() {
    let mut playback = Playback::new(Scene::open(&fixture("scene-2.toml")).unwrap(), &GPU.device, &GPU.queue).unwrap();
    assert_eq!(playback.scene().warnings(), [""; 0]);
    let ids = playback.cloths().to_vec();
    assert_eq!(
        ids.iter().map(|&id| playback.solver().model(id).unwrap()).collect::<Vec<_>>(),
        [Model::Woven, Model::Links]
    );
    over("height of the napkin, m", centre(&advance(&mut playback, 0.5)).y, 0.4);
}
