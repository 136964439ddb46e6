//! Cloths that share a plan, and the dispatches that step them.

use super::plan::{Plan, Planned, Route, Tuning};
use crate::cook::TILE_CAPACITY;
use crate::desc::Key;
use crate::solver::kernels::{ClothRecord, Features, Flags, Kernel, Kernels, Stage};

/// The parts of a step, which can be timed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Prepare,
    Solve,
    Output,
    /// A stage of contact between cloths, and its pass.
    Meet(Stage, u32),
}

impl Phase {
    /// Takes the start of the step as free of crossings.
    pub const OPEN_ROUNDS: Self = Self::Meet(Stage::Commit, 0);
    /// What follows substeps and attachments in a round: the search for pairs, two passes of pushing them apart, and
    /// the guard against crossing.
    pub const ROUND: [Self; 8] = [
        Self::Meet(Stage::Refit, 0),
        Self::Meet(Stage::Detect, 0),
        Self::Meet(Stage::Separate, 0),
        Self::Meet(Stage::Commit, 1),
        Self::Meet(Stage::Separate, 0),
        Self::Meet(Stage::Commit, 1),
        Self::Meet(Stage::Separate, 1),
        Self::Meet(Stage::Commit, 2),
    ];
}

/// The largest of everything among the cloths that take part in this step.
#[derive(Default)]
pub(crate) struct Extent {
    pub cloths: u32,
    /// In one round.
    substeps: u32,
    pub rounds: u32,
    /// Particles and edges that have contact lists.
    lists: u32,
    iterations: u32,
    sweeps: u32,
    particles: u32,
    vertices: u32,
    trees: u32,
    infers: bool,
    /// The smallest, for once.
    burst: Option<u32>,
    link_passes: Vec<u32>,
    triangle_passes: Vec<u32>,
}

impl Extent {
    pub fn include(&mut self, record: &ClothRecord, planned: &Planned) {
        fn widen(passes: &mut Vec<u32>, sizes: &[u32]) {
            passes.resize(passes.len().max(sizes.len()), 0);
            passes.iter_mut().zip(sizes).for_each(|(pass, &size)| *pass = size.max(*pass));
        }
        self.cloths += 1;
        self.infers |= record.flags & Flags::INFERS.bits() != 0;
        self.substeps = self.substeps.max(record.round_substeps);
        self.rounds = self.rounds.max(record.substeps / record.round_substeps.max(1));
        let edges = if planned.plan.features.contains(Features::SURFACES) { record.edge_count } else { 0 };
        self.lists = self.lists.max(record.particle_count + edges);
        self.iterations = self.iterations.max(record.iterations);
        self.sweeps = self.sweeps.max(record.sweeps);
        self.particles = self.particles.max(record.particle_count);
        self.vertices = self.vertices.max(record.vertex_count);
        self.trees = self.trees.max(planned.trees);
        self.burst = Some(self.burst.map_or(planned.burst, |burst| burst.min(planned.burst)));
        if planned.plan.route != Route::Resident {
            widen(&mut self.link_passes, &planned.links.passes);
            widen(&mut self.triangle_passes, planned.triangles.as_ref().map_or(&[], |layout| &layout.passes));
        }
    }
}

/// One dispatch, a row of workgroups for each cloth.
pub(crate) struct Call<'a> {
    pub pipeline: &'a wgpu::ComputePipeline,
    pub groups: u32,
    /// Substep, pass and iteration.
    pub numbers: [u32; 3],
}

pub(crate) struct Batch {
    pub plan: Plan,
    pub members: Vec<Key>,
    pub extent: Extent,
    pipelines: Vec<(Stage, wgpu::ComputePipeline)>,
}

impl Batch {
    pub fn new(plan: Plan) -> Self {
        Self { plan, members: Vec::new(), extent: Extent::default(), pipelines: Vec::new() }
    }

    fn solving_stages(&self) -> [Stage; 2] {
        match self.plan.route {
            Route::PerColour => [Stage::LinkColour, Stage::TriangleColour],
            Route::Jacobi => [Stage::Jacobi, Stage::TriangleTiles],
            Route::Projective => [Stage::Projective, Stage::TriangleTiles],
            _ => [Stage::LinkTiles, Stage::TriangleTiles],
        }
    }

