//! What the particles of a cooked shape make up.

use super::constraints::Element;
use crate::desc::ElementMaps;

/// What the particles make up.
#[derive(Debug)]
pub(crate) enum Body {
    Sheet(WeaveOptions),
    Jointed(Jointed),
    Solid(Volume),
}

impl Body {
    pub fn is_sheet(&self) -> bool {
        matches!(self, Self::Sheet(_))
    }
}

/// How a cloth lies on its bolt.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WeaveOptions {
    pub elements: ElementMaps,
    /// The largest of their rest scales, and at least 1.
    pub most_growth: f32,
    /// A factor for each vertex of the input, or empty.
    pub bending_stiffness: Vec<f32>,
    /// Radians from the u axis to the warp.
    pub grain: f32,
    /// Metres in a unit of the UVs, if those are the shape at rest.
    pub pattern_scale: Option<f32>,
}

/// What the solver needs to know of cooked bones.
#[derive(Debug)]
pub(crate) struct Jointed {
    pub elements: Vec<Element<2>>,
    /// The skeleton's; and those with one more for each mesh spring.
    pub joint_count: u32,
    pub posed_count: u32,
    pub tree_count: u32,
    /// The most loop turns in one walk of a tree, and the most joints in one.
    pub walk_turns: usize,
    pub longest_tree: usize,
    /// Metres.
    pub largest_radius: f32,
    /// Whether any particle is moved in substeps, and any by VRM's rule.
    pub is_solved: bool,
    pub has_vrm: bool,
}

/// What the solver needs to know of a cooked solid.
#[derive(Debug)]
pub(crate) struct Volume {
    pub elements: Vec<Element<14>>,
    /// m³.
    pub mean_volume: f32,
    /// Four times the volume over the surface, m: that of a square bar, and twice that of a plate.
    pub thickness: f32,
    /// How far a surface that is carried stands out from the tetrahedra, m.
    pub bulge: f32,
    /// For each vertex of a surface that is carried, the particles that move it.
    pub holders: Vec<[u32; 4]>,
}
