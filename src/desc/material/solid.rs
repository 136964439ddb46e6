//! What soft solids are made of.

use crate::desc::table::{Choice, parameters};

/// A form of as-rigid-as-possible stretch. F takes an element at rest to its present shape, and R is the rotation
/// nearest to F.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stretch {
    /// |F − R|, weighted by each element's size, so that the result does not depend on the mesh.
    #[default]
    ScaleInvariant,
    /// |F − R|, with every element as strong as the mean one.
    Linear,
    /// |F − R|², with every element as strong as the mean one: limp at rest, and harder as it is strained.
    Nonlinear,
}

impl Choice for Option<Stretch> {
    const ALL: &[Self] = &[Some(Stretch::ScaleInvariant), Some(Stretch::Linear), Some(Stretch::Nonlinear), None];
    const NAMES: &[&str] = &["stretch", "stretch-linear", "stretch-nonlinear", "volume"];
}

parameters! {
    /// Fibres that pull along [a direction](crate::CookOptions::fibers), as in a muscle.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Fiber {
        /// How hard they pull. At 0 there are none.
        stiffness: f32 ["Pa"] = 0.0 => {
            called: Some("the fiber stiffness"), valid: 0.0..=f32::INFINITY, slider: 0.0..=1e6,
        };
        /// The ratio of lengths that they pull towards.
        rest_scale: f32 = 0.0 => { called: Some("the fiber rest_scale"), valid: 0.0..=100.0, slider: 0.0..=2.0 };
        /// Linear, and weighted by each element's size. Otherwise they are like nonlinear stretch.
        scale_invariant: bool = true => {};
    }
}

parameters! {
    /// The material of a [solid](crate::ClothShape::cook_solid).
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Solid {
        /// `None` holds only each tetrahedron's volume, and not its shape.
        stretch: Option<Stretch> = Some(Stretch::ScaleInvariant) => {
            key: "model", meaning: "The form of stretch; or only each tetrahedron's volume, and not its shape.",
        };
        /// Mass per volume.
        density: f32 ["kg/m³"] = 1000.0 => { valid: 1e-2..=1e6, slider: 10.0..=1e4 };
        /// Young's modulus when volume is free; with no stretch, the bulk modulus.
        stiffness: f32 ["Pa"] = 1e5 => { valid: 0.0..=f32::INFINITY, slider: 1e3..=1e7 };
        /// Adds a volume constraint that is a hundred times stiffer than the stretch.
        preserve_volume: bool = true => {};
        /// Internal damping: a dashpot of this times each stiffness.
        viscosity: f32 ["s"] = 0.0 => { valid: 0.0..=10.0, slider: 0.0..=0.01 };
        /// Its fibres.
        fiber: Fiber = Fiber::default();
    }
}

impl Solid {
    pub(crate) fn holds_volume(&self) -> bool {
        self.preserve_volume || self.stretch.is_none()
    }

    /// Pa.
    pub(crate) fn bulk_modulus(&self) -> f32 {
        self.stiffness * if self.stretch.is_some() { 100.0 } else { 1.0 }
    }
}
