//! Finds which way is up in a motion capture, and how its skeleton stands. A BVH says neither: its joints' positions mean
//! the same in every file, but their axes do not.

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};

use super::humanoid::{Humanoid, rotation};
use super::pose::about;
use super::rig::Rig;

/// In lengths of a leg: where the lowest joint of a body on the floor is, above 0.
const ON_FLOOR: std::ops::Range<f32> = -0.08..0.3;
/// Cosines. A standing skeleton's legs are within 45° of straight down.
const STRAIGHT: f32 = 0.7;

fn at(pose: &[Mat4], node: usize) -> Vec3 {
    pose[node].w_axis.truncate()
}

pub(crate) fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}

impl Humanoid {
    /// Between the same joint of the two legs.
    fn between_legs(&self, pose: &[Mat4], joint: usize) -> Vec3 {
        self.legs().map(|leg| at(pose, leg[joint])).sum::<Vec3>() / 2.0
    }

    /// From the thighs to the chest or the head, or else from the feet to the thighs.
    fn spine(&self, pose: &[Mat4]) -> Vec3 {
        let thighs = self.between_legs(pose, 0);
        self.chest.or(self.head).map_or(thighs - self.between_legs(pose, 2), |top| at(pose, top) - thighs)
    }

    /// From the right one of a pair of limbs to the left: 0 for the legs, 2 for the arms.
    fn across(&self, pose: &[Mat4], pair: usize) -> Option<Vec3> {
        Some(at(pose, self.limbs[pair]?[0]) - at(pose, self.limbs[pair + 1]?[0]))
    }

    /// The axis that the skeleton stands along with no rotations, if it does stand then.
    fn up_at_rest(&self) -> Option<Vec3> {
        let (up, left) = (nearest_axis(self.spine(&self.rest)), self.across(&self.rest, 0)?.normalize_or_zero());
        let bones = |limb: usize| {
            let joints = self.limbs[limb].into_iter().flat_map(|[a, b, c]| [[a, b], [b, c]]);
            joints.map(|[from, to]| (self.at(to) - self.at(from)).normalize_or_zero())
        };
        let legs_hang = bones(0).chain(bones(1)).all(|bone| bone.dot(up) < -STRAIGHT);
        let arms_match = bones(2).zip(bones(3)).all(|(own, other)| {
            own.dot(up) < STRAIGHT && own.dot(left) > STRAIGHT - 1.0 && own.reflect(left).dot(other) > STRAIGHT
        });
        (legs_hang && arms_match && left.dot(up).abs() < 1.0 - STRAIGHT).then_some(up)
    }

    /// Whether the body mostly rests on a floor through the origin that faces this way.
    fn is_on_floor(&self, poses: &[Vec<Mat4>], up: Vec3) -> bool {
        let joints = || self.limbs.iter().flatten().flatten().copied().chain(self.chest).chain(self.head);
        let lowest = |pose: &Vec<Mat4>| joints().map(|joint| at(pose, joint).dot(up)).fold(f32::MAX, f32::min);
        let (mut heights, leg): (Vec<f32>, _) = (poses.iter().map(lowest).collect(), self.leg_length() / 2.0);
        heights.sort_by(f32::total_cmp);
        let hips = poses.iter().map(|pose| self.between_legs(pose, 0).dot(up)).sum::<f32>() / poses.len() as f32;
        hips > 0.04 * leg && [10, 2].iter().all(|share| ON_FLOOR.contains(&(heights[heights.len() / share] / leg)))
    }
}

/// The axis that the body mostly stands along, unless the floor shows that it lies or hangs.
pub(super) fn up_axis(body: &Humanoid, poses: &[Vec<Mat4>]) -> Vec3 {
    let height = |pose: &Vec<Mat4>| body.spine(pose) + body.between_legs(pose, 0) - body.between_legs(pose, 2);
    let (standing, at_rest) = (nearest_axis(poses.iter().map(height).sum()), body.up_at_rest());
    let usual = at_rest.filter(|&up| up == Vec3::Y);
    let candidates = usual.into_iter().chain([standing]).chain(at_rest).chain([Vec3::Y, Vec3::Z]);
    let on_floor = candidates.into_iter().find(|&up| body.is_on_floor(poses, up));
    on_floor.unwrap_or(at_rest.filter(|_| standing != Vec3::Y).unwrap_or(standing))
}

/// Turns a joint about itself, with all below it.
fn turn(pose: &mut [Mat4], rig: &Rig, joint: usize, by: Quat) {
    let (pivot, mut is_below) = (at(pose, joint), vec![false; pose.len()]);
    let matrix = about(pivot, by);
    for node in joint..pose.len() {
        is_below[node] = node == joint || rig.nodes[node].parent.is_some_and(|parent| is_below[parent]);
        if is_below[node] {
            pose[node] = matrix * pose[node];
        }
    }
}

/// The rotation that takes `up` to Y, and `left` towards X.
fn righting(up: Vec3, left: Vec3) -> Quat {
    let up = up.normalize_or(Vec3::Y);
    let left = left.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).conjugate()
}

/// With each joint at its mean against its parent.
fn mean_pose(rig: &Rig, poses: &[Vec<Mat4>]) -> Vec<Mat4> {
    let mut mean: Vec<Mat4> = Vec::new();
    for (index, node) in rig.nodes.iter().enumerate() {
        let local =
            |pose: &Vec<Mat4>| node.parent.map_or(Mat4::IDENTITY, |parent| pose[parent].inverse()) * pose[index];
        let (turns, offsets) = poses.iter().map(local).fold((Vec4::ZERO, Vec3::ZERO), |(turns, offsets), local| {
            let own = Vec4::from(rotation(&local));
            (turns + own * own.dot(turns).signum(), offsets + local.w_axis.truncate())
        });
        let own =
            Mat4::from_rotation_translation(Quat::from_vec4(turns.normalize_or(Vec4::W)), offsets / poses.len() as f32);
        mean.push(node.parent.map_or(own, |parent| mean[parent] * own));
    }
    mean
}

/// The skeleton standing along Y with straight limbs: as it is with no rotations, or else as it mostly is in `poses`.
pub(super) fn standing_pose(rig: &Rig, body: &Humanoid, poses: &[Vec<Mat4>]) -> Vec<Mat4> {
    if let Some(up) = body.up_at_rest() {
        return body.rest.iter().map(|joint| Mat4::from_quat(Quat::from_rotation_arc(up, Vec3::Y)) * *joint).collect();
    }
    let mut pose = mean_pose(rig, poses);
    let by = righting(body.spine(&pose), body.across(&pose, 0).unwrap_or(Vec3::X));
    turn(&mut pose, rig, body.hips, by);
    if let Some((chest, shoulders)) = body.chest.zip(body.across(&pose, 2)) {
        turn(&mut pose, rig, chest, righting(Vec3::Y, shoulders));
    }
    for [upper, lower, end] in body.limbs.into_iter().flatten() {
        let [above, below] =
            [[upper, lower], [lower, end]].map(|[from, to]| (at(&pose, to) - at(&pose, from)).normalize_or(Vec3::Y));
        turn(&mut pose, rig, lower, Quat::from_rotation_arc(below, above));
    }
    pose
}
