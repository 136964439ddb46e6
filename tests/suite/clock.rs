//! A scene's `fps` only says which poses are written.

use crate::rig::*;

const JAB: &str =
    "[[cloth]]\ngrid = { size = [0.6, 0.6], vertices = [9, 9] }\nrotate = [90, 0, 0]\npin = { top = 0.001 }
    [[collider]]\nshape = 'sphere'\ncenter = [0, -0.1, -0.15]\nradius = 0.1
    keys = [{ time = 0 }, { time = 0.04, translate = [0, 0, 0.15] }, { time = 0.08, translate = [0, 0, 0] }]\n";

/// A skirt on a runner, a heap, a muscle with a keyed material, and bones, in gusts.
const BUSY: &str =
    "[[character]]\nname = 'a'\nfile = 'builtin:doll'\nanimation = 'Run'\nbones = [{ roots = 'Ponytail' }]
    [[cloth]]\nmesh = 'builtin:coarse-skirt'\nproxy = 100\ncharacter = 'a'\npin = { top = 0 }
    [[cloth]]\ngrid = { size = [0.1, 0.5], vertices = [3, 12] }\nrotate = [85, 0, 4]\ntranslate = [1, 0.3, 0]
    [[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\nelement_size = 0.2\ntranslate = [-1, 0.11, 0]
    keys = [{ time = 0 }, { time = 0.71, rest_scale = 1.3 }]
    [[wind]]\nvelocity = [1, 0, 0]\nturbulence = 0.5
    [[collider]]\nshape = 'plane'";

/// Every object's vertices in each frame of a second.
fn bake(text: &str, fps: u32) -> Vec<Vec<Vec3>> {
    let mut playback = play(&format!("fps = {fps}\n{text}"));
    let frame = |frame: u32| {
        advance(&mut playback, f64::from(frame.min(1)) / f64::from(fps));
        handles(&playback).into_iter().flat_map(|id| positions(&read(&GPU, playback.solver_mut(), id))).collect()
    };
    (0..=fps).map(frame).collect()
}

#[test]
fn every_fps_gives_the_same_poses_at_the_times_that_they_share() {
    for text in [JAB, BUSY] {
        let finest = bake(text, 120);
        for fps in [12, 24, 60].into_iter().filter(|&fps| sized(fps == 24 || text == JAB, true)) {
            let shared = bake(text, fps).into_iter().zip(finest.iter().step_by(120 / fps as usize));
            under(&format!("difference at {fps} fps, m"), largest(shared.map(|(a, b)| farthest(&a, b))), 1e-5);
        }
    }
    under("difference at 25 fps, m", farthest(&bake(JAB, 25)[25], &bake(JAB, 60)[60]), 1e-5);
}

#[test]
fn a_pose_between_two_steps_is_at_its_own_time() {
    let poses = bake("air_density = 0\n[[cloth]]\ngrid = { vertices = [2, 2] }\nfrequency = 6000", 144);
    let error = |(frame, pose): (usize, &Vec<Vec3>)| (pose[0].y + G * (frame as f32 / 144.0).powi(2) / 2.0).abs();
    under("error of the fall, m", largest(poses.iter().enumerate().map(error)), 1e-3);
}

#[test]
fn a_jab_between_two_frames_strikes_the_cloth() {
    let poses = bake(JAB, 12);
    over("move, m", largest(poses.iter().map(|pose| farthest(pose, &poses[0]))), 0.25);
}

#[test]
fn a_step_stops_at_a_sharp_key_of_a_clip() {
    // At this speed the block rises and stops within a step.
    let file = fixture("defaults/rises.gltf");
    let text = |speed: f64| {
        format!(
            "[[character]]\nfile = {file:?}\nanimation = 'Rise'\nspeed = {speed}\n[[cloth]]\ngrid = {{ vertices = [2, 2] }}\ntranslate = [9, 0, 0]"
        )
    };
    let [slow, fast] = [1.0, 90.0].map(|speed| {
        let mut playback = play(&text(speed));
        GPU.submit(|encoder| playback.advance(encoder, Playback::STEP, None)).0.unwrap().uploaded_bytes
    });
    assert_eq!(fast, 2 * slow);
}

#[test]
fn motion_between_keys_is_no_teleport() {
    let mut playback = play(
        "fps = 10\n[[cloth]]\ngrid = { size = [1, 1], vertices = [7, 7] }\nrotate = [90, 0, 0]\npin = { top = 0.001 }
        keys = [{ time = 0 }, { time = 2, translate = [0, 0, 120] }]",
    );
    advance(&mut playback, 1.0);
    let lag = |_| {
        let flag = advance(&mut playback, 0.1);
        flag[3].z - centre(&flag[42..]).z
    };
    // It whips to and fro, and is at its full length only now and then.
    let lags: Vec<f32> = (0..10).map(lag).collect();
    over("least lag of the hem, m", smallest(lags.iter().copied()), 0.3);
    under("error of its greatest lag, m", (largest(lags) - 0.99).abs(), 0.12);
}
