//! Where each cloth stands in a budget, and their order.

use crate::cook::ClothShape;
use crate::desc::Key;
use crate::solver::cloth::{Cloth, Setup};

/// A factor on a cloth's importance for each rung that it stands above plain skinning, so that near ties do not swap.
const HYSTERESIS: f32 = 1.1;
/// A cloth's rungs are its simulated levels, the last of those at half its rate, and plain skinning. This one is that
/// for every shape.
pub(super) const LAST_RUNG: u8 = ClothShape::MAX_LEVELS as u8 + 1;

/// What a budget asks of a cloth's setup.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standing {
    /// Those that are simulated.
    levels: u8,
    has_partners: bool,
    is_held: bool,
}

impl Standing {
    pub fn of(setup: &Setup) -> Self {
        Self {
            levels: setup.shape.level_count() as u8,
            has_partners: !setup.partners.is_empty(),
            is_held: setup.is_held(),
        }
    }
}

/// One cloth's part.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub key: Key,
    pub importance: f32,
    /// Milliseconds of plain skinning.
    pub skinning: f32,
    /// Its rung and its thinning, now and as planned.
    pub now: (u8, u8),
    pub planned: (u8, u8),
    /// How many of its levels are simulated.
    pub levels: u8,
    /// The lowest rung that it can have.
    pub lowest: u8,
    /// Whether it cannot leave its level.
    pub is_kept: bool,
    pub has_partners: bool,
}

impl Claim {
    pub fn new(key: Key, importance: f32, cloth: &Cloth) -> Self {
        let (setup, thinning, skinning) = (&cloth.setup, cloth.detail.thinning as u8, cloth.skinning_cost());
        let plain = cloth.allocation.posing.and_then(|posing| posing.standing);
        let Standing { levels, has_partners, is_held } = plain.unwrap_or_else(|| Standing::of(setup));
        let (mut rung, mut is_kept) = (LAST_RUNG, false);
        if plain.is_none() {
            let level = setup.shape.level as u8;
            (rung, is_kept) = (level + u8::from(thinning > 1 && level + 1 == levels), cloth.kept_at_level().is_some());
        }
        // What nothing holds has no pose to follow.
        let least = if is_held { LAST_RUNG } else { levels };
        let lowest = if is_kept { rung } else { least };
        let (now, planned) = ((rung, thinning), (lowest, 1));
        Self { key, importance, skinning, now, planned, levels, lowest, is_kept, has_partners }
    }

    /// The level and the thinning of a rung that is simulated.
    pub fn on_rung(&self, rung: u8) -> Option<(usize, u32)> {
        (rung <= self.levels).then(|| (rung.min(self.levels - 1).into(), if rung == self.levels { 2 } else { 1 }))
    }

    pub fn level_of(&self, rung: u8) -> usize {
        self.on_rung(rung).map_or(self.levels.into(), |own| own.0)
    }

    pub fn can_rise_to(&self, rung: u8) -> bool {
        !self.is_kept && rung <= self.levels && rung < self.planned.0
    }

    pub fn as_planned(&self) -> (u8, u8) {
        match self.on_rung(self.planned.0) {
            _ if self.is_kept => self.now,
            Some((_, thinning)) => (self.planned.0, thinning as u8),
            None => self.planned,
        }
    }
}

/// Kept between calls for their memory.
#[derive(Default)]
pub(crate) struct Claims {
    pub(super) given: Vec<Claim>,
    pub(super) ranked: Vec<Claim>,
    order: Vec<u64>,
}

impl Claims {
    /// Puts the most important first, and returns how many of those are owed full quality. Past these, a cloth has an
    /// edge for the rung that it holds.
    /// Those after the first `most` are in no order, but that the ones with no importance come last.
    pub(super) fn rank(&mut self, full: usize, most: usize) -> usize {
        let Self { given, ranked, order } = self;
        // The bits of a number from 0 sort as it does.
        let rank = |importance: f32, place: usize| u64::from(!importance.abs().to_bits()) << 32 | place as u64;
        order.clear();
        order.extend(given.iter().enumerate().map(|(place, claim)| rank(claim.importance, place)));
        let seen = given.iter().filter(|claim| claim.importance > 0.0).count();
        let full = full.min(seen);
        if full < order.len() {
            order.select_nth_unstable(full);
        }
        for own in &mut order[full..] {
            let (place, claim) = (*own as u32 as usize, &given[*own as u32 as usize]);
            if claim.now.0 < LAST_RUNG {
                *own = rank(claim.importance * HYSTERESIS.powi((claim.levels + 1 - claim.now.0).into()), place);
            }
        }
        let mut front = &mut order[full..];
        for end in [seen, most].map(|end| end.saturating_sub(full)) {
            if end < front.len() {
                front = front.select_nth_unstable(end).0;
            }
        }
        front.sort_unstable();
        ranked.clear();
        ranked.extend(order.iter().map(|&own| given[own as u32 as usize]));
        full
    }
}
