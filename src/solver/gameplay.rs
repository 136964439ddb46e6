//! Impulses and blasts. `shaders/cloth/kick.wgsl` gives them to the particles as a step starts.

use glam::Vec3;

use super::Solver;
use super::cloth::{Cloth, can_lead};
use super::jobs::{Jobs, Moment, words};
use super::journal::Entry;
use super::kernels::{COMMON, Features, Kernel, PAGE_JOBS, Workgroup, shaders};
use super::records::{ClothRecord, Flags, MOST_KICK_SPEED};
use super::schedule::Phase;
use crate::desc::{ClothId, Key, Skin};
use crate::error::{MAX_MAGNITUDE, Result, check_limit, check_range, check_vector};

pub(super) static KICK: Kernel = Kernel {
    name: "Kick",
    sources: &[COMMON, PAGE_JOBS, shaders!["cloth/prepare/sums", "cloth/kick"]],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(256),
};

/// For one cloth: in a step, and in one dispatch, whose loops a driver limits.
const MOST_KICKS: usize = 256;
const KICKS_A_DISPATCH: usize = 8;

/// Momentum for one cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impulse {
    /// N·s.
    pub momentum: Vec3,
    /// The centre and the radius of the ball in which it acts, most at the centre. `None` is the whole cloth.
    pub within: Option<(Vec3, f32)>,
}

impl Impulse {
    /// One that changes the velocity of every free particle alike.
    pub fn new(momentum: Vec3) -> Self {
        Self { momentum, within: None }
    }

    /// One round a point of the world, such as where a ray hit. It reaches at least the next particles.
    pub fn at(momentum: Vec3, point: Vec3, radius: f32) -> Self {
        Self { momentum, within: Some((point, radius)) }
    }
}

/// Throws all cloth away from a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blast {
    /// In the world.
    pub center: Vec3,
    /// Where it has fallen to nothing, m.
    pub radius: f32,
    /// What it adds at the centre, m/s. Negative sucks.
    pub speed: f32,
    /// The [categories](crate::Filter::category) of cloth that feel it.
    pub mask: u32,
}

impl Blast {
    /// One that every cloth feels.
    pub fn new(center: Vec3, radius: f32, speed: f32) -> Self {
        Self { center, radius, speed, mask: u32::MAX }
    }
}

/// Either of those, as a cloth keeps it until its next step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kick {
    center: Vec3,
    /// Negative for the whole cloth.
    radius: f32,
    momentum: Vec3,
    speed: f32,
}

impl Cloth {
    /// Those for a step of `dt`. A cloth that is not being solved loses them.
    pub(super) fn take_kicks(&mut self, dt: f32, record: &mut ClothRecord) -> Vec<Kick> {
        if dt == 0.0 || self.kicks.is_empty() {
            return Vec::new();
        }
        let (setup, kicks) = (&self.setup, std::mem::take(&mut self.kicks));
        if setup.params.paused {
            return Vec::new();
        }
        let mass = setup.shape.mass(&setup.params, self.motion.target.scale.abs());
        let most = |kick: &Kick| {
            let local = if kick.radius >= 0.0 && kick.momentum != Vec3::ZERO { MOST_KICK_SPEED } else { 0.0 };
            kick.speed.abs() + kick.momentum.length() / mass + local
        };
        (record.kick_speed, self.pending) = (kicks.iter().map(most).sum(), self.pending | Flags::WAKE);
        kicks
    }
}

impl Solver {
    /// Adds momentum to a cloth's free particles as the next step starts. Where that would make some faster than 20
    /// m/s, the rest of it goes to the whole cloth. A cloth that is paused or only skinned feels nothing.
    pub fn add_impulse(&mut self, id: ClothId, impulse: &Impulse) -> Result<()> {
        let (center, radius) = impulse.within.unwrap_or_default();
        check_vector("the impulse's momentum", impulse.momentum)?;
        check_vector("the impulse's centre", center)?;
        check_range("the impulse's radius", radius, 0.0..=MAX_MAGNITUDE)?;
        let radius = impulse.within.map_or(-1.0, |_| radius);
        let keys = [vec![id.0], self.outgoing(id.0)?].concat();
        self.kick(&keys, Kick { center, radius, momentum: impulse.momentum, speed: 0.0 })
    }

    /// Adds velocity to all free particles within a blast, as the next step starts.
    pub fn add_blast(&mut self, blast: &Blast) -> Result<()> {
        check_vector("the blast's centre", blast.center)?;
        check_range("the blast's radius", blast.radius, 0.0..=MAX_MAGNITUDE)?;
        check_range("the blast's speed", blast.speed, -1e3..=1e3)?;
        let may_feel = |cloth: &Cloth| {
            let at = cloth.motion.last;
            // Joints could take a cloth anywhere.
            let ball = cloth.ball(at.rotation, at.scale).filter(|_| cloth.setup.skin == Skin::None);
            let is_near = |(middle, radius): (Vec3, f32)| {
                let distance = |origin: Vec3| (origin + middle).distance(blast.center);
                distance(at.translation).min(distance(cloth.motion.start.translation)) < 2.0 * radius + blast.radius
            };
            cloth.setup.params.filter.category & blast.mask != 0 && ball.is_none_or(is_near)
        };
        let keys: Vec<Key> = self.simulated().filter(|&key| self.cloths.get(key).is_ok_and(may_feel)).collect();
        self.kick(&keys, Kick { center: blast.center, radius: blast.radius, momentum: Vec3::ZERO, speed: blast.speed })
    }

    fn kick(&mut self, keys: &[Key], kick: Kick) -> Result<()> {
        for &key in keys {
            let count = self.cloths.get(key)?.kicks.len() + 1;
            check_limit("impulses and blasts on a cloth in one step", count, MOST_KICKS, "sum some of them")?;
        }
        self.pipelines.of(&KICK);
        let mut counts = vec![0; self.pages.len()];
        for &key in keys {
            let is_running = self.is_running(self.cloths.get(key)?);
            let cloth = self.cloths.get_mut(key)?;
            cloth.kicks.extend(is_running.then_some(kick));
            counts[cloth.allocation.page] += u32::from(is_running);
        }
        // Two elements, and perhaps a job.
        counts.into_iter().enumerate().for_each(|(page, count)| self.expect_jobs(page, 3 * count));
        Ok(())
    }

    /// `kicked` are the page's cloths that have any, with their records' places.
    pub(super) fn pack_kicks(
        &mut self,
        page: usize,
        kicked: Vec<(Key, u32, Vec<Kick>)>,
        entry: &mut Entry,
    ) -> Result<()> {
        let mut dispatches = std::collections::BTreeMap::<(bool, usize), Jobs>::new();
        for (key, slot, kicks) in kicked {
            let leads = can_lead(self.cloths.get(key)?.allocation.planned.plan.features);
            for (number, some) in kicks.chunks(KICKS_A_DISPATCH).enumerate() {
                let elements = |own: &Kick| [own.center.extend(own.radius), own.momentum.extend(own.speed)].map(words);
                let at = self.step_inputs.push(&Vec::from_iter(some.iter().map(elements)));
                dispatches.entry((leads, number)).or_default().push([[slot, at, some.len() as u32, 0]], 1);
            }
            entry.kicks.push((key, kicks));
        }
        dispatches
            .iter()
            .for_each(|(&(leads, _), jobs)| self.queue(page, &KICK, Moment::After(Phase::Prepare), leads, jobs));
        Ok(())
    }
}
