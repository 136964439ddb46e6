//! Gives out levels of detail and rates, so that a crowd fits a time.

use std::collections::HashMap;

use super::claims::{Claim, LAST_RUNG};
use super::cost::Cost;
use super::levels::MOST_THINNING;
use crate::desc::{ClothId, Key};
use crate::error::{MAX_MAGNITUDE, Result, check_range};
use crate::solver::Solver;

/// Of the time, for the levels that are fading out.
const FADE_SHARE: f32 = 0.1;
/// The share of each measurement in the pace.
const LEARNING_RATE: f32 = 0.05;

/// The GPU time that a crowd may take, for [`Solver::spend`]. Keep it from frame to frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Budget {
    /// For each step.
    pub milliseconds: f32,
    /// This many of the most important cloths have level 0 and their full rate, whatever that takes.
    pub full: usize,
    /// The most that are simulated, if that is more. Each takes the host about 1 µs a step, and far more memory than
    /// one that is only skinned.
    pub most_simulated: usize,
    /// The most other cloths that change level in one call. Each takes the host some tens of microseconds.
    pub most_changes: usize,
    /// Seconds over which a change fades in.
    pub fade: f32,
    /// Seconds in a usual step.
    pub step: f32,
    /// How many times as long this GPU takes as the one that the estimates are for, an NVIDIA H200.
    pub pace: f32,
}

impl Budget {
    /// For steps of 1/60 s, with 8 changes a call that fade over 1 s.
    pub fn new(milliseconds: f32) -> Self {
        Self {
            milliseconds,
            full: 0,
            most_simulated: usize::MAX,
            most_changes: 8,
            fade: 1.0,
            step: 1.0 / 60.0,
            pace: 1.0,
        }
    }

    /// Moves the [`pace`](Self::pace) a little towards what a step was measured to take, under this spending.
    pub fn learn(&mut self, spent: &Spending, measured_milliseconds: f32) {
        let ratio = measured_milliseconds / spent.milliseconds * spent.pace / self.pace;
        if ratio > 0.0 && ratio.is_finite() {
            self.pace *= ratio.powf(LEARNING_RATE);
        }
    }

    fn check(&self) -> Result<()> {
        check_range("the budget's milliseconds", self.milliseconds, 0.0..=MAX_MAGNITUDE)?;
        check_range("the budget's fade", self.fade, 0.0..=MAX_MAGNITUDE)?;
        check_range("the budget's step", self.step, 1e-6..=Solver::MAX_STEP)?;
        check_range("the budget's pace", self.pace, 1e-6..=1e6)
    }
}

/// How a [`Budget`] was spent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Spending {
    /// The estimate for a step of these cloths. It is over the budget if the least that they can take is, and while
    /// changes wait.
    pub milliseconds: f32,
    /// How many are at level 0 and their full rate.
    pub full: usize,
    /// How many are simulated more coarsely.
    pub reduced: usize,
    /// How many are only skinned.
    pub skinned: usize,
    /// How many of those are not written in every step.
    pub skipping: usize,
    /// How many changes of level wait for a later call.
    pub waiting: usize,
    pace: f32,
}

/// Milliseconds: of every cloth, and of the batch on each rung.
#[derive(Clone, Copy, Default)]
struct Bill {
    cloths: f32,
    batches: [f32; LAST_RUNG as usize + 1],
}

impl Bill {
    fn total(&self) -> f32 {
        self.cloths + self.batches.iter().sum::<f32>()
    }

    fn with(mut self, rung: u8, cost: Cost) -> Self {
        self.cloths += cost.own;
        self.batches[usize::from(rung)] = cost.batch.max(self.batches[usize::from(rung)]);
        self
    }
}

