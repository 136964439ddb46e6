//! What the parts of the trainer share: frames of motion, and points as tensors.

use burn::tensor::{Device, Tensor, TensorData};
use glam::{Affine3A, Vec3};

/// Ticks a second.
pub(super) const RATE: f32 = 30.0;

pub(super) struct Frame {
    /// In the world.
    pub skeleton: Vec<Affine3A>,
    /// Of the morph targets.
    pub weights: Vec<f32>,
    pub pose: Vec<f32>,
    pub motion: Vec<f32>,
}

pub(super) fn device() -> Device {
    Device::flex().autodiff()
}

pub(super) fn matrix(values: Vec<f32>, columns: usize) -> Tensor<2> {
    let rows = values.len() / columns;
    Tensor::from_data(TensorData::new(values, [rows, columns]), &device())
}

pub(super) fn values_of<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().iter().collect()
}

/// A matrix for each axis, with a row for each point and a column for each frame.
#[derive(Clone)]
pub(super) struct Points(pub [Tensor<2>; 3]);

pub(super) fn by_row<T>(columns: &[Vec<T>], part: impl Fn(&T) -> f32) -> Tensor<2> {
    matrix(
        (0..columns[0].len()).flat_map(|row| columns.iter().map(move |column| &column[row])).map(part).collect(),
        columns.len(),
    )
}

impl Points {
    pub fn from_columns(columns: &[Vec<Vec3>]) -> Self {
        Self([0, 1, 2].map(|axis| by_row(columns, |point| point[axis])))
    }

    pub fn columns(&self) -> Vec<Vec<Vec3>> {
        let ([rows, count], [x, y, z]) = (self.0[0].dims(), self.0.clone().map(values_of));
        (0..count)
            .map(|column| (0..rows).map(|row| row * count + column).map(|at| Vec3::new(x[at], y[at], z[at])).collect())
            .collect()
    }

    pub fn map(&self, change: impl Fn(Tensor<2>) -> Tensor<2>) -> Self {
        Self(self.0.clone().map(change))
    }

    pub fn zip(&self, other: &Self, join: impl Fn(Tensor<2>, Tensor<2>) -> Tensor<2>) -> Self {
        Self([0, 1, 2].map(|axis| join(self.0[axis].clone(), other.0[axis].clone())))
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.zip(other, |a, b| a - b)
    }

    pub fn dot(&self, other: &Self) -> Tensor<2> {
        let [x, y, z] = self.zip(other, |a, b| a * b).0;
        x + y + z
    }

    pub fn length(&self) -> Tensor<2> {
        (self.dot(self) + 1e-20).sqrt()
    }

    pub fn cross(&self, other: &Self) -> Self {
        let product = |a: usize, b: usize| self.0[a % 3].clone() * other.0[b % 3].clone();
        Self([0, 1, 2].map(|axis| product(axis + 1, axis + 2) - product(axis + 2, axis + 1)))
    }
}
