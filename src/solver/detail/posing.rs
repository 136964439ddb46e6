//! Writes a cloth's vertices from its pose alone: at the last level of detail, and while it waits for its pipelines. It
//! has no record and no particles, so a crowd of them costs little more than its vertices.

use super::claims::Standing;
use crate::desc::{Key, Skin};
use crate::error::Result;
use crate::gpu::Pool;
use crate::solver::Solver;
use crate::solver::arena::Arena;
use crate::solver::cloth::{Cloth, JOINTS, Motion, SKINNED, Setup};
use crate::solver::inputs::StepInputs;
use crate::solver::jobs::{Jobs, Moment, words};
use crate::solver::kernels::{COMMON, EACH_OF_JOB, Features, Kernel, PAGE_JOBS, Workgroup, shaders};
use crate::solver::lease::Allocation;
use crate::solver::output::OUTPUT;
use crate::solver::records::{ABSENT, Flags, STORED};
use crate::solver::schedule::Phase;
use crate::solver::skeleton::Skeleton;

pub(super) static POSE: Kernel = Kernel {
    name: "Pose",
    sources: &[COMMON, PAGE_JOBS, shaders!["cloth/morph", "detail/posing", "detail/pose"], EACH_OF_JOB],
    features: Features::JOINT_BUFFER,
    workgroup: Workgroup::Fixed(128),
};

pub(super) static POSE_POSITIONS: Kernel = Kernel {
    name: "PosePositions",
    sources: &[COMMON, PAGE_JOBS, shaders!["detail/posing", "detail/pose_positions"], EACH_OF_JOB],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(128),
};

/// Elements of `inputs`.
pub(crate) const POSE_JOB_SIZE: u32 = 4;

/// The part of its job that no step changes. `shaders/detail/posing.wgsl` says what that holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Posing {
    places: [u32; 4],
    source: [u32; 4],
    kind: Source,
    /// Of a cloth that is only skinned, so that a budget need read nothing else.
    pub standing: Option<Standing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// Joints that the GPU keeps, or none.
    Known,
    SentJoints,
    Positions,
}

impl Posing {
    pub fn vertex_count(&self) -> u32 {
        self.places[2]
    }

    pub fn kernel_for(skin: &Skin) -> &'static Kernel {
        if matches!(skin, Skin::Positions { .. }) { &POSE_POSITIONS } else { &POSE }
    }
}

/// The step's inputs, and its two lists of these jobs.
type Packing<'a> = (&'a mut StepInputs, &'a mut [Jobs; 2]);

impl Cloth {
    /// Whether a cloth that is only skinned is written in this step.
    pub(in crate::solver) fn is_due(&self, key: Key, step_count: u32, dt: f32) -> bool {
        // Their slots spread a crowd over the steps.
        let has_turn = dt > 0.0 && step_count.wrapping_add(key.slot) & (self.detail.thinning - 1) == 0;
        has_turn || !self.pending.is_empty() || self.motion.is_teleported || self.before_trim.is_some()
    }

    /// For a cloth whose pipelines are not ready. What nothing holds has no pose to follow, and keeps its particles.
    pub(in crate::solver) fn wait(
        &mut self,
        dt: f32,
        skeletons: &mut Arena<Skeleton>,
        packing: Packing,
        copying: (&mut wgpu::CommandEncoder, &Pool),
    ) -> Result<()> {
        self.before_trim = None;
        self.kicks.retain(|_| dt == 0.0);
        if !self.setup.is_held() && !self.is_posed && !self.pending.contains(Flags::RESET) {
            // Only its own pipelines could write the vertices that it lacks.
            let lacks_vertices = self.pending.contains(Flags::REFRESH);
            return if lacks_vertices { self.write_pose(skeletons, packing, copying) } else { Ok(()) };
        }
        let is_idle = dt == 0.0 && self.pending.is_empty() && !self.motion.is_teleported;
        if is_idle { Ok(()) } else { self.follow_pose(dt, skeletons, packing, copying) }
    }

