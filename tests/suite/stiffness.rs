//! The frequency that the solver chooses gives a material the stiffness that it was given.

use crate::rig::*;
use crate::solids::{block, cook_solid};

fn after(scene: &str, tenths: u32) -> [Vec<Vec3>; 3] {
    let mut playback = play(scene);
    let start = advance(&mut playback, 0.0);
    let last = (0..tenths).map(|_| advance(&mut playback, 0.1)).last().unwrap();
    [start, last, advance(&mut playback, f64::from(FRAME))]
}

fn droop([start, last, _]: &[Vec<Vec3>; 3]) -> f32 {
    largest(start.iter().zip(last).map(|(start, last)| start.y - last.y))
}

#[test]
fn a_strip_under_a_hundred_times_its_mass_stretches_by_its_law() {
    const ROWS: u32 = 21;
    let mesh = Mesh::patch([3, ROWS], |uv| vec3(0.1 * uv.x, -uv.y, 0.0));
    let shape = cook_with(&mesh, |options| {
        // The hem has half a row's share of the strip.
        let mass = |vertex| if vertex / 3 == ROWS - 1 { 0.1 + 20.0 * (ROWS - 1) as f32 } else { 0.1 };
        (options.pins, options.maps.mass) = (vec![0, 1, 2], (0..3 * ROWS).map(mass).collect())
    });
    let models = [Model::Links, Model::Woven, Model::Stretch(Stretch::ScaleInvariant)];
    for (model, stiffness) in models.into_iter().flat_map(|model| [(model, 2000.0), (model, 20_000.0)]) {
        let (mut rig, expected) = (Rig::vacuum(), 100.5 * 0.15 * G / stiffness);
        let strip = rig.add(&shape, |desc| {
            (desc.params.fabric, desc.params.model) = (Fabric::new(1.5, stiffness, 65.0, 8e-6), model);
            desc.params.damping = 2.0 * (G / expected).sqrt();
        });
        rig.run(40);
        let found = -centre(&rig.positions(strip)[3 * ROWS as usize - 3..]).y - 1.0;
        let frequency = rig.solver.frequency(strip).unwrap();
        under(
            &format!("error of {model:?} at {stiffness} N/m and {frequency} Hz"),
            (found / expected - 1.0).abs(),
            0.05,
        );
    }
}

#[test]
fn a_bake_makes_a_stiff_bar_look_rigid() {
    for size in sized(&[0.04][..], &[0.04, 0.02]) {
        let scene = format!(
            "[[solid]]\nmesh = 'builtin:cube'\nscale = [0.6, 0.04, 0.04]\nelement_size = {size}\nstiffness = 1e10
            damping = 12\npin = {{ box = [[-1, -1, -1], [-0.25, 1, 1]] }}"
        );
        under(&format!("droop with elements of {size} m, m"), droop(&after(&scene, 2)), 1e-3);
    }
}

#[test]
fn the_library_caps_the_frequency_for_real_time_and_says_so() {
    let bar = block(vec3(0.6, 0.04, 0.04), [15, 1, 1]);
    let shape = cook_solid(&bar, |options| options.pins = vec![0, 16, 32, 48]);
    let mut rig = Rig::new();
    let [soft, stiff] = [1e3, 1e10].map(|own| rig.add(&shape, |desc| desc.params.solid.stiffness = own));
    let capped = |rig: &Rig| [soft, stiff].map(|id| rig.solver.is_frequency_capped(id).unwrap());
    let needed = rig.solver.needed_frequency(stiff).unwrap();
    assert_eq!((capped(&rig), rig.solver.frequency(stiff).unwrap()), ([false, true], 4800.0));
    rig.change(stiff, |params| params.real_time = false);
    assert_eq!((capped(&rig), rig.solver.frequency(stiff).unwrap()), ([false, false], needed));

    let folder = Folder::new();
    let scene =
        "[solver]\nreal_time = true\n[[solid]]\nmesh = 'builtin:cube'\nelement_size = 0.1\nscale = [2, 0.1, 0.1]
        stiffness = 1e12\npin = { box = [[-2, -1, -1], [-0.9, 1, 1]] }";
    folder.write("s.toml", scene);
    let stderr = String::from_utf8(folder.run("bake s.toml -o s.npy --frames 1").stderr).unwrap();
    assert!(stderr.contains("softer than its material; set `real_time = false`"), "{stderr}");
}

#[test]
fn viscosity_changes_how_a_bar_settles_and_not_where() {
    let [plain, thin, thick] = [0.0, 0.01, 0.1].map(|viscosity| {
        let scene = format!(
            "[[solid]]\nmesh = 'builtin:cube'\nscale = [0.1, 0.1, 0.4]\nelement_size = 0.05\nstiffness = 1e6
            damping = {}\nviscosity = {viscosity}\npin = {{ box = [[-1, -1, -1], [1, 1, -0.19]] }}\nreal_time = {}",
            sized(40, 5),
            sized(true, false),
        );
        droop(&after(&scene, sized(6, 15)))
    });
    over("sag, m", plain, 0.015);
    under("change of the sag", largest([thin, thick].map(|own| (own / plain - 1.0).abs())), 0.1);
}

#[test]
fn nor_where_a_body_rests_on_a_floor_or_hangs_on_tethers() {
    let cube =
        "[[collider]]\nshape = 'plane'\nfriction = 0\n[[solid]]\nmesh = 'builtin:cube'\nscale = 0.2\nelement_size = 0.1
        translate = [0, 0.1, 0]\nthickness = 0\nstiffness = 5e4\nfrequency = 1200\ndamping = 30\nviscosity = VISCOSITY";
    let sheet = "[[cloth]]\ngrid = { vertices = [4, 16] }\nrotate = [90, 0, 0]\npin = { top = 0.001 }\nmodel = 'woven'
        frequency = 300\ndamping = 30\nfabric = { stretch = 400, viscosity = VISCOSITY }";
    for scene in [cube, sheet] {
        let [plain, viscous] = ["0", "0.1"].map(|own| droop(&after(&scene.replace("VISCOSITY", own), 15)));
        over("sag, m", plain, 1e-3);
        under("change of the sag", (viscous / plain - 1.0).abs(), 0.03);
    }
}

#[test]
fn a_muscle_keeps_its_volume_however_hard_it_pulls() {
    for (stiffness, real_time) in [(2e5, false), (1e6, sized(true, false)), (1e12, true)] {
        let scene = format!(
            "ground = 0\n[[solid]]\nmesh = 'builtin:ball'\nscale = [0.14, 0.5, 0.14]\ntranslate = [0, 0.35, 0]
            pin = {{ top = 0.03 }}\nelement_size = 0.05\nstiffness = 2e4\ndamping = 6\nfiber = {{ direction = [0, 1, 0] }}
            real_time = {real_time}\nkeys = [{{ time = 0 }}, {{ time = 1, fiber = {{ stiffness = {stiffness} }} }}]"
        );
        let (mesh, [start, last, next]) = (play(&scene).scene().cloths()[0].shape.mesh().clone(), after(&scene, 28));
        let volume = |pose: &[Vec3]| corners(&mesh, pose).iter().map(|[a, b, c]| a.dot(b.cross(*c))).sum::<f32>();
        under(&format!("change of volume at {stiffness} Pa"), (volume(&last) / volume(&start) - 1.0).abs(), 0.05);
        over("radius, m", largest(last.iter().map(|at| at.x)), 0.1);
        under("speed, m/s", farthest(&last, &next) / FRAME, 0.002);
    }
}
