//! Saving and restoring everything that moves. `docs/library.md` has the layout of the bytes.

use glam::{Quat, Vec3};

use super::Solver;
use super::cloth::{CarriedOrder, Cloth, Fade, Motion};
use super::collision::{ColliderSet, MESH};
use super::records::{Flags, KEPT_OUTSIDE, ShapeRecord, StatusRecord, UNMEASURED};
use super::region::Store;
use super::skeleton::JointRows;
use crate::cook::History;
use crate::desc::ClothId;
use crate::error::{Result, invalid};
use crate::gpu::{Readback, record};
use crate::transform::Transform;

const MAGIC: &[u8; 8] = b"DRAPSNAP";
const VERSION: u32 = 2;
/// A cloth's motion, colliders, particles and animated pose.
const SECTIONS_PER_CLOTH: usize = 4;

record! {
    struct SavedCloth {
        rotation: [f32; 4],
        translation: Vec3,
        scale: f32,
        velocity: Vec3,
        time: f32,
        spin: Vec3,
        fade: [f32; 3],
        since_tick: f32,
    }
}

/// The state of a solver's cloths, colliders and skeletons at one moment. Shapes, parameters and pin targets are the
/// caller's, and are not in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The shared colliders; each skeleton's joints and colliders; the sections of each cloth; each attachment's threads.
    sections: Vec<Vec<u8>>,
    /// What each cloth's constraints carry, in the order of their cooking. Version 1 had none.
    carried: Vec<Vec<u8>>,
}

fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Snapshot {
    /// The snapshot as a file's contents, which every later version reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &(self.carried.len() as u32).to_le_bytes()].concat();
        for section in self.sections.iter().chain(&self.carried) {
            bytes.extend((section.len() as u32).to_le_bytes());
            bytes.extend(section);
        }
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || invalid("the snapshot", "is cut short or damaged; save it again");
        let body = bytes.strip_prefix(MAGIC).ok_or_else(|| invalid("the data", "is not a drapery snapshot"))?;
        let (version, body) = body.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if !(1..=VERSION).contains(&version) {
            return Err(invalid(
                "the snapshot",
                format!("has version {version}, but this drapery reads up to {VERSION}; update it"),
            ));
        }
        let (mut body, sum) = body.split_last_chunk().ok_or_else(damaged)?;
        if u32::from_le_bytes(*sum) != checksum(&bytes[..bytes.len() - 4]) {
            return Err(damaged());
        }
        let (mut sections, mut carried_count) = (Vec::new(), 0);
        if version > 1 {
            let (count, rest) = body.split_first_chunk().ok_or_else(damaged)?;
            (carried_count, body) = (u32::from_le_bytes(*count) as usize, rest);
        }
        while !body.is_empty() {
            let (length, rest) = body.split_first_chunk().ok_or_else(damaged)?;
            let (section, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(damaged)?;
            sections.push(section.to_vec());
            body = rest;
        }
        let carried = sections.split_off(sections.len().checked_sub(carried_count).ok_or_else(damaged)?);
        Ok(Self { sections, carried })
    }
}

fn save_colliders(set: &ColliderSet) -> Vec<u8> {
    set.records.iter().flat_map(|record| bytemuck::bytes_of(&record.start)).copied().collect()
}

/// Those of another count stay where they were last set.
fn restore_colliders(set: &mut ColliderSet, bytes: &[u8]) {
    if bytes.len() != set.records.len() * size_of::<ShapeRecord>() {
        return;
    }
    for (record, shape) in set.records.iter_mut().zip(bytemuck::pod_collect_to_vec::<u8, ShapeRecord>(bytes)) {
        // A mesh's place in the buffer is this solver's own.
        let shape = if record.kind_and_space & 0xff == MESH { ShapeRecord { b: record.end.b, ..shape } } else { shape };
        (record.start, record.end) = (shape, shape);
    }
}

