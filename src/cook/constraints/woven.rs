//! The hinges and triangles of woven cloth. `shaders/constraints/woven.wgsl` reads them.

use std::collections::BTreeMap;

use glam::{Mat2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::element::Element;
use super::kind::{Kind, Specimen};
use super::limits::{Limits, Mobilities, Weight};
use super::link::wings;
use crate::cook::body::{Body, WeaveOptions};
use crate::cook::geometry::Geometry;
use crate::cook::regions::Regions;
use crate::desc::Model;
use crate::mesh::{Mesh, Sample, Surface};

const HINGE: u32 = 0;
pub(super) const TRIANGLE: u32 = 1;
/// Families of rows.
const BENDING: usize = 0;
const SHEARING: usize = 1;
pub(super) const WARP: usize = 2;
const WEFT: usize = 3;
/// A triangle whose height is under this share of its longest side has no usable plane.
const THINNEST: f32 = 1e-4;
/// How far a lattice may be from square: in radians, and as a share of a side.
const LATTICE_SLACK: f32 = 0.05;

pub(super) const WOVEN: Kind = Kind {
    name: "WOVEN",
    serves: |body, model| body.is_sheet() && model == Model::Woven,
    source: include_str!("../../../shaders/constraints/woven.wgsl"),
    data_pairs: 2,
    carried_pairs: 4,
    loop_turns: 2,
    cook: |geometry, order, packing| geometry.lay_out(&woven_elements(geometry), order, packing),
    numbers: &[
        "bend_compliance",
        "shear_compliance",
        "warp_compliance",
        "weft_compliance",
        "strain_limit",
        "yarn_scale",
        "bend_viscosity",
    ],
    material: |specimen| {
        let fabric = &specimen.params.fabric;
        let [bend, shear, warp, weft] =
            [fabric.bending, fabric.shear, fabric.warp, fabric.weft].map(|own| specimen.compliance(own));
        let yarn_scale = specimen.scale * specimen.params.rest_scale;
        specimen.of_fabric([
            bend,
            shear,
            warp,
            weft,
            fabric.strain_limit.min(1e9),
            yarn_scale,
            hinge_viscosity(specimen),
        ])
    },
    mobilities: |geometry, weights| {
        let elements = woven_elements(geometry);
        let of_triangle = |element: &Element<4>| {
            let [warp, _, _, weft] = yarn_mobilities(element, weights).to_cols_array();
            [(SHEARING, warp + weft), (WARP, warp), (WEFT, weft)]
        };
        let triangles = elements.iter().filter(|element| element.family == TRIANGLE);
        Mobilities::of_rows(hinge_rows(&elements, geometry, weights).chain(triangles.flat_map(of_triangle)))
    },
    limits: |specimen| {
        let fabric = &specimen.params.fabric;
        Limits {
            bending: hinge_limit(specimen),
            shear: specimen.frequency_for(SHEARING, fabric.shear),
            stretch: specimen.frequency_for(WARP, fabric.warp).max(specimen.frequency_for(WEFT, fabric.weft)),
            ..Limits::default()
        }
    },
};

/// How much each yarn of a triangle changes under a unit force on each, times the triangle's area and stiffness.
pub(super) fn yarn_mobilities<const N: usize>(triangle: &Element<N>, weights: &[Weight]) -> Mat2 {
    let (shares, corners) = (Mat2::from_cols_slice(&triangle.data).transpose(), &triangle.corners[..3]);
    let gradients = [-shares.x_axis - shares.y_axis, shares.x_axis, shares.y_axis];
    let of_corner = |(own, &corner): (Vec2, &u32)| {
        Mat2::from_cols(own * own.x, own * own.y) * weights[corner as usize].inverse_mass
    };
    let mobility: Mat2 = gradients.into_iter().zip(corners).map(of_corner).sum();
    mobility * (Weight::mean_stiffness(weights, corners) * 0.5 / shares.determinant().abs())
}

pub(super) fn hinge_rows<const N: usize>(
    elements: &[Element<N>],
    geometry: &Geometry,
    weights: &[Weight],
) -> impl Iterator<Item = (usize, f32)> {
    elements.iter().filter(|element| element.family == HINGE).map(|hinge| {
        let [a, b, c, d] = hinge.corners.map(|corner| geometry.surface.position(corner));
        let edge = b - a;
        let [first, second] = [c, d].map(|wing| {
            let (along, out) = ((wing - a).dot(edge) / edge.length_squared(), (wing - a).reject_from(edge).length());
            Vec4::new(along - 1.0, -along, 1.0, 0.0) / out
        });
        let gradient = first + second.xywz();
        let masses = Vec4::from(hinge.corners.map(|corner| weights[corner as usize].inverse_mass));
        (BENDING, masses.dot(gradient * gradient) * hinge.data[1] * Weight::mean_stiffness(weights, &hinge.corners))
    })
}

/// In substeps.
pub(super) fn hinge_viscosity(specimen: &Specimen) -> f32 {
    specimen.params.fabric.bending_viscosity / specimen.substep_dt
}

pub(super) fn hinge_limit(specimen: &Specimen) -> f32 {
    specimen.frequency_for(BENDING, specimen.params.fabric.bending / specimen.scale.powi(2))
}

/// For each edge: the corner opposite, the area and the edge's squared length, in each of its triangles.
type Flaps = BTreeMap<[u32; 2], Vec<(u32, f32, f32)>>;

fn has_area([a, b]: [Vec2; 2]) -> bool {
    a.perp_dot(b).abs() > THINNEST * a.length_squared().max(b.length_squared())
}

/// The UVs of each triangle's edges, by its particles in rising order. They are the faces' own where those are
/// simulated, so that seams are kept, and else the particles'.
fn uv_corners(mesh: &Mesh, surface: &Surface, proxy: Option<&[Sample]>) -> BTreeMap<[u32; 3], [Vec2; 3]> {
    let keyed = |mut corners: [(u32, Vec2); 3]| {
        corners.sort_by_key(|corner| corner.0);
        (corners.map(|corner| corner.0), corners.map(|corner| corner.1))
    };
    match proxy {
        _ if mesh.uvs.is_empty() => BTreeMap::new(),
        Some(samples) => {
            let uv = |at: u32| samples[at as usize].parts().map(|(vertex, weight)| mesh.uvs[vertex] * weight).sum();
            surface.triangles().iter().map(|corners| keyed(corners.map(|at| (at, uv(at))))).collect()
        }
        None => {
            let corner = |vertex: u32| (surface.particle_of[vertex as usize], mesh.uvs[vertex as usize]);
            mesh.triangles().iter().map(|corners| keyed(corners.map(corner))).collect()
        }
    }
}

/// A triangle's edges at rest, along u and v. With no UVs, u runs up the cloth, or along X where that is level.
fn rest_edges(edges: [Vec3; 2], uvs: Option<[Vec2; 2]>, weaving: &WeaveOptions) -> [Vec2; 2] {
    let uvs = uvs.filter(|&uvs| has_area(uvs));
    if let Some((uvs, scale)) = uvs.zip(weaving.pattern_scale) {
        return uvs.map(|uv| uv * scale);
    }
    let normal = edges[0].cross(edges[1]).normalize_or(Vec3::Y);
    let upright =
        (if normal.dot(weaving.up()).abs() > 0.9 { Vec3::X } else { weaving.up() }).reject_from_normalized(normal);
    let u = uvs.map_or(upright, |[a, b]| edges[0] * b.y - edges[1] * a.y).normalize_or(upright.normalize());
    let hand = uvs.map_or(1.0, |[a, b]| a.perp_dot(b).signum());
    edges.map(|edge| Vec2::new(edge.dot(u), edge.dot(normal.cross(u)) * hand))
}

/// Each triangle, with the turn from its u axis to its warp.
fn grained<'a>(
    surface: &'a Surface,
    weaving: &'a WeaveOptions,
    regions: Option<&'a Regions>,
) -> impl Iterator<Item = ([u32; 3], Vec2)> + 'a {
    surface.faces.iter().enumerate().flat_map(move |(number, face)| {
        let region = regions.and_then(|regions| regions.mix_of(number).region);
        let turn = Vec2::from_angle(region.map_or(weaving.grain, |region| weaving.grains[usize::from(region)]));
        face.triangles().map(move |corners| (corners, turn))
    })
}

