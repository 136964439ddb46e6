//! The energies that a garment is trained to lower: those of a backward Euler step.

use std::f32::consts::TAU;

use burn::tensor::activation::relu;
use burn::tensor::{Int, Tensor, TensorData};
use glam::{Vec3, Vec4};

use super::tensors::{Points, RATE, by_row, device, matrix};
use crate::cook::Element;

/// 1/s². Depth in the body costs each particle as a spring of this much for its mass would. With less,
/// a tight hem passes through a leg instead of riding up it.
pub(super) const COLLISION_STIFFNESS: f32 = 2.5e5;

/// Each loss in joules, as the mean for a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Losses {
    /// Of the warp and the weft.
    pub stretch: f32,
    /// Between them.
    pub shear: f32,
    /// Of the hinges.
    pub bending: f32,
    /// Of particles that are nearer to the body than the cloth's thickness.
    pub collision: f32,
    /// Potential energy, from the world's origin.
    pub gravity: f32,
    /// Of the distance from where each particle was heading.
    pub inertia: f32,
}

impl Losses {
    /// Their sum.
    pub fn total(&self) -> f32 {
        self.parts().iter().sum()
    }

    /// The mean of several.
    pub fn mean(all: &[Self]) -> Self {
        Self::from_parts(std::array::from_fn(|part| {
            all.iter().map(|losses| losses.parts()[part]).sum::<f32>() / all.len() as f32
        }))
    }

    fn parts(&self) -> [f32; 6] {
        [self.stretch, self.shear, self.bending, self.collision, self.gravity, self.inertia]
    }

    pub(super) fn from_parts([stretch, shear, bending, collision, gravity, inertia]: [f32; 6]) -> Self {
        Self { stretch, shear, bending, collision, gravity, inertia }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Material {
    /// Of the warp and the weft, N/m.
    pub stretch: [f32; 2],
    pub shear: f32,
    pub bending: f32,
    pub gravity: Vec3,
    /// Metres from the body.
    pub gap: f32,
}

pub(super) struct Physics {
    triangles: Vec<Element<4>>,
    hinges: Vec<Element<4>>,
    masses: Vec<f32>,
    material: Material,
}

fn column(elements: &[Element<4>], value: impl Fn([f32; 4]) -> f32) -> Tensor<2> {
    matrix(elements.iter().map(|element| value(element.data)).collect(), 1)
}

/// From each element's first corner to each of the next `N`.
fn edges<const N: usize>(points: &Points, elements: &[Element<4>]) -> [Points; N] {
    let corner = |corner: usize| {
        let rows: Vec<i32> = elements.iter().map(|element| element.corners[corner] as i32).collect();
        let rows = Tensor::<1, Int>::from_data(TensorData::new(rows, [elements.len()]), &device());
        points.map(|part| part.select(0, rows.clone()))
    };
    let first = corner(0);
    std::array::from_fn(|edge| corner(edge + 1).minus(&first))
}

/// The mean over frames of the sum over rows, each with its weight.
fn weighted(weights: Tensor<2>, values: Tensor<2>) -> Tensor<1> {
    weights.transpose().matmul(values).mean()
}

impl Physics {
    pub fn new(elements: &[Element<4>], masses: &[f32], material: Material) -> Self {
        let (triangles, hinges) = elements.iter().partition(|element| element.corners[3] == element.corners[0]);
        Self { triangles, hinges, masses: masses.to_vec(), material }
    }

    fn membrane(&self, points: &Points) -> [Tensor<1>; 2] {
        let [a, b] = edges(points, &self.triangles);
        let [warp, weft] = [0, 2].map(|yarn| {
            let [first, second] = [yarn, yarn + 1].map(|share| column(&self.triangles, |shares| shares[share]));
            a.zip(&b, |a, b| a * first.clone() + b * second.clone())
        });
        let energy = |stiffness: f32, strain: Tensor<2>| {
            weighted(column(&self.triangles, |[a, b, c, d]| stiffness / (4.0 * (a * d - b * c).abs())), strain.square())
        };
        let stretch = energy(self.material.stretch[0], warp.length() - 1.0)
            + energy(self.material.stretch[1], weft.length() - 1.0);
        [stretch, energy(self.material.shear, warp.dot(&weft))]
    }

    fn bending(&self, points: &Points) -> Tensor<1> {
        if self.hinges.is_empty() {
            return Tensor::zeros([1], &device());
        }
        let [edge, near, far] = edges(points, &self.hinges);
        let (first, second) = (edge.cross(&near), far.cross(&edge));
        // The sine and the cosine, both times the faces' areas.
        let turn =
            (-first.dot(&far) * edge.length()).atan2(first.dot(&second) + 1e-18) - column(&self.hinges, |data| data[0]);
        let wrapped = turn.clone() - (turn.detach() / TAU).round() * TAU;
        weighted(column(&self.hinges, |data| self.material.bending * data[1] / 2.0), wrapped.square())
    }

    /// In the order of [`Losses`]. For each frame, `coasting` has where each particle was heading, and `planes` the
    /// body's surface under it.
    pub fn terms(&self, points: &Points, coasting: &[Vec<Vec3>], planes: &[Vec<Vec4>]) -> [Tensor<1>; 6] {
        let by_mass =
            |factor: f32, values| weighted(matrix(self.masses.iter().map(|mass| mass * factor).collect(), 1), values);
        let normals = Points([0, 1, 2].map(|axis| by_row(planes, |plane| plane[axis])));
        let depths = relu(by_row(planes, |plane| self.material.gap - plane.w) - points.dot(&normals));
        let heights = points.dot(&Points::from_columns(&[vec![-self.material.gravity]]));
        let strayed = points.minus(&Points::from_columns(coasting));
        let [stretch, shear] = self.membrane(points);
        [
            stretch,
            shear,
            self.bending(points),
            by_mass(COLLISION_STIFFNESS / 2.0, depths.square()),
            by_mass(1.0, heights),
            by_mass(RATE * RATE / 2.0, strayed.dot(&strayed)),
        ]
    }
}
