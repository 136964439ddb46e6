//! A mesh collider that plays a cache, and the pins that follow it.

use drapery::formats::{CacheObject, CacheWriter, MeshFile};

use crate::rig::*;

const SQUARE: &str = "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n";

/// A level square, with a pose for each matrix.
fn write_square(folder: &Folder, name: &str, poses: &[Mat4]) {
    let file = MeshFile::open(&folder.write("square.obj", SQUARE)).unwrap();
    let mut writer =
        CacheWriter::create(&folder.path(name), &[CacheObject::new("a", &file)], poses.len(), 30.0).unwrap();
    for matrix in poses {
        let vertex = |&at: &Vec3| {
            let mut vertex = Vertex::default();
            vertex.position = matrix.transform_point3(at);
            vertex
        };
        writer.add(&[file.mesh.positions.iter().map(vertex).collect()]).unwrap();
    }
    writer.finish().unwrap();
}

fn scene(folder: &Folder, cache: &str, cloth: &str) -> Result<Scene, formats::FileError> {
    let sheet = "fps = 30\nframes = 20\n[[cloth]]\ngrid = { size = [0.4, 0.4], vertices = [5, 5] }";
    let collider = format!("[[collider]]\nname = 'body'\nshape = 'mesh'\nmesh = 'square.obj'\ncache = '{cache}'");
    Scene::open(&folder.write("s.toml", format!("{sheet}\n{cloth}\n{collider}")))
}

fn run(scene: Scene) -> Vec<Vec<Vec3>> {
    poses(&mut Playback::new(scene, &GPU.device, &GPU.queue).unwrap())
}

#[test]
fn a_rising_floor_lifts_a_sheet_from_any_format() {
    let (folder, rising) =
        (Folder::new(), Vec::from_iter((0..=20).map(|frame| Mat4::from_translation(Vec3::Y * 0.01 * frame as f32))));
    let lasts = ["a.pc2", "a.mdd", "a.npy"].map(|name| {
        write_square(&folder, name, &rising);
        run(scene(&folder, name, "translate = [0, 0.005, 0]").unwrap()).remove(20)
    });
    assert!(lasts[0] == lasts[1] && lasts[0] == lasts[2]);
    under("error of its height, m", largest(lasts[0].iter().map(|at| (at.y - 0.204).abs())), 1e-3);
}

#[test]
fn pins_follow_the_surface_under_them_and_others_stay() {
    let place = |frame: usize| {
        Mat4::from_rotation_translation(Quat::from_rotation_z(0.02 * frame as f32), Vec3::X * 0.002 * frame as f32)
    };
    let folder = Folder::new();
    write_square(&folder, "a.pc2", &Vec::from_iter((0..=20).map(place)));
    let pins =
        "translate = [0, 0.2, 0]\npin = [24]\npins = [{ vertices = [0, 1], follow = 'body' }, { vertices = [20] }]";
    let poses = run(scene(&folder, "a.pc2", pins).unwrap());
    for frame in [7, 20] {
        let misses = [0, 1].map(|pin| poses[frame][pin].distance(place(frame).transform_point3(poses[0][pin])));
        under("error of those that follow, m", largest(misses), 1e-5);
        under("motion of the others, m", largest([20, 24].map(|pin| poses[frame][pin].distance(poses[0][pin]))), 1e-5);
    }
}

#[test]
fn a_cache_that_does_not_suit_its_scene_is_named() {
    let folder = Folder::new();
    for name in ["a.pc2", "a.mdd", "a.npy"] {
        write_square(&folder, name, &[Mat4::IDENTITY; 3]);
        assert!(scene(&folder, name, "").unwrap().warnings().concat().contains("ends at frame 2 of 20"));
        let bytes = folder.read(name);
        for length in 0..bytes.len() {
            folder.write(name, &bytes[..length]);
            refused(scene(&folder, name, ""), name);
        }
        folder.write(name, [&bytes[..bytes.len() - 4], &[0xff; 4]].concat());
        refused(scene(&folder, name, ""), "vertex 3 is not finite in pose 2");
        folder.write(name, bytes);
    }
    folder.write("square.obj", format!("v 0 0 0\n{SQUARE}"));
    refused(scene(&folder, "a.pc2", ""), "a.pc2 has 4 vertices, but the mesh has 5");
}