/// For each particle, how nearly a pull along the slope of `distances` is on the bias: sin² 2θ, at θ from the warp.
pub(crate) fn yarn_bias(geometry: &Geometry, distances: &[f32]) -> Vec<f32> {
    let (mesh, surface, mut sums) = (&geometry.mesh, &geometry.surface, vec![Vec2::ZERO; distances.len()]);
    let Body::Sheet(weaving) = &geometry.body else { return vec![0.0; distances.len()] };
    let uv =
        |at: u32| geometry.samples[at as usize].parts().map(|(vertex, weight)| mesh.uvs[vertex] * weight).sum::<Vec2>();
    for ([a, b, c], turn) in grained(surface, weaving, geometry.regions.as_ref()) {
        let uvs = (!mesh.uvs.is_empty()).then(|| [b, c].map(|end| uv(end) - uv(a)));
        let flat = rest_edges([b, c].map(|end| surface.position(end) - surface.position(a)), uvs, weaving);
        let [first, second] = flat.map(|edge| turn.rotate(edge));
        let rises = [b, c].map(|end| distances[end as usize] - distances[a as usize]);
        let Some(way) = (first * rises[1] - second * rises[0]).try_normalize() else { continue };
        let share = Vec2::new((2.0 * way.element_product()).powi(2), 1.0);
        [a, b, c].into_iter().for_each(|corner| sums[corner as usize] += share);
    }
    sums.into_iter().map(|sum| sum.x / sum.y.max(1.0)).collect()
}

