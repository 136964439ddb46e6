//! Pieces that ride on a proxy.

use std::fmt::Write;

use crate::rig::*;

/// An upright sheet of 21 by 21 with its hem at y = 0.5, and a strip of 21 by 3 that hangs `height` from `top`.
fn with_strip(folder: &Folder, (top, height): (Vec3, f32), keys: &str) -> std::path::PathBuf {
    let parts = [("sheet", 21, Vec3::Y, 0.5), ("strip", 3, top, height)];
    let (mut text, mut first) = (String::new(), 1);
    for (name, rows, top, height) in parts {
        let mesh = Mesh::patch([21, rows], |uv| top + vec3(0.5 * uv.x, -height * uv.y, 0.0));
        writeln!(text, "g {name}").unwrap();
        mesh.positions.iter().for_each(|at| writeln!(text, "v {} {} {}", at.x, at.y, at.z).unwrap());
        mesh.triangles()
            .iter()
            .for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + first, b + first, c + first).unwrap());
        first += 21 * rows;
    }
    folder.write("a.obj", text);
    folder.write(
        "a.toml",
        format!("frames = 45\n[[wind]]\nvelocity = [0, 0, 3]\n[[cloth]]\nmesh = 'a.obj'\nproxy = 100\n{keys}"),
    )
}

const TOP_ROW: &str = "pin = { box = [[-1, 0.99, -1], [1, 2, 1]] }";

#[track_caller]
fn assert_rides(top: Vec3, keys: &str, gap: f32) {
    let folder = Folder::new();
    let scene = Scene::open(&with_strip(&folder, (top, 0.05), keys)).unwrap();
    let now = poses(&mut Playback::new(scene, &GPU.device, &GPU.queue).unwrap()).pop().unwrap();
    over("how far the hem has blown, m", centre(&now[420..441]).z, 0.2);
    let gaps = now[441..462].iter().map(|at| smallest(now[..441].iter().map(|other| other.distance(*at))));
    under("change of the gap, m", largest(gaps.map(|own| (own - gap).abs())), 1e-3);
}

#[test]
fn a_trim_and_a_frill_ride_on_the_cloth_near_them() {
    for pin in [TOP_ROW, "pin = { top = 0.01 }"] {
        assert_rides(vec3(0.0, 0.55, 0.003), pin, 0.003);
        assert_rides(Vec3::Y * 0.499, pin, 0.001);
    }
}

#[test]
fn a_piece_beyond_the_merge_distance_stops_the_run_until_that_is_raised() {
    let (folder, top) = (Folder::new(), vec3(0.0, 0.55, 0.02));
    for words in ["`strip`", "`merge_distance` of 0.01 m"] {
        refused(Scene::open(&with_strip(&folder, (top, 0.05), TOP_ROW)), words);
    }
    assert_rides(top, &format!("{TOP_ROW}\nmerge_distance = 0.025"), 0.02);
}

#[test]
fn a_flounce_that_is_too_long_to_ride_is_sewn_on_and_hangs_by_itself() {
    let folder = Folder::new();
    let scene = Scene::open(&with_strip(&folder, (Vec3::Y * 0.499, 0.3), TOP_ROW)).unwrap();
    let simulated = scene.cloths()[0].shape.particle_count();
    let now = poses(&mut Playback::new(scene, &GPU.device, &GPU.queue).unwrap()).pop().unwrap();
    under("gap at the seam, m", farthest(&now[420..441], &now[441..462]), 0.005);
    under("error of its length, m", (now[451].distance(now[493]) - 0.3).abs(), 0.02);
    assert!((95..=100).contains(&simulated), "{simulated}");
}
