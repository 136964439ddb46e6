//! Transfers skin weights from a body to a garment.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use crate::error::{Result, invalid};
use crate::mesh::{Influences, Mesh, Nearest, Sample, Surface, doubled_area};

const SMOOTHING_ROUNDS: usize = 4;
/// A limb is beside a garment if its skin on the body's side of the cloth is less than this share of that on the other.
const LEAST_COVERED: f32 = 0.25;
/// Metres. Skin nearer to the garment than this counts about alike; beyond it, by the inverse square.
const NEAR_SKIN: f32 = 0.05;

/// The body's triangles, without the limbs that are only beside the garment, as a hand is beside a skirt.
pub(crate) fn skin_under(garment: &Surface, body: &Mesh) -> Vec<[u32; 3]> {
    let (normals, nearest) = (garment.normals(), Nearest::among(&garment.positions, 0..garment.positions.len() as u32));
    let limb = |corners: &[u32; 3]| body.influences[corners[0] as usize].iter().next().map(|(joint, _)| joint);
    // How much of each limb is in front of the garment's faces, and how much behind.
    let (mut sides, mut triangles) = (BTreeMap::<_, Vec2>::new(), body.triangles());
    for corners in &triangles {
        let centre = corners.iter().map(|&corner| body.positions[corner as usize]).sum::<Vec3>() / 3.0;
        let particle = nearest.point(centre);
        let offset = centre - garment.position(particle);
        let weight = doubled_area(*corners, &body.positions).length() / (offset.length() + NEAR_SKIN).powi(2);
        let front = offset.normalize_or_zero().dot(normals[particle as usize]) * weight;
        *sides.entry(limb(corners)).or_default() += Vec2::new(front, -front).max(Vec2::ZERO);
    }
    // The faces may be wound either way, but most of the body is on their inner side.
    let whole: Vec2 = sides.values().sum();
    let inner = usize::from(whole.y > whole.x);
    let is_beside = |side: Vec2| side[inner] < LEAST_COVERED * side[1 - inner];
    triangles.retain(|corners| !is_beside(sides[&limb(corners)]));
    triangles
}

impl Mesh {
    /// Gives every vertex the weights of the closest point of `body`, smoothed over this mesh so that a skirt is not
    /// torn between two legs. A limb that only hangs beside the garment is passed over. Both meshes must be in the
    /// same pose and space.
    pub fn transfer_weights(&mut self, body: &Mesh) -> Result<()> {
        self.check()?;
        body.check()?;
        if body.influences.is_empty() {
            return Err(invalid("the body", "has no skin weights to transfer; use a skinned mesh"));
        }
        let surface = Surface::weld(self);
        let nearest = Nearest::new(&body.positions, skin_under(&surface, body));
        let copy = |sample: Sample| Influences::blend(&body.influences, sample.parts());
        let mut weights: Vec<_> = surface.positions.iter().map(|&at| copy(nearest.sample(at, Vec3::ZERO))).collect();
        for _ in 0..SMOOTHING_ROUNDS {
            let smooth = |particle: u32| {
                let ring = surface.rings.get(particle);
                let own = (particle as usize, 1.0 + ring.len() as f32);
                Influences::blend(&weights, ring.iter().flatten().map(|&other| (other as usize, 0.5)).chain([own]))
            };
            weights = (0..weights.len() as u32).map(smooth).collect();
        }
        self.influences = surface.particle_of.iter().map(|&particle| weights[particle as usize]).collect();
        Ok(())
    }
}
