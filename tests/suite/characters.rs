//! Clothes on animated characters.

use drapery::formats::MeshFile;
use drapery::glam::{DMat4, DQuat, DVec4};
use gltf::animation::{Interpolation, Property, util::ReadOutputs};

use crate::rig::*;

/// What a crowd would wear.
const LINKS: &str = "model = 'links'\nself_collision = false";

fn runner(character: &str, cloth: &str) -> Playback {
    play(&format!(
        "[[character]]\nname = 'a'\nfile = 'builtin:figure'\nanimation = 'Run'\ncolliders = 'capsules'\n{character}
        [[cloth]]\nmesh = 'builtin:skirt'\ncharacter = 'a'\npin = {{ top = 0 }}\n{cloth}"
    ))
}

/// The capsules fitted to thighs and shins.
fn legs(playback: &Playback) -> Vec<([Vec3; 2], [f32; 2])> {
    let leg = |(shape, matrix): (Shape, Mat4)| match shape {
        Shape::Capsule { a, b, radii } if (0.2..0.8).contains(&a.midpoint(b).y) => {
            Some(([a, b].map(|end| matrix.transform_point3(end)), radii.map(|radius| radius * matrix.x_axis.length())))
        }
        _ => None,
    };
    playback.world_colliders().into_iter().filter_map(leg).collect()
}

/// The deepest vertex in a leg, the triangles that a leg's axis pierces, and the greatest mean strain.
fn wear(playback: &mut Playback, frames: u32, scale: impl Fn(f64) -> f32) -> (f32, usize, f32) {
    let mesh = playback.scene().cloths()[0].shape.mesh().clone();
    let (mut deepest, mut pierced, mut strain) = (f32::MIN, 0, 0f32);
    for _ in 0..frames {
        let (now, legs) = (advance(playback, 1.0 / 60.0), legs(playback));
        assert_eq!(legs.len(), 4);
        for ([a, b], radii) in legs {
            deepest = deepest.max(largest(now[81..].iter().map(|&at| capsule_depth(at, a, b, radii))));
            pierced += mesh
                .triangles()
                .iter()
                .filter(|corners| pierces([a, b], corners.map(|corner| now[corner as usize])))
                .count();
        }
        let rest: Vec<Vec3> = mesh.positions.iter().map(|at| *at * scale(playback.time())).collect();
        strain = strain.max(mean_strain(&mesh, &rest, &now));
    }
    (deepest, pierced, strain)
}

#[test]
fn a_skirt_stays_outside_running_and_spinning_legs() {
    let seconds = sized(4, 10);
    let turns = "{ time = 1 }, { time = 2, rotate = [0, 360, 0] }, { time = 3 }, { time = 3.5, rotate = [0, 0, 0] }";
    let mut playback =
        runner(&format!("keys = [{turns}, {{ time = 5 }}, {{ time = 10, rotate = [0, 1800, 0] }}]"), LINKS);
    let (deepest, pierced, strain) = wear(&mut playback, 60 * seconds, |_| 1.0);
    under("depth in a leg, m", deepest, 0.002);
    under("mean strain", strain, 0.03);
    assert_eq!(pierced, 0);
}

#[test]
fn so_does_one_with_nothing_set_whose_folds_are_flung_against_each_other() {
    let turns = "keys = [{ time = 0.2 }, { time = 0.7, rotate = [0, 360, 0] }, { time = 0.9 }, { time = 1.4, rotate = [0, 0, 0] }]";
    for (placement, scale, frames) in [(turns, 1.0, sized(32, 140)), ("scale = 10", 10.0, sized(0, 60))] {
        let (deepest, pierced, strain) = wear(&mut runner(placement, ""), frames, |_| scale);
        under("depth in a leg, m", deepest, 0.002 * scale);
        under("mean strain", strain, 0.05);
        assert_eq!(pierced, 0);
    }
}

