//! The gallery's trained skirt against the solver, and the training command.

use std::path::{Path, PathBuf};

use crate::rig::*;

const DT: f64 = 1.0 / 60.0;
/// Vertices in a row of the skirt.
const ROW: usize = 41;

fn model() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("gallery/coarse-skirt.safetensors")
}

fn scene(character: &str, skirts: &[&str]) -> String {
    let skirt = |keys: &&str| {
        format!(
            "[[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = {{ top = 0 }}\ncollides_with = []\nself_collision = false\n{keys}\n"
        )
    };
    let skirts = skirts.iter().map(skirt).collect::<String>().replace("NEURAL", &format!("neural = {:?}", model()));
    format!("[[character]]\nname = 'a'\nfile = 'builtin:figure'\n{character}\n{skirts}")
}

/// Steps, and returns every cloth.
fn next(playback: &mut Playback) -> Vec<Vec<Vec3>> {
    advance(playback, DT);
    playback.cloths().to_vec().into_iter().map(|id| positions(&read(&GPU, playback.solver_mut(), id))).collect()
}

fn mean_distance(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f32>() / a.len() as f32
}

/// The skirt skinned with the model's own smoothed weights, which stretch it less than those of the nearest skin.
fn plainly_skinned(rig: &formats::Rig, time: f32, rest: &[Vec3]) -> Vec<Vec3> {
    let bytes = std::fs::read(model()).unwrap();
    let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    let [joints, weights] =
        ["joints", "weights"].map(|name| bytemuck::pod_collect_to_vec::<u8, f32>(file.tensor(name).unwrap().data()));
    let (walk, count) = (1, joints.len() / 5);
    let (pose, seconds) = (rig.pose(Some(walk), time % rig.clips()[walk].1), rig.clips()[walk].1);
    let skinned = |(vertex, &at): (usize, &Vec3)| {
        let own = &weights[(vertex / ROW * (ROW - 1) + vertex % ROW % (ROW - 1)) * count..];
        let parts =
            joints.chunks(5).zip(own).map(|(joint, weight)| pose[joint[0] as usize].transform_point3(at) * weight);
        parts.sum::<Vec3>() + Vec3::Z * 1.15 * (time / seconds).floor()
    };
    rest.iter().enumerate().map(skinned).collect()
}

#[test]
fn on_a_clip_that_it_never_saw_the_model_beats_plain_skinning() {
    let mut playback = play(&scene("animation = 'Walk'", &["NEURAL", ""]));
    let (shape, rig) =
        (playback.scene().cloths()[0].shape.clone(), playback.scene().objects().last().unwrap().1.rig.clone());
    (0..30).for_each(|_| _ = next(&mut playback));
    let (mut strains, mut distances, mut inside) = (Vec2::ZERO, Vec2::ZERO, 0);
    for _ in 0..132 {
        let now = next(&mut playback);
        let both = [&now[0], &plainly_skinned(&rig, playback.time() as f32, &shape.mesh().positions)];
        strains += Vec2::from(both.map(|pose| strain_of(&shape, pose))) / 132.0;
        distances += Vec2::from(both.map(|pose| mean_distance(pose, &now[1]))) / 132.0;
        let body = playback.world_colliders();
        let is_inside = |at: &&Vec3| {
            body.iter().any(|(shape, matrix)| {
                let Shape::Capsule { a, b, radii } = *shape else { return false };
                capsule_depth(**at, matrix.transform_point3(a), matrix.transform_point3(b), radii) > 0.0
            })
        };
        inside += now[0].iter().filter(is_inside).count();
    }
    under(&format!("strain over skinning's, {strains}"), strains.x / strains.y, 0.5);
    under("share inside the body", inside as f32 / (132 * ROW * 13) as f32, 0.02);
    under(&format!("distance from the solver over skinning's, {distances} m"), distances.x / distances.y, 0.7);
}

fn hem_radius(skirt: &[Vec3]) -> f32 {
    skirt[12 * ROW..].iter().map(|at| at.with_y(0.0).length()).sum::<f32>() / ROW as f32
}

#[test]
fn a_spin_flares_the_hem_which_swings_on_after_the_stop_and_settles() {
    let spin = "animation = 'Stand'\nkeys = [{ time = 0.5 }, { time = 2.5, rotate = [0, 720, 0] }]";
    let mut playback = play(&scene(spin, &["NEURAL", "", "NEURAL\nmotion_scale = 0"]));
    let frames: Vec<Vec<Vec<Vec3>>> = (0..300).map(|_| next(&mut playback)).collect();
    under("dynamics of a still body, m", farthest(&frames[25][0], &frames[25][2]), 1e-5);
    let [inferred, simulated, draped] =
        [0, 1, 2].map(|skirt| frames[110..150].iter().map(|frame| hem_radius(&frame[skirt])).sum::<f32>() / 40.0);
    under(&format!("error of the radius {inferred} m"), (inferred / simulated - 1.0).abs(), 0.25);
    over("flare past the drape, m", inferred - draped, 0.02);
    let speed = |frame: usize| mean_distance(&frames[frame][0], &frames[frame + 6][0]) * 10.0;
    over("speed 0.2 s after the stop, m/s", speed(162), 0.05);
    under("speed 2.4 s after it, m/s", speed(292), 0.01);
}

