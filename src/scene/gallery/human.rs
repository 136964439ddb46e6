//! A figure of human shape, sculpted from numbers. It is 1.74 m tall, faces +Z, and stands in an A-pose.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, Vec3, vec3};

use super::sculpt::{Form, clay, egg, extent, limb, merged, surface};
use crate::animation::{Channel, Clip, Node, Property, Rig};
use crate::formats::{Group, MeshFile, Paint};
use crate::mesh::{Face, Influences, Mesh};

/// Of the left side, m.
const HIP: Vec3 = vec3(0.088, 0.92, 0.0);
const KNEE: Vec3 = vec3(0.105, 0.5, 0.008);
const ANKLE: Vec3 = vec3(0.118, 0.085, -0.02);
pub(super) const SHOULDER: Vec3 = vec3(0.165, 1.39, -0.012);
pub(super) const ELBOW: Vec3 = vec3(0.345, 1.178, -0.022);
pub(super) const WRIST: Vec3 = vec3(0.502, 0.99, -0.005);

const TRUNK: [(&str, Vec3); 4] = [
    ("Hips", vec3(0.0, 0.98, 0.0)),
    ("Spine", vec3(0.0, 1.08, 0.0)),
    ("Chest", vec3(0.0, 1.22, 0.0)),
    ("Head", vec3(0.0, 1.52, -0.01)),
];
/// Each side's joints follow the trunk's: the left's, and then the right's.
const SIDE: [(&str, Vec3); 6] = [
    ("UpperLeg", HIP),
    ("LowerLeg", KNEE),
    ("Foot", ANKLE),
    ("UpperArm", SHOULDER),
    ("LowerArm", ELBOW),
    ("Hand", WRIST),
];
const JOINTS: usize = TRUNK.len() + 2 * SIDE.len();
const HEAD: usize = 3;
const THIGH: usize = 4;
const FOOT: usize = 6;
const ARM: usize = 7;
const HAND: usize = 9;
/// Metres over which the skin passes from one joint to the next.
const WEIGHT_BLUR: f32 = 0.045;
const KEYS: usize = 48;

/// Forms of the left half, with their blends.
pub(super) type Forms = Vec<(Form, f32)>;

pub(super) fn mirrored(at: Vec3) -> Vec3 {
    at.with_x(at.x.abs())
}

/// With the joint that carries each.
fn torso() -> Vec<(Form, f32, usize)> {
    vec![
        (egg([0.0, 0.965, -0.005], [0.145, 0.11, 0.094]), 0.05, 0),
        (egg([0.0, 1.09, 0.004], [0.104, 0.13, 0.076]), 0.05, 1),
        (egg([0.0, 1.27, -0.002], [0.128, 0.16, 0.094]), 0.04, 2),
        (egg([0.064, 0.925, -0.038], [0.08, 0.092, 0.078]), 0.03, 0),
        (egg([0.052, 1.28, 0.052], [0.056, 0.052, 0.048]), 0.05, 2),
        (limb([0.0, 1.41, -0.024], [0.14, 1.388, -0.014], [0.052, 0.038]), 0.04, 2),
        (limb([0.0, 1.42, -0.024], [0.0, 1.5, -0.01], [0.05, 0.042]), 0.03, 2),
        (limb([0.0, 1.51, -0.008], [0.0, 1.58, 0.0], [0.0415, 0.045]), 0.002, HEAD),
    ]
}

pub(super) fn torso_forms() -> Forms {
    torso().into_iter().map(|(form, blend, _)| (form, blend)).collect()
}

fn limbs() -> Vec<(Form, f32, usize)> {
    vec![
        (limb(HIP - Vec3::Y * 0.03, KNEE, [0.082, 0.045]), 0.025, THIGH),
        (limb(KNEE - Vec3::Y * 0.015, ANKLE, [0.0435, 0.026]), 0.003, THIGH + 1),
        (egg([0.11, 0.35, -0.014], [0.046, 0.14, 0.05]), 0.025, THIGH + 1),
        (limb(SHOULDER - Vec3::Y * 0.004, ELBOW, [0.044, 0.0315]), 0.018, ARM),
        (limb(ELBOW.lerp(WRIST, 0.04), ELBOW.lerp(WRIST, 0.3), [0.031, 0.032]), 0.001, ARM + 1),
        (limb(ELBOW.lerp(WRIST, 0.3), WRIST, [0.032, 0.02]), 0.001, ARM + 1),
    ]
}

