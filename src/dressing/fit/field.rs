//! The signed distance to a dressed body, on a grid that is filled in where it is asked for.

use glam::{IVec3, Vec3};

use super::body::Body;
use crate::mesh::{Nearest, Winding, bounds, doubled_area};

/// Metres: between nodes, and round the body. Farther off, it is only said to be that far.
const CELL: f32 = 0.01;
const MARGIN: f32 = 0.12;
/// Along the body's longest side, however large that is.
const MOST_CELLS: f32 = 300.0;

/// The triangles that are not buried in another part of the body, or under a layer.
pub(super) fn exposed(body: &Body, winding: &Winding) -> Vec<[u32; 3]> {
    let is_exposed = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|own| body.positions[own as usize]);
        let (centre, lift) = ((a + b + c) / 3.0, doubled_area(*corners, &body.positions).normalize_or_zero() * 0.002);
        [a, b, c].iter().any(|corner| winding.at(corner.lerp(centre, 0.5) + lift) < 0.5)
    };
    let exposed: Vec<[u32; 3]> = body.triangles.iter().copied().filter(is_exposed).collect();
    if exposed.is_empty() { body.triangles.clone() } else { exposed }
}

pub(super) struct Field<'a> {
    surface: &'a Nearest<'a>,
    winding: &'a Winding<'a>,
    origin: Vec3,
    cell: f32,
    counts: IVec3,
    /// NaN until it is known.
    nodes: Vec<f32>,
}

impl<'a> Field<'a> {
    pub fn new(body: &Body, surface: &'a Nearest<'a>, winding: &'a Winding<'a>) -> Self {
        let (low, high) = bounds(body.positions.iter().copied());
        let size = high - low + 2.0 * MARGIN;
        let cell = CELL.max(size.max_element() / MOST_CELLS);
        let counts = (size / cell).ceil().as_ivec3() + 1;
        Self {
            surface,
            winding,
            origin: low - MARGIN,
            cell,
            counts,
            nodes: vec![f32::NAN; counts.element_product() as usize],
        }
    }

    fn node(&mut self, at: IVec3) -> f32 {
        let node = &mut self.nodes[((at.z * self.counts.y + at.y) * self.counts.x + at.x) as usize];
        if node.is_nan() {
            let point = self.origin + at.as_vec3() * self.cell;
            *node = self.surface.distance(point) * if self.winding.at(point) > 0.5 { -1.0 } else { 1.0 };
        }
        *node
    }

    /// The distance, negative inside; and the direction in which it grows.
    pub fn at(&mut self, point: Vec3) -> (f32, Vec3) {
        let place = (point - self.origin) / self.cell;
        let (first, shares) = (place.floor().as_ivec3(), place - place.floor());
        if first.min_element() < 0 || first.cmpge(self.counts - 1).any() {
            return (MARGIN, Vec3::ZERO);
        }
        let (mut distance, mut gradient) = (0.0, Vec3::ZERO);
        for corner in (0..8).map(|bits| IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2)) {
            let signs = 2.0 * corner.as_vec3() - 1.0;
            let (value, own) = (self.node(first + corner), 0.5 + signs * (shares - 0.5));
            distance += value * own.element_product();
            gradient += value * signs * Vec3::new(own.y * own.z, own.z * own.x, own.x * own.y);
        }
        (distance, gradient.normalize_or_zero())
    }
}
