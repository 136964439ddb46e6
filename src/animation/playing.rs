//! A clip that plays in a loop.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};

use super::rig::Rig;
use crate::mesh::{Mesh, bounds};

/// A clip that ends farther than this share of the body's size from its start travels, instead of running in place.
const TRAVEL_SHARE: f32 = 0.2;
/// A key is sharp if a straight move past it would miss the body's true place by this share of its size.
const SHARP_SHARE: f32 = 0.005;
/// A clip that ends in another pose than it starts in takes this many seconds to get from one to the other, or longer if
/// some part would have to go more than so many sizes of the body a second.
const SEAM_TIME: f32 = 0.5;
const SEAM_SPEED: f32 = 0.25;
/// A move is a cut if it goes this many sizes of the body a second, and this many times as fast as those so many seconds
/// before and after it.
const CUT_SPEED: f32 = 2.0;
const CUT_RATIO: f32 = 4.0;
const CUT_MARGIN: f64 = 1.0 / 24.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Playing {
    /// With none, the rig stands as its file has it.
    pub clip: Option<usize>,
    /// Seconds: of the clip, and of it for each second.
    pub duration: f64,
    speed: f64,
    /// Metres that one round of the clip goes.
    pub travel: Vec3,
    /// Of all its channels, rising.
    key_times: Vec<f32>,
    /// The corners of the bounds of each joint's vertices.
    probes: Vec<(usize, Vec3)>,
    /// Metres across the body.
    size: f32,
    /// Seconds of the clip in which it comes back from its last pose, or 0 if that is its first.
    seam_time: f64,
}

fn size_of(mesh: &Mesh) -> f32 {
    let (low, high) = bounds(mesh.positions.iter().copied());
    low.distance(high)
}

pub(crate) fn travel(rig: &Rig, clip: usize, mesh: &Mesh) -> Vec3 {
    let centre = |time: f32| {
        let globals = rig.globals(Some(clip), time);
        rig.joints.iter().map(|(node, _)| globals[*node].w_axis.truncate()).sum::<Vec3>() / rig.joints.len() as f32
    };
    let travel = (centre(f32::MAX) - centre(0.0)).with_y(0.0);
    if travel.length() > TRAVEL_SHARE * size_of(mesh) { travel } else { Vec3::ZERO }
}

fn probes(mesh: &Mesh) -> Vec<(usize, Vec3)> {
    let mut boxes = BTreeMap::new();
    for (influences, &at) in mesh.influences.iter().zip(&mesh.positions) {
        let Some((joint, _)) = influences.iter().next() else { continue };
        let [low, high] = boxes.entry(usize::from(joint)).or_insert([at; 2]);
        (*low, *high) = (at.min(*low), at.max(*high));
    }
    // The diagonal alone would not see a turn about itself.
    let corners = |(joint, [low, high]): (usize, [Vec3; 2])| {
        [low, high, low.with_x(high.x), low.with_z(high.z)].map(|at| (joint, at))
    };
    boxes.into_iter().flat_map(corners).collect()
}

impl Playing {
    pub fn new(rig: &Rig, clip: Option<usize>, speed: f64, mesh: &Mesh) -> Self {
        let Some(index) = clip else { return Self::default() };
        let own = &rig.clips[index];
        let mut key_times: Vec<f32> = own.channels.iter().flat_map(|channel| &channel.times).copied().collect();
        key_times.sort_by(f32::total_cmp);
        key_times.dedup();
        let mut playing = Self {
            clip,
            duration: own.duration().into(),
            speed,
            travel: travel(rig, index, mesh),
            key_times,
            probes: probes(mesh),
            size: size_of(mesh),
            seam_time: 0.0,
        };
        let last: Vec<_> =
            rig.pose(clip, f32::MAX).iter().map(|own| Mat4::from_translation(-playing.travel) * *own).collect();
        let gap = playing.farthest(&rig.pose(clip, 0.0), &last) / playing.size;
        if gap > 0.1 * SHARP_SHARE {
            playing.seam_time = f64::from(SEAM_TIME.max(gap / SEAM_SPEED) * speed as f32).min(playing.duration);
        }
        playing
    }

    /// That any part of the body moves between two poses, m.
    fn farthest(&self, first: &[Mat4], last: &[Mat4]) -> f32 {
        let travel =
            |&(joint, at): &(usize, Vec3)| first[joint].transform_point3(at).distance(last[joint].transform_point3(at));
        self.probes.iter().map(travel).fold(0.0, f32::max)
    }

    /// Whole and partial rounds of the clip at a time.
    pub fn rounds(&self, time: f64) -> f64 {
        if self.duration > 0.0 { time * self.speed / self.duration } else { 0.0 }
    }

    /// Without the clip's travel, so that whoever adds that goes on when the clip starts over.
    pub fn joints_in_place(&self, rig: &Rig, time: f64) -> Vec<Mat4> {
        let (share, has_looped) = (self.rounds(time).fract(), self.rounds(time) >= 1.0);
        let seconds = share * self.duration;
        let (joints, lag) = if has_looped && seconds < self.seam_time {
            let left = (1.0 - seconds / self.seam_time) as f32;
            let lag = left * left * (3.0 - 2.0 * left);
            (rig.pose_after_seam(self.clip, seconds as f32, lag), lag)
        } else {
            (rig.pose(self.clip, seconds as f32), 0.0)
        };
        let in_place = Mat4::from_translation(-self.travel * (share as f32 + lag));
        joints.into_iter().map(|joint| in_place * joint).collect()
    }

    /// Of the body's fastest part between two times, m/s.
    fn speed_between(&self, rig: &Rig, from: f64, to: f64) -> f32 {
        let [first, last] = [from, to].map(|time| self.joints_in_place(rig, time.max(0.0)));
        self.farthest(&first, &last) / (to - from) as f32
    }

    /// The same, or `None` if the pose is cut to another there, which is no motion.
    pub fn top_speed(&self, rig: &Rig, from: f64, to: f64) -> Option<f32> {
        if self.clip.is_none() || to <= from {
            return Some(0.0);
        }
        let speed = self.speed_between(rig, from, to);
        let is_calm = |start: f64| CUT_RATIO * self.speed_between(rig, start, start + CUT_MARGIN / 4.0) < speed;
        let is_cut = speed > CUT_SPEED * self.size && is_calm(from - 1.25 * CUT_MARGIN) && is_calm(to + CUT_MARGIN);
        (!is_cut).then_some(speed)
    }

    /// The time of the first key between two times at which the motion turns too sharply for a step to pass over it.
    pub fn sharp_key(&self, rig: &Rig, from: f64, to: f64) -> Option<f64> {
        let start = self.rounds(from).fract() * self.duration;
        let place = |time: f64| {
            let joints = rig.pose(self.clip, time as f32);
            self.probes.iter().map(|&(joint, at)| joints[joint].transform_point3(at)).collect::<Vec<_>>()
        };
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
                Some((key, miss)) if miss > SHARP_SHARE * self.size => {
                    (end, found) = (key, Some(from + (key - start) / self.speed))
                }
                _ => return found,
            }
        }
    }
}
