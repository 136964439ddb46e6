//! Drives the real window under Xvfb. It is a program of its own, so that other tests do not starve it.
//!
//! Nothing here waits for a length of time: each step waits until `--trace` says that the last has happened.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(240);
const SCENE: &str = "ground = false
[[cloth]]
grid = { size = [1, 1], vertices = [10, 10] }
rotate = [90, 0, 0]
pin = { top = 0 }
damping = 3
color = [0.8, 0, 0]
[[collider]]
shape = 'sphere'
center = [1, -0.6, 0]
radius = 0.15
[camera]
eye = [0, 0, 4]
";

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn start(command: &mut Command) -> (Process, Receiver<String>) {
    let spawned = command.stdout(Stdio::piped()).spawn();
    let mut child =
        spawned.unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs what this test needs"));
    let (lines, (sender, receiver)) = (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    (Process(child), receiver)
}

struct Viewer<'a> {
    display: &'a str,
    trace: Receiver<String>,
    window: String,
    _process: Process,
}

impl<'a> Viewer<'a> {
    fn open(display: &'a str, scene: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drapery"));
        command
            .args(["view", "--trace"])
            .arg(scene.file_name().unwrap())
            .current_dir(scene.parent().unwrap())
            .env("DISPLAY", display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env_remove("WAYLAND_DISPLAY");
        let (_process, trace) = start(&mut command);
        let mut viewer = Self { display, trace, window: String::new(), _process };
        viewer.until("it shows the scene", |state| state["simulated"] != 0 && state["loading"] == false);
        viewer.window = viewer.xdotool("search --onlyvisible --name ^drapery$").trim().into();
        // With no window manager, nothing else places the window or gives it the keyboard.
        viewer.xdotool(&format!("windowmove {0} 0 0 windowfocus {0}", viewer.window));
        viewer.resize(1240, 642);
        viewer
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool")
            .args(arguments.split(' '))
            .env("DISPLAY", self.display)
            .output()
            .expect("install xdotool");
        assert!(output.status.success(), "xdotool {arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let (deadline, mut state) = (Instant::now() + PATIENCE, Value::Null);
        while let Ok(line) = self.trace.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            state = serde_json::from_str(&line).unwrap();
            if holds(&state) {
                return state;
            }
        }
        panic!("gave up waiting until {what}; the last state was {state}");
    }

    fn resize(&self, width: u32, height: u32) {
        self.xdotool(&format!("windowsize {} {width} {height}", self.window));
        self.until("it is resized", |state| number(&state["size"][0]) == f64::from(width) && state["shown"] == true);
    }

    fn point(&self, x: f64, y: f64) {
        let (x, y) = (x.round(), y.round());
        self.xdotool(&format!("mousemove {x} {y}"));
        self.until("the pointer arrives", |state| {
            number(&state["pointer"][0]) == x && number(&state["pointer"][1]) == y
        });
    }

    /// Returns where the control is.
    fn point_at(&self, control: &str) -> (f64, f64) {
        let state = self.until("the control is there", |state| state["controls"][control].is_array());
        let (x, y) = (number(&state["controls"][control][0]), number(&state["controls"][control][1]));
        self.point(x, y);
        (x, y)
    }

    /// A control may move between frames, as a dialog does when it opens, so a click can miss.
    #[track_caller]
    fn click_until(&self, control: &str, holds: impl Fn(&Value) -> bool) {
        for _ in 0..10 {
            let (x, y) = self.point_at(control);
            self.xdotool("click 1");
            self.point(x + 1.0, y);
            if (0..4).any(|_| holds(&self.until("the next frame", |_| true))) {
                return;
            }
        }
        panic!("clicking {control} did nothing");
    }

    fn fill_in(&self, field: &str, path: &Path) {
        self.click_until(field, |state| state["typing"] == true);
        self.xdotool("key ctrl+a");
        self.xdotool(&format!("type {}", path.display()));
        self.until("the name is typed", |state| state[field.replace(' ', "_")] == path.to_str().unwrap());
    }

    /// Returns the state once it shows what the scene gives at that share of the timeline.
    fn scrub(&self, share: f64) -> Value {
        let (middle, y) = self.point_at("timeline");
        let x = middle + (share - 0.5) * 884.0;
        self.point(x - 30.0, y);
        self.xdotool("mousedown 1");
        self.point(x, y);
        self.xdotool(&format!("mouseup 1 mousemove {middle} {}", y - 200.0));
        self.until("it is there", |state| {
            state["exact"] == true && (number(&state["playhead"]) - 240.0 * share).abs() < 3.0
        })
    }

    /// With DRAPERY_PICTURES set, keeps the window there as a PNG.
    fn keep_picture(&self, framebuffer: &Path, name: &str) {
        let Some(folder) = std::env::var_os("DRAPERY_PICTURES") else { return };
        (0..3).for_each(|_| _ = self.until("the next frame", |_| true));
        let bytes = std::fs::read(framebuffer).unwrap();
        let rows = bytes[bytes.len() - 1280 * 800 * 4..].chunks(1280 * 4).take(642);
        let pixels = rows.flat_map(|row| row.chunks(4).take(1240)).map(|bgr| [bgr[2], bgr[1], bgr[0], 255]);
        let picture = drapery::Picture::new([1240, 642], pixels.collect()).unwrap();
        drapery::formats::write_png(&Path::new(&folder).join(name), &picture).unwrap();
    }

    fn save_as(&self, path: &Path) {
        self.fill_in("save as", path);
        self.xdotool("key ctrl+s");
    }

    /// The mean column of the red pixels on the screen, right of the panel.
    fn red_column(&self, framebuffer: &Path) -> f64 {
        (0..2).for_each(|_| _ = self.until("the next frame", |_| true));
        let bytes = std::fs::read(framebuffer).unwrap();
        let pixels = bytes[bytes.len() - 1280 * 800 * 4..].chunks(4).enumerate();
        let red =
            pixels.filter(|(at, bgr)| at % 1280 > 345 && bgr[2] > 90 && bgr[1] < bgr[2] / 2 && bgr[0] < bgr[2] / 2);
        let columns: Vec<f64> = red.map(|(at, _)| (at % 1280) as f64).collect();
        assert!(columns.len() > 5000, "only {} pixels of cloth are on the screen", columns.len());
        columns.iter().sum::<f64>() / columns.len() as f64
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

fn says(value: &Value, words: &str) -> bool {
    value.as_str().is_some_and(|text| text.contains(words))
}

/// An X server that keeps its screen in `folder`, and the name of its display.
fn start_display(folder: &Path) -> (Process, String) {
    let options = ["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", "-fbdir"];
    let (server, announced) = start(Command::new("Xvfb").args(options).arg(folder));
    (server, format!(":{}", announced.recv_timeout(PATIENCE).expect("Xvfb did not start")))
}

/// In one go, so that the viewer never sees half of it.
fn rewrite(path: &Path, text: &str) {
    std::fs::write(path.with_extension("next"), text).unwrap();
    std::fs::rename(path.with_extension("next"), path).unwrap();
}

#[test]
fn a_user_drags_edits_resizes_saves_reopens_and_breaks_a_scene() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, framebuffer) = (folder.path().join("scene.toml"), folder.path().join("Xvfb_screen0"));
    std::fs::write(&scene, SCENE).unwrap();
    let (_server, display) = start_display(folder.path());
    let viewer = Viewer::open(&display, &scene);

    // At this camera a metre is 238 pixels, and the origin is at (790, 300).
    viewer.point(840.0, 390.0);
    let hanging = viewer.red_column(&framebuffer);
    viewer.xdotool("mousedown 1");
    viewer.until("it holds the cloth", |state| says(&state["drag"], "Vertex"));
    viewer.point(980.0, 270.0);
    viewer.until("the cloth follows", |state| number(&state["centres"][0][0]) > 0.12);
    assert!(viewer.red_column(&framebuffer) > hanging + 10.0);
    viewer.xdotool("mouseup 1");
    viewer.until("it lets go", |state| state["drag"].is_null());
    viewer.until("the cloth falls back", |state| number(&state["centres"][0][0]) < 0.06);

    viewer.point(1028.0, 443.0);
    viewer.xdotool("mousedown 1");
    viewer.until("it holds the ball", |state| says(&state["drag"], "Collider"));
    viewer.point(1128.0, 443.0);
    viewer.xdotool("mouseup 1");
    viewer.click_until("denim", |state| says(&state["params"], "density: 0.324"));
    viewer.point_at("drag");
    viewer.xdotool("mousedown 1");
    viewer.until("the slider moves", |state| !says(&state["params"], "drag: 1.17"));
    viewer.xdotool("mouseup 1");
    viewer.click_until("paint", |state| state["tool"] != "grab");
    viewer.click_until("paint pin", |state| state["tool"] == "pin");
    viewer.xdotool("key space");
    viewer.until("it pauses", |state| state["paused"] == true);
    viewer.click_until("reset", |state| state["playhead"] == 0);
    viewer.until("it is at its start", |state| state["exact"] == true && number(&state["centres"][0][0]).abs() < 1e-6);
    viewer.point(790.0, 330.0);
    viewer.xdotool("click 1");
    viewer.until("a pin is painted", |state| number(&state["pins"][0]) > 10.0);
    viewer.xdotool("key period");
    viewer.until("it steps once", |state| number(&state["time"]) == 1.0 / 60.0);
    viewer.point(1140.0, 60.0);
    viewer.xdotool("mousedown 1 mousemove 1120 70 mouseup 1 click 4");
    viewer
        .until("the camera orbits and zooms", |state| number(&state["eye"][0]) > 0.1 && number(&state["eye"][2]) < 3.7);

    viewer.resize(1, 1);
    viewer.resize(1240, 642);
    viewer.xdotool("key ctrl+s");
    let saved = viewer.until("it is saved", |state| state["edited"] == false);
    assert!(saved["error"].is_null() && std::fs::read_to_string(&scene).unwrap().contains("translate = [0.4"));
    drop(viewer);

    let viewer = Viewer::open(&display, &scene);
    let reopened = viewer.until("it runs", |_| true);
    ["params", "pins", "eye"].into_iter().for_each(|key| assert_eq!(reopened[key], saved[key]));
    rewrite(&scene, &SCENE.replace("damping", "dampng"));
    let broken =
        viewer.until("it shows the error", |state| says(&state["error"], "scene.toml:6: unknown key `dampng`"));
    viewer.until("the old scene runs on", |state| {
        number(&state["time"]) > number(&broken["time"]) + 0.1 && state["params"] == saved["params"]
    });
    rewrite(&scene, SCENE);
    viewer.until("it reloads", |state| state["error"].is_null() && state["pins"][0] == 10);
}

#[test]
fn the_viewer_asks_before_it_drops_edits_or_replaces_a_scene() {
    let folder = tempfile::tempdir().unwrap();
    let [scene, other, mesh] = ["scene.toml", "other.toml", "mesh.obj"].map(|name| folder.path().join(name));
    [&scene, &other, &mesh].iter().for_each(|path| std::fs::write(path, SCENE).unwrap());
    let text = |path: &Path| std::fs::read_to_string(path).unwrap();
    let (_server, display) = start_display(folder.path());
    let viewer = Viewer::open(&display, &scene);
    let is_denim = |state: &Value| says(&state["params"], "density: 0.324");
    let answer = |button: &str| viewer.click_until(button, |state| state["question"].is_null());
    viewer.click_until("denim", is_denim);

    rewrite(&scene, SCENE);
    viewer.point(700.0, 100.0);
    viewer.point(701.0, 100.0);
    let touched = viewer.until("the next frame", |_| true);
    assert!(is_denim(&touched) && touched["edited"] == true && touched["question"].is_null());

    let changed = SCENE.replace("damping = 3", "damping = 4");
    rewrite(&scene, &changed);
    viewer.until("it asks whether to reload", |state| says(&state["question"], "has changed") && is_denim(state));
    answer("no");
    viewer.xdotool("key ctrl+s");
    viewer.until("it asks whether to replace the change", |state| says(&state["question"], "scene.toml holds"));
    answer("no");
    viewer.save_as(&other);
    viewer.until("it asks whether to replace the other", |state| says(&state["question"], "other.toml holds"));
    assert_eq!([text(&scene), text(&other)], [&changed, SCENE]);
    answer("yes");
    assert!(text(&other).contains("denim"));

    viewer.click_until("silk", |state| !is_denim(state));
    rewrite(&other, &changed);
    viewer.until("it asks again", |state| says(&state["question"], "other.toml has changed"));
    answer("yes");
    viewer.until("it reloads", |state| says(&state["params"], "damping: 4.0") && state["edited"] == false);
    viewer.save_as(&mesh);
    viewer.until("it refuses", |state| says(&state["error"], "end it in .toml"));
    assert_eq!(text(&mesh), SCENE);
}

fn drapery(folder: &Path, arguments: &str) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_drapery")).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// The coordinates in a `.npy` cache.
fn coordinates(path: &Path) -> Vec<f32> {
    let bytes = std::fs::read(path).unwrap();
    bytemuck::pod_collect_to_vec(&bytes[10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]))..])
}

