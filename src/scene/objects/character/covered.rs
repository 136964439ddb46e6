//! Finds the skin that tight garments always cover.

use glam::Vec3;

use crate::cook::ClothShape;
use crate::mesh::{Geodesics, Mesh, Nearest, Sample, Surface, Winding};

/// Metres. Cloth is tight where it is this near to the skin, and may move no farther than this.
const WIDEST_GAP: f32 = 0.05;
const LOOSEST: f32 = 0.1;
/// Metres of skin that are kept behind an opening, for whoever looks in.
const MARGIN: f32 = 0.02;

fn between(values: &[f32], sample: Sample) -> f32 {
    sample.parts().map(|(corner, share)| values[corner] * share).sum()
}

/// For each particle of the surface, how far it may move from the skin's pose, m.
fn freedom(shape: &ClothShape, surface: &Surface) -> Vec<f32> {
    let limit = |&vertex: &u32| shape.maps().max_distance.get(vertex as usize).copied().unwrap_or(f32::INFINITY);
    let mut freedom: Vec<f32> = surface.vertex_of.iter().map(limit).collect();
    shape.pins().iter().for_each(|&pin| freedom[surface.particle_of[pin as usize] as usize] = 0.0);
    freedom
}

/// Marks the vertices of a body that a garment lies over, and cannot slide off. Both are in one pose.
pub(super) fn mark_covered(body: &Mesh, shape: &ClothShape, scale: f32, covered: &mut [bool]) {
    let surface = Surface::weld(shape.mesh());
    let (tree, freedom) = (Nearest::new(&surface.positions, surface.triangles()), freedom(shape, &surface));
    let reaches = Geodesics::new(&surface).from(surface.rim());
    let to_rim: Vec<f32> = reaches.iter().map(|reach| reach.map_or(f32::INFINITY, |own| own.1 * scale)).collect();
    let winding = Winding::new(&tree);
    for (covered, &at) in covered.iter_mut().zip(&body.positions) {
        let nearest = tree.sample(at, Vec3::ZERO);
        let (offset, freedom) = ((nearest.point(&surface.positions) - at) * scale, between(&freedom, nearest));
        *covered |= offset.length() < WIDEST_GAP
            && freedom <= LOOSEST
            && between(&to_rim, nearest) > freedom + MARGIN
            // An arm may be near a shirt too, but outside it.
            && winding.at(at).abs() > 0.5;
    }
}