fn head() -> Forms {
    vec![
        (egg([0.0, 1.64, 0.0], [0.068, 0.083, 0.086]), 0.02),
        (egg([0.0, 1.592, 0.026], [0.054, 0.068, 0.06]), 0.02),
        (limb([0.034, 1.575, 0.01], [0.004, 1.54, 0.058], [0.01, 0.012]), 0.025),
        (limb([0.0, 1.632, 0.079], [0.0, 1.596, 0.097], [0.004, 0.009]), 0.012),
        (egg([0.0, 1.569, 0.077], [0.018, 0.007, 0.009]), 0.012),
        (egg([0.068, 1.612, -0.002], [0.007, 0.021, 0.012]), 0.006),
    ]
}

fn hair() -> Forms {
    vec![
        (egg([0.0, 1.652, -0.014], [0.076, 0.086, 0.091]), 0.01),
        (limb([0.018, 1.7, 0.05], [0.056, 1.652, 0.02], [0.026, 0.02]), 0.02),
        (egg([0.0, 1.675, -0.115], [0.045, 0.043, 0.04]), 0.008),
    ]
}

fn hand() -> Forms {
    let along = (WRIST - ELBOW).normalize();
    let palm = Vec3::Z.cross(-along).normalize();
    let at = |out: f32, front: f32, curl: f32| WRIST + along * out + Vec3::Z * front + palm * curl;
    let mut forms = vec![
        (limb(at(-0.03, 0.0, 0.0), at(0.004, 0.0, 0.0), [0.018, 0.0205]), 0.01),
        (limb(at(0.02, 0.012, 0.004), at(0.055, 0.04, 0.016), [0.015, 0.01]), 0.01),
        (limb(at(0.055, 0.04, 0.016), at(0.088, 0.047, 0.026), [0.0095, 0.0075]), 0.003),
    ];
    for (front, length) in [(0.026, 0.92), (0.008, 1.0), (-0.01, 0.95), (-0.027, 0.76)] {
        let (knuckle, middle) = (at(0.082, front, 0.0), at(0.082 + 0.04 * length, 1.08 * front, 0.011));
        forms.push((limb(at(0.015, 0.3 * front, 0.0), knuckle, [0.014, 0.0095]), 0.008));
        forms.push((limb(knuckle, middle, [0.009, 0.008]), 0.002));
        forms.push((limb(middle, at(0.082 + 0.07 * length, 1.08 * front, 0.032), [0.008, 0.0068]), 0.002));
    }
    forms
}

fn shoe() -> Forms {
    vec![
        (limb(ANKLE + Vec3::Y * 0.025, ANKLE + vec3(0.0, -0.052, -0.018), [0.033, 0.033]), 0.02),
        (limb(ANKLE - Vec3::Y * 0.012, [0.122, 0.024, 0.1], [0.03, 0.024]), 0.02),
        (egg([0.122, 0.02, 0.095], [0.037, 0.019, 0.072]), 0.015),
    ]
}

/// The body with no head, hands or feet. Each vertex follows its nearest form, and then those weights are blurred.
fn skin(cell: f32) -> Mesh {
    let parts = [torso(), limbs()].concat();
    let forms: Forms = parts.iter().map(|part| (part.0, part.1)).collect();
    let [low, high] = extent(&forms, 0.04);
    let mut mesh = surface(&|at| clay(&forms, mirrored(at)), [low.with_x(-high.x), high], cell);
    let nearest = |&at: &Vec3| {
        let distances = parts.iter().map(|part| (part.0.distance(mirrored(at)), part.2));
        let joint = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |own| own.1);
        let joint = if joint >= THIGH && at.x < 0.0 { joint + SIDE.len() } else { joint };
        std::array::from_fn(|own| f32::from(own == joint))
    };
    let mut weights: Vec<[f32; JOINTS]> = mesh.positions.iter().map(nearest).collect();
    for _ in 0..(2.0 * (WEIGHT_BLUR / cell).powi(2)) as usize {
        let mut sums = weights.clone();
        for [own, other, _] in mesh.faces.iter().flat_map(Face::wedges) {
            sums[own as usize].iter_mut().zip(weights[other as usize]).for_each(|(sum, weight)| *sum += weight);
        }
        weights = sums
            .into_iter()
            .map(|sum| (sum, sum.iter().sum::<f32>()))
            .map(|(sum, all)| sum.map(|own| own / all))
            .collect();
    }
    let strongest = |weights: &[f32; JOINTS]| Influences::usual((0..).zip(*weights).filter(|own| own.1 > 0.01));
    mesh.influences = weights.iter().map(strongest).collect();
    mesh
}