    fn output_stages(&self) -> &'static [Stage] {
        match self.plan.features {
            features if features.contains(Features::JOINTED) => &[Stage::Joints, Stage::Skin],
            features if features.contains(Features::EMBEDDED) => &[Stage::Embed],
            _ if self.plan.has_proxy => &[Stage::Frames, Stage::ProxySkin],
            _ => &[Stage::Vertex],
        }
    }

    /// Call when the members change, since the best workgroup size depends on their number.
    pub fn compile(&mut self, device: &wgpu::Device, kernels: &mut Kernels, tuning: &Tuning) {
        let (plan, [links, triangles]) = (self.plan, self.solving_stages());
        let mut stages = vec![Stage::Prepare];
        if plan.route == Route::Resident {
            stages.push(Stage::Resident);
        } else {
            stages.extend([Stage::Advance, links]);
            stages.extend(plan.features.intersects(Features::HASHED | Features::PRESSURE).then_some(Stage::Gather));
            stages.extend(plan.features.contains(Features::TRIANGLES).then_some(triangles));
        }
        // VRM's rule runs where the joints are posed, and needs no substeps.
        if plan.features & (Features::JOINTED | Features::BONES) == Features::JOINTED {
            stages.truncate(1);
        }
        stages.extend(self.output_stages());
        if plan.features.contains(Features::NEURAL) {
            stages.extend([Stage::Infer, Stage::Displace]);
        }
        stages.extend(plan.features.contains(Features::ATTACHED).then_some(Stage::Attach));
        if plan.features.contains(Features::ROUNDS) {
            stages.extend([Stage::Refit, Stage::Detect, Stage::Separate, Stage::Commit]);
        }
        let compile = |stage| {
            let (threads, size) = match stage {
                Stage::Prepare | Stage::Refit => (plan.prepare_threads, 0),
                Stage::Attach => (256, 0),
                Stage::Infer => (128, 0),
                Stage::Displace => (tuning.threads, tuning.threads),
                Stage::Detect | Stage::Separate | Stage::Joints => (tuning.threads, tuning.threads),
                Stage::Resident => (tuning.resident_threads(&plan, self.members.len()), plan.size_class),
                Stage::LinkTiles | Stage::TriangleTiles => (plan.solve_threads, TILE_CAPACITY as u32),
                Stage::Advance | Stage::TriangleColour => (plan.solve_threads, tuning.chunk),
                _ => (tuning.threads, tuning.chunk),
            };
            (stage, kernels.pipeline(device, Kernel::new(stage, plan.features, threads, size)))
        };
        self.pipelines = stages.into_iter().map(compile).collect();
    }

    pub fn calls(&self, phase: Phase, tuning: &Tuning, mut dispatch: impl FnMut(Call)) {
        let extent = &self.extent;
        let mut call = |wanted: Stage, groups: u32, numbers: [u32; 3]| {
            if let Some((_, pipeline)) = self.pipelines.iter().find(|(stage, _)| *stage == wanted) {
                dispatch(Call { pipeline, groups, numbers });
            }
        };
        let chunks = |items: u32| items.div_ceil(tuning.chunk);
        match phase {
            _ if extent.cloths == 0 => {}
            Phase::Prepare => {
                if extent.infers {
                    call(Stage::Infer, 1, [0; 3]);
                    call(Stage::Displace, extent.particles.div_ceil(tuning.threads), [0; 3]);
                }
                call(Stage::Prepare, 1, [0; 3]);
            }
            Phase::Solve if self.plan.route == Route::Resident => {
                let burst = extent.burst.unwrap_or(1);
                (0..extent.substeps)
                    .step_by(burst as usize)
                    .for_each(|first| call(Stage::Resident, 1, [first, burst, 0]));
            }
            Phase::Solve if extent.substeps > 0 => self.substep_calls(chunks, call),
            Phase::Solve => {}
            Phase::Meet(stage @ (Stage::Refit | Stage::Attach), pass) => call(stage, 1, [0, pass, 0]),
            Phase::Meet(Stage::Commit, pass) => call(Stage::Commit, chunks(extent.particles), [0, pass, 0]),
            Phase::Meet(Stage::Separate, 1) if !self.plan.features.contains(Features::SURFACES) => {}
            Phase::Meet(stage, pass) => call(stage, extent.lists.div_ceil(tuning.threads), [0, pass, 0]),
            Phase::Output => self.output_stages().iter().for_each(|&stage| match stage {
                Stage::Joints => call(stage, extent.trees.div_ceil(tuning.threads), [0; 3]),
                Stage::Frames => call(stage, chunks(extent.particles), [0; 3]),
                _ if extent.vertices > 0 => call(stage, chunks(extent.vertices), [0; 3]),
                _ => {}
            }),
        }
    }

    fn substep_calls(&self, chunks: impl Fn(u32) -> u32, mut call: impl FnMut(Stage, u32, [u32; 3])) {
        let (extent, [links, triangles]) = (&self.extent, self.solving_stages());
        let groups = |size: u32| if self.plan.route == Route::PerColour { chunks(size) } else { size };
        let link_passes = match self.plan.route {
            Route::Jacobi => &vec![chunks(extent.particles); 2],
            Route::Projective => &vec![chunks(extent.particles); extent.sweeps as usize + 2],
            _ => &extent.link_passes,
        };
        // The first two passes only build the hash.
        let first_gather = if self.plan.features.contains(Features::HASHED) { 0 } else { 2 };
        for substep in 0..extent.substeps {
            call(Stage::Advance, chunks(extent.particles), [substep, 0, 0]);
            (first_gather..4).for_each(|pass| call(Stage::Gather, chunks(extent.particles), [substep, pass, 0]));
            for iteration in 0..extent.iterations {
                link_passes
                    .iter()
                    .zip(0..)
                    .for_each(|(&size, pass)| call(links, groups(size), [substep, pass, iteration]));
            }
            extent
                .triangle_passes
                .iter()
                .zip(0..)
                .for_each(|(&size, pass)| call(triangles, groups(size), [substep, pass, 0]));
        }
        call(Stage::Advance, chunks(extent.particles), [extent.substeps, 0, 0]);
    }
}
