//! Which of a glTF's nodes are shown, and where they rest.

use std::collections::HashSet;

use glam::{Mat4, Vec3};

use crate::animation::{Property, Rig};

/// A node is flat along an axis that it scales by less than this.
const LEAST_SCALE: f32 = 1e-10;

/// For each node of the rig, whether it is in the file's `scene`, or else its first. With no scenes, all are.
pub(super) fn shown(document: &gltf::Document, rig: &Rig, order: &[usize]) -> Vec<bool> {
    let Some(scene) = document.default_scene().or(document.scenes().next()) else { return vec![true; order.len()] };
    let mut shown = vec![false; order.len()];
    scene.nodes().for_each(|root| shown[order[root.index()]] = true);
    rig.nodes.iter().enumerate().for_each(|(index, node)| shown[index] |= node.parent.is_some_and(|own| shown[own]));
    shown
}

/// Each node's matrix at rest, with a scale of 0 taken for 1: everywhere, and only where a clip changes it. The first can
/// be inverted, and the second keeps what a clip may grow from nothing.
pub(super) fn unflattened(rig: &Rig) -> [Vec<Mat4>; 2] {
    let channels = rig.clips.iter().flat_map(|clip| &clip.channels);
    let grown: HashSet<usize> = channels.filter(|own| own.property == Property::Scale).map(|own| own.node).collect();
    [true, false].map(|everywhere| {
        let mut rig = rig.clone();
        for (_, node) in rig.nodes.iter_mut().enumerate().filter(|(index, _)| everywhere || grown.contains(index)) {
            node.scale = Vec3::select(node.scale.abs().cmplt(Vec3::splat(LEAST_SCALE)), Vec3::ONE, node.scale);
        }
        rig.globals(None, 0.0)
    })
}
