//! The part of a cloth's anchors that changes while it runs: its sets of pins, and the masses of its regions.

use crate::cook::block::Block;
use crate::cook::geometry::Geometry;

/// In place of a set's number or a slot.
pub(crate) const NOT_HELD: u32 = u32::MAX;

/// A set of pins that has hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HeldSet {
    pub vertices: Vec<u32>,
    /// Those of a solid that lie inside its surface.
    pub particles: Vec<u32>,
    /// Whether they hang on springs, and so stay free.
    pub is_soft: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LiveAnchors {
    /// For each mix of the regions, its density over the object's own; or empty.
    pub densities: Vec<f32>,
    pub sets: Vec<HeldSet>,
}

/// For each particle, the set that holds it.
pub(super) struct Holders<'a> {
    sets: &'a [HeldSet],
    of_particle: Vec<u32>,
}

impl<'a> Holders<'a> {
    /// Adds the particles of the firm sets to `pinned`. What is pinned already stays its pose's; else a firm set comes
    /// before a soft one, and a later one before an earlier.
    pub fn new(geometry: &Geometry, sets: &'a [HeldSet], pinned: &mut [bool]) -> Self {
        let mut of_particle = vec![NOT_HELD; if sets.is_empty() { 0 } else { pinned.len() }];
        let mut order: Vec<(usize, &HeldSet)> = sets.iter().enumerate().rev().collect();
        order.sort_by_key(|(_, set)| set.is_soft);
        for (number, set) in order {
            let mut own = geometry.pinned_particles(&set.vertices);
            set.particles.iter().for_each(|&particle| own[particle as usize] = true);
            for particle in (0..own.len()).filter(|&particle| own[particle]) {
                if !pinned[particle] && of_particle[particle] == NOT_HELD {
                    (of_particle[particle], pinned[particle]) = (number as u32, !set.is_soft);
                }
            }
        }
        Self { sets, of_particle }
    }

    /// How many particles each set holds.
    pub fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.sets.len()];
        self.of_particle.iter().filter(|&&set| set != NOT_HELD).for_each(|&set| counts[set as usize] += 1);
        counts
    }

    /// Adds three lists of words: the particle in each slot, which are `pinned` and then those on springs; and if there
    /// are sets, the set of each slot, and the slot of each particle that is on a spring. Returns where they start, and
    /// the number of slots.
    pub fn pack(&self, pinned: &[u32], block: &mut Block) -> (u32, u32) {
        let is_soft = |&particle: &u32| {
            self.sets.get(self.of_particle[particle as usize] as usize).is_some_and(|set| set.is_soft)
        };
        let slots: Vec<u32> =
            pinned.iter().copied().chain((0..self.of_particle.len() as u32).filter(is_soft)).collect();
        let start = block.extend_words(&slots);
        if !self.sets.is_empty() {
            block.extend_words(&slots.iter().map(|&particle| self.of_particle[particle as usize]).collect::<Vec<_>>());
            let mut slot_of = vec![NOT_HELD; self.of_particle.len()];
            slots.iter().zip(0..).skip(pinned.len()).for_each(|(&particle, slot)| slot_of[particle as usize] = slot);
            block.extend_words(&slot_of);
        }
        (start, slots.len() as u32)
    }
}