#[test]
fn a_user_opens_a_character_dresses_it_paints_undoes_scrubs_saves_and_bakes_what_was_on_screen() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let parts = "[[character]]\nname = 'hero'\nfile = 'builtin:coarse-human'\nanimation = 'Walk'\ncolliders = 'none'
        [[cloth]]\nname = 'skirt'\nmesh = 'builtin:coarse-skirt'\nself_collision = false\nmax_distance = 0";
    let in_full = parts.replace("coarse-human", "human").replace("coarse-skirt", "frock");
    std::fs::write(path("parts.toml"), std::env::var_os("DRAPERY_FULL").map_or(parts, |_| &in_full)).unwrap();
    drapery(folder.path(), "bake parts.toml --only hero --frames 60 --loop -o hero.glb");
    drapery(folder.path(), "bake parts.toml --only skirt --frames 0 -o skirt.obj");
    let (_server, display) = start_display(folder.path());
    let viewer = Viewer::open(&display, &path("hero.glb"));
    let opened = viewer.until("it walks", |state| number(&state["time"]) > 0.0);
    assert!(opened["cloths"] == serde_json::json!([]) && opened["clips"][0].is_string(), "{opened}");

    viewer.click_until("pause", |state| state["paused"] == true);
    viewer.click_until("reset", |state| state["playhead"] == 0);
    let files = || std::fs::read_dir(folder.path()).unwrap().count();
    let before = files();
    viewer.fill_in("open path", Path::new("skirt.obj"));
    viewer.click_until("open", |state| state["loading"] == true);
    viewer.until("it is dressed", |state| state["cloths"][0] == "skirt" && state["exact"] == true);
    assert_eq!(files(), before, "nothing is written before it is saved");
    let plain = viewer.scrub(0.1);

    viewer.click_until("paint", |state| state["tool"] == "max_distance");
    let stroke = |y: f64| {
        viewer.point(780.0, y);
        viewer.xdotool("mousedown 1");
        viewer.until("it paints", |state| state["drag"] == "Paint");
        viewer.point(800.0, y);
        viewer.xdotool("mouseup 1");
        viewer.until("it has simulated again", |state| state["drag"].is_null() && state["exact"] == true)
    };
    let once = stroke(320.0);
    let twice = stroke(350.0);
    assert!(
        once["playhead"] == plain["playhead"]
            && once["centres"] != plain["centres"]
            && twice["centres"] != once["centres"]
    );
    for (keys, expected) in [("ctrl+z", &once), ("ctrl+z", &plain), ("ctrl+shift+z", &once)] {
        viewer.xdotool(&format!("key {keys}"));
        viewer.until(keys, |state| state["exact"] == true && state["centres"] == expected["centres"]);
    }
    viewer.keep_picture(&path("Xvfb_screen0"), "viewer.png");

    let later = viewer.scrub(0.2);
    let earlier = viewer.scrub(0.05);
    assert_eq!(earlier["simulated"], later["simulated"], "going back simulates nothing");
    // A save waits for an undo to load.
    stroke(290.0);
    viewer.xdotool("key ctrl+z key ctrl+s");
    viewer.until("it is saved", |state| state["edited"] == false && state["error"].is_null());
    let saved = std::fs::read_to_string(path("hero.toml")).unwrap();
    assert!(saved.matches("map = \"max_distance\"").count() == 1 && saved.len() < 1500, "{saved}");
    viewer.fill_in("bake as", &path("viewer.npy"));
    viewer.click_until("bake", |state| state["baking"].is_array());
    viewer.until("it shows progress", |state| number(&state["baking"][0]) > 0.0 && state["baking"][1] == 240);
    viewer.until("it has baked", |state| says(&state["baked"], "viewer.npy"));
    viewer.click_until("bake", |state| says(&state["question"], "is there already"));
    drop(viewer);

    drapery(folder.path(), &format!("bake hero.toml --frames {} -o saved.npy", later["playhead"]));
    let (baked, again) = (coordinates(&path("viewer.npy")), coordinates(&path("saved.npy")));
    assert_eq!(baked[..again.len()], again);
    for shown in [once, later, earlier] {
        let pose = again.chunks(baked.len() / 241).nth(number(&shown["playhead"]) as usize).unwrap();
        for axis in 0..3 {
            let centre = pose.iter().skip(axis).step_by(3).sum::<f32>() / (pose.len() / 3) as f32;
            assert!((f64::from(centre) - number(&shown["centres"][0][axis])).abs() < 1e-6, "{centre} is not {shown}");
        }
    }
}