impl Solver {
    /// Gives these cloths the [levels](Self::set_level) and [rates](Self::set_rate) that fit the budget, the best to
    /// the most important. Call it before a step, in every frame or every few.
    ///
    /// Importance is any number from 0, such as a cloth's size on screen. A cloth with 0 gets the least that it can.
    /// Cloths that collide with each other change together.
    pub fn spend(&mut self, budget: &Budget, importance: &[(ClothId, f32)]) -> Result<Spending> {
        budget.check()?;
        let mut lists = std::mem::take(&mut self.claims);
        lists.given.clear();
        for &(id, importance) in importance {
            check_range("a cloth's importance", importance, 0.0..=f32::MAX)?;
            lists.given.push(Claim::new(id.0, importance, self.cloths.get(id.0)?));
        }
        let full = lists.rank(budget.full, budget.most_simulated);
        self.plan_rungs(budget, &mut lists.ranked, full)?;
        self.carry_out(budget, &mut lists.ranked, full).inspect(|_| self.claims = lists)
    }

    fn cost_of(&self, claim: &Claim, rung: u8, budget: &Budget) -> Result<Cost> {
        let Some((level, thinning)) = claim.on_rung(rung) else { return Ok(Cost { own: claim.skinning, batch: 0.0 }) };
        Ok(self.cloths.get(claim.key)?.cost_at(level, thinning, budget.step, &self.environment))
    }

    /// What the bill comes to if a cloth that is on it has another rung.
    fn moved(&self, bill: Bill, claim: &Claim, [from, to]: [u8; 2], budget: &Budget) -> Result<Bill> {
        let cloths = bill.cloths - self.cost_of(claim, from, budget)?.own;
        Ok(Bill { cloths, ..bill }.with(to, self.cost_of(claim, to, budget)?))
    }

    /// Each rung takes half of the time that is left, unless all the remaining cloths fit on it.
    fn plan_rungs(&self, budget: &Budget, claims: &mut [Claim], full: usize) -> Result<()> {
        let (time, mut bill) = ((1.0 - FADE_SHARE) * budget.milliseconds / budget.pace, Bill::default());
        let seen = claims.partition_point(|claim| claim.importance > 0.0);
        for (place, claim) in claims.iter_mut().enumerate() {
            let rung = if place < full && !claim.is_kept { 0 } else { claim.lowest };
            claim.planned = (rung, if place < seen { 1 } else { MOST_THINNING as u8 });
            let cost = self.cost_of(claim, rung, budget)?;
            let share = if rung == LAST_RUNG { f32::from(claim.planned.1).recip() } else { 1.0 };
            bill = bill.with(rung, Cost { own: cost.own * share, ..cost });
        }
        let most = seen.min(budget.most_simulated).max(full);
        if bill.total() > time {
            claims[most..seen].sort_unstable_by(|a, b| b.importance.total_cmp(&a.importance));
        }
        for _ in 0..MOST_THINNING.ilog2() {
            for claim in claims[..seen].iter_mut().rev().filter(|claim| claim.planned.0 == LAST_RUNG) {
                if bill.total() <= time {
                    break;
                }
                claim.planned.1 *= 2;
                bill.cloths -= claim.skinning / f32::from(claim.planned.1);
            }
        }
        let mut first = full;
        let last = claims[..most].iter().map(|claim| claim.levels).max().unwrap_or(0);
        for rung in 0..=last {
            let share = if rung == last { time } else { (bill.total() + time) / 2.0 };
            let (mut tried, mut end, mut fits) = (bill, first, true);
            for (place, claim) in claims.iter().enumerate().take(most).skip(first) {
                if claim.can_rise_to(rung) {
                    tried = self.moved(tried, claim, [claim.planned.0, rung], budget)?;
                }
                fits = tried.total() <= time && claim.planned.1 == 1;
                if !fits {
                    break;
                } else if tried.total() <= share {
                    (bill, end) = (tried, place + 1);
                }
            }
            (bill, end) = if fits { (tried, most) } else { (bill, end) };
            claims[first..end]
                .iter_mut()
                .filter(|claim| claim.can_rise_to(rung))
                .for_each(|claim| claim.planned.0 = rung);
            first = end;
        }
        self.plan_partners(&mut claims[..seen])
    }