/// It is of leather, since thinner cloth buckles one way or another with the last bit of a number.
#[test]
fn a_skirt_moves_on_a_cached_body_as_on_the_skinned_one() {
    let (folder, waist) = (Folder::new(), vec3(0.14, 1.0, 0.1));
    let character =
        "file = 'builtin:figure'\nanimation = [{ clip = 'Stand', seconds = 0.1 }, { clip = 'Walk', blend = 0.4 }]";
    let mesh = Mesh::patch([33, 11], |uv| {
        let (sin, cos) = (uv.x.fract() * std::f32::consts::TAU).sin_cos();
        vec3((waist.x + 0.1 * uv.y) * cos, waist.y - 0.35 * uv.y, (waist.z + 0.1 * uv.y) * sin)
    });
    let faces = mesh
        .faces
        .iter()
        .map(|face| face.corners().iter().fold("f".into(), |line: String, own| format!("{line} {}", own + 1)));
    let lines = mesh.positions.iter().map(|at| format!("v {} {} {}", at.x, at.y, at.z)).chain(faces);
    folder.write("skirt.obj", Vec::from_iter(lines).join("\n"));
    let skirt = |follow: &str| {
        format!("[[cloth]]\nmesh = 'skirt.obj'\nfabric = 'leather'\npins = [{{ top = 0, follow = '{follow}' }}]")
    };
    folder.write(
        "skinned.toml",
        format!("frames = 60\n[[character]]\nname = 'body'\n{character}\n{}\ncharacter = 'body'", skirt("Hips")),
    );
    let cached = "[[collider]]\nname = 'body'\nshape = 'mesh'\nmesh = 'body.obj'\ncache = 'body.pc2'";
    folder.write("cached.toml", format!("frames = 60\n{cached}\n{}", skirt("body")));
    for bake in ["body.obj --only body --frames 0", "body.pc2 --only body", "skinned.npy"] {
        folder.succeed(&format!("bake skinned.toml -o {bake}"));
    }
    folder.succeed("bake cached.toml -o cached.npy");
    let [skinned, cached] = ["skinned.npy", "cached.npy"].map(|name| folder.npy(name, 33 * 11));
    over("motion, m", largest(skinned.iter().map(|pose| farthest(pose, &skinned[0]))), 0.05);
    under(
        "difference, m",
        largest(skinned.iter().zip(&cached).map(|(skinned, cached)| farthest(skinned, cached))),
        5e-3,
    );
}

