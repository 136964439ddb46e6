//! An object's placement, and its keys over time.

use glam::{DVec3, EulerRot, Quat, Vec3};

use crate::transform::Transform;

/// Seconds. Frame times are sums, and may miss a key's time by rounding.
const SLACK: f64 = 1e-9;
const JOURNEY_SLICES: u32 = 128;
/// Degrees. The chord of this much is 3% inside its arc.
const MOST_TURN: f64 = 30.0;

/// How a value gets from the key before to a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ease {
    #[default]
    Linear,
    /// It starts and ends at rest.
    Smooth,
    /// It starts at rest; or it ends so.
    In,
    Out,
    /// It holds, and then jumps.
    Step,
}

impl Ease {
    pub const ALL: [Self; 5] = [Self::Linear, Self::Smooth, Self::In, Self::Out, Self::Step];
    pub const NAMES: [&str; 5] = ["linear", "smooth", "in", "out", "step"];

    /// From a share of the time to a share of the way.
    pub fn apply(self, share: f64) -> f64 {
        match self {
            Self::Linear => share,
            Self::Smooth => share * share * (3.0 - 2.0 * share),
            Self::In => share * share,
            Self::Out => share * (2.0 - share),
            Self::Step => 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Keyframe {
    pub time: f64,
    pub translate: Vec3,
    /// Degrees, not wrapped.
    pub rotate: Vec3,
    pub scale: f32,
    pub teleport: bool,
    pub ease: Ease,
}

pub(crate) const NO_KEY: Keyframe =
    Keyframe { time: 0.0, translate: Vec3::ZERO, rotate: Vec3::ZERO, scale: 1.0, teleport: false, ease: Ease::Linear };

/// A way that is made of straight legs, each with its start in seconds, its place then, and its velocity.
#[derive(Clone, Debug, Default)]
pub(crate) struct Travel(Vec<(f64, DVec3, DVec3)>);

impl Travel {
    /// From each time at which the velocity changes, in order.
    pub(super) fn new(velocities: impl Iterator<Item = (f64, DVec3)>) -> Self {
        let mut travel = Self::default();
        for (time, velocity) in velocities {
            if velocity != travel.0.last().map_or(DVec3::ZERO, |leg| leg.2) {
                travel.0.push((time, travel.at(time), velocity));
            }
        }
        travel
    }

    /// Straight legs that stay within `tolerance` of places at rising times, the first of which is 0.
    pub fn along(path: &[(f64, DVec3)], tolerance: f64) -> Self {
        let velocity = |from: usize, to: usize| (path[to].1 - path[from].1) / (path[to].0 - path[from].0);
        let (mut legs, mut from, mut ends) = (Vec::new(), 0, vec![path.len() - 1]);
        // Douglas and Peucker's method.
        while let Some(&to) = ends.last().filter(|&&to| to > from) {
            let miss =
                |own: usize| path[own].1.distance(path[from].1 + velocity(from, to) * (path[own].0 - path[from].0));
            match (from + 1..to).max_by(|&a, &b| miss(a).total_cmp(&miss(b))).filter(|&own| miss(own) > tolerance) {
                Some(corner) => ends.push(corner),
                None => {
                    legs.push((path[from].0, velocity(from, to)));
                    from = to;
                    ends.pop();
                }
            }
        }
        Self::new(legs.into_iter().chain([(path[from].0, DVec3::ZERO)]))
    }

    /// Metres from the start.
    pub fn at(&self, time: f64) -> DVec3 {
        let begun = &self.0[..self.0.partition_point(|leg| leg.0 <= time)];
        begun.last().map_or(DVec3::ZERO, |&(start, place, velocity)| place + velocity * (time - start))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Track {
    pub placement: Transform,
    keys: Vec<Keyframe>,
    /// In the object's own space, so that turning it steers it.
    travel: Travel,
    /// How far that has taken it by each key.
    journeys: Vec<DVec3>,
}

/// About the fixed X, then Y, then Z axis.
pub(crate) fn euler_rotation(degrees: Vec3) -> Quat {
    let radians = degrees.map(|angle| (angle % 360.0).to_radians());
    Quat::from_euler(EulerRot::ZYX, radians.z, radians.y, radians.x)
}

impl Track {
    /// The keys must be in order of time.
    pub fn new(placement: Transform, keys: Vec<Keyframe>) -> Self {
        Self { placement, keys, ..Self::default() }
    }

    fn placed(&self, key: &Keyframe) -> Transform {
        let Transform { translation, rotation: turn, scale } = self.placement;
        Transform::new(translation + key.translate, euler_rotation(key.rotate) * turn, scale * key.scale)
    }

    pub fn with_travel(mut self, travel: Travel) -> Self {
        self.travel = travel;
        for key in 0..self.keys.len() {
            self.journeys.push(self.journey(self.keys[key].time));
        }
        self
    }

    /// The travel since time 0 in the world, from the last key that it is known at.
    fn journey(&self, time: f64) -> DVec3 {
        let known = self.keys[..self.journeys.len()].partition_point(|key| key.time <= time).checked_sub(1);
        let (start, so_far) =
            known.map_or((0.0, DVec3::ZERO), |key| (self.keys[key].time.max(0.0), self.journeys[key]));
        let slice = (time - start).max(0.0) / f64::from(JOURNEY_SLICES);
        let stride = |index: u32| {
            let [from, middle, to] = [0.0, 0.5, 1.0].map(|share| start + slice * (f64::from(index) + share));
            let place = self.keyed(middle);
            place.rotation.as_dquat() * (self.travel.at(to) - self.travel.at(from)) * f64::from(place.scale)
        };
        if self.travel.0.is_empty() { DVec3::ZERO } else { so_far + (0..JOURNEY_SLICES).map(stride).sum::<DVec3>() }
    }

    fn travelled(&self, time: f64, place: Transform) -> Transform {
        Transform { translation: place.translation + self.journey(time).as_vec3(), ..place }
    }

    /// The time of its last key, s.
    pub fn length(&self) -> f64 {
        self.keys.last().map_or(0.0, |key| key.time)
    }

    pub fn at(&self, time: f64) -> Transform {
        self.travelled(time, self.keyed(time))
    }

    fn keyed(&self, time: f64) -> Transform {
        let next = self.keys.partition_point(|key| key.time <= time + SLACK);
        let from = self.keys.get(next.saturating_sub(1)).unwrap_or(&NO_KEY);
        let Some(to) = self.keys.get(next).filter(|to| next > 0 && !to.teleport) else { return self.placed(from) };
        let share = to.ease.apply((time - from.time) / (to.time - from.time));
        let between = |from: Vec3, to: Vec3| from.as_dvec3().lerp(to.as_dvec3(), share).as_vec3();
        let scale = from.scale + (to.scale - from.scale) * share as f32;
        self.placed(&Keyframe {
            translate: between(from.translate, to.translate),
            rotate: between(from.rotate, to.rotate),
            scale,
            ..NO_KEY
        })
    }

    /// Where a straight move from the first time must stop short of the second: at a key, or before it turns too far.
    pub fn straight_until(&self, from: f64, to: f64) -> f64 {
        let next = self.keys.partition_point(|key| key.time <= from);
        let Some(key) = self.keys.get(next) else { return to };
        let (end, before) = (key.time.min(to), self.keys[next.saturating_sub(1)]);
        let turns = next > 0 && !key.teleport;
        let rate = if turns { f64::from(key.rotate.distance(before.rotate)) / (key.time - before.time) } else { 0.0 };
        from + (end - from) / (rate * (end - from) / MOST_TURN).ceil().max(1.0)
    }

    /// The motion of the world that the teleports between two times add up to.
    pub fn jump(&self, from: f64, to: f64) -> Option<Transform> {
        let due = |pair: &&[Keyframe]| pair[1].teleport && pair[1].time > from + SLACK && pair[1].time <= to + SLACK;
        let jumps = self.keys.windows(2).filter(due).map(|pair| {
            let [before, after] = [0, 1].map(|key| self.travelled(pair[1].time, self.placed(&pair[key])));
            after * before.inverse()
        });
        jumps.reduce(|earlier, later| later * earlier)
    }
}
