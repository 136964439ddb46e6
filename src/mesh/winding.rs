//! Winds the faces of each piece one way, so that nothing that uses a normal depends on how they were modelled.

use std::borrow::Cow;

use glam::Vec3;

use super::buckets::Buckets;
use super::surface::{Edge, Surface};
use super::{Face, Mesh};

/// For each face, whether it must turn to agree with the greater part of the area that it is joined to. Edges of more
/// than two faces join nothing.
pub(super) fn against_their_piece(faces: &[Face], edges: &[Edge], positions: &[Vec3]) -> Vec<bool> {
    let runs_up = |face: u32, ends: [u32; 2]| faces[face as usize].wedges().any(|[from, to, _]| [from, to] == ends);
    let disagree = |edge: &Edge| runs_up(edge.faces[0], edge.ends) == runs_up(edge.faces[1], edge.ends);
    let (joins, mut turns) = (|| edges.iter().filter(|edge| edge.face_count == 2), vec![false; faces.len()]);
    if !joins().any(disagree) {
        return turns;
    }
    let neighbours = Buckets::new(faces.len(), || {
        joins().flat_map(|edge| [0, 1].map(|side| (edge.faces[side], (edge.faces[1 - side], disagree(edge)))))
    });
    let mut is_reached = vec![false; faces.len()];
    for seed in 0..faces.len() {
        if std::mem::replace(&mut is_reached[seed], true) {
            continue;
        }
        let (mut piece, mut next, mut areas) = (vec![seed], 0, [0.0; 2]);
        while let Some(&face) = piece.get(next) {
            areas[usize::from(turns[face])] += f64::from(faces[face].area(positions));
            for &(other, disagrees) in neighbours.get(face as u32) {
                if !std::mem::replace(&mut is_reached[other as usize], true) {
                    turns[other as usize] = turns[face] != disagrees;
                    piece.push(other as usize);
                }
            }
            next += 1;
        }
        piece.into_iter().for_each(|face| turns[face] ^= areas[1] > areas[0]);
    }
    turns
}

impl Surface {
    /// Whether its faces mostly look at a point.
    #[cfg(feature = "scene")]
    pub fn faces_towards(&self, point: Vec3) -> bool {
        let volume = |own: [u32; 3]| super::doubled_area(own, &self.positions).dot(point - self.position(own[0]));
        self.triangles().into_iter().map(volume).sum::<f32>() > 0.0
    }

    /// The mesh that this was welded from, with its faces wound as these are. Authored normals followed the old winding,
    /// so they go.
    pub fn wound_alike<'a>(&self, mesh: &'a Mesh) -> Cow<'a, Mesh> {
        if self.flipped.is_empty() {
            return Cow::Borrowed(mesh);
        }
        let mut mesh = Mesh { normals: Vec::new(), tangents: Vec::new(), ..mesh.clone() };
        self.flipped.iter().for_each(|&face| mesh.faces[face as usize].flip());
        Cow::Owned(mesh)
    }
}

impl Mesh {
    /// For a body, whose skin is one however its file divides it. The mesh must have passed its checks.
    pub(crate) fn wound_alike(&self) -> Cow<'_, Self> {
        Surface::weld_across_objects(self).wound_alike(self)
    }
}
