//! Plain geometry: meshes, welding, adjacency and nearest points.

mod buckets;
mod fill;
mod geodesic;
mod morphs;
mod nearest;
mod primitives;
mod reduce;
mod refine;
mod skin;
mod surface;
mod tetrahedra;
mod vertex;
mod winding;
#[cfg(feature = "scene")]
mod winding_number;

pub(crate) use buckets::Buckets;
pub(crate) use geodesic::{Geodesics, Reach};
pub use morphs::Morphs;
pub(crate) use nearest::{Nearest, Sample};
pub(crate) use reduce::reduce;
pub(crate) use refine::refine;
pub use skin::Influences;
#[cfg(feature = "scene")]
pub(crate) use skin::Posture;
pub use surface::MeshReport;
pub(crate) use surface::{Edge, Surface, components};
pub use tetrahedra::TetMesh;
pub use vertex::Vertex;
#[cfg(feature = "scene")]
pub(crate) use winding_number::Winding;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::error::{Result, check_limit, check_vector, check_vertex, invalid, is_bounded};

/// A polygon, counter-clockwise from the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Face {
    /// Three vertex numbers.
    Triangle([u32; 3]),
    /// Four vertex numbers. Its diagonals resist shear, so quads drape more like woven cloth than triangles do.
    Quad([u32; 4]),
}

impl Face {
    /// The vertex numbers, in order.
    pub fn corners(&self) -> &[u32] {
        match self {
            Self::Triangle(corners) => corners,
            Self::Quad(corners) => corners,
        }
    }

    /// A fan from the first corner.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        let (face, count) = (*self, self.corners().len());
        (2..count).map(move |k| [0, k - 1, k].map(|corner| face.corners()[corner]))
    }

    /// Of a concave quad, the place of an end of the diagonal that lies inside it: 0 or 1.
    pub(crate) fn inner_diagonal(&self, positions: &[Vec3]) -> Option<usize> {
        let Self::Quad(corners) = *self else { return None };
        let [Some(&a), Some(&b), Some(&c), Some(&d)] = corners.map(|corner| positions.get(corner as usize)) else {
            return None;
        };
        // The triangles on either side of an outer diagonal face opposite ways.
        let is_outer = |[a, b, c, d]: [Vec3; 4]| {
            (b - a).cross(c - a).dot((c - a).cross(d - a)) < -1e-4 * (c - a).cross(d - b).length_squared()
        };
        let outer = [is_outer([a, b, c, d]), is_outer([b, c, d, a])];
        (outer[0] != outer[1]).then_some(usize::from(outer[0]))
    }

    /// The same face, from a corner whose fan lies inside it.
    pub(crate) fn starting_at_reflex(&self, positions: &[Vec3]) -> Self {
        match (*self, self.inner_diagonal(positions)) {
            (Self::Quad([a, b, c, d]), Some(1)) => Self::Quad([b, c, d, a]),
            _ => *self,
        }
    }

    /// Each corner with the one after it and the one before it.
    pub(crate) fn wedges(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        let (corners, count) = (self.corners(), self.corners().len());
        (0..count).map(move |k| [corners[k], corners[(k + 1) % count], corners[(k + count - 1) % count]])
    }

    pub(crate) fn map(&self, renumber: impl FnMut(u32) -> u32) -> Self {
        match self {
            Self::Triangle(corners) => Self::Triangle(corners.map(renumber)),
            Self::Quad(corners) => Self::Quad(corners.map(renumber)),
        }
    }

    pub(crate) fn flip(&mut self) {
        match self {
            Self::Triangle(corners) => corners.swap(1, 2),
            Self::Quad(corners) => corners.swap(1, 3),
        }
    }

    pub(crate) fn area(&self, positions: &[Vec3]) -> f32 {
        self.triangles().map(|triangle| doubled_area(triangle, positions).length() / 2.0).sum()
    }
}

/// The triangle's normal, twice as long as its area.
pub(crate) fn doubled_area(triangle: [u32; 3], positions: &[Vec3]) -> Vec3 {
    let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
    (b - a).cross(c - a)
}

/// The least and greatest corner of a box round the points.
pub(crate) fn bounds(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.into_iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

/// Appends one optional list of values for each vertex to another. The vertices number `before`, and then `after`.
pub(crate) fn pad<T: Clone>(ours: &mut Vec<T>, theirs: &[T], [before, after]: [usize; 2], absent: T) {
    if !ours.is_empty() || !theirs.is_empty() {
        ours.resize(before, absent.clone());
        ours.extend_from_slice(theirs);
        ours.resize(after, absent);
    }
}

/// A mesh as a renderer holds it: vertices may be split along seams. Each optional list is empty or has an entry for
/// every vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Metres.
    pub positions: Vec<Vec3>,
    /// Triangles and quads.
    pub faces: Vec<Face>,
    /// Optional texture coordinates, with v = 0 at the top. They give the tangents where the mesh has none.
    pub uvs: Vec<Vec2>,
    /// Optional authored normals, which a proxy carries along.
    pub normals: Vec<Vec3>,
    /// Optional authored tangents, with the handedness in `w`.
    pub tangents: Vec<Vec4>,
    /// Optional skin weights.
    pub influences: Vec<Influences>,
    /// Optional offsets of morph targets, which act where a skeleton has weights for them.
    pub morphs: Vec<Morphs>,
    /// Optional numbers of the objects that the vertices belong to. A cloth's seams are welded only within an object,
    /// so clear this to join objects that touch. A vertex with no entry is in object 0.
    pub objects: Vec<u32>,
}

