//! Poses that are mixed from clips, or made by turning joints.

use glam::{Mat4, Quat, Vec3};

use super::rig::{Local, Rig};
use crate::mesh::Posture;

#[derive(Clone, Debug)]
pub(crate) struct Pose {
    /// Each node of a rig against its parent.
    locals: Vec<Local>,
    /// As [`Rig::morph_weights`].
    pub weights: Vec<f32>,
}

impl Pose {
    pub fn of_clip(rig: &Rig, clip: Option<usize>, time: f32) -> Self {
        Self { locals: rig.locals(clip, time), weights: rig.morph_weights(clip, time) }
    }

    /// The pose that the mesh was modelled in, with some joints turned about the mesh's axes. Each takes those below
    /// it along.
    pub fn bound(rig: &Rig, turns: &[(u16, Quat)]) -> Self {
        let (mut locals, mut bound, mut posed) = (rig.locals(None, 0.0), Vec::<Mat4>::new(), Vec::<Mat4>::new());
        for (index, (node, joint)) in rig.nodes.iter().zip(rig.first_joints()).enumerate() {
            let above = |globals: &[Mat4]| node.parent.map_or(Mat4::IDENTITY, |parent| globals[parent]);
            let as_saved = Mat4::from_scale_rotation_translation(node.scale, node.rotation, node.translation);
            let own = joint.map(|joint| above(&bound).inverse() * rig.joints[usize::from(joint)].1.inverse());
            let mut local = own.filter(Mat4::is_finite).unwrap_or(as_saved);
            bound.push(above(&bound) * local);
            for (_, turn) in turns.iter().filter(|(joint, _)| rig.joints[usize::from(*joint)].0 == index) {
                let global = above(&posed) * local;
                local = above(&posed).inverse() * about(global.w_axis.truncate(), *turn) * global;
            }
            posed.push(above(&posed) * local);
            // Splitting a matrix may move a mirroring to another axis than the clips have it on.
            let parts = local.to_scale_rotation_translation();
            if !local.abs_diff_eq(as_saved, 1e-5) && parts.1.is_finite() {
                locals[index] = parts;
            }
        }
        Self { locals, weights: rig.morph_weights(None, 0.0) }
    }

    pub fn towards(mut self, other: &Self, share: f32) -> Self {
        for (own, other) in self.locals.iter_mut().zip(&other.locals) {
            *own = (own.0.lerp(other.0, share), own.1.slerp(other.1, share), own.2.lerp(other.2, share));
        }
        self.weights.iter_mut().zip(&other.weights).for_each(|(own, other)| *own += (other - *own) * share);
        self
    }

    /// With a share of the way from one pose to another added to each node.
    pub fn plus(mut self, [from, to]: [&Self; 2], share: f32) -> Self {
        for (own, (from, to)) in self.locals.iter_mut().zip(from.locals.iter().zip(&to.locals)) {
            let turn = Quat::IDENTITY.slerp(to.1 * from.1.conjugate(), share);
            *own = (own.0 + (to.0 - from.0) * share, turn * own.1, own.2 + (to.2 - from.2) * share);
        }
        let changes = from.weights.iter().zip(&to.weights).map(|(from, to)| to - from);
        self.weights.iter_mut().zip(changes).for_each(|(own, change)| *own += change * share);
        self
    }

    pub fn moved(mut self, rig: &Rig, by: Vec3) -> Self {
        let roots = self.locals.iter_mut().zip(&rig.nodes).filter(|(_, node)| node.parent.is_none());
        roots.for_each(|(own, _)| own.2 += by);
        self
    }

    pub fn posture(&self, rig: &Rig) -> Posture {
        Posture { joints: rig.skinning(&rig.compose(self.locals.iter().copied())), weights: self.weights.clone() }
    }
}

/// A turn about a point.
pub(super) fn about(pivot: Vec3, turn: Quat) -> Mat4 {
    Mat4::from_rotation_translation(turn, pivot - turn * pivot)
}

impl Rig {
    /// Gives each joint that a pose moves a twin, which skins what was modelled in that pose. Returns each joint's twin,
    /// or the joint itself.
    pub(crate) fn add_joints_bound_in(&mut self, pose: &Pose) -> Result<Vec<u16>, String> {
        let mut twins = Vec::new();
        for (joint, posed) in pose.posture(self).joints.into_iter().enumerate() {
            let ((node, bind), unpose) = (self.joints[joint], posed.inverse());
            let is_moved = unpose.is_finite() && !posed.abs_diff_eq(Mat4::IDENTITY, 1e-3);
            twins.push(if is_moved { self.joints.len() } else { joint } as u16);
            self.joints.extend(is_moved.then_some((node, bind * unpose)));
        }
        self.check_counts().map(|()| twins)
    }
}
