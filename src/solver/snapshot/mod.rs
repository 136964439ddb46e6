//! Saving and restoring everything that moves.

mod bytes;
mod identity;

pub use bytes::Snapshot;
#[cfg(feature = "scene")]
pub(crate) use bytes::checksum;

use glam::{Quat, Vec3};

use self::identity::{Identity, Order};
use super::Solver;
use super::cloth::{CarriedOrder, Cloth, Fade, Motion, SavedSets, Setup};
use super::collision::{ColliderSet, FORCE_SUMS, MESH};
use super::detail::MOST_THINNING;
use super::records::{Flags, KEPT_OUTSIDE, STATUS_SIZE, ShapeRecord, StatusRecord, UNMEASURED};
use super::region::Store;
use super::skeleton::{Feed, JointRows};
use crate::cook::History;
use crate::desc::ClothId;
use crate::error::{Error, Result, invalid};
use crate::gpu::{Readback, record};
use crate::transform::Transform;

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

impl SavedCloth {
    /// From the start of a cloth's first section.
    fn read(section: &[u8]) -> Self {
        bytemuck::pod_read_unaligned(&section[..size_of::<Self>()])
    }

    fn transform(&self) -> Transform {
        Transform::new(self.translation, Quat::from_array(self.rotation), self.scale)
    }
}

fn mismatch(detail: &str) -> Error {
    let fix = "add the same cloths, skeletons and colliders in the same order";
    invalid("the snapshot", format!("is of another scene{detail}; {fix}"))
}

fn save_colliders(set: &ColliderSet) -> Vec<u8> {
    set.saved().flat_map(|at| bytemuck::bytes_of(&set.records[at].start)).copied().collect()
}

