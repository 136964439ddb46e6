//! `drapery dress`.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

use drapery::formats::MeshFile;
use drapery::scene::{Dressed, Outfit, PieceKind, Worn};

use crate::rig::*;

const FIGURE: &str = "builtin:figure";
const MAN: &str = "characters/AnimationLibrary_Godot_Standard.gltf";
/// Each with how its outermost piece is worn, whether that has sleeves, and whether any piece has legs.
const GARMENTS: [(&str, Worn, bool, bool); 10] = [
    ("garments/tshirt.obj", Worn::Shoulders, true, false),
    ("patterns/pants_straight_sides.json", Worn::Waist, false, true),
    ("garments/mh_long_skirt.obj", Worn::Waist, false, false),
    ("garments/mh_blouse_and_skirt.obj", Worn::Shoulders, true, false),
    ("garments/mh_tshirt_and_jeans.obj", Worn::Shoulders, true, true),
    ("garments/short_skirt.obj", Worn::Waist, false, false),
    ("garments/dress.obj", Worn::Shoulders, true, false),
    ("patterns/shirt_mean_specification.json", Worn::Shoulders, true, false),
    ("patterns/dress_pencil_specification.json", Worn::Shoulders, false, false),
    ("patterns/skirt_4_panels.json", Worn::Waist, false, false),
];

fn kind_of(pieces: &[PieceKind]) -> (Worn, bool, bool) {
    let outermost = pieces[pieces.len() - 1];
    (outermost.worn, outermost.has_sleeves, pieces.iter().any(|own| own.has_legs))
}

fn dress(folder: &Folder, outfit: &Outfit) -> Dressed {
    outfit.dress(&folder.path("s.toml"), |_, _| {}).unwrap_or_else(|error| panic!("{error}"))
}

fn dressed_in(wearer: impl Into<PathBuf>, garments: &[PathBuf], clip: Option<&str>) -> (Playback, Folder) {
    let (mut outfit, folder) = (Outfit::new(wearer, garments), Folder::new());
    outfit.animation = clip.map(String::from);
    (Playback::new(dress(&folder, &outfit).scene, &GPU.device, &GPU.queue).unwrap(), folder)
}

fn cloth_of(playback: &mut Playback, cloth: usize) -> Vec<[Vec3; 3]> {
    let pose = pose_of(playback, cloth);
    corners(playback.scene().cloths()[cloth].shape.mesh(), &pose)
}

/// Of a wearer with no bones, or else as its bones have it.
fn skin_of(playback: &mut Playback) -> Vec<[Vec3; 3]> {
    let wearer = playback.scene().find("wearer").unwrap();
    let pose = match playback.handle(wearer) {
        Some(bones) => read(&GPU, playback.solver_mut(), bones),
        None => playback.posed_vertices(wearer).unwrap(),
    };
    corners(&playback.scene().objects().nth(wearer).unwrap().1.mesh, &positions(&pose))
}

/// Of about 400 of the first cloth's vertices, those that are over 3 mm inside the skin.
fn share_inside(playback: &mut Playback) -> f32 {
    let (pose, skin) = (pose_of(playback, 0), skin_of(playback));
    let some: Vec<Vec3> = pose.iter().copied().step_by(1 + pose.len() / sized(400, 10_000)).collect();
    some.iter().filter(|&&at| depth(at, &skin) > 0.003).count() as f32 / some.len() as f32
}

/// How far eight rays from a point, square to an axis, go before they meet the cloth.
fn reaches(cloth: &[[Vec3; 3]], from: Vec3, axis: Vec3) -> Vec<Option<usize>> {
    let ray = |turn: u8| Quat::from_axis_angle(axis, 0.1 + TAU * f32::from(turn) / 8.0) * axis.any_orthonormal_vector();
    let meets = |to: Vec3| cloth.iter().any(|triangle| pierces([from, to], *triangle));
    let millimetres: Vec<usize> = (0..800).collect();
    let reach = |way: Vec3| millimetres.partition_point(|&length| !meets(from + way * length as f32 / 1e3));
    (0..8).map(ray).map(reach).map(|length| (length < 800).then_some(length)).collect()
}

#[track_caller]
fn assert_goes_round(cloth: &[[Vec3; 3]], point: Vec3, axis: Vec3, within: usize) {
    let reaches = reaches(cloth, point, axis);
    assert!(reaches.iter().all(|reach| reach.is_some_and(|own| own < within)), "round {point}: {reaches:?} mm");
}

/// Where the wearer's joints of these names are in its bind pose.
fn joints<const N: usize>(playback: &Playback, names: [&str; N]) -> [Vec3; N] {
    let rig = &playback.scene().objects().last().unwrap().1.rig;
    names.map(|name| rig.joints_at_rest()[rig.joint_names().iter().position(|own| *own == name).unwrap()].origin)
}

