//! A command that cannot succeed stops early, says why, and leaves nothing behind.

use crate::rig::*;

/// Returns stderr.
#[track_caller]
fn failure(output: std::process::Output) -> String {
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8_lossy(&output.stderr).into()
}

#[test]
fn inspect_refuses_what_bake_would_with_or_without_an_adapter() {
    let (folder, cloth) = (Folder::new(), "[[cloth]]\ngrid = { vertices = [3, 3] }\n");
    let threads = (0..66_049).map(|_| "[0, 0],").collect::<String>();
    let scenes = [
        ("[[collider]]\nshape = 'plane'\n".repeat(257), "colliders for one cloth"),
        (
            "[[wind]]\nvelocity = [1, 0, 0]\narea = { center = [0, 0, 0], size = [1, 1, 1] }\n".repeat(33),
            "33 area winds",
        ),
        (format!("{cloth}[[attachment]]\ncloths = ['cloth0', 'cloth1']\nvertices = [{threads}]"), "66049 threads"),
    ];
    for (keys, words) in scenes {
        folder.write("s.toml", format!("{cloth}{keys}"));
        let refusal = failure(folder.run("inspect s.toml"));
        assert!(refusal.contains(words), "{refusal}");
        assert_eq!(failure(folder.run("bake s.toml -o a.npy")), refusal);
        let no_backend = if cfg!(target_os = "macos") { "dx12" } else { "metal" };
        assert!(
            failure(folder.command("inspect s.toml").env("WGPU_BACKEND", no_backend).output().unwrap()).contains(words)
        );
    }
}

#[test]
fn a_hash_stands_for_the_frame_only_at_the_end_of_the_stem() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "frames = 1\n[[cloth]]\ngrid = { vertices = [3, 3] }\nmodel = 'links'\nself_collision = false",
    );
    assert_eq!(folder.succeed("bake s.toml -o take#2.obj"), "take#2.obj\n");
    assert_eq!(folder.succeed("bake s.toml -o take#2_##.obj"), "take#2_00.obj\ntake#2_01.obj\n");
    assert!(
        failure(folder.run("bake s.toml -o a.npy --report missing/r.json --adapter none")).contains("missing/r.json")
    );
    assert_eq!(folder.names(), ["s.toml", "take#2.obj", "take#2_00.obj", "take#2_01.obj"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_mesh_that_memory_cannot_hold_is_refused_before_it_is_cooked() {
    let folder = Folder::new();
    folder.write("s.toml", "[[cloth]]\ngrid = { vertices = [2890, 2890] }");
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -v 4000000 && exec \"$0\" bake s.toml -o a.npy", env!("CARGO_BIN_EXE_drapery")]);
    let refusal = failure(limited.current_dir(&folder.0).output().unwrap());
    assert!(refusal.contains("8352100 vertices need about") && refusal.contains("coarser"), "{refusal}");
}

#[cfg(unix)]
#[test]
fn an_interruption_does_not_wait_for_the_frame_in_flight() {
    let folder = Folder::new();
    // Each frame of this has 76,800 substeps.
    let keys = "frequency = 76800\nmodel = 'links'\nself_collision = false\nsleep_speed = false\npin = 0";
    folder.write("s.toml", format!("fps = 1\nframes = 1000\n[[cloth]]\ngrid = {{ vertices = [40, 40] }}\n{keys}"));
    let bake = folder.command("bake s.toml -o a.npy").stderr(std::process::Stdio::piped()).spawn().unwrap();
    let has_started = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        folder.names().len() > 1
    });
    std::process::Command::new("kill").args(["-INT", &bake.id().to_string()]).status().unwrap();
    assert!(failure(bake.wait_with_output().unwrap()).contains("interrupted") && has_started);
    assert_eq!(folder.names(), ["s.toml"]);
}
