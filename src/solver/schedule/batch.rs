//! Cloths that share a plan, and the dispatches that step them.

use super::dispatch::{Call, Dispatcher, Extent};
use super::plan::{Plan, Planned, SIFTED_ITEMS, Tuning};
use crate::cook::CLUSTER_SIZE;
use crate::desc::Key;
use crate::solver::cloth::{dispatch_attachments, dispatch_inference, dispatch_islands, dispatch_prepare};
use crate::solver::collision::{
    ROUND, RoundStage, dispatch_group, dispatch_round_stage, measure_overlaps, open_rounds, search_meshes,
    survey_shapes,
};
use crate::solver::kernels::{Compiling, Features, Kernel, Pipelines, Variant, Workgroup};
use crate::solver::output::dispatch_output;
use crate::solver::records::{BRANCH_CLUSTERS, ClothRecord, Flags, ROUNDS_A_SEARCH};

/// All batches go through one phase before any goes on to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Prepare,
    /// A pass that finds the islands of the collision group.
    Group(u32),
    /// Wakes whole islands, and takes the start of the step as free of crossings.
    OpenRounds,
    /// The substeps of one round.
    Solve,
    /// A pass over attachments.
    Attach(u32),
    /// A stage of contact between cloths.
    InterCollision(RoundStage),
    Output,
}

impl Phase {
    /// What comes before the first round.
    pub const OPENING: [Self; 3] = [Self::Group(0), Self::Group(1), Self::OpenRounds];

    /// What makes up one round.
    pub fn round(attachment_passes: u32) -> impl Iterator<Item = Self> {
        let between = (0..attachment_passes).map(Self::Attach).chain(ROUND.map(Self::InterCollision));
        [Self::Solve].into_iter().chain(between)
    }

    fn dispatch(self, plan: &Plan, extent: &Extent, round: u32, sink: &mut dyn FnMut(Call)) {
        let out = &mut Dispatcher { features: plan.features, extent, round, sink };
        match self {
            Self::Prepare => {
                dispatch_inference(out);
                dispatch_prepare(out);
            }
            Self::Group(pass) => dispatch_group(out, pass),
            Self::OpenRounds => {
                dispatch_islands(out);
                open_rounds(out);
            }
            // VRM's rule runs where the joints are posed, and needs no substeps.
            Self::Solve if extent.substeps == 0 || out.has(Features::JOINTED) && !out.has(Features::BONES) => {}
            Self::Solve => solve_round(plan, out),
            Self::Attach(pass) => dispatch_attachments(out, pass),
            Self::InterCollision(stage) => dispatch_round_stage(out, stage),
            Self::Output => dispatch_output(out),
        }
    }
}

fn solve_round(plan: &Plan, out: &mut Dispatcher) {
    if out.round == 0 {
        survey_shapes(out);
    }
    let (extent, mut first) = (out.extent, 0);
    while first < extent.substeps {
        let searches = extent.search_periods.iter().map(|&period| (first + 1).next_multiple_of(period));
        let next = searches.fold(extent.substeps, u32::min);
        if out.round.is_multiple_of(ROUNDS_A_SEARCH) {
            search_meshes(out, first);
        }
        if out.round + first == 0 {
            measure_overlaps(out);
        }
        (plan.route.spec().solve)(out, first..next);
        first = next;
    }
}

/// Every kernel that a step of this plan can dispatch.
pub(crate) fn kernels_of(plan: &Plan) -> Vec<&'static Kernel> {
    let phases = [Phase::Prepare].into_iter().chain(Phase::OPENING).chain(Phase::round(1)).chain([Phase::Output]);
    let crowded = plan.features.contains(Features::WORLD).then_some((Phase::Solve, true));
    let mut kernels = Vec::<&Kernel>::new();
    for (phase, is_crowded) in phases.map(|phase| (phase, false)).chain(crowded) {
        let extent = Extent { is_crowded, ..Extent::unit() };
        phase.dispatch(plan, &extent, 0, &mut |call| {
            if !kernels.iter().any(|known| std::ptr::eq(*known, call.kernel)) {
                kernels.push(call.kernel);
            }
        });
    }
    kernels
}

/// Each of those with its variant for a batch of so many cloths, and the items that one workgroup takes.
pub(crate) fn variants_of(
    plan: &Plan,
    tuning: &Tuning,
    cloth_count: usize,
) -> impl Iterator<Item = (&'static Kernel, Variant, u32)> {
    kernels_of(plan).into_iter().map(move |kernel| {
        let (threads, size, items_a_group) = match kernel.workgroup {
            Workgroup::Fixed(threads) => (threads, 0, 1),
            Workgroup::Cloth => (plan.prepare_threads, 0, 1),
            Workgroup::Resident => {
                (tuning.resident_threads(plan, plan.uncrowded_threads, cloth_count), plan.size_class, 1)
            }
            Workgroup::Crowded => (tuning.resident_threads(plan, plan.solve_threads, cloth_count), plan.size_class, 1),
            Workgroup::Tile => (plan.solve_threads, plan.tile_size, 1),
            Workgroup::Items => (tuning.threads, tuning.threads, tuning.threads),
            Workgroup::Sifted => (tuning.threads.min(SIFTED_ITEMS), SIFTED_ITEMS, SIFTED_ITEMS),
            Workgroup::Branch => (tuning.threads.min(BRANCH_CLUSTERS), 0, BRANCH_CLUSTERS),
            Workgroup::Clusters => {
                (tuning.threads.min(16 * plan.group_clusters), plan.group_clusters, plan.group_clusters)
            }
            Workgroup::Chunk => (tuning.threads, tuning.chunk, tuning.chunk),
            Workgroup::CollidingChunk => (plan.solve_threads, tuning.chunk, tuning.chunk),
        };
        (kernel, kernel.variant(plan.features, threads, size), items_a_group)
    })
}

