//! The network in burn, and its optimiser. A matrix has a column for each frame.

use burn::tensor::activation::{relu, sigmoid};
use burn::tensor::{Gradients, Tensor};
use glam::Vec3;

use super::settings::Settings;
use super::tensors::{Frame, Points, matrix, values_of};
use crate::cook::{DESCRIPTOR_SIZE, Tensors, pose_size};

/// Of the layers that every joint shares.
const JOINT_WIDTH: usize = 16;
/// Metres in a unit of the basis, which keeps its steps in proportion to the layers'.
const BASIS_UNIT: f32 = 0.01;
/// The longest gradient, against the running mean of that length.
const CLIP: f32 = 3.0;

pub(super) struct Model {
    /// Each parameter's name, rows and columns.
    shapes: Vec<(String, [usize; 2])>,
    pub values: Vec<Vec<f32>>,
    /// The same as tensors, in a model that is [`tracked`](Self::tracked).
    tensors: Vec<Tensor<2>>,
}

impl Model {
    pub fn new(settings: &Settings, joints: usize, particles: usize) -> Self {
        let Settings { width, components, .. } = *settings;
        let (mut model, mut random) = (
            Self { shapes: Vec::new(), values: Vec::new(), tensors: Vec::new() },
            fastrand::Rng::with_seed(settings.seed.into()),
        );
        // Each layer's name, outputs, inputs and gain. The dynamic ones have no bias, so that no motion gives no code.
        let layers = [
            ("static.0", width, pose_size(joints, settings.morphs.len()), 2.0),
            ("static.1", width, width, 1.0),
            ("joint.0", JOINT_WIDTH, DESCRIPTOR_SIZE, 2.0),
            ("joint.1", JOINT_WIDTH, JOINT_WIDTH, 2.0),
            ("dynamic.0", width, JOINT_WIDTH * joints, 2.0),
            ("dynamic.1", width, width, 2.0),
            ("gru.input", 3 * width, width, 1.0),
            ("gru.state", 3 * width, width, 0.5),
            ("decoder.0", width, width, 2.0),
            ("decoder.1", width, width, 2.0),
            ("decoder.2", components, width, 1.0),
            ("basis", 3 * particles, components, 1e-3),
        ];
        for (name, rows, columns, gain) in layers {
            let reach = f32::sqrt(3.0 * gain / columns as f32);
            model.shapes.push((format!("{name}.weight"), [rows, columns]));
            model.values.push((0..rows * columns).map(|_| reach * (2.0 * random.f32() - 1.0)).collect());
            if ["static", "decoder"].iter().any(|biased| name.starts_with(biased)) {
                model.shapes.push((format!("{name}.bias"), [rows, 1]));
                model.values.push(vec![0.0; rows]);
            }
        }
        model
    }

    /// A copy whose use is recorded for back-propagation.
    pub fn tracked(&self) -> Self {
        let tensors = self
            .shapes
            .iter()
            .zip(&self.values)
            .map(|((_, [_, columns]), values)| matrix(values.clone(), *columns).require_grad());
        Self { shapes: self.shapes.clone(), values: Vec::new(), tensors: tensors.collect() }
    }

    pub fn gradients(&self, all: &Gradients) -> Vec<Vec<f32>> {
        self.tensors.iter().map(|tensor| tensor.grad(all).map(values_of).unwrap_or_default()).collect()
    }

    fn linear(&self, layer: &str, input: Tensor<2>) -> Tensor<2> {
        let own = self.shapes.iter().zip(&self.tensors).filter(|((name, _), _)| name.starts_with(layer));
        own.fold(
            input,
            |input, ((name, _), tensor)| {
                if name.ends_with("weight") { tensor.clone().matmul(input) } else { input + tensor.clone() }
            },
        )
    }

    fn dense(&self, layers: [&str; 2], input: Tensor<2>) -> Tensor<2> {
        layers.iter().fold(input, |input, layer| relu(self.linear(layer, input)))
    }

    /// Takes frames tick by tick, with as many in each as `hidden` has columns. Also returns the last hidden state.
    pub fn coefficients(&self, frames: &[&Frame], mut hidden: Tensor<2>) -> (Tensor<2>, Tensor<2>) {
        let (count, joints, [width, streams]) = (frames.len(), frames[0].motion.len() / DESCRIPTOR_SIZE, hidden.dims());
        let poses =
            matrix(frames.iter().flat_map(|frame| &frame.pose).copied().collect(), frames[0].pose.len()).transpose();
        let motions =
            matrix(frames.iter().flat_map(|frame| &frame.motion).copied().collect(), DESCRIPTOR_SIZE).transpose();
        let by_joint =
            self.dense(["joint.0", "joint.1"], motions).transpose().reshape([count, joints * JOINT_WIDTH]).transpose();
        let fed = self.linear("gru.input", self.dense(["dynamic.0", "dynamic.1"], by_joint));
        let mut codes = Vec::new();
        for first in (0..count).step_by(streams) {
            let (fed, kept) = (fed.clone().narrow(1, first, streams), self.linear("gru.state", hidden.clone()));
            let part = |all: &Tensor<2>, gate: usize| all.clone().narrow(0, gate * width, width);
            let [keep, recall] = [0, 1].map(|gate| sigmoid(part(&fed, gate) + part(&kept, gate)));
            let fresh = (part(&fed, 2) + recall * part(&kept, 2)).tanh();
            hidden = fresh.clone() + keep * (hidden - fresh);
            codes.push(hidden.clone());
        }
        let code = self.dense(["static.0", "static.1"], poses) + Tensor::cat(codes, 1);
        (self.linear("decoder.2", self.dense(["decoder.0", "decoder.1"], code)), hidden)
    }

