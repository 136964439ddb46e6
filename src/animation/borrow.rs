//! Plays a clip from another file. Nodes are matched by name and copied in the world, so the two files may differ in their
//! units, their axes, and the nodes above the skeleton.

use std::collections::HashMap;

use glam::{Mat4, Vec3, Vec4};

use super::retarget::retarget;
use super::rig::{Channel, Clip, Interpolation, Property, Rig};
use crate::mesh::Mesh;

/// Keys a second, where the clip's own will not do.
const SAMPLE_RATE: f32 = 60.0;
/// Of keys times nodes.
const MAX_KEYS: usize = 1 << 24;
/// Two skeletons are one if their joints are this near, as a share of a bone; and have the same axes if most bones point
/// the same way in them, to this cosine.
const SAME_PLACE: f32 = 0.02;
const SAME_WAY: f32 = 0.9;

/// Without its namespace. Mixamo's differs from one download to the next, and some exporters drop the colon.
fn plain(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name).trim_start_matches("mixamorig")
}

/// For each node of the rig, the node of the motion that drives it.
fn drivers(motion: &Rig, clip: &Clip, rig: &Rig) -> Vec<Option<usize>> {
    // A mesh's own node may be turned in one format and not in another.
    let mut moves = vec![false; motion.nodes.len()];
    let animated = clip.channels.iter().filter(|own| own.property != Property::Weight).map(|own| own.node);
    animated.chain(motion.nodes.iter().filter_map(|node| node.parent)).for_each(|node| moves[node] = true);
    let named = motion.nodes.iter().zip(0..).filter(|(node, index)| node.is_named && moves[*index]);
    let places: HashMap<&str, usize> = named.map(|(node, index)| (plain(&node.name), index)).collect();
    let joints = rig.nodes.iter().zip(rig.first_joints());
    joints.map(|(node, joint)| places.get(plain(&node.name)).copied().filter(|_| joint.is_some())).collect()
}

fn uniform_times(clip: &Clip) -> Vec<f32> {
    let count = ((clip.duration() * SAMPLE_RATE).ceil() as usize).clamp(1, MAX_KEYS);
    (0..=count).map(|key| clip.duration() * key as f32 / count as f32).collect()
}

fn key_times(clip: &Clip) -> Vec<f32> {
    let is_linear = clip.channels.iter().all(|channel| channel.interpolation == Interpolation::Linear);
    let mut times = if is_linear { vec![0.0] } else { uniform_times(clip) };
    times.extend(clip.channels.iter().flat_map(|channel| &channel.times));
    times.sort_by(f32::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < 1e-5);
    times
}

struct Match<'a> {
    motion: &'a Rig,
    rig: &'a Rig,
    drivers: Vec<Option<usize>>,
    /// For each node of the rig, from its own space to its driver's.
    corrections: Vec<Mat4>,
    /// The rig's size over the motion's, if their bones differ in length.
    ratio: Option<f32>,
}

impl<'a> Match<'a> {
    /// `None` unless the two skeletons rest alike, or their joints have the same axes.
    fn find(motion: &'a Rig, clip: &Clip, rig: &'a Rig) -> Option<Self> {
        let (drivers, theirs, ours) = (drivers(motion, clip, rig), motion.globals(None, 0.0), rig.globals(None, 0.0));
        let offset = |all: &[Mat4], [parent, child]: [usize; 2]| {
            all[parent].to_scale_rotation_translation().1.conjugate()
                * (all[child].w_axis - all[parent].w_axis).truncate()
        };
        let bone = |child: usize| {
            let parent = rig.nodes[child].parent?;
            Some([offset(&ours, [parent, child]), offset(&theirs, [drivers[parent]?, drivers[child]?])])
        };
        let bones: Vec<[Vec3; 2]> = (0..ours.len()).filter_map(bone).filter(|own| own[0].length() > 1e-5).collect();
        let most =
            |test: &dyn Fn(&[Vec3; 2]) -> bool| 4 * bones.iter().filter(|own| test(own)).count() >= 3 * bones.len();
        let [length, their_length] = [0, 1].map(|side| bones.iter().map(|own| own[side].length()).sum::<f32>());
        let pairs = || drivers.iter().zip(&ours).filter_map(|(driver, own)| Some((own, theirs[(*driver)?])));
        let reach = (SAME_PLACE * length / bones.len().max(1) as f32).max(1e-4);
        let rest_alike = pairs().all(|(own, driver)| own.w_axis.distance(driver.w_axis) < reach);
        let has_same_axes = most(&|[a, b]| a.normalize().dot(b.normalize_or_zero()) > SAME_WAY);
        let is_most_of_it =
            2 * pairs().count() >= rig.first_joints().iter().flatten().count().min(motion.nodes.len() - 1);
        if pairs().next().is_none() || !is_most_of_it || !(rest_alike || has_same_axes) {
            return None;
        }
        let correction = |(driver, own): (&Option<usize>, &Mat4)| {
            let driver = driver.map_or(*own, |driver| theirs[driver]);
            let scale = Mat4::from_scale(Vec3::splat(own.x_axis.length() / driver.x_axis.length()));
            Some(if rest_alike { driver.inverse() * *own } else { scale }).filter(Mat4::is_finite).unwrap_or_default()
        };
        let is_as_long = rest_alike || most(&|[a, b]| (a.length() - b.length()).abs() < SAME_PLACE * a.length());
        let corrections = drivers.iter().zip(&ours).map(correction).collect();
        Some(Self { motion, rig, drivers, corrections, ratio: (!is_as_long).then(|| length / their_length) })
    }

