//! Records one step: uploads its inputs, then dispatches every batch.

use super::Solver;
use super::cloth::{Cloth, MIN_STEP, can_lead};
use super::inputs::StepInputs;
use super::jobs::Moment;
use super::journal::Entry;
use super::records::Flags;
use super::schedule::{Launch, Phase};
use crate::desc::Scope;
use crate::error::{Result, check_range, invalid};
use crate::gpu::Receipt;

const PHASES: [Phase; 3] = [Phase::Prepare, Phase::Solve, Phase::Output];

/// Which batches a pass is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wave {
    All,
    /// Where garments follow bone cloth, that goes first, with the meshes.
    Bones,
    Rest,
}

impl Wave {
    /// Whether it has bone cloth that can lead, or the rest.
    fn has(self, leaders: bool) -> bool {
        self == Self::All || leaders == (self == Self::Bones)
    }
}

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

impl Solver {
    /// The parts of a step that [`step_timed`](Self::step_timed) measures, in order.
    pub const STAGES: &[&str] = &["prepare", "solve", "output"];

    /// Records `dt` seconds of simulation. When the encoder has run, the vertex buffers hold the result.
    ///
    /// A `dt` over [`MAX_STEP`](Self::MAX_STEP) is cut to that. One of 0 moves nothing, but still writes the vertices
    /// of new, reset and teleported cloths. Edits reach the GPU through this encoder too, so submit encoders in the order
    /// that they were given to the solver. If one is dropped, its time is lost, and the next step makes its edits.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<StepStats> {
        let mut stats = self.upload(encoder, dt)?;
        let mut pass = crate::gpu::begin_pass(encoder, "drapery.step");
        stats.dispatches +=
            PHASES.into_iter().map(|phase| self.dispatch(&mut pass, self.last_wave(), phase)).sum::<u32>();
        Ok(stats)
    }

    /// As [`step`](Self::step), and writes a timestamp before and after each of the [`STAGES`](Self::STAGES), from the
    /// start of `queries`. Where a garment [follows bones](Self::follow_bones), bone cloth is stepped before the first.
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
            let dispatches = self.dispatch(&mut pass, self.last_wave(), phase);
            self.filler.iter().filter(|_| dispatches == 0).for_each(|filler| filler.dispatch(&mut pass));
            stats.dispatches += dispatches;
        }
        Ok(stats)
    }

    fn upload(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<StepStats> {
        check_range("the step's time", dt, 0.0..=f32::MAX)?;
        self.canary.check()?;
        // A collider that has arrived, or been restored, may have split a leaf.
        self.fit_world()?;
        let (receipt, mut entry) = (Receipt::of(encoder), self.open_entry());
        self.meshes.pool.flush(&mut entry.transfers);
        self.pages.iter_mut().for_each(|page| page.flush(&mut entry.transfers));
        entry.transfers.iter().for_each(|transfer| transfer.record(encoder));
        let stats = self.upload_inputs(encoder, if dt < MIN_STEP { 0.0 } else { dt }, &mut entry);
        // Nothing is dispatched after an error.
        if stats.is_err() {
            receipt.void();
        }
        self.journal.push(receipt, entry);
        stats.map(|stats| StepStats { dispatches: self.step_bones(encoder), ..stats })
    }

    fn last_wave(&self) -> Wave {
        if self.step_inputs.followers.is_empty() { Wave::All } else { Wave::Rest }
    }

    /// Steps bone cloth, if any garment follows some. Returns the number of dispatches.
    fn step_bones(&self, encoder: &mut wgpu::CommandEncoder) -> u32 {
        if self.last_wave() == Wave::All {
            return 0;
        }
        self.hand_on_joints(encoder, 0);
        let mut pass = crate::gpu::begin_pass(encoder, "drapery.bones");
        let dispatches = PHASES.into_iter().map(|phase| self.dispatch(&mut pass, Wave::Bones, phase)).sum();
        drop(pass);
        self.hand_on_joints(encoder, 1);
        dispatches
    }

    fn upload_inputs(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32, entry: &mut Entry) -> Result<StepStats> {
        for batch in self.pages.iter_mut().flat_map(|page| &mut page.batches).filter(|batch| !batch.is_ready()) {
            batch.compile(&self.pipelines, &self.tuning, self.compiling);
        }
        self.open_fades(dt)?;
        self.find_leaps(dt)?;
        let only_shows = dt == 0.0 && self.shows_new_meshes();
        let uploaded_bytes = self.meshes.upload(&self.device, encoder, &self.skeletons, dt > 0.0 || only_shows)?
            + self.upload_world(encoder)?
            + self.joint_buffers.upload(&self.device, encoder, dt > 0.0)?;
        if only_shows {
            self.meshes.stored.values_mut().for_each(|mesh| mesh.fresh = true);
        }
        let mut stats = StepStats { uploaded_bytes, ..StepStats::default() };
        let followed = self.followed_bones();
        self.step_inputs.followers.clear();
        for index in 0..self.pages.len() {
            self.pack(index, encoder, dt, entry, &followed)?;
            if self.pages[index].outgrows(self.step_inputs.element_count(), self.step_inputs.records.len() as u32)? {
                self.make_ready(index);
            }
            let (page, StepInputs { records, inputs, poses, .. }) = (&mut self.pages[index], &self.step_inputs);
            if !records.is_empty() || !page.jobs.is_empty() {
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

    /// Whether vertices are about to be kept out of meshes that no step has posed: at the start, or after a restore.
    fn shows_new_meshes(&self) -> bool {
        let is_shown = |cloth: &Cloth| cloth.pending.intersects(Flags::RESET | Flags::REFRESH);
        let mut meshes = self.meshes.stored.values().peekable();
        meshes.peek().is_some()
            && meshes.all(|mesh| mesh.fresh)
            && self.cloths.values().any(|cloth| is_shown(cloth) && cloth.setup.keeps_outside())
    }

    /// What this step ends with is what the next one starts from.
    fn arrive(&mut self) {
        self.shared_colliders.arrive();
        self.step_count = self.step_count.wrapping_add(1);
        for scope in self.stirred.drain(..) {
            if let Scope::Cloth(id) = scope {
                self.cloths.get_mut(id.0).into_iter().for_each(|cloth| cloth.colliders.arrive());
            } else if let Scope::Skeleton(id) = scope
                && let Ok(skeleton) = self.skeletons.get_mut(id.0)
            {
                skeleton.colliders.arrive();
                skeleton.jump();
                skeleton.moved = false;
            }
        }
    }

    /// Returns the number of dispatches.
    fn dispatch(&self, pass: &mut wgpu::ComputePass, wave: Wave, phase: Phase) -> u32 {
        let (mut count, mut last) = (0, None);
        self.launches(wave, phase, &mut |launch| {
            launch.record(pass, last.as_ref());
            (count, last) = (count + 1, Some(launch));
        });
        count
    }

    /// Gives every dispatch of a phase, in order.
    fn launches<'a>(&'a self, wave: Wave, phase: Phase, sink: &mut dyn FnMut(Launch<'a>)) {
        if phase == Phase::Prepare && wave != Wave::Rest {
            self.joint_buffers.launches(sink);
            self.meshes.launches(sink);
        }
        for page in &self.pages {
            let jobs = |moment: Moment, sink: &mut dyn FnMut(Launch<'a>)| {
                let due = page.jobs.iter().filter(|job| job.moment == moment && wave.has(job.leads));
                due.for_each(|job| sink(job.launch(page, &self.pipelines)));
            };
            let run = |phase: Phase, round: u32, sink: &mut dyn FnMut(Launch<'a>)| {
                let due = page.batches.iter().zip(0..).filter(|(batch, _)| round == 0 || round < batch.extent.rounds);
                for (batch, number) in due.filter(|(batch, _)| wave.has(can_lead(batch.plan.features))) {
                    batch.calls(phase, round, |kernel, pipeline, groups, [substep, part, iteration]| {
                        sink(Launch {
                            kernel,
                            pipeline,
                            pools: page.bind_group(phase),
                            numbers: Some(self.pipelines.numbers([number, substep, part, iteration, round])),
                            groups: [groups, batch.extent.cloths],
                        });
                    });
                }
            };
            if phase != Phase::Solve {
                jobs(Moment::Before(phase), sink);
                run(phase, 0, sink);
                jobs(Moment::After(phase), sink);
                continue;
            }
            // A batch that meets no cloth has one round, and none of the stages between rounds.
            Phase::OPENING.into_iter().for_each(|phase| run(phase, 0, sink));
            for round in 0..page.batches.iter().map(|batch| batch.extent.rounds).max().unwrap_or(0) {
                Phase::round(page.attachment_passes).for_each(|phase| run(phase, round, sink));
            }
        }
    }

    /// As [`step`](Self::step), but leaves each dispatch for `record` to put in a pass.
    #[cfg(feature = "scene")]
    pub(crate) fn step_by_dispatch(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        dt: f32,
        mut record: impl FnMut(&mut wgpu::CommandEncoder, Launch),
    ) -> Result<()> {
        self.upload(encoder, dt)?;
        PHASES
            .into_iter()
            .for_each(|phase| self.launches(self.last_wave(), phase, &mut |launch| record(encoder, launch)));
        Ok(())
    }
}
