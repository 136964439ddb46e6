//! The kernels that pose collider meshes and fit their boxes. They have bindings of their own, since they write the
//! meshes and know no cloth.

use crate::cook::BRANCH_LEAVES;
use crate::gpu;
use crate::solver::kernels::{Features, Kernel, Workgroup, shaders};
use crate::solver::schedule::Launch;

const THREADS: u32 = BRANCH_LEAVES as u32;
/// In a dispatch. Past this many, each takes more than one share, so that a large mesh among many small ones does not
/// give them all its width.
const MOST_GROUPS: u32 = 8192;

const JOBS: &[&str] = shaders!["shared/maths", "shared/halves", "collision/mesh/layout", "collision/mesh/jobs"];

const fn kernel(name: &'static str, sources: &'static [&'static [&'static str]]) -> Kernel {
    Kernel { name, sources, features: Features::empty(), workgroup: Workgroup::Fixed(THREADS) }
}

pub(crate) static MESH_KERNELS: [Kernel; 3] = [
    kernel("Deform", &[JOBS, shaders!["collision/mesh/deform"]]),
    kernel("FitBranches", &[JOBS, shaders!["collision/mesh/refit", "collision/mesh/branches"]]),
    kernel("FitTrunk", &[JOBS, shaders!["collision/mesh/refit", "collision/mesh/trunk"]]),
];

/// The meshes that a step poses, and the most that one of them has.
#[derive(Clone, Copy, Default)]
pub(super) struct Posing {
    pub meshes: u32,
    pub vertices: u32,
    pub branches: u32,
}

pub(super) struct Deformer {
    pub layout: wgpu::BindGroupLayout,
    pipelines: [wgpu::ComputePipeline; 3],
}

impl Deformer {
    pub fn new(device: &wgpu::Device) -> Self {
        let storage = |read_only| gpu::buffer_binding(wgpu::BufferBindingType::Storage { read_only }, false);
        let layout = gpu::group_layout(device, wgpu::ShaderStages::COMPUTE, &[true, false].map(storage));
        let whole = gpu::pipeline_layout(device, &[&layout]);
        let compile = |kernel: &Kernel| kernel.compile(device, &whole, kernel.variant(Features::empty(), THREADS, 0));
        Self { pipelines: MESH_KERNELS.each_ref().map(compile), layout }
    }

    pub fn launches<'a>(&'a self, posing: Posing, pools: &'a wgpu::BindGroup, sink: &mut dyn FnMut(Launch<'a>)) {
        let widths = [posing.vertices.div_ceil(THREADS), posing.branches, 1];
        for ((kernel, pipeline), width) in MESH_KERNELS.iter().zip(&self.pipelines).zip(widths) {
            let groups = [width.min(MOST_GROUPS.div_ceil(posing.meshes)), posing.meshes];
            sink(Launch { kernel, pipeline, pools: Some(pools), numbers: None, groups });
        }
    }
}
