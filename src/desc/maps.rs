//! Values that vary over a cloth.

use crate::error::{Result, check_range, invalid};

/// Per-vertex values, in the mesh's own order. Each list is empty, or has an entry for every vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VertexMaps {
    /// How far a vertex may move from its skinned position, m. Zero pins it; infinity leaves it free.
    pub max_distance: Vec<f32>,
    /// How far a vertex may sink behind its skinned position, along the normal, m. Infinity leaves it free.
    pub backstop: Vec<f32>,
    /// A factor on the fabric's density.
    pub mass: Vec<f32>,
    /// A factor on the fabric's three stiffnesses.
    pub stiffness: Vec<f32>,
    /// Under 0.5 leaves a vertex out of [`SelfCollision::Particles`](crate::SelfCollision::Particles).
    pub collides: Vec<f32>,
}

impl VertexMaps {
    pub(crate) fn check(&self, vertex_count: usize) -> Result<()> {
        let lists = [
            ("max_distance", &self.max_distance, 0.0..=f32::INFINITY),
            ("backstop", &self.backstop, 0.0..=f32::INFINITY),
            ("mass", &self.mass, 1e-3..=1e3),
            ("stiffness", &self.stiffness, 0.0..=1e6),
            ("collides", &self.collides, 0.0..=1.0),
        ];
        check_lists(lists, vertex_count, ["vertex", "vertices"])
    }
}

/// Factors for each tetrahedron of a solid, or each face of a cloth with [`Model::Stretch`](crate::Model::Stretch). Each
/// list is empty, or has an entry for every element.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ElementMaps {
    /// On the stiffness of stretch and volume.
    pub stiffness: Vec<f32>,
    /// On the viscosity.
    pub viscosity: Vec<f32>,
    /// On the rest scale.
    pub rest_scale: Vec<f32>,
    /// On a solid's fibres' stiffness.
    pub fiber_stiffness: Vec<f32>,
}

impl ElementMaps {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// In the order of the fields.
    pub(crate) fn of(&self, element: usize) -> [f32; 4] {
        [&self.stiffness, &self.viscosity, &self.rest_scale, &self.fiber_stiffness]
            .map(|list| list.get(element).copied().unwrap_or(1.0))
    }

    pub(crate) fn check(&self, count: usize) -> Result<()> {
        let lists = [
            ("stiffness", &self.stiffness, 0.0..=1e6),
            ("viscosity", &self.viscosity, 0.0..=1e6),
            ("rest_scale", &self.rest_scale, 0.01..=100.0),
            ("fiber_stiffness", &self.fiber_stiffness, 0.0..=1e6),
        ];
        check_lists(lists, count, ["element", "elements"])
    }
}

pub(crate) fn check_lists<'a>(
    lists: impl IntoIterator<Item = (&'a str, &'a Vec<f32>, std::ops::RangeInclusive<f32>)>,
    count: usize,
    [item, items]: [&str; 2],
) -> Result<()> {
    for (name, values, range) in lists {
        if !values.is_empty() && values.len() != count {
            return Err(invalid(name, format!("has {} values; give one for each of {count} {items}", values.len())));
        }
        if let Some(index) = values.iter().position(|value| !range.contains(value)) {
            check_range(&format!("{name} at {item} {index}"), values[index], range)?;
        }
    }
    Ok(())
}
