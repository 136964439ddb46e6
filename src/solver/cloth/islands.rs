//! Cloths that are tied to each other by partners or attachments, and so sleep and wake together.

use std::collections::{BTreeMap, HashSet};

use glam::Vec4;

use super::attachments::AttachmentLinks;
use super::state::Cloth;
use crate::desc::Key;
use crate::error::Result;
use crate::mesh::components;
use crate::solver::arena::Arena;
use crate::solver::kernels::{COMMON, Features, Kernel, Workgroup, features, shaders};
use crate::solver::records::{ClothRecord, Flags};
use crate::solver::schedule::Dispatcher;

static ISLAND: Kernel = Kernel {
    name: "Island",
    sources: &[COMMON, shaders!["collision/shapes", "collision/forces", "cloth/prepare/island"]],
    features: features![FORCES, GROUPED],
    workgroup: Workgroup::Fixed(32),
};

pub(crate) fn dispatch_islands(out: &mut Dispatcher) {
    if out.has(Features::TIED) {
        out.call(&ISLAND, 1, [0; 3]);
    }
}

/// Each of `packed` with each of its partners.
pub(crate) fn partner_ties(cloths: &Arena<Cloth>, packed: &[(Key, u32)]) -> Result<Vec<[Key; 2]>> {
    let mut ties = Vec::new();
    for &(key, _) in packed {
        ties.extend(cloths.get(key)?.setup.partners.iter().map(|&partner| [key, partner]));
    }
    Ok(ties)
}

/// For each slot of the arena up to the highest of `packed` and `ties`, the lowest that it is tied to.
pub(crate) fn islands_of(packed: &[(Key, u32)], ties: &[[Key; 2]]) -> Vec<u32> {
    let keys = ties.iter().flatten().chain(packed.iter().map(|(key, _)| key));
    let count = keys.map(|key| key.slot as usize + 1).max().unwrap_or(0);
    components(count, ties.iter().map(|tie| tie.map(|key| key.slot)))
}

/// Lists each island in `inputs`. `packed` are the tied cloths of this step, with their records' places.
pub(crate) fn pack_islands(
    cloths: &mut Arena<Cloth>,
    attachments: &Arena<AttachmentLinks>,
    packed: &[(Key, u32)],
    records: &mut [ClothRecord],
    inputs: &mut Vec<Vec4>,
) -> Result<()> {
    if packed.is_empty() {
        return Ok(());
    }
    let mut ties = partner_ties(cloths, packed)?;
    ties.extend(attachments.values().map(|links| links.cloths.map(|cloth| cloth.0)));
    let (island_of, mut islands) = (islands_of(packed, &ties), BTreeMap::<u32, Vec<u32>>::new());
    packed.iter().for_each(|&(key, place)| islands.entry(island_of[key.slot as usize]).or_default().push(place));
    for members in islands.values() {
        for &place in members {
            let contact = &mut records[place as usize].contact;
            (contact.island_at, contact.island_count) = (inputs.len() as u32, members.len() as u32);
        }
        inputs.extend(members.iter().map(|&place| bytemuck::cast::<_, Vec4>([place; 4])));
    }
    // A step that moves nothing takes only the cloths that were edited, so the next must wake the whole island.
    islands.retain(|_, members| {
        let own = || members.iter().map(|&place| &records[place as usize]);
        own().all(|record| record.substeps == 0)
            && own().any(|record| record.flags & (Flags::WAKE | Flags::RESET).bits() != 0)
    });
    if islands.is_empty() {
        return Ok(());
    }
    let mut disturbed = BTreeMap::<u32, HashSet<Key>>::new();
    for key in ties.into_iter().flatten().filter(|key| islands.contains_key(&island_of[key.slot as usize])) {
        if !cloths.get(key)?.setup.params.paused {
            disturbed.entry(island_of[key.slot as usize]).or_default().insert(key);
        }
    }
    let taken: HashSet<Key> = packed.iter().map(|own| own.0).collect();
    for &key in disturbed.values().filter(|members| !members.is_subset(&taken)).flatten() {
        cloths.get_mut(key)?.pending |= Flags::WAKE;
    }
    Ok(())
}
