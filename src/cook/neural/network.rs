//! A trained garment (Bertiche, Madadi and Escalera 2022), as `shaders/cloth/infer.wgsl` and `displace.wgsl` read it.
//! `docs/neural.md` lists its tensors.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::descriptors::{DESCRIPTOR_SIZE, InputJoint, InputMorph, pose_size};
use crate::cook::block::{Block, vector_pairs};
use crate::cook::body::Body;
use crate::cook::geometry::Geometry;
use crate::error::{Result, check_limit, check_range, invalid};

pub(crate) const MAX_WIDTH: usize = 512;
pub(crate) const MAX_JOINTS: usize = 32;
pub(crate) const MAX_MORPHS: usize = 32;
/// Pairs of the header, which the table of layers follows.
pub(crate) const LAYER_TABLE: u32 = 2;
pub(crate) const LAYERS: [&str; 11] = [
    "static.0",
    "static.1",
    "joint.0",
    "joint.1",
    "dynamic.0",
    "dynamic.1",
    "gru.input",
    "gru.state",
    "decoder.0",
    "decoder.1",
    "decoder.2",
];
/// Metres. A particle farther than this from where it was in training is of another mesh.
const SAME_PLACE: f32 = 1e-4;

/// Each tensor's shape and values, by name.
pub(crate) type Tensors = BTreeMap<String, (Vec<usize>, Vec<f32>)>;

#[derive(Debug)]
pub(crate) struct Packed {
    pub block: Block,
    pub joints: Vec<InputJoint>,
    pub morphs: Vec<InputMorph>,
    /// Of the whole skeleton.
    pub joint_count: usize,
    /// Ticks a second.
    pub rate: f32,
    pub width: u32,
    rest: Vec<Vec3>,
}

/// A trained network that stands in for the solver, for one garment on one character. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Network(pub(crate) Arc<Packed>);

/// `None` in the shape allows any length.
fn tensor<'a, const N: usize>(
    tensors: &'a Tensors,
    name: &str,
    wanted: [Option<usize>; N],
) -> Result<([usize; N], &'a [f32])> {
    let damaged = |problem: &str| invalid(format!("the model's `{name}`"), format!("{problem}; train it again"));
    let (shape, values) = tensors.get(name).ok_or_else(|| damaged("is missing"))?;
    let fits = |shape: &[usize; N]| {
        shape.iter().zip(wanted).all(|(&own, wanted)| own > 0 && wanted.is_none_or(|wanted| own == wanted))
            && shape.iter().try_fold(1usize, |count, &own| count.checked_mul(own)) == Some(values.len())
    };
    let shape =
        shape[..].try_into().ok().filter(fits).ok_or_else(|| damaged(&format!("has the wrong shape {shape:?}")))?;
    if !values.iter().all(|value| value.abs() < 1e6) {
        return Err(damaged("has a value that is not finite"));
    }
    Ok((shape, values))
}

fn read_joints(tensors: &Tensors, joint_count: usize) -> Result<Vec<InputJoint>> {
    let ([count, _], rows) = tensor(tensors, "joints", [None, Some(5)])?;
    check_limit("joints of a network", count, MAX_JOINTS, "train it again")?;
    let joint = |row: &[f32]| {
        check_range("a joint of the model", row[0], 0.0..=joint_count as f32 - 1.0)?;
        check_range("a parent in the model", row[1], -1.0..=count as f32 - 1.0)?;
        Ok(InputJoint {
            joint: row[0] as usize,
            parent: (row[1] >= 0.0).then_some(row[1] as usize),
            origin: Vec3::from_slice(&row[2..]),
        })
    };
    rows.chunks(5).map(joint).collect()
}

/// A model of one body shape has none.
fn read_morphs(tensors: &Tensors) -> Result<Vec<InputMorph>> {
    if !tensors.contains_key("morphs") {
        return Ok(Vec::new());
    }
    let ([count, _], rows) = tensor(tensors, "morphs", [None, Some(3)])?;
    check_limit("morph targets of a network", count, MAX_MORPHS, "train it again")?;
    let morph = |row: &[f32]| {
        check_range("a morph target of the model", row[0], 0.0..=f32::from(u16::MAX))?;
        check_range("the range of a morph target in the model", row[2] - row[1], 1e-3..=1e3)?;
        Ok(InputMorph { target: row[0] as usize, range: [row[1], row[2]] })
    };
    rows.chunks(3).map(morph).collect()
}