    /// A cloth takes the rung of its most important partner.
    fn plan_partners(&self, claims: &mut [Claim]) -> Result<()> {
        let mut rungs = HashMap::<Key, u8>::new();
        for claim in claims.iter_mut().filter(|claim| claim.has_partners && !claim.is_kept) {
            let partners = &self.cloths.get(claim.key)?.setup.partners;
            let best = partners.iter().filter_map(|partner| rungs.get(partner).copied()).min();
            if let Some(rung) = best.filter(|&rung| rung < claim.planned.0) {
                claim.planned = (rung.min(claim.levels), 1);
            }
            rungs.insert(claim.key, claim.planned.0);
        }
        Ok(())
    }

    /// Makes as many of the planned changes as it may: first those that save time, from the least important cloth.
    fn carry_out(&mut self, budget: &Budget, claims: &mut [Claim], full: usize) -> Result<Spending> {
        let (mut spending, mut changes) = (Spending { pace: budget.pace, ..Spending::default() }, 0);
        let differs = |place: &usize| claims[*place].now != claims[*place].as_planned();
        let (lower, higher): (Vec<_>, Vec<_>) =
            (0..claims.len()).filter(differs).partition(|&place| claims[place].planned.0 >= claims[place].now.0);
        let mut bill = self.bill(claims, budget)?;
        for place in lower.into_iter().rev().chain(higher) {
            let claim = &mut claims[place];
            let ((rung, thinning), cloth) = (claim.as_planned(), self.cloths.get(claim.key)?);
            let (level, is_unseen) = (claim.level_of(rung), cloth.is_unseen());
            let after = match level == cloth.setup.level() || is_unseen || budget.fade == 0.0 {
                true => self.moved(bill, claim, [claim.now.0, rung], budget)?,
                false => bill.with(rung, self.cost_of(claim, rung, budget)?),
            };
            if level != cloth.setup.level() {
                let has_begun = |&key: &Key| self.cloths.get(key).is_ok_and(|own| own.detail.began_at(self.step_count));
                // One fade is always allowed, or a cloth that takes most of the time could never rise.
                let is_affordable = rung > claim.now.0
                    || rung == claim.lowest
                    || self.fading.is_empty()
                    || after.total() <= budget.milliseconds / budget.pace;
                let is_owed = place < full || is_unseen || cloth.setup.partners.iter().any(has_begun);
                if !is_owed && (changes >= budget.most_changes || !is_affordable || cloth.detail.is_changing()) {
                    spending.waiting += 1;
                    continue;
                }
                changes += usize::from(!is_owed);
                self.set_level(ClothId(claim.key), level, budget.fade)?;
            }
            self.cloths.get_mut(claim.key)?.detail.thinning = thinning.into();
            (bill, claim.now) = (after, (rung, thinning));
        }
        for claim in &*claims {
            spending.full += usize::from(claim.now.0 == 0);
            spending.skinned += usize::from(claim.now.0 == LAST_RUNG);
            spending.skipping += usize::from(claim.now.0 == LAST_RUNG && claim.now.1 > 1);
        }
        let reduced = claims.len() - spending.full - spending.skinned;
        Ok(Spending { milliseconds: self.bill(claims, budget)?.total() * budget.pace, reduced, ..spending })
    }

    /// Of the cloths as they are, and of every level that is fading out.
    fn bill(&self, claims: &[Claim], budget: &Budget) -> Result<Bill> {
        let mut bill = Bill::default();
        let mut add = |claim: &Claim| {
            if claim.now.0 == LAST_RUNG {
                bill.cloths += claim.skinning / f32::from(claim.now.1);
                return Ok(());
            }
            self.cost_of(claim, claim.now.0, budget).map(|cost| bill = bill.with(claim.now.0, cost))
        };
        claims.iter().try_for_each(&mut add)?;
        for &key in &self.fading {
            for outgoing in self.outgoing(key)? {
                add(&Claim::new(outgoing, 0.0, self.cloths.get(outgoing)?))?;
            }
        }
        Ok(bill)
    }
}
