//! The collision group: cloths that meet each other without being paired. In each step the GPU finds which are near, and
//! makes islands of those, so members that are far apart neither search each other nor keep each other awake.

use std::collections::HashSet;

use glam::Vec4;

use crate::desc::Key;
use crate::error::Result;
use crate::solver::arena::Arena;
use crate::solver::cloth::Cloth;
use crate::solver::kernels::{COMMON, Features, Kernel, Workgroup, shaders};
use crate::solver::records::{ClothRecord, Flags, GROUP_MASK};
use crate::solver::region::{Region, Store};
use crate::solver::schedule::Dispatcher;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Membership {
    /// Of the whole group.
    pub size: u32,
    /// Whether it meets every other that is open. One that is not is a member for the sake of its partners and
    /// attachments, which must be in one island with it.
    pub is_open: bool,
}

static FIND_ISLANDS: Kernel = Kernel {
    name: "FindIslands",
    sources: &[COMMON, shaders!["collision/cloth/group"]],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(32),
};

pub(crate) static GROUP: Region = Region {
    name: "group",
    store: Store::Counters,
    length: |cloth| cloth.setup.group.map_or(0, |own| GROUP_MASK + own.size.div_ceil(32)),
};

pub(crate) fn dispatch_group(out: &mut Dispatcher, pass: u32) {
    if out.has(Features::GROUPED) {
        out.call(&FIND_ISLANDS, 1, [0, pass, 0]);
    }
}

/// Lists the members of this step in `inputs`, after [`pack_partners`](super::pack_partners). `packed` has their
/// records' places.
pub(crate) fn pack_group(
    cloths: &mut Arena<Cloth>,
    packed: &[(Key, u32)],
    records: &mut [ClothRecord],
    inputs: &mut Vec<Vec4>,
) -> Result<()> {
    // An island shares the motion of its first member, which must therefore take part in the rounds.
    let mut members = packed.to_vec();
    members.sort_by_key(|&(key, slot)| {
        let record = &records[slot as usize];
        (record.substeps == 0 || record.contact.named_count == 0, key.generation)
    });
    let index_bits = members.iter().map(|member| records[member.1 as usize].contact.index_bits).max().unwrap_or(0);
    let (group_at, mut wakes_all) = (inputs.len() as u32, false);
    for (&(key, slot), rank) in members.iter().zip(0..) {
        let (setup, record) = (&cloths.get(key)?.setup, &mut records[slot as usize]);
        let meets = setup.is_open() && record.substeps > 0;
        inputs.push(bytemuck::cast([slot, if meets { setup.pairing().bits() } else { 0 }, key.generation as u32, 0]));
        let contact = &mut record.contact;
        (contact.group_at, contact.rank, contact.index_bits) = (group_at, rank, index_bits);
        contact.partner_count = contact.named_count + members.len() as u32;
        contact.check_partners()?;
        // What lay on it will not find it in a later step, and so could not be woken by it.
        let flags = Flags::from_bits_retain(record.flags);
        wakes_all |= setup.is_open()
            && (setup.params.paused && flags.contains(Flags::WAKE) || flags.contains(Flags::RESET | Flags::FORGETS));
    }
    if wakes_all {
        let taken: HashSet<Key> = packed.iter().map(|member| member.0).collect();
        for key in cloths.keys().into_iter().filter(|key| !taken.contains(key)) {
            let cloth = cloths.get_mut(key)?;
            if cloth.setup.is_open() && !cloth.setup.params.paused {
                cloth.pending |= Flags::WAKE;
            }
        }
    }
    Ok(())
}
