//! Packs what the GPU is told anew in every step.

use glam::{Vec3, Vec4};

use super::Solver;
use super::arena::Arena;
use super::cloth::{Cloth, Follower, Motion, SKINNED, can_lead, pack_attachments, pack_islands};
use super::collision::{pack_group, pack_partners};
use super::jobs::Jobs;
use super::journal::{Entry, Note};
use super::kernels::Features;
use super::records::{COLLIDER_SIZE, ClothRecord, Flags, STORED};
use super::schedule::Extent;
use super::skeleton::{JointRows, Packed, Skeleton};
use crate::desc::{AreaWind, Key, Skin};
use crate::error::Result;
use crate::gpu::Pool;

/// The centre and the middle of each side.
pub(crate) const DEFAULT_PATTERN: [Vec3; 4] =
    [Vec3::splat(1.0 / 3.0), Vec3::new(0.5, 0.5, 0.0), Vec3::new(0.0, 0.5, 0.5), Vec3::new(0.5, 0.0, 0.5)];

/// One page's inputs for one step. Kept between steps for its memory.
#[derive(Default)]
pub(crate) struct StepInputs {
    /// Differs for every page of every step.
    stamp: u64,
    pub records: Vec<ClothRecord>,
    pub inputs: Vec<Vec4>,
    /// These follow `inputs`. They are most of the bytes, so they go from their skeletons straight to the staging buffer.
    pub poses: Vec<Pose>,
    pose_elements: u32,
    /// Of every page. Until a page is packed, its places count from the first of its poses.
    pub followers: Vec<Follower>,
    /// For the cloths that follow their pose: on joints, and on the caller's positions.
    pose_jobs: [Jobs; 2],
}

/// The first `count` joints of a skeleton, at the start or the end of the step.
pub(crate) struct Pose {
    skeleton: Key,
    at_start: bool,
    count: usize,
}

impl Pose {
    pub fn bytes<'a>(&self, skeletons: &'a Arena<Skeleton>) -> &'a [u8] {
        skeletons.get(self.skeleton).map_or(&[], |skeleton| {
            bytemuck::cast_slice(&if self.at_start { skeleton.last() } else { &skeleton.joints }[..self.count])
        })
    }
}

/// A bone cloth that some garment follows, as the step finds it.
pub(crate) struct Bones {
    key: Key,
    skeleton: Key,
    joint_count: usize,
    /// Whether its joints have been written, and whether they are written before its followers are stepped.
    are_posed: bool,
    lead: bool,
}

impl StepInputs {
    pub fn element_count(&self) -> u32 {
        self.inputs.len() as u32 + self.pose_elements
    }

    /// Returns where the elements start.
    pub fn push<T: bytemuck::Pod>(&mut self, values: &[T]) -> u32 {
        let at = self.inputs.len() as u32;
        self.inputs.extend_from_slice(bytemuck::cast_slice(values));
        at
    }

    /// Returns where the pose starts, from the first of all poses.
    fn push_pose(&mut self, pose: Pose) -> u32 {
        let at = self.pose_elements;
        self.pose_elements += 3 * pose.count as u32;
        self.poses.push(pose);
        at
    }

    /// Call once `inputs` is complete.
    fn place_poses(&mut self, page: usize) {
        let first = self.inputs.len() as u32;
        let own = self.followers.iter_mut().filter(|follower| follower.page == page);
        own.flat_map(|follower| follower.joints_at.iter_mut().flatten()).for_each(|at| *at += first);
        for record in self.records.iter_mut().filter(|record| record.inputs.joints_at < STORED) {
            (record.inputs.joints_at, record.inputs.start_joints_at) =
                (first + record.inputs.joints_at, first + record.inputs.start_joints_at);
        }
    }

    /// Gives a cloth poses of its own, for its bones to write over. Those may have yet to be posed.
    fn follow(&mut self, cloth: &Cloth, bones: &Bones, record: &mut ClothRecord) {
        let mut pose = |at_start| self.push_pose(Pose { skeleton: bones.skeleton, at_start, count: bones.joint_count });
        let has_start = record.motion.blend > 0.0 && !Flags::from_bits_retain(record.flags).contains(Flags::LEAPS);
        let (start, end) = (has_start.then(|| pose(true)), pose(false));
        (record.inputs.start_joints_at, record.inputs.joints_at) = (start.unwrap_or(end), end);
        let joints_at = [start.filter(|_| bones.are_posed), Some(end).filter(|_| bones.are_posed || bones.lead)];
        self.followers.push(Follower { bones: bones.key, page: cloth.allocation.page, joints_at });
    }

