//! Finds the distance links of a surface. A link's stiffness is the fabric's times the link's own factor.

use super::constraint::Constraint;
use crate::mesh::{Buckets, Face, Surface};

/// In the order of solving: stretch comes last, because the last family is the one that holds best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Family {
    #[default]
    Bend,
    Shear,
    Stretch,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Link {
    pub ends: [u32; 2],
    /// Metres.
    pub rest_length: f32,
    /// The factor is 2^((code − 128) / 24), so that it fits beside the ends in one word.
    pub code: u8,
    pub family: Family,
}

impl Link {
    pub fn factor(&self) -> f32 {
        ((f32::from(self.code) - 128.0) / 24.0).exp2()
    }
}

impl Constraint for Link {
    fn particles(&self) -> &[u32] {
        &self.ends
    }

    fn family(&self) -> u32 {
        self.family as u32
    }

    fn pack_local(&self, local: impl Fn(u32) -> u32) -> [u32; 2] {
        [local(self.ends[0]) | local(self.ends[1]) << 12 | u32::from(self.code) << 24, self.rest_length.to_bits()]
    }

    fn pack_global(&self) -> [[u32; 2]; 2] {
        [self.ends, [u32::from(self.code), self.rest_length.to_bits()]]
    }
}

/// Family by family, each sorted by its ends, which colours a grid with four colours a family.
pub(crate) fn find_links(surface: &Surface) -> Vec<Link> {
    let areas: Vec<f32> = surface.faces.iter().map(|face| face.area(&surface.positions)).collect();
    let link = |family: Family, [a, b]: [u32; 2], area: f32| {
        let rest_length = surface.distance([a, b]);
        let factor = area / (rest_length * rest_length);
        let code = (factor.log2() * 24.0 + 128.0).round() as u8;
        Link { ends: [a.min(b), a.max(b)], rest_length, code, family }
    };
    // A square lattice of links of stiffness k has the sheet stiffness k; an equilateral one has 2k/√3.
    let share = |face: u32| areas[face as usize] / (surface.faces[face as usize].corners().len() - 2) as f32;
    let (mut bend, mut shear, mut stretch) = (Vec::new(), Vec::new(), Vec::new());
    for edge in &surface.edges {
        let [first, second] = edge.faces;
        let area = share(first) + if edge.face_count > 1 { share(second) } else { 0.0 };
        stretch.push(link(Family::Stretch, edge.ends, area));
        if edge.face_count == 2 {
            let [near, far] = edge.faces.map(|face| wings(&surface.faces[face as usize], edge.ends));
            let spans = (0..2).map(|end| [near[end], far[end]]).filter(|span| span[0] != span[1]);
            // A link across two squares spans four times the area of one.
            bend.extend(spans.map(|span| link(Family::Bend, span, 4.0 * area)));
        }
    }
    for (face, area) in surface.faces.iter().zip(&areas) {
        if let Face::Quad([a, b, c, d]) = *face {
            shear.extend([[a, c], [b, d]].map(|ends| link(Family::Shear, ends, 2.0 * area)));
        }
    }
    let mut links = Vec::with_capacity(bend.len() + shear.len() + stretch.len());
    for family in [bend, shear] {
        let by_first_end = || family.iter().map(|link| (link.ends[0], *link));
        let mut sorted = Buckets::new(surface.positions.len(), by_first_end).into_values();
        sorted.chunk_by_mut(|a, b| a.ends[0] == b.ends[0]).for_each(|run| run.sort_by_key(|link| link.ends[1]));
        sorted.dedup_by_key(|link| link.ends);
        links.append(&mut sorted);
    }
    links.append(&mut stretch);
    links
}

/// The corner of `face` next to each end of the edge, away from the edge.
pub(super) fn wings(face: &Face, ends: [u32; 2]) -> [u32; 2] {
    let mut wings = ends;
    for [corner, next, previous] in face.wedges() {
        if let Some(end) = ends.iter().position(|&end| end == corner) {
            wings[end] = if next == ends[1 - end] { previous } else { next };
        }
    }
    wings
}
