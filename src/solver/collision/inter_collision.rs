//! Which cloths touch which.

use std::collections::HashMap;

use glam::Vec4;

use crate::cook::TREE_LEAF;
use crate::desc::{ClothId, Key, SelfCollision};
use crate::error::{Result, check_limit, invalid};
use crate::solver::Solver;
use crate::solver::arena::Arena;
use crate::solver::cloth::{Cloth, Setup, islands_of, partner_ties};
use crate::solver::records::{ClothContactRecord, ClothRecord, Pairing};

/// Of a list entry, for the partner and its triangle together.
const ENTRY_BITS: u32 = 29;
/// Elements of four entries in each particle's and edge's list, less one entry for the count.
pub(crate) const FIRST_LIST_SIZE: u32 = 6;
const MAX_LIST_SIZE: u32 = 96;

impl Setup {
    /// Elements in each contact list. Layers have contacts on both sides, so they start with twice the room.
    pub fn list_room(&self) -> u32 {
        (self.list_size << u32::from(self.meets_others())).min(MAX_LIST_SIZE)
    }

    /// How it meets other cloths.
    pub fn pairing(&self) -> Pairing {
        if self.meets_surfaces() { Pairing::PAIRS_SURFACES } else { Pairing::PAIRS_PARTICLES }
    }
}

impl ClothContactRecord {
    pub fn check_partners(&self) -> Result<()> {
        let most = 1 << (ENTRY_BITS - self.index_bits);
        check_limit("cloths that meet one so large", self.partner_count as usize, most, "give the largest a proxy")
    }
}

/// Adds each record's list of partners to `inputs`. `packed` are the cloths that meet others, with their records' places.
pub(crate) fn pack_partners(
    cloths: &Arena<Cloth>,
    packed: &[(Key, u32)],
    records: &mut [ClothRecord],
    inputs: &mut Vec<Vec4>,
) -> Result<()> {
    let slots: HashMap<Key, u32> =
        packed.iter().copied().filter(|(_, slot)| records[*slot as usize].substeps > 0).collect();
    // The cloth whose motion an island shares is the first of it that moves.
    let (island_of, mut leaders) = (islands_of(packed, &partner_ties(cloths, packed)?), HashMap::new());
    for (key, &slot) in &slots {
        let leader = leaders.entry(island_of[key.slot as usize]).or_insert((key.generation, slot));
        *leader = (key.generation, slot).min(*leader);
    }
    for &(key, slot) in packed {
        let (setup, partners_at) = (&cloths.get(key)?.setup, inputs.len() as u32);
        let own = if setup.params.self_collision == SelfCollision::Surfaces {
            Pairing::PAIRS_SURFACES
        } else {
            Pairing::empty()
        };
        inputs.push(bytemuck::cast([slot, own.bits(), key.generation as u32, 0]));
        let mut leaves = records[slot as usize].contact.leaf_count;
        for (partner, &other) in setup.partners.iter().filter_map(|partner| Some((*partner, slots.get(partner)?))) {
            let theirs = &cloths.get(partner)?.setup;
            if !theirs.params.filter.meets(setup.params.filter) {
                continue;
            }
            inputs.push(bytemuck::cast([other, theirs.pairing().bits(), partner.generation as u32, 0]));
            leaves = leaves.max(records[other as usize].contact.leaf_count);
        }
        let (contact, count) = (&mut records[slot as usize].contact, inputs.len() as u32 - partners_at);
        (contact.partners_at, contact.named_count, contact.partner_count) = (partners_at, count, count);
        contact.index_bits = (leaves * TREE_LEAF as u32).next_power_of_two().ilog2();
        contact.leader = leaders.get(&island_of[key.slot as usize]).map_or(slot, |leader| leader.1);
        contact.check_partners()?;
    }
    Ok(())
}

impl Solver {
    pub(crate) fn page_of_both(&self, [a, b]: [ClothId; 2]) -> Result<usize> {
        let page = self.cloths.get(a.0)?.allocation.page;
        if page == self.cloths.get(b.0)?.allocation.page {
            return Ok(page);
        }
        Err(invalid("these two cloths", "lie in different GPU buffers; add them one after the other, or use proxies"))
    }

    /// Makes two cloths collide with each other, or stop doing so. They meet as surfaces, unless one has
    /// [`SelfCollision::Particles`]. A cloth sleeps and wakes with its partners.
    pub fn set_collides(&mut self, a: ClothId, b: ClothId, collides: bool) -> Result<()> {
        let [first, _] = [self.cloths.get(a.0)?, self.cloths.get(b.0)?];
        if a == b {
            return Err(invalid("a cloth", "cannot be its own partner; set `self_collision` instead"));
        }
        if first.setup.partners.contains(&b.0) == collides {
            return Ok(());
        }
        if collides {
            self.page_of_both([a, b])?;
        }
        let mut set = |cloth: ClothId, other: ClothId, collides: bool| {
            self.edit(cloth, |setup| {
                setup.partners.retain(|&partner| partner != other.0);
                setup.partners.extend(collides.then_some(other.0));
            })
        };
        set(a, b, collides)?;
        set(b, a, collides).or_else(|error| set(a, b, !collides).and(Err(error)))?;
        self.weigh(&[a.0, b.0])
    }

    /// Doubles the room in a cloth's contact lists, up to 383 pairs. Call it when
    /// [`ClothStatus::full_contact_lists`](crate::ClothStatus::full_contact_lists) says that they overflow.
    pub fn grow_contact_lists(&mut self, id: ClothId) -> Result<()> {
        self.edit(id, |setup| setup.list_size = (2 * setup.list_size).min(MAX_LIST_SIZE))
    }
}
