//! Records one step: packs and uploads its inputs, then dispatches every batch.

use glam::{Vec3, Vec4};

use super::Solver;
use super::arena::Arena;
use super::cloth::{Cloth, MIN_STEP, pack_attachments};
use super::collision::pack_partners;
use super::kernels::{ClothRecord, Features, Flags, Stage};
use super::schedule::{Extent, Phase};
use super::skeleton::{Packed, Skeleton};
use crate::desc::{AreaWind, Key, Skin};
use crate::error::{Error, Result, check_range, invalid};

const PHASES: [Phase; 3] = [Phase::Prepare, Phase::Solve, Phase::Output];
/// The centre and the middle of each side.
pub(crate) const DEFAULT_PATTERN: [Vec3; 4] =
    [Vec3::splat(1.0 / 3.0), Vec3::new(0.5, 0.5, 0.0), Vec3::new(0.0, 0.5, 0.5), Vec3::new(0.5, 0.0, 0.5)];

/// What a step recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepStats {
    /// Compute dispatches.
    pub dispatches: u32,
    /// The most substeps that a cloth takes.
    pub substeps: u32,
    /// Bytes of records, joints and colliders sent to the GPU.
    pub uploaded_bytes: u64,
}

/// One page's inputs for one step. Kept between steps for its memory.
#[derive(Default)]
pub(crate) struct StepInputs {
    /// Differs for every page of every step.
    stamp: u64,
    records: Vec<ClothRecord>,
    inputs: Vec<Vec4>,
    /// These follow `inputs`. They are most of the bytes, so they go from their skeletons straight to the staging buffer.
    poses: Vec<Pose>,
    pose_elements: u32,
}

/// The first `count` joints of a skeleton, at the start or the end of the step.
struct Pose {
    skeleton: Key,
    at_start: bool,
    count: usize,
}

impl Pose {
    fn bytes<'a>(&self, skeletons: &'a Arena<Skeleton>) -> &'a [u8] {
        skeletons.get(self.skeleton).map_or(&[], |skeleton| {
            bytemuck::cast_slice(&if self.at_start { skeleton.last() } else { &skeleton.joints }[..self.count])
        })
    }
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
    fn place_poses(&mut self) {
        let first = self.inputs.len() as u32;
        for record in &mut self.records {
            (record.joints_at, record.start_joints_at) = (first + record.joints_at, first + record.start_joints_at);
        }
    }

    /// Adds what the cloth reads from `inputs`, and notes in the record where it is.
    fn add_inputs(&mut self, cloth: &Cloth, skeleton: Option<&mut Skeleton>, record: &mut ClothRecord) {
        (record.colliders_at[2], record.collider_counts[2]) =
            (self.push(&cloth.colliders.records), cloth.colliders.records.len() as u32);
        if let Some((skeleton, key)) = skeleton.zip(cloth.setup.skin.skeleton()) {
            if skeleton.packed.stamp != self.stamp {
                let joints_at = self.push_pose(Pose { skeleton: key, at_start: false, count: skeleton.joints.len() });
                let colliders_at = self.push(&skeleton.colliders.records);
                skeleton.packed =
                    Packed { stamp: self.stamp, joints_at, colliders_at, last_at: joints_at, last_count: 0 };
            }
            // Animated poses and pins remember where they were, so most steps need the last pose only for the colliders.
            let starts = Flags::from_bits_retain(record.flags).intersects(Flags::RESET | Flags::NEW_ANIMATED_POSE);
            let all = starts || cloth.allocation.planned.plan.features.contains(Features::VRM);
            let needed = if all { skeleton.joints.len() } else { skeleton.colliders.joint_count() };
            if needed > skeleton.packed.last_count {
                skeleton.packed.last_at = self.push_pose(Pose { skeleton: key, at_start: true, count: needed });
                skeleton.packed.last_count = needed;
            }
            let Packed { joints_at, colliders_at, last_at, .. } = skeleton.packed;
            // A cloth that is not solved has no time in which to get from one pose to the other.
            (record.joints_at, record.start_joints_at) =
                (joints_at, if record.blend == 0.0 { joints_at } else { last_at });
            (record.colliders_at[1], record.collider_counts[1]) =
                (colliders_at, skeleton.colliders.records.len() as u32);
        }
        let pattern = &cloth.setup.params.virtual_pattern;
        if !pattern.is_empty() {
            (record.pattern_at, record.pattern_count) = (self.inputs.len() as u32, pattern.len() as u32);
            self.inputs.extend(pattern.iter().map(|weights| (*weights / weights.element_sum()).extend(0.0)));
        }
        if cloth.pin_targets.iter().any(Option::is_some) {
            (record.pin_targets_at, record.flags) =
                (self.inputs.len() as u32, record.flags | Flags::PIN_TARGETS.bits());
            self.inputs.extend(cloth.pin_targets.iter().map(|target| target.map_or(Vec4::ZERO, |at| at.extend(1.0))));
        }
    }
}