#[test]
fn pins_that_start_inside_a_cached_body_are_brought_out() {
    let folder = Folder::new();
    folder.write("figure.toml", "frames = 30\n[[character]]\nfile = 'builtin:figure'");
    ["body.obj", "body.npy"].iter().for_each(|name| _ = folder.succeed(&format!("bake figure.toml -o {name}")));
    let skirt =
        "[[cloth]]\nmesh = 'builtin:coarse-skirt'\ntranslate = [0, -0.06, 0]\npins = [{ top = 0, follow = 'a' }]";
    let text = format!(
        "frames = 30\n{skirt}\n[[collider]]\nname = 'a'\nshape = 'mesh'\nmesh = 'body.obj'\ncache = 'body.npy'"
    );
    let (poses, body) = (
        run(Scene::open(&folder.write("s.toml", text)).unwrap()),
        MeshFile::open(&folder.path("body.obj")).unwrap().mesh,
    );
    let deepest =
        |frame: usize| largest(poses[frame][..41].iter().map(|&at| depth(at, &corners(&body, &body.positions))));
    over("depth at the start, m", deepest(0), 5e-3);
    under("depth after half a second, m", deepest(30), 3e-3);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_cache_from_3ds_max_plays_from_its_first_sample() {
    let (folder, cache) = (Folder::new(), sample("caches/max_cache_box.pc2"));
    let points: Vec<Vec3> = bytemuck::pod_collect_to_vec(&std::fs::read(&cache).unwrap()[32..]);
    folder.write("square.obj", "v 0 0 0\n".repeat(770) + "f 1 2 700\n");
    let mut playback =
        Playback::new(scene(&folder, cache.to_str().unwrap(), "").unwrap(), &GPU.device, &GPU.queue).unwrap();
    advance(&mut playback, 0.1);
    under("error, m", farthest(&positions(&playback.posed_vertices(1).unwrap()), &points[3 * 770..4 * 770]), 1e-4);
}

/// A square of cloth with a cache of its own, in which it is carried off, turned and sheared.
fn cloth_with_own_cache(folder: &Folder, keys: &str) -> (Result<Scene, formats::FileError>, Vec<Mat4>) {
    let place = |frame: usize| {
        let (mut matrix, time) = (Mat4::from_rotation_y(0.02 * frame as f32), frame as f32 / 30.0);
        matrix.x_axis.y = 0.05 * time;
        Mat4::from_translation(Vec3::new(time * time, 1.0, 0.0)) * matrix
    };
    let places = Vec::from_iter((0..=20).map(place));
    write_square(folder, "a.npy", &places);
    let text = format!("fps = 30\nframes = 20\n[[cloth]]\nmesh = 'square.obj'\ncache = 'a.npy'\n{keys}");
    (Scene::open(&folder.write("s.toml", text)), places)
}

#[test]
fn pins_follow_a_cloths_own_cache_wherever_it_is_placed() {
    let corners = [Vec3::new(-1.0, 0.0, -1.0), Vec3::new(-1.0, 0.0, 1.0), Vec3::new(1.0, 0.0, 1.0)];
    let placement = Mat4::from_translation(Vec3::Z * 3.0) * Mat4::from_rotation_y(90f32.to_radians());
    for pins in ["pin = [0, 1]", "pins = [{ vertices = [0, 1] }]", "pin = [0]\npins = [{ vertices = [1] }]"] {
        let keys = format!("{pins}\nscale = 0.5\nrotate = [0, 90, 0]\ntranslate = [0, 0, 3]");
        let (scene, places) = cloth_with_own_cache(&Folder::new(), &keys);
        let poses = run(scene.unwrap());
        let miss = |frame: usize, vertex: usize| {
            let cached = places[frame].transform_point3(corners[vertex]);
            poses[frame][vertex].distance(placement.transform_point3(cached * 0.5))
        };
        under("error of the pins, m", largest((0..=20).flat_map(|frame| [miss(frame, 0), miss(frame, 1)])), 2e-5);
        assert!(miss(0, 2) < 1e-5 && miss(20, 2) > 0.3, "a free corner starts in its pose, and falls");
    }
}

#[test]
fn max_distance_is_measured_from_a_cloths_own_cache() {
    let (scene, places) = cloth_with_own_cache(&Folder::new(), "max_distance = 0.1");
    let last = run(scene.unwrap()).remove(20);
    let gap = last[0].distance(places[20].transform_point3(Vec3::new(-1.0, 0.0, -1.0)));
    under("error of its distance, m", (gap - 0.1).abs(), 2e-3);
}

#[test]
fn a_cloth_with_a_cache_has_no_other_pose() {
    let body = "[[collider]]\nname = 'body'\nshape = 'mesh'\nmesh = 'square.obj'\ncache = 'a.npy'";
    for (keys, message) in [
        ("character = 'a'\n[[character]]\nname = 'a'\nfile = 'builtin:figure'".into(), "remove it, or `character`"),
        (format!("pins = [{{ vertices = [0], follow = 'body' }}]\n{body}"), "and that of body; keep one"),
    ] {
        let error = cloth_with_own_cache(&Folder::new(), &keys).0.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_cache_that_nothing_follows_is_warned_of_and_new_pins_follow_one_or_are_refused() {
    let folder = Folder::new();
    let start = |keys| Playback::new(cloth_with_own_cache(&folder, keys).0.unwrap(), &GPU.device, &GPU.queue).unwrap();
    assert!(start("").scene().warnings().concat().contains("takes only its first pose"));
    let repin =
        |playback: &mut Playback| playback.set(scene::Section::Cloth(0), "pin", &scene::Setting::Counts(vec![1]));
    assert!(repin(&mut start("pin = [0]")).unwrap_err().message.contains("`max_distance = inf`"));

    let mut playback = start("pin = [0]\nmax_distance = inf");
    repin(&mut playback).unwrap();
    let cached = cloth_with_own_cache(&folder, "").1[20].transform_point3(Vec3::new(-1.0, 0.0, 1.0));
    under("error of the new pin, m", poses(&mut playback)[20][1].distance(cached), 2e-5);
}
