//! Transfers skin weights and morph targets from a body to a garment, by inpainting (Abdrashitov et al. 2023).

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use super::inpaint::Inpainting;
use crate::error::{Result, invalid};
use crate::mesh::{Influences, Mesh, Morphs, Nearest, Sample, Surface, bounds, doubled_area};

/// A vertex takes the weights of the nearest skin if that is within this share of the garment's diagonal, and faces its
/// way to this cosine.
const MATCH_DISTANCE: f32 = 0.05;
const MATCH_COSINE: f32 = 0.866;
/// Lighter weights are left out.
const LEAST_WEIGHT: f32 = 0.01;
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
    /// Gives every vertex the skin weights and morph targets of `body`. Where the mesh lies on the body it takes those of the closest point, and
    /// elsewhere they are filled in smoothly, so that a skirt or a wide sleeve does not stick to the nearest limb. A limb
    /// that only hangs beside the garment is passed over. Both meshes must be in the same pose and space.
    pub fn transfer_weights(&mut self, body: &Mesh) -> Result<()> {
        self.check()?;
        body.check()?;
        if body.influences.is_empty() {
            return Err(invalid("the body", "has no skin weights to transfer; use a skinned mesh"));
        }
        let transfer = Transfer::new(self, body);
        (self.influences, self.morphs) = (transfer.influences(), transfer.morphs());
        Ok(())
    }

    /// Adds the morph targets of `body` to its own, in the same way.
    #[cfg(feature = "scene")]
    pub(crate) fn transfer_morphs(&mut self, body: &Mesh) -> Result<()> {
        if body.morphs.is_empty() || self.faces.is_empty() || body.faces.is_empty() {
            return Ok(());
        }
        self.check()?;
        self.add_morphs(Transfer::new(self, body).morphs());
        Ok(())
    }
}

struct Transfer<'a> {
    body: &'a Mesh,
    garment: Surface,
    /// For each particle: the nearest skin, and whether it lies on that.
    samples: Vec<Sample>,
    is_matched: Vec<bool>,
}

impl<'a> Transfer<'a> {
    fn new(garment: &Mesh, body: &'a Mesh) -> Self {
        let garment = Surface::weld(garment);
        let nearest = Nearest::new(&body.positions, skin_under(&garment, body));
        let samples: Vec<Sample> = garment.positions.iter().map(|&at| nearest.sample(at, Vec3::ZERO)).collect();
        Self { is_matched: matches(&garment, &samples, body), body, garment, samples }
    }

    fn matched<'b, T>(&'b self, copies: &'b [T]) -> impl Iterator<Item = &'b T> {
        copies.iter().zip(&self.is_matched).filter(|(_, is_matched)| **is_matched).map(|(own, _)| own)
    }

    fn for_each_vertex<T: Clone>(&self, of_particles: Vec<T>) -> Vec<T> {
        self.garment.particle_of.iter().map(|&particle| of_particles[particle as usize].clone()).collect()
    }

    fn influences(&self) -> Vec<Influences> {
        let copies: Vec<_> =
            self.samples.iter().map(|own| Influences::blend(&self.body.influences, own.parts())).collect();
        let joints = BTreeSet::from_iter(self.matched(&copies).flat_map(|own| own.iter().map(|(joint, _)| joint)));
        let (inpainting, mut weighted) =
            (Inpainting::new(&self.garment, &self.is_matched), vec![Vec::new(); copies.len()]);
        for joint in joints {
            let weight = |own: &Influences| own.iter().find(|part| part.0 == joint).map_or(0.0, |part| part.1);
            let filled = inpainting.fill(copies.iter().map(weight).collect());
            let heavy = weighted.iter_mut().zip(filled).filter(|(_, weight)| *weight >= LEAST_WEIGHT);
            heavy.for_each(|(own, weight)| own.push((joint, weight)));
        }
        self.for_each_vertex(weighted.into_iter().map(Influences::usual).collect())
    }

    fn morphs(&self) -> Vec<Morphs> {
        let copies: Vec<_> = self.samples.iter().map(|own| Morphs::blend(&self.body.morphs, own.parts())).collect();
        let targets = BTreeSet::from_iter(self.matched(&copies).flat_map(|own| own.iter().map(|(target, _)| target)));
        if targets.is_empty() {
            return Vec::new();
        }
        let (inpainting, mut offsets) =
            (Inpainting::new(&self.garment, &self.is_matched), vec![Vec::new(); copies.len()]);
        for target in targets {
            let known: Vec<Vec3> = copies.iter().map(|own| own.of_target(target)).collect();
            // Inpainting is made for values of up to 1.
            let unit = known.iter().map(|own| own.length()).fold(f32::MIN_POSITIVE, f32::max);
            let [x, y, z] = [0, 1, 2].map(|axis| inpainting.fill(known.iter().map(|own| own[axis] / unit).collect()));
            for (particle, own) in offsets.iter_mut().enumerate() {
                let share = Vec3::new(x[particle], y[particle], z[particle]);
                own.extend((share.length() >= LEAST_WEIGHT).then_some((target, share * unit)));
            }
        }
        self.for_each_vertex(offsets.into_iter().map(Morphs::new).collect())
    }
}

/// For each particle, whether it lies on the skin at its sample. A piece that does so nowhere counts as doing so
/// everywhere.
fn matches(garment: &Surface, samples: &[Sample], body: &Mesh) -> Vec<bool> {
    let (low, high) = bounds(garment.positions.iter().copied());
    let lies_on = |((sample, at), normal): ((&Sample, &Vec3), Vec3)| {
        // A lining faces the other way, and so does a mesh that is wound backwards.
        let cosine = doubled_area(sample.vertices, &body.positions).normalize_or_zero().dot(normal).abs();
        sample.point(&body.positions).distance(*at) < MATCH_DISTANCE * low.distance(high) && cosine > MATCH_COSINE
    };
    let lying: Vec<bool> = samples.iter().zip(&garment.positions).zip(garment.normals()).map(lies_on).collect();
    let held: BTreeSet<u32> = garment.piece_of.iter().zip(&lying).filter(|own| *own.1).map(|own| *own.0).collect();
    lying.iter().zip(&garment.piece_of).map(|(lies, piece)| *lies || !held.contains(piece)).collect()
}