#[test]
fn a_clip_is_chosen_a_changed_mesh_is_reloaded_and_a_slow_scene_leaves_the_controls_alive() {
    let folder = tempfile::tempdir().unwrap();
    let [scene, mesh] = ["scene.toml", "flag.obj"].map(|name| folder.path().join(name));
    let flag = |x: u32| format!("v {x} 1 0\nv {x} 1 0.5\nv {x} 0.5 0\nf 1 2 3\n");
    std::fs::write(&mesh, flag(1)).unwrap();
    let text = "[[character]]\nfile = 'builtin:coarse-human'\nanimation = 'Stand'\ncolliders = 'none'
        [[cloth]]\nmesh = 'flag.obj'\npin = [0, 1, 2]\nself_collision = false";
    std::fs::write(&scene, text).unwrap();
    let (_server, display) = start_display(folder.path());
    let viewer = Viewer::open(&display, &scene);
    viewer.click_until("pause", |state| state["paused"] == true);
    viewer.click_until("clips", |state| state["controls"]["clip Dance"].is_array());
    viewer.click_until("clip Dance", |state| state["loading"] == true || state["clips"][0] == "Dance");
    viewer.until("it dances", |state| state["clips"][0] == "Dance" && state["exact"] == true);
    rewrite(&mesh, &flag(2));
    let reloaded = viewer.until("the mesh is reloaded", |state| state["centres"][0][0] == 2.0);
    assert!(reloaded["clips"][0] == "Dance" && reloaded["edited"] == true);
    drop(viewer);

    // Each frame is ten seconds of 10,000 particles.
    std::fs::write(&scene, "fps = 0.1\n[[cloth]]\ngrid = { vertices = [100, 100] }\npin = [0]\nsleep_speed = false")
        .unwrap();
    let viewer = Viewer::open(&display, &scene);
    viewer.click_until("paint", |state| state["tool"] != "grab");
    let state = viewer.until("the next frame", |_| true);
    assert!(number(&state["frame"]) > 4.0 * number(&state["simulated"]), "{state}");
}

