//! Saving a scene keeps its comments, its paths, and every other file.

use std::path::Path;

use drapery::scene::{Section, Setting};

use crate::rig::*;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const COMMENTED: &str = r##"# my scene
[[cloth]]
name = "#1"
mesh = "q.obj" # the flag
damping   =   1 # as measured
pin = [
    0, # left
    1, # right
]

# from the mill
[cloth.fabric] # as ordered
density = 0.2 # weighed

# mist
[fog]
end = 9 # the far wall

# the hero shot
[camera]
eye = [0.3, 1, 3] # approved by the director
target = [0.3, 0.7, 0] # the flag
"##;

fn open(path: &Path) -> Playback {
    Playback::new(Scene::open(path).unwrap(), &GPU.device, &GPU.queue).unwrap()
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn comments_stay_through_every_kind_of_edit() {
    let folder = Folder::new();
    folder.write("q.obj", TRIANGLE);
    let path = folder.write("s.toml", COMMENTED);
    let mut playback = open(&path);
    let mut camera = playback.view(&[]).camera;
    playback.keep_camera(camera).unwrap();
    playback.scene().save(&path).unwrap();
    assert_eq!(text(&folder, "s.toml"), COMMENTED);

    camera.eye.x = 2.0;
    playback.keep_camera(camera).unwrap();
    let edits = [
        (Section::Cloth(0), "damping", Setting::Number(2.5)),
        (Section::Cloth(0), "pin", Setting::Counts(vec![2])),
        (Section::Cloth(0), "fabric", Setting::Name("denim".into())),
        (Section::Fabric(0), "shear", Setting::Number(3.0)),
        (Section::World, "fog", Setting::Absent),
    ];
    edits.iter().for_each(|(section, key, setting)| playback.set(*section, key, setting).unwrap());
    playback.scene().save(&path).unwrap();
    let saved = text(&folder, "s.toml");
    for (_, comment) in COMMENTED.lines().filter_map(|line| line.split_once("# ")) {
        assert_eq!(saved.matches(comment).count(), COMMENTED.matches(comment).count(), "{comment} in {saved}");
    }
    assert!(saved.contains("damping   =   2.5 # as measured\n") && saved.contains("3.0] # approved"), "{saved}");
    let reopened = open(&path);
    let fabric = reopened.solver().params(reopened.cloths()[0]).unwrap().fabric;
    assert_eq!((fabric.density, fabric.shear, reopened.fog()), (Fabric::DENIM.density, 3.0, None));
    assert_eq!(reopened.view(&[]).camera, camera);
}

#[test]
fn a_scene_replaces_only_its_own_file_unless_told_to_and_never_a_mesh() {
    let folder = Folder::new();
    let mesh = folder.write("q.obj", TRIANGLE);
    let [own, twin] = ["s.toml", "twin.toml"].map(|name| folder.write(name, COMMENTED));
    let mut playback = open(&own);
    playback.set(Section::Cloth(0), "damping", &Setting::Number(2.0)).unwrap();
    let (scene, bare) = (playback.scene(), Scene::open(&mesh).unwrap());
    refused(scene.save(&twin), "holds another scene");
    for scene in [scene, &bare] {
        refused(scene.save(&mesh), "is no scene");
        refused(scene.save_over(&mesh), "is no scene");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("q.obj", folder.path("link.toml")).unwrap();
        refused(scene.save_over(&folder.path("link.toml")), "is no scene");
    }
    assert_eq!([text(&folder, "q.obj"), text(&folder, "twin.toml")], [TRIANGLE, COMMENTED]);

    for name in ["s.toml", "./s.toml", "new.toml", "new.toml"] {
        scene.save(&folder.path(name)).unwrap();
    }
    scene.save_over(&twin).unwrap();
    assert!(["s.toml", "new.toml", "twin.toml"].iter().all(|name| text(&folder, name).contains("=   2.0 #")));
    folder.write("s.toml", "# rewritten by hand meanwhile");
    refused(scene.save(&own), "holds another scene");
}

#[test]
fn paths_stay_relative_in_another_folder() {
    let folder = Folder::new();
    ["art", "scenes", "shots/one"].iter().for_each(|name| std::fs::create_dir_all(folder.path(name)).unwrap());
    let mesh = folder.write("art/q.obj", TRIANGLE);
    let scene = format!(
        "[[cloth]]\nmesh = ['../art/q.obj', 'builtin:disc'] # both\n[[cloth]]\nmesh = {mesh:?}
        [train]\nclips = ['Run', 'walk.bvh']\n"
    );
    let scene = Scene::open(&folder.write("scenes/s.toml", scene)).unwrap();
    let places =
        [("shots/one/s.toml", "../../art/q.obj", "../../scenes/walk.bvh"), ("s.toml", "art/q.obj", "scenes/walk.bvh")];
    for (name, relative, clip) in places {
        scene.save(&folder.path(name)).unwrap();
        let saved = text(&folder, name);
        let lines =
            [format!("[{relative:?}, 'builtin:disc'] # both"), format!("= {mesh:?}"), format!("['Run', {clip:?}]")];
        assert!(lines.iter().all(|line| saved.contains(line)), "{saved}");
        assert_eq!(Scene::open(&folder.path(name)).unwrap().cloths().len(), 2);
    }

    folder.write("flag.prefab", std::fs::read(fixture("flag.prefab")).unwrap());
    let quad = folder.write("m.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    for (mesh, output) in [(Path::new("m.obj"), "scenes/a.toml"), (&quad, "scenes/b.toml")] {
        let import =
            folder.command(&format!("import-unity flag.prefab -o {output} --mesh")).arg(mesh).output().unwrap();
        assert!(import.status.success() && text(&folder, output).contains("mesh = \"../m.obj\""), "{import:?}");
    }
}
