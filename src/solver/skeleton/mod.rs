//! Skeletons, which pose cloths and colliders.

mod joint_buffers;

pub(crate) use joint_buffers::{Feed, JointBuffers, TAKE_JOINTS};

use glam::{Mat4, Vec4};

use super::Solver;
use super::collision::ColliderSet;
use super::records::STORED;
use crate::desc::{Key, Scope, SkeletonId, Skin};
use crate::error::{MAX_MAGNITUDE, Result, check_limit, check_range, invalid};

/// The three rows of an affine matrix.
pub(crate) type JointRows = [Vec4; 3];

/// Where a skeleton is in the packing of inputs that has this stamp. Joints count from the first of all poses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packed {
    pub stamp: u64,
    pub joints_at: u32,
    pub colliders_at: u32,
    /// Only as many of the last step's joints as some cloth reads.
    pub last_at: u32,
    pub last_count: usize,
    /// The pose that a cloth was last carried over from.
    pub leap_at: Option<u32>,
    pub has_colliders: bool,
}

const WEIGHTS_IN_JOINT: usize = size_of::<JointRows>() / size_of::<f32>();
const MOST_WEIGHT: f32 = 1e3;

#[derive(Clone)]
pub(crate) struct Skeleton {
    /// The weights of morph targets follow the real joints, so that a pose is saved and uploaded as one.
    pub joints: Vec<JointRows>,
    pub joint_count: usize,
    pub weight_count: usize,
    /// What `joints` held before it was set for this step, if `is_set`. The two swap, which saves a copy.
    spare: Vec<JointRows>,
    is_set: bool,
    pub moved: bool,
    pub colliders: ColliderSet,
    pub wearers: Vec<Key>,
    pub packed: Packed,
    /// If its pose comes from the caller's buffer. `joints` then only has the size of one.
    pub feed: Option<Feed>,
}

impl Skeleton {
    /// The joints as the last step left them.
    pub fn last(&self) -> &[JointRows] {
        if self.is_set { &self.spare } else { &self.joints }
    }

    /// The address of the pose that a step ends in, if the GPU keeps that. The one that it starts from follows.
    pub fn stored_at(&self) -> Option<u32> {
        self.feed.as_ref().map(|feed| STORED + feed.span.start)
    }

    /// Of the pose that was last set.
    pub fn weights(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.joints[self.joint_count..])[..self.weight_count]
    }

    /// Elements from the start of a pose.
    pub fn weights_offset(&self) -> u32 {
        3 * self.joint_count as u32
    }

    /// Whether it has weights for a mesh that uses this many morph targets.
    pub fn moves_morphs(&self, needed: usize) -> Result<bool> {
        if (1..needed).contains(&self.weight_count) {
            let problem = format!("uses morph target {}, but the skeleton has {}", needed - 1, self.weight_count);
            return Err(invalid("the mesh", problem));
        }
        Ok(needed > 0 && self.weight_count > 0)
    }

    /// Changes the pose that the next step ends in. `kept` is the part that `change` leaves alone.
    fn set(&mut self, kept: std::ops::Range<usize>, change: impl FnOnce(&mut [JointRows])) {
        if !std::mem::replace(&mut self.is_set, true) {
            std::mem::swap(&mut self.joints, &mut self.spare);
            self.joints[kept.clone()].copy_from_slice(&self.spare[kept]);
        }
        change(&mut self.joints);
        self.moved = self.joints != self.spare;
    }

    /// Makes the pose that was last set the one that the next step starts from.
    pub fn jump(&mut self) {
        self.is_set = false;
    }
}

fn check_joints(joints: &[Mat4]) -> Result<()> {
    let bounded = |column: Vec4| column.abs().cmple(Vec4::splat(MAX_MAGNITUDE));
    let is_sound =
        |at: &Mat4| (bounded(at.x_axis) & bounded(at.y_axis) & bounded(at.z_axis) & bounded(at.w_axis)).all();
    match joints.iter().position(|joint| !is_sound(joint)) {
        Some(joint) => Err(invalid(format!("joint {joint}"), "has a matrix that is not finite; check the animation")),
        None => Ok(()),
    }
}

fn check_weights(weights: &[f32]) -> Result<()> {
    weights.iter().try_for_each(|&weight| check_range("a morph weight", weight, -MOST_WEIGHT..=MOST_WEIGHT))
}

fn put_weights(rows: &mut [JointRows], weights: &[f32]) {
    bytemuck::cast_slice_mut(rows)[..weights.len()].copy_from_slice(weights);
}

