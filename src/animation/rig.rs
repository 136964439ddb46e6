//! Skeletons and their clips.

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, Vec4};

use crate::desc::Joint;

/// A node's scale, rotation and translation.
pub(super) type Local = (Vec3, Quat, Vec3);

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: String,
    /// Whether its file gave it that name. An optimiser may move a named node's mesh to a child that has none.
    pub is_named: bool,
    /// Always an earlier node.
    pub parent: Option<usize>,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Node {
    pub fn new(name: &str, parent: Option<usize>, translation: Vec3) -> Self {
        Self { name: name.into(), is_named: true, parent, translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    /// Of a morph target, in `x`.
    Weight,
}

/// A morph target of one mesh. Those of several meshes may share a name.
#[derive(Clone, Debug)]
pub(crate) struct Morph {
    pub name: String,
    /// The weight that the mesh is stored with.
    pub rest: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Three values a key: the tangent in, the value, the tangent out.
    Cubic,
}

#[derive(Clone, Debug)]
pub(crate) struct Channel {
    /// Or the morph target.
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Seconds, rising, at least one.
    pub times: Vec<f32>,
    pub values: Vec<Vec4>,
}

impl Channel {
    /// Keys `interval` seconds apart.
    pub fn sampled(node: usize, property: Property, interval: f32, values: Vec<Vec4>) -> Self {
        let times = (0..values.len()).map(|key| key as f32 * interval).collect();
        Self { node, property, interpolation: Interpolation::Linear, times, values }
    }

    pub fn sample(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let (from, to) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        let values = &self.values;
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => values[from],
            (Interpolation::Linear, Property::Rotation) => {
                rotation_of(values[from]).slerp(rotation_of(values[to]), t).into()
            }
            (Interpolation::Linear, _) => values[from].lerp(values[to], t),
            (Interpolation::Cubic, _) => {
                let tangents = (values[3 * from + 2] * (t - 1.0) + values[3 * to] * t) * t * (t - 1.0) * span;
                values[3 * from + 1].lerp(values[3 * to + 1], t * t * (3.0 - 2.0 * t)) + tangents
            }
        }
    }
}

fn rotation_of(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

#[derive(Clone, Debug)]
pub(crate) struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
}

impl Clip {
    /// Seconds.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }
}

/// A tree of nodes, the joints among them that move a mesh, and clips that animate them.
#[derive(Clone, Debug, Default)]
pub struct Rig {
    pub(crate) nodes: Vec<Node>,
    /// Each joint's node, and the matrix from the mesh at rest to that node's space.
    pub(crate) joints: Vec<(usize, Mat4)>,
    pub(crate) morphs: Vec<Morph>,
    pub(crate) clips: Vec<Arc<Clip>>,
    /// A VRM's nodes by their standard names, and whether it faces −Z.
    pub(crate) humanoid: Vec<(String, usize)>,
    pub(crate) faces_back: bool,
    pub(crate) warnings: Vec<String>,
}

impl Rig {
    /// What was odd in a BVH file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The name of each joint, in the order of the matrices.
    pub fn joint_names(&self) -> Vec<&str> {
        self.joints.iter().map(|(node, _)| self.nodes[*node].name.as_str()).collect()
    }

    /// Each clip's name and length in seconds.
    pub fn clips(&self) -> Vec<(&str, f32)> {
        self.clips.iter().map(|clip| (clip.name.as_str(), clip.duration())).collect()
    }

    /// The joint matrices for [`Solver::set_joints`](crate::Solver::set_joints), `time` seconds into a clip. Time is
    /// clamped to the clip; with no such clip, the nodes stand as the file has them.
    pub fn pose(&self, clip: Option<usize>, time: f32) -> Vec<Mat4> {
        self.skinning(&self.globals(clip, time))
    }

    /// The name of each morph target, in the order of the weights. Those of several meshes may share one.
    pub fn morph_names(&self) -> Vec<&str> {
        self.morphs.iter().map(|morph| morph.name.as_str()).collect()
    }

    /// The weights for [`Solver::set_morph_weights`](crate::Solver::set_morph_weights), as [`pose`](Self::pose) gives
    /// the joints. The mesh already has the file's own weights, so these are less those.
    pub fn morph_weights(&self, clip: Option<usize>, time: f32) -> Vec<f32> {
        let mut weights = vec![0.0; self.morphs.len()];
        for channel in self.channels(clip).iter().filter(|own| own.property == Property::Weight) {
            weights[channel.node] = channel.sample(time).x - self.morphs[channel.node].rest;
        }
        weights
    }

    pub(super) fn channels(&self, clip: Option<usize>) -> &[Channel] {
        clip.and_then(|clip| self.clips.get(clip)).map_or(&[], |clip| &clip.channels)
    }

    /// With each node only `amount` of the way from its rest to the clip. `gains` has a factor for each node's turn.
    /// It leaves translations alone, since those carry the clip's travel.
    #[cfg(feature = "train")]
    pub(crate) fn partial_pose(&self, clip: Option<usize>, time: f32, amount: f32, gains: &[f32]) -> Vec<Mat4> {
        let locals = self.nodes.iter().zip(self.locals(clip, time)).zip(gains);
        let partial = locals.map(|((node, (scale, rotation, translation)), gain)| {
            (scale, node.rotation.slerp(rotation, amount * gain), node.translation.lerp(translation, amount))
        });
        self.skinning(&self.compose(partial))
    }

    /// For each joint, the name of the node that it is, or is an unnamed part of.
    #[cfg(feature = "scene")]
    pub(crate) fn owner_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = Vec::new();
        for node in &self.nodes {
            names.push(node.parent.filter(|_| !node.is_named).map_or(&node.name, |parent| names[parent]));
        }
        self.joints.iter().map(|(node, _)| names[*node]).collect()
    }

    /// Each node's first joint. Skins may share a node.
    pub(crate) fn first_joints(&self) -> Vec<Option<u16>> {
        let mut firsts = vec![None; self.nodes.len()];
        self.joints.iter().zip(0..=u16::MAX).for_each(|((node, _), joint)| _ = firsts[*node].get_or_insert(joint));
        firsts
    }

    /// Each joint's parent and origin, for [`Bones::joints`](crate::Bones::joints).
    pub fn joints_at_rest(&self) -> Vec<Joint> {
        let (firsts, mut above) = (self.first_joints(), Vec::<Option<u16>>::new());
        self.nodes.iter().for_each(|node| above.push(node.parent.and_then(|parent| firsts[parent].or(above[parent]))));
        let joint = |(&(node, _), joint): (&(usize, Mat4), u16)| {
            // A node's later joints follow its first.
            let first = firsts[node].unwrap_or(joint);
            let origin = self.joints[usize::from(first)].1.inverse().w_axis.truncate();
            Joint::new(
                if first == joint { above[node] } else { Some(first) },
                if origin.is_finite() { origin } else { Vec3::ZERO },
            )
        };
        self.joints.iter().zip(0..=u16::MAX).map(joint).collect()
    }

    /// Adds a joint for each node that has none, and returns each node's.
    pub(crate) fn joint_for_each_node(&mut self) -> Result<Vec<u16>, String> {
        let (firsts, globals) = (self.first_joints(), self.globals(None, 0.0));
        for node in (0..firsts.len()).filter(|&node| firsts[node].is_none()) {
            self.joints.push((node, Some(globals[node].inverse()).filter(Mat4::is_finite).unwrap_or(Mat4::IDENTITY)));
        }
        self.check_counts().map(|()| self.first_joints().into_iter().flatten().collect())
    }

    pub(crate) fn check_counts(&self) -> Result<(), String> {
        if self.morphs.len() > 1 << 16 {
            return Err("passes the limit of 65536 morph targets; remove some".into());
        }
        if self.joints.len() > 1 << 16 {
            return Err("passes the limit of 65536 joints and nodes; remove those that move nothing".into());
        }
        Ok(())
    }

    /// Each node's matrix.
    pub(crate) fn globals(&self, clip: Option<usize>, time: f32) -> Vec<Mat4> {
        self.compose(self.locals(clip, time).into_iter())
    }

    pub(super) fn skinning(&self, globals: &[Mat4]) -> Vec<Mat4> {
        self.joints.iter().map(|(node, bind)| globals[*node] * *bind).collect()
    }

    pub(super) fn locals(&self, clip: Option<usize>, time: f32) -> Vec<Local> {
        let mut locals: Vec<_> = self.nodes.iter().map(|node| (node.scale, node.rotation, node.translation)).collect();
        for channel in self.channels(clip) {
            match channel.property {
                Property::Scale => locals[channel.node].0 = channel.sample(time).truncate(),
                Property::Rotation => locals[channel.node].1 = rotation_of(channel.sample(time)),
                Property::Translation => locals[channel.node].2 = channel.sample(time).truncate(),
                Property::Weight => {}
            }
        }
        locals
    }

    pub(super) fn compose(&self, locals: impl Iterator<Item = Local>) -> Vec<Mat4> {
        let mut globals: Vec<Mat4> = Vec::with_capacity(self.nodes.len());
        for (node, (scale, rotation, translation)) in self.nodes.iter().zip(locals) {
            let local = Mat4::from_scale_rotation_translation(scale, rotation, translation);
            globals.push(node.parent.map_or(local, |parent| globals[parent] * local));
        }
        globals
    }
}
