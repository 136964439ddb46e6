//! Local and global steps on links (Liu et al. 2013).

use std::ops::Range;

use super::staged::dispatch_substeps;
use super::{Memory, RouteSpec};
use crate::cook::Packing;
use crate::solver::kernels::{COMMON, EACH, Features, Kernel, Workgroup, shaders};
use crate::solver::schedule::dispatch::Dispatcher;

pub(super) static ROUTE: RouteSpec = RouteSpec {
    packing: Packing::Tiles,
    layout: |_, geometry, _, _| geometry.gathered_layout(),
    work_copies: 6,
    memory: Memory::Nothing,
    solve,
};

static PROJECTIVE: Kernel = Kernel {
    name: "Projective",
    sources: &[COMMON, shaders!["constraints/links", "schedule/untiled", "schedule/projective"], EACH],
    features: Features::OF_LINKS,
    workgroup: Workgroup::Chunk,
};

/// An iteration is the local step, the sweeps of the global one, and a pass that applies them.
fn solve(out: &mut Dispatcher, substeps: Range<u32>) {
    let passes = vec![out.extent.particles; out.extent.sweeps as usize + 2];
    dispatch_substeps(out, substeps, &PROJECTIVE, &passes);
}
