//! Brings cloth out of a body that grows inside it, and down on to what holds it. Each push is spread over the cloth
//! round it, so folds and cut stay as they were.

use glam::Vec3;

use super::field::Field;
use crate::mesh::{Nearest, Surface};

/// Metres over which a push dies away.
const SPREAD: f32 = 0.1;
/// Sweeps: while the body grows, once it has, and with pushes alone at the end.
const GROWING: u32 = 80;
const SETTLING: u32 = 60;
const PUSHING: u32 = 12;
/// Metres at once. Where two parts of the body meet, the way out of one leads into the other.
const LONGEST_MOVE: f32 = 0.01;
/// Metres. The middle of a longer edge is pushed out too.
const LONG_EDGE: f32 = 0.012;
/// Of the gap. Points between the particles keep this much.
const INNER_GAP: f32 = 0.7;
/// Cloth that passes through a layer gets this many metres more room there, up to so many times.
const MORE_ROOM: f32 = 0.002;
const UNTANGLING: u32 = 20;

/// A particle that is drawn to the skin.
#[derive(Clone, Copy)]
pub(super) struct Drawn {
    pub particle: u32,
    /// 1 on each axis that it may move along to get there.
    pub axes: Vec3,
    /// Metres beyond its gap at which it stops.
    pub room: f32,
}

pub(super) struct Relaxation<'a> {
    surface: &'a Surface,
    graded: Vec<Vec3>,
    pub positions: Vec<Vec3>,
    /// To keep from the body, for each particle.
    gaps: Vec<f32>,
    drawn: Vec<Drawn>,
    /// Edges that are shorter count as this long.
    shortest: f32,
}

impl<'a> Relaxation<'a> {
    pub fn new(surface: &'a Surface, graded: Vec<Vec3>, drawn: Vec<Drawn>, gap: f32) -> Self {
        let lengths =
            surface.edges.iter().map(|edge| graded[edge.ends[0] as usize].distance(graded[edge.ends[1] as usize]));
        let shortest = (0.6 * lengths.sum::<f32>() / surface.edges.len() as f32).max(1e-5);
        Self { surface, positions: graded.clone(), gaps: vec![gap; graded.len()], graded, drawn, shortest }
    }

    fn spread_pushes(&mut self) {
        for own in 0..self.graded.len() {
            let (mut sum, mut total) = (Vec3::ZERO, 8.0 / (SPREAD * SPREAD));
            for other in self.surface.rings.get(own as u32).iter().flatten().map(|&other| other as usize) {
                let weight = self.graded[own].distance(self.graded[other]).max(self.shortest).powi(-2);
                (sum, total) = (sum + (self.positions[other] - self.graded[other]) * weight, total + weight);
            }
            self.positions[own] = self.graded[own] + sum / total;
        }
    }

    fn draw_in(&mut self, field: &mut Field) {
        for &Drawn { particle: own, axes, room } in &self.drawn {
            let at = &mut self.positions[own as usize];
            let (distance, outward) = field.at(*at);
            *at -= outward * axes * (distance - self.gaps[own as usize] - room).clamp(0.0, LONGEST_MOVE);
        }
    }

    /// Out of the body, made thinner by `shrinking`.
    fn push_out(&mut self, field: &mut Field, shrinking: f32) {
        let particles: Vec<u32> = (0..self.graded.len() as u32).collect();
        let long = self.surface.edges.iter().filter(|edge| self.surface.distance(edge.ends) > LONG_EDGE);
        let inner = self.surface.faces.iter().map(|face| face.corners()).chain(long.map(|edge| &edge.ends[..]));
        for corners in inner.chain(particles.chunks(1)) {
            let sum: glam::Vec4 =
                corners.iter().map(|&own| self.positions[own as usize].extend(self.gaps[own as usize])).sum();
            let centre = sum / corners.len() as f32;
            let (distance, outward) = field.at(centre.truncate());
            let depth = centre.w * if corners.len() > 1 { INNER_GAP } else { 1.0 } - shrinking - distance;
            if depth > 0.0 {
                corners.iter().for_each(|&own| self.positions[own as usize] += outward * depth.min(LONGEST_MOVE));
            }
        }
    }

    fn settle(&mut self, field: &mut Field, sweeps: u32) {
        for _ in 0..sweeps {
            self.spread_pushes();
            self.draw_in(field);
            self.push_out(field, 0.0);
        }
        (0..PUSHING).for_each(|_| self.push_out(field, 0.0));
    }

    pub fn grow_body(&mut self, field: &mut Field) {
        let deepest = self.graded.iter().zip(&self.gaps).map(|(&at, gap)| gap - field.at(at).0).fold(0.0, f32::max);
        for sweep in 0..GROWING {
            self.spread_pushes();
            self.push_out(field, deepest * (1.0 - sweep as f32 / GROWING as f32));
        }
        self.settle(field, SETTLING);
    }

    /// The grid misses folds that are finer than it, so this finds where cloth still crosses the layers under it.
    pub fn clear_layers(&mut self, field: &mut Field, positions: &[Vec3], layers: &[[u32; 3]]) {
        let under = Nearest::new(positions, layers.to_vec());
        for _ in 0..UNTANGLING {
            let (own, mut tangled) = (Nearest::new(&self.positions, self.surface.triangles()), Vec::new());
            let crosses = |ends: &[u32; 2]| under.piercings(ends.map(|end| self.positions[end as usize])) > 0;
            tangled.extend(self.surface.edges.iter().map(|edge| edge.ends).filter(crosses).flatten());
            let sides = layers
                .iter()
                .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]].map(|ends| ends.map(|end| positions[end as usize])));
            let through = sides.filter(|&ends| own.piercings(ends) > 0);
            tangled.extend(through.flat_map(|[from, to]| own.sample(from.midpoint(to), Vec3::ZERO).vertices));
            tangled.sort_unstable();
            tangled.dedup();
            if tangled.is_empty() {
                return;
            }
            tangled.into_iter().for_each(|own| self.gaps[own as usize] += MORE_ROOM);
            self.settle(field, SETTLING / 10);
        }
    }
}
