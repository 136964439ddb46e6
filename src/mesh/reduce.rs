//! Reduces a surface by collapsing its shortest edges. Only joined particles ever merge, so layers stay apart.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use super::nearest::{Sample, closest_weights};
use super::surface::Surface;
use super::{Face, Mesh, doubled_area};

/// A boundary that turns by more than about 40° is a corner, and stays.
const CORNER_COSINE: f32 = 0.75;
/// A collapse may not make a triangle worse than this; an equilateral one scores 1.
const MIN_QUALITY: f32 = 0.3;

pub(crate) struct Reduction {
    pub mesh: Mesh,
    /// For each vertex of `mesh`, the particle of the surface that it was.
    pub kept: Vec<u32>,
    /// For each particle of the surface, its place on `mesh`.
    pub places: Vec<Sample>,
}

struct Collapser<'a> {
    positions: &'a [Vec3],
    pinned: &'a [bool],
    triangles: Vec<[u32; 3]>,
    /// The live triangles at each particle.
    fans: Vec<Vec<u32>>,
    /// What each particle was merged into; itself while it lives.
    heirs: Vec<u32>,
}

pub(crate) fn reduce(surface: &Surface, pinned: &[bool], target: usize) -> Reduction {
    let (count, triangles) = (surface.positions.len(), surface.triangles());
    let mut fans = vec![Vec::new(); count];
    for (triangle, index) in triangles.iter().zip(0..) {
        triangle.iter().for_each(|&corner| fans[corner as usize].push(index));
    }
    let heirs = (0..count as u32).collect();
    let mut collapser = Collapser { positions: &surface.positions, pinned, triangles, fans, heirs };
    let entry = |a: u32, b: u32| Reverse((surface.distance([a, b]).to_bits(), a.min(b), a.max(b)));
    let sides = collapser.triangles.iter().flat_map(|&[a, b, c]| [entry(a, b), entry(b, c), entry(c, a)]);
    let mut queue: BinaryHeap<_> = sides.collect();
    let (mut left, mut last) = (count, None);
    while let Some(next @ Reverse((_, a, b))) = queue.pop().filter(|_| left > target) {
        if last.replace(next) == Some(next) {
            continue;
        }
        let options =
            [(a, b), (b, a)].into_iter().filter_map(|(gone, heir)| Some((collapser.score(gone, heir)?, gone, heir)));
        if let Some((_, gone, heir)) = options.max_by(|x, y| x.0.total_cmp(&y.0)) {
            collapser.collapse(gone, heir);
            queue.extend(collapser.neighbours(heir).into_iter().map(|(other, _)| entry(heir, other)));
            left -= 1;
        }
    }
    collapser.finish()
}

impl Collapser<'_> {
    fn fan(&self, particle: u32) -> impl Iterator<Item = [u32; 3]> + '_ {
        self.fans[particle as usize].iter().map(|&index| self.triangles[index as usize])
    }

    /// Each neighbour, with the number of triangles on the edge to it.
    fn neighbours(&self, particle: u32) -> Vec<(u32, usize)> {
        let mut others: Vec<u32> = self.fan(particle).flatten().filter(|&other| other != particle).collect();
        others.sort_unstable();
        others.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect()
    }

    fn quality(&self, triangle: [u32; 3]) -> f32 {
        let [a, b, c] = triangle.map(|corner| self.positions[corner as usize]);
        let squares = a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a);
        12f32.sqrt() * doubled_area(triangle, self.positions).length() / squares
    }

    /// The worst triangle that merging `gone` into `heir` would leave, if that is allowed.
    fn score(&self, gone: u32, heir: u32) -> Option<f32> {
        if self.fans[heir as usize].is_empty() || self.pinned[gone as usize] && !self.pinned[heir as usize] {
            return None;
        }
        let around = self.neighbours(gone);
        let shared = around.iter().find(|(other, _)| *other == heir)?.1;
        let common = self.neighbours(heir).iter().filter(|(other, _)| around.iter().any(|own| own.0 == *other)).count();
        if common != shared || self.fans[gone as usize].len() == shared || around.iter().any(|own| own.1 > 2) {
            return None;
        }
        let edge_between =
            |other: u32| (self.positions[other as usize] - self.positions[gone as usize]).normalize_or_zero();
        let border: Vec<Vec3> = around.iter().filter(|own| own.1 == 1).map(|own| edge_between(own.0)).collect();
        if !border.is_empty() && (shared != 1 || border.len() != 2 || -border[0].dot(border[1]) < CORNER_COSINE) {
            return None;
        }
        let mut worst = 1.0f32;
        for before in self.fan(gone).filter(|triangle| !triangle.contains(&heir)) {
            let after = before.map(|corner| if corner == gone { heir } else { corner });
            let [old, new] = [before, after].map(|triangle| doubled_area(triangle, self.positions).normalize_or_zero());
            if old != Vec3::ZERO && old.dot(new) < 0.5 || self.quality(after) < MIN_QUALITY.min(self.quality(before)) {
                return None;
            }
            worst = worst.min(self.quality(after));
        }
        Some(worst)
    }

    fn collapse(&mut self, gone: u32, heir: u32) {
        for index in std::mem::take(&mut self.fans[gone as usize]) {
            let triangle = &mut self.triangles[index as usize];
            if triangle.contains(&heir) {
                triangle.iter().for_each(|&corner| self.fans[corner as usize].retain(|&other| other != index));
            } else {
                *triangle = triangle.map(|corner| if corner == gone { heir } else { corner });
                self.fans[heir as usize].push(index);
            }
        }
        self.heirs[gone as usize] = heir;
    }

    /// The closest point among the triangles within two rings of the particle's heir.
    fn place(&self, particle: u32) -> Sample {
        let mut heir = particle;
        while self.heirs[heir as usize] != heir {
            heir = self.heirs[heir as usize];
        }
        if heir == particle {
            return Sample::at_vertex(particle);
        }
        let point = self.positions[particle as usize];
        let on_triangle = |vertices: [u32; 3]| {
            let weights = closest_weights(vertices.map(|corner| self.positions[corner as usize]), point);
            let sample = Sample { vertices, weights };
            (sample.point(self.positions).distance_squared(point), sample)
        };
        let candidates = self.neighbours(heir).into_iter().flat_map(|(other, _)| self.fan(other)).map(on_triangle);
        candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Sample::at_vertex(heir), |best| best.1)
    }

    fn finish(self) -> Reduction {
        let all = 0..self.heirs.len() as u32;
        let kept: Vec<u32> = all.clone().filter(|&particle| self.heirs[particle as usize] == particle).collect();
        let mut number = vec![0; self.heirs.len()];
        kept.iter().zip(0..).for_each(|(&particle, index)| number[particle as usize] = index);
        let renumber = |triangle: [u32; 3]| triangle.map(|corner| number[corner as usize]);
        let live = kept.iter().flat_map(|&particle| self.fan(particle).filter(move |triangle| triangle[0] == particle));
        let positions = kept.iter().map(|&particle| self.positions[particle as usize]).collect();
        let mesh = Mesh::new(positions, live.map(renumber).map(Face::Triangle).collect());
        let places = all.map(|at| self.place(at)).map(|place| Sample { vertices: renumber(place.vertices), ..place });
        Reduction { mesh, places: places.collect(), kept }
    }
}
