//! A glTF's nodes and animations.

use std::ops::Range;

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use gltf::animation;

use super::accessor::Buffers;
use super::morphs;
use crate::animation::{Channel, Clip, Interpolation, Node, Property, Rig};

/// Scale, rotation and translation. The gltf crate loses the rotation of a matrix that flattens.
fn decomposed(transform: gltf::scene::Transform) -> (Vec3, Vec4, Vec3) {
    let (translation, mut rotation, scale) = transform.clone().decomposed();
    if scale.contains(&0.0) && matches!(transform, gltf::scene::Transform::Matrix { .. }) {
        let linear = Mat3::from_mat4(Mat4::from_cols_array_2d(&transform.matrix()));
        let mut axes = [0, 1, 2].map(|k| (linear.col(k) / scale[k]).normalize_or_zero());
        let first = (0..3).max_by(|&a, &b| scale[a].abs().total_cmp(&scale[b].abs())).unwrap_or(0);
        let [a, b, c] = [0, 1, 2].map(|k| (first + k) % 3);
        axes[a] = axes[a].normalize_or(Vec3::AXES[a]);
        axes[b] = (axes[b] + axes[c].cross(axes[a])).normalize_or(axes[a].any_orthonormal_vector());
        axes[c] = axes[a].cross(axes[b]);
        rotation = Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).into();
    }
    (scale.into(), rotation.into(), translation.into())
}

/// For each of the file's nodes: its place in the rig, where parents come first; and those of its morph targets.
pub(super) struct Places {
    pub order: Vec<usize>,
    pub targets: Vec<Range<usize>>,
}

/// The rig has no joints yet. `names` are those of each mesh's morph targets.
pub(super) fn read(
    document: &gltf::Document,
    buffers: &Buffers,
    names: &[Vec<String>],
) -> Result<(Rig, Places), String> {
    let mut is_child = vec![false; document.nodes().len()];
    document.nodes().flat_map(|node| node.children()).for_each(|child| is_child[child.index()] = true);
    let mut waiting: Vec<_> =
        document.nodes().filter(|node| !is_child[node.index()]).map(|node| (node, None)).collect();
    let (mut rig, mut order) = (Rig::default(), vec![None; is_child.len()]);
    let not_a_tree = || "has a node with two parents, or one that is its own ancestor; export it again".to_string();
    while let Some((node, parent)) = waiting.pop() {
        if order[node.index()].replace(rig.nodes.len()).is_some() {
            return Err(not_a_tree());
        }
        waiting.extend(node.children().map(|child| (child, Some(rig.nodes.len()))));
        let (scale, rotation, translation) = decomposed(node.transform());
        let name = node
            .name()
            .or(node.mesh().and_then(|mesh| mesh.name()))
            .map_or(format!("node{}", node.index()), String::from);
        let (rotation, is_named) = (Quat::from_vec4(rotation.normalize_or(Vec4::W)), node.name().is_some());
        rig.nodes.push(Node { rotation, scale, is_named, ..Node::new(&name, parent, translation) });
    }
    let order: Vec<usize> = order.into_iter().collect::<Option<_>>().ok_or_else(not_a_tree)?;
    let targets = morphs::add_to(&mut rig, document, names)?;
    for (clip, json) in document.animations().zip(&document.as_json().animations) {
        let name = clip.name().unwrap_or_default().to_string();
        let aimed = |(_, json): &(_, &gltf::json::animation::Channel)| json.target.node.value() < order.len();
        let channels = clip.channels().zip(&json.channels).filter(aimed);
        let channels = channels.map(|(channel, _)| read_channel(&channel, buffers, &order, &targets));
        let channels =
            channels.collect::<Result<Vec<_>, _>>().map_err(|problem| format!("clip `{name}`: {problem}"))?;
        rig.clips.push(Clip { name, channels: channels.concat() }.into());
    }
    Ok((rig, Places { order, targets }))
}

fn read_channel(
    channel: &animation::Channel,
    buffers: &Buffers,
    order: &[usize],
    targets: &[Range<usize>],
) -> Result<Vec<Channel>, String> {
    let node = channel.target().node().index();
    let (property, count) = match channel.target().property() {
        animation::Property::Translation => (Property::Translation, 1),
        animation::Property::Rotation => (Property::Rotation, 1),
        animation::Property::Scale => (Property::Scale, 1),
        animation::Property::MorphTargetWeights if targets[node].is_empty() => return Ok(Vec::new()),
        animation::Property::MorphTargetWeights => (Property::Weight, targets[node].len()),
    };
    let (interpolation, values_per_key) = match channel.sampler().interpolation() {
        animation::Interpolation::Step => (Interpolation::Step, 1),
        animation::Interpolation::Linear => (Interpolation::Linear, 1),
        animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
    };
    let (times, output) = (buffers.read::<1>(&channel.sampler().input())?.into_flattened(), channel.sampler().output());
    let numbers = match property {
        Property::Weight => buffers.read::<1>(&output)?.into_flattened(),
        _ => buffers.read::<4>(&output)?.into_flattened(),
    };
    let finite = times.iter().chain(&numbers).all(|number| number.is_finite());
    if times.is_empty() || !times.is_sorted() || output.count() != times.len() * values_per_key * count || !finite {
        return Err("a channel needs rising times, and finite values for each".into());
    }
    if property == Property::Weight {
        return Ok(morphs::channels(targets[node].clone(), interpolation, &times, &numbers));
    }
    let values = numbers.chunks(4).map(Vec4::from_slice).collect();
    Ok(vec![Channel { node: order[node], property, interpolation, times, values }])
}
