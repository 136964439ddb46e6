//! What the particles of a cooked shape make up.

use glam::Vec3;

use super::constraints::Element;
use crate::desc::{ClothParams, CookOptions, ElementMaps};
use crate::mesh::Mesh;

/// What the particles make up.
#[derive(Debug)]
pub(crate) enum Body {
    Sheet(WeaveOptions),
    Jointed(Jointed),
    Solid(Volume),
    /// Its bends, and then its segments.
    Rope(Vec<Element<2>>),
}

impl Body {
    pub fn is_sheet(&self) -> bool {
        matches!(self, Self::Sheet(_))
    }

    /// Kilograms in each unit of its particles' areas.
    pub fn density(&self, params: &ClothParams) -> f32 {
        match self {
            Self::Sheet(_) => params.fabric.density,
            Self::Jointed(_) => 1.0,
            Self::Solid(_) => params.solid.density,
            // Where there are only single points, each counts as 1 m.
            Self::Rope(elements) if elements.is_empty() => {
                params.rope.density * params.rope.cross_section() * params.rope.radius * 4.0 / 3.0
            }
            Self::Rope(_) => params.rope.density * params.rope.cross_section(),
        }
    }
}

/// How a cloth lies on its bolt.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WeaveOptions {
    pub elements: ElementMaps,
    /// The largest of their rest scales, and at least 1.
    pub most_growth: f32,
    /// The share of the area whose rest scale is under 1, and the largest of those scales.
    pub elastic: Option<(f32, f32)>,
    /// A factor for each vertex of the input, or empty.
    pub bending_stiffness: Vec<f32>,
    /// Radians from the u axis to the warp; and the same for each region.
    pub grain: f32,
    pub grains: Vec<f32>,
    /// Metres in a unit of the UVs, if those are the shape at rest.
    pub pattern_scale: Option<f32>,
    pub z_up: bool,
}

impl WeaveOptions {
    pub(super) fn new(mesh: &Mesh, options: &CookOptions) -> Self {
        Self {
            elastic: elastic_part(mesh, &options.elements.rest_scale),
            grains: options.regions.iter().map(|own| own.grain.unwrap_or(options.grain).to_radians()).collect(),
            elements: options.elements.clone(),
            most_growth: options.elements.rest_scale.iter().copied().fold(1.0, f32::max),
            bending_stiffness: options.bending_stiffness.clone(),
            grain: options.grain.to_radians(),
            pattern_scale: options.pattern_scale,
            z_up: options.z_up,
        }
    }

    /// In the mesh.
    pub(super) fn up(&self) -> Vec3 {
        if self.z_up { Vec3::Z } else { Vec3::Y }
    }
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

/// The share of the area whose rest scale is under 1, and the largest of those scales.
fn elastic_part(mesh: &Mesh, rest_scales: &[f32]) -> Option<(f32, f32)> {
    let areas = || mesh.faces.iter().map(|face| face.area(&mesh.positions));
    let shrunk = rest_scales.iter().zip(areas()).filter(|(scale, _)| **scale < 1.0);
    let (area, scale) = shrunk.map(|(&scale, area)| (area, scale)).reduce(|a, b| (a.0 + b.0, a.1.max(b.1)))?;
    Some((area / areas().sum::<f32>(), scale))
}
