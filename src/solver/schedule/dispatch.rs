//! What the code beside a kernel needs in order to dispatch it for a batch.

use std::collections::BTreeSet;

use crate::solver::kernels::{Features, Kernel};

/// The largest of everything among the cloths of a batch that take part in this step.
#[derive(Default)]
pub(crate) struct Extent {
    pub cloths: u32,
    /// Particles times iterations; the sum, for once.
    pub work: u64,
    /// In one round.
    pub substeps: u32,
    pub rounds: u32,
    /// Of triangles that meet cloth.
    pub clusters: u32,
    pub iterations: u32,
    pub sweeps: u32,
    pub particles: u32,
    pub triangles: u32,
    pub vertices: u32,
    /// Of joints.
    pub trees: u32,
    pub infers: bool,
    pub may_overlap: bool,
    pub keeps_outside: bool,
    /// Whether some cloth may have very many of the world's colliders near it.
    pub is_crowded: bool,
    /// Substeps in one resident dispatch, if not and if so; the smallest, for once.
    pub bursts: Option<[u32; 2]>,
    /// Substeps from one search of collider meshes to the next, as the cloths have them.
    pub search_periods: BTreeSet<u32>,
    /// Tiles or constraints in each pass.
    pub link_passes: Vec<u32>,
}

impl Extent {
    /// One of everything, for which every kernel is dispatched that ever would be.
    pub fn unit() -> Self {
        Self {
            cloths: 1,
            work: 1,
            substeps: 1,
            rounds: 1,
            clusters: 1,
            iterations: 1,
            sweeps: 1,
            particles: 1,
            triangles: 1,
            vertices: 1,
            trees: 1,
            infers: true,
            may_overlap: true,
            keeps_outside: true,
            is_crowded: false,
            bursts: None,
            link_passes: vec![1],
            search_periods: BTreeSet::new(),
        }
    }
}

/// One dispatch, a row of workgroups for each cloth.
pub(crate) struct Call {
    pub kernel: &'static Kernel,
    /// In a row: particles, tiles or whatever else the kernel's workgroups share out.
    pub items: u32,
    /// Substep, pass and iteration.
    pub numbers: [u32; 3],
}

pub(crate) struct Dispatcher<'a> {
    pub features: Features,
    pub extent: &'a Extent,
    pub round: u32,
    pub sink: &'a mut dyn FnMut(Call),
}

impl Dispatcher<'_> {
    pub fn has(&self, any: Features) -> bool {
        self.features.intersects(any)
    }

    pub fn call(&mut self, kernel: &'static Kernel, items: u32, numbers: [u32; 3]) {
        (self.sink)(Call { kernel, items, numbers });
    }
}

/// A dispatch with all that it binds.
pub(crate) struct Launch<'a> {
    #[cfg_attr(not(feature = "scene"), expect(dead_code, reason = "only the benchmark names kernels"))]
    pub kernel: &'static Kernel,
    pub pipeline: &'a wgpu::ComputePipeline,
    pub pools: Option<&'a wgpu::BindGroup>,
    pub numbers: Option<(&'a wgpu::BindGroup, [u32; 5])>,
    pub groups: [u32; 2],
}

impl Launch<'_> {
    /// Binds only what differs from the `last` one in the pass.
    pub fn record(&self, pass: &mut wgpu::ComputePass, last: Option<&Launch>) {
        if last.is_none_or(|last| last.pipeline != self.pipeline) {
            pass.set_pipeline(self.pipeline);
        }
        if last.is_none_or(|last| last.pools != self.pools) {
            pass.set_bind_group(0, self.pools, &[]);
        }
        if let Some((group, offsets)) = &self.numbers {
            pass.set_bind_group(1, *group, offsets);
        }
        pass.dispatch_workgroups(self.groups[0], self.groups[1], 1);
    }
}