/// A part that one joint carries. If that is of the left side, so is its twin on the right.
fn rigid(forms: &Forms, joint: usize, cell: f32) -> Mesh {
    let ([low, high], is_paired) = (extent(forms, 0.02), joint >= THIGH);
    // What is thinner than a cell would break up.
    let field = |at| clay(forms, mirrored(at)) - (0.5 * cell - 0.004).max(0.0) * f32::from(joint == HAND);
    let mut mesh = surface(&field, [if is_paired { low } else { low.with_x(-high.x) }, high], cell);
    let on = |mesh: &Mesh, joint: usize| vec![Influences::new([(joint as u16, 1.0)]); mesh.positions.len()];
    mesh.influences = on(&mesh, joint);
    if is_paired {
        let mut twin = Mesh { influences: on(&mesh, joint + SIDE.len()), ..mesh.clone() };
        twin.transform(Mat4::from_scale(vec3(-1.0, 1.0, 1.0)));
        mesh.append(&twin);
    }
    mesh
}

/// Degrees. Arms go up from their A-pose, and all else forwards.
#[derive(Clone, Copy, Default)]
struct Limbs {
    thigh: f32,
    knee: f32,
    ankle: f32,
    raise: f32,
    swing: f32,
    elbow: f32,
}

/// `pose` takes a share of the cycle, and gives the hips' offset and yaw and the left limbs. The right are half a
/// cycle behind.
fn clip(name: &str, seconds: f32, pose: impl Fn(f32) -> (Vec3, f32, Limbs)) -> Clip {
    let channel = |node, property, value: &dyn Fn(f32) -> glam::Vec4| {
        let keys = (0..=KEYS).map(|key| value(key as f32 / KEYS as f32));
        Channel::sampled(node, property, seconds / KEYS as f32, keys.collect())
    };
    let about = |axis: Vec3, degrees: f32| Quat::from_axis_angle(axis, degrees.to_radians());
    let mut channels = vec![channel(0, Property::Translation, &|phase| (TRUNK[0].1 + pose(phase).0).extend(0.0))];
    for (joint, share) in [1.0, -0.8, -1.0, 0.8].into_iter().enumerate() {
        channels.push(channel(joint, Property::Rotation, &|phase| about(Vec3::Y, share * pose(phase).1).into()));
    }
    for (side, x) in [(0, 1.0), (1, -1.0)] {
        let hinge = ((ELBOW - SHOULDER) * vec3(x, 1.0, 0.0)).cross(Vec3::Z).normalize();
        let turns = |phase: f32| {
            let own = pose(phase + 0.5 * side as f32).2;
            [
                about(Vec3::NEG_X, own.thigh) * about(Vec3::Z, -2.0 * x),
                about(Vec3::X, own.knee),
                about(Vec3::NEG_X, own.ankle),
                about(Vec3::NEG_X, own.swing) * about(Vec3::Z, own.raise * x),
                about(hinge, own.elbow),
            ]
        };
        let first = THIGH + side * SIDE.len();
        channels.extend((0..5).map(|own| channel(first + own, Property::Rotation, &|phase| turns(phase)[own].into())));
    }
    Clip { name: name.into(), channels }
}

/// From the left heel's strike.
fn walk(phase: f32) -> (Vec3, f32, Limbs) {
    let bump = |middle: f32, width: f32| (-(((phase - middle + 1.5).fract() - 0.5) / width).powi(2)).exp();
    let wave = |cycles: f32, lag: f32| (TAU * (cycles * phase - lag)).cos();
    let limbs = Limbs {
        thigh: 5.0 + 20.0 * wave(1.0, 0.0) + 10.0 * bump(0.8, 0.13),
        knee: 4.0 + 12.0 * bump(0.14, 0.1) + 56.0 * bump(0.72, 0.15),
        ankle: 9.0 * bump(0.4, 0.17) - 16.0 * bump(0.62, 0.08),
        raise: -21.0,
        swing: -2.0 - 16.0 * wave(1.0, 0.0),
        elbow: 20.0 - 9.0 * wave(1.0, 0.06),
    };
    (vec3(0.014 * wave(1.0, 0.27), -0.016 - 0.014 * wave(2.0, 0.04), 1.28 * phase), -5.0 * wave(1.0, 0.0), limbs)
}

fn dance(phase: f32) -> (Vec3, f32, Limbs) {
    let wave = (TAU * phase).cos();
    let limbs = Limbs { raise: 38.0 + 18.0 * wave, swing: 8.0, elbow: 28.0 + 10.0 * wave, ..Limbs::default() };
    (Vec3::ZERO, 4.0 * (TAU * phase).sin(), limbs)
}

