//! All links at once, gathered by each particle. One pass sums the moves, and a second applies them.

use super::staged::dispatch_substeps;
use super::{Memory, RouteSpec};
use crate::cook::Packing;
use crate::solver::kernels::{COMMON, EACH, Features, Kernel, Workgroup, shaders};

pub(super) static ROUTE: RouteSpec = RouteSpec {
    packing: Packing::Tiles,
    layout: |_, geometry, _, _| geometry.gathered_layout(),
    work_copies: 2,
    memory: Memory::Multipliers,
    solve: |out, substeps| dispatch_substeps(out, substeps, &JACOBI, &[out.extent.particles; 2]),
};

static JACOBI: Kernel = Kernel {
    name: "Jacobi",
    sources: &[COMMON, shaders!["constraints/links", "schedule/untiled", "schedule/jacobi"], EACH],
    features: Features::OF_LINKS,
    workgroup: Workgroup::Chunk,
};
