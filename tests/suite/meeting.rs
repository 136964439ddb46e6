//! In a scene with nothing set, everything meets everything, and contact carries load.

use std::path::Path;

use crate::rig::*;

const FLOOR: &str = "\n[[collider]]\nshape = 'plane'\n";
const HAMMOCK: &str = "[[cloth]]\nname = 'hammock'\ngrid = { size = [0.6, 0.6], vertices = [13, 13] }
    translate = [0, 0.5, 0]\npin = [0, 12, 156, 168]\n";
const NAPKIN: &str =
    "[[cloth]]\nname = 'napkin'\ngrid = { size = [0.25, 0.25], vertices = [7, 7] }\ntranslate = [0, 0.6, 0]\n";

fn lowest(points: &[Vec3]) -> f32 {
    smallest(points.iter().map(|point| point.y))
}

fn highest(points: &[Vec3]) -> f32 {
    largest(points.iter().map(|point| point.y))
}

#[test]
fn a_napkin_lands_on_a_hammock_unless_a_key_opts_out() {
    let height = |napkin: &str, hammock: &str| {
        centre(&advance(&mut play(&format!("{NAPKIN}{napkin}\n{HAMMOCK}{hammock}{FLOOR}")), 1.0)).y
    };
    over("height, m", height("", ""), 0.44);
    over("height if one names the other, m", height("collides_with = []", "collides_with = 'napkin'"), 0.44);
    under("height if one has an empty list, m", height("", "collides_with = []"), 0.01);
}

#[test]
fn a_sheet_lands_on_a_soft_block() {
    let sheet = advance(
        &mut play(&format!(
            "[[cloth]]\ngrid = {{ size = [0.5, 0.5], vertices = [13, 13] }}\ntranslate = [0, 0.4, 0]
            [[solid]]\nmesh = 'builtin:cube'\nscale = 0.25\nelement_size = 0.09\ntranslate = [0, 0.13, 0]{FLOOR}"
        )),
        1.0,
    );
    under("error of the height, m", (sheet[84].y - 0.254).abs(), 0.005);
}

#[test]
fn a_sheet_stays_on_a_figure_that_does_not_wear_it() {
    for (colliders, tolerance) in [("", 0.005), ("colliders = 'capsules'", 0.05)] {
        let mut playback = play(&format!(
            "[[character]]\nfile = 'builtin:figure'\nanimation = 'Stand'\ntranslate = [3, 0, 0]\n{colliders}
            [[cloth]]\ngrid = {{ size = [0.8, 0.8], vertices = [15, 15] }}\ntranslate = [3, 1.95, 0]{FLOOR}"
        ));
        under("error of the height, m", (highest(&advance(&mut playback, sized(1.0, 2.0))) - 1.707).abs(), tolerance);
    }
}

#[test]
fn a_heap_never_crosses_itself() {
    let mut playback = play(&format!(
        "[[cloth]]\ngrid = {{ size = [0.3, 1.0], vertices = [9, 31] }}\nrotate = [85, 0, 4]\ntranslate = [0, 0.55, 0]{FLOOR}"
    ));
    let mesh = playback.scene().cloths()[0].shape.mesh().clone();
    for _ in 0..sized(20, 40) {
        assert_eq!(crossings_among(&corners(&mesh, &advance(&mut playback, 0.05))), 0);
    }
}

#[test]
fn a_crowd_of_objects_has_no_limit_on_partners() {
    let count = sized(48, 300);
    let side = (count as f32).sqrt().ceil() as u32;
    let scrap = |index: u32| {
        let [x, z] = [index % side, index / side].map(|place| (place as f32 + 0.5) / side as f32 - 0.5);
        format!("[[cloth]]\ngrid = {{ size = [0.04, 0.04], vertices = [2, 2] }}\ntranslate = [{x}, 0.03, {z}]\n")
    };
    let tray = "[[cloth]]\ngrid = { size = [1.2, 1.2], vertices = [3, 3] }\nmax_distance = 0\n";
    let mut playback = play(&format!("{tray}{}", (0..count).map(scrap).collect::<String>()));
    advance(&mut playback, 0.3);
    (1..=count as usize).for_each(|scrap| assert!(lowest(&pose_of(&mut playback, scrap)) > 0.0, "{scrap} fell"));
}

