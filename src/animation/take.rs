//! One clip, as it plays once or in a loop.

use std::collections::BTreeMap;

use glam::Vec3;

use super::pose::Pose;
use super::rig::Rig;
use super::track::Ease;
use crate::mesh::{Mesh, Morphs, Posture, bounds};

/// A clip that ends farther than this share of the body's size from its start travels, instead of running in place.
const TRAVEL_SHARE: f32 = 0.2;
/// A key is sharp if a straight move past it would miss the body's true place by this share of its size.
const SHARP_SHARE: f32 = 0.005;
/// A clip that ends in another pose than it starts in takes this many seconds to get from one to the other, or longer if
/// some part would have to go more than so many sizes of the body a second.
const SEAM_TIME: f32 = 0.5;
const SEAM_SPEED: f32 = 0.25;
const MOST_MORPH_PROBES: usize = 32;

/// Points that stand for a body: the corners of the bounds of each joint's vertices, and the vertices that morph
/// targets move most.
#[derive(Clone, Debug, Default)]
pub(super) struct Probes {
    points: Vec<(usize, Vec3, Morphs)>,
    /// Metres across the body.
    pub size: f32,
}

fn size_of(mesh: &Mesh) -> f32 {
    let (low, high) = bounds(mesh.positions.iter().copied());
    low.distance(high)
}

/// A vertex for each of the targets that move the mesh most.
fn most_morphed(mesh: &Mesh) -> Vec<usize> {
    let mut farthest = vec![(0.0, 0); Morphs::count(&mesh.morphs)];
    for (vertex, morphs) in mesh.morphs.iter().enumerate() {
        for (target, offset) in morphs.iter() {
            let known = &mut farthest[usize::from(target)];
            *known = if offset.length() > known.0 { (offset.length(), vertex) } else { *known };
        }
    }
    farthest.sort_by(|a, b| b.0.total_cmp(&a.0));
    farthest.iter().take(MOST_MORPH_PROBES).map(|own| own.1).collect()
}

impl Probes {
    pub fn new(mesh: &Mesh) -> Self {
        let mut boxes = BTreeMap::new();
        for (influences, &at) in mesh.influences.iter().zip(&mesh.positions) {
            let Some((joint, _)) = influences.iter().next() else { continue };
            let [low, high] = boxes.entry(usize::from(joint)).or_insert([at; 2]);
            (*low, *high) = (at.min(*low), at.max(*high));
        }
        // The diagonal alone would not see a turn about itself.
        let corners = |(joint, [low, high]): (usize, [Vec3; 2])| {
            [low, high, low.with_x(high.x), low.with_z(high.z)].map(|at| (joint, at, Morphs::default()))
        };
        let morphed = most_morphed(mesh).into_iter().filter_map(|vertex| {
            let (joint, _) = mesh.influences.get(vertex)?.iter().next()?;
            Some((usize::from(joint), mesh.positions[vertex], mesh.morphs[vertex].clone()))
        });
        Self { points: boxes.into_iter().flat_map(corners).chain(morphed).collect(), size: size_of(mesh) }
    }

    fn posed(&self, Posture { joints, weights }: &Posture) -> Vec<Vec3> {
        self.points
            .iter()
            .map(|(joint, at, morphs)| joints[*joint].transform_point3(at + morphs.offset(weights)))
            .collect()
    }

    /// That any part of the body moves between two poses, m.
    pub fn farthest(&self, first: &Posture, last: &Posture) -> f32 {
        self.posed(first).into_iter().zip(self.posed(last)).map(|(from, to)| from.distance(to)).fold(0.0, f32::max)
    }
}

pub(crate) fn travel(rig: &Rig, clip: usize, mesh: &Mesh) -> Vec3 {
    let centre = |time: f32| {
        let globals = rig.globals(Some(clip), time);
        rig.joints.iter().map(|(node, _)| globals[*node].w_axis.truncate()).sum::<Vec3>() / rig.joints.len() as f32
    };
    let travel = (centre(f32::MAX) - centre(0.0)).with_y(0.0);
    if travel.length() > TRAVEL_SHARE * size_of(mesh) { travel } else { Vec3::ZERO }
}

