//! A glTF's nodes and animations.

use glam::{Quat, Vec4};
use gltf::animation;

use super::accessor::Buffers;
use crate::animation::{Channel, Clip, Interpolation, Node, Property, Rig};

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
        let (translation, rotation, scale) = node.transform().decomposed();
        let name = node
            .name()
            .or(node.mesh().and_then(|mesh| mesh.name()))
            .map_or(format!("node{}", node.index()), String::from);
        let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
        rig.nodes.push(Node { rotation, scale: scale.into(), ..Node::new(&name, parent, translation.into()) });
    }
    let order: Vec<usize> = order.into_iter().collect::<Option<_>>().ok_or_else(not_a_tree)?;
    for (clip, json) in document.animations().zip(&document.as_json().animations) {
        let name = clip.name().unwrap_or_default().to_string();
        let aimed = |(_, json): &(_, &gltf::json::animation::Channel)| {
            json.target.node.value() < order.len()
                && matches!(json.target.path, gltf::json::validation::Checked::Valid(_))
        };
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
