//! An FBX's nodes, blend shapes and takes.

use std::collections::{HashMap, HashSet};

use glam::{DQuat, Mat4, Quat, Vec4};

use super::{allocator, refusal, vector};
use crate::animation::{Channel, Clip, Interpolation, Morph, Node, Property, Rig};

/// Keys a second that stand for a curve, and the most between two of its own.
const SAMPLE_RATE: f64 = 60.0;
const MOST_SEGMENTS: usize = 1024;
/// In all takes.
const MAX_KEYS: usize = 1 << 26;

fn rotation(own: ufbx::Quat) -> Vec4 {
    DQuat::from_xyzw(own.x, own.y, own.z, own.w).as_quat().into()
}

/// Only the part of it from 0 to `duration`, if that is more than none.
fn channel(node: usize, property: Property, keys: impl Iterator<Item = (f64, Vec4)>, duration: f32) -> Option<Channel> {
    let (times, values): (Vec<f32>, _) = keys.map(|(time, value)| (time as f32, value)).unzip();
    let whole = Channel { node, property, interpolation: Interpolation::Linear, times, values };
    let end = if duration > 0.0 { duration } else { whole.times.last()?.max(0.0) };
    let inner = whole.times.first().and(Some(whole.times.iter().copied().filter(|&time| 0.0 < time && time < end)))?;
    let times: Vec<f32> = [0.0].into_iter().chain(inner).chain([end]).collect();
    Some(Channel { values: times.iter().map(|&time| whole.sample(time)).collect(), times, ..whole })
}

fn clip(scene: &ufbx::Scene, take: &ufbx::AnimStack, morphs: &HashMap<u32, usize>) -> Result<Clip, String> {
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        trim_start_time: true,
        resample_rate: SAMPLE_RATE,
        max_keyframe_segments: MOST_SEGMENTS,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &take.anim, options).map_err(refusal)?;
    let (duration, mut channels) = (baked.playback_duration as f32, Vec::new());
    for node in &baked.nodes {
        let place = node.typed_id as usize;
        for (property, keys) in [(Property::Translation, &node.translation_keys), (Property::Scale, &node.scale_keys)] {
            let keys = keys.iter().map(|key| (key.time, vector(key.value).extend(0.0)));
            channels.extend(channel(place, property, keys, duration));
        }
        let turns = node.rotation_keys.iter().map(|key| (key.time, rotation(key.value)));
        channels.extend(channel(place, Property::Rotation, turns, duration));
    }
    for (element, &morph) in baked.elements.iter().filter_map(|own| Some((own, morphs.get(&own.element_id)?))) {
        for percent in element.props.iter().filter(|own| &*own.name == "DeformPercent") {
            let keys = percent.keys.iter().map(|key| (key.time, Vec4::X * key.value.x as f32 / 100.0));
            channels.extend(channel(morph, Property::Weight, keys, duration));
        }
    }
    let name = take.element.name.to_string();
    let is_sound = |own: &Channel| {
        own.times.is_sorted()
            && own.times.iter().all(|time| time.is_finite())
            && own.values.iter().all(|value| value.is_finite())
    };
    if !channels.iter().all(is_sound) {
        return Err(format!("clip `{name}` has a key that is not finite; export it again"));
    }
    Ok(Clip { name, channels })
}

/// Nodes and blend channels keep their numbers. It has no joints yet.
pub(super) fn read(scene: &ufbx::Scene, warnings: &mut Vec<String>) -> Result<Rig, String> {
    let mut rig = Rig::default();
    for (index, node) in scene.nodes.iter().enumerate() {
        let (name, local) = (&*node.element.name, &node.local_transform);
        let parent = node.parent.as_ref().map(|own| own.element.typed_id as usize).filter(|&own| own < index);
        let own = Node::new(
            &if name.is_empty() { format!("node{index}") } else { name.into() },
            parent,
            vector(local.translation),
        );
        let (rotation, scale) = (Quat::from_vec4(rotation(local.rotation).normalize_or(Vec4::W)), vector(local.scale));
        rig.nodes.push(Node { rotation, scale, is_named: !name.is_empty(), ..own });
    }
    // Maya puts the deformer's name before the shape's.
    let deformers: HashSet<&str> = scene.blend_deformers.iter().map(|own| &*own.element.name).collect();
    for channel in &scene.blend_channels {
        let whole = &*channel.element.name;
        let name = whole.split_once('.').filter(|own| deformers.contains(own.0) && own.1.parse::<u32>().is_err());
        rig.morphs.push(Morph { name: name.map_or(whole, |own| own.1).into(), rest: channel.weight as f32 });
        warnings.extend((channel.keyframes.len() > 1).then(|| format!("the in-betweens of `{whole}` are not read")));
    }
    rig.check_counts()?;
    let morphs = scene.blend_channels.iter().map(|own| own.element.element_id).zip(0..).collect();
    let mut keys = 0;
    for take in &scene.anim_stacks {
        let clip = clip(scene, take, &morphs)?;
        keys += clip.channels.iter().map(|channel| channel.times.len()).sum::<usize>();
        if keys > MAX_KEYS {
            return Err(format!("passes the limit of {MAX_KEYS} keys; export fewer or shorter takes"));
        }
        // Mixamo writes an empty take beside the real one.
        rig.clips.extend((!clip.channels.is_empty()).then(|| clip.into()));
    }
    Ok(rig)
}

/// Gives a joint to each bone that moves no vertex, so that a scene can name it.
pub(super) fn add_idle_bones(rig: &mut Rig, scene: &ufbx::Scene) {
    let (globals, mut joints) = (rig.globals(None, 0.0), rig.first_joints());
    for (index, _) in scene.nodes.iter().enumerate().filter(|(_, node)| node.bone.is_some()) {
        if joints[index].is_none() {
            let above =
                rig.nodes[index].parent.and_then(|parent| joints[parent]).map(|own| rig.joints[usize::from(own)]);
            let bind = globals[index].inverse() * above.map_or(Mat4::IDENTITY, |(parent, bind)| globals[parent] * bind);
            joints[index] = u16::try_from(rig.joints.len()).ok();
            rig.joints.push((index, Some(bind).filter(Mat4::is_finite).unwrap_or(Mat4::IDENTITY)));
        }
    }
}