    /// Returns where the pose is that the step ends in, which is sent once however many cloths wear it.
    pub fn end_pose(&mut self, key: Key, skeleton: &mut Skeleton) -> u32 {
        if skeleton.packed.stamp != self.stamp {
            let pose = Pose { skeleton: key, at_start: false, count: skeleton.joints.len() };
            let joints_at = skeleton.stored_at().unwrap_or_else(|| self.push_pose(pose));
            skeleton.packed = Packed { stamp: self.stamp, joints_at, last_at: joints_at, ..Packed::default() };
        }
        skeleton.packed.joints_at
    }

    /// Returns where the pose is that a cloth is carried over from. Most of a skeleton's cloths have the same.
    fn leap_pose(&mut self, key: Key, skeleton: &mut Skeleton, pose: &[JointRows]) -> u32 {
        self.end_pose(key, skeleton);
        let is_same = |&at: &u32| self.inputs[at as usize..].starts_with(pose.as_flattened());
        let at = skeleton.packed.leap_at.filter(is_same).unwrap_or_else(|| self.push(pose));
        *skeleton.packed.leap_at.insert(at)
    }

    /// Adds what the cloth reads from `inputs`, and notes in the record where it is. `notes` follow its own colliders.
    fn add_inputs(&mut self, cloth: &Cloth, skeleton: Option<&mut Skeleton>, notes: &[Vec4], record: &mut ClothRecord) {
        (record.inputs.colliders_at[2], record.inputs.collider_counts[2]) =
            (self.push(&cloth.colliders.records), cloth.colliders.records.len() as u32);
        self.push(notes);
        if let Some((skeleton, key)) = skeleton.zip(cloth.setup.skin.skeleton()) {
            self.end_pose(key, skeleton);
            if !std::mem::replace(&mut skeleton.packed.has_colliders, true) {
                skeleton.packed.colliders_at = self.push(&skeleton.colliders.records);
            }
            // Animated poses and pins remember where they were, so most steps need the last pose only for the colliders.
            let flags = Flags::from_bits_retain(record.flags);
            let all = flags.intersects(Flags::RESET | Flags::NEW_ANIMATED_POSE)
                || cloth.allocation.planned.plan.features.intersects(Features::VRM | Features::PIN_SETS);
            let needed = if all { skeleton.joints.len() } else { skeleton.colliders.joint_count() };
            let mut leaps = flags.contains(Flags::LEAPS);
            if let Some(end) = skeleton.stored_at() {
                // The GPU decides whether it leaps. In a step of no time, the pose before is that of the step before.
                (skeleton.packed.last_at, leaps) = (end + 3 * skeleton.joints.len() as u32, record.substeps == 0);
            } else if needed > skeleton.packed.last_count && !leaps {
                skeleton.packed.last_at = self.push_pose(Pose { skeleton: key, at_start: true, count: needed });
                skeleton.packed.last_count = needed;
            }
            record.parts.weights_offset = skeleton.weights_offset();
            let Packed { joints_at, colliders_at, last_at, .. } = skeleton.packed;
            // A cloth that is not solved has no time in which to get from one pose to the other.
            (record.inputs.joints_at, record.inputs.start_joints_at) =
                (joints_at, if record.motion.blend == 0.0 || leaps { joints_at } else { last_at });
            (record.inputs.colliders_at[1], record.inputs.collider_counts[1]) =
                (colliders_at, skeleton.colliders.records.len() as u32);
        }
        let pattern = &cloth.setup.params.virtual_pattern;
        if !pattern.is_empty() {
            (record.inputs.pattern_at, record.inputs.pattern_count) = (self.inputs.len() as u32, pattern.len() as u32);
            self.inputs.extend(pattern.iter().map(|weights| (*weights / weights.element_sum()).extend(0.0)));
        }
        if cloth.pin_targets.iter().any(Option::is_some) {
            (record.inputs.pin_targets_at, record.flags) =
                (self.inputs.len() as u32, record.flags | Flags::PIN_TARGETS.bits());
            self.inputs.extend(cloth.pin_targets.iter().map(|target| target.map_or(Vec4::ZERO, |at| at.extend(1.0))));
        }
    }
}

