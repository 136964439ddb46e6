//! Bone cloth and springs.

use std::f32::consts::{PI, TAU};

use crate::rig::*;

/// A root at the origin, and a chain of joints at these points.
pub fn chain(points: &[Vec3]) -> Bones {
    let mut bones = Bones::default();
    bones.joints.push(Joint::new(None, Vec3::ZERO));
    bones.joints.extend(points.iter().zip(0..).map(|(&at, parent)| Joint::new(Some(parent), at)));
    bones
}

fn straight(step: Vec3, bones: usize, change: impl FnOnce(&mut Chains)) -> Bones {
    let (mut all, mut chains) = (chain(&(0..=bones).map(|k| step * k as f32).collect::<Vec<_>>()), Chains::new([1]));
    change(&mut chains);
    all.chains.push(chains);
    all
}

fn limp(chains: &mut Chains) {
    (chains.frequency, chains.damping) = ([0.0; 2], [0.0; 2]);
}

pub struct Puppet {
    pub rig: Rig,
    pub bones: Bones,
    pub skeleton: SkeletonId,
    pub cloth: ClothId,
}

impl Puppet {
    pub fn new(mut rig: Rig, mesh: &Mesh, bones: Bones, change: impl FnOnce(&mut ClothDesc)) -> Self {
        let skeleton = rig.solver.add_skeleton(&vec![Mat4::IDENTITY; bones.joints.len()]).unwrap();
        let cloth = rig.add(&ClothShape::cook_bones(mesh, &bones).unwrap(), |desc| {
            (desc.skin, desc.params.damping) = (Skin::Skeleton(skeleton), 0.0);
            change(desc);
        });
        Self { rig, bones, skeleton, cloth }
    }

    pub fn bare(rig: Rig, bones: Bones) -> Self {
        Self::new(rig, &Mesh::default(), bones, |_| {})
    }

    pub fn pose(&mut self, matrix: Mat4) {
        self.rig.solver.set_joints(self.skeleton, &vec![matrix; self.bones.joints.len()]).unwrap();
    }

    pub fn joints(&mut self) -> Vec<Mat4> {
        assert_never_recovered(self.rig.gpu, &mut self.rig.solver, self.cloth);
        let read = self.rig.gpu.submit(|encoder| self.rig.solver.read_joints(encoder, &[self.cloth])).0;
        read.unwrap().wait().unwrap().remove(0)
    }

    /// Steps, and returns where each joint then is.
    pub fn step(&mut self, dt: f32) -> Vec<Vec3> {
        self.rig.step(dt);
        self.joints()
            .iter()
            .zip(&self.bones.joints)
            .map(|(matrix, joint)| matrix.transform_point3(joint.origin))
            .collect()
    }
}

/// The times at which samples a frame apart rise through zero.
fn rises(samples: &[f32]) -> Vec<f32> {
    let rise = |(frame, pair): (usize, &[f32])| {
        (pair[0] < 0.0 && pair[1] >= 0.0).then(|| frame as f32 + pair[0] / (pair[0] - pair[1]))
    };
    samples.windows(2).enumerate().filter_map(rise).map(|frames| frames * FRAME).collect()
}

#[test]
fn a_one_bone_pendulum_has_its_period() {
    for gravity_scale in [1.0, 4.0f32] {
        let bones = straight(Quat::from_rotation_z(5f32.to_radians()) * Vec3::NEG_Y, 1, |chains| {
            limp(chains);
            chains.gravity_scale = [gravity_scale; 2];
        });
        let mut puppet = Puppet::bare(Rig::vacuum(), bones);
        let times = rises(&(0..240).map(|_| puppet.step(FRAME)[2].x).collect::<Vec<_>>());
        under("error", ((times[1] - times[0]) * gravity_scale.sqrt() / 2.00702 - 1.0).abs(), 0.02);
    }
}

#[test]
fn a_bone_swings_back_at_its_frequency_times_the_root_of_its_stiffness() {
    for stiffness in [1.0, 2.25] {
        let bones = straight(Vec3::Y * 0.2, 1, |chains| (chains.frequency, chains.damping) = ([2.0; 2], [0.0; 2]));
        let mut puppet = Puppet::new(Rig::weightless(), &Mesh::default(), bones, |desc| {
            (desc.params.initial_velocity, desc.params.bone_stiffness) = (Vec3::X * 0.3, stiffness)
        });
        let times = rises(&(0..80).map(|_| puppet.step(FRAME)[2].x).collect::<Vec<_>>());
        under("error", ((times[1] - times[0]) * 2.0 * stiffness.sqrt() - 1.0).abs(), 0.03);
    }
}