#[test]
fn a_bare_mesh_bakes_in_its_own_units_and_a_refused_undo_leaves_the_history() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("cm.obj"), "v 0 0 0\nv 100 0 0\nv 100 100 0\nv 0 100 0\nf 1 2 3 4\n").unwrap();
    let (_server, display) = start_display(folder.path());
    let viewer = Viewer::open(&display, &path("cm.obj"));
    viewer.fill_in("bake as", Path::new("cm.npy"));
    viewer.click_until("bake", |state| state["baking"].is_array() || state["baked"].is_string());
    viewer.until("it has baked", |state| state["baked"].is_string());
    assert!((coordinates(&path("cm.npy"))[3] - 100.0).abs() < 1e-3);

    let is_denim = |state: &Value| says(&state["params"], "density: 0.324");
    let is_ready = |state: &Value| state["loading"] == false;
    viewer.click_until("silk", |state| state["edited"] == true);
    viewer.click_until("denim", is_denim);
    viewer.xdotool("key ctrl+z");
    viewer.until("it is silk again", |state| !is_denim(state) && is_ready(state));
    std::fs::rename(path("cm.obj"), path("away")).unwrap();
    viewer.xdotool("key ctrl+z");
    viewer.until("it cannot undo", |state| says(&state["error"], "cm.obj") && is_ready(state));
    std::fs::rename(path("away"), path("cm.obj")).unwrap();
    viewer.xdotool("key ctrl+y");
    viewer.until("it redoes", is_denim);
}