fn skeleton_of<'a>(cloth: &Cloth, skeletons: &'a mut Arena<Skeleton>) -> Result<Option<&'a mut Skeleton>> {
    cloth.setup.skin.skeleton().map(|key| skeletons.get_mut(key)).transpose()
}

impl Cloth {
    /// Records a copy of the caller's skinned vertices, if it has any. Returns the words from one to the next.
    pub(super) fn copy_skinned(&self, encoder: &mut wgpu::CommandEncoder, scratch: &Pool) -> u32 {
        let Skin::Positions { buffer, offset, stride } = &self.setup.skin else { return 0 };
        let to = scratch.bytes(self.allocation.span(&SKINNED).start);
        let size = self.setup.skin.copied_bytes(self.setup.shape.geometry.input_count);
        encoder.copy_buffer_to_buffer(buffer, *offset, scratch.buffer(), to, size);
        stride / 4
    }
}

impl Solver {
    /// Whether it is simulated, with pipelines that are ready.
    pub(super) fn is_running(&self, cloth: &Cloth) -> bool {
        let mut batches = self.pages[cloth.allocation.page].batches.iter();
        !cloth.setup.is_plain && batches.any(|batch| batch.plan == cloth.allocation.planned.plan && batch.is_ready())
    }

    /// Call before any page is packed.
    pub(super) fn followed_bones(&self) -> Vec<Bones> {
        let bones = |follower: &Cloth| {
            let (key, skeleton) = (follower.setup.follows?, follower.setup.skin.skeleton()?);
            let cloth = self.cloths.get(key).ok().filter(|own| own.setup.skin.skeleton() == Some(skeleton))?;
            let joint_count = self.skeletons.get(skeleton).ok()?.joints.len();
            self.is_running(cloth).then_some(())?;
            let lead = can_lead(cloth.allocation.planned.plan.features);
            Some(Bones { key, skeleton, joint_count, are_posed: !cloth.pending.contains(Flags::RESET), lead })
        };
        self.simulated().filter_map(|key| bones(self.cloths.get(key).ok()?)).collect()
    }

