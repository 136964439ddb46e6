//! How often a surface wraps a point, which tells inside from outside even where it has holes or overlaps itself
//! (Jacobson et al. 2013). Far triangles count as one dipole (Barill et al. 2018).

use std::f32::consts::PI;

use glam::Vec3;

use super::doubled_area;
use super::nearest::{LEAF_SIZE, Nearest};

/// A node is far from this many of its radii on.
const FAR: f32 = 2.0;

pub(crate) struct Winding<'a> {
    tree: &'a Nearest<'a>,
    /// For each node: the sum of its triangles' doubled areas as vectors, and their centre.
    dipoles: Vec<(Vec3, Vec3)>,
}

impl<'a> Winding<'a> {
    pub fn new(tree: &'a Nearest<'a>) -> Self {
        let mut winding = Self { tree, dipoles: vec![Default::default(); tree.boxes.len()] };
        winding.build(0, &tree.triangles);
        winding
    }

    fn corners(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|corner| self.tree.positions[corner as usize])
    }

    fn build(&mut self, node: usize, run: &[[u32; 3]]) {
        let (mut net, mut moment, mut total) = (Vec3::ZERO, Vec3::ZERO, f32::MIN_POSITIVE);
        for triangle in run {
            let (area, sum) =
                (doubled_area(*triangle, self.tree.positions), self.corners(triangle).iter().sum::<Vec3>());
            (net, moment, total) = (net + area, moment + sum * area.length(), total + 3.0 * area.length());
        }
        self.dipoles[node] = (net, moment / total);
        if run.len() > LEAF_SIZE {
            let (left, right) = run.split_at(run.len() / 2);
            self.build(2 * node + 1, left);
            self.build(2 * node + 2, right);
        }
    }

    fn solid_angle(&self, node: usize, run: &[[u32; 3]], point: Vec3) -> f32 {
        let ((low, high), (net, centre)) = (self.tree.boxes[node], self.dipoles[node]);
        let (offset, radius) = (centre - point, (high - centre).max(centre - low));
        if offset.length_squared() > FAR * FAR * radius.length_squared() {
            return net.dot(offset) / (2.0 * offset.length().powi(3));
        }
        if run.len() > LEAF_SIZE {
            let (left, right) = run.split_at(run.len() / 2);
            return self.solid_angle(2 * node + 1, left, point) + self.solid_angle(2 * node + 2, right, point);
        }
        let of_triangle = |triangle: &[u32; 3]| {
            let [a, b, c] = self.corners(triangle).map(|corner| (corner - point).normalize_or_zero());
            2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        run.iter().map(of_triangle).sum()
    }

    /// 1 inside a closed surface whose faces look outwards, and 0 outside it.
    pub fn at(&self, point: Vec3) -> f32 {
        self.solid_angle(0, &self.tree.triangles, point) / (4.0 * PI)
    }
}
