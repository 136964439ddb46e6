//! Skeletons, which pose cloths and colliders.

use glam::{Mat4, Vec4};

use super::Solver;
use super::collision::ColliderSet;
use crate::desc::{Key, SkeletonId, Skin};
use crate::error::{MAX_MAGNITUDE, Result, check_limit, invalid};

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
}

#[derive(Clone)]
pub(crate) struct Skeleton {
    pub joints: Vec<JointRows>,
    /// What `joints` held before it was set for this step, if `is_set`. The two swap, which saves a copy.
    spare: Vec<JointRows>,
    is_set: bool,
    pub moved: bool,
    pub colliders: ColliderSet,
    pub wearers: Vec<Key>,
    pub packed: Packed,
}

impl Skeleton {
    /// The joints as the last step left them.
    pub fn last(&self) -> &[JointRows] {
        if self.is_set { &self.spare } else { &self.joints }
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

fn rows(joint: &Mat4) -> JointRows {
    let rows = joint.transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

impl Solver {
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
        check_limit("joints", joints.len(), 1 << 16, "leave out those that move no cloth or collider")?;
        check_joints(joints)?;
        let joints: Vec<JointRows> = joints.iter().map(rows).collect();
        let (spare, colliders) = (joints.clone(), ColliderSet::default());
        Ok(SkeletonId(self.skeletons.insert(Skeleton {
            joints,
            spare,
            is_set: false,
            moved: false,
            colliders,
            wearers: Vec::new(),
            packed: Packed::default(),
        })))
    }

    /// Sets the pose that the next step ends in.
    pub fn set_joints(&mut self, id: SkeletonId, joints: &[Mat4]) -> Result<()> {
        let skeleton = self.skeletons.get_mut(id.0)?;
        if joints.len() != skeleton.joints.len() {
            return Err(invalid(
                "the pose",
                format!("has {} joints, but the skeleton has {}", joints.len(), skeleton.joints.len()),
            ));
        }
        check_joints(joints)?;
        if !std::mem::replace(&mut skeleton.is_set, true) {
            std::mem::swap(&mut skeleton.joints, &mut skeleton.spare);
        }
        skeleton.joints.iter_mut().zip(joints).for_each(|(stored, joint)| *stored = rows(joint));
        skeleton.moved = skeleton.joints != skeleton.spare;
        Ok(())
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
        let skeleton = self.skeletons.remove(id.0)?;
        self.forget_colliders(&skeleton.colliders);
        Ok(())
    }

    /// For a mesh that has `vertex_count` vertices, and uses `needed` joints.
    pub(super) fn check_skin(&self, skin: &Skin, vertex_count: usize, needed: usize) -> Result<()> {
        match skin {
            Skin::None => Ok(()),
            Skin::Skeleton(id) => {
                let count = self.skeletons.get(id.0)?.joints.len();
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