fn skeleton_of<'a>(cloth: &Cloth, skeletons: &'a mut Arena<Skeleton>) -> Result<Option<&'a mut Skeleton>> {
    cloth.setup.skin.skeleton().map(|key| skeletons.get_mut(key)).transpose()
}

impl Solver {
    /// The parts of a step that [`step_timed`](Self::step_timed) measures, in order.
    pub const STAGES: &[&str] = &["prepare", "solve", "output"];

    /// Records `dt` seconds of simulation. When the encoder has run, the vertex buffers hold the result.
    ///
    /// A `dt` over [`MAX_STEP`](Self::MAX_STEP) is cut to that. One of 0 moves nothing, but still writes the vertices
    /// of new, reset and teleported cloths. Edits reach the GPU through this encoder too, so submit every encoder that
    /// is given to the solver, in order.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<StepStats> {
        let mut stats = self.upload(encoder, dt)?;
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("drapery.step"), timestamp_writes: None });
        stats.dispatches = PHASES.into_iter().map(|phase| self.dispatch(&mut pass, phase)).sum();
        Ok(stats)
    }

    /// As [`step`](Self::step), and writes a timestamp before and after each of the [`STAGES`](Self::STAGES), from the
    /// start of `queries`.
    pub fn step_timed(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        dt: f32,
        queries: &wgpu::QuerySet,
    ) -> Result<StepStats> {
        if !matches!(queries.ty(), wgpu::QueryType::Timestamp) || (queries.count() as usize) < 2 * Self::STAGES.len() {
            return Err(invalid("the query set", "needs two timestamps for each of `Solver::STAGES`"));
        }
        let mut stats = self.upload(encoder, dt)?;
        for ((phase, name), index) in PHASES.into_iter().zip(Self::STAGES).zip((0..).step_by(2)) {
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set: queries,
                beginning_of_pass_write_index: Some(index),
                end_of_pass_write_index: Some(index + 1),
            });
            let mut pass =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes });
            stats.dispatches += self.dispatch(&mut pass, phase);
        }
        Ok(stats)
    }

    fn upload(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<StepStats> {
        check_range("the step's time", dt, 0.0..=f32::MAX)?;
        self.canary.get_mapped_range_mut(..).map_err(|_| Error::DeviceLost)?;
        let dt = if dt < MIN_STEP { 0.0 } else { dt };
        let uploaded_bytes = self.meshes.upload(&self.device, encoder, &self.skeletons, dt > 0.0)?;
        let mut stats = StepStats { uploaded_bytes, ..StepStats::default() };
        for index in 0..self.pages.len() {
            self.pages[index].flush(encoder);
            self.pack(index, encoder, dt)?;
            let (page, StepInputs { records, inputs, poses, .. }) = (&mut self.pages[index], &self.step_inputs);
            if !records.is_empty() {
                let runs = [
                    (page.cloths.buffer(), bytemuck::cast_slice(records)),
                    (page.inputs.buffer(), bytemuck::cast_slice(inputs)),
                ];
                let poses = poses.iter().map(|pose| (page.inputs.buffer(), pose.bytes(&self.skeletons)));
                stats.uploaded_bytes += page.belt.upload(&self.device, encoder, runs.into_iter().chain(poses))?;
                stats.substeps = records.iter().map(|record| record.substeps).fold(stats.substeps, u32::max);
            }
        }
        if dt > 0.0 {
            self.arrive();
        }
        Ok(stats)
    }

    fn pack(&mut self, page: usize, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        let (page, step_inputs) = (&mut self.pages[page], &mut self.step_inputs);
        step_inputs.stamp += 1;
        step_inputs.records.clear();
        step_inputs.inputs.clear();
        step_inputs.poses.clear();
        step_inputs.pose_elements = 0;
        step_inputs.inputs.resize(page.batches.len(), Vec4::ZERO);
        let pattern_at = step_inputs.push(&DEFAULT_PATTERN.map(|weights| weights.extend(0.0)));
        let shared_at = step_inputs.push(&self.shared_colliders.records);
        let winds_at = step_inputs.inputs.len() as u32;
        step_inputs.inputs.extend(self.area_winds.iter().flat_map(AreaWind::record));
        let area_speed: f32 = self.area_winds.iter().map(AreaWind::top_speed).sum();
        let (mut meeting, mut attached) = (Vec::new(), Vec::new());
        for (number, batch) in page.batches.iter_mut().enumerate() {
            step_inputs.inputs[number] = bytemuck::cast([step_inputs.records.len() as u32; 4]);
            batch.extent = Extent::default();
            for &key in &batch.members {
                let cloth = self.cloths.get_mut(key)?;
                let skeleton = skeleton_of(cloth, &mut self.skeletons)?;
                let posed =
                    dt > 0.0 && !cloth.setup.params.paused && skeleton.as_ref().is_some_and(|skeleton| skeleton.moved);
                let motion = cloth.motion;
                let Some(mut record) = cloth.fill_record(dt, &self.environment, posed) else { continue };
                if let Some(skeleton) = &skeleton {
                    cloth.fill_network((motion, dt), skeleton, &self.environment, &mut record, &mut step_inputs.inputs);
                }
                (record.pattern_at, record.pattern_count) = (pattern_at, DEFAULT_PATTERN.len() as u32);
                (record.colliders_at[0], record.collider_counts[0]) =
                    (shared_at, self.shared_colliders.records.len() as u32);
                (record.winds_at, record.wind_count) = (winds_at, self.area_winds.len() as u32);
                record.top_wind += area_speed;
                step_inputs.add_inputs(cloth, skeleton, &mut record);
                if let Skin::Positions { buffer, offset, stride } = &cloth.setup.skin {
                    let (to, size) = (
                        page.scratch.bytes(record.skinned_at),
                        cloth.setup.skin.copied_bytes(cloth.setup.shape.geometry.input_count),
                    );
                    encoder.copy_buffer_to_buffer(buffer, *offset, page.scratch.buffer(), to, size);
                    record.skinned_stride = stride / 4;
                }
                batch.extent.include(&record, &cloth.allocation.planned);
                meeting.extend(cloth.setup.meets_cloth().then_some((key, step_inputs.records.len() as u32)));
                attached.extend((cloth.setup.attachments > 0).then_some((key, step_inputs.records.len() as u32)));
                step_inputs.records.push(record);
            }
        }
        page.attachment_passes =
            pack_attachments(&self.attachments, &attached, &mut step_inputs.records, &mut step_inputs.inputs);
        pack_partners(&self.cloths, &meeting, &mut step_inputs.records, &mut step_inputs.inputs)?;
        step_inputs.place_poses();
        Ok(())
    }

    /// What this step ends with is what the next one starts from.
    fn arrive(&mut self) {
        self.shared_colliders.arrive();
        self.cloths.values_mut().for_each(|cloth| cloth.colliders.arrive());
        for skeleton in self.skeletons.values_mut() {
            skeleton.colliders.arrive();
            skeleton.jump();
            skeleton.moved = false;
        }
    }

    /// Returns the number of dispatches.
    fn dispatch(&self, pass: &mut wgpu::ComputePass, phase: Phase) -> u32 {
        let mut count = if phase == Phase::Prepare { self.meshes.dispatch(pass) } else { 0 };
        for page in &self.pages {
            pass.set_bind_group(0, page.bind_group(), &[]);
            let mut run = |phase: Phase, round: u32| {
                for (batch, number) in
                    page.batches.iter().zip(0..).filter(|(batch, _)| round == 0 || round < batch.extent.rounds)
                {
                    batch.calls(phase, &self.tuning, |call| {
                        let [substep, part, iteration] = call.numbers;
                        let offsets =
                            [number, substep, part, iteration, round].map(|number| number * self.kernels.number_stride);
                        pass.set_pipeline(call.pipeline);
                        pass.set_bind_group(1, &self.kernels.numbers, &offsets);
                        pass.dispatch_workgroups(call.groups, batch.extent.cloths, 1);
                        count += 1;
                    });
                }
            };
            if phase != Phase::Solve {
                run(phase, 0);
                continue;
            }
            // A batch that meets no cloth has one round, and none of the stages between rounds.
            run(Phase::OPEN_ROUNDS, 0);
            for round in 0..page.batches.iter().map(|batch| batch.extent.rounds).max().unwrap_or(0) {
                let attach = (0..page.attachment_passes).map(|pass| Phase::Meet(Stage::Attach, pass));
                [Phase::Solve].into_iter().chain(attach).chain(Phase::ROUND).for_each(|phase| run(phase, round));
            }
        }
        count
    }
}