impl Mesh {
    /// The most vertices that a mesh can have. It can have twice as many faces.
    pub const MAX_VERTICES: usize = 1 << 23;

    /// A mesh with nothing but its shape.
    pub fn new(positions: Vec<Vec3>, faces: Vec<Face>) -> Self {
        Self { positions, faces, ..Self::default() }
    }

    /// Every face as triangles, fit for an index buffer. A quad is split from its first corner, unless it is concave and
    /// that diagonal lies outside it.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.faces.iter().flat_map(|face| face.starting_at_reflex(&self.positions).triangles()).collect()
    }

    /// Moves the mesh, with its normals, tangents and morph targets. A mirroring matrix also turns the faces, so that fronts stay
    /// fronts.
    pub fn transform(&mut self, matrix: Mat4) {
        let linear = Mat3::from_mat4(matrix);
        let (for_normals, hand) = (linear.inverse().transpose(), linear.determinant().signum());
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        self.normals.iter_mut().for_each(|normal| *normal = (for_normals * *normal).normalize_or(Vec3::Y));
        self.morphs.iter_mut().for_each(|own| own.transform(linear));
        for tangent in &mut self.tangents {
            *tangent = (linear * tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w * hand);
        }
        if hand < 0.0 {
            self.faces.iter_mut().for_each(Face::flip);
        }
    }

    /// Adds another mesh's vertices after this one's. Normals and tangents are kept only if both have them.
    pub fn append(&mut self, other: &Self) {
        fn join<T: Clone>(ours: &mut Vec<T>, theirs: &[T], after: usize) {
            ours.extend_from_slice(theirs);
            if ours.len() != after {
                ours.clear();
            }
        }
        let (before, after) = (self.positions.len(), self.positions.len() + other.positions.len());
        self.positions.extend_from_slice(&other.positions);
        self.faces.extend(other.faces.iter().map(|face| face.map(|corner| corner.saturating_add(before as u32))));
        pad(&mut self.uvs, &other.uvs, [before, after], Vec2::ZERO);
        pad(&mut self.influences, &other.influences, [before, after], Influences::default());
        pad(&mut self.morphs, &other.morphs, [before, after], Morphs::default());
        pad(&mut self.objects, &other.objects, [before, after], 0);
        join(&mut self.normals, &other.normals, after);
        join(&mut self.tangents, &other.tangents, after);
    }

    pub(crate) fn object_of(&self, vertex: u32) -> u32 {
        self.objects.get(vertex as usize).copied().unwrap_or(0)
    }

    /// Counts the mesh's parts and faults, as the cooker sees them.
    pub fn report(&self) -> Result<MeshReport> {
        self.check()?;
        Ok(Surface::weld(self).report)
    }

    /// The authored normals, or else smooth ones that agree across seams.
    pub(crate) fn shading_normals(&self) -> Vec<Vec3> {
        if !self.normals.is_empty() {
            return self.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        }
        let surface = Surface::weld_across_objects(self);
        let normals = surface.normals();
        surface.particle_of.iter().map(|&particle| normals[particle as usize]).collect()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.positions.is_empty() || self.faces.is_empty() {
            return Err(invalid("the mesh", "is empty; it needs at least one triangle or quad"));
        }
        self.check_lists()
    }

    /// The same, for one that may have only points.
    pub(crate) fn check_lists(&self) -> Result<()> {
        let count = self.positions.len();
        check_limit("vertices", count, Self::MAX_VERTICES, "split or reduce the mesh")?;
        check_limit("faces", self.faces.len(), 2 * Self::MAX_VERTICES, "split or reduce the mesh")?;
        if let Some(vertex) = self.positions.iter().position(|&position| !is_bounded(position)) {
            check_vector(&format!("vertex {vertex}"), self.positions[vertex])?;
        }
        for (index, face) in self.faces.iter().enumerate() {
            if let Some(&corner) = face.corners().iter().find(|&&corner| corner as usize >= count) {
                check_vertex(&format!("face {index}"), corner, count)?;
            }
        }
        let lists = [
            ("uvs", self.uvs.len(), self.uvs.iter().position(|uv| !uv.is_finite())),
            ("normals", self.normals.len(), self.normals.iter().position(|normal| !normal.is_finite())),
            ("tangents", self.tangents.len(), self.tangents.iter().position(|tangent| !tangent.is_finite())),
            ("influences", self.influences.len(), None),
            ("morphs", self.morphs.len(), self.morphs.iter().position(|own| own.iter().any(|own| !is_bounded(own.1)))),
        ];
        for (name, length, broken) in lists {
            if length != 0 && length != count {
                return Err(invalid(
                    name,
                    format!("has {length} entries; give none, or one for each of {count} vertices"),
                ));
            }
            if let Some(vertex) = broken {
                return Err(invalid(
                    name,
                    format!("is not finite at vertex {vertex}; repair it or leave the list empty"),
                ));
            }
        }
        Ok(())
    }
}
