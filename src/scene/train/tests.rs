//! The losses against closed forms and finite differences, and the shaders against burn.

use glam::{Affine3A, Vec2, Vec4, vec3};

use super::losses::{COLLISION_STIFFNESS, Material};
use super::*;
use crate::cook::{WeaveOptions, weave};
use crate::mesh::{Mesh, Posture, Surface};
use crate::scene::gpu::Gpu;
use crate::scene::play::Playback;

const MATERIAL: Material =
    Material { stretch: [30.0, 10.0], shear: 4.0, bending: 0.5, gravity: vec3(0.0, -10.0, 0.0), gap: 0.01 };

/// A level square metre of 0.9 kg.
fn square() -> (Vec<Vec3>, Physics) {
    let mesh = Mesh::grid(Vec2::ONE, [3; 2]);
    let elements = weave(&mesh, &Surface::weld(&mesh), None, &WeaveOptions::default(), None);
    (mesh.positions, Physics::new(&elements, &[0.1; 9], MATERIAL))
}

/// Over a floor at y = −0.1, having been heading for the rest pose.
fn terms(points: &Points) -> [Tensor<1>; 6] {
    let (rest, physics) = square();
    physics.terms(points, &[rest], &[vec![Vec4::new(0.0, 1.0, 0.0, 0.1); 9]])
}

fn losses_at(points: Vec<Vec3>) -> [f32; 6] {
    terms(&Points::from_columns(&[points])).map(|term| values_of(term)[0])
}

#[test]
fn each_loss_has_its_closed_form() {
    let fold = |at: Vec3| vec3(at.x.min(0.0) + at.x.max(0.0) * 0.4f32.cos(), at.x.max(0.0) * 0.4f32.sin(), at.z);
    type Change<'a> = &'a dyn Fn(Vec3) -> Vec3;
    let cases: [(usize, Change, f32); 7] = [
        (0, &|at| at * vec3(1.1, 1.0, 1.0), 30.0 * 0.01 / 2.0),
        (0, &|at| at * vec3(1.0, 1.0, 0.8), 10.0 * 0.04 / 2.0),
        (1, &|at| at + Vec3::X * at.z * 0.2, 4.0 * 0.04 / 2.0),
        // A curvature of 0.4 over 0.5 m, on half of the square.
        (2, &fold, 0.5 * 0.8 * 0.8 * 0.5 / 2.0),
        (3, &|at| at - Vec3::Y * 0.12, 0.9 * COLLISION_STIFFNESS * 0.03 * 0.03 / 2.0),
        (4, &|at| at + Vec3::Y * 2.0, 0.9 * 10.0 * 2.0),
        (5, &|at| at + Vec3::X * 0.1, 0.9 * (0.1 * RATE).powi(2) / 2.0),
    ];
    for (term, change, expected) in cases {
        let found = losses_at(square().0.into_iter().map(change).collect())[term];
        assert!((found / expected - 1.0).abs() < 1e-3, "term {term} is {found}, not {expected}");
    }
    assert!(losses_at(square().0).iter().all(|loss| loss.abs() < 1e-9));
}

#[test]
fn each_gradient_matches_finite_differences() {
    let mut random = fastrand::Rng::with_seed(1);
    let start: Vec<Vec3> =
        square().0.iter().map(|at| at + vec3(random.f32(), -2.0 * random.f32(), random.f32()) * 0.1).collect();
    for term in 0..6 {
        let points = Points::from_columns(std::slice::from_ref(&start)).map(Tensor::require_grad);
        let gradients = terms(&points)[term].backward();
        let found = points.0.map(|part| values_of(part.grad(&gradients).unwrap()));
        let largest = found.iter().flatten().fold(0f32, |most, slope| most.max(slope.abs()));
        for (point, axis) in (0..27).map(|at| (at / 3, at % 3)) {
            let [ahead, behind] = [1e-3, -1e-3].map(|nudge| {
                let mut nudged = start.clone();
                nudged[point][axis] += nudge;
                losses_at(nudged)[term]
            });
            assert!(
                (found[axis][point] - (ahead - behind) / 2e-3).abs() < 5e-3 * largest,
                "term {term}, point {point}, axis {axis}"
            );
        }
    }
}