#[test]
fn a_scaled_mirrored_or_growing_character_is_stable() {
    let cases: [(&str, &dyn Fn(f64) -> f32); 4] = [
        ("scale = 0.1", &|_| 0.1),
        ("scale = 10", &|_| 10.0),
        ("scale = -1\nrotate = [180, 0, 0]", &|_| 1.0),
        ("keys = [{ time = 0.2 }, { time = 0.7, scale = 3 }]", &|time| 1.0 + 4.0 * (time as f32 - 0.2).clamp(0.0, 0.5)),
    ];
    for (placement, scale) in cases {
        let (deepest, pierced, strain) = wear(&mut runner(placement, LINKS), 60, scale);
        under(&format!("strain with {placement}"), strain, 0.05);
        under("depth in a leg, m", deepest, 0.002 * scale(1.0));
        assert_eq!(pierced, 0);
    }
}

#[test]
fn a_teleport_key_takes_the_skirt_along() {
    let mut runs =
        ["", "keys = [{ time = 0 }, { time = 0.1, translate = [100, 0, 0], rotate = [0, 180, 0], teleport = true }]"]
            .map(|keys| runner(keys, ""));
    let [stayed, jumped] =
        runs.each_mut().map(|playback| (0..9).map(|_| advance(playback, 1.0 / 60.0)).last().unwrap());
    // The figure turns where its run has taken it: 2.3 m in each 0.72 s.
    let pivot = 2.3 / 0.72 * 0.1;
    let expected = placed(
        &stayed,
        Transform::new(vec3(100.0, 0.0, 2.0 * pivot), Quat::from_rotation_y(std::f32::consts::PI), 1.0),
    );
    under(
        "mean difference, m",
        expected.iter().zip(&jumped).map(|(a, b)| a.distance(*b)).sum::<f32>() / expected.len() as f32,
        1e-3,
    );
}

#[test]
fn capsules_fit_a_limb_and_weights_come_from_the_nearest_part() {
    let tube = |x: f32, joint| {
        let mut mesh = Mesh::patch([25, 20], |uv| {
            Quat::from_rotation_y(uv.x * std::f32::consts::TAU) * Vec3::X * (0.04 + 0.04 * uv.y)
                + vec3(x, uv.y * 0.6, 0.0)
        });
        mesh.influences = vec![Influences::new([(joint, 1.0)]); 500];
        mesh
    };
    let mut body = tube(-0.3, 0);
    body.append(&tube(0.3, 1));
    let capsules = Collider::fit_capsules(&body).unwrap();
    assert_eq!(capsules.len(), 2);
    for (collider, x) in capsules.into_iter().zip([-0.3, 0.3]) {
        let Shape::Capsule { a, b, radii } = collider.shape else { panic!() };
        assert_eq!(collider.space, Space::Joint((x > 0.0).into()));
        under(
            "gap to the skin, m",
            largest(tube(x, 0).positions.iter().map(|&at| capsule_depth(at, a, b, radii).abs())),
            0.012,
        );
    }
    let mut garment = Mesh::patch([21, 5], |uv| vec3(uv.x - 0.5, uv.y * 0.5, 0.1));
    garment.transfer_weights(&body).unwrap();
    let right: Vec<f32> = garment.influences[..21]
        .iter()
        .map(|each| each.iter().filter(|part| part.0 == 1).map(|part| part.1).sum())
        .collect();
    assert!(
        right[0] < 0.05 && right[20] > 0.95 && right.windows(2).all(|pair| (0.0..0.5).contains(&(pair[1] - pair[0]))),
        "{right:?}"
    );
}

