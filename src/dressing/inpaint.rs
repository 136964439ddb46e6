//! Fills in values over a surface from those that are known, as smoothly as can be. Harmonic values stay between the
//! known ones, and do not depend on the mesh's units.

use crate::mesh::{Buckets, Surface};

/// Of a cotangent. Obtuse triangles would have negative ones, and slivers huge ones.
const COTANGENTS: [f32; 2] = [0.02, 20.0];
/// Of the residual at the start.
const TOLERANCE: f32 = 1e-3;
const MOST_ITERATIONS: usize = 600;
/// Known values may jump from one particle to the next, as between two legs. So they are then smoothed this often, by
/// this share, wherever they are this far from their neighbours' mean.
const SMOOTHING_ROUNDS: usize = 10;
const SMOOTHING: f32 = 0.3;
const JUMP: f32 = 0.04;

pub(super) struct Inpainting<'a> {
    /// Each particle's neighbours, with their weights in the Laplacian; and the sum of those.
    neighbours: Buckets<(u32, f32)>,
    totals: Vec<f32>,
    is_known: &'a [bool],
}

impl<'a> Inpainting<'a> {
    /// Each piece needs a particle that is known.
    pub fn new(surface: &Surface, is_known: &'a [bool]) -> Self {
        let sides = |[a, b, c]: [u32; 3]| {
            [[a, b, c], [b, c, a], [c, a, b]].into_iter().flat_map(|[apex, from, to]| {
                let [first, second] = [from, to].map(|end| surface.position(end) - surface.position(apex));
                let cotangent = first.dot(second) / first.cross(second).length().max(f32::MIN_POSITIVE);
                let weight = cotangent.clamp(COTANGENTS[0], COTANGENTS[1]);
                [(from, (to, weight)), (to, (from, weight))]
            })
        };
        let neighbours = Buckets::new(is_known.len(), || surface.triangles().into_iter().flat_map(sides));
        let totals =
            (0..is_known.len() as u32).map(|own| neighbours.get(own).iter().map(|side| side.1).sum()).collect();
        Self { neighbours, totals, is_known }
    }

    /// How far a particle's value is above the mean of its neighbours', times their total weight.
    fn laplacian(&self, values: &[f32], particle: usize) -> f32 {
        let sides = self.neighbours.get(particle as u32).iter();
        sides.map(|&(other, weight)| weight * (values[particle] - values[other as usize])).sum()
    }

    /// Replaces the values that are not known, by conjugate gradients with the diagonal as the preconditioner.
    pub fn fill(&self, mut values: Vec<f32>) -> Vec<f32> {
        let unknown: Vec<usize> = (0..values.len()).filter(|&own| !self.is_known[own]).collect();
        let mut residuals: Vec<f32> = unknown.iter().map(|&own| -self.laplacian(&values, own)).collect();
        let (mut direction, mut last, mut first) = (vec![0.0; values.len()], f32::INFINITY, None);
        for _ in 0..MOST_ITERATIONS {
            let scaled = || unknown.iter().zip(&residuals).map(|(&own, residual)| (own, residual / self.totals[own]));
            let error: f32 = scaled().zip(&residuals).map(|((_, scaled), residual)| scaled * residual).sum();
            if error <= TOLERANCE * TOLERANCE * *first.get_or_insert(error) + 1e-12 {
                break;
            }
            scaled().for_each(|(own, scaled)| direction[own] = scaled + direction[own] * error / last);
            let pushes: Vec<f32> = unknown.iter().map(|&own| self.laplacian(&direction, own)).collect();
            let stride = error / unknown.iter().zip(&pushes).map(|(&own, push)| direction[own] * push).sum::<f32>();
            for ((&own, residual), push) in unknown.iter().zip(&mut residuals).zip(pushes) {
                (values[own], *residual) = (values[own] + stride * direction[own], *residual - stride * push);
            }
            last = error;
        }
        for _ in 0..SMOOTHING_ROUNDS {
            let excess = |own: usize| self.laplacian(&values, own) / self.totals[own].max(f32::MIN_POSITIVE);
            let smoothed = |own: usize| match excess(own) {
                excess if self.is_known[own] && excess.abs() < JUMP => values[own],
                excess => values[own] - SMOOTHING * excess,
            };
            values = (0..values.len()).map(smoothed).collect();
        }
        values
    }
}