    pub fn displacements(&self, coefficients: Tensor<2>) -> Points {
        let all = self.linear("basis", coefficients * BASIS_UNIT);
        let particles = all.dims()[0] / 3;
        Points([0, 1, 2].map(|axis| all.clone().narrow(0, axis * particles, particles)))
    }

    pub fn named(&self, prefix: &str, values: &[Vec<f32>]) -> Tensors {
        let shape = |[rows, columns]: [usize; 2], name: &str| {
            if name.ends_with("bias") { vec![rows] } else { vec![rows, columns] }
        };
        self.shapes
            .iter()
            .zip(values)
            .map(|((name, own), values)| (format!("{prefix}{name}"), (shape(*own, name), values.clone())))
            .collect()
    }

    pub fn unnamed(&self, prefix: &str, tensors: &Tensors) -> Option<Vec<Vec<f32>>> {
        let find = |(name, [rows, columns]): &(String, [usize; 2])| {
            Some(tensors.get(&format!("{prefix}{name}"))?.1.clone()).filter(|values| values.len() == rows * columns)
        };
        self.shapes.iter().map(find).collect()
    }

    /// The layers, the template and the basis, which is in metres and leaves pins alone.
    pub fn for_playing(&self, template: &[Vec3], is_free: impl Fn(usize) -> bool) -> Tensors {
        let (mut tensors, count) = (self.named("", &self.values), template.len());
        let (shape, basis) = tensors.remove("basis.weight").unwrap_or_default();
        let scaled =
            basis.iter().enumerate().map(|(at, value)| value * BASIS_UNIT * f32::from(is_free(at / shape[1] % count)));
        tensors.insert("basis".into(), (vec![3, count, shape[1]], scaled.collect()));
        tensors.insert("template".into(), (vec![count, 3], bytemuck::cast_slice(template).to_vec()));
        tensors
    }
}

/// Kingma and Ba 2015, on plain numbers so that a checkpoint is one safetensors file.
pub(super) struct Adam {
    pub means: Vec<Vec<f32>>,
    pub squares: Vec<Vec<f32>>,
}

impl Adam {
    const DECAYS: [f32; 2] = [0.9, 0.99];

    pub fn new(model: &Model) -> Self {
        let zeros: Vec<Vec<f32>> = model.values.iter().map(|values| vec![0.0; values.len()]).collect();
        Self { means: zeros.clone(), squares: zeros }
    }

    /// Takes each shard's gradients. Returns whether they were finite.
    pub fn update(&mut self, model: &mut Model, shards: &[Vec<Vec<f32>>], rate: f32, step: u32) -> bool {
        let add = |mut sum: Vec<f32>, own: Vec<f32>| {
            sum.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            sum
        };
        let sum = shards.iter().map(|shard| shard.concat()).reduce(add).unwrap_or_default();
        let length = sum.iter().map(|slope| slope * slope).sum::<f32>().sqrt();
        let [first, second] = Self::DECAYS.map(|decay| 1.0 - decay.powi(step as i32));
        let usual = (self.squares.iter().flatten().sum::<f32>() / second).sqrt();
        let scale = if step > 10 { (CLIP * usual / length).min(1.0) } else { 1.0 };
        let mut slopes = &sum[..];
        for ((values, means), squares) in model.values.iter_mut().zip(&mut self.means).zip(&mut self.squares) {
            for at in 0..values.len() {
                let slope = slopes[at] * scale;
                means[at] += (slope - means[at]) * (1.0 - Self::DECAYS[0]);
                // The floor keeps a dead unit's moments from becoming subnormal, which is slow.
                squares[at] = (squares[at] + (slope * slope - squares[at]) * (1.0 - Self::DECAYS[1])).max(1e-30);
                means[at] *= f32::from(means[at].abs() > 1e-30);
                values[at] -= rate * means[at] / first / ((squares[at] / second).sqrt() + 1e-10);
            }
            slopes = &slopes[values.len()..];
        }
        length.is_finite()
    }
}
