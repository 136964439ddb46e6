//! Runs the levels that a cloth has left beside the one that it has, and mixes their vertices into its own.

use crate::desc::Key;
use crate::error::Result;
use crate::solver::Solver;
use crate::solver::cloth::Setup;
use crate::solver::jobs::{Jobs, Moment, words};
use crate::solver::kernels::{COMMON, EACH_OF_JOB, Features, Kernel, PAGE_JOBS, Workgroup, shaders};
use crate::solver::output::OUTPUT;
use crate::solver::records::Flags;
use crate::solver::schedule::Phase;

pub(super) static INHERIT: Kernel = Kernel {
    name: "Inherit",
    sources: &[COMMON, PAGE_JOBS, shaders!["detail/inherit"], EACH_OF_JOB],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(128),
};

pub(super) static BLEND: Kernel = Kernel {
    name: "Blend",
    sources: &[COMMON, PAGE_JOBS, shaders!["detail/blend"], EACH_OF_JOB],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(128),
};

pub(super) struct CrossFade {
    /// Each with the weight that it had when the fade began. No two are of one level, so there are at most four.
    outgoing: Vec<(Key, f32)>,
    /// The heaviest of them.
    source: Key,
    seconds: f32,
    elapsed: f32,
    /// The solver's count of steps when it began.
    pub began: u32,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// The new level has yet to start, and is not shown.
    Waiting,
    Running,
    /// A step has shown it alone.
    Over,
}

impl CrossFade {
    pub fn new(outgoing: Vec<(Key, f32)>, source: Key, seconds: f32, began: u32, stage: Stage) -> Self {
        Self { outgoing, source, seconds, elapsed: 0.0, began, stage }
    }

    /// For when the step in which the new level inherited was dropped.
    pub fn start_again(&mut self) {
        (self.stage, self.elapsed) = (Stage::Waiting, 0.0);
    }

    /// They start and end with no speed.
    pub fn weights(&self) -> impl Iterator<Item = (Key, f32)> {
        let gone = if self.stage == Stage::Over { 1.0 } else { self.elapsed / self.seconds.max(f32::MIN_POSITIVE) };
        self.outgoing.iter().map(move |&(key, weight)| (key, weight * (1.0 - gone * gone * (3.0 - 2.0 * gone))))
    }
}

impl Solver {
    /// The levels of a cloth that are fading out.
    pub(in crate::solver) fn outgoing(&self, key: Key) -> Result<Vec<Key>> {
        Ok(self.cloths.get(key)?.detail.fade.iter().flat_map(|fade| &fade.outgoing).map(|own| own.0).collect())
    }

    pub(in crate::solver) fn end_fade(&mut self, key: Key) -> Result<()> {
        let (outgoing, cloth) = (self.outgoing(key)?, self.cloths.get_mut(key)?);
        if cloth.detail.fade.take().is_some_and(|fade| fade.stage != Stage::Over) {
            cloth.pending |= Flags::REFRESH;
        }
        self.fading.retain(|&other| other != key);
        outgoing.into_iter().try_for_each(|key| self.drop_level(key))
    }

    /// Call after an edit, which the outgoing levels then have too. If they have no room for it, they are dropped.
    pub(in crate::solver) fn update_outgoing(&mut self, key: Key) -> Result<()> {
        for other in self.outgoing(key)? {
            let [own, outgoing] = self.cloths.get_both_mut([key, other])?;
            let Setup { params, skin, follows, fade, .. } = own.setup.clone();
            let shape = own.setup.shape.at_level(outgoing.setup.shape.level);
            let setup = Setup { shape, params, skin, follows, fade, ..outgoing.setup.clone() };
            (outgoing.colliders, outgoing.motion.target) = (own.colliders.clone(), own.motion.target);
            if self.reallocate(other, Some(setup.adapted())).is_err() {
                return self.end_fade(key);
            }
        }
        Ok(())
    }

    /// Lets an outgoing level go on meeting those of the cloth's partners that began to fade in the same frame.
    pub(super) fn pair_outgoing(&mut self, key: Key, outgoing: Key) -> Result<()> {
        for partner in self.cloths.get(key)?.setup.partners.clone() {
            let fade = self.cloths.get(partner)?.detail.fade.as_ref().filter(|fade| fade.began == self.step_count);
            let other = fade.and_then(|fade| fade.outgoing.last()).map(|own| own.0);
            if let Some((other, Ok([first, second]))) =
                other.map(|key| (key, self.cloths.get_both_mut([outgoing, key])))
                && first.setup.had_partners
                && second.setup.had_partners
            {
                first.setup.partners.push(other);
                second.setup.partners.push(outgoing);
            }
        }
        Ok(())
    }

