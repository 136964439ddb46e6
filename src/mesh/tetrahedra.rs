//! A solid as tetrahedra.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Vec3};

use super::{Face, Mesh, Nearest, Sample};
use crate::error::{Result, check_limit, check_vector, check_vertex, invalid};

/// Of a regular tetrahedron's volume for its edges. A flatter one has no usable shape at rest.
const FLATTEST: f32 = 1e-4;

/// A solid, as points and the tetrahedra between them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TetMesh {
    /// Metres.
    pub positions: Vec<Vec3>,
    /// Four points each, in either winding.
    pub tetrahedra: Vec<[u32; 4]>,
}

impl TetMesh {
    /// The most tetrahedra that a solid can have.
    pub const MAX_TETRAHEDRA: usize = 1 << 24;

    /// A solid from its two parts.
    pub fn new(positions: Vec<Vec3>, tetrahedra: Vec<[u32; 4]>) -> Self {
        Self { positions, tetrahedra }
    }

    /// Moves the points.
    pub fn transform(&mut self, matrix: Mat4) {
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
    }

    /// The sum of the tetrahedra's, m³.
    pub fn volume(&self) -> Result<f32> {
        self.check()?;
        Ok(self.sound().map(|(_, corners)| f64::from(self.edges(corners).determinant()) / 6.0).sum::<f64>() as f32)
    }

    /// How many tetrahedra are too flat to simulate, and are left out.
    pub fn degenerate_count(&self) -> Result<usize> {
        self.check().map(|()| self.tetrahedra.len() - self.sound().count())
    }

    /// Every point, with the triangles that only one tetrahedron has, facing out.
    pub fn boundary(&self) -> Result<Mesh> {
        self.check()?;
        let mut open = BTreeMap::new();
        for face in self.sound().flat_map(|(_, corners)| faces_of(corners)) {
            let mut key = face;
            key.sort_unstable();
            if open.remove(&key).is_none() {
                open.insert(key, face);
            }
        }
        Ok(Mesh::new(self.positions.clone(), open.into_values().map(Face::Triangle).collect()))
    }

    /// For each point, its place on a surface that the solid carries.
    pub(crate) fn places_on(&self, surface: &Mesh) -> Vec<Sample> {
        if surface.positions == self.positions {
            return (0..self.positions.len() as u32).map(Sample::at_vertex).collect();
        }
        let nearest = Nearest::new(&surface.positions, surface.triangles());
        self.positions.iter().map(|&at| nearest.sample(at, Vec3::ZERO)).collect()
    }

    /// For each tetrahedron, the mean at its corners of a value that each vertex of the surface has.
    pub(crate) fn means<T: Copy + std::iter::Sum + std::ops::Mul<f32, Output = T>>(
        &self,
        places: &[Sample],
        values: &[T],
    ) -> Vec<T> {
        let parts = |corners: &[u32; 4]| corners.map(|corner| places[corner as usize].parts()).into_iter().flatten();
        let mean = |corners| parts(corners).map(|(vertex, weight)| values[vertex] * (weight / 4.0)).sum();
        self.tetrahedra.iter().map(mean).collect()
    }

    /// From the first corner to each of the others.
    pub(crate) fn edges(&self, corners: [u32; 4]) -> Mat3 {
        let [first, a, b, c] = corners.map(|corner| self.positions[corner as usize]);
        Mat3::from_cols(a - first, b - first, c - first)
    }

    /// The tetrahedra that are not flat, with their numbers, wound to a positive volume.
    pub(crate) fn sound(&self) -> impl Iterator<Item = (usize, [u32; 4])> {
        self.tetrahedra.iter().enumerate().filter_map(|(index, &[a, b, c, d])| {
            let edges = self.edges([a, b, c, d]);
            let [x, y, z] = [edges.x_axis, edges.y_axis, edges.z_axis];
            let edge = ([x, y, z, x - y, y - z, z - x].map(Vec3::length_squared).iter().sum::<f32>() / 6.0).sqrt();
            let quality = 2f32.sqrt() * edges.determinant() / edge.powi(3);
            (quality.abs() > FLATTEST && edge > 1e-7)
                .then_some((index, if quality > 0.0 { [a, b, c, d] } else { [a, c, b, d] }))
        })
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_limit("points", self.positions.len(), Mesh::MAX_VERTICES, "use a coarser mesh")?;
        check_limit("tetrahedra", self.tetrahedra.len(), Self::MAX_TETRAHEDRA, "use a coarser mesh")?;
        self.positions.iter().try_for_each(|&position| check_vector("a point", position))?;
        self.tetrahedra
            .iter()
            .flatten()
            .try_for_each(|&corner| check_vertex("a tetrahedron", corner, self.positions.len()))?;
        if self.sound().next().is_none() {
            return Err(invalid(
                "the solid",
                "has no tetrahedron with a volume; mesh its inside, not only its surface",
            ));
        }
        Ok(())
    }
}

/// Facing out of a tetrahedron of positive volume.
pub(super) fn faces_of([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 4] {
    [[a, c, b], [a, b, d], [a, d, c], [b, c, d]]
}
