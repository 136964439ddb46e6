//! How a mesh is to be cooked.

use glam::Vec3;

use super::maps::{ElementMaps, VertexMaps};
use super::material::Region;
use crate::mesh::Mesh;

/// What is simulated in place of the mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Proxy {
    /// The mesh itself.
    #[default]
    None,
    /// About this many particles. A finer mesh is reduced and carried along. One with half as many or fewer is
    /// subdivided, and its new vertices follow its own in the output.
    Vertices(usize),
    /// The caller's simulation mesh, in the same space. Pins, maps and skin weights still come from the drawn mesh.
    Mesh(Mesh),
}

/// How a mesh is cooked.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CookOptions {
    /// Vertices that follow the cloth's transform and skeleton exactly.
    pub pins: Vec<u32>,
    /// Values that vary over the cloth.
    pub maps: VertexMaps,
    /// What is simulated.
    pub proxy: Proxy,
    /// With [`Proxy::Vertices`], a piece that comes this near to a larger one moves with it, m. A small piece, or one
    /// that is this near everywhere, rides on the other and loses its own pins. One with no pin is sewn on, if it has
    /// little area or would fall from a pinned cloth.
    pub merge_distance: f32,
    /// Parts that have a material of their own, up to 255.
    pub regions: Vec<Region>,
    /// Degrees from the u axis of the UVs to the warp of a woven cloth, counter-clockwise on the texture.
    pub grain: f32,
    /// Takes the UVs as the flat pattern that a woven cloth was cut from, with this many metres in a unit. The mesh's
    /// positions are then only where it starts. `None` takes those as the shape at rest.
    pub pattern_scale: Option<f32>,
    /// Says that a sheet was modelled with +Z up, and not +Y. That decides its grain where it has no UVs, and whether
    /// it lies level between its pins, as a hammock does.
    pub z_up: bool,
    /// A factor on a sheet's bending alone, at each vertex; or empty. Links have none.
    pub bending_stiffness: Vec<f32>,
    /// Values that vary from element to element.
    pub elements: ElementMaps,
    /// For a solid: the direction of the fibres at each vertex. A tetrahedron takes the sum at its corners. Empty is +Z.
    pub fibers: Vec<Vec3>,
    /// In place of `fibers`: up to 255 sets of them, each with a vector for every tetrahedron. Its length is a factor on
    /// the set's stiffness, and zero leaves the tetrahedron out. Two sets can run through one tetrahedron.
    pub fiber_sets: Vec<Vec<Vec3>>,
}

impl CookOptions {
    /// Options that only pin these vertices.
    pub fn pinned(pins: impl IntoIterator<Item = u32>) -> Self {
        Self { pins: pins.into_iter().collect(), ..Self::default() }
    }
}
