//! The segments and bends of a rope. `shaders/constraints/ropes.wgsl` solves them.

use super::element::Element;
use super::kind::{Kind, Material, Specimen};
use super::limits::{Limits, Mobilities, Weight};
use crate::cook::body::Body;
use crate::cook::geometry::Geometry;
use crate::mesh::{Buckets, Surface};

/// Family 0 would be taken for a hinge, which has four corners.
const BEND: u32 = 1;
const SEGMENT: u32 = 2;
/// A cosine. Where three or more segments meet, two that turn by less than this count as one rope passing through.
const STRAIGHT_ON: f32 = 0.5;

pub(super) const ROPES: Kind = Kind {
    name: "ROPES",
    serves: |body, _| matches!(body, Body::Rope(_)),
    source: include_str!("../../../shaders/constraints/ropes.wgsl"),
    data_pairs: 1,
    carried_pairs: 4,
    loop_turns: 2,
    cook: |geometry, order, packing| geometry.lay_out(elements(geometry), order, packing),
    numbers: &[
        "bend_compliance",
        "rest_scale",
        "stretch_compliance",
        "rope_radius",
        "restitution",
        "",
        "bend_viscosity",
    ],
    material,
    mobilities,
    limits: |specimen| {
        let (rope, scale) = (&specimen.params.rope, specimen.scale);
        let mass = specimen.geometry.body.density(specimen.params) * scale.powi(3);
        let length = scale * specimen.params.rest_scale;
        Limits {
            bending: specimen.mobilities.frequency(BEND as usize, rope.bending / (mass * length.powi(3))),
            stretch: specimen.mobilities.frequency(SEGMENT as usize, rope.stretch / (mass * length)),
            ..Limits::default()
        }
    },
};

fn elements(geometry: &Geometry) -> &[Element<2>] {
    if let Body::Rope(elements) = &geometry.body { elements } else { &[] }
}

fn material(specimen: &Specimen) -> Material {
    let (params, rope) = (specimen.params, &specimen.params.rope);
    let [bend, stretch] = [rope.bending, rope.stretch].map(|own| specimen.compliance(own));
    let (radius, viscosity) = (rope.radius * specimen.scale, rope.bending_viscosity / specimen.substep_dt);
    let inverse_density = (specimen.geometry.body.density(params) * specimen.scale.powi(3)).recip();
    Material::new([bend, params.rest_scale, stretch, radius, rope.restitution, 0.0, viscosity], inverse_density)
}

fn mobilities(geometry: &Geometry, weights: &[Weight]) -> Mobilities {
    let row = |&Element { corners, family, data: [first, second] }: &Element<2>| {
        let [middle, a, b, _] = corners.map(|corner| weights[corner as usize].inverse_mass);
        let mobility = match family {
            BEND => {
                let levers = middle * (first.recip() + second.recip()).powi(2) + a / first.powi(2) + b / second.powi(2);
                levers / first.midpoint(second)
            }
            _ => (middle + a) / first,
        };
        (family as usize, mobility * Weight::mean_stiffness(weights, &corners[..3]))
    };
    Mobilities::of_rows(elements(geometry).iter().map(row))
}

/// The pairs of a particle's neighbours between which a rope runs through it.
fn passing(surface: &Surface, particle: u32, neighbours: &[u32]) -> Vec<[u32; 2]> {
    if let &[a, b] = neighbours {
        return vec![[a, b]];
    }
    let way = |to: u32| (surface.position(to) - surface.position(particle)).normalize_or_zero();
    let (mut left, mut pairs) = (neighbours.to_vec(), Vec::new());
    while let Some(a) = left.pop() {
        let straightness = |place: &usize| -way(a).dot(way(left[*place]));
        let best = (0..left.len()).max_by(|x, y| straightness(x).total_cmp(&straightness(y)));
        if let Some(place) = best.filter(|place| straightness(place) > STRAIGHT_ON) {
            pairs.push([a, left.swap_remove(place)]);
        }
    }
    pairs
}

/// Bends, each with the lengths on its two sides; then segments, each with its own.
pub(crate) fn rope_elements(surface: &Surface, neighbours: &Buckets<u32>) -> Vec<Element<2>> {
    let bends = (0..surface.positions.len() as u32).flat_map(|middle| {
        passing(surface, middle, neighbours.get(middle)).into_iter().map(move |[a, b]| Element {
            corners: [middle, a, b, middle],
            family: BEND,
            data: [a, b].map(|end| surface.distance([middle, end])),
        })
    });
    let segments = surface.edges.iter().map(|edge| edge.ends).map(|[a, b]| Element {
        corners: [a, b, a, a],
        family: SEGMENT,
        data: [surface.distance([a, b]), 0.0],
    });
    bends.chain(segments).collect()
}