#[test]
fn lengths_and_angle_limits_hold_on_a_shaken_chain() {
    let bones = straight(Vec3::X * 0.1, 6, |chains| {
        limp(chains);
        chains.angle_limit = [10.0, 40.0];
    });
    let (mut puppet, mut stretch, mut excess) = (Puppet::bare(Rig::new(), bones), 0f32, f32::MIN);
    for frame in 1..120 {
        puppet.pose(Mat4::from_translation(vec3(0.0, (frame as f32 * 0.3).sin(), (frame as f32 * 0.2).sin()) * 0.15));
        let spans: Vec<Vec3> = puppet.step(FRAME)[1..].windows(2).map(|ends| ends[1] - ends[0]).collect();
        for (index, (span, before)) in spans.iter().zip([Vec3::X].iter().chain(&spans)).enumerate() {
            stretch = stretch.max((span.length() / 0.1 - 1.0).abs());
            excess = excess.max(span.angle_between(*before).to_degrees() - (10.0 + 5.0 * index as f32));
        }
    }
    under("stretch", stretch, 0.005);
    under("excess over the limit, degrees", excess, 1.0);
    over("nearness to the limit, degrees", excess, -1.0);
}

#[test]
fn a_chain_that_swings_through_a_half_turn_neither_flips_nor_twists() {
    // It stands at rest, and topples a little out of its plane, so that it passes close by hanging straight down.
    let mut puppet = Puppet::new(Rig::vacuum(), &Mesh::default(), straight(vec3(0.0, 0.5, 0.002), 1, limp), |desc| {
        (desc.params.initial_velocity, desc.params.gravity_scale) = (Vec3::X * 0.5, 0.2)
    });
    let (mut last, mut lowest, mut fastest, mut twist) = (Quat::IDENTITY, 0f32, 0f32, 0f32);
    for _ in 0..150 {
        lowest = lowest.min(puppet.step(FRAME)[2].y);
        let now = Quat::from_mat4(&puppet.joints()[1]);
        (fastest, twist, last) =
            (fastest.max(now.angle_between(last)), twist.max((now * Vec3::Z).angle_between(Vec3::Z)), now);
    }
    under("lowest point, m", lowest, -0.499);
    under("turn in a frame, degrees", fastest.to_degrees(), 5.0);
    under("twist, degrees", twist.to_degrees(), 5.0);
}

/// How deep a thigh that is lifted between two of the doll's skirt's chains gets into the skirt's mesh, and how high
/// the skirt's front ends up.
fn raise_a_knee(join: &str) -> [f32; 2] {
    let roots: Vec<String> = (0..8).map(|chain| format!("Skirt{chain}")).collect();
    let mut playback = play(&format!(
        "[[character]]\nfile = 'builtin:doll'\ncolliders = 'none'\nrotate = [0, 22.5, 0]
        [[character.bones]]\nroots = {roots:?}\njoin = '{join}'\n{}",
        if join == "none" { "radius = 0.005" } else { "" }
    ));
    let (hip, id) = (vec3(0.0, 0.9, 0.0), playback.handle(0).unwrap());
    let mut thigh = Collider::new(Shape::Capsule { a: Vec3::ZERO, b: Vec3::NEG_Y * 0.4, radii: [0.035; 2] });
    thigh.transform.translation = hip;
    let collider = playback.solver_mut().add_collider(Scope::All, &thigh).unwrap();
    let skirt = playback.solver().shape(id).unwrap().mesh().clone();
    let is_skirt = |corners: &[u32; 3]| {
        corners.iter().all(|&at| skirt.influences[at as usize].iter().all(|(joint, _)| (13..61).contains(&joint)))
    };
    let faces: Vec<[u32; 3]> = skirt.triangles().into_iter().filter(is_skirt).collect();
    let (mut deepest, mut now) = (f32::MIN, Vec::new());
    for frame in 1..=60 {
        thigh.transform.rotation = Quat::from_rotation_x(-PI / 2.0 * (frame as f32 / 12.0).min(1.0));
        playback.solver_mut().set_collider(collider, &thigh).unwrap();
        GPU.submit(|encoder| playback.advance(encoder, 1.0 / 60.0, None).unwrap());
        now = positions(&read(&GPU, playback.solver_mut(), id));
        let knee = thigh.transform.apply(Vec3::NEG_Y * 0.4);
        let points =
            faces.iter().map(|corners| corners.map(|at| now[at as usize])).flat_map(|face| [face[0], centre(&face)]);
        deepest = deepest.max(largest(points.map(|at| capsule_depth(at, hip, knee, [0.035; 2]))));
    }
    let front = faces.iter().flatten().map(|&at| now[at as usize]).filter(|at| at.x.abs() < 0.03 && at.z > 0.0);
    [deepest, smallest(front.map(|at| at.y))]
}

