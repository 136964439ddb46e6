//! Where a scene gets its files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use drapery::formats::MeshFile;

use crate::rig::*;

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

#[test]
fn a_scene_loads_sews_and_runs_from_memory_as_it_does_from_disk() {
    let scene = "[[cloth]]\nmesh = '../art/q.obj'\nmax_distance = { texture = '..\\art\\t.png' }
        [[cloth]]\npattern = '../art/tube.json'\nedge_length = 0.1\n[[solid]]\nmesh = '../art/pair.node'
        [[collider]]\nshape = 'mesh'\nmesh = '../art/rock.gltf'\ntranslate = [5, 0, 0]";
    let folder = Folder::new();
    formats::write_png(&folder.path("t.png"), &Picture::new([1, 1], vec![[9; 4]]).unwrap()).unwrap();
    let copied = ["tube.json", "pair.node", "pair.ele"].map(|name| (name, std::fs::read(fixture(name)).unwrap()));
    let art = [
        ("q.obj", b"mtllib q.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n".into()),
        ("q.mtl", b"newmtl a\nmap_Kd t.png\n".into()),
        ("t.png", folder.read("t.png")),
        ("rock.gltf", triangle_gltf("rock.bin").into()),
        ("rock.bin", bytemuck::cast_slice(&CORNERS).into()),
    ];
    let mut files: HashMap<PathBuf, Vec<u8>> =
        art.into_iter().chain(copied).map(|(name, bytes)| (Path::new("art").join(name), bytes)).collect();
    files.insert("scenes/s.toml".into(), scene.into());
    ["art", "scenes"].iter().for_each(|name| std::fs::create_dir(folder.path(name)).unwrap());
    files.iter().for_each(|(path, bytes)| _ = folder.write(path.to_str().unwrap(), bytes));

    let scenes =
        [Scene::open_from(files.clone(), Path::new("scenes/s.toml")), Scene::open(&folder.path("scenes/s.toml"))];
    let [from_memory, from_disk] = scenes.map(Result::unwrap).map(|scene| {
        let read: std::collections::HashSet<_> =
            scene.inputs().iter().map(|path| path.file_name().unwrap().to_owned()).collect();
        assert_eq!(read.len(), files.len());
        let mut playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
        playback.set(scene::Section::Cloth(0), "pin", &scene::Setting::Counts(vec![2])).unwrap();
        advance(&mut playback, 0.1);
        handles(&playback).into_iter().map(|id| crate::rig::read(&GPU, playback.solver_mut(), id)).collect::<Vec<_>>()
    });
    assert_eq!(from_memory, from_disk);

    files.remove(Path::new("art/q.obj"));
    refused(Scene::open_from(files, Path::new("scenes/s.toml")), "s.toml:2: scenes/../art/q.obj: cannot be read");
}

#[test]
fn a_gltfs_file_names_are_unescaped() {
    let folder = Folder::new();
    folder.write("a é.bin", bytemuck::cast_slice(&CORNERS));
    let open = |uri| MeshFile::open(&folder.write("a.gltf", triangle_gltf(uri)));
    ["a%20%C3%A9.bin", "a é.bin"].into_iter().for_each(|uri| assert_eq!(open(uri).unwrap().mesh.positions, CORNERS));
    refused(open("a%20%E9.bin"), "an escape that is not UTF-8");
    refused(open("b.bin"), "needs `b.bin`, which cannot be read");
}

#[test]
fn odd_names_stay_text_in_the_scenes_that_commands_write() {
    let folder = Folder::new();
    let name = if cfg!(unix) { "a'\"\u{7f}\n[[x]].obj" } else { "a'[[x]].obj" };
    folder.write(name, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_eq!(Scene::open(&folder.path(name)).unwrap().cloths()[0].file.mesh.positions, CORNERS);
    let drape =
        folder.command("drape -o b.obj --frames 0 --translate 0,0,1").args([name, "--on", name]).output().unwrap();
    assert!(drape.status.success(), "{drape:?}");
    assert_eq!(MeshFile::open(&folder.path("b.obj")).unwrap().mesh.positions, CORNERS.map(|at| at + Vec3::Z));
}
