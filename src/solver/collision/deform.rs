//! The kernels that pose collider meshes and fit their boxes. They have bindings of their own, since they write the
//! meshes and know no cloth.

use crate::cook::BRANCH_LEAVES;
use crate::solver::kernels::{Features, Kernel, MESH_JOBS, Pipelines, Workgroup, shaders};
use crate::solver::schedule::Launch;

const THREADS: u32 = BRANCH_LEAVES as u32;
/// In a dispatch. Past this many, each takes more than one share, so that a large mesh among many small ones does not
/// give them all its width.
const MOST_GROUPS: u32 = 8192;

const fn kernel(name: &'static str, sources: &'static [&'static [&'static str]]) -> Kernel {
    Kernel { name, sources, features: Features::empty(), workgroup: Workgroup::Fixed(THREADS) }
}

pub(crate) static MESH_KERNELS: [Kernel; 3] = [
    kernel("Deform", &[MESH_JOBS, shaders!["collision/mesh/deform"]]),
    kernel("FitBranches", &[MESH_JOBS, shaders!["collision/mesh/refit", "collision/mesh/branches"]]),
    kernel("FitTrunk", &[MESH_JOBS, shaders!["collision/mesh/refit", "collision/mesh/trunk"]]),
];

/// The meshes that a step poses, and the most that one of them has.
#[derive(Clone, Copy, Default)]
pub(super) struct Posing {
    pub meshes: u32,
    pub vertices: u32,
    pub branches: u32,
}

pub(super) struct Deformer {
    pipelines: [wgpu::ComputePipeline; 3],
}

impl Deformer {
    pub fn new(pipelines: &Pipelines) -> Self {
        Self { pipelines: MESH_KERNELS.each_ref().map(|kernel| pipelines.of(kernel)) }
    }

    pub fn launches<'a>(&'a self, posing: Posing, pools: &'a wgpu::BindGroup, sink: &mut dyn FnMut(Launch<'a>)) {
        let widths = [posing.vertices.div_ceil(THREADS), posing.branches, 1];
        for ((kernel, pipeline), width) in MESH_KERNELS.iter().zip(&self.pipelines).zip(widths) {
            let groups = [width.min(MOST_GROUPS.div_ceil(posing.meshes)), posing.meshes];
            sink(Launch { kernel, pipeline, pools: Some(pools), numbers: None, groups });
        }
    }
}