/// Those of another count stay where they were last set.
fn restore_colliders(set: &mut ColliderSet, bytes: &[u8]) {
    let saved: Vec<usize> = set.saved().collect();
    if bytes.len() != saved.len() * size_of::<ShapeRecord>() {
        return;
    }
    for (at, shape) in saved.into_iter().zip(bytemuck::pod_collect_to_vec::<u8, ShapeRecord>(bytes)) {
        let record = &mut set.records[at];
        // A mesh's place in the buffer is this solver's own.
        let shape = if record.kind_and_space & 0xff == MESH { ShapeRecord { b: record.end.b, ..shape } } else { shape };
        (record.start, record.end) = (shape, shape);
        set.plant(at);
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

/// Whether it was teleported and whether it is behind its pose, a byte each; then the joints that it hangs from.
fn save_leap(cloth: &Cloth) -> Vec<u8> {
    let flags = [cloth.motion.is_teleported, cloth.posed_in.is_some()].map(u8::from);
    [&flags[..], bytemuck::cast_slice(cloth.posed_in.as_deref().unwrap_or_default())].concat()
}

record! {
    struct SavedDetail {
        level: u32,
        thinning: u32,
        /// Of that level; 0 if it has none to go on from.
        particles: u32,
    }
}

impl SavedDetail {
    fn of(cloth: &Cloth) -> Self {
        let particles = if cloth.is_posed { 0 } else { cloth.setup.shape.particle_count() as u32 };
        Self { level: cloth.setup.level() as u32, thinning: cloth.detail.thinning, particles }
    }

    /// Before version 5, every cloth had its shape's own.
    fn read(snapshot: &Snapshot, number: usize, cloth: &Cloth) -> Result<Self> {
        let Some(bytes) = snapshot.notes.get(number).map(|notes| &notes[4]).filter(|own| !own.is_empty()) else {
            return Ok(Self { level: 0, thinning: 1, particles: cloth.setup.shape.finest().samples.len() as u32 });
        };
        let saved: Self = bytemuck::try_pod_read_unaligned(bytes).map_err(|_| mismatch(""))?;
        let setup = Setup { sets: Vec::new(), ..cloth.setup.clone() }.at_level(saved.level as usize)?;
        let fits = setup.level() == saved.level as usize
            && saved.thinning.is_power_of_two()
            && saved.thinning <= MOST_THINNING;
        match fits && [0, setup.shape.particle_count()].contains(&(saved.particles as usize)) {
            true => Ok(saved),
            false => Err(mismatch(&format!(", in which cloth {number} has other levels of detail"))),
        }
    }
}

impl Solver {
    /// The sections that the host holds, with gaps for each cloth's particles and animated pose.
    fn host_sections(&self, order: &Order) -> Result<Vec<Vec<u8>>> {
        let mut sections = vec![save_colliders(&self.shared_colliders)];
        for &key in &order.skeletons {
            let skeleton = self.skeletons.get(key)?;
            sections.extend([bytemuck::cast_slice(skeleton.last()).to_vec(), save_colliders(&skeleton.colliders)]);
        }
        for &key in &order.cloths {
            let cloth = self.cloths.get(key)?;
            sections.extend([save_cloth(cloth), save_colliders(&cloth.colliders), Vec::new(), Vec::new()]);
        }
        Ok(sections)
    }

    /// Records a copy of the state that the last step left.
    pub fn snapshot(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<Readback<Snapshot>> {
        // The first step applies the edits, and the second wakes what is tied to the cloths that had any.
        self.step(encoder, 0.0)?;
        self.step(encoder, 0.0)?;
        let (order, mut parts, mut known) = (self.order_as_added(), Vec::new(), Vec::new());
        for (&key, identity) in order.cloths.iter().zip(self.identities(&order)?) {
            let cloth = self.cloths.get(key)?;
            let (page, lease) = (&self.pages[cloth.allocation.page], &cloth.allocation.lease);
            parts.extend([Store::State, Store::AnimatedPose].map(|store| page.state.part(lease.span(store))));
            parts.push(page.carried.part(lease.span(Store::Carried)));
            parts.push(page.counters.part(cloth.allocation.span(&FORCE_SUMS)));
            let sets = SavedSets::to_bytes(&cloth.setup.sets, &cloth.grips);
            known.push((CarriedOrder::of(&cloth.allocation), identity, save_leap(cloth), sets, SavedDetail::of(cloth)));
        }
        for &key in &order.attachments {
            let links = self.attachments.get(key)?;
            parts.push(self.pages[links.page].state.part(links.span.clone()));
        }
        // The sections of the skeletons whose poses only the GPU has.
        let mut fed = Vec::new();
        for (number, &key) in order.skeletons.iter().enumerate() {
            if let Some(Feed { span, .. }) = &self.skeletons.get(key)?.feed {
                parts.push(self.meshes.pool.part(span.start..span.start.midpoint(span.end)));
                fed.push(1 + 2 * number);
            }
        }
        let host = self.host_sections(&order)?;
        Ok(Readback::record(&self.device, encoder, &parts, move |parts| {
            let mut snapshot = Snapshot { sections: host.clone(), carried: Vec::new(), notes: Vec::new() };
            let (parts, poses) = parts.split_at(parts.len() - fed.len());
            fed.iter().zip(poses).for_each(|(&section, pose)| snapshot.sections[section] = pose.to_vec());
            let (of_cloths, links) = parts.split_at(4 * known.len());
            let gaps =
                snapshot.sections[host.len() - SECTIONS_PER_CLOTH * known.len()..].chunks_mut(SECTIONS_PER_CLOTH);
            for ((sections, [state, pose, carried, sums]), (layout, identity, leap, sets, detail)) in
                gaps.zip(of_cloths.as_chunks().0).zip(&known)
            {
                (sections[2], sections[3]) = (state.to_vec(), pose.to_vec());
                snapshot.carried.push(layout.as_cooked(carried));
                let [identity, detail] = [bytemuck::bytes_of(identity), bytemuck::bytes_of(detail)].map(<[u8]>::to_vec);
                snapshot.notes.push([identity, sums.to_vec(), leap.clone(), sets.clone(), detail]);
            }
            snapshot.sections.extend(links.iter().map(|links| links.to_vec()));
            snapshot
        }))
    }

    /// Refuses a snapshot whose sections are not those of these objects. Gives how far the cloths were from where they
    /// are, m.
    fn check_fit(&self, snapshot: &Snapshot, order: &Order) -> Result<f32> {
        let own = self.host_sections(order)?;
        let first_cloth = own.len() - SECTIONS_PER_CLOTH * order.cloths.len();
        let (sections, links) = snapshot.sections.split_at_checked(own.len()).ok_or_else(|| mismatch(""))?;
        let threads =
            order.attachments.iter().map(|&key| self.attachments.get(key).map_or(0, |own| 16 * own.span.len()));
        let host_fits = links.iter().map(Vec::len).eq(threads)
            && own.iter().zip(sections).enumerate().all(|(index, (own, saved))| {
                let of_cloth = index.checked_sub(first_cloth).map(|place| place % SECTIONS_PER_CLOTH);
                // When version 1 was written, the same scene gave its characters other colliders.
                let is_scoped_colliders = of_cloth.map_or(index > 0 && index.is_multiple_of(2), |place| place == 1);
                // It may be from before the scene's morph targets were played.
                let skeleton = order.skeletons.get(index / 2).filter(|_| index % 2 == 1);
                let joints = skeleton.and_then(|&key| self.skeletons.get(key).ok()).map(|own| own.joint_count);
                let lacks_weights = joints.is_some_and(|count| count * size_of::<JointRows>() == saved.len());
                own.len() == saved.len()
                    || lacks_weights
                    || of_cloth >= Some(2)
                    || is_scoped_colliders && snapshot.carried.is_empty()
            });
        if !host_fits {
            return Err(mismatch(""));
        }
        let identities = if snapshot.notes.is_empty() { Vec::new() } else { self.identities(order)? };
        for (number, (own, [saved, ..])) in identities.iter().zip(&snapshot.notes).enumerate() {
            let saved: Identity = bytemuck::try_pod_read_unaligned(saved).map_err(|_| mismatch(""))?;
            if let Some(what) = own.difference(&saved) {
                return Err(mismatch(&format!(", in which cloth {number} has {what}")));
            }
        }
        let distance = |(number, (&key, saved)): (usize, (_, &[Vec<u8>]))| {
            let (cloth, transform) = (self.cloths.get(key)?, SavedCloth::read(&saved[0]).transform());
            let detail = SavedDetail::read(snapshot, number, cloth)?;
            let elements = match detail.level as usize == cloth.setup.level() {
                true => cloth.allocation.lease.span(Store::State).len(),
                false => (STATUS_SIZE + 2 * detail.particles) as usize,
            };
            if detail.particles > 0 && saved[2].len() != 16 * elements {
                return Err(mismatch(""));
            }
            transform.check().map(|()| transform.translation.distance(cloth.motion.target.translation))
        };
        order
            .cloths
            .iter()
            .zip(sections[first_cloth..].chunks_exact(SECTIONS_PER_CLOTH))
            .enumerate()
            .map(distance)
            .sum()
    }

    /// The order in which the snapshot has this solver's objects.
    fn order_in(&self, snapshot: &Snapshot) -> Result<Order> {
        let added = self.order_as_added();
        let fit = self.check_fit(snapshot, &added);
        if snapshot.notes.is_empty() && self.fading.is_empty() {
            // Before version 3, an object that took the slot of a removed one took its place too. The nearer fit tells
            // whether that had happened.
            let slots = Order {
                skeletons: self.skeletons.keys(),
                cloths: self.cloths.keys(),
                attachments: self.attachments.keys(),
            };
            if self.check_fit(snapshot, &slots).is_ok_and(|distance| !fit.as_ref().is_ok_and(|other| *other < distance))
            {
                return Ok(slots);
            }
        }
        fit.map(|_| added)
    }

    /// Goes back to a snapshot. The solver must hold the same objects, added in the same order; others are refused.
    /// On one adapter with the same limits, the run then continues bit for bit.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let order = self.order_in(snapshot)?;
        let read_detail = |(number, &key)| SavedDetail::read(snapshot, number, self.cloths.get(key)?);
        let details = order.cloths.iter().enumerate().map(read_detail).collect::<Result<Vec<_>>>()?;
        let read_sets = |(number, &key): (usize, _)| {
            let bytes = snapshot.notes.get(number).map_or(&[][..], |notes| &notes[3]);
            let shape = &self.cloths.get(key)?.setup.shape;
            SavedSets::read(bytes, &shape.at_level(details[number].level as usize % shape.level_count()).geometry)
                .ok_or_else(|| mismatch(""))
        };
        let sets = order.cloths.iter().enumerate().map(read_sets).collect::<Result<Vec<_>>>()?;
        for ((&key, SavedSets { sets, grips }), detail) in order.cloths.iter().zip(sets).zip(&details) {
            if self.level(ClothId(key))? != detail.level as usize {
                self.cloths.get_mut(key)?.pin_targets.clear();
                self.edit_load(ClothId(key), |setup| setup.sets.clear())?;
                self.set_level(ClothId(key), detail.level as usize, 0.0)?;
            }
            self.end_fade(key)?;
            if sets != self.cloths.get(key)?.setup.sets {
                self.edit_load(ClothId(key), |setup| setup.sets = sets)?;
            }
            self.cloths.get_mut(key)?.grips = grips;
        }
        let (shared, rest) = snapshot.sections.split_at(1 + 2 * order.skeletons.len());
        let (cloths, links) = rest.split_at(SECTIONS_PER_CLOTH * order.cloths.len());
        self.journal.forget_cloths();
        for (&key, saved) in order.attachments.iter().zip(links) {
            let own = self.attachments.get(key)?;
            self.pages[own.page].state.write(&self.device, own.span.start, saved);
        }
        self.meshes.stored.values_mut().for_each(|mesh| mesh.fresh = true);
        restore_colliders(&mut self.shared_colliders, &shared[0]);
        for (&key, saved) in order.skeletons.iter().zip(shared[1..].chunks_exact(2)) {
            let skeleton = self.skeletons.get_mut(key)?;
            bytemuck::cast_slice_mut(&mut skeleton.joints)[..saved[0].len()].copy_from_slice(&saved[0]);
            skeleton.jump();
            skeleton.moved = false;
            restore_colliders(&mut skeleton.colliders, &saved[1]);
            if let Some(Feed { span, .. }) = &skeleton.feed {
                self.meshes.pool.write(&self.device, span.start, bytemuck::cast_slice(&skeleton.joints.repeat(2)));
                self.set_jump(key, false)?;
            }
        }
        for (number, (&key, saved)) in order.cloths.iter().zip(cloths.chunks_exact(SECTIONS_PER_CLOTH)).enumerate() {
            let carried = snapshot.carried.get(number).map_or(&[][..], Vec::as_slice);
            self.restore_cloth(ClothId(key), saved, carried, details[number])?;
            self.restore_notes(ClothId(key), snapshot.notes.get(number).unwrap_or(&Default::default()))?;
        }
        Ok(())
    }

    fn restore_notes(&mut self, id: ClothId, [_, sums, leap, ..]: &[Vec<u8>; 5]) -> Result<()> {
        let cloth = self.cloths.get_mut(id.0)?;
        let (pool, span) = (&mut self.pages[cloth.allocation.page].counters, cloth.allocation.span(&FORCE_SUMS));
        if sums.len() as u64 == pool.bytes(span.len() as u32) {
            pool.write(&self.device, span.start, sums);
        } else if !span.is_empty() {
            // A sleeping cloth would never find them.
            cloth.pending |= Flags::WAKE;
        }
        let (flags, joints) = leap.split_first_chunk().unwrap_or((&[0; 2], &[]));
        let skeleton = cloth.setup.skin.skeleton().map(|key| self.skeletons.get(key)).transpose()?;
        let is_whole = joints.len() == skeleton.map_or(0, |own| size_of_val(&own.joints[..]));
        cloth.motion.is_teleported = flags[0] != 0;
        cloth.posed_in = (flags[1] != 0 && is_whole).then(|| bytemuck::pod_collect_to_vec(joints));
        Ok(())
    }

    fn restore_cloth(&mut self, id: ClothId, sections: &[Vec<u8>], carried: &[u8], detail: SavedDetail) -> Result<()> {
        let (saved, history) = (SavedCloth::read(&sections[0]), &sections[0][size_of::<SavedCloth>()..]);
        self.cloths.get_mut(id.0)?.motion =
            Motion { velocity: saved.velocity, spin: saved.spin, ..Motion::at_rest(saved.transform()) };
        let [weight, target, rate] = saved.fade;
        self.edit(id, |setup| setup.fade = Fade { weight, target, rate: rate.max(0.0) })?;
        let cloth = self.cloths.get_mut(id.0)?;
        restore_colliders(&mut cloth.colliders, &sections[1]);
        cloth.history = History::restore(&bytemuck::pod_collect_to_vec(history));
        (cloth.time, cloth.since_tick, cloth.pending) = (saved.time, saved.since_tick, Flags::REFRESH);
        (cloth.detail.thinning, cloth.is_posed) = (detail.thinning, detail.particles == 0);
        (cloth.kicks, cloth.delivered, cloth.is_stale) = (Vec::new(), None, true);
        if cloth.is_posed {
            return Ok(());
        }
        let (pool, lease) = (&mut self.pages[cloth.allocation.page].state, &cloth.allocation.lease);
        pool.write(&self.device, lease.span(Store::State).start, &sections[2]);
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