/// The glTF specification's skinning in f64, through the gltf crate's own readers.
fn reference_pose(path: &std::path::Path, clip: usize, time: f32) -> Vec<Vec3> {
    let gltf::Gltf { document, blob } = gltf::Gltf::open(path).unwrap();
    let buffers = gltf::import_buffers(&document, path.parent(), blob).unwrap();
    let data = |buffer: gltf::Buffer| Some(&buffers[buffer.index()][..]);
    let wide =
        |values: &[f32]| DVec4::from_array(std::array::from_fn(|k| values.get(k).copied().unwrap_or(0.0).into()));
    let mut locals: Vec<[DVec4; 3]> = document
        .nodes()
        .map(|node| node.transform().decomposed())
        .map(|(t, r, s)| [wide(&t), wide(&r), wide(&s)])
        .collect();
    for channel in document.animations().nth(clip).unwrap().channels() {
        let reader = channel.reader(data);
        let times: Vec<f32> = reader.read_inputs().unwrap().collect();
        let (slot, values): (usize, Vec<DVec4>) = match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(values) => (0, values.map(|value| wide(&value)).collect()),
            ReadOutputs::Rotations(values) => (1, values.into_f32().map(|value| wide(&value)).collect()),
            ReadOutputs::Scales(values) => (2, values.map(|value| wide(&value)).collect()),
            ReadOutputs::MorphTargetWeights(_) => continue,
        };
        let from = times.iter().rposition(|&key| key <= time).unwrap_or(0);
        let to = if times[from] > time || channel.sampler().interpolation() == Interpolation::Step {
            from
        } else {
            (from + 1).min(times.len() - 1)
        };
        let share = if to == from { 0.0 } else { f64::from((time - times[from]) / (times[to] - times[from])) };
        locals[channel.target().node().index()][slot] = match channel.target().property() {
            Property::Rotation => {
                DQuat::from_vec4(values[from]).normalize().slerp(DQuat::from_vec4(values[to]).normalize(), share).into()
            }
            _ => values[from].lerp(values[to], share),
        };
    }
    let parent = |child: &usize| {
        document.nodes().find(|node| node.children().any(|own| own.index() == *child)).map(|node| node.index())
    };
    let local = |[t, r, s]: [DVec4; 3]| {
        DMat4::from_scale_rotation_translation(s.truncate(), DQuat::from_vec4(r).normalize(), t.truncate())
    };
    let global = |node: usize| {
        std::iter::successors(Some(node), parent).fold(DMat4::IDENTITY, |below, node| local(locals[node]) * below)
    };
    let mut posed = Vec::new();
    for (node, primitive) in document.nodes().flat_map(|node| {
        node.mesh().into_iter().flat_map(|mesh| mesh.primitives()).map(move |primitive| (node.clone(), primitive))
    }) {
        let reader = primitive.reader(data);
        let points: Vec<_> = reader.read_positions().unwrap().map(|at| wide(&at).truncate()).collect();
        let mut matrices = vec![node.skin().map_or(global(node.index()), |_| DMat4::ZERO); points.len()];
        for (skin, set) in node
            .skin()
            .into_iter()
            .flat_map(|skin| [(skin.clone(), 0), (skin, 1)])
            .filter(|(_, set)| reader.read_joints(*set).is_some())
        {
            let binds = skin
                .reader(data)
                .read_inverse_bind_matrices()
                .unwrap()
                .map(|bind| Mat4::from_cols_array_2d(&bind).as_dmat4());
            let joints: Vec<DMat4> =
                skin.joints().zip(binds).map(|(joint, bind)| global(joint.index()) * bind).collect();
            for ((matrix, indices), weights) in matrices
                .iter_mut()
                .zip(reader.read_joints(set).unwrap().into_u16())
                .zip(reader.read_weights(set).unwrap().into_f32())
            {
                (0..4).for_each(|k| *matrix += joints[indices[k] as usize] * f64::from(weights[k]));
            }
        }
        posed.extend(matrices.iter().zip(points).map(|(matrix, at)| matrix.project_point3(at).as_vec3()));
    }
    posed
}

/// Wears the whole character as a cloth with every vertex pinned, so that the GPU skins it.
fn compare_skinning(path: &std::path::Path, clip: usize, scale: f32, limit: f32) {
    let file = path.display();
    let mut playback = play(&format!(
        "[[character]]\nname = 'a'\nfile = '{file}'\nanimation = {clip}\nscale = {scale}\ncolliders = 'none'
        [[cloth]]\nmesh = '{file}'\ncharacter = 'a'\nmax_distance = 0\nfrequency = 60"
    ));
    let shared = playback.scene().cloths()[0].shape.mesh().clone();
    for _ in 0..3 {
        let on_gpu = advance(&mut playback, 0.093);
        let expected: Vec<Vec3> =
            reference_pose(path, clip, playback.time() as f32).iter().map(|at| *at * scale).collect();
        under(
            &format!("error on the host for {file}, m"),
            farthest(&positions(&playback.posed_vertices(1).unwrap()), &expected),
            limit,
        );
        // Parts that touch at rest but follow different joints are welded into one particle.
        let mut twins = std::collections::HashMap::<[i32; 3], Vec<usize>>::new();
        shared.positions.iter().enumerate().for_each(|(vertex, at)| {
            twins.entry((*at * scale * 1e3).round().as_ivec3().into()).or_default().push(vertex)
        });
        let error = |group: &Vec<usize>| {
            largest(group.iter().map(|&own| smallest(group.iter().map(|&twin| on_gpu[own].distance(expected[twin])))))
        };
        under("error on the GPU, m", largest(twins.values().map(error)), limit);
    }
}

