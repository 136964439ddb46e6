//! What a cloth is made of, as its kind of constraint gives it.

use crate::cook::{MATERIAL_NUMBERS, Material};
use crate::gpu::record;

record! {
    struct MaterialRecord as "Material" {
        /// Shaders read these through the functions that the kind names.
        numbers: [f32; MATERIAL_NUMBERS],
        inverse_density: f32,
        /// In substeps.
        viscosity: f32,
    }
}

impl MaterialRecord {
    pub(super) fn new(&Material { numbers, inverse_density, viscosity, .. }: &Material) -> Self {
        Self { numbers, inverse_density, viscosity }
    }
}