    /// Undoes that.
    pub(super) fn unpair(&mut self, key: Key) -> Result<()> {
        for partner in std::mem::take(&mut self.cloths.get_mut(key)?.setup.partners) {
            self.cloths.get_mut(partner)?.setup.partners.retain(|&other| other != key);
        }
        Ok(())
    }

    /// Ends the fades that are over, and tells the other outgoing levels what their cloths have been told.
    pub(in crate::solver) fn open_fades(&mut self, dt: f32) -> Result<()> {
        for key in self.fading.clone() {
            let fade = self.cloths.get(key)?.detail.fade.as_ref().filter(|fade| fade.stage != Stage::Over);
            let Some((source, stage)) = fade.map(|fade| (fade.source, fade.stage)) else {
                self.end_fade(key)?;
                continue;
            };
            for other in self.outgoing(key)? {
                let [own, outgoing] = self.cloths.get_both_mut([key, other])?;
                let motion = &mut outgoing.motion;
                (motion.target, motion.start, motion.is_teleported) =
                    (own.motion.target, own.motion.start, own.motion.is_teleported);
                outgoing.colliders.clone_from(&own.colliders);
                outgoing.pending |= own.pending & (Flags::WAKE | Flags::MAY_OVERLAP);
            }
            let runs = stage == Stage::Running || self.start_level([key, source])?;
            let cloth = self.cloths.get_mut(key)?;
            cloth.pending |= Flags::REFRESH;
            if let Some(fade) = cloth.detail.fade.as_mut().filter(|_| runs) {
                fade.elapsed += dt;
                fade.stage = if fade.elapsed < fade.seconds { Stage::Running } else { Stage::Over };
            }
        }
        Ok(())
    }

    /// Has a new level inherit from the one before in this step, or start from its pose if that has no particles.
    /// Returns `false` if it must wait: for its pipelines, or for a step to write the vertices that it would start
    /// from.
    fn start_level(&mut self, keys: [Key; 2]) -> Result<bool> {
        let [runs, source_runs] = keys.map(|key| self.cloths.get(key).is_ok_and(|cloth| self.is_running(cloth)));
        let [own, source] = self.cloths.get_both_mut(keys)?;
        let inherits = !own.setup.is_plain && !source.is_posed;
        let is_written = source_runs && !own.is_stale && !source.pending.contains(Flags::RESET);
        if !own.setup.is_plain && !runs || inherits && !is_written {
            return Ok(false);
        }
        own.is_posed = !inherits;
        if inherits {
            (own.motion, own.posed_in) = (source.motion, source.posed_in.clone());
            own.pending =
                Flags::INHERITS | Flags::FORGETS | Flags::NEW_ANIMATED_POSE | Flags::MAY_OVERLAP | Flags::WAKE;
            source.pending |= Flags::REFRESH;
        }
        Ok(true)
    }

    /// `changing` are the page's cloths that fade or fade out, with their records' places.
    pub(in crate::solver) fn pack_inheritance(&mut self, page: usize, changing: &[(Key, u32)]) -> Result<()> {
        let mut jobs = Jobs::default();
        for &(key, slot) in changing {
            let record = &self.step_inputs.records[slot as usize];
            let inherits = Flags::from_bits_retain(record.flags) & (Flags::INHERITS | Flags::RESET) == Flags::INHERITS;
            let source = self.cloths.get(key)?.detail.fade.as_ref().filter(|_| inherits).map(|fade| fade.source);
            if let Some(&(source, from)) = source.and_then(|source| changing.iter().find(|own| own.0 == source)) {
                let has_proxy = self.cloths.get(source)?.setup.shape.geometry.has_proxy;
                jobs.push([[slot, from, has_proxy.into(), 0]], record.particle_count);
            }
        }
        self.queue(page, &INHERIT, Moment::Before(Phase::Prepare), false, &jobs);
        Ok(())
    }

    pub(super) fn blend_jobs(&self, page: usize) -> Result<Jobs> {
        let mut jobs = Jobs::default();
        for &key in &self.fading {
            let cloth = self.cloths.get(key)?;
            let Some(fade) = cloth.detail.fade.as_ref().filter(|_| cloth.allocation.page == page) else { continue };
            let (own, mut starts, mut weights) = (cloth.allocation.span(&OUTPUT), [0; 4], [0.0; 4]);
            for (place, (other, weight)) in fade.weights().enumerate() {
                (starts[place], weights[place]) = (self.cloths.get(other)?.allocation.span(&OUTPUT).start, weight);
            }
            jobs.push([[own.start, own.len() as u32, 0, 0], starts, words(weights)], own.len() as u32);
        }
        Ok(jobs)
    }
}
