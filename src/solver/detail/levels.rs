//! Changes a cloth's level of detail. The level that it leaves runs on as a cloth of its own, which no handle names,
//! until it has faded out.

use super::cross_fade::{BLEND, CrossFade, INHERIT, Stage};
use crate::desc::{ClothId, Key};
use crate::error::{MAX_MAGNITUDE, Result, check_range, invalid};
use crate::solver::Solver;
use crate::solver::cloth::{Cloth, Setup};
use crate::solver::records::Flags;
use crate::solver::region::Store;

/// One in this many is the lowest rate.
pub(crate) const MOST_THINNING: u32 = 8;

pub(crate) struct Detail {
    /// A power of two: it takes one in this many of its usual substeps; or of the steps, if it is only skinned.
    pub thinning: u32,
    /// Whether it is only a level of another cloth, which is fading out.
    pub is_outgoing: bool,
    pub(super) fade: Option<Box<CrossFade>>,
}

impl Default for Detail {
    fn default() -> Self {
        Self { thinning: 1, is_outgoing: false, fade: None }
    }
}

impl Detail {
    pub fn is_changing(&self) -> bool {
        self.is_outgoing || self.fade.is_some()
    }

    /// Whether it has begun a fade at this count of the solver's steps.
    pub(super) fn began_at(&self, step_count: u32) -> bool {
        self.fade.as_ref().is_some_and(|fade| fade.began == step_count)
    }
}

impl Setup {
    pub fn level(&self) -> usize {
        if self.is_plain { self.shape.level_count() } else { self.shape.level }
    }

    /// Why it cannot leave its level, if so.
    fn kept_at_level(&self) -> Option<&'static str> {
        if self.jointed().is_some() || self.network().is_some() {
            return Some("is bone cloth or a neural garment, which have no levels of detail; use `fade`");
        }
        let is_tied = self.attachments > 0 || !self.sets.is_empty() || self.group.is_some();
        is_tied.then_some("has attachments, sets of pins or a scene's partners, which tie it to its level of detail")
    }

    pub fn at_level(self, level: usize) -> Result<Self> {
        let (level, count) = (level.min(self.shape.level_count()), self.shape.level_count());
        if level == self.level() {
            return Ok(self);
        }
        match self.kept_at_level() {
            Some(problem) => Err(invalid("this cloth", problem)),
            None => Ok(Self { shape: self.shape.at_level(level % count), is_plain: level == count, ..self }.adapted()),
        }
    }
}

impl Cloth {
    /// Whether no step has written its vertices since it was added or reset.
    pub(super) fn is_unseen(&self) -> bool {
        self.pending.contains(Flags::RESET) && !self.is_posed
    }

    /// Why it cannot leave its level, if so.
    pub(super) fn kept_at_level(&self) -> Option<&'static str> {
        let is_aimed = self.pin_targets.iter().any(Option::is_some);
        self.setup.kept_at_level().or(is_aimed.then_some("has pin targets, which tie it to its level of detail"))
    }

    /// For when the step in which it inherited was dropped.
    pub(in crate::solver) fn inherit_again(&mut self) {
        self.is_posed = true;
        self.detail.fade.iter_mut().for_each(|fade| fade.start_again());
    }
}