fn obj_of(mesh: &Mesh) -> String {
    let vertices = mesh.positions.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    let face =
        |face: &Face| format!("f{}\n", String::from_iter(face.corners().iter().map(|own| format!(" {}", own + 1))));
    vertices.chain(mesh.faces.iter().map(face)).collect()
}

fn builtin(name: &str) -> Mesh {
    let scene = Scene::parse(&format!("[[cloth]]\nmesh = 'builtin:{name}'"), Path::new("s.toml")).unwrap();
    scene.cloths()[0].file.mesh.clone()
}

/// Round the Y axis, through pairs of a radius and a height.
fn turned(profile: &[[f32; 2]]) -> String {
    obj_of(&Mesh::patch([25, profile.len() as u32], |uv| {
        let [radius, y] = profile[(uv.y * (profile.len() - 1) as f32).round() as usize];
        let round = Vec2::from_angle(TAU * uv.x.fract()) * radius;
        vec3(round.x, y, round.y)
    }))
}

#[test]
fn a_garment_in_any_units_axes_and_winding_is_fitted_alike() {
    let fitted = |matrix: Mat4, is_flipped: bool| {
        let (mut mesh, folder) = (builtin("jacket"), Folder::new());
        mesh.transform(matrix);
        let reversed =
            |face: &Face| face.corners().iter().rev().copied().collect::<Vec<_>>().try_into().map(Face::Quad);
        mesh.faces.iter_mut().filter(|_| is_flipped).for_each(|face| *face = reversed(face).unwrap());
        let dressed = dress(&folder, &Outfit::new(FIGURE, [folder.write("a.obj", obj_of(&mesh))]));
        assert_eq!(kind_of(&dressed.decisions[0].pieces), (Worn::Shoulders, true, false));
        assert_eq!(dressed.scene.warnings(), [""; 0]);
        (dressed.scene.cloths()[0].file.mesh.positions.clone(), dressed.decisions[0].clone())
    };
    let (usual, _) = fitted(Mat4::IDENTITY, false);
    let z_up =
        Mat4::from_scale_rotation_translation(Vec3::splat(100.0), Quat::from_rotation_x(TAU / 4.0), Vec3::ONE * 40.0);
    let (other, decisions) = fitted(z_up, true);
    assert_eq!((decisions.unit, decisions.up, decisions.front), (Some("centimetres"), Vec3::Z, Vec3::NEG_Y));
    under("difference between the fits, m", farthest(&usual, &other), 0.01);
}

#[test]
fn layers_go_on_in_their_order_with_limbs_in_them_and_no_crossings() {
    let garments = ["builtin:trousers", "builtin:tunic", "builtin:jacket"].map(PathBuf::from);
    let (mut playback, folder) = dressed_in(FIGURE, &garments, None);
    assert_eq!(folder.names(), ["s.jacket.obj", "s.toml", "s.trousers.obj", "s.tunic.obj"]);
    assert!(folder.read("s.toml").len() < 1400 && playback.scene().warnings().is_empty());
    let layers = [0, 1, 2].map(|cloth| cloth_of(&mut playback, cloth));
    let within: usize = layers.iter().map(|own| crossings_among(own)).sum();
    assert_eq!(crossings_among(&layers.concat()), within, "crossings between the layers");
    for (inner, height) in [(0, 0.99), (1, 1.2)] {
        let [inner, outer] = [inner, inner + 1].map(|own| reaches(&layers[own], Vec3::Y * height, Vec3::Y));
        assert!(inner.iter().zip(&outer).all(|(inner, outer)| inner.unwrap() < outer.unwrap()), "{inner:?} {outer:?}");
    }
    for side in ["Left", "Right"] {
        let [knee, elbow] = joints(&playback, [&format!("{side}Shin"), &format!("{side}Forearm")]);
        assert_goes_round(&layers[0], knee, Vec3::Y, 150);
        assert_goes_round(&layers[2], elbow, Vec3::Y, 120);
    }
    under("share of the trousers inside the body", share_inside(&mut playback), 0.01);
}

