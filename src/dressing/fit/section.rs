//! Slices through a mesh, as a tape measure sees them.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec3Swizzles};

/// A girth is π times the mean width in this many directions.
const DIRECTIONS: u32 = 12;

/// The convex outline of some points, seen from above.
#[derive(Clone, Copy, Debug)]
pub(super) struct Section {
    pub centre: Vec2,
    /// Across, and from front to back.
    pub size: Vec2,
    pub girth: f32,
}

impl Section {
    /// `None` for points that enclose nothing.
    pub fn of(points: &[Vec3]) -> Option<Self> {
        let span = |way: Vec2| {
            let along = points.iter().map(|at| at.xz().dot(way));
            along.fold([f32::MAX, f32::MIN], |[low, high], at| [low.min(at), high.max(at)])
        };
        let [x, z] = [Vec2::X, Vec2::Y].map(span);
        let (low, high) = (Vec2::new(x[0], z[0]), Vec2::new(x[1], z[1]));
        let spans = (0..DIRECTIONS).map(|turn| span(Vec2::from_angle(PI * turn as f32 / DIRECTIONS as f32)));
        let girth = PI * spans.map(|[low, high]| high - low).sum::<f32>() / DIRECTIONS as f32;
        high.cmpgt(low).all().then(|| Self { centre: low.midpoint(high), size: high - low, girth })
    }
}

/// Where the sides of triangles pass through the zero of a field, which is given at their corners.
pub(super) fn contour(positions: &[Vec3], triangles: &[[u32; 3]], field: impl Fn(usize) -> f32) -> Vec<Vec3> {
    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let crossing = |ends: [u32; 2]| {
        let [from, to] = ends.map(|end| field(end as usize));
        let [first, second] = ends.map(|end| positions[end as usize]);
        ((from < 0.0) != (to < 0.0)).then(|| first.lerp(second, from / (from - to))).filter(|at| at.is_finite())
    };
    sides.filter_map(crossing).collect()
}

/// A trunk or a limb, or the cloth round one, standing along Y.
#[derive(Default)]
pub(super) struct Column {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Its open ends. Where one is slanted or slit, it stands in for the cloth that a slice misses.
    pub top: Vec<Vec3>,
    pub bottom: Vec<Vec3>,
}

impl Column {
    pub fn at(&self, height: f32) -> Option<Section> {
        let mut points = contour(&self.positions, &self.triangles, |own| self.positions[own].y - height);
        points
            .extend(self.top.iter().filter(|at| at.y <= height).chain(self.bottom.iter().filter(|at| at.y >= height)));
        Section::of(&points)
    }

    /// At some heights from one to another, each with its height.
    pub fn between(&self, low: f32, high: f32) -> impl Iterator<Item = (f32, Section)> {
        const SLICES: u32 = 16;
        let heights = (0..=SLICES).map(move |slice| low + (high - low) * slice as f32 / SLICES as f32);
        heights.filter_map(|height| Some((height, self.at(height)?)))
    }

    pub fn widest(&self, low: f32, high: f32) -> f32 {
        self.between(low, high).map(|(_, section)| section.girth).fold(0.0, f32::max)
    }
}

pub(super) fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len().max(1) as f32
}

/// 0 at `from` and 1 at `to`, and level beyond them.
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