#[test]
fn a_knee_lifts_a_joined_skirt_and_comes_through_an_unjoined_one() {
    let [[depth, hem], [loose_depth, loose_hem]] = ["closed", "none"].map(raise_a_knee);
    under("depth in the joined skirt, m", depth, 0.0);
    over("its hem, m", hem, 0.85);
    over("depth in the unjoined skirt, m", loose_depth, 0.02);
    under("its hem, m", loose_hem, 0.75);
}

#[test]
fn a_joined_skirt_meets_colliders_alike_on_every_schedule() {
    let doll = play(include_str!("../../gallery/doll.toml"));
    let shape = doll.solver().shape(doll.handle(0).unwrap()).unwrap();
    let joint_count = doll.scene().objects().next().unwrap().1.rig.joint_names().len();
    let lifted = |(schedule, radius): (Schedule, f32)| {
        let mut rig = Rig::on(&GPU, schedule);
        let skeleton = rig.solver.add_skeleton(&vec![Mat4::IDENTITY; joint_count]).unwrap();
        // It points between two chains, so only the triangles that join them can meet it.
        let knee = Quat::from_rotation_y(PI / 8.0) * vec3(0.0, 0.7, 0.3);
        rig.collider(Shape::Capsule { a: vec3(0.0, 0.9, 0.0), b: knee, radii: [radius; 2] }, 0.0);
        let skirt = rig.add(shape, |desc| desc.skin = Skin::Skeleton(skeleton));
        rig.run(10);
        rig.positions(skirt)
    };
    let [tuned, replayed, untouched] = [(Schedule::Tuned, 0.03), (Schedule::Replay, 0.03), (Schedule::Tuned, 0.0)];
    let [tuned, replayed, untouched] = [tuned, replayed, untouched].map(lifted);
    over("push, m", farthest(&tuned, &untouched), 0.01);
    under("difference, m", farthest(&tuned, &replayed), 1e-3);
}

#[test]
fn a_spring_has_its_frequency_and_damping_ratio() {
    for (frequency, ratio) in [(2.0, 0.05), (5.0, 0.2)] {
        let (mut bones, mut spring) = (chain(&[Vec3::Y, Vec3::ONE]), Spring::new(1));
        (spring.frequency, spring.damping_ratio) = (frequency, ratio);
        bones.springs.push(spring);
        let mut puppet =
            Puppet::new(Rig::new(), &Mesh::default(), bones, |desc| desc.params.initial_velocity = Vec3::X * 0.2);
        let offsets: Vec<f32> = (0..20).map(|_| puppet.step(FRAME)[2].x - 1.0).collect();
        // Samples of a damped oscillator obey y₂ = a y₁ − b y₀; least squares gives a and b.
        let sum = |i: usize, j: usize| offsets.windows(3).map(|y| f64::from(y[i]) * f64::from(y[j])).sum::<f64>();
        let whole = sum(1, 1) * sum(0, 0) - sum(0, 1) * sum(0, 1);
        let a = (sum(2, 1) * sum(0, 0) - sum(2, 0) * sum(0, 1)) / whole;
        let b = (sum(2, 1) * sum(0, 1) - sum(2, 0) * sum(1, 1)) / whole;
        let (decay, turn) = (-b.ln() as f32 / 2.0, (a / (2.0 * b.sqrt())).acos() as f32);
        under("error of the frequency", (decay.hypot(turn) / FRAME / TAU / frequency - 1.0).abs(), 0.03);
        under("error of the damping ratio", (decay / decay.hypot(turn) / ratio - 1.0).abs(), 0.03);
    }
}