impl Solver {
    /// Changes a cloth's level of detail. 0 is its shape, and the next are the shape's
    /// [coarser levels](crate::ClothShape::with_levels). Any after those is plain skinning, which takes no memory but
    /// the vertices. The vertices and their order are the same at every level.
    ///
    /// The new level starts from the cloth's present place and motion. The old one runs on for `seconds` while it fades
    /// out; with about 1, no vertex is seen to jump. Change cloths that collide with each other in the same frame.
    pub fn set_level(&mut self, id: ClothId, level: usize, seconds: f32) -> Result<()> {
        check_range("the fade's time", seconds, 0.0..=MAX_MAGNITUDE)?;
        let cloth = self.cloths.get(id.0)?;
        let setup = cloth.setup.clone().at_level(level)?;
        if setup.level() == cloth.setup.level() {
            return Ok(());
        }
        if let Some(problem) = cloth.kept_at_level() {
            return Err(invalid("this cloth", problem));
        }
        let (is_unseen, page, thinning) = (cloth.is_unseen(), cloth.allocation.page, cloth.detail.thinning);
        let mut outgoing = cloth.detail.fade.as_ref().map_or(Vec::new(), |fade| fade.weights().collect());
        let own_weight = 1.0 - outgoing.iter().map(|own| own.1).sum::<f32>();
        let is_wanted = |key: Key| self.cloths.get(key).is_ok_and(|own| own.setup.level() == setup.level());
        let running = outgoing.iter().position(|own| is_wanted(own.0)).map(|place| outgoing.remove(place).0);
        let other = running.map_or_else(|| self.add_level(id.0, setup), Ok)?;
        self.swap_levels(id.0, other)?;
        self.cloths.get_mut(other)?.detail.thinning = if self.cloths.get(other)?.setup.is_plain { 1 } else { thinning };
        outgoing.push((other, own_weight));

        let (shown, unseen): (Vec<_>, Vec<_>) = outgoing.into_iter().partition(|own| own.1 > 0.0 && !is_unseen);
        unseen.into_iter().try_for_each(|(key, _)| self.drop_level(key))?;
        self.fading.retain(|&key| key != id.0);
        let heir = shown.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|own| own.0);
        let cloth = self.cloths.get_mut(id.0)?;
        if running.is_none() && !is_unseen {
            (cloth.pending, cloth.is_posed) = (Flags::empty(), true);
        }
        cloth.pending |= Flags::REFRESH;
        cloth.detail = Detail::default();
        let stage = if running.is_some() { Stage::Running } else { Stage::Waiting };
        cloth.detail.fade = heir.map(|source| Box::new(CrossFade::new(shown, source, seconds, self.step_count, stage)));
        if heir.is_some() {
            self.fading.push(id.0);
            [&INHERIT, &BLEND].into_iter().for_each(|kernel| _ = self.pipelines.of(kernel));
            self.pair_outgoing(id.0, other)?;
            self.expect_jobs(page, 4);
        }
        if running.is_some() {
            // It gets its partners back.
            self.reallocate(id.0, None)?;
        }
        self.trim(page)
    }

    /// A cloth's level of detail. For plain skinning it is the shape's [`level_count`](crate::ClothShape::level_count).
    pub fn level(&self, id: ClothId) -> Result<usize> {
        Ok(self.cloths.get(id.0)?.setup.level())
    }

    /// Has a cloth do only a share of its usual work: 1, 1/2, 1/4 or 1/8, whichever is nearest. One that is simulated
    /// takes fewer substeps, and stretches more. One that is only skinned is written in that share of the steps. A
    /// change of level sets it to 1.
    pub fn set_rate(&mut self, id: ClothId, rate: f32) -> Result<()> {
        check_range("the rate", rate, (MOST_THINNING as f32).recip()..=1.0)?;
        self.cloths.get_mut(id.0).map(|cloth| cloth.detail.thinning = 1 << -rate.log2().round() as u32)
    }

    /// A cloth's [rate](Self::set_rate).
    pub fn rate(&self, id: ClothId) -> Result<f32> {
        Ok((self.cloths.get(id.0)?.detail.thinning as f32).recip())
    }

    /// Adds another level of a cloth, on its page.
    fn add_level(&mut self, key: Key, setup: Setup) -> Result<Key> {
        let cloth = self.cloths.get(key)?;
        let (colliders, motion, page) = (cloth.colliders.clone(), cloth.motion, cloth.allocation.page);
        let time = cloth.time;
        let allocation = self.allocate(&setup, &colliders, motion.target.scale, Some((page, Default::default())))?;
        let key = self.cloths.insert(Cloth { colliders, time, ..Cloth::new(setup, allocation, motion) });
        self.join(key).map(|()| key)
    }

    /// Gives each the other's level, with its particles. `key` keeps its vertices where they are, and `other` is then
    /// an outgoing level.
    fn swap_levels(&mut self, key: Key, other: Key) -> Result<()> {
        self.leave(key)?;
        self.leave(other)?;
        self.unpair(other)?;
        let [own, outgoing] = self.cloths.get_both_mut([key, other])?;
        let leaving = Setup { partners: Vec::new(), had_partners: own.setup.meets_others(), ..own.setup.clone() };
        let Setup { shape, is_plain, .. } = std::mem::replace(&mut outgoing.setup, leaving);
        (own.setup.shape, own.setup.is_plain) = (shape, is_plain);
        std::mem::swap(&mut own.allocation, &mut outgoing.allocation);
        let output = Store::Output as usize;
        std::mem::swap(&mut own.allocation.lease.spans[output], &mut outgoing.allocation.lease.spans[output]);
        (own.pin_targets, outgoing.pin_targets) = Default::default();
        std::mem::swap(&mut own.posed_in, &mut outgoing.posed_in);
        (own.pending, outgoing.pending) = (outgoing.pending, own.pending | Flags::REFRESH);
        (own.is_posed, outgoing.is_posed) = (outgoing.is_posed, own.is_posed);
        (outgoing.detail.is_outgoing, outgoing.kicks) = (true, own.kicks.clone());
        own.kicks.retain(|_| !own.setup.is_plain);
        self.journal.swap([key, other]);
        [key, other].into_iter().try_for_each(|key| self.locate(key).and_then(|()| self.join(key)))
    }

    pub(super) fn drop_level(&mut self, key: Key) -> Result<()> {
        self.unpair(key)?;
        self.leave(key)?;
        let allocation = self.cloths.remove(key)?.allocation;
        self.pages[allocation.page].release(&allocation.lease, &Default::default());
        Ok(())
    }
}