fn skirt_on_a_runner() -> (Scene, Settings, Garment) {
    let text = "[[character]]\nname = 'a'\nfile = 'builtin:figure'
        [[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = { top = 0 }\n[train]\nclips = ['Run']";
    let mut scene = Scene::parse(text, Path::new("s.toml")).unwrap();
    let settings = Settings::read(&mut scene, None, None).unwrap();
    let garment = Garment::prepare(&scene, &settings).unwrap();
    (scene, settings, garment)
}

#[test]
fn cloth_is_drawn_over_a_leg_that_is_through_it() {
    let (scene, _, garment) = skirt_on_a_runner();
    let skeleton = vec![Affine3A::IDENTITY; scene.characters[0].rig.joints.len()];
    let at_rest = Episode::from_poses(std::iter::once((skeleton, Vec::new())), &garment);
    // The sum of the moves that would put each particle on its plane.
    let push = |shift: Vec3| -> Vec3 {
        let particles: Vec<Vec3> = garment.template.iter().map(|at| at + shift).collect();
        let push = |(plane, at): (Vec4, &Vec3)| plane.truncate() * (-plane.dot(at.extend(1.0))).max(0.0);
        garment.planes(&at_rest.frames[0], &particles).into_iter().zip(&particles).map(push).sum()
    };
    assert!(push(Vec3::ZERO).length() < 0.01, "{} at rest", push(Vec3::ZERO));
    // The legs are wholly through the front or the back, so nothing is inside them.
    for way in [Vec3::Z, Vec3::NEG_Z] {
        assert!(push(-0.45 * way).dot(way) > 0.1, "{} along {way}", push(-0.45 * way));
    }
}

#[test]
fn training_starts_near_the_rest_pose_and_ends_beyond_the_clip() {
    let (scene, settings, garment) = skirt_on_a_runner();
    // The most that any joint leans from upright, rad.
    let lean = |joints: &[Affine3A]| {
        joints.iter().map(|joint| joint.transform_vector3(Vec3::Y).angle_between(Vec3::Y)).fold(0.0, f32::max)
    };
    let [first, last] = [0.0, 1.0].map(|through| {
        let frames = (0..8).flat_map(|seed| Episode::invent(&scene, &settings, &garment, seed, through).frames);
        frames.map(|frame| lean(&frame.skeleton)).fold(0.0, f32::max)
    });
    let (rig, clip) = (&scene.characters[0].rig, settings.clips[0]);
    let pose = |frame: u8| rig.pose(Some(clip), f32::from(frame) / RATE).into_iter().map(Affine3A::from_mat4);
    let in_clip = lean(&Vec::from_iter((0..30).flat_map(pose)));
    assert!(first < 0.1 * in_clip && last > 1.1 * in_clip, "{first} and then {last}, against {in_clip}");

    // The clip travels, and its loop must not show as a jolt of the hips.
    for seed in 0..8 {
        let frames = Episode::invent(&scene, &settings, &garment, seed, 1.0).frames;
        let hips = Vec::from_iter(frames.iter().map(|frame| frame.skeleton[0].transform_point3(Vec3::Y)));
        let jolt = hips.windows(3).map(|at| (at[0] - 2.0 * at[1] + at[2]).length()).fold(0.0, f32::max);
        assert!(jolt < 0.1, "{jolt} m with seed {seed}");
    }
}

#[test]
fn the_shaders_infer_what_burn_does() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    let text = "[[character]]\nname = 'a'\nfile = 'builtin:figure'\nanimation = 'Run'\nmorphs = { Stout = 0.7 }\nkeys = [{ time = 0.5 }, { time = 3, rotate = [0, 400, 0] }]
        [[cloth]]\nmesh = 'builtin:coarse-skirt'\ncharacter = 'a'\npin = { top = 0 }\nneural = 'model'\nkeep_outside = false\n[train]\nmorphs = { Stout = [0, 1] }\nbatch = 2\nlearning_rate = 0.01";
    std::fs::write(&path, text).unwrap();
    let mut trainer = Trainer::new(&path, None, None).unwrap();
    (0..24).for_each(|_| _ = trainer.step().unwrap());
    trainer.save(&folder.path().join("model")).unwrap();

    let (wearer, dt) = (&trainer.scene.characters[0], f64::from(RATE).recip());
    let world = |time: f64| {
        let Posture { joints, weights } = wearer.posture(time);
        (joints.into_iter().map(|joint| Affine3A::from_mat4(wearer.track.at(time).matrix() * joint)).collect(), weights)
    };
    let episodes = vec![Episode::from_poses((0..=100).map(|frame| world(f64::from(frame) * dt)), &trainer.garment)];
    let mut shard = Shard { episodes, hidden: Tensor::zeros([trainer.settings.width, 1], &device()), last: Vec::new() };
    let expected = trainer.pose(&trainer.model.tracked(), &mut shard, 0..101).columns();

    let gpu = Gpu::open(&Gpu::instance(), None, None).unwrap_or_else(|error| panic!("{error}"));
    let mut playback = Playback::new(Scene::open(&path).unwrap(), &gpu.device, &gpu.queue).unwrap();
    let (ids, surface) = (playback.cloths().to_vec(), &trainer.garment.surface);
    let (mut error, mut displacement) = (0f32, 0f32);
    for (frame, expected) in expected.iter().enumerate() {
        gpu.submit(|encoder| playback.advance(encoder, if frame == 0 { 0.0 } else { dt }, None).unwrap());
        let found = gpu
            .submit(|encoder| playback.solver_mut().read_vertices(encoder, &ids))
            .0
            .unwrap()
            .wait()
            .unwrap()
            .concat();
        let skeleton = &shard.episodes[0].frames[frame].skeleton;
        for (particle, &vertex) in surface.vertex_of.iter().enumerate() {
            let parts = trainer.garment.joints.iter().zip(&trainer.garment.weights[particle]);
            let skinned: Vec3 = parts
                .map(|(input, weight)| skeleton[input.joint].transform_point3(surface.positions[particle]) * weight)
                .sum();
            error = error.max(found[vertex as usize].position.distance(expected[particle]));
            displacement = displacement.max(skinned.distance(expected[particle]));
        }
    }
    println!("error {error} m, of displacements of up to {displacement} m");
    assert!(error < 1e-4 && displacement > 0.01, "{error} m of {displacement} m");
}