#[test]
fn what_cannot_be_fitted_is_refused_with_the_reason_and_a_flag() {
    let folder = Folder::new();
    folder.write("sock.obj", turned(&[[0.05, 0.3], [0.04, 0.15], [0.04, 0.03], [0.0, 0.0]]));
    folder.write("pot.obj", turned(&[[1.4, 2.25], [1.9, 1.4], [2.0, 0.75], [1.5, 0.0]]));
    for (arguments, why, flag) in [
        ("sock.obj", "one opening", "--worn"),
        ("pot.obj", "2 openings are not those", "--worn"),
        ("builtin:ball", "it is closed", "--worn"),
        ("builtin:skirt --scale 4", "would fall off", "--scale"),
        ("builtin:jacket --scale 0.01", "far too small", "--scale"),
        ("builtin:skirt --worn as-placed --raise 3", "would fall off", "--raise"),
        ("builtin:skirt --up y --front=-y", "along its up axis", "--front"),
        ("builtin:skirt --worn skrit=waist", "no garment `skrit`", "skirt"),
        ("builtin:skirt --animation Wlk", "no clip", "Walk"),
        ("builtin:skirt --fabric silkk", "silkk", "silk`"),
        ("builtin:skirt builtin:skirt", "is taken", "rename"),
    ] {
        let output = folder.run(&format!("dress {arguments} --on {FIGURE} -o s.toml"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains(why) && message.contains(flag), "{message}");
    }
    assert_eq!(folder.names(), ["pot.obj", "sock.obj"]);
}

#[test]
fn flags_take_the_place_of_guesses_and_only_unchanged_files_are_replaced() {
    let folder = Folder::new();
    let run = |flags: &str| {
        let said = folder.succeed(&format!("dress builtin:coarse-skirt --on {FIGURE} -o s.toml {flags}"));
        let heights =
            MeshFile::open(&folder.path("s.coarse-skirt.obj")).unwrap().mesh.positions.into_iter().map(|at| at.y);
        (said, largest(heights.clone()), largest(heights.clone()) - smallest(heights))
    };
    let (said, top, _) = run("");
    assert!(
        said.contains("coarse-skirt: worn `waist`; in metres") && said.contains("up is y and the front z"),
        "{said}"
    );
    let (said, lower, length) = run("--raise=-0.04 --scale coarse-skirt=1.2 --arms 80 --fabric denim");
    assert!(said.contains("80°") && String::from_utf8(folder.read("s.toml")).unwrap().contains("denim"), "{said}");
    under("error in the height, m", (top - lower - 0.04).abs(), 0.005);
    under("error in the length, m", (length - 1.2 * 0.43).abs(), 0.01);

    for name in ["s.coarse-skirt.obj", "s.toml"] {
        let (written, edited) = (folder.read(name), [folder.read(name), b"# mine\n".to_vec()].concat());
        folder.write(name, &edited);
        refused(
            Outfit::new(FIGURE, ["builtin:coarse-skirt"]).dress(&folder.path("s.toml"), |_, _| {}),
            "would be lost",
        );
        assert_eq!(folder.read(name), edited);
        folder.write(name, written);
    }
}

#[test]
fn a_flat_sheet_becomes_a_cape_that_hangs_behind() {
    let folder = Folder::new();
    let sheet = folder.write("cape.obj", obj_of(&Mesh::grid(Vec2::new(0.6, 0.9), [13, 19])));
    let cape = pose_of(&mut dressed_in(FIGURE, &[sheet], None).0, 0);
    under("its place in front of the spine, m", centre(&cape).z, -0.08);
    under("its top's way from the neck, m", (largest(cape.iter().map(|at| at.y)) - 1.44).abs(), 0.06);
}

#[test]
fn skin_is_left_out_only_where_a_tight_garment_always_covers_it() {
    let kept = |garment: &str, hides: bool| {
        let (mut outfit, folder) = (Outfit::new(FIGURE, [garment]), Folder::new());
        outfit.hide_covered = hides;
        let mesh = dress(&folder, &outfit).scene.objects().last().unwrap().1.mesh.clone();
        (mesh.positions.len(), corners(&mesh, &mesh.positions))
    };
    let ((count, whole), (same, under_trousers)) = (kept("builtin:trousers", false), kept("builtin:trousers", true));
    let gone: Vec<Vec3> = whole.iter().filter(|own| !under_trousers.contains(own)).flatten().copied().collect();
    assert!(count == same && gone.len() > 100, "{} corners are gone", gone.len());
    assert!(
        gone.iter().all(|at| (0.17..1.03).contains(&at.y) && at.x.abs() < 0.17),
        "skin outside the trousers is gone"
    );
    assert_eq!(kept("builtin:cape", true).1, whole);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn real_garments_are_told_apart_and_put_on_real_bodies() {
    let wearers = [(MAN, 10), ("characters/CesiumMan.glb", 3), ("vrm/Godette_vrm0.vrm", 3)];
    for (wearer, count) in wearers {
        for (index, &(garment, worn, has_sleeves, has_legs)) in GARMENTS[..count].iter().enumerate() {
            let folder = Folder::new();
            let Dressed { scene, decisions, .. } = dress(&folder, &Outfit::new(sample(wearer), [sample(garment)]));
            assert_eq!(kind_of(&decisions[0].pieces), (worn, has_sleeves, has_legs), "{garment}");
            assert!(scene.warnings().iter().all(|own| !own.contains("inside")), "{:?}", scene.warnings());
            if index >= sized(if wearer == MAN { 2 } else { 1 }, 10) {
                continue;
            }
            let mut playback = Playback::new(scene, &GPU.device, &GPU.queue).unwrap();
            under(&format!("share of {garment} inside {wearer}"), share_inside(&mut playback), 0.01);
            let cloth = cloth_of(&mut playback, 0);
            for side in ["L", "R"].iter().filter(|_| wearer == MAN) {
                let names = ["upper_arm", "forearm", "thigh", "shin"].map(|bone| format!("DEF-{bone}.{side}"));
                let [shoulder, elbow, hip, knee] = joints(&playback, names.each_ref().map(String::as_str));
                if has_sleeves {
                    // The shortest sleeves do not reach round the underside of an arm that is held out.
                    let met = reaches(&cloth, shoulder.lerp(elbow, 0.1), Vec3::X).into_iter().flatten();
                    assert!(met.filter(|&reach| reach < 200).count() >= 6, "{garment} is off the shoulder");
                }
                if has_legs {
                    assert_goes_round(&cloth, hip.lerp(knee, 0.6), Vec3::Y, 200);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn real_garments_stay_on_through_a_walk_a_sprint_a_dance_and_a_roll() {
    let clips = [("Sprint_Loop", 40), ("Roll", 87), ("Walk_Loop", 80), ("Dance_Loop", 60)];
    for (garment, ..) in &GARMENTS[sized(2..3, 0..10)] {
        for (clip, frames) in &clips[..sized(2, 4)] {
            let (mut playback, _folder) = dressed_in(sample(MAN), &[sample(garment)], Some(clip));
            let shape = playback.scene().cloths()[0].shape.clone();
            let strains = (0..*frames).map(|_| strain_of(&shape, &advance(&mut playback, Playback::STEP)));
            under(&format!("mean strain of {garment} in {clip}"), strains.sum::<f32>() / *frames as f32, 0.05);
            // His arms press into his sides, and his thighs into his belly.
            under("share inside him at the end", share_inside(&mut playback), 0.04);
        }
    }
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_sock_or_a_fox_is_refused_and_a_real_outfit_has_no_crossings() {
    let (folder, [shirt, trousers, gown]) = (Folder::new(), [7, 1, 6].map(|own| sample(GARMENTS[own].0)));
    let attempt =
        |wearer: &str, garment: &Path| Outfit::new(sample(wearer), [garment]).dress(&folder.path("s.toml"), |_, _| {});
    refused(attempt(MAN, &sample("garments/sock.obj")), "like a sock");
    refused(attempt("characters/Fox.glb", &shirt), "--worn as-placed");
    let scene = dress(&folder, &Outfit::new(sample(MAN), [shirt, trousers, gown])).scene;
    let layers: Vec<_> = scene.cloths().iter().map(|own| corners(&own.file.mesh, &own.file.mesh.positions)).collect();
    assert_eq!(crossings_among(&layers.concat()), layers.iter().map(|own| crossings_among(own)).sum::<usize>());
    let [shirt, gown] = [0, 2].map(|own| reaches(&layers[own], Vec3::Y * 1.2, Vec3::Y));
    assert!(shirt.iter().zip(&gown).all(|(inner, outer)| inner.unwrap() < outer.unwrap()));
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_scene_lowers_the_arms_of_a_t_pose_to_the_sleeves_of_its_pattern() {
    let [man, shirt] = [MAN, "patterns/shirt_mean_specification.json"].map(sample);
    let mut playback = play(&format!(
        "[[character]]\nname = 'a'\nfile = {man:?}\nanimation = 'A_TPose'
        [[cloth]]\npattern = {shirt:?}\ncharacter = 'a'\nedge_length = 0.04\nself_collision = false"
    ));
    advance(&mut playback, 0.0);
    let cloth = cloth_of(&mut playback, 0);
    for side in ["L", "R"] {
        let names = ["upper_arm", "forearm"].map(|bone| format!("DEF-{bone}.{side}"));
        let [shoulder, elbow] = joints(&playback, names.each_ref().map(String::as_str));
        let met = reaches(&cloth, shoulder.lerp(elbow, 0.3), Vec3::X).into_iter().flatten();
        assert!(met.filter(|&reach| reach < 200).count() >= 6, "the sleeve is off the arm");
    }
}