#[test]
fn a_crowd_of_characters_has_no_limit_on_colliders() {
    let figure = |index: u32| {
        format!("[[character]]\nfile = 'builtin:figure'\ncolliders = 'capsules'\ntranslate = [{}, 0, 0]\n", 2 * index)
    };
    let sheet = "[[cloth]]\ngrid = { size = [0.3, 0.3], vertices = [5, 5] }\ntranslate = [58, 1.8, 0]\n";
    let mut playback = play(&format!("{}{sheet}", (0..30).map(figure).collect::<String>()));
    over("height, m", highest(&advance(&mut playback, 0.5)), 1.65);
}

#[test]
fn objects_that_are_far_apart_neither_wake_nor_hold_back_each_other() {
    let resting = "[[cloth]]\ngrid = { size = [0.2, 0.2], vertices = [3, 3] }\ntranslate = [0, 0.004, 0]\n";
    // Two layers that fall together, much faster than their gap in a round.
    let falling =
        |y: f32| format!("[[cloth]]\ngrid = {{ size = [0.2, 0.2], vertices = [3, 3] }}\ntranslate = [0, {y}, 0]\n");
    let mut playback = play(&format!("air_density = 0\n{resting}{}{}{FLOOR}", falling(30.0), falling(30.005)));
    advance(&mut playback, 1.5);
    under("error of the fall, m", (centre(&pose_of(&mut playback, 2)).y - (30.005 - G * 1.5 * 1.5 / 2.0)).abs(), 0.03);
    let id = playback.cloths()[0];
    assert!(status(&GPU, playback.solver_mut(), id).asleep);
    advance(&mut playback, 1.2);
    let heights = [0, 1, 2].map(|object| lowest(&pose_of(&mut playback, object)));
    assert!(heights.is_sorted(), "{heights:?}");
}

#[test]
fn a_collider_plays_its_only_clip_and_asks_which_of_several() {
    let sheet = "[[cloth]]\ngrid = { size = [0.5, 0.5], vertices = [11, 11] }\ntranslate = [0, 0.32, 0]\n";
    let file = fixture("defaults/rises.gltf");
    let collider = format!("{sheet}[[collider]]\nshape = 'mesh'\nmesh = {file:?}\n");
    let worn = format!("{sheet}character = 'a'\n[[character]]\nname = 'a'\nfile = {file:?}\nanimation = 'Rise'");
    let cases = [
        (collider.clone(), 0.604),
        (worn, 0.604),
        (format!("{collider}scale = [1, 0.5, 1]"), 0.304),
        (format!("{collider}animation = false"), 0.304),
    ];
    for (text, height) in cases {
        let mut playback = play(&text);
        under("error of the height, m", (advance(&mut playback, 1.25)[60].y - height).abs(), 0.003);
        under(
            "error of what is drawn, m",
            (highest(&positions(&playback.posed_vertices(1).unwrap())) + 0.004 - height).abs(),
            1e-4,
        );
    }
    let several = format!("{sheet}[[collider]]\nshape = 'mesh'\nmesh = 'builtin:figure'");
    refused(Scene::parse(&format!("version = 2\n{several}"), Path::new("s.toml")), "say which to play");
    assert!(Scene::parse(&several, Path::new("s.toml")).unwrap().warnings()[0].contains("say which to play"));
}

/// The mean height of a vertex of the first object over the last half second of one and a half.
fn settled_height(text: &str, vertex: usize) -> f32 {
    let mut playback = play(text);
    advance(&mut playback, 1.0);
    (0..10).map(|_| advance(&mut playback, 0.05)[vertex].y).sum::<f32>() / 10.0
}

