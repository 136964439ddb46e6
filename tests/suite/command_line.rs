//! The commands' output and exit status.

use serde_json::Value;

use crate::rig::*;

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.succeed(arguments)).unwrap()
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let folder = Folder::new();
    let cases = [
        ("bake nowhere.toml -o a.npy", 1, "nowhere.toml: cannot be read"),
        ("bake banner -o a.xyz", 1, ".npy"),
        ("bake banner -o no/folder.npy", 1, "folder exists"),
        ("bake banner -o a.npy --only flog", 1, "did you mean `flag`?"),
        ("bake banner -o a.npy --adapter nonesuch", 1, "no GPU adapter matches"),
        ("render banner -o a.jpg", 1, ".png or .gif"),
        ("render banner -o a.png --size 0x9", 2, "1280x720"),
        ("bake banner", 2, "--output"),
    ];
    for (arguments, status, words) in cases {
        let output = folder.run(arguments);
        assert!(
            output.status.code() == Some(status)
                && output.stdout.is_empty()
                && String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
    }
    assert_eq!(folder.names(), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_or_driver_the_error_says_what_to_do() {
    let folder = Folder::new();
    let view = folder.command("view").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    assert!(
        view.status.code() == Some(1) && String::from_utf8_lossy(&view.stderr).contains("drapery render"),
        "{view:?}"
    );
    let bake = folder.command("adapter").env("WGPU_BACKEND", "metal").output().unwrap();
    assert!(
        bake.status.code() == Some(1) && String::from_utf8_lossy(&bake.stderr).contains("mesa-vulkan-drivers"),
        "{bake:?}"
    );
}

#[test]
fn list_and_inspect_describe_what_is_there() {
    let folder = Folder::new();
    assert!(folder.succeed("list").starts_with("runner "));
    folder.write("a.obj", "v 0 0 0\nv 100 0 0\nv 0 100 0\nv 5 5 5\nf 1 2 3\n");
    let mesh = json(&folder, "inspect a.obj --json");
    assert_eq!(
        (mesh["vertices"].as_u64(), mesh["loose_vertices"].as_u64(), mesh["boundary_edges"].as_u64()),
        (Some(4), Some(1), Some(3))
    );
    assert!(folder.succeed("inspect a.obj").contains("`scale`"));
    assert_eq!(json(&folder, "inspect runner --json")["cloths"][0]["particles"], 2000);
}

#[test]
fn render_writes_a_still_and_a_film_that_moves() {
    use image::AnimationDecoder;
    let folder = Folder::new();
    folder.write("bare.obj", "v 0 0 0\nv 1 0 0\nv 1 1 1\nv 0 1 1\nf 1 2 3 4\n");
    folder.succeed("render bare.obj -o a.gif --size 64x48 --frames 10");
    let film = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(folder.read("a.gif")))
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap();
    assert!(film.len() == 6 && film[0].buffer() != film[5].buffer());
    assert!(film[5].buffer().pixels().all(|pixel| pixel[3] == 255), "what stays the same is still there");
    let scene = fixture("scene-1.toml");
    let stills = ["", "--overlay wireframe,colours,colliders,virtual-particles,constraints,strain"].map(|overlay| {
        assert!(
            folder
                .command(&format!("render -o a.png --size 90x70 --frames 1 {overlay}"))
                .arg(&scene)
                .output()
                .unwrap()
                .status
                .success()
        );
        formats::read_picture(&folder.path("a.png")).unwrap()
    });
    assert!(stills[0].size() == [90, 70] && stills[0] != stills[1]);
}

#[test]
fn bench_prints_a_row_for_each_schedule() {
    let rows = json(&Folder::new(), "bench sheet --side 12 --frames 3 --json");
    let rows = rows.as_array().unwrap();
    assert_eq!(rows.len(), 2);
    assert!(rows[0]["dispatches"].as_u64().unwrap() < rows[1]["dispatches"].as_u64().unwrap());
    for (row, schedule) in rows.iter().zip(["tuned", "per-colour"]) {
        assert!(
            row["case"] == "sheet"
                && row["schedule"] == schedule
                && row["particles"] == 144
                && row["substeps"] == 20
                && row["adapter"].is_string()
        );
        assert!(
            ["dispatches", "host_ms", "wall_ms", "gpu_bytes", "strain_mean", "strain_max"]
                .iter()
                .all(|key| row[key].as_f64().unwrap() > 0.0)
        );
    }
}

#[test]
fn bench_measures_depth_and_times_each_kernel() {
    let folder = Folder::new();
    let rows = json(&folder, "bench crowd --cloths 1 --frames 30 --schedule tuned --json");
    under("depth, m", rows[0]["depth_max"].as_f64().unwrap() as f32, 2e-3);
    let rows = json(&folder, "bench crowd --cloths 1 --frames 2 --schedule tuned --kernels --json");
    let rows = rows.as_array().unwrap();
    assert_eq!(rows[0]["kernel"], "Prepare");
    assert!(rows.len() >= 3 && rows.iter().all(|row| row["gpu_ms"].as_f64().unwrap() > 0.0));
}

#[test]
fn bench_writes_a_report_but_not_over_another_page() {
    let folder = Folder::new();
    folder.write("notes.md", "# Mine");
    for (name, words) in [("notes.md", "is not a report"), ("table.txt", "end it in .md")] {
        let output = folder.run(&format!("bench --report {name}"));
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
    }
    assert_eq!(folder.read("notes.md"), b"# Mine");
    if sized(false, true) {
        folder.succeed("bench --report table.md --frames 1 --schedule tuned");
        let table = String::from_utf8(folder.read("table.md")).unwrap();
        assert!(table.contains(&GPU.name()) && table.contains("| `outfit --cloths 1` | tuned | 15040 |"), "{table}");
    }
}

#[test]
fn the_help_names_every_kind_of_input() {
    let folder = Folder::new();
    for (command, words) in
        [("bake", "bare mesh"), ("render", "bare mesh"), ("inspect", ".vrm"), ("inspect", "tetrahedral")]
    {
        assert!(folder.succeed(&format!("{command} --help")).contains(words), "{command}");
    }
}