#[test]
fn primitives_of_four_and_eight_influences_match_reference_skinning() {
    compare_skinning(&fixture("two-primitives.gltf"), 0, 1.0, 1e-5);
    let file = fixture("two-primitives.gltf");
    let mut playback = play(&format!(
        "[[character]]\nname = 'a'\nfile = {file:?}\nanimation = 0\ncolliders = 'none'\n[[cloth]]\nmesh = {file:?}\ncharacter = 'a'\npin = [1, 6]"
    ));
    let now = (0..20).map(|_| advance(&mut playback, 0.02)).last().unwrap();
    let held: Vec<bool> =
        now.iter().zip(reference_pose(&file, 0, 0.4)).map(|(now, skin)| now.distance(skin) < 1e-5).collect();
    assert_eq!(held, [false, true, false, false, false, false, true, false]);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn real_characters_match_reference_skinning() {
    for (name, clip, scale) in [
        ("CesiumMan.glb", "", 1.0),
        ("Fox.glb", "Run", 0.01),
        ("Knight.glb", "Running_A", 1.0),
        ("AnimationLibrary_Godot_Standard.gltf", "Roll_RM", 1.0),
    ] {
        let path = sample("characters").join(name);
        let clip = MeshFile::open(&path).unwrap().rig.clips().iter().position(|other| other.0 == clip).unwrap();
        compare_skinning(&path, clip, scale, 1e-4);
    }
}

/// The manual's scene.
fn knight() -> String {
    let guide = std::fs::read_to_string(fixture("../../docs/characters.md")).unwrap();
    let scene = guide.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(scene.lines().count() <= 15);
    scene.replace("Knight.glb", sample("characters/Knight.glb").to_str().unwrap())
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn the_knights_cape_stays_behind_and_outside_him_in_a_spin() {
    let mut playback = play(&knight().replace("Running_A", "2H_Melee_Attack_Spin").replace("keys =", "# keys ="));
    let file = MeshFile::open(&sample("characters/Knight.glb")).unwrap();
    let clip = file.rig.clips().iter().position(|clip| clip.0 == "2H_Melee_Attack_Spin");
    let parts = ["Body", "ArmLeft", "ArmRight", "LegLeft", "LegRight", "Helmet"]
        .map(|part| file.select(&[format!("Knight_{part}")]).unwrap().mesh);
    let (pins, mut cape) = (playback.scene().cloths()[0].shape.pins().to_vec(), Vec::new());
    for _ in 0..23 {
        cape = advance(&mut playback, 0.1);
        let joints = file.rig.pose(clip, playback.time() as f32);
        let free = || (0..56).filter(|vertex| !pins.contains(vertex)).map(|vertex| cape[vertex as usize]);
        let deepest_in = |mesh: &Mesh| {
            let skin = |(at, influences): (&Vec3, &Influences)| {
                influences.iter().map(|(joint, weight)| joints[usize::from(joint)].transform_point3(*at) * weight).sum()
            };
            let posed = corners(mesh, &mesh.positions.iter().zip(&mesh.influences).map(skin).collect::<Vec<Vec3>>());
            largest(free().map(|at| depth(at, &posed)))
        };
        under("depth, m", largest(parts.iter().map(deepest_in)), 0.01);
    }
    under("the cape's place behind him, m", centre(&cape).z, -0.2);
    under("the height of its hem, m", smallest(cape.iter().map(|at| at.y)), 0.4);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn the_knights_cape_becomes_cloth() {
    // His cape's pins are modelled inside his neck, so his skin would stretch the row next to them.
    let mut playback = play(&knight().replace("hide =", "colliders = 'capsules'\nhide ="));
    let now = (0..90).map(|_| advance(&mut playback, 1.0 / 60.0)).last().unwrap();
    let cape = &playback.scene().cloths()[0];
    assert!(cape.file.vertex_count == 56 && cape.shape.particle_count() > 500);
    under("strain", strain_of(&cape.shape, &now), 0.03);
    under(
        "the cape's place behind him, m",
        (centre(&now) - centre(&positions(&playback.posed_vertices(1).unwrap()))).z,
        -0.3,
    );
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn motion_capture_walks_other_skeletons_upright_on_the_ground() {
    let files = [
        "builtin:figure".into(),
        sample("characters/Knight.glb"),
        sample("characters/AnimationLibrary_Godot_Standard.gltf"),
        sample("characters/CesiumMan.glb"),
    ];
    for (file, motion) in
        files.iter().flat_map(|file| ["cmu_12_01_walk.bvh", "cmu_131_03_hop.bvh"].map(|motion| (file, motion)))
    {
        let mut playback = play(&format!(
            "[[character]]\nfile = {file:?}\nanimation = {:?}\ncolliders = 'none'",
            sample("motion").join(motion)
        ));
        let height = largest(playback.scene().objects().next().unwrap().1.mesh.positions.iter().map(|at| at.y));
        let poses: Vec<Vec<Vec3>> = (0..60)
            .map(|_| {
                GPU.submit(|encoder| playback.advance(encoder, 1.0 / 30.0, None)).0.unwrap();
                positions(&playback.posed_vertices(0).unwrap())
            })
            .collect();
        let lowest = smallest(poses.iter().flatten().map(|at| at.y));
        under(&format!("height of the feet of {}, in heights", file.display()), lowest.abs() / height, 0.1);
        assert!(poses.iter().all(|pose| largest(pose.iter().map(|at| at.y)) > 0.7 * height));
        under(
            "move a frame, in heights",
            largest(poses.windows(2).map(|pair| centre(&pair[0]).distance(centre(&pair[1])))) / height,
            0.06,
        );
        assert!(motion.contains("hop") || centre(&poses[59]).distance(centre(&poses[0])) > 0.15 * height);
    }
}

#[test]
fn a_wide_skirt_does_not_stick_to_the_nearest_leg() {
    let scene = Scene::parse("[[character]]\nfile = 'builtin:figure'", "s.toml".as_ref()).unwrap();
    let figure = scene.objects().next().unwrap().1;
    let names = figure.rig.joint_names();
    let mut skirt = Mesh::patch([33, 20], |uv| {
        let round = Vec2::from_angle(std::f32::consts::TAU * uv.x.fract()) * (0.12 + 0.5 * uv.y);
        vec3(round.x, 1.04 - 0.8 * uv.y, round.y)
    });
    skirt.transfer_weights(&figure.mesh).unwrap();
    let on_shins = |own: &Influences| own.iter().filter(|part| names[usize::from(part.0)].ends_with("Shin")).count();
    assert!(skirt.influences[33 * 19..].iter().all(|own| on_shins(own) == 0));
}

#[test]
fn a_skirt_takes_no_weight_from_the_hands_beside_it_however_it_is_wound() {
    let scene = Scene::parse("[[character]]\nfile = 'builtin:figure'", "s.toml".as_ref()).unwrap();
    let figure = scene.objects().next().unwrap().1;
    let names = figure.rig.joint_names();
    for turn in [std::f32::consts::TAU, -std::f32::consts::TAU] {
        // It passes 2 cm from the hands, and 5 cm from the hips.
        let mut skirt = Mesh::patch([33, 12], |uv| {
            let round = Vec2::from_angle(turn * uv.x) * 0.2;
            vec3(round.x, 1.0 - 0.5 * uv.y, round.y)
        });
        skirt.transfer_weights(&figure.mesh).unwrap();
        let used: Vec<_> =
            skirt.influences.iter().flat_map(Influences::iter).map(|(joint, _)| &*names[usize::from(joint)]).collect();
        assert!(used.contains(&"LeftThigh") && !used.iter().any(|name| name.to_lowercase().contains("arm")));
    }
}
