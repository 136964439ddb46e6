//! Stretch, volume and fibres in a solid. `src/cook/solid/mod.rs` makes their elements.

use super::kind::{Form, Kind, Material, Specimen};
use crate::cook::body::Body;
use crate::cook::layout::Layout;

pub(super) const TETRAHEDRA: Kind = Kind {
    name: "TETRAHEDRA",
    serves: |body, _| matches!(body, Body::Solid(_)),
    source: include_str!("../../../shaders/constraints/tetrahedra.wgsl"),
    data_pairs: 7,
    // The search for the rotation is a loop.
    loop_turns: 18,
    cook: |geometry, order, packing| {
        let elements = geometry.volume().map_or(&[][..], |volume| &volume.elements);
        Layout::new(elements, &geometry.surface.positions, order, packing)
    },
    numbers: &[
        "volume_compliance",
        "rest_scale",
        "stretch_compliance",
        "mean_element_size",
        "fiber_compliance",
        "fiber_rest_scale",
    ],
    material,
};

fn material(specimen: &Specimen) -> Material {
    let (params, solid, cubed) = (specimen.params, &specimen.params.solid, specimen.scale.powi(3));
    let [volume, stretch, fiber] =
        [solid.bulk_modulus(), solid.stiffness, solid.fiber.stiffness].map(|own| specimen.compliance(own));
    let mean_volume = specimen.geometry.volume().map_or(0.0, |volume| volume.mean_volume) * cubed;
    let numbers = [volume, params.rest_scale, stretch, mean_volume, fiber, solid.fiber.rest_scale];
    let mut form = Form::from(solid.stretch.unwrap_or_default());
    form.set(Form::PLAIN_FIBER, !solid.fiber.scale_invariant);
    Material {
        viscosity: solid.viscosity / specimen.substep_dt,
        form,
        ..Material::new(numbers, (solid.density * cubed).recip())
    }
}
