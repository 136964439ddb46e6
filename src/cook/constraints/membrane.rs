//! Triangles that are as rigid as possible, with the hinges of woven cloth.

use std::collections::BTreeMap;

use super::choice::choose_model;
use super::element::Element;
use super::kind::{Form, Kind, Material, Specimen};
use super::limits::{Limits, Mobilities, STRETCH_FLOOR, Weight};
use super::woven::{TRIANGLE, WARP, hinge_limit, hinge_rows, hinge_viscosity, woven_elements, yarn_mobilities};
use crate::cook::body::Body;
use crate::cook::geometry::Geometry;
use crate::desc::{ElementMaps, Model};
use crate::mesh::{Mesh, Surface};

pub(super) const MEMBRANE: Kind = Kind {
    name: "MEMBRANE",
    serves: |body, model| body.is_sheet() && matches!(model, Model::Stretch(_)),
    source: include_str!("../../../shaders/constraints/membrane.wgsl"),
    data_pairs: 3,
    carried_pairs: 4,
    loop_turns: 2,
    cook: |geometry, order, packing| geometry.lay_out(&elements(geometry), order, packing),
    numbers: &["bend_compliance", "rest_scale", "stretch_compliance", "mean_element_size", "", "", "bend_viscosity"],
    material,
    mobilities,
    limits: |specimen| Limits {
        bending: hinge_limit(specimen),
        stretch: specimen.frequency_for(WARP, specimen.params.fabric.stretch() * STRETCH_FLOOR),
        ..Limits::default()
    },
};

fn elements(geometry: &Geometry) -> Vec<Element<6>> {
    let Body::Sheet(options) = &geometry.body else { return Vec::new() };
    with_factors(woven_elements(geometry), &geometry.mesh, &geometry.surface, &options.elements)
}

fn mobilities(geometry: &Geometry, weights: &[Weight]) -> Mobilities {
    let elements = elements(geometry);
    let of_triangle = |triangle: &Element<6>| {
        let [warp, crossed, _, weft] = yarn_mobilities(triangle, weights).to_cols_array();
        (WARP, (warp.midpoint(weft) + crossed.hypot((warp - weft) / 2.0)) * triangle.data[4])
    };
    let triangles = elements.iter().filter(|element| element.family == TRIANGLE);
    Mobilities::of_rows(hinge_rows(&elements, geometry, weights).chain(triangles.map(of_triangle)))
}

fn material(specimen: &Specimen) -> Material {
    let (params, geometry, spacing) = (specimen.params, specimen.geometry, specimen.spacing());
    let [bend, stretch] = [params.fabric.bending, params.fabric.stretch()].map(|own| specimen.compliance(own));
    let triangles = geometry.surface.faces.len() as f32 * (1.0 + geometry.quad_share);
    let mean_area = spacing * spacing * geometry.samples.len() as f32 / triangles;
    let form =
        if let Model::Stretch(stretch) = choose_model(geometry, params) { stretch.into() } else { Form::empty() };
    Material {
        form,
        ..specimen.of_fabric([bend, params.rest_scale, stretch, mean_area, 0.0, 0.0, hinge_viscosity(specimen)])
    }
}

/// Each triangle gains its face's factors.
fn with_factors(woven: Vec<Element<4>>, mesh: &Mesh, surface: &Surface, elements: &ElementMaps) -> Vec<Element<6>> {
    let mut face_of = BTreeMap::new();
    for (index, face) in mesh.faces.iter().enumerate().filter(|_| !elements.is_empty()) {
        let triangles = face.starting_at_reflex(&mesh.positions).triangles();
        for mut corners in triangles.map(|corners| corners.map(|vertex| surface.particle_of[vertex as usize])) {
            corners.sort_unstable();
            face_of.insert(corners, index);
        }
    }
    let widen = |Element { corners, family, data }: Element<4>| {
        let face = face_of.get(&corners[..3]).filter(|_| family == TRIANGLE);
        let [stiffness, viscosity, rest_scale, _] = face.map_or([1.0; 4], |&face| elements.of(face));
        let [a, b, c, d] = data.map(|share| share / rest_scale);
        Element { corners, family, data: [a, b, c, d, stiffness, viscosity] }
    };
    woven.into_iter().map(widen).collect()
}
