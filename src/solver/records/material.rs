//! What a cloth is made of, as its kind of constraint gives it.

use glam::Vec2;

use super::collision::{cloth_gap, thickness};
use super::conditions::Conditions;
use super::forces::drag_of;
use crate::cook::{Form, Kind, MATERIAL_NUMBERS, Material, with_second_fibers};
use crate::desc::{ClothParams, Mix};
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

record! {
    /// What one mix has in place of the cloth's own. `shaders/cloth/regions.wgsl` reads it by elements.
    struct MixRecord {
        numbers: [f32; MATERIAL_NUMBERS],
        viscosity: f32,
        /// Of its second set of fibres: the compliance and the rest scale. Then the form of each set.
        second_fibers: [f32; 2],
        forms: [u32; 2],
        /// Metres: from colliders, and from the rest of the cloth.
        thickness: f32,
        gap: f32,
        /// The air's drag, along the flow and across it, as the cloth's record has it.
        drag: Vec2,
    }
}

impl Conditions<'_> {
    pub(super) fn material(&self, kind: &Kind, params: &ClothParams) -> Material {
        (kind.material)(&self.shape.specimen(params, self.scale, self.substep_dt, self.full_substep_dt))
    }
}

impl MixRecord {
    pub(super) fn new(kind: &Kind, now: &Conditions, mix: Mix) -> Self {
        let params = now.params.of_mix(mix);
        let (mut material, mut second_fibers, mut second_form) = (now.material(kind, &params), [0.0; 2], Form::empty());
        if mix.fibers[1].is_some() {
            let second = now.material(kind, &now.params.of_mix(Mix { fibers: [mix.fibers[1], None], ..mix }));
            ((material, second_fibers), second_form) = (with_second_fibers(material, &second), second.form);
        }
        let own = Conditions { params: &params, ..*now };
        let (drag, shares) = drag_of(&own);
        Self {
            numbers: material.numbers,
            viscosity: material.viscosity,
            second_fibers,
            forms: [material.form.bits(), second_form.bits()],
            thickness: thickness(&own),
            gap: cloth_gap(&own),
            drag: shares * drag,
        }
    }
}