#[test]
fn a_strip_sags_by_the_true_weight_of_its_load() {
    // From m g = 2 K w d (1 / l - 1 / √(l² + d²)), for 8,000 N/m, a width of 0.2 m and a free length of 0.4 m.
    let coarse = [(1250, false, [11, 3], 0.164), (250, true, [11, 3], 0.093), (1250, true, [21, 5], 0.164)];
    let fine = [(1250, true, [11, 3], 0.164), (250, false, [11, 3], 0.093), (1250, true, [41, 9], 0.164)];
    for (density, tethers, [long, wide], sag) in coarse.into_iter().chain(fine.into_iter().take(sized(0, 3))) {
        let text = format!(
            "[[cloth]]\ngrid = {{ size = [1, 0.2], vertices = [{long}, {wide}] }}\ndamping = 8\ntethers = {tethers}
            fabric = {{ density = 0.2, stretch = 8000, shear = 50 }}
            pin = [{{ box = [[-1, -1, -1], [-0.499, 1, 1]] }}, {{ box = [[0.499, -1, -1], [1, 1, 1]] }}]
            [[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\ntranslate = [0, 0.105, 0]\nelement_size = 0.1
            density = {density}\ndamping = 8"
        );
        under(
            &format!("error of the sag at {density} kg/m³, {long} long"),
            (-settled_height(&text, long * wide / 2) / sag - 1.0).abs(),
            0.2,
        );
    }
}

#[test]
fn a_solid_is_squeezed_by_the_true_weight_of_its_load() {
    // 10 kg on 40 g, which is a strain of m g / (E A).
    let mut playback = play(&format!(
        "[[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\ntranslate = [0, 0.1, 0]\nelement_size = 0.07\ndensity = 5
        stiffness = 5e4\npreserve_volume = false\ndamping = 20
        [[solid]]\nmesh = 'builtin:cube'\nscale = [0.24, 0.1, 0.24]\ntranslate = [0, 0.253, 0]\nelement_size = 0.1
        density = 1736\nstiffness = 1e6\ndamping = 20{FLOOR}"
    ));
    let foam = advance(&mut playback, 0.75);
    let squeeze = 0.2 - (highest(&foam) - lowest(&foam));
    under("error of the squeeze", (squeeze / (0.2 * 10.0 * G / (5e4 * 0.04)) - 1.0).abs(), 0.2);
}

#[test]
fn a_small_solid_touches_the_floor() {
    let die =
        format!("[[solid]]\nmesh = 'builtin:cube'\nscale = 0.01\nelement_size = 0.01\ntranslate = [0, 0.01, 0]{FLOOR}");
    under("gap, m", lowest(&advance(&mut play(&die), 0.2)).abs(), 2e-4);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_skirt_stays_outside_the_skin_of_a_walking_man() {
    let (man, tube) = (sample("characters/CesiumMan.glb"), fixture("defaults/tube.obj"));
    let mut playback = play(&format!(
        "[[character]]\nname = 'man'\nfile = {man:?}\nanimation = 0
        [[cloth]]\nmesh = {tube:?}\ncharacter = 'man'\npin = {{ top = 0.01 }}"
    ));
    let body = playback.scene().objects().nth(1).unwrap().1.clone();
    let pins = playback.scene().cloths()[0].shape.pins().to_vec();
    for frame in (3..=90).step_by(3) {
        let skirt = advance(&mut playback, 0.05).into_iter().zip(0..).filter(|(_, vertex)| !pins.contains(vertex));
        let skin = corners(&body.mesh, &positions(&playback.posed_vertices(1).unwrap()));
        // In these frames his hand is inside his hip, so the cloth between the two has no outside to be in.
        let most = if (30..=36).contains(&frame) { 0.015 } else { 0.002 };
        under(&format!("depth in frame {frame}, m"), largest(skirt.map(|(at, _)| depth(at, &skin))), most);
    }
}

#[test]
fn objects_that_start_touching_do_not_stick_to_each_other() {
    let curtain = |x: f32| {
        format!(
            "[[cloth]]\ngrid = {{ size = [0.5, 1], vertices = [4, 7] }}\nrotate = [90, 0, 0]\ntranslate = [{x}, 0, 0]\n"
        )
    };
    let beside = advance(&mut play(&format!("{}{}pin = {{ top = 0.01 }}", curtain(0.5), curtain(0.0))), 0.5);
    over("fall of a curtain beside another, m", -centre(&beside).y, 1.0);
    let block = |y: f32| {
        format!("[[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\nelement_size = 0.1\ntranslate = [0, {y}, 0]\n")
    };
    let stacked = advance(&mut play(&format!("{}{}{FLOOR}", block(0.3), block(0.1))), 0.5);
    under("error of the height of a block on another, m", (lowest(&stacked) - 0.2).abs(), 0.01);
}
