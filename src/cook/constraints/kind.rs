//! What a kind of constraint declares about itself.

use std::sync::Arc;

use super::limits::{Limits, Mobilities, Weight};
use crate::cook::body::Body;
use crate::cook::geometry::Geometry;
use crate::cook::layout::{Layout, Order, Packing};
use crate::desc::{ClothParams, Model, Stretch};

/// The compliance that stands for no stiffness, since shaders cannot rely on infinity.
pub(crate) const LIMP: f32 = 1e25;
/// The most numbers that a kind gives its shader in a step.
pub(crate) const MATERIAL_NUMBERS: usize = 7;

/// One way of holding an object together. `shaders/constraints/models.wgsl` calls the one that a cloth has.
pub(crate) struct Kind {
    /// Of the WGSL constant that is true for a cloth of this kind.
    pub name: &'static str,
    /// The model is never `Auto`.
    pub serves: fn(&Body, Model) -> bool,
    pub source: &'static str,
    /// Pairs of data that follow an element's corners. Links, which are no elements, have none.
    pub data_pairs: u32,
    /// Pairs of words that a constraint carries from one substep to the next.
    pub carried_pairs: u32,
    /// The most loop turns in solving one constraint.
    pub loop_turns: usize,
    pub cook: fn(&Geometry, Order, Packing) -> Layout,
    /// The WGSL functions that return the material's numbers, in their order. Kinds that share a name give it one place,
    /// and an empty name leaves a place free.
    pub numbers: &'static [&'static str],
    pub material: fn(&Specimen) -> Material,
    /// From a weight for each particle. They are worked out once, and `limits` finds them in its specimen.
    pub mobilities: fn(&Geometry, &[Weight]) -> Mobilities,
    pub limits: fn(&Specimen) -> Limits,
}

impl Kind {
    pub fn layout(&self, geometry: &Geometry, order: Order, packing: Packing) -> Arc<Layout> {
        geometry.layouts.get_or_pack((self.name, order, packing), || (self.cook)(geometry, order, packing))
    }
}

bitflags::bitflags! {
    /// The form of stretch, and of fibres. These join the step's own flags, which have the low bits.
    #[derive(Clone, Copy, Debug, Default)]
    pub(crate) struct Form: u32 {
        const SCALE_INVARIANT = 1 << 28;
        const NONLINEAR = 1 << 29;
        const PLAIN_FIBER = 1 << 30;
    }
}

impl From<Stretch> for Form {
    fn from(stretch: Stretch) -> Self {
        match stretch {
            Stretch::ScaleInvariant => Self::SCALE_INVARIANT,
            Stretch::Linear => Self::empty(),
            Stretch::Nonlinear => Self::NONLINEAR,
        }
    }
}

/// What an object is made of, for one step.
pub(crate) struct Material {
    pub numbers: [f32; MATERIAL_NUMBERS],
    /// Takes a particle's inverse area or volume at rest to its inverse mass.
    pub inverse_density: f32,
    /// In substeps.
    pub viscosity: f32,
    pub form: Form,
}

impl Material {
    pub fn new<const N: usize>(numbers: [f32; N], inverse_density: f32) -> Self {
        const { assert!(N <= MATERIAL_NUMBERS) };
        let numbers = std::array::from_fn(|place| numbers.get(place).copied().unwrap_or(0.0));
        Self { numbers, inverse_density, viscosity: 0.0, form: Form::empty() }
    }
}

/// The object whose material is wanted.
pub(crate) struct Specimen<'a> {
    pub params: &'a ClothParams,
    pub geometry: &'a Geometry,
    pub mobilities: Mobilities,
    /// Of its transform, without the sign.
    pub scale: f32,
    /// Seconds: of a substep, and of the longest that the frequency allows.
    pub substep_dt: f32,
    pub full_substep_dt: f32,
}

impl Specimen<'_> {
    /// Over the squared substep.
    pub fn compliance(&self, stiffness: f32) -> f32 {
        (stiffness * self.substep_dt * self.substep_dt).recip().min(LIMP)
    }

    /// Between particles, m.
    pub fn spacing(&self) -> f32 {
        self.geometry.spacing * self.scale
    }

    /// The substeps a second that a family of a sheet's rows needs for this stiffness, N/m.
    pub fn frequency_for(&self, family: usize, stiffness: f32) -> f32 {
        self.mobilities.frequency(family, stiffness / (self.params.fabric.density * self.scale * self.scale))
    }

    /// These numbers, with the density and viscosity of its fabric.
    pub fn of_fabric<const N: usize>(&self, numbers: [f32; N]) -> Material {
        let fabric = &self.params.fabric;
        let inverse_density = (fabric.density * self.scale * self.scale).recip();
        Material { viscosity: fabric.viscosity / self.substep_dt, ..Material::new(numbers, inverse_density) }
    }
}
