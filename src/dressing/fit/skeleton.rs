//! Finds a wearer's arms and legs, and which way it stands.

use glam::{Mat3, Quat, Vec3};

use super::standard::{self, nearest_unit};
use crate::animation::{Rig, limbs_by_name, nearest_axis};
use crate::desc::Joint;
use crate::mesh::{Mesh, bounds};
use crate::transform::Transform;

/// Metres. A wearer of a length outside this is in other units.
const LENGTHS: std::ops::Range<f32> = 0.3..4.0;
/// The cosine of the widest angle between a standing figure's legs and its spine.
const UPRIGHT: f32 = 0.8;

/// The metres in a unit of a body's mesh.
pub(super) fn unit_of(body: &Mesh) -> f32 {
    let (low, high) = bounds(body.positions.iter().copied());
    let length = (high - low).max_element();
    match length {
        _ if LENGTHS.contains(&length) => 1.0,
        _ if length > LENGTHS.end => nearest_unit(1.7 / length).0,
        _ => 10f32.powf((1.7 / length).log10().round()),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bones {
    /// The thigh or the upper arm.
    pub upper: usize,
    /// The foot or the hand, where that has a joint.
    pub end: Option<usize>,
    /// At rest: the hip or the shoulder, and the ankle or the wrist.
    pub line: [Vec3; 2],
}

pub(super) struct Skeleton {
    joints: Vec<Joint>,
    /// The left and the right.
    pub legs: [Bones; 2],
    pub arms: [Bones; 2],
    /// From the mesh's space to where it stands as the standard person does.
    pub to_standard: Transform,
}

fn ancestors(joints: &[Joint], joint: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(joint), |&own| joints[own].parent.map(usize::from))
}

/// Each vertex, with the joint that moves it most.
fn owners(body: &Mesh) -> impl Iterator<Item = (usize, Vec3)> {
    let owned = body.influences.iter().zip(&body.positions);
    owned.filter_map(|(own, &at)| Some((usize::from(own.iter().next()?.0), at)))
}

/// The pair of limbs that reach farthest in two directions: of each, the two longest bones in a row.
fn limbs_by_shape(joints: &[Joint], body: &Mesh, ways: [Vec3; 2]) -> Option<[Bones; 2]> {
    let tip = |way: Vec3| {
        owners(body).map(|own| own.0).max_by(|&a, &b| (joints[a].origin - joints[b].origin).dot(way).total_cmp(&0.0))
    };
    let tips = [tip(ways[0])?, tip(ways[1])?];
    let limb = |side: usize| {
        let is_shared = |joint: &usize| ancestors(joints, tips[1 - side]).any(|other| other == *joint);
        let chain: Vec<usize> = ancestors(joints, tips[side]).take_while(|joint| !is_shared(joint)).collect();
        let at = |joint: usize| joints[joint].origin;
        if let [lower, upper] = chain[..] {
            let skin = owners(body).filter(|own| own.0 == lower).map(|own| own.1);
            let end = skin.max_by(|a, b| a.distance(at(lower)).total_cmp(&b.distance(at(lower))))?;
            return Some(Bones { upper, end: None, line: [at(upper), at(lower).lerp(end, 0.8)] });
        }
        let shorter = |own: &&[usize]| at(own[0]).distance(at(own[1])).min(at(own[1]).distance(at(own[2])));
        let best = chain.windows(3).max_by(|a, b| shorter(a).total_cmp(&shorter(b)))?;
        Some(Bones { upper: best[2], end: Some(best[0]), line: [at(best[2]), at(best[0])] })
    };
    Some([limb(0)?, limb(1)?])
}

impl Skeleton {
    /// Limbs are found by their joints' names, or else by where they are. Gives the reason if it is no biped.
    pub fn find(rig: &Rig, body: &Mesh) -> Result<Self, &'static str> {
        let (joints, left) = (rig.joints_at_rest(), if rig.faces_back { Vec3::NEG_X } else { Vec3::X });
        let named = limbs_by_name(rig).map(|limb| {
            limb.map(|[upper, _, end]| Bones {
                upper,
                end: Some(end),
                line: [upper, end].map(|own| joints[own].origin),
            })
        });
        let pair = |first: usize, ways| {
            named[first].zip(named[first + 1]).map(<[Bones; 2]>::from).or_else(|| limbs_by_shape(&joints, body, ways))
        };
        let legs = pair(0, [0.5 * left - Vec3::Y, -0.5 * left - Vec3::Y]).ok_or("its skeleton has no pair of legs")?;
        let arms = pair(2, [left + 0.2 * Vec3::Y, 0.2 * Vec3::Y - left]).ok_or("its skeleton has no pair of arms")?;
        let between = |pair: &[Bones; 2], end: usize| pair[0].line[end].midpoint(pair[1].line[end]);
        let (ankles, hips, shoulders) = (between(&legs, 1), between(&legs, 0), between(&arms, 0));
        let (up, left) = (nearest_axis(shoulders - ankles), nearest_axis(arms[0].line[0] - arms[1].line[0]));
        if (hips - ankles).normalize_or_zero().dot((shoulders - hips).normalize_or_zero()) < UPRIGHT
            || up.dot(left) != 0.0
        {
            return Err("it does not stand upright on two legs");
        }
        let rotation = Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).conjugate();
        let mut to_standard =
            Transform::new(Vec3::ZERO, rotation, (standard::SHOULDER - standard::ANKLE) / (shoulders - ankles).dot(up));
        let foot = to_standard.apply(hips).with_y(to_standard.apply(ankles).y);
        to_standard.translation = Vec3::Y * standard::ANKLE - foot;
        Ok(Self { joints, legs, arms, to_standard })
    }

    pub fn is_under(&self, joint: usize, above: usize) -> bool {
        ancestors(&self.joints, joint).any(|own| own == above)
    }

    /// How far a limb is out sideways from hanging straight down, in degrees.
    pub fn spread(&self, limb: &Bones, side: usize) -> f32 {
        let way = self.to_standard.rotation * (limb.line[1] - limb.line[0]);
        (way.x * super::SIDES[side]).atan2(-way.y).to_degrees()
    }

    /// The turns, about the mesh's axes, that give a pair of limbs a spread.
    pub fn turns(&self, pair: &[Bones; 2], spread: f32) -> impl Iterator<Item = (u16, Vec3)> {
        let forward = (self.to_standard.rotation.conjugate() * Vec3::Z).round();
        let turn = move |side: usize| {
            let degrees = (spread - self.spread(&pair[side], side)).round() * super::SIDES[side];
            (degrees.abs() > 1.0).then_some((pair[side].upper as u16, forward * degrees + 0.0))
        };
        (0..2).filter_map(turn)
    }
}