fn save_cloth(cloth: &Cloth) -> Vec<u8> {
    let (Motion { last, velocity, spin, .. }, Fade { weight, target, rate }) = (cloth.motion, cloth.setup.fade);
    let (rotation, translation, scale) = (last.rotation.to_array(), last.translation, last.scale);
    let saved = SavedCloth {
        rotation,
        translation,
        scale,
        velocity,
        time: cloth.time,
        spin,
        fade: [weight, target, rate],
        since_tick: cloth.since_tick,
    };
    // A neural garment's history follows, or as many bytes of a number that no history starts with.
    let absent = vec![-1.0; cloth.setup.network().map_or(0, |network| 1 + 10 * network.joints.len())];
    [bytemuck::bytes_of(&saved), bytemuck::cast_slice(&cloth.history.as_ref().map_or(absent, History::save))].concat()
}

impl Solver {
    /// The sections that the host holds, with gaps for each cloth's particles and animated pose.
    fn host_sections(&self) -> Vec<Vec<u8>> {
        let mut sections = vec![save_colliders(&self.shared_colliders)];
        for skeleton in self.skeletons.values() {
            sections.extend([bytemuck::cast_slice(skeleton.last()).to_vec(), save_colliders(&skeleton.colliders)]);
        }
        for cloth in self.cloths.values() {
            sections.extend([save_cloth(cloth), save_colliders(&cloth.colliders), Vec::new(), Vec::new()]);
        }
        sections
    }

    /// Records a copy of the state that the last step left.
    pub fn snapshot(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<Readback<Snapshot>> {
        // The first step applies the edits, and the second wakes what is tied to the cloths that had any.
        self.step(encoder, 0.0)?;
        self.step(encoder, 0.0)?;
        let spans = |cloth: &Cloth| {
            let (pool, lease) = (&self.pages[cloth.allocation.page].state, &cloth.allocation.lease);
            [Store::State, Store::AnimatedPose].map(|store| pool.part(lease.span(store)))
        };
        let links = self.attachments.values().map(|links| self.pages[links.page].state.part(links.span.clone()));
        let allocations = || self.cloths.values().map(|cloth| &cloth.allocation);
        let carried = allocations().map(|own| self.pages[own.page].carried.part(own.lease.span(Store::Carried)));
        let parts: Vec<_> = self.cloths.values().flat_map(spans).chain(links).chain(carried).collect();
        let (host, orders): (_, Vec<_>) = (self.host_sections(), allocations().map(CarriedOrder::of).collect());
        let of_cloths = 2 * self.cloths.values().count();
        Ok(Readback::record(&self.device, encoder, &parts, move |parts| {
            let (mut sections, (parts, carried)) = (host.clone(), parts.split_at(parts.len() - orders.len()));
            for (cloth, read) in sections.rchunks_exact_mut(SECTIONS_PER_CLOTH).zip(parts[..of_cloths].rchunks_exact(2))
            {
                (cloth[2], cloth[3]) = (read[0].to_vec(), read[1].to_vec());
            }
            sections.extend(parts[of_cloths..].iter().map(|links| links.to_vec()));
            Snapshot {
                sections,
                carried: orders.iter().zip(carried).map(|(own, bytes)| own.as_cooked(bytes)).collect(),
            }
        }))
    }

    /// Goes back to a snapshot. The solver must hold the same objects, added in the same order.
    /// On one adapter with the same limits, the run then continues bit for bit.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (own, keys) = (self.host_sections(), self.cloths.keys());
        let first_cloth = own.len() - SECTIONS_PER_CLOTH * keys.len();
        let mismatch = || {
            invalid(
                "the snapshot",
                "is of another scene; add the same cloths, skeletons and colliders in the same order",
            )
        };
        let (sections, links) = snapshot.sections.split_at_checked(own.len()).ok_or_else(mismatch)?;
        let host_fits = links.iter().map(Vec::len).eq(self.attachments.values().map(|own| 16 * own.span.len()))
            && own.iter().zip(&snapshot.sections).enumerate().all(|(index, (own, saved))| {
                let of_cloth = index.checked_sub(first_cloth).map(|place| place % SECTIONS_PER_CLOTH);
                // When version 1 was written, the same scene gave its characters other colliders.
                let is_scoped_colliders = of_cloth.map_or(index > 0 && index.is_multiple_of(2), |place| place == 1);
                own.len() == saved.len() || of_cloth >= Some(2) || is_scoped_colliders && snapshot.carried.is_empty()
            });
        if !host_fits {
            return Err(mismatch());
        }
        let (shared, cloths) = sections.split_at(first_cloth);
        let cloths = cloths.chunks_exact(SECTIONS_PER_CLOTH);
        if !self
            .cloths
            .values()
            .zip(cloths.clone())
            .all(|(cloth, saved)| saved[2].len() == 16 * cloth.allocation.lease.span(Store::State).len())
        {
            return Err(mismatch());
        }
        for (own, saved) in self.attachments.values().zip(links) {
            self.pages[own.page].state.write(&self.device, own.span.start, saved);
        }
        self.meshes.stored.values_mut().for_each(|mesh| mesh.fresh = true);
        restore_colliders(&mut self.shared_colliders, &shared[0]);
        for (skeleton, saved) in self.skeletons.values_mut().zip(shared[1..].chunks_exact(2)) {
            skeleton.joints = bytemuck::pod_collect_to_vec::<u8, JointRows>(&saved[0]);
            skeleton.jump();
            skeleton.moved = false;
            restore_colliders(&mut skeleton.colliders, &saved[1]);
        }
        let carried = snapshot.carried.iter().map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
        let mut each = keys.into_iter().zip(cloths).zip(carried);
        each.try_for_each(|((key, saved), carried)| self.restore_cloth(ClothId(key), saved, carried))
    }

