//! A glTF's nodes and animations.

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use gltf::animation;

use super::accessor::Buffers;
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

/// The rig with no joints yet, and for each of the file's nodes its place in the rig, where parents come first.
pub(super) fn read(document: &gltf::Document, buffers: &Buffers) -> Result<(Rig, Vec<usize>), String> {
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
    for (clip, json) in document.animations().zip(&document.as_json().animations) {
        let name = clip.name().unwrap_or_default().to_string();
        let aimed = |(_, json): &(_, &gltf::json::animation::Channel)| json.target.node.value() < order.len();
        let channels = clip
            .channels()
            .zip(&json.channels)
            .filter(aimed)
            .filter_map(|(channel, _)| read_channel(&channel, buffers, &order).transpose());
        let channels = channels.collect::<Result<_, _>>().map_err(|problem| format!("clip `{name}`: {problem}"))?;
        rig.clips.push(Clip { name, channels }.into());
    }
    Ok((rig, order))
}

fn read_channel(channel: &animation::Channel, buffers: &Buffers, order: &[usize]) -> Result<Option<Channel>, String> {
    let property = match channel.target().property() {
        animation::Property::Translation => Property::Translation,
        animation::Property::Rotation => Property::Rotation,
        animation::Property::Scale => Property::Scale,
        animation::Property::MorphTargetWeights => return Ok(None),
    };
    let (interpolation, values_per_key) = match channel.sampler().interpolation() {
        animation::Interpolation::Step => (Interpolation::Step, 1),
        animation::Interpolation::Linear => (Interpolation::Linear, 1),
        animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
    };
    let times = buffers.read::<1>(&channel.sampler().input())?.into_flattened();
    let values: Vec<Vec4> = buffers.read::<4>(&channel.sampler().output())?.into_iter().map(Vec4::from).collect();
    let finite = times.iter().all(|time| time.is_finite()) && values.iter().all(|value| value.is_finite());
    if times.is_empty() || !times.is_sorted() || values.len() != times.len() * values_per_key || !finite {
        return Err("a channel needs rising times, and finite values for each".into());
    }
    Ok(Some(Channel { node: order[channel.target().node().index()], property, interpolation, times, values }))
}