    /// Fills [`StepInputs`] for one page.
    pub(super) fn pack(
        &mut self,
        page: usize,
        encoder: &mut wgpu::CommandEncoder,
        dt: f32,
        entry: &mut Entry,
        followed: &[Bones],
    ) -> Result<()> {
        let (index, page, packed) = (page, &mut self.pages[page], &mut self.step_inputs);
        packed.stamp += 1;
        packed.records.clear();
        packed.inputs.clear();
        packed.poses.clear();
        packed.pose_elements = 0;
        packed.inputs.resize(page.batches.len(), Vec4::ZERO);
        let pattern_at = packed.push(&DEFAULT_PATTERN.map(|weights| weights.extend(0.0)));
        let shared_at = packed.inputs.len() as u32;
        self.shared_colliders.listed().for_each(|at| _ = packed.push(&self.shared_colliders.records[at..=at]));
        let shared_count = (packed.inputs.len() as u32 - shared_at) / COLLIDER_SIZE;
        let mut pose_jobs = std::mem::take(&mut packed.pose_jobs);
        let (mut kicked, mut changing) = (Vec::new(), Vec::new());
        let winds_at = packed.inputs.len() as u32;
        packed.inputs.extend(self.area_winds.iter().flat_map(AreaWind::record));
        let area_speed: f32 = self.area_winds.iter().map(AreaWind::top_speed).sum();
        let (mut meeting, mut attached, mut tied, mut grouped) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (number, batch) in page.batches.iter_mut().enumerate() {
            packed.inputs[number] = bytemuck::cast([packed.records.len() as u32; 4]);
            batch.extent = Extent::default();
            for &key in &batch.members {
                let cloth = self.cloths.get_mut(key)?;
                if !batch.is_ready() {
                    cloth.wait(dt, &mut self.skeletons, (packed, &mut pose_jobs), (encoder, &page.scratch))?;
                    continue;
                }
                cloth.note_jump();
                let mut skeleton = skeleton_of(cloth, &mut self.skeletons)?;
                let is_own = |bones: &&Bones| cloth.setup.skin.skeleton() == Some(bones.skeleton);
                let bones =
                    cloth.setup.follows.and_then(|key| followed.iter().filter(is_own).find(|own| own.key == key));
                let moved = bones.is_some() || skeleton.as_ref().is_some_and(|skeleton| skeleton.moved);
                let posed = dt > 0.0 && !cloth.setup.params.paused && moved;
                let motion = cloth.motion;
                let mut record = cloth.allocation.record;
                let posed_in = cloth.take_leap(dt, &mut record.leap);
                (cloth.before_trim, cloth.is_stale) = (None, false);
                let kicks = cloth.take_kicks(dt, &mut record);
                if !cloth.fill_record(
                    dt,
                    &self.environment,
                    &self.shared_colliders,
                    posed,
                    &mut record,
                    &mut packed.inputs,
                ) {
                    continue;
                }
                if let Some(((skeleton, key), pose)) =
                    skeleton.as_mut().zip(cloth.setup.skin.skeleton()).zip(posed_in.as_ref())
                {
                    record.leap.joints_at = packed.leap_pose(key, skeleton, pose);
                }
                let flags = Flags::from_bits_retain(record.flags);
                entry.note(Note { cloth: key, flags, last: motion.last, posed_in });
                if let Some(skeleton) = &skeleton {
                    cloth.fill_network((motion, dt), skeleton, &self.environment, &mut record, &mut packed.inputs);
                }
                (record.inputs.pattern_at, record.inputs.pattern_count) = (pattern_at, DEFAULT_PATTERN.len() as u32);
                (record.inputs.colliders_at[0], record.inputs.collider_counts[0]) = (shared_at, shared_count);
                (record.inputs.winds_at, record.inputs.wind_count) = (winds_at, self.area_winds.len() as u32);
                record.air.top_speed += area_speed;
                let notes = self.world.notes(cloth, &self.shared_colliders, skeleton.as_deref(), &mut record);
                packed.add_inputs(cloth, skeleton, notes.as_ref().map_or(&[], |notes| notes), &mut record);
                bones.into_iter().for_each(|bones| packed.follow(cloth, bones, &mut record));
                record.inputs.skinned_stride = cloth.copy_skinned(encoder, &page.scratch);
                kicked.extend((!kicks.is_empty()).then_some((key, packed.records.len() as u32, kicks)));
                changing.extend(cloth.detail.is_changing().then_some((key, packed.records.len() as u32)));
                batch.extent.include(&record, &cloth.allocation.planned);
                meeting.extend(cloth.setup.meets_cloth().then_some((key, packed.records.len() as u32)));
                attached.extend((cloth.setup.attachments > 0).then_some((key, packed.records.len() as u32)));
                tied.extend(batch.plan.features.contains(Features::TIED).then_some((key, packed.records.len() as u32)));
                grouped.extend(cloth.setup.group.map(|_| (key, packed.records.len() as u32)));
                packed.records.push(record);
            }
        }
        for &key in &page.plain {
            let cloth = self.cloths.get_mut(key)?;
            if cloth.is_due(key, self.step_count, dt) {
                cloth.follow_pose(dt, &mut self.skeletons, (packed, &mut pose_jobs), (encoder, &page.scratch))?;
            } else if dt > 0.0 {
                cloth.note_jump();
                cloth.motion = Motion::at_rest(cloth.motion.target);
            }
        }
        pack_partners(&self.cloths, &meeting, &mut packed.records, &mut packed.inputs)?;
        pack_group(&mut self.cloths, &grouped, &mut packed.records, &mut packed.inputs)?;
        page.attachment_passes =
            pack_attachments(&self.attachments, &attached, &mut packed.records, &mut packed.inputs);
        pack_islands(&mut self.cloths, &self.attachments, &tied, &mut packed.records, &mut packed.inputs)?;
        page.jobs.clear();
        self.pack_kicks(index, kicked, entry)?;
        self.pack_inheritance(index, &changing)?;
        self.pack_poses_and_blends(index, &mut pose_jobs)?;
        self.step_inputs.pose_jobs = pose_jobs;
        self.step_inputs.place_poses(index);
        Ok(())
    }
}
