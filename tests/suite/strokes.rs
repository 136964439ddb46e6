//! Brush strokes over pins and maps, and which controls a scene offers.

use std::path::Path;

use drapery::scene::{Section, Setting};

use crate::rig::*;

/// 21 vertices a side, 5 cm apart. The middle one is number 220.
fn brushed(keys: &str, strokes: &str) -> Result<Scene, formats::FileError> {
    let text = format!("version = 2\n[[cloth]]\ngrid = {{ vertices = [21, 21] }}\n{keys}\nstrokes = [{strokes}]");
    Scene::parse(&text, Path::new("s.toml"))
}

fn maps(keys: &str, strokes: &str) -> VertexMaps {
    brushed(keys, strokes).unwrap().cloths()[0].shape.maps().clone()
}

#[test]
fn a_stroke_is_full_in_its_middle_and_fades_to_what_was_there() {
    let dab = "{ map = 'mass', value = 4, radius = 0.2, points = [[0, 0, 0]] }";
    let mass = maps("mass = 2", dab).mass;
    under(
        "error along a row",
        largest([4.0, 4.0, 4.0, 3.0, 2.0, 2.0].iter().zip(&mass[220..]).map(|(a, b)| (a - b).abs())),
        1e-4,
    );
    assert_eq!(maps("", &dab.replace("radius", "strength = 0.5, radius")).mass[220], 2.5);
    let erased =
        maps("mass = 2", &format!("{dab}, {{ map = 'mass', action = 'erase', radius = 0.5, points = [[0, 0, 0]] }}"));
    assert_eq!(erased.mass, [2.0; 441]);
    let reach = maps("", &dab.replace("'mass', value = 4", "'max_distance', value = 0.01")).max_distance;
    assert!(reach[220] == 0.01 && (0.02..2.0).contains(&reach[223]) && reach[225] == f32::INFINITY, "{reach:?}");
}

#[test]
fn strokes_mirror_smooth_and_pin() {
    let spike = "{ map = 'stiffness', value = 9, radius = 0.01, mirror = true, points = [[0.25, 0, 0]] }";
    let changed = |values: &[f32]| Vec::from_iter((0..441).filter(|&vertex| values[vertex] != 1.0));
    assert_eq!(changed(&maps("", spike).stiffness), [215, 225]);
    let smooth = maps(
        "",
        &format!("{spike}, {{ map = 'stiffness', action = 'smooth', radius = 0.2, points = [[0.25, 0, 0]] }}"),
    );
    assert!(smooth.stiffness[225] < 3.0 && smooth.stiffness[224] > 1.3 && smooth.stiffness[215] == 9.0);
    let pins = "{ map = 'pin', radius = 0.06, points = [[0, 0, 0]] }, { map = 'pin', action = 'erase', radius = 0.01, points = [[0, 0, 0]] }";
    assert_eq!(brushed("pin = [0]", pins).unwrap().cloths()[0].shape.pins(), [0, 199, 219, 221, 241]);
}

#[test]
fn a_stroke_reaches_inside_a_solid() {
    let fall = |keys: &str| {
        let ball =
            "[[solid]]\nmesh = 'builtin:ball'\nelement_size = 0.3\nself_collision = false\ntranslate = [9, 0, 0]";
        let mut playback = play(&format!("{ball}\n{keys}"));
        centre(&advance(&mut playback, 0.0)).y - centre(&advance(&mut playback, 0.2)).y
    };
    let everywhere = "radius = 4, points = [[0, 0, 0]] }]";
    for keys in [
        format!("pin = {{ top = 0.3 }}\nstrokes = [{{ map = 'pin', action = 'erase', {everywhere}"),
        format!(
            "max_distance = {{ gradient = [[0, 0.001]] }}\nstrokes = [{{ map = 'max_distance', value = 10, {everywhere}"
        ),
    ] {
        over("its fall, m", fall(&keys), 0.15);
    }
}

#[test]
fn painted_bending_is_the_same_as_a_map_of_it() {
    let stroke = "strokes = [{ map = 'bending_stiffness', value = 50, radius = 9, points = [[0, 0, 0]] }]";
    let [painted, mapped, plain] = [stroke, "bending_stiffness = 50", ""].map(|keys| {
        let grid = "grid = { size = [0.1, 0.1], vertices = [5, 5] }\npin = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\nself_collision = false";
        advance(&mut play(&format!("[[cloth]]\n{grid}\n{keys}")), 0.2)
    });
    assert!(painted == mapped && farthest(&painted, &plain) > 0.01);
}

#[test]
fn a_wrong_stroke_is_refused_at_its_line() {
    for (stroke, words) in [
        ("map = 'colour', value = 1", "s.toml:5: `map` cannot be"),
        ("map = 'mass'", "needs `value`"),
        ("map = 'mass', value = 0", "mass at vertex"),
        ("map = 'pin', value = 1", "remove `value`"),
        ("map = 'pin', action = 'smooth'", "for pins"),
        ("map = 'collides', value = 0", "remove the strokes of `collides`"),
    ] {
        refused(brushed("", &format!("{{ {stroke}, radius = 0.1, points = [[0, 0, 0]] }}")), words);
    }
}

#[test]
fn links_offer_only_the_controls_that_they_obey() {
    let keys =
        |playback: &Playback| Vec::from_iter(playback.scene().knobs(Section::Fabric(0)).iter().map(|knob| knob.key));
    let [woven, mut links] = ["woven", "links"]
        .map(|model| play(&format!("version = 2\n[[cloth]]\ngrid = {{ vertices = [3, 3] }}\nmodel = '{model}'")));
    assert!(["warp", "weft", "viscosity", "strain_limit"].iter().all(|key| keys(&woven).contains(key)));
    assert_eq!(keys(&links), ["density", "stretch", "shear", "bending", "drag", "lift"]);
    links.set(Section::Fabric(0), "stretch", &Setting::Number(50.0)).unwrap();
    assert_eq!(links.solver().params(links.cloths()[0]).unwrap().fabric.stretch(), 50.0);
}