#[test]
fn a_mesh_spring_moves_each_vertex_by_its_weight_within_its_travel() {
    let (mut mesh, mut bones, mut spring) = (Mesh::grid(Vec2::ONE, [2; 2]), chain(&[]), Spring::new(0));
    mesh.influences = vec![Influences::new([(0, 1.0)]); 4];
    spring.weights = vec![0.0, 0.5, 1.0, 0.0];
    bones.springs.push(spring);
    let mut puppet = Puppet::new(Rig::new(), &mesh, bones, |_| {});
    puppet.rig.step(FRAME);
    let pose = Mat4::from_rotation_translation(Quat::from_rotation_y(0.5), Vec3::X * 0.5);
    puppet.pose(pose);
    puppet.rig.step(FRAME);
    let now = puppet.rig.positions(puppet.cloth);
    let lags: Vec<Vec3> =
        now.iter().zip(&mesh.positions).map(|(now, &rest)| now - pose.transform_point3(rest)).collect();
    under("lag at weight 0, m", lags[0].length().max(lags[3].length()), 2e-7);
    under("error of the lag at half weight, m", lags[1].distance(lags[2] / 2.0), 1e-6);
    assert!((0.049..=0.05).contains(&lags[2].length()), "{lags:?}");
}

#[test]
fn odd_skeletons_hang_and_keep_their_pose_when_nothing_pulls() {
    // A doubled joint, a branch, and a doubled last joint.
    let mut bones = chain(&[Vec3::ZERO, Vec3::X * 0.1, Vec3::X * 0.1, Vec3::X * 0.2, Vec3::X * 0.2]);
    bones.joints.push(Joint::new(Some(3), vec3(0.15, 0.0, 0.05)));
    bones.chains.push(Chains::new([1]));
    let matrices = [Vec3::ONE, Vec3::splat(3.0), vec3(-1.0, 1.0, 1.0), vec3(0.5, 2.0, 1.0)].map(Mat4::from_scale);
    for (matrix, scale) in matrices.into_iter().zip([1.0, 0.1, 1.0, -2.0]) {
        let mut puppet = Puppet::new(Rig::new(), &Mesh::default(), bones.clone(), |desc| {
            (desc.transform, desc.params.gravity_scale) =
                (Transform::new(Vec3::ONE, Quat::from_rotation_y(1.0), scale), 0.0)
        });
        puppet.pose(matrix);
        puppet.rig.solver.reset(puppet.cloth).unwrap();
        puppet.rig.run(10);
        assert!(puppet.joints().iter().all(|joint| joint.abs_diff_eq(matrix, 1e-3)), "{matrix}");
        puppet.rig.change(puppet.cloth, |params| params.gravity_scale = 1.0);
        puppet.rig.run(90);
        let (now, length) = (puppet.step(FRAME), 0.1 * matrix.x_axis.length());
        over("drop, in bones", -now[5].y * scale.signum() / length, 0.5);
        under("stretch", (now[2].distance(now[4]) / length - 1.0).abs().max(now[2].distance(now[3])), 0.005);
    }
}

#[test]
fn bones_that_make_no_sense_are_refused() {
    type Spoil = fn(&mut Bones);
    let cases: [(Spoil, &str); 6] = [
        (|bones| bones.chains[0].roots = vec![9], "names joint 9, but there are 4"),
        (|bones| bones.joints[1].parent = Some(3), "cycle"),
        (|bones| bones.chains[0].roots = vec![1, 2], "joint 2 is in two chains"),
        (|bones| bones.chains[0].join = Join::Closed, "at least 3"),
        (|bones| bones.joints.iter_mut().for_each(|joint| joint.origin = Vec3::ZERO), "has no length"),
        (|bones| bones.chains.clear(), "nothing that moves"),
    ];
    for (spoil, words) in cases {
        let mut bones = straight(Vec3::X, 2, |_| {});
        spoil(&mut bones);
        refused(ClothShape::cook_bones(&Mesh::default(), &bones), words);
    }
    let shape = ClothShape::cook_bones(&Mesh::default(), &straight(Vec3::X, 2, |_| {})).unwrap();
    refused(Rig::new().solver.add_cloth(&shape, &ClothDesc::default()), "Skin::Skeleton");
    let scene = "[[character]]\nfile = 'builtin:doll'\n[[character.bones]]\nroots = 'Ponytale'";
    refused(
        Scene::parse(scene, "s.toml".as_ref()),
        "s.toml:4: the character has no joint `Ponytale`; did you mean `Ponytail`?",
    );
}