    fn channels(&self, clip: usize) -> Vec<Channel> {
        let (Self { motion, rig, drivers, .. }, own) = (self, &self.motion.clips[clip]);
        let mut slides = vec![false; motion.nodes.len()];
        for channel in own.channels.iter().filter(|own| own.property == Property::Translation) {
            let rest = motion.nodes[channel.node].translation;
            slides[channel.node] |=
                channel.values.iter().any(|at| at.truncate().distance(rest) > SAME_PLACE * rest.length());
        }
        let (times, mut keys) = (key_times(own), vec![[const { Vec::<Vec4>::new() }; 3]; rig.nodes.len()]);
        for &time in &times {
            let (theirs, mut ours) = (motion.globals(Some(clip), time), Vec::<Mat4>::new());
            for (index, node) in rig.nodes.iter().enumerate() {
                let above = node.parent.map_or(Mat4::IDENTITY, |parent| ours[parent]);
                let mut local = (node.scale, node.rotation, node.translation);
                if let Some(driver) = drivers[index] {
                    let mut global = theirs[driver] * self.corrections[index];
                    global.w_axis = (global.w_axis.truncate() * self.ratio.unwrap_or(1.0)).extend(1.0);
                    let driven = Some((above.inverse() * global).to_scale_rotation_translation());
                    local = driven.filter(|own| own.1.is_finite() && own.2.is_finite()).unwrap_or(local);
                    // Bones keep their own lengths.
                    if self.ratio.is_some() && !slides[driver] && node.parent.is_some_and(|own| drivers[own].is_some())
                    {
                        local.2 = node.translation;
                    }
                    let values = [local.0.extend(0.0), local.1.into(), local.2.extend(0.0)];
                    keys[index].iter_mut().zip(values).for_each(|(keys, value)| keys.push(value));
                }
                ours.push(above * Mat4::from_scale_rotation_translation(local.0, local.1, local.2));
            }
        }
        let of_node = |(node, keys): (usize, [Vec<Vec4>; 3])| {
            let keys = [Property::Scale, Property::Rotation, Property::Translation].into_iter().zip(keys);
            keys.filter(|own| !own.1.is_empty()).map(move |(property, values)| (node, property, values))
        };
        let channel = |(node, property, values)| Channel {
            node,
            property,
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values,
        };
        keys.into_iter().enumerate().flat_map(of_node).map(channel).collect()
    }
}

/// `mesh` is the rig's, at rest. A skeleton that does not match is retargeted, as a BVH's is.
pub(crate) fn borrow_clip(motion: &Rig, clip: usize, rig: &Rig, mesh: &Mesh) -> Result<Clip, String> {
    let own = &motion.clips[clip];
    let keys = key_times(own).len().max(uniform_times(own).len());
    if keys.saturating_mul(rig.nodes.len().max(motion.nodes.len())) > MAX_KEYS {
        return Err(format!("the clip passes the limit of {MAX_KEYS} keys on all its nodes; shorten it"));
    }
    let (weights, moves): (Vec<_>, Vec<_>) = own.channels.iter().partition(|own| own.property == Property::Weight);
    let mut channels = match Match::find(motion, own, rig) {
        _ if moves.is_empty() => Vec::new(),
        Some(found) => found.channels(clip),
        None => {
            let times = uniform_times(own);
            let resampled = |own: &Channel| {
                Channel::sampled(own.node, own.property, times[1], times.iter().map(|&time| own.sample(time)).collect())
            };
            let clips =
                vec![Clip { name: own.name.clone(), channels: moves.into_iter().map(resampled).collect() }.into()];
            retarget(&Rig { clips, ..motion.clone() }, rig, mesh)?.channels
        }
    };
    for (node, morph) in rig.morphs.iter().enumerate() {
        let same = weights.iter().find(|channel| motion.morphs[channel.node].name == morph.name);
        channels.extend(same.map(|&channel| Channel { node, ..channel.clone() }));
    }
    if channels.is_empty() {
        return Err("the clip moves nothing that the character has; export it from the same rig".into());
    }
    Ok(Clip { name: own.name.clone(), channels })
}
