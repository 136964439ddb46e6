//! What soft solids are made of.

use crate::error::{Result, check_range};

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

/// Fibres that pull along [a direction](crate::CookOptions::fibers), as in a muscle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fiber {
    /// Pa. At 0 there are none.
    pub stiffness: f32,
    /// The ratio of lengths that they pull towards.
    pub rest_scale: f32,
    /// Linear, and weighted by each element's size. Otherwise they are as [`Stretch::Nonlinear`] is.
    pub scale_invariant: bool,
}

/// The material of a [solid](crate::ClothShape::cook_solid).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// kg/m³.
    pub density: f32,
    /// `None` holds only each tetrahedron's volume, and not its shape.
    pub stretch: Option<Stretch>,
    /// Pa: Young's modulus when volume is free; with no `stretch`, the bulk modulus.
    pub stiffness: f32,
    /// Adds a volume constraint that is a hundred times stiffer than the stretch.
    pub preserve_volume: bool,
    /// Internal damping, s: a dashpot of this times each stiffness.
    pub viscosity: f32,
    /// Its fibres.
    pub fiber: Fiber,
}

impl Default for Solid {
    fn default() -> Self {
        let fiber = Fiber { stiffness: 0.0, rest_scale: 0.0, scale_invariant: true };
        Self {
            density: 1000.0,
            stretch: Some(Stretch::default()),
            stiffness: 1e5,
            preserve_volume: true,
            viscosity: 0.0,
            fiber,
        }
    }
}

impl Solid {
    /// Pa.
    pub(crate) fn bulk_modulus(&self) -> f32 {
        self.stiffness * if self.stretch.is_some() { 100.0 } else { 1.0 }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("density", self.density, 1e-2..=1e6)?;
        check_range("stiffness", self.stiffness, 0.0..=f32::INFINITY)?;
        check_range("viscosity", self.viscosity, 0.0..=10.0)?;
        check_range("the fiber stiffness", self.fiber.stiffness, 0.0..=f32::INFINITY)?;
        check_range("the fiber rest_scale", self.fiber.rest_scale, 0.0..=100.0)
    }
}