/// Whether every face is about square, with its sides along the yarns. Links then lie as the yarns do.
pub(crate) fn is_lattice(geometry: &Geometry) -> bool {
    let follows_yarns = |triangle: &Element<4>| {
        let edges = Mat2::from_cols_slice(&triangle.data).inverse();
        let mut sides = [edges.x_axis, edges.y_axis, edges.y_axis - edges.x_axis];
        sides.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let is_along = |side: &Vec2| side.abs().min_element() <= LATTICE_SLACK * side.length();
        sides[..2].iter().all(is_along) && sides[1].length() <= (1.0 + LATTICE_SLACK) * sides[0].length()
    };
    geometry.quad_share == 1.0
        && woven_elements(geometry).iter().filter(|element| element.family == TRIANGLE).all(follows_yarns)
}

/// None for anything but a sheet.
pub(crate) fn woven_elements(geometry: &Geometry) -> Vec<Element<4>> {
    let Body::Sheet(options) = &geometry.body else { return Vec::new() };
    let proxy = geometry.has_proxy.then_some(&geometry.samples[..]);
    let mut elements = weave(&geometry.mesh, &geometry.surface, proxy, options, geometry.regions.as_ref());
    let map = &options.bending_stiffness;
    let factor =
        |at: &u32| geometry.samples[*at as usize].parts().map(|(vertex, weight)| map[vertex] * weight).sum::<f32>();
    for hinge in elements.iter_mut().filter(|element| element.family == HINGE && !map.is_empty()) {
        hinge.data[1] *= (hinge.corners[..2].iter().map(factor).sum::<f32>() / 2.0).max(1e-9);
    }
    elements
}

/// Hinges, then triangles. `proxy` has each particle's place on the mesh, if the mesh is not itself simulated.
pub(crate) fn weave(
    mesh: &Mesh,
    surface: &Surface,
    proxy: Option<&[Sample]>,
    weaving: &WeaveOptions,
    regions: Option<&Regions>,
) -> Vec<Element<4>> {
    let uvs = uv_corners(mesh, surface, proxy);
    let edge_between = |from: u32, to: u32| surface.position(to) - surface.position(from);
    let (mut triangles, mut flaps) = (Vec::new(), Flaps::new());
    for (mut corners, turn) in grained(surface, weaving, regions) {
        corners.sort_unstable();
        let [a, b, c] = corners;
        let uv_edges = uvs.get(&corners).map(|[a, b, c]| [*b - *a, *c - *a]);
        let flat = rest_edges([edge_between(a, b), edge_between(a, c)], uv_edges, weaving);
        let [first, second] = flat.map(|edge| turn.rotate(edge));
        let (shares, area) = (Mat2::from_cols(first, second).inverse(), first.perp_dot(second).abs() / 2.0);
        if !has_area([first, second]) || !shares.is_finite() {
            continue;
        }
        triangles.push(Element { corners: [a, b, c, a], family: TRIANGLE, data: shares.to_cols_array() });
        for (edge, opposite, side) in [([a, b], c, first), ([a, c], b, second), ([b, c], a, second - first)] {
            flaps.entry(edge).or_default().push((opposite, area, side.length_squared()));
        }
    }
    let hinge = |([a, b, c, d], weight): ([u32; 4], f32)| {
        let edge = edge_between(a, b);
        let (first, second) = (edge.cross(edge_between(a, c)), edge_between(a, d).cross(edge));
        let angle = first.cross(second).dot(edge.normalize_or_zero()).atan2(first.dot(second));
        let data = [if weaving.pattern_scale.is_some() { 0.0 } else { angle }, weight, 0.0, 0.0];
        (c != d).then_some(Element { corners: [a, b, c, d], family: HINGE, data })
    };
    find_hinges(surface, flaps).into_iter().filter_map(hinge).chain(triangles).collect()
}

/// Each hinge's corners, and its squared edge over its area.
///
/// Between quads a hinge's wings lie straight across one end of the edge, and a diagonal resists only twist. Wings at
/// opposite ends would let a strip shed a fifth of its bending by twisting.
fn find_hinges(surface: &Surface, flaps: Flaps) -> Vec<([u32; 4], f32)> {
    let (mut hinges, mut across) = (Vec::new(), BTreeMap::new());
    for ([a, b], flaps) in flaps {
        let [(c, first_area, squared), (d, second_area, _)] = flaps[..] else { continue };
        let weight = squared / (first_area + second_area);
        let Ok(edge) = surface.edges.binary_search_by_key(&[a, b], |edge| edge.ends) else {
            hinges.push(([a, b, c, d], weight / 2.0));
            continue;
        };
        let [near, far] = surface.edges[edge].faces.map(|face| wings(&surface.faces[face as usize], [a, b]));
        if near[0] == near[1] && far[0] == far[1] {
            hinges.push(([a, b, c, d], weight));
            continue;
        }
        for (end, [c, d]) in [(a, [near[0], far[0]]), (b, [near[1], far[1]])] {
            across.entry((end, c.min(d), c.max(d))).or_insert(([a, b, c, d], 0.0)).1 += weight / 2.0;
        }
    }
    hinges.into_iter().chain(across.into_values()).collect()
}
