//! Distance links for stretch, shear and bend.

use glam::Vec3;

use super::kind::{Kind, Material, Specimen};
use super::limits::{Limits, Mobilities, Weight};
use super::link::{Family, Link};
use crate::cook::geometry::Geometry;
use crate::desc::{Fabric, Model};

/// A distance link has no stiffness against a small bend. With this times B / length², a link across two edges stores
/// the energy of a true hinge at a bend of half a radian.
const BEND_LINK_FACTOR: f32 = 256.0;
/// N/m. Stiffer than this is rigid.
const RIGID: f32 = 1e12;

pub(crate) const LINKS: Kind = Kind {
    name: "LINKS",
    serves: |body, model| body.is_sheet() && model == Model::Links,
    source: include_str!("../../../shaders/constraints/links.wgsl"),
    data_pairs: 0,
    carried_pairs: 1,
    loop_turns: 2,
    cook: |geometry, order, packing| geometry.lay_out(geometry.links(), order, packing),
    // A share is the part of each correction that is applied.
    numbers: &[
        "bend_compliance",
        "shear_compliance",
        "stretch_compliance",
        "bend_share",
        "shear_share",
        "stretch_share",
        "link_scale",
    ],
    material,
    mobilities,
    limits,
};

/// Of bend, shear and stretch links. The first two also resist stretching, so the last has only what they leave.
fn link_stiffness(fabric: &Fabric, quad_share: f32, spacing: f32) -> Vec3 {
    let (whole, bending, shear) = (fabric.stretch(), fabric.bending * BEND_LINK_FACTOR, fabric.shear);
    if whole == 0.0 || whole > RIGID || bending.is_infinite() {
        return Vec3::new(bending, shear, whole);
    }
    // A lattice of sides k and diagonals g has the modulus k (k + 2g) / (k + g).
    let diagonals = 2.0 * shear.min(RIGID) * quad_share;
    let sides = (whole + whole * whole / (whole.hypot(diagonals) + diagonals)) / 2.0;
    let spans = (bending / (spacing * spacing)).min(sides / 2.0);
    Vec3::new(spans * spacing * spacing, shear, sides - spans)
}

fn material(specimen: &Specimen) -> Material {
    let params = specimen.params;
    if let Some(rates) = params.convergence {
        let [bend, stretch] =
            [rates.bending, rates.stretch].map(|rate| 1.0 - (1.0 - rate).powf(specimen.substep_dt / 0.1));
        return specimen.of_fabric([0.0, 0.0, 0.0, bend, stretch, stretch, params.rest_scale]);
    }
    let stiffness = link_stiffness(&params.fabric, specimen.geometry.quad_share, specimen.spacing());
    let [bend, shear, stretch] = stiffness.to_array().map(|own| specimen.compliance(own));
    specimen.of_fabric([bend, shear, stretch, 1.0, 1.0, 1.0, params.rest_scale])
}

fn mobilities(geometry: &Geometry, weights: &[Weight]) -> Mobilities {
    let row = |link: &Link| {
        let mobility: f32 = link.ends.iter().map(|&end| weights[end as usize].inverse_mass).sum();
        let per_length = if link.family == Family::Bend { link.rest_length.powi(-2) } else { 1.0 };
        (link.family as usize, mobility * link.factor() * per_length * Weight::mean_stiffness(weights, &link.ends))
    };
    Mobilities::of_rows(geometry.links().iter().map(row))
}

fn limits(specimen: &Specimen) -> Limits {
    if specimen.params.convergence.is_some() {
        return Limits::default();
    }
    let own = link_stiffness(&specimen.params.fabric, specimen.geometry.quad_share, specimen.spacing());
    Limits {
        bending: specimen.frequency_for(Family::Bend as usize, own.x / specimen.scale.powi(2)),
        shear: specimen.frequency_for(Family::Shear as usize, own.y),
        stretch: specimen.frequency_for(Family::Stretch as usize, own.z),
        ..Limits::default()
    }
}