    fn restore_cloth(&mut self, id: ClothId, sections: &[Vec<u8>], carried: &[u8]) -> Result<()> {
        let (saved, history) = sections[0].split_at(size_of::<SavedCloth>());
        let saved: SavedCloth = bytemuck::pod_read_unaligned(saved);
        let transform = Transform::new(saved.translation, Quat::from_array(saved.rotation), saved.scale);
        transform.check()?;
        self.cloths.get_mut(id.0)?.motion =
            Motion { velocity: saved.velocity, spin: saved.spin, ..Motion::at_rest(transform) };
        let [weight, target, rate] = saved.fade;
        self.edit(id, |setup| setup.fade = Fade { weight, target, rate: rate.max(0.0) })?;
        let cloth = self.cloths.get_mut(id.0)?;
        restore_colliders(&mut cloth.colliders, &sections[1]);
        cloth.history = History::restore(&bytemuck::pod_collect_to_vec(history));
        let (pool, lease) = (&mut self.pages[cloth.allocation.page].state, &cloth.allocation.lease);
        pool.write(&self.device, lease.span(Store::State).start, &sections[2]);
        (cloth.time, cloth.since_tick, cloth.pending) = (saved.time, saved.since_tick, Flags::REFRESH);
        let status: StatusRecord = bytemuck::pod_read_unaligned(&sections[2][..size_of::<StatusRecord>()]);
        cloth.pending.set(Flags::MAY_OVERLAP, status.condition & UNMEASURED != 0);
        cloth.pending.set(Flags::AS_PLACED, status.condition & KEPT_OUTSIDE == 0);
        if sections[3].len() == 16 * lease.span(Store::AnimatedPose).len() {
            pool.write(&self.device, lease.span(Store::AnimatedPose).start, &sections[3]);
        } else {
            cloth.pending |= Flags::NEW_ANIMATED_POSE | Flags::WAKE;
        }
        // The forces of other constraints are of no use. With none, a cloth finds its own within a few substeps.
        let (pool, span) = (&mut self.pages[cloth.allocation.page].carried, lease.span(Store::Carried));
        if carried.len() as u64 == pool.bytes(span.len() as u32) {
            pool.write(&self.device, span.start, &CarriedOrder::of(&cloth.allocation).as_laid_out(carried));
        } else {
            cloth.pending |= Flags::FORGETS;
        }
        Ok(())
    }
}
