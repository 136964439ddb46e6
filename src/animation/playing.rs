//! Clips that play one after another, each blending in from those before.

use glam::DVec3;

use super::pose::Pose;
use super::rig::{Property, Rig};
use super::take::{Probes, Take};
use super::track::{Ease, Travel};
use crate::mesh::{Mesh, Posture};

/// A move is a cut if it goes this many sizes of the body a second, and this many times as fast as those so many seconds
/// before and after it.
const CUT_SPEED: f32 = 2.0;
const CUT_RATIO: f32 = 4.0;
const CUT_MARGIN: f64 = 1.0 / 24.0;
/// The pace changes this many times in a blend.
const BLEND_SLICES: u32 = 32;
/// Seconds. Frame times are sums, and may miss a clip's start by rounding.
const SLACK: f64 = 1e-6;

/// A clip, and how it is to be played.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cue {
    pub clip: usize,
    /// Until the next begins; `None` is one round.
    pub seconds: Option<f64>,
    /// The seconds in which it takes over.
    pub blend: f64,
    pub loops: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    take: Take,
    /// Seconds.
    start: f64,
    blend: f64,
}

impl Entry {
    fn weight(&self, time: f64) -> f64 {
        let elapsed = time - self.start;
        if elapsed + SLACK >= self.blend { 1.0 } else { Ease::Smooth.apply((elapsed / self.blend).max(0.0)) }
    }
}

/// With no clip, the rig stands as its file has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Playing {
    entries: Vec<Entry>,
    probes: Probes,
}

impl Playing {
    pub fn new(rig: &Rig, cues: &[Cue], speed: f64, mesh: &Mesh) -> Self {
        let (probes, mut end) = (Probes::new(mesh), 0.0);
        let entry = |cue: &Cue| {
            let (take, start) = (Take::new(rig, cue.clip, speed, cue.loops, mesh, &probes), end);
            end += cue.seconds.unwrap_or(take.period());
            Entry { take, start, blend: cue.blend }
        };
        Self { entries: cues.iter().map(entry).collect(), probes }
    }

    pub fn is_still(&self) -> bool {
        self.entries.is_empty()
    }

    /// For each morph target, whether its clips change that.
    pub fn moves_morphs(&self, rig: &Rig) -> Vec<bool> {
        let mut moves = vec![false; rig.morphs.len()];
        let channels = self.entries.iter().flat_map(|entry| rig.channels(Some(entry.take.clip)));
        for channel in channels.filter(|own| own.property == Property::Weight) {
            moves[channel.node] |= channel.values.iter().any(|value| value.x != rig.morphs[channel.node].rest);
        }
        moves
    }

    /// The seconds in which it shows every pose that it has.
    pub fn length(&self) -> f64 {
        self.entries.last().map_or(0.0, |last| last.start + last.take.period().max(last.blend))
    }

    /// The first is the last that has wholly taken over by then.
    fn active(&self, time: f64) -> &[Entry] {
        let begun = self.entries.partition_point(|entry| entry.start <= time.max(0.0) + SLACK);
        &self.entries[self.entries[..begun].iter().rposition(|entry| entry.weight(time) == 1.0).unwrap_or(0)..begun]
    }

    /// Without the [`travel`](Self::travel).
    pub fn pose(&self, rig: &Rig, time: f64) -> Pose {
        let posed =
            self.active(time).iter().map(|own| (own.take.pose_in_place(rig, time - own.start), own.weight(time)));
        let blended = posed.reduce(|(under, _), (over, weight)| (under.towards(&over, weight as f32), 1.0));
        blended.map_or_else(|| Pose::of_clip(rig, None, 0.0), |(pose, _)| pose)
    }

    pub fn posture_in_place(&self, rig: &Rig, time: f64) -> Posture {
        self.pose(rig, time).posture(rig)
    }

    /// The mean between two times that no clip begins or ends between, m/s.
    fn velocity(&self, from: f64, to: f64) -> DVec3 {
        let middle = from.midpoint(to);
        let own = |entry: &Entry| {
            let rounds = entry.take.rounds(to - entry.start) - entry.take.rounds(from - entry.start);
            (entry.take.travel.as_dvec3() * rounds / (to - from), entry.weight(middle))
        };
        let blended = self.active(middle).iter().map(own).reduce(|under, over| (under.0.lerp(over.0, over.1), 1.0));
        blended.unwrap_or_default().0
    }

    /// Where the clips take the character.
    pub fn travel(&self) -> Travel {
        let changes = self.entries.iter().flat_map(|entry| {
            let blend = (0..=BLEND_SLICES).map(|slice| entry.blend * f64::from(slice) / f64::from(BLEND_SLICES));
            blend.chain((!entry.take.loops).then(|| entry.take.period())).map(|time| entry.start + time)
        });
        let mut times: Vec<f64> = changes.collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < SLACK);
        times.extend(times.last().map(|last| last + 1.0));
        Travel::new(times.windows(2).map(|span| (span[0], self.velocity(span[0], span[1]))))
    }

    /// That any part of the body is from one pose to another, as a share of the body's size.
    pub fn difference(&self, first: &Posture, last: &Posture) -> f32 {
        self.probes.farthest(first, last) / self.probes.size
    }

    /// Of the body's fastest part between two times, m/s.
    fn speed_between(&self, rig: &Rig, from: f64, to: f64) -> f32 {
        let [first, last] = [from, to].map(|time| self.posture_in_place(rig, time));
        self.probes.farthest(&first, &last) / (to - from) as f32
    }

    /// The same, or `None` if the pose is cut to another there, which is no motion.
    pub fn top_speed(&self, rig: &Rig, from: f64, to: f64) -> Option<f32> {
        if self.is_still() || to <= from {
            return Some(0.0);
        }
        let speed = self.speed_between(rig, from, to);
        let is_calm = |start: f64| CUT_RATIO * self.speed_between(rig, start, start + CUT_MARGIN / 4.0) < speed;
        let cuts_in = |entry: &Entry| entry.blend == 0.0 && (from + SLACK..to + SLACK).contains(&entry.start);
        let is_cut = speed > CUT_SPEED * self.probes.size
            && (self.entries[1..].iter().any(cuts_in) || is_calm(from - 1.25 * CUT_MARGIN) && is_calm(to + CUT_MARGIN));
        (!is_cut).then_some(speed)
    }

    /// The time of the first key between two times at which the motion turns too sharply for a step to pass over it.
    pub fn sharp_key(&self, rig: &Rig, from: f64, to: f64) -> Option<f64> {
        let to_key = |entry: &Entry| entry.take.to_sharp_key(rig, &self.probes, from - entry.start, to - entry.start);
        self.active(from).iter().filter(|_| from >= 0.0).filter_map(to_key).reduce(f64::min).map(|wait| from + wait)
    }
}