    pub(in crate::solver) fn follow_pose(
        &mut self,
        dt: f32,
        skeletons: &mut Arena<Skeleton>,
        packing: Packing,
        copying: (&mut wgpu::CommandEncoder, &Pool),
    ) -> Result<()> {
        self.note_jump();
        let end = if dt > 0.0 { self.motion.target } else { self.motion.start };
        self.motion = Motion { target: self.motion.target, ..Motion::at_rest(end) };
        (self.pending, self.is_posed, self.before_trim) = (Flags::empty(), true, None);
        self.write_pose(skeletons, packing, copying)
    }

    fn write_pose(
        &self,
        skeletons: &mut Arena<Skeleton>,
        (packed, jobs): Packing,
        (encoder, scratch): (&mut wgpu::CommandEncoder, &Pool),
    ) -> Result<()> {
        let Some(Posing { places, mut source, kind, .. }) = self.allocation.posing else { return Ok(()) };
        let end = self.motion.last;
        if let Some(key) = (kind == Source::SentJoints).then(|| self.setup.skin.skeleton()).flatten() {
            source[0] = packed.end_pose(key, skeletons.get_mut(key)?);
        } else if kind == Source::Positions {
            source[1] = self.copy_skinned(encoder, scratch);
        }
        let job = [words(end.rotation), words(end.translation.extend(end.scale)), places, source];
        jobs[usize::from(kind == Source::Positions)].push(job, places[2].max(source[3]));
        Ok(())
    }
}

impl Solver {
    pub(in crate::solver) fn posing(&self, setup: &Setup, allocation: &Allocation) -> Result<Posing> {
        let (output, joints) = (allocation.span(&OUTPUT), allocation.span(&JOINTS));
        let (table_at, vertex_count) = (self.pages[allocation.page].block_at(setup.pose_table()), output.len() as u32);
        let places = [table_at, output.start, vertex_count, 0];
        let (kind, source) = match &setup.skin {
            Skin::None => (Source::Known, [ABSENT, 0, 0, 0]),
            Skin::Positions { .. } => (Source::Positions, [allocation.span(&SKINNED).start, 0, 0, 0]),
            Skin::Skeleton(id) => {
                let skeleton = self.skeletons.get(id.0)?;
                let handed_on = setup.jointed().map_or(0, |own| 3 * own.joint_count).min(joints.len() as u32);
                let counts = skeleton.joint_count as u32 | u32::from(skeleton.weight_count > 0) << 31;
                let kind = if skeleton.feed.is_some() { Source::Known } else { Source::SentJoints };
                (kind, [skeleton.stored_at().unwrap_or(0), counts, joints.start, handed_on])
            }
        };
        let standing = setup.is_plain.then(|| Standing::of(setup));
        Ok(Posing { places, source, kind, standing })
    }

    /// Call when nothing else is to be added to the page's inputs, since the poses follow those.
    pub(in crate::solver) fn pack_poses_and_blends(&mut self, page: usize, jobs: &mut [Jobs; 2]) -> Result<()> {
        let blends = self.blend_jobs(page)?;
        let lists = [&jobs[0], &jobs[1], &blends].map(|own| own.elements.len());
        let first_pose = (self.step_inputs.inputs.len() + lists.iter().sum::<usize>()) as u32;
        let joints_at = jobs[0].elements.chunks_exact_mut(POSE_JOB_SIZE as usize).map(|job| &mut job[3][0]);
        joints_at.filter(|at| **at < STORED).for_each(|at| *at += first_pose);
        for (kernel, jobs) in [(&POSE, &jobs[0]), (&POSE_POSITIONS, &jobs[1]), (&super::cross_fade::BLEND, &blends)] {
            self.queue(page, kernel, Moment::After(Phase::Output), false, jobs);
        }
        jobs.iter_mut().for_each(Jobs::clear);
        Ok(())
    }
}
