//! Finds the trim that a proxy would let fall.

use std::collections::HashSet;

use super::SceneCloth;
use crate::scene::file::{Data, Node, Parsed};

/// Metres.
const USUAL_MERGE_DISTANCE: f32 = 0.01;

/// `None` for a cloth whose proxy is not a number of vertices.
pub(super) fn merge_distance(cloth: &Node) -> Parsed<Option<f32>> {
    let is_reduced = cloth.get("proxy").is_some_and(|proxy| matches!(proxy.data, Data::Number(_)));
    Ok(cloth.read("merge_distance", Node::number)?.or(is_reduced.then_some(USUAL_MERGE_DISTANCE)))
}

impl SceneCloth {
    /// Refuses a piece that nothing holds, in a cloth that has pins and a proxy. Threads hold its `attached` vertices.
    pub(crate) fn check_trims(&self, node: &Node, attached: impl Iterator<Item = u32>) -> Parsed<()> {
        let (geometry, anchors, file) = (&self.shape.geometry, &self.shape.anchors, &self.file);
        let is_pinned = !anchors.pinned_particles.is_empty() || !self.pin_sets.is_empty();
        let Some(distance) = merge_distance(node)?.filter(|_| is_pinned && !anchors.limits_motion) else {
            return Ok(());
        };
        let piece_of = |vertex: u32| geometry.surface.piece_of[geometry.particle_of[vertex as usize] as usize];
        let holding = self.pin_sets.iter().flat_map(|set| set.vertices.iter().copied()).chain(attached).map(piece_of);
        let pinned = anchors.pinned_particles.iter().map(|&pin| geometry.surface.piece_of[pin as usize]);
        let held: HashSet<u32> = pinned.chain(holding).collect();
        let Some(face) = file.mesh.faces.iter().position(|face| !held.contains(&piece_of(face.corners()[0]))) else {
            return Ok(());
        };
        // Of its names, the one that takes in the least.
        let groups = file.groups.iter().chain(&file.parents).filter(|group| group.faces.contains(&face));
        let name =
            groups.min_by_key(|group| group.faces.len()).map_or(String::new(), |group| format!(" `{}`", group.name));
        Err(node.require("proxy")?.error(format!(
            "the piece{name} of {} at vertex {} has no pin, and the `merge_distance` of {distance} m does not join \
             it to a piece that has, so it would fall; raise that, or pin it",
            self.name,
            file.original(file.mesh.faces[face].corners()[0])
        )))
    }
}
