//! No command loses a file.

use crate::rig::*;

const QUAD: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1 4/1\n";
const GRID: &str = "[[cloth]]\ngrid = { vertices = [3, 3] }\n";

fn contents(folder: &Folder) -> Vec<(String, Option<Vec<u8>>)> {
    folder.names().into_iter().map(|name| (name.clone(), std::fs::read(folder.path(&name)).ok())).collect()
}

/// The command must fail with these words, and leave every file as it was.
#[track_caller]
fn refuses(folder: &Folder, arguments: &str, words: &str) {
    let (before, output) = (contents(folder), folder.run(arguments));
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && stderr.contains(words), "{arguments}: {output:?}");
    assert!(before == contents(folder), "{arguments} changed a file");
}

/// A scene that reads a mesh, its material, two pictures, a glTF's buffer and a pattern.
fn project() -> Folder {
    let (folder, picture) = (Folder::new(), Picture::new([1, 1], vec![[9; 4]]).unwrap());
    ["map.png", "weave.png"].iter().for_each(|name| formats::write_png(&folder.path(name), &picture).unwrap());
    folder.write("cape.obj", format!("mtllib cape.mtl\n{QUAD}"));
    folder.write("cape.mtl", "newmtl a\nmap_Kd weave.png\n");
    folder.write("body.obj", QUAD);
    folder.write("tube.json", std::fs::read(fixture("tube.json")).unwrap());
    folder.write("rock.npy", bytemuck::cast_slice(&[Vec3::ZERO, Vec3::X, Vec3::Y]));
    folder.write("rock.gltf", triangle_gltf("rock.npy"));
    folder.write(
        "s.toml",
        "frames = 1\n[[cloth]]\nmesh = 'cape.obj'\nmax_distance = { texture = 'map.png' }
        [[cloth]]\npattern = 'tube.json'\nedge_length = 0.1\n[[collider]]\nshape = 'mesh'\nmesh = 'rock.gltf'",
    );
    folder
}

#[test]
fn no_output_replaces_a_gltfs_picture_that_no_face_has() {
    let folder = project();
    let mut document: serde_json::Value = triangle_gltf("rock.npy").parse().unwrap();
    document["images"] = serde_json::json!([{ "uri": "weave.png" }]);
    folder.write("rock.gltf", document.to_string());
    refuses(&folder, "render rock.gltf -o weave.png", "it is an input");
}

#[test]
fn no_output_replaces_a_file_that_was_read() {
    let folder = project();
    let commands = [
        "bake s.toml -o cape.obj",
        "bake s.toml -o rock.npy",
        "bake s.toml -o a.npy --report tube.json",
        "bake cape.obj -o cape.obj",
        "render s.toml -o map.png",
        "render s.toml -o weave.png",
        "drape cape.obj --on body.obj -o body.obj",
        "drape cape.obj --on body.obj -o cape.obj",
        "drape cape.obj --on body.obj -o weave.png",
    ];
    commands.into_iter().for_each(|command| refuses(&folder, command, "it is an input"));
    folder.write("f_1.obj", QUAD);
    refuses(&folder, "bake f_1.obj -o f_#.obj", "f_1.obj: would be lost");
}

#[cfg(unix)]
#[test]
fn no_spelling_of_a_path_hides_an_input_or_a_scene() {
    use std::os::unix::fs::symlink;
    let folder = project();
    std::fs::create_dir(folder.path("sub")).unwrap();
    std::fs::hard_link(folder.path("cape.obj"), folder.path("hard.obj")).unwrap();
    folder.write("other.toml", GRID);
    let links = [
        ("cape.obj", "link.obj"),
        ("link.obj", "twice.npy"),
        (".", "here"),
        ("s.toml", "s.json"),
        ("other.toml", "other.npy"),
        ("other.toml", "other.svg"),
        ("cape.obj", "b.mesh.glb"),
        ("new.npy", "dangling.json"),
        ("loop.npy", "loop.npy"),
    ];
    links.into_iter().for_each(|(target, link)| symlink(target, folder.path(link)).unwrap());
    let absolute = folder.path("cape.obj").display().to_string();
    for output in
        ["./cape.obj", "sub/../cape.obj", "here/cape.obj", &absolute, "link.obj", "twice.npy", "hard.obj", "b.exr"]
    {
        refuses(&folder, &format!("bake s.toml -o {output}"), "it is an input");
    }
    refuses(&folder, "bake link.obj -o cape.obj", "it is an input, as link.obj");
    refuses(&folder, "bake s.toml -o a.npy --report s.json", "it is an input");
    refuses(&folder, "bake s.toml -o other.npy", "a scene's name");
    refuses(&folder, "bench accuracy --plot other.svg", "a scene's name");
    refuses(&folder, "bake s.toml -o new.npy --report dangling.json", "written twice");
    refuses(&folder, "bake s.toml -o loop.npy", "in a circle");
}

