//! Stretch, volume and fibres in a solid. `src/cook/solid/mod.rs` makes their elements.

use glam::{Mat3, Vec3};

use super::contraction::Contraction;
use super::element::Element;
use super::kind::{Form, Kind, Material, Specimen};
use super::limits::{COMPLIANCE_FLOOR, Limits, MOST_PULL, Mobilities, STRETCH_FLOOR, Weight};
use crate::cook::body::Body;
use crate::cook::geometry::Geometry;

/// Families of rows.
const STRETCH: usize = 0;
const VOLUME: usize = 1;
const FIBER: usize = 2;
/// The share of its volume that a solid may lose to its fibres.
const VOLUME_LOSS: f32 = 0.02;

pub(super) const TETRAHEDRA: Kind = Kind {
    name: "TETRAHEDRA",
    serves: |body, _| matches!(body, Body::Solid(_)),
    source: include_str!("../../../shaders/constraints/tetrahedra.wgsl"),
    data_pairs: 7,
    carried_pairs: 4,
    // The search for the rotation is a loop.
    loop_turns: 18,
    cook: |geometry, order, packing| {
        let elements = geometry.volume().map_or(&[][..], |volume| &volume.elements);
        geometry.lay_out(elements, order, packing)
    },
    numbers: &[
        "volume_compliance",
        "rest_scale",
        "stretch_compliance",
        "mean_element_size",
        "fiber_compliance",
        "fiber_rest_scale",
        "fiber_strain",
    ],
    material,
    mobilities,
    limits,
};

fn material(specimen: &Specimen) -> Material {
    let (params, solid, cubed) = (specimen.params, &specimen.params.solid, specimen.scale.powi(3));
    let mut moduli = [solid.bulk_modulus(), solid.stiffness, solid.fiber.stiffness];
    let contraction = Contraction::of(solid);
    if let Some(contraction) = contraction {
        // Where the substep is too long for the volume to bear the pressure, stretch and fibres soften together. That
        // keeps the shape.
        let needed = bearing_frequency(specimen, &contraction) * specimen.full_substep_dt;
        let share = (params.iterations as f32 / (needed * needed)).min(1.0);
        let bulk = moduli[0].max(contraction.pressure / VOLUME_LOSS);
        moduli = [bulk, solid.stiffness * share, contraction.fiber_stiffness * share];
    }
    let [volume, stretch, fiber] = moduli.map(|own| specimen.compliance(own));
    let mean_volume = specimen.geometry.volume().map_or(0.0, |volume| volume.mean_volume) * cubed;
    let strain = contraction.map_or(0.0, |own| own.squared_strain());
    let numbers = [volume, params.rest_scale, stretch, mean_volume, fiber, solid.fiber.rest_scale, strain];
    let mut form = Form::from(solid.stretch.unwrap_or_default());
    form.set(Form::PLAIN_FIBER, !solid.fiber.scale_invariant);
    Material {
        viscosity: solid.viscosity / specimen.substep_dt,
        form,
        ..Material::new(numbers, (solid.density * cubed).recip())
    }
}

/// Of an element that two sets of fibres run through, from its material with each alone. The set that strains it more
/// has the say in the rest. Also gives the second set's compliance and rest scale.
pub(crate) fn with_second_fibers(first: Material, second: &Material) -> (Material, [f32; 2]) {
    let [.., compliance, rest_scale, strain] = first.numbers;
    let mut numbers = if second.numbers[6] > strain { second.numbers } else { first.numbers };
    (numbers[4], numbers[5]) = (compliance, rest_scale);
    (Material { numbers, ..first }, [second.numbers[4], second.numbers[5]])
}

fn mobilities(geometry: &Geometry, weights: &[Weight]) -> Mobilities {
    let rows = |Element { corners, data, .. }: &Element<14>| {
        let shares = Mat3::from_cols_array_2d(&[0, 4, 8].map(|at| [data[at], data[at + 1], data[at + 2]])).transpose();
        let gradients = [-(shares * Vec3::ONE), shares.x_axis, shares.y_axis, shares.z_axis];
        let of_corner = |(own, &corner): (Vec3, &u32)| {
            Mat3::from_cols(own * own.x, own * own.y, own * own.z) * weights[corner as usize].inverse_mass
        };
        let own: Mat3 = gradients.into_iter().zip(corners).map(of_corner).sum();
        // As in the shader, the mean of three eigenvalues and their spread bound the largest.
        let mean = (own.x_axis.x + own.y_axis.y + own.z_axis.z) / 3.0;
        let spread: f32 = (own / mean - Mat3::IDENTITY).to_cols_array().iter().map(|entry| entry * entry).sum();
        let (largest, volume) =
            (mean * (1.0 + (spread * 2.0 / 3.0).sqrt()), (6.0 * shares.determinant()).abs().recip());
        let stiffness = volume * data[3] * data[11] * Weight::mean_stiffness(weights, corners);
        [(STRETCH, largest * stiffness), (VOLUME, 3.0 * mean * stiffness), (FIBER, largest * volume * data[13])]
    };
    Mobilities::of_rows(geometry.volume().iter().flat_map(|volume| &volume.elements).flat_map(rows))
}

/// The substeps a second that a family of rows needs for this modulus, Pa.
fn frequency_for(specimen: &Specimen, family: usize, modulus: f32) -> f32 {
    let params = specimen.params;
    specimen.mobilities.frequency(family, modulus * params.rest_scale / params.solid.density) / specimen.scale
}

/// Those at which the volume bears the fibres' pressure.
fn bearing_frequency(specimen: &Specimen, contraction: &Contraction) -> f32 {
    frequency_for(specimen, VOLUME, contraction.pressure / VOLUME_LOSS * contraction.volume_mobility())
}

fn limits(specimen: &Specimen) -> Limits {
    let (solid, contraction) = (&specimen.params.solid, Contraction::of(&specimen.params.solid));
    let of = |family, is_on: bool, modulus| if is_on { frequency_for(specimen, family, modulus) } else { 0.0 };
    // A fibre that pulls towards no length meets its cap before its floor.
    let fiber = contraction.map_or(solid.fiber.stiffness, |own| own.fiber_stiffness) / (MOST_PULL * COMPLIANCE_FLOOR);
    Limits {
        stretch: of(STRETCH, solid.stretch.is_some(), solid.stiffness * STRETCH_FLOOR),
        volume: of(VOLUME, solid.holds_volume(), solid.bulk_modulus()),
        contraction: of(FIBER, true, fiber).max(contraction.map_or(0.0, |own| bearing_frequency(specimen, &own))),
        ..Limits::default()
    }
}
