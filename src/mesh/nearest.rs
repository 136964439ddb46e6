//! Closest points on a triangle mesh, through a tree of boxes.

use glam::{Vec3, Vec3Swizzles};

use super::{bounds, doubled_area};

pub(super) const LEAF_SIZE: usize = 4;

/// A point of a mesh, as a blend of three vertices.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Sample {
    pub vertices: [u32; 3],
    pub weights: Vec3,
}

impl Sample {
    pub fn at_vertex(vertex: u32) -> Self {
        Self { vertices: [vertex; 3], weights: Vec3::X }
    }

    /// The corners that count, with their weights.
    pub fn parts(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        self.vertices
            .map(|vertex| vertex as usize)
            .into_iter()
            .zip(self.weights.to_array())
            .filter(|part| part.1 > 1e-4)
    }

    pub fn point(&self, positions: &[Vec3]) -> Vec3 {
        (0..3).map(|k| positions[self.vertices[k] as usize] * self.weights[k]).sum()
    }
}

/// Barycentric weights of the triangle's closest point to `point`.
pub(crate) fn closest_weights(corners: [Vec3; 3], point: Vec3) -> Vec3 {
    let [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let inside = Vec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    if inside.min_element() >= 0.0 && inside.element_sum() > f32::MIN_POSITIVE {
        return inside / inside.element_sum();
    }
    let on_side = |k: usize| {
        let (from, to) = ([a, b, c][k], [b, c, a][k]);
        let along = (from.dot(from - to) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (from.lerp(to, along).length_squared(), Vec3::AXES[k].lerp(Vec3::AXES[(k + 1) % 3], along))
    };
    (1..3).map(on_side).fold(on_side(0), |best, side| if side.0 < best.0 { side } else { best }).1
}

pub(crate) struct Nearest<'a> {
    pub(super) positions: &'a [Vec3],
    /// Ordered so that each node owns one run of them, split in the middle.
    pub(super) triangles: Vec<[u32; 3]>,
    /// Node n has the children 2n + 1 and 2n + 2.
    pub(super) boxes: Vec<(Vec3, Vec3)>,
}

impl<'a> Nearest<'a> {
    /// There must be at least one triangle.
    pub fn new(positions: &'a [Vec3], triangles: Vec<[u32; 3]>) -> Self {
        let boxes = vec![(Vec3::ZERO, Vec3::ZERO); 2 * triangles.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        let mut tree = Self { positions, triangles, boxes };
        tree.build(0, 0, tree.triangles.len());
        tree
    }

    /// Of some points alone. There must be at least one.
    pub fn among(positions: &'a [Vec3], points: impl IntoIterator<Item = u32>) -> Self {
        Self::new(positions, points.into_iter().map(|point| [point; 3]).collect())
    }

    /// The nearest of those.
    pub fn point(&self, to: Vec3) -> u32 {
        self.sample(to, Vec3::ZERO).vertices[0]
    }

    fn build(&mut self, node: usize, start: usize, end: usize) {
        let (positions, run) = (self.positions, &mut self.triangles[start..end]);
        let (low, high) = bounds(run.iter().flatten().map(|&corner| positions[corner as usize]));
        self.boxes[node] = (low, high);
        if run.len() > LEAF_SIZE {
            let (axis, half) = ((high - low).max_position(), run.len() / 2);
            let key = |triangle: &[u32; 3]| triangle.iter().map(|&v| positions[v as usize][axis]).sum::<f32>();
            run.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));
            self.build(2 * node + 1, start, start + half);
            self.build(2 * node + 2, start + half, end);
        }
    }

    /// How many triangles a segment passes through, not counting those that have a corner at one of its ends.
    #[cfg(feature = "scene")]
    pub fn piercings(&self, [from, to]: [Vec3; 2]) -> usize {
        let pierced = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.positions[corner as usize]);
            let side = |p: Vec3, q: Vec3| (to - from).dot((p - from).cross(q - from)).signum();
            let normal = (b - a).cross(c - a);
            [from, to].iter().all(|end| ![a, b, c].contains(end))
                && normal.dot(from - a) * normal.dot(to - a) < -1e-12 * normal.length_squared()
                && (side(a, b) + side(b, c) + side(c, a)).abs() == 3.0
        };
        self.overlapping(from.min(to), from.max(to)).into_iter().filter(pierced).count()
    }

    /// How often an edge of a surface passes through a triangle.
    #[cfg(feature = "scene")]
    pub fn crossings(&self, edged: &super::Surface) -> usize {
        let (low, high) = bounds(edged.positions.iter().copied());
        let is_near = low.cmple(self.boxes[0].1).all() && high.cmpge(self.boxes[0].0).all();
        let edges = edged.edges.iter().take_while(|_| is_near);
        edges.map(|edge| self.piercings(edge.ends.map(|end| edged.position(end)))).sum()
    }

    /// Whether most of six rays from the point leave through more faces than they enter by, or fewer. A small hole
    /// fools only one.
    pub fn encloses(&self, point: Vec3) -> bool {
        let mut votes = 0;
        for axis in Vec3::AXES {
            let mut windings = [0; 2];
            for corners in self.overlapping(point - axis * 1e9, point + axis * 1e9) {
                let [a, b, c] = corners.map(|corner| self.positions[corner as usize] - point);
                let sides = Vec3::new(b.cross(c).dot(axis), c.cross(a).dot(axis), a.cross(b).dot(axis));
                if sides.min_element() > 0.0 || sides.max_element() < 0.0 {
                    let ahead = (a * sides.x + b * sides.y + c * sides.z).dot(axis) / sides.element_sum() > 0.0;
                    windings[usize::from(ahead)] += sides.x.signum() as i32;
                }
            }
            votes += windings.iter().filter(|&&winding| winding != 0).count();
        }
        votes > 3
    }

    /// Where a segment that starts inside the surface first leaves it short of its end.
    pub fn exit(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        /// Of the segment and of a triangle's sides. Rounding must not let it through between two triangles.
        const SLACK: f32 = 1e-4;
        let way = to - from;
        let is_met = |low: Vec3, high: Vec3| {
            let (offset, half) = (from.midpoint(to) - low.midpoint(high), (high - low) / 2.0 + SLACK * way.length());
            let across = half.yzx() * way.abs().zxy() + half.zxy() * way.abs().yzx();
            offset.abs().cmple(half + way.abs() / 2.0).all() && offset.cross(way).abs().cmple(across).all()
        };
        let crossing = |corners: [u32; 3]| {
            let ([a, b, c], normal) =
                (corners.map(|own| self.positions[own as usize] - from), doubled_area(corners, self.positions));
            let weights = Vec3::new(b.cross(c).dot(way), c.cross(a).dot(way), a.cross(b).dot(way)) / normal.dot(way);
            let share = a.dot(normal) / normal.dot(way);
            (weights.cmpge(Vec3::splat(-SLACK)).all() && (0.0..1.0).contains(&share)).then_some(share)
        };
        let mut shares: Vec<f32> = self.in_boxes(is_met).into_iter().filter_map(crossing).chain([1.0]).collect();
        shares.sort_by(f32::total_cmp);
        // Pieces may overlap, so a crossing need not lead out.
        let nudge = Vec3::new(0.07, 0.19, 0.31) * SLACK * way.length();
        let is_outside = |ends: &&[f32]| {
            ends[1] - ends[0] > 10.0 * SLACK && !self.encloses(from + way * ends[0].midpoint(ends[1]) + nudge)
        };
        shares.windows(2).find(is_outside).map(|ends| from + way * ends[0])
    }

    /// Every triangle in a leaf whose box meets this one.
    pub fn overlapping(&self, low: Vec3, high: Vec3) -> Vec<[u32; 3]> {
        self.in_boxes(|own_low, own_high| own_low.cmple(high).all() && own_high.cmpge(low).all())
    }

    fn in_boxes(&self, is_met: impl Fn(Vec3, Vec3) -> bool) -> Vec<[u32; 3]> {
        let (mut found, mut stack) = (Vec::new(), vec![(0, 0, self.triangles.len())]);
        while let Some((node, start, end)) = stack.pop() {
            let middle = start + (end - start) / 2;
            match is_met(self.boxes[node].0, self.boxes[node].1) {
                true if end - start > LEAF_SIZE => {
                    stack.extend([(2 * node + 1, start, middle), (2 * node + 2, middle, end)])
                }
                true => found.extend_from_slice(&self.triangles[start..end]),
                false => {}
            }
        }
        found
    }

    /// From a point to the surface.
    #[cfg(feature = "scene")]
    pub fn distance(&self, point: Vec3) -> f32 {
        self.sample(point, Vec3::ZERO).point(self.positions).distance(point)
    }

    /// The closest point. A triangle that looks away from `facing` counts as twice as far; pass zero for none.
    pub fn sample(&self, point: Vec3, facing: Vec3) -> Sample {
        let gap = |node: usize| point.distance_squared(point.clamp(self.boxes[node].0, self.boxes[node].1));
        let mut best = (f32::INFINITY, Sample::at_vertex(self.triangles[0][0]));
        let mut stack = vec![(0, 0, self.triangles.len())];
        while let Some((node, start, end)) = stack.pop() {
            if gap(node) >= best.0 {
                continue;
            }
            if end - start > LEAF_SIZE {
                let middle = start + (end - start) / 2;
                let (left, right) = ((2 * node + 1, start, middle), (2 * node + 2, middle, end));
                stack.extend(if gap(left.0) < gap(right.0) { [right, left] } else { [left, right] });
                continue;
            }
            for &vertices in &self.triangles[start..end] {
                let weights = closest_weights(vertices.map(|corner| self.positions[corner as usize]), point);
                let sample = Sample { vertices, weights };
                let penalty = if doubled_area(vertices, self.positions).dot(facing) < 0.0 { 4.0 } else { 1.0 };
                let cost = sample.point(self.positions).distance_squared(point) * penalty;
                if cost < best.0 {
                    best = (cost, sample);
                }
            }
        }
        best.1
    }
}