#[test]
fn bones_feel_wind_and_colliders_and_sleep_teleport_and_restore() {
    let mut puppet = Puppet::bare(
        Rig::new().with(|world| world.wind = Vec3::X * 6.0),
        straight(Vec3::NEG_Y * 0.1, 3, |chains| chains.damping = [12.0; 2]),
    );
    puppet.rig.run(30);
    let snapshot = puppet.rig.snapshot();
    let next = puppet.step(FRAME);
    puppet.rig.solver.restore(&snapshot).unwrap();
    assert_eq!(puppet.step(FRAME), next);
    puppet.rig.run(200);
    let blown = puppet.step(FRAME);
    over("lean, m", blown[4].x, 0.1);
    assert!(puppet.rig.status(puppet.cloth).asleep);

    puppet.rig.solver.teleport(puppet.cloth, at(0.0, 0.0, 100.0)).unwrap();
    under("disturbance by a teleport, m", farthest(&puppet.step(FRAME), &blown), 1e-3);
    puppet.rig.collider(Shape::Plane { point: Vec3::X * 0.05, normal: Vec3::NEG_X }, 0.0);
    puppet.rig.run(60);
    under("error of the gap to a wall, m", (puppet.step(FRAME)[4].x - (0.05 - 0.015 - 0.004)).abs(), 2e-3);
}

#[test]
fn more_avatars_take_no_more_dispatches() {
    let dispatches = [1, 20].map(|count| {
        let mut workload = scene::Workload::new(scene::Case::Bones(count), &GPU.device, Schedule::Tuned).unwrap();
        GPU.submit(|encoder| workload.step(encoder)).0.unwrap().dispatches
    });
    assert_eq!(dispatches[0], dispatches[1]);
}

#[test]
fn a_cape_hangs_from_the_joint_that_the_bones_have_in_the_same_step() {
    let mut puppet = Puppet::bare(Rig::vacuum(), straight(Vec3::X * 0.2, 2, limp));
    let mut mesh = Mesh::patch([5, 5], |uv| vec3(0.4, -0.3 * uv.y, 0.2 * uv.x - 0.1));
    mesh.influences = vec![Influences::new([(2, 1.0)]); 25];
    let cape = puppet.rig.add(&cook(&mesh, 0..5), |desc| desc.skin = Skin::Skeleton(puppet.skeleton));
    let alone = puppet.rig.add(&cook(&mesh, 0..5), |_| {});
    refused(puppet.rig.solver.follow_bones(alone, Some(puppet.cloth)), "skeleton");
    refused(puppet.rig.solver.follow_bones(cape, Some(alone)), "no joints");
    puppet.rig.solver.follow_bones(cape, Some(puppet.cloth)).unwrap();
    let miss = |puppet: &mut Puppet, joint: Mat4| {
        let wanted: Vec<Vec3> = mesh.positions[..5].iter().map(|&at| joint.transform_point3(at)).collect();
        farthest(&puppet.rig.positions(cape)[..5], &wanted)
    };
    let mut lowest = 0f32;
    for frame in 1..30 {
        puppet.pose(Mat4::from_translation(Vec3::Z * 0.01 * frame as f32));
        puppet.rig.step(FRAME);
        let joint = puppet.joints()[2];
        under("the pins' way from the joint, m", miss(&mut puppet, joint), 1e-5);
        lowest = lowest.min(puppet.rig.positions(cape)[2].y);
    }
    under("their lowest height, m", lowest, -0.3);
    puppet.rig.solver.remove_cloth(puppet.cloth).unwrap();
    puppet.pose(Mat4::IDENTITY);
    puppet.rig.step(FRAME);
    under("their way from the skeleton, once the bones are gone, m", miss(&mut puppet, Mat4::IDENTITY), 1e-5);
}

#[test]
fn in_a_scene_a_ribbon_swings_with_the_ponytail_that_it_is_tied_to() {
    let mut playback = play(
        "[[character]]\nname = 'a'\nfile = 'builtin:doll'\ncolliders = 'none'
        [[character.bones]]\nroots = 'Ponytail'\nfrequency = 0\n[[cloth]]\ncharacter = 'a'\npin = { top = 0.001 }
        grid = { size = [0.02, 0.1], vertices = [2, 5] }\nrotate = [90, 0, 0]\ntranslate = [0, 1.24, -0.235]",
    );
    let (bones, start) = (playback.handle(1).unwrap(), advance(&mut playback, 0.0)[0]);
    let tip = |playback: &mut Playback| read(&GPU, playback.solver_mut(), bones).last().unwrap().position;
    let (tip_at_start, end) = (tip(&mut playback), advance(&mut playback, 0.3)[0]);
    over("the way that the pin has swung, m", end.distance(start), 0.08);
    under(
        "change in its gap to the tip, m",
        (end.distance(tip(&mut playback)) - start.distance(tip_at_start)).abs(),
        0.005,
    );
}
