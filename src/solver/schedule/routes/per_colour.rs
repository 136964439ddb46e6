//! The textbook baseline: a dispatch for each colour of each substep.

use super::staged::dispatch_substeps;
use super::{Memory, RouteSpec};
use crate::cook::{Kind, Packing};
use crate::solver::kernels::{COMMON, CONSTRAINTS, EACH, EVERY_KIND, Features, Kernel, Workgroup, shaders};

pub(super) static ROUTE: RouteSpec = RouteSpec {
    packing: Packing::Colours,
    layout: Kind::layout,
    work_copies: 1,
    memory: Memory::Forces,
    solve: |out, substeps| dispatch_substeps(out, substeps, &LINK_COLOUR, &out.extent.link_passes),
};

static LINK_COLOUR: Kernel = Kernel {
    name: "LinkColour",
    sources: &[COMMON, CONSTRAINTS, EVERY_KIND, shaders!["schedule/untiled", "schedule/per_colour"], EACH],
    features: Features::OF_CONSTRAINTS,
    workgroup: Workgroup::Chunk,
};