fn rig() -> Rig {
    let mut joints =
        Vec::from_iter(TRUNK.iter().zip(0usize..).map(|(own, at)| (own.0.to_string(), at.checked_sub(1), own.1)));
    for (side, x) in [("Left", 1.0), ("Right", -1.0)] {
        for (place, (name, at)) in SIDE.into_iter().enumerate() {
            let parent = if place % 3 == 0 { 2 * place / 3 } else { joints.len() - 1 };
            joints.push((format!("{side}{name}"), Some(parent), at * vec3(x, 1.0, 1.0)));
        }
    }
    let stand = |_| (Vec3::ZERO, 0.0, Limbs { raise: -21.0, elbow: 12.0, ..Limbs::default() });
    let offset = |parent: Option<usize>, at: Vec3| at - parent.map_or(Vec3::ZERO, |parent| joints[parent].2);
    Rig {
        nodes: joints.iter().map(|(name, parent, at)| Node::new(name, *parent, offset(*parent, *at))).collect(),
        joints: joints.iter().enumerate().map(|(index, own)| (index, Mat4::from_translation(-own.2))).collect(),
        clips: [clip("Walk", 1.0, walk), clip("Dance", 3.0, dance), clip("Stand", 1.0, stand)].map(Into::into).into(),
        ..Rig::default()
    }
}

/// `cell` is the length of the body's edges, m.
pub(super) fn human(cell: f32) -> MeshFile {
    let colors =
        [("skin", vec3(0.42, 0.245, 0.16)), ("hair", vec3(0.02, 0.012, 0.009)), ("shoes", vec3(0.03, 0.02, 0.017))];
    let mut file =
        MeshFile { paints: colors.map(|(name, color)| Paint::new(name, color, None)).into(), ..MeshFile::default() };
    let parts = [
        ("body", 0, skin(cell)),
        ("head", 0, rigid(&head(), HEAD, 0.5 * cell)),
        ("hands", 0, rigid(&hand(), HAND, 0.45 * cell)),
        ("hair", 1, rigid(&hair(), HEAD, 0.75 * cell)),
        ("shoes", 2, rigid(&shoe(), FOOT, 0.75 * cell)),
    ];
    for (name, paint, mesh) in parts {
        let first = file.mesh.faces.len();
        file.mesh.append(&mesh);
        file.groups.push(Group { name: name.into(), faces: first..file.mesh.faces.len() });
        file.paint_of.resize(file.mesh.faces.len(), Some(paint));
    }
    MeshFile { vertex_count: file.mesh.positions.len(), rig: rig(), ..file }
}

/// A strong arm alone, 0.55 m across. Its elbow is at the origin and its shoulder towards −X, and its fist is raised.
pub(super) fn flexed_arm() -> Mesh {
    let (up, inward) = (vec3(0.5, 0.866, 0.0), vec3(-0.866, 0.5, 0.0));
    let at = |out: f32, curl: f32, front: f32| up * out + inward * curl + Vec3::Z * front;
    let mut forms = vec![
        (limb([-0.28, 0.0, 0.0], [0.0, -0.004, 0.0], [0.05, 0.037]), 0.02),
        (egg([-0.135, 0.03, 0.0], [0.085, 0.048, 0.047]), 0.012),
        (egg([-0.165, -0.03, 0.0], [0.11, 0.042, 0.048]), 0.015),
        (egg([-0.295, 0.012, 0.0], [0.085, 0.078, 0.072]), 0.012),
        (limb([0.012, -0.014, 0.0], at(0.26, 0.0, 0.0), [0.028, 0.025]), 0.012),
        (limb(at(0.32, 0.028, -0.016), at(0.32, 0.028, 0.016), [0.03, 0.03]), 0.006),
        (limb(at(0.28, 0.012, 0.018), at(0.305, 0.05, 0.036), [0.02, 0.014]), 0.01),
        (limb(at(0.305, 0.05, 0.036), at(0.328, 0.072, 0.012), [0.013, 0.011]), 0.003),
    ];
    for front in [-0.033, -0.011, 0.011, 0.033] {
        let (knuckle, middle) = (at(0.35, 0.012, front), at(0.352, 0.055, front));
        forms.push((limb(at(0.27, 0.002, 0.3 * front), knuckle, [0.02, 0.014]), 0.008));
        forms.push((limb(knuckle, middle, [0.013, 0.012]), 0.002));
        forms.push((limb(middle, at(0.32, 0.046, front), [0.012, 0.012]), 0.002));
    }
    let forearm = |at: Vec3| {
        let swelling = (-((at.dot(up) - 0.078) / 0.084).powi(2)).exp();
        at.distance(up * at.dot(up).clamp(0.0, 0.25)) - 0.022 - 0.024 * swelling
    };
    surface(&|at| merged(clay(&forms, at), forearm(at), 0.016), extent(&forms, 0.02), 0.005)
}