#[test]
fn a_hand_over_moves_nothing_by_much_more_than_its_ordinary_motion() {
    let mut playback = play(&scene(
        "animation = 'Walk'",
        &["NEURAL\nfade = [[0.5, 0], [1.5, 1], [2, 1], [3, 0]]", "NEURAL", "NEURAL\nfade = [[0.5, 0], [0.51, 0.999]]"],
    ));
    let (mut before, mut excess) = (next(&mut playback), 0f32);
    for frame in 2..200 {
        let now = next(&mut playback);
        for vertex in 0..13 * ROW {
            let [fading, inferred, simulated] =
                [0, 1, 2].map(|skirt| now[skirt][vertex].distance(before[skirt][vertex]));
            excess = excess.max(fading - inferred.max(simulated));
        }
        if frame == 110 {
            over("distance from the model once the solver has taken over, m", mean_distance(&now[0], &now[1]), 0.005);
        }
        before = now;
    }
    under("excess, m", excess, 0.005);
    under("distance from the model once it is back, m", farthest(&before[0], &before[1]), 0.005);
}

#[test]
fn a_neural_garment_teleports_and_restores() {
    let jump = "animation = 'Walk'\nkeys = [{ time = 0 }, { time = 0.3, translate = [50, 0, 0], teleport = true }]";
    let [mut plain, mut jumping] = ["animation = 'Walk'", jump].map(|character| play(&scene(character, &["NEURAL"])));
    let [here, there] =
        [&mut plain, &mut jumping].map(|playback| (0..25).map(|_| next(playback)).last().unwrap().remove(0));
    under("disturbance, m", farthest(&placed(&here, at(50.0, 0.0, 0.0)), &there), 1e-3);

    let snapshot = GPU.submit(|encoder| plain.solver_mut().snapshot(encoder)).0.unwrap().wait().unwrap();
    let results = [(); 2].map(|()| {
        plain.solver_mut().restore(&snapshot).unwrap();
        let id = plain.cloths()[0];
        GPU.submit(|encoder| plain.solver_mut().step(encoder, 0.07).unwrap());
        read(&GPU, plain.solver_mut(), id)
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn a_wrong_model_is_refused() {
    let open = |text: String| Scene::parse(&text, Path::new("s.toml"));
    refused(open(scene("", &["NEURAL\nscale = 1.01"])), "is for another mesh, whose particle 0");
    refused(
        open(scene("", &["NEURAL"]).replace("builtin:coarse-skirt", "builtin:skirt")),
        "of 520 particles, but this one has 2000",
    );
    refused(open(scene("", &["NEURAL"]).replace("builtin:figure", "builtin:doll")), "another skeleton");
    let (folder, bytes) = (Folder::new(), std::fs::read(model()).unwrap());
    for length in [0, 5, 100, bytes.len() - 1] {
        refused(formats::read_network(&folder.write("m", &bytes[..length])), "cut short");
    }
    let (mut newer, at) = (bytes.clone(), bytes.windows(11).position(|run| run == b"\"version\":\"").unwrap());
    newer[at + 11] = b'3';
    refused(formats::read_network(&folder.write("m", newer)), "has version 3, but this drapery reads up to 2");
}

#[cfg(all(feature = "train", unix))]
#[test]
fn training_lowers_the_loss_and_an_interrupted_run_resumes_to_the_same_model() {
    use std::io::{BufRead, BufReader};

    let folder = Folder::new();
    // Poses grow during a run, so the loss to beat is that of a run that barely learns, on the same poses.
    let [untrained, trained] = [1e-6, 0.01].map(|rate| {
        let train = format!("[train]\nwidth = 32\nbatch = 2\nsteps = 200\nlearning_rate = {rate}");
        folder.write("s.toml", scene("animation = 'Run'", &["neural = 'a'"]) + &train);
        let log = String::from_utf8(folder.run("train s.toml -o a").stderr).unwrap();
        log.rsplit_once("stretch ").unwrap().1.split(',').next().unwrap().parse::<f32>().unwrap()
    });
    under("last stretch loss over that without learning", trained / untrained, 0.8);

    let mut child = folder.command("train s.toml -o b").stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().starts_with("step 10,"));
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(lines.last().unwrap().unwrap().contains("interrupted at step") && !child.wait().unwrap().success());
    assert!(String::from_utf8(folder.run("train s.toml -o b --seed 1").stderr).unwrap().contains("other settings"));
    assert!(String::from_utf8(folder.run("train s.toml -o b").stderr).unwrap().starts_with("going on from step"));
    assert_eq!(folder.names(), ["a", "b", "s.toml"]);
    // The header's keys come in any order.
    assert!(folder.read("a")[4000..] == folder.read("b")[4000..]);
    folder.succeed("bake s.toml --frames 3 -o s.npy");
    assert_eq!(folder.npy("s.npy", 13 * ROW).len(), 4);
}

#[cfg(feature = "train")]
#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_skirt_trains_on_a_real_character() {
    let folder = Folder::new();
    let text = format!(
        "[[character]]\nname = 'a'\nfile = {:?}\nanimation = 'Walk_Loop'\ncolliders = 'mesh'
        [[cloth]]\nmesh = {:?}\nscale = 0.1\ntranslate = [0, 0.85, 0]\ncharacter = 'a'\npin = {{ top = 0.05 }}\nneural = 'a'
        [train]\nclips = ['Walk_Formal_Loop', 'Jog_Fwd_Loop']\nwidth = 32\nbatch = 2\nlearning_rate = 0.01",
        sample("characters/AnimationLibrary_Godot_Standard.gltf"),
        sample("garments/mh_long_skirt.obj")
    );
    let path = folder.write("s.toml", text);
    let strains = [1, sized(150, 1500)].map(|steps| {
        folder.succeed(&format!("train s.toml -o a --steps {steps}"));
        let mut playback = Playback::new(Scene::open(&path).unwrap(), &GPU.device, &GPU.queue).unwrap();
        (0..13)
            .map(|_| strain_of(&playback.scene().cloths()[0].shape.clone(), &advance(&mut playback, 0.1)))
            .sum::<f32>()
            / 13.0
    });
    under(&format!("strain after training over before, {strains:?}"), strains[1] / strains[0], 0.8);
}
