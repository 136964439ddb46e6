//! Pre-roll, lists of clips, loops, reports and the ground.

use crate::rig::*;

const SKIRT: &str = "[[cloth]]\nname = 'skirt'\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = { top = 0.01 }
self_collision = false\n";
const SKIRT_VERTICES: usize = 41 * 13;
const MAN: &str = "characters/AnimationLibrary_Godot_Standard.gltf";

fn figure(keys: &str) -> String {
    format!("[[character]]\nname = 'a'\nfile = 'builtin:figure'\n{keys}\n")
}

/// The first character's vertices at the start, and after each of so many steps.
fn bodies(text: &str, steps: usize) -> Vec<Vec<Vec3>> {
    let mut playback = play(text);
    let pose = |step| {
        GPU.submit(|encoder| playback.advance(encoder, if step == 0 { 0.0 } else { Playback::STEP }, None)).0.unwrap();
        positions(&playback.posed_vertices(playback.cloths().len()).unwrap())
    };
    (0..=steps).map(pose).collect()
}

fn steps_of(poses: &[Vec<Vec3>]) -> Vec<f32> {
    poses.windows(2).map(|pair| farthest(&pair[0], &pair[1])).collect()
}

fn centred(pose: &[Vec3]) -> Vec<Vec3> {
    placed(pose, Transform::from_translation(-centre(pose).with_y(0.0)))
}

#[test]
fn clips_play_in_turn_and_blend_without_a_jump_in_pose_or_pace() {
    let playing = |clips: &str| bodies(&figure(&format!("colliders = 'none'\nanimation = {clips}")), 150);
    let (walk, run) = (playing("'Walk'"), playing("'Run'"));
    let both = playing("[{ clip = 'Walk', seconds = 1 }, { clip = 'Run', blend = 0.5 }]");
    under("difference from the first clip, m", largest((0..=60).map(|at| farthest(&both[at], &walk[at]))), 1e-4);
    let after = (90..=150).map(|at| farthest(&centred(&both[at]), &centred(&run[at - 60])));
    under("difference from the second, m", largest(after), 1e-4);
    under("the longest step, over a run's", largest(steps_of(&both)) / largest(steps_of(&run)), 1.05);
    // Half of the blend is at each clip's pace.
    let way = 1.25 * 1.15 / 1.1 + 1.25 * 2.3 / 0.72;
    let ahead = centre(&both[150]).z - centre(&run[90]).z;
    under("error in the way that it went, m", (ahead - (way - 1.5 * 2.3 / 0.72)).abs(), 2e-3);

    let once = playing("{ clip = 'Run', loop = false }");
    under("move after the clip's end, m", farthest(&once[44], &once[150]), 1e-5);
    under("error in its stride, m", (centre(&once[150]).z - centre(&once[0]).z - 2.3).abs(), 1e-3);
    for (clips, words) in
        [("[]", "from 1 to"), ("[{ seconds = 1 }]", "needs `clip`"), ("{ clip = 0, blend = 1 }", "none to")]
    {
        refused(Scene::parse(&figure(&format!("animation = {clips}")), "s.toml".as_ref()), words);
    }
}

#[test]
fn a_preroll_is_simulated_before_pose_0_and_again_after_a_restart() {
    let sheet = "[[cloth]]\ngrid = { vertices = [9, 9] }\npin = [0, 8]\nself_collision = false";
    let (plain, mut rolled) =
        (poses(&mut play(&format!("frames = 40\n{sheet}"))), play(&format!("frames = 10\npreroll = 0.5\n{sheet}")));
    let first = poses(&mut rolled);
    under("difference from a later frame, m", largest((0..=10).map(|at| farthest(&first[at], &plain[at + 30]))), 1e-4);
    rolled.restart().unwrap();
    assert_eq!(poses(&mut rolled), first);
}