struct Compiled {
    kernel: &'static Kernel,
    pipeline: wgpu::ComputePipeline,
    items_a_group: u32,
}

pub(crate) struct Batch {
    pub plan: Plan,
    pub members: Vec<Key>,
    pub extent: Extent,
    /// Empty until all are ready.
    compiled: Vec<Compiled>,
    resident_threads: u32,
}

impl Batch {
    pub fn new(plan: Plan) -> Self {
        Self { plan, members: Vec::new(), extent: Extent::default(), compiled: Vec::new(), resident_threads: 0 }
    }

    pub fn is_ready(&self) -> bool {
        !self.compiled.is_empty()
    }

    /// Call when the members change, since the best workgroup size depends on their number. It keeps the pipelines that
    /// it has until the better ones are ready.
    pub fn compile(&mut self, pipelines: &Pipelines, tuning: &Tuning, compiling: Compiling) {
        let count = if self.is_ready() { self.members.len() } else { 1 };
        let threads = tuning.resident_threads(&self.plan, self.plan.uncrowded_threads, count);
        if threads == self.resident_threads {
            return;
        }
        let find = |(kernel, variant, items_a_group)| {
            Some(Compiled { kernel, pipeline: pipelines.find(kernel, variant, compiling)?, items_a_group })
        };
        // Each is asked for, even if an earlier one is missing.
        let found: Vec<_> = variants_of(&self.plan, tuning, count).map(find).collect();
        if let Some(compiled) = found.into_iter().collect() {
            (self.compiled, self.resident_threads) = (compiled, threads);
        }
    }

    /// Gives each dispatch's kernel and pipeline, its workgroups for one cloth, and its numbers.
    pub fn calls<'a>(
        &'a self,
        phase: Phase,
        round: u32,
        mut dispatch: impl FnMut(&'static Kernel, &'a wgpu::ComputePipeline, u32, [u32; 3]),
    ) {
        if self.extent.cloths == 0 {
            return;
        }
        phase.dispatch(&self.plan, &self.extent, round, &mut |call| {
            let compiled = self.compiled.iter().find(|compiled| std::ptr::eq(compiled.kernel, call.kernel));
            let compiled = compiled.expect("a unit extent dispatches every kernel");
            dispatch(call.kernel, &compiled.pipeline, call.items.div_ceil(compiled.items_a_group), call.numbers);
        });
    }
}

impl Extent {
    pub fn include(&mut self, record: &ClothRecord, planned: &Planned) {
        fn widen(passes: &mut Vec<u32>, sizes: &[u32]) {
            passes.resize(passes.len().max(sizes.len()), 0);
            passes.iter_mut().zip(sizes).for_each(|(pass, &size)| *pass = size.max(*pass));
        }
        self.cloths += 1;
        self.work += u64::from(record.particle_count) * u64::from(record.iterations);
        self.infers |= record.flags & Flags::INFERS.bits() != 0;
        self.may_overlap |= record.flags & Flags::MAY_OVERLAP.bits() != 0;
        self.keeps_outside |= record.flags & Flags::KEEPS_OUTSIDE.bits() != 0;
        self.substeps = self.substeps.max(record.round_substeps);
        self.rounds = self.rounds.max(record.substeps / record.round_substeps.max(1));
        self.clusters = self.clusters.max(record.contact.triangle_count.div_ceil(CLUSTER_SIZE as u32));
        self.iterations = self.iterations.max(record.iterations);
        self.sweeps = self.sweeps.max(record.sweeps);
        self.particles = self.particles.max(record.particle_count);
        self.triangles = self.triangles.max(record.topology.triangle_count);
        if planned.plan.features.contains(Features::MESHES) && record.substeps == record.round_substeps {
            self.search_periods.insert(record.collision.search_period);
        }
        self.vertices = self.vertices.max(record.topology.vertex_count);
        self.trees = self.trees.max(planned.trees);
        self.is_crowded |= record.flags & Flags::CROWDED.bits() != 0;
        self.bursts = Some(self.bursts.map_or(planned.bursts, |own| [0, 1].map(|k| own[k].min(planned.bursts[k]))));
        if !planned.plan.features.contains(Features::RESIDENT) {
            widen(&mut self.link_passes, &planned.links.passes);
        }
    }
}
