//! What a network is told of the body. Training and playing share this.
//!
//! Everything is in each joint's own axes, so a garment looks the same wherever its wearer is and whichever way it faces.

use glam::{Affine3A, Quat, Vec3};

/// Numbers for each joint: nine, and a zero that makes them pairs.
pub(crate) const DESCRIPTOR_SIZE: usize = 10;
/// Usual values of spin in rad/s, acceleration in m/s² and velocity in m/s, and the most times those that is passed on.
const USUAL: [f32; 3] = [4.0, 15.0, 2.0];
const MOST: f32 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct InputJoint {
    /// Its number in the skeleton.
    pub joint: usize,
    /// Its nearest ancestor among the inputs, by its place there.
    pub parent: Option<usize>,
    pub origin: Vec3,
}

/// A morph target whose weight is an input, and the least and most weights that were trained on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct InputMorph {
    pub target: usize,
    pub range: [f32; 2],
}

/// The static descriptors of so many joints and morph targets. They come in pairs.
pub(crate) fn pose_size(joints: usize, morphs: usize) -> usize {
    DESCRIPTOR_SIZE * joints + morphs.next_multiple_of(2)
}

/// Adds the static descriptors that follow the joints': each weight, from −1 to 1 over its range.
pub(crate) fn describe_shape(inputs: &[InputMorph], weights: &[f32], descriptors: &mut Vec<f32>) {
    for &InputMorph { target, range: [low, high] } in inputs {
        let share = (weights.get(target).unwrap_or(&0.0) - low) / (high - low);
        descriptors.push(2.0 * share.clamp(0.0, 1.0) - 1.0);
    }
    descriptors.extend((inputs.len() % 2 == 1).then_some(0.0));
}

/// Each joint at the last tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct History {
    /// Its rotation, place and velocity.
    joints: Vec<(Quat, Vec3, Vec3)>,
    knows_velocity: bool,
}

fn rotation_of(matrix: &Affine3A) -> Quat {
    Some(matrix.to_scale_rotation_translation().1)
        .filter(|turn| turn.is_finite())
        .map_or(Quat::IDENTITY, Quat::normalize)
}

fn push(descriptors: &mut Vec<f32>, vectors: [Vec3; 3]) {
    descriptors.extend(vectors.iter().flat_map(Vec3::to_array).chain([0.0]));
}

impl History {
    /// Adds the static descriptors: how two of each joint's axes have turned from its parent's, and which way is down.
    /// `pose` has a matrix for each input, in the world's axes.
    pub fn describe_pose(inputs: &[InputJoint], pose: &[Affine3A], down: Vec3, descriptors: &mut Vec<f32>) {
        for (input, matrix) in inputs.iter().zip(pose) {
            let own = rotation_of(matrix);
            let local = input.parent.map_or(Quat::IDENTITY, |parent| rotation_of(&pose[parent]).conjugate() * own);
            push(
                descriptors,
                [local * Vec3::X - Vec3::X, local * Vec3::Y - Vec3::Y, own.conjugate() * down - Vec3::NEG_Y]
                    .map(|part| 2.0 * part),
            );
        }
    }

    /// Takes the pose of the next tick, and adds the dynamic descriptors: each joint's spin, acceleration and velocity.
    pub fn tick(&mut self, inputs: &[InputJoint], pose: &[Affine3A], rate: f32, descriptors: &mut Vec<f32>) {
        let is_first = self.joints.is_empty();
        for (index, (input, matrix)) in inputs.iter().zip(pose).enumerate() {
            let (turn, place) = (rotation_of(matrix), matrix.transform_point3(input.origin));
            if is_first {
                self.joints.push((turn, place, Vec3::ZERO));
            }
            let (last_turn, last_place, last_velocity) = self.joints[index];
            let (change, velocity) = (last_turn.conjugate() * turn, (place - last_place) * rate);
            let acceleration = if self.knows_velocity { (velocity - last_velocity) * rate } else { Vec3::ZERO };
            let spin = if turn == last_turn { Vec3::ZERO } else { change.xyz() * (2.0 * rate * change.w.signum()) };
            let own = [spin, turn.conjugate() * acceleration, turn.conjugate() * velocity];
            push(descriptors, [0, 1, 2].map(|k| (own[k] / USUAL[k]).clamp_length_max(MOST)));
            self.joints[index] = (turn, place, velocity);
        }
        self.knows_velocity = !is_first;
    }

    /// Moves what is remembered along with a motion that the garment does not feel.
    pub fn shift(&mut self, rotation: Quat, shift: Vec3) {
        for (turn, place, velocity) in &mut self.joints {
            (*turn, *place, *velocity) = (rotation * *turn, rotation * *place + shift, rotation * *velocity);
        }
    }

    /// For a snapshot: whether velocities are known, and ten numbers for each joint.
    pub fn save(&self) -> Vec<f32> {
        let joints = self.joints.iter().flat_map(|(turn, place, velocity)| {
            [&turn.to_array()[..], &place.to_array(), &velocity.to_array()].concat()
        });
        [f32::from(self.knows_velocity)].into_iter().chain(joints).collect()
    }

    /// `None` for numbers that start below zero.
    pub fn restore(saved: &[f32]) -> Option<Self> {
        let (known, joints) = saved.split_first().filter(|(known, _)| **known >= 0.0)?;
        let joint = |own: &[f32]| (Quat::from_slice(own), Vec3::from_slice(&own[4..]), Vec3::from_slice(&own[7..]));
        Some(Self { joints: joints.chunks(10).map(joint).collect(), knows_velocity: *known != 0.0 })
    }
}
