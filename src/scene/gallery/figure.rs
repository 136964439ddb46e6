//! A jointed mannequin with its clothes, made from numbers so that the demo needs no download. It faces +Z.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Mat4, Quat, Vec2, Vec3, vec3};

use crate::animation::{Channel, Clip, Morph, Node, Property, Rig};
use crate::formats::{Group, MeshFile, Paint};
use crate::mesh::{Influences, Mesh, Morphs};

const HIPS: usize = 0;
const CHEST: usize = 1;
const HEAD: usize = 2;
/// Each side then has a thigh, a shin, a foot, an upper arm and a forearm.
const FIRST_LIMB: usize = 3;
const KEYS_PER_STRIDE: usize = 48;
/// Metres.
const WAIST: f32 = 1.045;
const SKIRT_LENGTH: f32 = 0.43;

/// A joint's name, parent and place at rest, and the capsule that it carries.
type Bone = (String, Option<usize>, Vec3, [Vec3; 2], [f32; 2]);

fn bones() -> Vec<Bone> {
    let mut bones = vec![
        ("Hips".into(), None, vec3(0.0, 0.96, 0.0), [vec3(-0.04, 0.95, 0.0), vec3(0.04, 0.95, 0.0)], [0.1, 0.1]),
        (
            "Chest".into(),
            Some(HIPS),
            vec3(0.0, 1.06, 0.0),
            [vec3(0.0, 1.08, 0.0), vec3(0.0, 1.33, 0.0)],
            [0.088, 0.122],
        ),
        (
            "Head".into(),
            Some(CHEST),
            vec3(0.0, 1.46, 0.0),
            [vec3(0.0, 1.54, 0.025), vec3(0.0, 1.61, 0.01)],
            [0.068, 0.09],
        ),
    ];
    for (side, x) in [("Left", 1.0), ("Right", -1.0)] {
        let first = bones.len();
        let (hip, knee, ankle) = (vec3(0.075 * x, 0.9, 0.0), vec3(0.085 * x, 0.5, 0.0), vec3(0.085 * x, 0.09, 0.0));
        let (shoulder, elbow, hand) =
            (vec3(0.165 * x, 1.38, 0.0), vec3(0.23 * x, 1.12, 0.0), vec3(0.25 * x, 0.86, 0.0));
        let limbs = [
            ("Thigh", HIPS, hip, [hip, knee], [0.075, 0.05]),
            ("Shin", first, knee, [knee, ankle], [0.05, 0.034]),
            (
                "Foot",
                first + 1,
                ankle,
                [ankle - vec3(0.0, 0.045, 0.015), ankle + vec3(0.0, -0.06, 0.13)],
                [0.042, 0.028],
            ),
            ("UpperArm", CHEST, shoulder, [shoulder, elbow], [0.047, 0.035]),
            ("Forearm", first + 3, elbow, [elbow, hand], [0.035, 0.03]),
        ];
        bones.extend(
            limbs.map(|(name, parent, at, ends, radii)| (format!("{side}{name}"), Some(parent), at, ends, radii)),
        );
    }
    bones
}

/// One stride of two steps. `effort` is 0 for standing and 1 for running.
fn gait(name: &str, seconds: f32, metres: f32, effort: f32, rest_height: f32) -> Clip {
    let channel = |node, property, value: &dyn Fn(f32) -> glam::Vec4| {
        let keys = (0..=KEYS_PER_STRIDE).map(|key| value(TAU * key as f32 / KEYS_PER_STRIDE as f32));
        Channel::sampled(node, property, seconds / KEYS_PER_STRIDE as f32, keys.collect())
    };
    // Positive pitch swings a hanging limb backwards.
    let turn = |node, angles: &dyn Fn(f32) -> [f32; 2]| {
        channel(node, Property::Rotation, &|phase| {
            let [pitch, yaw] = angles(phase).map(|degrees| (effort * degrees).to_radians());
            (Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch)).into()
        })
    };
    let bounce = |phase: f32| rest_height - effort * (0.025 + 0.025 * (2.0 * phase - 0.4).cos());
    let mut channels = vec![
        channel(HIPS, Property::Translation, &|phase| vec3(0.0, bounce(phase), metres * phase / TAU).extend(0.0)),
        turn(HIPS, &|phase| [5.0, -6.0 * phase.sin()]),
        turn(CHEST, &|phase| [6.0, 15.0 * phase.sin()]),
        turn(HEAD, &|phase| [-8.0, -8.0 * phase.sin()]),
    ];
    for (first, lag) in [(FIRST_LIMB, 0.0), (FIRST_LIMB + 5, PI)] {
        channels.extend([
            turn(first, &|phase| [-16.0 - 34.0 * (phase + lag).sin(), 0.0]),
            turn(first + 1, &|phase| [22.0 + 72.0 * (0.5 + 0.5 * (phase + lag + 0.35).cos()).powi(2), 0.0]),
            turn(first + 2, &|phase| [-14.0 * (phase + lag).sin(), 0.0]),
            turn(first + 3, &|phase| [8.0 + 30.0 * (phase + lag).sin(), 0.0]),
            turn(first + 4, &|phase| [-88.0 + 12.0 * (phase + lag).sin(), 0.0]),
        ]);
    }
    Clip { name: name.into(), channels }
}

