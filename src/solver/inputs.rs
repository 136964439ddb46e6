//! Packs what the GPU is told anew in every step.

use glam::{Vec3, Vec4};

use super::Solver;
use super::arena::Arena;
use super::cloth::{Cloth, Follower, SKINNED, can_lead, pack_attachments, pack_islands};
use super::collision::{pack_group, pack_partners};
use super::journal::{Entry, Note};
use super::kernels::Features;
use super::records::{ClothRecord, Flags};
use super::schedule::Extent;
use super::skeleton::{Packed, Skeleton};
use crate::desc::{AreaWind, Key, Skin};
use crate::error::Result;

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
    /// Returns where the elements start.
    fn push<T: bytemuck::Pod>(&mut self, values: &[T]) -> u32 {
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
        for record in &mut self.records {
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

    /// Adds what the cloth reads from `inputs`, and notes in the record where it is.
    fn add_inputs(&mut self, cloth: &Cloth, skeleton: Option<&mut Skeleton>, record: &mut ClothRecord) {
        (record.inputs.colliders_at[2], record.inputs.collider_counts[2]) =
            (self.push(&cloth.colliders.records), cloth.colliders.records.len() as u32);
        if let Some((skeleton, key)) = skeleton.zip(cloth.setup.skin.skeleton()) {
            if skeleton.packed.stamp != self.stamp {
                let joints_at = self.push_pose(Pose { skeleton: key, at_start: false, count: skeleton.joints.len() });
                let colliders_at = self.push(&skeleton.colliders.records);
                skeleton.packed =
                    Packed { stamp: self.stamp, joints_at, colliders_at, last_at: joints_at, last_count: 0 };
            }
            // Animated poses and pins remember where they were, so most steps need the last pose only for the colliders.
            let flags = Flags::from_bits_retain(record.flags);
            let all = flags.intersects(Flags::RESET | Flags::NEW_ANIMATED_POSE)
                || cloth.allocation.planned.plan.features.intersects(Features::VRM | Features::PIN_SETS);
            let needed = if all { skeleton.joints.len() } else { skeleton.colliders.joint_count() };
            let leaps = flags.contains(Flags::LEAPS);
            if needed > skeleton.packed.last_count && !leaps {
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

impl Solver {
    /// Call before any page is packed.
    pub(super) fn followed_bones(&self) -> Vec<Bones> {
        let bones = |follower: &Cloth| {
            let (key, skeleton) = (follower.setup.follows?, follower.setup.skin.skeleton()?);
            let cloth = self.cloths.get(key).ok().filter(|own| own.setup.skin.skeleton() == Some(skeleton))?;
            let joint_count = self.skeletons.get(skeleton).ok()?.joints.len();
            let lead = can_lead(cloth.allocation.planned.plan.features);
            Some(Bones { key, skeleton, joint_count, are_posed: !cloth.pending.contains(Flags::RESET), lead })
        };
        self.cloths.values().filter_map(bones).collect()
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
        let shared_at = packed.push(&self.shared_colliders.records);
        let winds_at = packed.inputs.len() as u32;
        packed.inputs.extend(self.area_winds.iter().flat_map(AreaWind::record));
        let area_speed: f32 = self.area_winds.iter().map(AreaWind::top_speed).sum();
        let (mut meeting, mut attached, mut tied, mut grouped) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (number, batch) in page.batches.iter_mut().enumerate() {
            packed.inputs[number] = bytemuck::cast([packed.records.len() as u32; 4]);
            batch.extent = Extent::default();
            for &key in &batch.members {
                let cloth = self.cloths.get_mut(key)?;
                let skeleton = skeleton_of(cloth, &mut self.skeletons)?;
                let is_own = |bones: &&Bones| cloth.setup.skin.skeleton() == Some(bones.skeleton);
                let bones =
                    cloth.setup.follows.and_then(|key| followed.iter().filter(is_own).find(|own| own.key == key));
                let moved = bones.is_some() || skeleton.as_ref().is_some_and(|skeleton| skeleton.moved);
                let posed = dt > 0.0 && !cloth.setup.params.paused && moved;
                let motion = cloth.motion;
                let mut record = cloth.allocation.record;
                let posed_in = cloth.take_leap(dt, &mut record.leap);
                cloth.before_trim = None;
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
                record.leap.joints_at = posed_in.as_ref().map_or(0, |pose| packed.push(pose));
                let flags = Flags::from_bits_retain(record.flags);
                entry.note(Note { cloth: key, flags, last: motion.last, posed_in });
                if let Some(skeleton) = &skeleton {
                    cloth.fill_network((motion, dt), skeleton, &self.environment, &mut record, &mut packed.inputs);
                }
                (record.inputs.pattern_at, record.inputs.pattern_count) = (pattern_at, DEFAULT_PATTERN.len() as u32);
                (record.inputs.colliders_at[0], record.inputs.collider_counts[0]) =
                    (shared_at, self.shared_colliders.records.len() as u32);
                (record.inputs.winds_at, record.inputs.wind_count) = (winds_at, self.area_winds.len() as u32);
                record.air.top_speed += area_speed;
                packed.add_inputs(cloth, skeleton, &mut record);
                bones.into_iter().for_each(|bones| packed.follow(cloth, bones, &mut record));
                if let Skin::Positions { buffer, offset, stride } = &cloth.setup.skin {
                    let (to, size) = (
                        page.scratch.bytes(cloth.allocation.span(&SKINNED).start),
                        cloth.setup.skin.copied_bytes(cloth.setup.shape.geometry.input_count),
                    );
                    encoder.copy_buffer_to_buffer(buffer, *offset, page.scratch.buffer(), to, size);
                    record.inputs.skinned_stride = stride / 4;
                }
                batch.extent.include(&record, &cloth.allocation.planned);
                meeting.extend(cloth.setup.meets_cloth().then_some((key, packed.records.len() as u32)));
                attached.extend((cloth.setup.attachments > 0).then_some((key, packed.records.len() as u32)));
                tied.extend(batch.plan.features.contains(Features::TIED).then_some((key, packed.records.len() as u32)));
                grouped.extend(cloth.setup.group.map(|_| (key, packed.records.len() as u32)));
                packed.records.push(record);
            }
        }
        pack_partners(&self.cloths, &meeting, &mut packed.records, &mut packed.inputs)?;
        pack_group(&mut self.cloths, &grouped, &mut packed.records, &mut packed.inputs)?;
        page.attachment_passes =
            pack_attachments(&self.attachments, &attached, &mut packed.records, &mut packed.inputs);
        pack_islands(&mut self.cloths, &self.attachments, &tied, &mut packed.records, &mut packed.inputs)?;
        packed.place_poses(index);
        Ok(())
    }
}
