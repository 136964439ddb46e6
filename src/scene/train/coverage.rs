//! Finds skin that has come through the garment. Depth in the body cannot: once a limb is over halfway through, it
//! pushes the cloth on to the wrong side.

use glam::{Vec3, Vec4};

use super::body::SkinPoint;
use super::tensors::Frame;
use crate::mesh::{Mesh, Nearest, Surface};

const MOST_POINTS: usize = 400;
/// Metres. Skin that is farther out pulls no harder, or it would swamp every other loss.
const MOST_DEPTH: f32 = 0.03;

/// The points of the body that the garment covers at rest.
pub(super) struct Coverage {
    points: Vec<SkinPoint>,
    /// Skin that is nearest to one of these particles has left by an opening.
    on_rim: Vec<bool>,
    /// 1 if the garment's faces look away from the body, or -1.
    facing: f32,
}

impl Coverage {
    /// `under` has the vertices of the parts of the body that are under the garment.
    pub fn new(surface: &Surface, on_rim: Vec<bool>, body: &Mesh, under: &[u32]) -> Self {
        let nearest = Nearest::among(&surface.positions, 0..surface.positions.len() as u32);
        let height = |&vertex: &u32| {
            let at = body.positions[vertex as usize];
            let particle = nearest.point(at);
            let normal = surface.normal_at(&surface.positions, particle).unwrap_or_default();
            let height = normal.dot(at - surface.position(particle));
            (!on_rim[particle as usize]).then_some((vertex as usize, height))
        };
        let heights: Vec<_> = under.iter().filter_map(height).collect();
        let facing = -heights.iter().map(|(_, height)| height.signum()).sum::<f32>().signum();
        let covered: Vec<_> = heights.into_iter().filter(|(_, height)| height * facing < 0.0).collect();
        let kept = covered.iter().step_by(1 + covered.len() / MOST_POINTS);
        let normals = body.shading_normals();
        let points = kept.map(|&(vertex, _)| SkinPoint::new(body, &normals, vertex)).collect();
        Self { points, on_rim, facing }
    }

    /// Where such a point is in front of its nearest particle, gives that particle a plane that draws it over the point.
    pub fn draw_over(&self, surface: &Surface, frame: &Frame, particles: &[Vec3], planes: &mut [Vec4]) {
        for (skin, skin_normal) in self.points.iter().map(|point| point.posed(frame)) {
            let distances = particles.iter().map(|particle| particle.distance_squared(skin)).enumerate();
            let Some((nearest, _)) = distances.min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
            let place = particles[nearest];
            let normal = surface.normal_at(particles, nearest as u32).unwrap_or_default() * self.facing;
            let depth = normal.dot(skin - place).min(MOST_DEPTH);
            // Skin that faces the cloth is only beside it, as under a fold that is turned over.
            if depth > 0.0 && skin_normal.dot(normal) > 0.0 && !self.on_rim[nearest] {
                let plane = &mut planes[nearest];
                let agreed = if plane.truncate().dot(normal) > 0.0 { -plane.dot(place.extend(1.0)) } else { 0.0 };
                if depth > agreed {
                    *plane = normal.extend(-normal.dot(place) - depth);
                }
            }
        }
    }
}