/// Its times are seconds since it began.
#[derive(Clone, Debug)]
pub(super) struct Take {
    pub clip: usize,
    /// Seconds: of the clip, and of it for each second.
    duration: f64,
    speed: f64,
    pub loops: bool,
    /// Metres that one round of the clip goes.
    pub travel: Vec3,
    /// Of all its channels, rising.
    key_times: Vec<f32>,
    /// Seconds of the clip in which it comes back from its last pose, or 0 if that is its first.
    seam_time: f64,
}

impl Take {
    pub fn new(rig: &Rig, clip: usize, speed: f64, loops: bool, mesh: &Mesh, probes: &Probes) -> Self {
        let (own, travel) = (&rig.clips[clip], travel(rig, clip, mesh));
        let mut key_times: Vec<f32> = own.channels.iter().flat_map(|channel| &channel.times).copied().collect();
        key_times.sort_by(f32::total_cmp);
        key_times.dedup();
        let last = Pose::of_clip(rig, Some(clip), f32::MAX).moved(rig, -travel).posture(rig);
        let gap = probes.farthest(&Pose::of_clip(rig, Some(clip), 0.0).posture(rig), &last) / probes.size;
        let (duration, has_seam) = (f64::from(own.duration()), gap > 0.1 * SHARP_SHARE);
        let seam_time = if has_seam { f64::from(SEAM_TIME.max(gap / SEAM_SPEED) * speed as f32) } else { 0.0 };
        Self { clip, duration, speed, loops, travel, key_times, seam_time: seam_time.min(duration) }
    }

    /// The seconds that one round takes; 0 if it stands still.
    pub fn period(&self) -> f64 {
        if self.speed > 0.0 { self.duration / self.speed } else { 0.0 }
    }

    /// Whole and partial rounds of the clip at a time.
    pub fn rounds(&self, time: f64) -> f64 {
        let rounds = if self.duration > 0.0 { time.max(0.0) * self.speed / self.duration } else { 0.0 };
        if self.loops { rounds } else { rounds.min(1.0) }
    }

    fn share(&self, time: f64) -> f64 {
        if self.loops { self.rounds(time).fract() } else { self.rounds(time) }
    }

    /// Without the clip's travel, so that whoever adds that goes on when the clip starts over.
    pub fn pose_in_place(&self, rig: &Rig, time: f64) -> Pose {
        let (share, has_looped) = (self.share(time), self.loops && self.rounds(time) >= 1.0);
        let (seconds, at) = (share * self.duration, |time| Pose::of_clip(rig, Some(self.clip), time));
        let (mut pose, mut lag) = (at(seconds as f32), 0.0);
        if has_looped && seconds < self.seam_time {
            lag = Ease::Smooth.apply(1.0 - seconds / self.seam_time) as f32;
            pose = pose.plus([&at(0.0), &at(f32::MAX)], lag);
        }
        pose.moved(rig, -self.travel * (share as f32 + lag))
    }

    /// The seconds from a time to the first key before another at which the motion turns too sharply for a step to
    /// pass over it.
    pub fn to_sharp_key(&self, rig: &Rig, probes: &Probes, from: f64, to: f64) -> Option<f64> {
        let start = self.share(from) * self.duration;
        let place = |time: f64| probes.posed(&Pose::of_clip(rig, Some(self.clip), time as f32).posture(rig));
        let (mut end, mut found) = ((start + (to - from) * self.speed).min(self.duration), None);
        loop {
            let keys = &self.key_times[self.key_times.partition_point(|&key| f64::from(key) <= start)..];
            let keys = &keys[..keys.partition_point(|&key| f64::from(key) < end)];
            let ends = (!keys.is_empty()).then(|| [start, end].map(place));
            let miss = |[first, last]: &[Vec<Vec3>; 2], key: f64| {
                let share = ((key - start) / (end - start)) as f32;
                let misses = place(key).into_iter().zip(first.iter().zip(last));
                misses.map(|(at, (first, last))| at.distance(first.lerp(*last, share))).fold(0.0, f32::max)
            };
            let misses =
                keys.iter().map(|&key| f64::from(key)).filter_map(|key| Some((key, miss(ends.as_ref()?, key))));
            match misses.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((key, miss)) if miss > SHARP_SHARE * probes.size => {
                    (end, found) = (key, Some((key - start) / self.speed))
                }
                _ => return found,
            }
        }
    }
}