#[test]
fn a_garment_starts_no_faster_than_it_goes_on_with_a_preroll_or_without() {
    let worn = "[[cloth]]\nmesh = 'builtin:trousers'\ncharacter = 'a'\npin = { top = 0.01 }\nself_collision = false
frequency = 1200\ncollides_with = []
[[cloth]]\ngrid = { vertices = [3, 3] }\ntranslate = [5, 1, 0]";
    for preroll in [0.0, 0.75] {
        let mut playback = play(&format!("frames = 44\npreroll = {preroll}\n{}{worn}", figure("animation = 'Run'")));
        let fallen = 1.0 - centre(&pose_of(&mut playback, 1)).y;
        assert!(if preroll == 0.0 { fallen == 0.0 } else { fallen > 0.1 }, "the free sheet has fallen {fallen} m");
        let (poses, shape) = (poses(&mut playback), &playback.scene().cloths()[0].shape);
        let steps = steps_of(&poses);
        under("the first step, over the longest later", steps[0] / largest(steps[10..].iter().copied()), 1.0);
        under("strain at the start", strain_of(shape, &poses[0]), 0.03);
        let pace = (centre(&poses[1]) - centre(&poses[0])).z / FRAME;
        under("its lag behind the runner's pace, m/s", (pace - 2.3 / 0.72).abs(), 0.5);
    }
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_skirt_placed_by_hand_is_warned_of_and_starts_calmly_on_a_man_who_sits_or_stands() {
    for (clip, preroll) in [("Sitting_Idle_Loop", 0), ("Idle_Loop", 0), ("Sitting_Idle_Loop", 1)] {
        let mut playback = play(&format!(
            "frames = 1\npreroll = {preroll}\n[[character]]\nname = 'a'\nfile = {:?}\nanimation = '{clip}'
            [[cloth]]\nmesh = {:?}\nscale = 0.1\ntranslate = [0, 0.85, 0]\ncharacter = 'a'\npin = {{ top = 0.05 }}",
            sample(MAN),
            sample("garments/mh_long_skirt.obj")
        ));
        let warnings = playback.scene().warnings().join("\n");
        assert!(warnings.contains("vertex(es) inside a, up to 5"), "{warnings}");
        // The few vertices that his hands press into his thighs never come to rest.
        let poses = poses(&mut playback);
        let fast = poses[0].iter().zip(&poses[1]).filter(|(from, to)| from.distance(**to) > 0.7 * FRAME).count();
        under(&format!("share of the vertices over 0.7 m/s in {clip}"), fast as f32 / poses[0].len() as f32, 0.02);
    }
}

#[test]
fn a_garment_that_is_placed_in_its_wearer_starts_as_placed_and_comes_out_with_its_pins() {
    let mut playback = play(&format!("frames = 40\n{}{SKIRT}translate = [0, 0, 0.05]", figure("")));
    let warnings = playback.scene().warnings().join("\n");
    let poses = poses(&mut playback);
    // The waistband goes round the ball that ends the figure's chest.
    let deepest = |pose: &[Vec3]| largest(pose[..41].iter().map(|at| 0.088 - at.distance(Vec3::Y * 1.08)));
    under(
        "its way from where it was placed, m",
        farthest(&poses[0], &playback.scene().cloths()[0].file.mesh.positions),
        1e-6,
    );
    over("the pins' depth at the start, m", deepest(&poses[0]), 0.015);
    assert!(warnings.contains("vertex(es) inside a, up to 25 mm"), "{warnings}");
    under("their depth at the end, m", deepest(&poses[40]), 0.003);
    under("speed in the first frame, m/s", steps_of(&poses)[0] / FRAME, 1.0);
}

#[test]
fn a_bake_can_start_late_loop_and_take_objects_in_any_order() {
    let folder = Folder::new();
    folder.write("s.toml", figure("animation = 'Walk'\ncolliders = 'capsules'") + SKIRT);
    let bake = |flags: &str, vertices: usize| {
        folder.succeed(&format!("bake s.toml -o a.npy {flags}"));
        folder.npy("a.npy", vertices)
    };
    let body = bodies(&figure("animation = 'Walk'"), 12).pop().unwrap();
    let both = bake("--frames 12 --only a --only skirt", body.len() + SKIRT_VERTICES);
    under("difference in the body, m", farthest(&both[12][..body.len()], &body), 1e-5);
    let late = bake("--start 10 --frames 2", SKIRT_VERTICES);
    assert!(late.iter().eq(both[10..].iter().map(|pose| &pose[body.len()..])));

    let looped = bake("--loop --frames 66", SKIRT_VERTICES);
    let steps = steps_of(&looped);
    assert!(looped.len() == 67 && looped[0] == looped[66]);
    under("the last step, over the longest other", steps[65] / largest(steps[..65].iter().copied()), 1.0);
    under("its way from the origin, m", largest(looped.iter().map(|pose| centre(pose).z.abs())), 0.2);
    let uneven = folder.run("bake s.toml -o a.npy --loop --frames 10");
    assert!(String::from_utf8(uneven.stderr).unwrap().contains("each 66.0 frames"));
    assert_eq!(folder.run("bake s.toml -o a.npy --only a --only a").status.code(), Some(1));
}

#[test]
fn a_report_gives_the_worst_depth_strain_and_crossings_with_their_frames() {
    let (folder, grid) = (Folder::new(), "[[cloth]]\ngrid = { vertices = [3, 3] }\npin = { top = 9 }\n");
    let there_and_back =
        |to: &str| format!("keys = [{{ time = 0 }}, {{ time = 0.1, translate = {to} }}, {{ time = 0.2 }}]");
    let ball = format!(
        "[[collider]]\nshape = 'sphere'\ncenter = [0, -0.3, 0]\nradius = 0.2\n{}",
        there_and_back("[0, 0.15, 0]")
    );
    let upright =
        format!("{grid}rotate = [90, 0, 0]\ntranslate = [0.1, 0.65, 0.3]\n{}", there_and_back("[0, -0.17, 0]"));
    folder.write("s.toml", format!("frames = 12\n{grid}collides_with = []\n{upright}\n{ball}"));
    folder.succeed("bake s.toml -o a.npy --report r.json");
    let report: serde_json::Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
    let worst = &report["cloths"][0]["worst"];
    under("error in the depth, m", (worst["depth"]["value"].as_f64().unwrap() as f32 - 0.05).abs(), 1e-4);
    let level = Mesh::grid(Vec2::ONE, [3, 3]);
    let pose = folder.npy("a.npy", 18).remove(6);
    assert!(crossings_among(&[corners(&level, &pose[..9]), corners(&level, &pose[9..])].concat()) > 0);
    assert!(worst["crossings"]["value"].as_u64() > Some(0), "{worst}");
    assert_eq!([&worst["depth"]["frame"], &worst["crossings"]["frame"]], [6, 6]);
    assert!(worst["strain_mean"]["value"].as_f64().unwrap() < 1e-5);
}

#[test]
fn the_ground_stops_cloth_if_it_is_set_or_under_a_character() {
    let lowest = |before: &str, height: f32| {
        let sheet =
            format!("[[cloth]]\ngrid = {{ vertices = [5, 5] }}\ntranslate = [3, {height}, 0]\nself_collision = false");
        let pose = poses(&mut play(&format!("frames = 60\nair_density = 0\n{before}\n{sheet}"))).pop().unwrap();
        smallest(pose.iter().map(|at| at.y))
    };
    let standing = figure("colliders = 'none'\ntranslate = [0, 0.2, 0]");
    under("gap to a ground that is set, m", (lowest("ground = -0.5", 0.3) + 0.5).abs(), 0.006);
    under("gap to a character's, m", (lowest(&standing, 0.5) - 0.2).abs(), 0.006);
    for (before, height) in [("", 0.3), (&format!("ground = false\n{standing}"), 0.5), (&standing, -1.0)] {
        under("height of one that falls on, m", lowest(before, height), -3.0);
    }
}

#[test]
fn a_garment_goes_with_a_wearer_that_is_keyed_through_the_ground() {
    let keys = "colliders = 'none'\nkeys = [{ time = 0 }, { time = 1, translate = [0, -1.5, 0] }]";
    let end = poses(&mut play(&format!("frames = 60\n{}{SKIRT}", figure(keys)))).pop().unwrap();
    under("its height, m", largest(end.iter().map(|at| at.y)), -0.3);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn the_ground_holds_a_lying_knights_cape_and_a_captured_walkers_feet() {
    let mut playback = play(&format!(
        "frames = 150\n[[character]]\nname = 'a'\nfile = {0:?}\nanimation = 'Lie_Down'\ncolliders = 'capsules'
        [[cloth]]\nmesh = {{ file = {0:?}, node = 'Knight_Cape' }}\ncharacter = 'a'\nproxy = 200\npin = {{ top = 0.1 }}
        self_collision = false",
        sample("characters/Knight.glb")
    ));
    let (poses, pins) = (poses(&mut playback), playback.scene().cloths()[0].shape.pins());
    let free = poses.iter().flat_map(|pose| (0..56).filter(|own| !pins.contains(own)).map(|own| pose[own as usize].y));
    // His own back goes under the ground, and takes some of it along.
    over("height of the cape, m", smallest(free), -0.05);

    let walker = format!(
        "[[character]]\nfile = {:?}\nanimation = {:?}\nvrm_springs = false\ncolliders = 'none'",
        sample("vrm/Godette_vrm0.vrm"),
        sample("motion/cmu_12_01_walk.bvh")
    );
    let soles: Vec<f32> = bodies(&walker, 250).iter().map(|pose| smallest(pose.iter().map(|at| at.y))).collect();
    over("height of the soles, m", smallest(soles.iter().copied()), -0.005);
    under("their mean height, m", soles.iter().sum::<f32>() / soles.len() as f32, 0.02);
}

#[test]
fn a_garment_that_is_placed_in_a_fitting_pose_is_skinned_from_there() {
    // A cuff round the left elbow, with the arm turned out by a right angle about the shoulder.
    let (shoulder, elbow) = (vec3(0.165, 1.38, 0.0), vec3(0.23, 1.12, 0.0));
    let out = shoulder + Quat::from_rotation_z(std::f32::consts::FRAC_PI_2) * (elbow - shoulder);
    let mut playback = play(&format!(
        "{}[[cloth]]\ngrid = {{ size = [0.04, 0.04], vertices = [3, 3] }}\ntranslate = {}\ncharacter = 'a'\npin = {{ top = 1 }}",
        figure("fitting_pose = { LeftUpperArm = [0, 0, 90] }"),
        out + Vec3::Y * 0.05
    ));
    under(
        "its way from beside the hanging elbow, m",
        centre(&advance(&mut playback, 0.1)).distance(elbow + Vec3::X * 0.05),
        1e-4,
    );
}

#[test]
fn a_pattern_is_sewn_over_the_layer_under_it_and_its_groups_are_checked_first() {
    let tunic = "[[cloth]]\npattern = 'builtin:tunic'\nedge_length = 0.04\ncharacter = 'a'\n";
    refused(
        Scene::parse(&format!("{}{tunic}stiffness = {{ group = 'x' }}", figure("")), "s.toml".as_ref()),
        "group `x`",
    );
    let trousers = "[[cloth]]\nmesh = 'builtin:trousers'\ncharacter = 'a'\npin = { top = 0.01 }\n";
    let mut playback = play(&format!("{}{trousers}{tunic}", figure("")));
    let layers =
        [0, 1].map(|own| corners(&playback.scene().cloths()[own].file.mesh.clone(), &pose_of(&mut playback, own)));
    assert_eq!(crossings_among(&layers.concat()), layers.iter().map(|own| crossings_among(own)).sum::<usize>());
}
