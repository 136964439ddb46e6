//! Baking. Other people's readers check the formats, in `tests/readers`.

use std::process::{Command, Stdio};

use crate::rig::*;

const SMALL: &str = "[[cloth]]\ngrid = { vertices = [6, 6] }\npin = [0, 5]\n";

#[test]
fn pose_n_is_at_time_n_over_fps() {
    for fps in [24.0, 29.97, 4.0] {
        let folder = Folder::new();
        folder.write("s.toml", format!("fps = {fps}\nframes = 20\n{SMALL}teleport_distance = false\nkeys = [{{ time = 0 }}, {{ time = 10, translate = [300, 0, 0] }}]"));
        folder.succeed("bake s.toml -o a.npy");
        let poses = folder.npy("a.npy", 36);
        assert_eq!((poses.len(), &poses[0]), (21, &Mesh::grid(Vec2::ONE, [6; 2]).positions));
        under(
            "error, m",
            largest(
                poses
                    .iter()
                    .zip(0..)
                    .map(|(pose, frame)| (f64::from(pose[0].x) + 0.5 - 30.0 * f64::from(frame) / fps).abs() as f32),
            ),
            1e-4,
        );
    }
}

#[test]
fn objects_follow_one_another_in_their_files_own_order() {
    let folder = Folder::new();
    folder
        .write("q.obj", "v 0 1 0\nv 9 9 9\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nvt 1 1\nf 3/1 4/1 5/1\nf 3/2 5/2 1/1\n");
    folder.write("s.toml", format!("{SMALL}[[cloth]]\nname = 'q'\nmesh = 'q.obj'\nproxy = 100\nscale = 0.1\n[[character]]\nname = 'c'\nfile = 'builtin:cape'"));
    ["-o all.npy --report r.json", "-o q.npy --only q", "-o c.npy --only c", "-o q.OBJ --only q"]
        .into_iter()
        .for_each(|output| _ = folder.succeed(&format!("bake s.toml --frames 3 {output}")));
    let (all, alone) = (folder.npy("all.npy", 41), folder.npy("q.npy", 5));
    assert_eq!((&all[3][36..], alone[0][0], folder.npy("c.npy", 792).len()), (&alone[3][..], Vec3::Y * 0.1, 4));
    assert_eq!(formats::MeshFile::open(&folder.path("q.OBJ")).unwrap().mesh.positions[..5], alone[3]);
    let report: serde_json::Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
    assert_eq!(
        (report["cloths"][0]["frequency"].as_f64(), report["cloths"][1]["vertices"].as_u64()),
        (Some(600.0), Some(5))
    );
}

#[cfg(unix)]
#[test]
fn an_interrupted_bake_or_a_full_disk_leaves_the_earlier_file() {
    for name in ["a.npy", "a.usda"] {
        let folder = Folder::new();
        folder.write("s.toml", SMALL);
        folder.write(name, "earlier");
        let arguments = format!("bake s.toml -o {name} --frames 1000000");
        // A limit on file size fails writes as a full disk does.
        let limited = format!("trap '' XFSZ; ulimit -f 200; exec \"$0\" {arguments}");
        let full = Command::new("sh")
            .args(["-c", &limited, env!("CARGO_BIN_EXE_drapery")])
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .current_dir(&folder.0)
            .output()
            .unwrap();
        assert!(
            full.status.code() == Some(1) && String::from_utf8_lossy(&full.stderr).contains("cannot be written"),
            "{full:?}"
        );
        if name == "a.npy" {
            let mut bake = folder.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
            while folder.names().len() == 2 && bake.try_wait().unwrap().is_none() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
            Command::new("sh").args(["-c", &format!("kill -INT {}", bake.id())]).status().unwrap();
            assert_eq!(bake.wait().unwrap().code(), Some(1));
        }
        assert_eq!((folder.read(name), folder.names()), (b"earlier".into(), vec![name.into(), "s.toml".into()]));
    }
}