/// Adds each layer, with two inputs' weights to a pair and then its biases. Returns the latent width and the number of
/// components.
fn pack_layers(tensors: &Tensors, [joints, morphs]: [usize; 2], block: &mut Block) -> Result<[usize; 2]> {
    let table = block.extend([[0; 2]; 2 * LAYERS.len()]) as usize;
    let mut widths = Vec::new();
    for (index, name) in LAYERS.into_iter().enumerate() {
        let (outputs, inputs) = match name {
            "static.0" => (None, pose_size(joints, morphs)),
            "joint.0" => (None, DESCRIPTOR_SIZE),
            "dynamic.0" => (None, widths[3] * joints),
            "gru.input" => (Some(3 * widths[1]), widths[5]),
            "gru.state" => (Some(3 * widths[1]), widths[1]),
            "decoder.0" => (Some(widths[1]), widths[1]),
            _ => (None, widths[index - 1]),
        };
        let ([count, _], weights) = tensor(tensors, &format!("{name}.weight"), [outputs, Some(inputs)])?;
        let most = if name == "decoder.2" { widths[1] } else { MAX_WIDTH };
        let run = if name.starts_with("joint") {
            count * joints
        } else if name.starts_with("gru") {
            count / 3
        } else {
            count
        };
        if run > most || count % 2 == 1 {
            return Err(invalid(
                format!("the model's `{name}`"),
                format!("must have an even width, of at most {most} in all"),
            ));
        }
        let bias = format!("{name}.bias");
        let biases =
            if tensors.contains_key(&bias) { tensor(tensors, &bias, [Some(count)])?.1 } else { &vec![0.0; count] };
        let pairs =
            (0..inputs / 2).flat_map(|pair| weights.chunks(inputs).map(move |row| [row[2 * pair], row[2 * pair + 1]]));
        let at = block.extend(pairs.chain(biases.iter().map(|&bias| [bias, 0.0])).map(|pair| pair.map(f32::to_bits)));
        block.pairs[table + 2 * index..][..2].copy_from_slice(&[[at, inputs as u32 / 2], [count as u32, 0]]);
        widths.push(count);
    }
    Ok([widths[1], widths[LAYERS.len() - 1]])
}

impl Network {
    /// From the name, shape and values of each tensor of a model's file. With the `formats` feature,
    /// `formats::read_network` reads such a file.
    pub fn new(tensors: impl IntoIterator<Item = (String, Vec<usize>, Vec<f32>)>) -> Result<Self> {
        let tensors: Tensors = tensors.into_iter().map(|(name, shape, values)| (name, (shape, values))).collect();
        let (rate, joint_count) =
            (tensor(&tensors, "rate", [Some(1)])?.1[0], tensor(&tensors, "joint_count", [Some(1)])?.1[0] as usize);
        check_range("the model's rate", rate, 1.0..=60.0)?;
        let (joints, morphs) = (read_joints(&tensors, joint_count)?, read_morphs(&tensors)?);
        let ([count, _], rest) = tensor(&tensors, "rest", [None, Some(3)])?;

        let mut block = Block::new();
        block.extend([[0; 2]; LAYER_TABLE as usize]);
        let [width, components] = pack_layers(&tensors, [joints.len(), morphs.len()], &mut block)?;
        let template = tensor(&tensors, "template", [Some(count), Some(3)])?.1;
        let basis = tensor(&tensors, "basis", [Some(3), Some(count), Some(components)])?.1;
        let component = |component: usize| {
            (0..count).map(move |particle| {
                Vec3::from([0, 1, 2].map(|axis| basis[(axis * count + particle) * components + component]))
            })
        };
        let rows = template.chunks(3).map(Vec3::from_slice).chain((0..components).flat_map(component));
        let basis_at = block.extend(rows.flat_map(|row| vector_pairs(row, 0)));
        let weights = tensor(&tensors, "weights", [Some(count), Some(joints.len())])?.1;
        let weights_at = block.extend_lists(count, |particle| {
            let own =
                joints.iter().zip(&weights[particle as usize * joints.len()..]).filter(|(_, weight)| **weight > 0.0);
            own.map(|(input, weight)| [input.joint as u32, weight.to_bits()]).collect()
        });
        block.pairs[..2].copy_from_slice(&[[joints.len() as u32, components as u32], [basis_at, weights_at]]);
        let rest = rest.chunks(3).map(Vec3::from_slice).collect();
        Ok(Self(Arc::new(Packed { block, joints, morphs, joint_count, rate, width: width as u32, rest })))
    }
}

impl Network {
    /// Refuses particles other than those that it was trained on.
    pub(crate) fn check_mesh(&self, geometry: &Geometry) -> Result<()> {
        let (own, trained) = (&geometry.surface.positions, &self.0.rest);
        let difference = if own.len() != trained.len() || !matches!(geometry.body, Body::Sheet(_)) {
            format!("of {} particles, but this one has {}", trained.len(), own.len())
        } else if let Some(moved) =
            own.iter().zip(trained).position(|(own, trained)| own.distance(*trained) > SAME_PLACE)
        {
            format!("whose particle {moved} was at {:.4}, not {:.4}", trained[moved], own[moved])
        } else {
            return Ok(());
        };
        Err(invalid(
            "the neural model",
            format!("is for another mesh, {difference}; place it as in training, or train it again"),
        ))
    }
}