fn rows(joint: &Mat4) -> JointRows {
    let rows = joint.transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

impl Solver {
    /// One whose pose is about to be set.
    fn stir_skeleton(&mut self, id: SkeletonId) -> Result<&mut Skeleton> {
        let skeleton = self.skeletons.get_mut(id.0)?;
        if skeleton.feed.is_some() {
            return Err(invalid("this skeleton", "takes its pose from a buffer; write the pose there"));
        }
        self.stirred.extend((!skeleton.moved && !skeleton.is_set).then_some(Scope::Skeleton(id)));
        Ok(skeleton)
    }

    /// Makes the joints that were last set those that the next step starts from.
    #[cfg(feature = "scene")]
    pub(crate) fn jump_skeleton(&mut self, id: SkeletonId) -> Result<()> {
        self.skeletons.get_mut(id.0).map(Skeleton::jump)
    }

    /// Adds a skeleton in the given pose. Each matrix takes a vertex at rest to its posed place, before the cloth's
    /// transform: a joint's matrix times its inverse bind matrix.
    ///
    /// Put the character's travel, turning and scale in the cloth's transform rather than in the joints, so that
    /// teleports, the world scales and the cloth's size can follow them.
    pub fn add_skeleton(&mut self, joints: &[Mat4]) -> Result<SkeletonId> {
        self.add_morphed_skeleton(joints, &[])
    }

    /// As [`add_skeleton`](Self::add_skeleton), with a weight for each of the [morph targets](crate::Mesh::morphs) of the
    /// cloths and collider meshes that it poses. A weight of 0 leaves a mesh as it is.
    pub fn add_morphed_skeleton(&mut self, joints: &[Mat4], weights: &[f32]) -> Result<SkeletonId> {
        check_limit("morph weights", weights.len(), 1 << 16, "leave out those that move no cloth or collider")?;
        check_weights(weights)?;
        check_limit("joints", joints.len(), 1 << 16, "leave out those that move no cloth or collider")?;
        check_joints(joints)?;
        let (joint_count, mut joints) = (joints.len(), Vec::from_iter(joints.iter().map(rows)));
        joints.resize(joint_count + weights.len().div_ceil(WEIGHTS_IN_JOINT), JointRows::default());
        put_weights(&mut joints[joint_count..], weights);
        let (spare, colliders) = (joints.clone(), ColliderSet::default());
        Ok(SkeletonId(self.skeletons.insert(Skeleton {
            joints,
            joint_count,
            weight_count: weights.len(),
            spare,
            is_set: false,
            moved: false,
            colliders,
            wearers: Vec::new(),
            packed: Packed::default(),
            feed: None,
        })))
    }

    /// Sets the pose that the next step ends in.
    pub fn set_joints(&mut self, id: SkeletonId, joints: &[Mat4]) -> Result<()> {
        let skeleton = self.stir_skeleton(id)?;
        if joints.len() != skeleton.joint_count {
            return Err(invalid(
                "the pose",
                format!("has {} joints, but the skeleton has {}", joints.len(), skeleton.joint_count),
            ));
        }
        check_joints(joints)?;
        skeleton.set(joints.len()..skeleton.joints.len(), |stored| {
            stored.iter_mut().zip(joints).for_each(|(stored, joint)| *stored = rows(joint));
        });
        Ok(())
    }

    /// Sets the morph weights that the next step ends with.
    pub fn set_morph_weights(&mut self, id: SkeletonId, weights: &[f32]) -> Result<()> {
        let skeleton = self.stir_skeleton(id)?;
        let (given, count, first) = (weights.len(), skeleton.weight_count, skeleton.joint_count);
        if given != count {
            let problem = format!("has {given} morph weights, but `add_morphed_skeleton` was given {count}");
            return Err(invalid("the pose", problem));
        }
        check_weights(weights)?;
        skeleton.set(0..first, |stored| put_weights(&mut stored[first..], weights));
        Ok(())
    }

    #[cfg(feature = "scene")]
    pub(crate) fn set_posture(&mut self, id: SkeletonId, posture: &crate::mesh::Posture) -> Result<()> {
        self.set_joints(id, &posture.joints).and_then(|()| self.set_morph_weights(id, &posture.weights))
    }

    /// Removes a skeleton that no cloth or mesh uses, with its colliders.
    pub fn remove_skeleton(&mut self, id: SkeletonId) -> Result<()> {
        if !self.skeletons.get(id.0)?.wearers.is_empty() {
            return Err(invalid("this skeleton", "still poses a cloth; remove the cloth or change its skin first"));
        }
        if self.meshes.stored.values().any(|mesh| mesh.skin.skeleton() == Some(id.0)) {
            return Err(invalid(
                "this skeleton",
                "still poses a collider mesh; remove its collider and the mesh first",
            ));
        }
        self.stop_feeding(id.0)?;
        let skeleton = self.skeletons.remove(id.0)?;
        self.forget_colliders(&skeleton.colliders);
        Ok(())
    }

    /// For a mesh that has `vertex_count` vertices, and uses `needed` joints.
    pub(super) fn check_skin(&self, skin: &Skin, vertex_count: usize, needed: usize) -> Result<()> {
        match skin {
            Skin::None => Ok(()),
            Skin::Skeleton(id) => {
                let count = self.skeletons.get(id.0)?.joint_count;
                match needed {
                    0 => Err(invalid("the mesh", "has no skin weights; give it some with `Mesh::transfer_weights`")),
                    _ if needed > count => {
                        Err(invalid("the mesh", format!("uses joint {}, but the skeleton has {count}", needed - 1)))
                    }
                    _ => Ok(()),
                }
            }
            Skin::Positions { buffer, offset, stride } => {
                let end = offset.saturating_add(skin.copied_bytes(vertex_count));
                let problem = if offset % 4 != 0 || stride % 4 != 0 || !(12..=256).contains(stride) {
                    "needs an offset and a stride that are multiples of 4, the stride from 12 to 256".into()
                } else if !buffer.usage().contains(wgpu::BufferUsages::COPY_SRC) {
                    "cannot be copied from; create it with `COPY_SRC`".into()
                } else if end > buffer.size() {
                    format!("has {} bytes, but the mesh needs {end}", buffer.size())
                } else {
                    return Ok(());
                };
                Err(invalid("the buffer of skinned positions", problem))
            }
        }
    }
}