fn rig(bones: &[Bone]) -> Rig {
    let node = |(name, parent, at, ..): &Bone| {
        Node::new(name, *parent, *at - parent.map_or(Vec3::ZERO, |parent| bones[parent].2))
    };
    let gaits = [("Run", 0.72, 2.3, 1.0), ("Walk", 1.1, 1.15, 0.5), ("Stand", 1.0, 0.0, 0.0)];
    Rig {
        nodes: bones.iter().map(node).collect(),
        joints: bones.iter().enumerate().map(|(index, bone)| (index, Mat4::from_translation(-bone.2))).collect(),
        clips: gaits
            .map(|(name, seconds, metres, effort)| gait(name, seconds, metres, effort, bones[HIPS].2.y).into())
            .into(),
        morphs: vec![Morph { name: "Stout".into(), rest: 0.0 }],
        ..Rig::default()
    }
}

fn on_joint(mesh: Mesh, joint: usize) -> Mesh {
    Mesh { influences: vec![Influences::new([(joint as u16, 1.0)]); mesh.positions.len()], ..mesh }
}

/// A bone's capsule. The morph target widens the trunk and the thighs.
fn limb((name, .., [a, b], radii): &Bone) -> Mesh {
    let growth = match name.trim_start_matches("Left").trim_start_matches("Right") {
        "Hips" => [0.04; 2],
        "Chest" => [0.045, 0.015],
        "Thigh" => [0.025, 0.005],
        _ => [0.0; 2],
    };
    let (mesh, stout) =
        (Mesh::capsule(*a, *b, *radii), Mesh::capsule(*a, *b, [0, 1].map(|end| radii[end] + growth[end])));
    let morphs = stout.positions.iter().zip(&mesh.positions).map(|(stout, own)| Morphs::new([(0, stout - own)]));
    Mesh { morphs: morphs.collect(), ..mesh }
}

/// Across and from front to back, at a share of the way down.
fn skirt_radii(down: f32) -> Vec2 {
    Vec2::new(0.112, 0.102) + Vec2::new(0.24, 0.235) * down.powf(0.85)
}

/// A flared skirt; its first row is the waist.
fn skirt(vertices: [u32; 2]) -> Mesh {
    Mesh::patch(vertices, |uv| {
        let ((sin, cos), radii) = ((uv.x.fract() * TAU).sin_cos(), skirt_radii(uv.y));
        vec3(-radii.x * sin, WAIST - SKIRT_LENGTH * uv.y, radii.y * cos)
    })
}

/// A sleeveless garment that stands `ease` metres off the chest and the skirt, and is open in front by `opening` of a
/// turn. Its first row is the neckline, which dips under the arms.
fn top(vertices: [u32; 2], hem: f32, ease: f32, opening: f32) -> Mesh {
    let mesh = Mesh::patch(vertices, |uv| {
        let (sin, cos) = ((opening / 2.0 + (1.0 - opening) * uv.x).fract() * TAU).sin_cos();
        let y = (1.28 + 0.12 * cos * cos).lerp(hem, uv.y);
        let chest = (0.122f32.powi(2) - (y - 1.33).max(0.0).powi(2)).sqrt() - 0.136 * (1.33 - y).max(0.0);
        let skirt = skirt_radii((WAIST - y).max(0.0) / SKIRT_LENGTH) - 0.2 * (y - WAIST).max(0.0);
        let radii = skirt.max(Vec2::splat(chest)) + ease;
        vec3(-radii.x * sin, y, radii.y * cos)
    });
    let weights = |at: &Vec3| {
        let on_chest = ((at.y - WAIST) / 0.15).clamp(0.0, 1.0);
        Influences::new([(CHEST as u16, on_chest), (HIPS as u16, 1.0 - on_chest)])
    };
    Mesh { influences: mesh.positions.iter().map(weights).collect(), ..mesh }
}

/// A short cape round the back of the shoulders; its first row is the collar.
fn cape() -> Mesh {
    Mesh::patch([33, 24], |uv| {
        let (sin, cos) = ((uv.x - 0.5) * (2.3 - 0.6 * uv.y)).sin_cos();
        let radii = Vec2::new(0.1, 0.085) + Vec2::new(0.33, 0.26) * uv.y.powf(0.6);
        vec3(radii.x * sin, 1.46 - 0.4 * uv.y.powf(1.25), -radii.y * cos)
    })
}

fn rigged(name: &str, mesh: Mesh) -> MeshFile {
    let groups = vec![Group { name: name.into(), faces: 0..mesh.faces.len() }];
    MeshFile { rig: rig(&bones()), groups, ..mesh.into() }
}

pub(super) fn skirt_file(name: &str, vertices: [u32; 2]) -> MeshFile {
    rigged(name, on_joint(skirt(vertices), HIPS))
}

pub(super) fn shirt() -> MeshFile {
    rigged("shirt", top([101, 40], 0.96, 0.009, 0.0))
}

pub(super) fn coat() -> MeshFile {
    rigged("coat", top([100, 60], 0.7, 0.018, 0.14))
}

pub(super) fn cape_file() -> MeshFile {
    rigged("cape", on_joint(cape(), CHEST))
}

pub(super) fn figure() -> MeshFile {
    let mut body = Mesh::default();
    bones().iter().enumerate().for_each(|(joint, bone)| body.append(&on_joint(limb(bone), joint)));
    let (paints, paint_of) = (vec![Paint::new("skin", vec3(0.55, 0.43, 0.32), None)], vec![Some(0); body.faces.len()]);
    MeshFile { paints, paint_of, ..rigged("figure", body) }
}