#[test]
fn reports_plots_and_imports_take_only_their_own_kind_of_name() {
    let folder = project();
    folder.write("flag.prefab", std::fs::read(fixture("flag.prefab")).unwrap());
    refuses(&folder, "bake s.toml -o a.npy --report s.toml", "end it in .json");
    refuses(&folder, "bench accuracy --plot cape.obj", "end it in .svg");
    refuses(&folder, "import-unity flag.prefab --mesh body.obj -o flag.prefab", "end it in .toml");
    refuses(&folder, "import-unity flag.prefab --mesh body.obj -o s.toml", "is there already");
}

#[test]
fn side_files_replace_only_what_a_bake_wrote() {
    let folder = project();
    let pattern = folder.read("tube.json");
    (0..2).for_each(|_| _ = folder.succeed("bake s.toml -o tube.exr --report b.json"));
    assert_eq!(folder.read("tube.json"), pattern);
    refuses(&folder, "bake s.toml -o tube.exr --report ./tube.vat.json", "written twice");
    for side in ["tube.vat.json", "tube.normal.exr", "tube.mesh.glb"] {
        let own = folder.read(side);
        // The same file as another program would have saved it.
        let mut foreign = own.clone();
        let mark = own.windows(7).position(|word| word == b"drapery").unwrap();
        foreign[mark..][..7].copy_from_slice(b"Blender");
        for theirs in [&foreign[..], b"glTF\x02\0\0\0\x01\0\0\0", b""] {
            folder.write(side, theirs);
            refuses(&folder, "bake s.toml -o tube.exr", &format!("{side}: would be replaced"));
        }
        folder.write(side, own);
    }
}

#[test]
fn a_shorter_bake_removes_its_own_old_frames_and_no_others() {
    let folder = Folder::new();
    folder.write("s.toml", GRID);
    folder.succeed("bake s.toml -o o_##.obj --frames 8");
    folder.write("o_20.obj", folder.read("o_04.obj"));
    folder.write("o_7.obj", folder.read("o_07.obj"));
    folder.write("o_05.obj", QUAD);
    folder.succeed("bake s.toml -o o_06.obj --frames 1");
    refuses(&folder, "bake o_08.obj -o o_##.obj --frames 1", "o_08.obj: would be lost");
    folder.succeed("bake s.toml -o o_##.obj --frames 1");
    assert_eq!(folder.names(), ["o_00.obj", "o_01.obj", "o_05.obj", "o_06.obj", "o_20.obj", "o_7.obj", "s.toml"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_and_a_mode_is_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, store) = (Folder::new(), Folder::new());
    folder.write("s.toml", GRID);
    let private = store.write("old.npy", "earlier");
    std::fs::set_permissions(&private, PermissionsExt::from_mode(0o640)).unwrap();
    for name in ["old.npy", "new.npy"] {
        symlink(store.path(name), folder.path(name)).unwrap();
        folder.succeed(&format!("bake s.toml -o {name} --frames 1"));
        assert!(folder.path(name).is_symlink() && store.npy(name, 9).len() == 2);
    }
    assert_eq!(private.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(store.names(), ["new.npy", "old.npy"]);

    let _socket = std::os::unix::net::UnixListener::bind(store.path("socket")).unwrap();
    symlink(store.path("socket"), folder.path("odd.npy")).unwrap();
    refuses(&folder, "bake s.toml -o odd.npy", "name an ordinary file");
}

#[cfg(feature = "train")]
#[test]
fn training_replaces_only_a_model_and_its_own_checkpoint() {
    let folder = Folder::new();
    folder.write("skirt.obj", QUAD);
    folder.write("other.toml", GRID);
    folder.write("notes.txt", "mine");
    folder.write("b.safetensors.checkpoint", "mine");
    folder.write(
        "s.toml",
        "[[character]]\nname = 'a'\nfile = 'builtin:figure'\n[[cloth]]\nmesh = 'skirt.obj'\ncharacter = 'a'\npin = [2, 3]
        neural = 'a.safetensors'\n[train]\nwidth = 4\nbatch = 2\nsteps = 1",
    );
    refuses(&folder, "train s.toml -o s.toml", "it is an input");
    refuses(&folder, "train s.toml -o skirt.obj", "it is an input");
    refuses(&folder, "train s.toml -o other.toml", "a scene's name");
    refuses(&folder, "train s.toml -o notes.txt", "is no model");
    refuses(&folder, "train s.toml -o b.safetensors", "b.safetensors.checkpoint");
    (0..2).for_each(|_| _ = folder.succeed("train s.toml -o a.safetensors"));
    refuses(&folder, "bake s.toml -o a.safetensors", "it is an input");
}
