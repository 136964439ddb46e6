//! Triangles that are as rigid as possible, with the hinges of woven cloth.

use std::collections::BTreeMap;

use super::element::Element;
use super::kind::{Form, Kind, Material, Specimen};
use super::woven::{TRIANGLE, woven_elements};
use crate::cook::body::Body;
use crate::cook::geometry::Geometry;
use crate::cook::layout::{Layout, Order, Packing};
use crate::desc::{ElementMaps, Model};
use crate::mesh::{Mesh, Surface};

pub(super) const MEMBRANE: Kind = Kind {
    name: "MEMBRANE",
    serves: |body, params| body.is_sheet() && matches!(params.model, Model::Stretch(_)),
    source: include_str!("../../../shaders/constraints/membrane.wgsl"),
    data_pairs: 3,
    loop_turns: 2,
    cook,
    numbers: &["bend_compliance", "rest_scale", "stretch_compliance", "mean_element_size"],
    material,
};

fn cook(geometry: &Geometry, order: Order, packing: Packing) -> Layout {
    let elements = match &geometry.body {
        Body::Sheet(options) => {
            with_factors(woven_elements(geometry), &geometry.mesh, &geometry.surface, &options.elements)
        }
        _ => Vec::new(),
    };
    Layout::new(&elements, &geometry.surface.positions, order, packing)
}

fn material(specimen: &Specimen) -> Material {
    let (params, geometry, spacing) = (specimen.params, specimen.geometry, specimen.spacing());
    let [bend, stretch] = [params.fabric.bending, params.fabric.stretch()].map(|own| specimen.compliance(own));
    let triangles = geometry.surface.faces.len() as f32 * (1.0 + geometry.quad_share);
    let mean_area = spacing * spacing * geometry.samples.len() as f32 / triangles;
    let form = if let Model::Stretch(stretch) = params.model { stretch.into() } else { Form::empty() };
    Material { form, ..specimen.of_fabric([bend, params.rest_scale, stretch, mean_area]) }
}

/// Each triangle gains its face's factors.
fn with_factors(woven: Vec<Element<4>>, mesh: &Mesh, surface: &Surface, elements: &ElementMaps) -> Vec<Element<6>> {
    let mut face_of = BTreeMap::new();
    for (index, face) in mesh.faces.iter().enumerate().filter(|_| !elements.is_empty()) {
        for mut corners in face.triangles().map(|corners| corners.map(|vertex| surface.particle_of[vertex as usize])) {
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
