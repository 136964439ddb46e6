//! How far a cloth's edges are from their rest lengths.

use crate::mesh::{Face, Mesh, Vertex};
use crate::scene::Playback;
use crate::scene::objects::SceneCloth;

/// Metres. Shorter sides are mostly rounding.
const SHORTEST_SIDE: f32 = 1e-4;

/// |length / rest length − 1| over the sides of a mesh's faces, as fractions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Strain {
    /// The mean.
    pub mean: f32,
    /// The largest.
    pub max: f32,
}

fn sides_of(mesh: &Mesh) -> Vec<[u32; 2]> {
    mesh.faces.iter().flat_map(Face::wedges).map(|[a, b, _]| [a.min(b), a.max(b)]).collect()
}

impl SceneCloth {
    /// A rope's tubes have none of their own.
    fn sides(&self) -> Vec<[u32; 2]> {
        if self.shape.geometry.is_rope() { self.file.segments.clone() } else { sides_of(self.shape.mesh()) }
    }

    /// The largest strain at each vertex, on a transform of the given scale.
    pub(crate) fn strain_by_vertex(&self, scale: f32, now: &[Vertex]) -> Vec<f32> {
        let (rest, particle_of) = (self.shape.mesh(), &self.shape.geometry.particle_of);
        let mut worst = vec![0f32; rest.positions.len()];
        strains(rest, self.sides(), scale, now)
            .for_each(|(ends, strain)| ends.into_iter().for_each(|end| worst[end] = worst[end].max(strain)));
        match self.shape.geometry.is_rope() {
            true => particle_of.iter().map(|&particle| worst[self.shape.vertex_near(particle) as usize]).collect(),
            false => worst,
        }
    }
}

fn strains(
    rest: &Mesh,
    mut sides: Vec<[u32; 2]>,
    scale: f32,
    now: &[Vertex],
) -> impl Iterator<Item = ([usize; 2], f32)> {
    sides.sort_unstable();
    sides.dedup();
    sides.into_iter().map(|ends| ends.map(|end| end as usize)).filter_map(move |[a, b]| {
        let length = rest.positions.get(a)?.distance(*rest.positions.get(b)?) * scale.abs();
        (length > SHORTEST_SIDE)
            .then_some(([a, b], (now.get(a)?.position.distance(now.get(b)?.position) / length - 1.0).abs()))
    })
}

impl Strain {
    /// Of vertices against the mesh at rest, on a transform of the given scale.
    pub fn measure(rest: &Mesh, scale: f32, now: &[Vertex]) -> Self {
        Self::of(strains(rest, sides_of(rest), scale, now))
    }

    fn of(strains: impl Iterator<Item = ([usize; 2], f32)>) -> Self {
        let (count, sum, max) = strains.fold((0u32, 0.0, 0f32), |(count, sum, max), (_, strain)| {
            (count + 1, sum + f64::from(strain), max.max(strain))
        });
        Self { mean: (sum / f64::from(count.max(1))) as f32, max }
    }
}

impl Playback {
    /// The strain of a cloth whose vertices were read back.
    pub fn strain(&self, cloth: usize, vertices: &[Vertex]) -> Strain {
        let of = |own: &SceneCloth| {
            Strain::of(strains(
                own.shape.mesh(),
                own.sides(),
                self.scene().transform(cloth, self.time()).scale,
                vertices,
            ))
        };
        self.scene().cloths.get(cloth).map(of).unwrap_or_default()
    }
}
