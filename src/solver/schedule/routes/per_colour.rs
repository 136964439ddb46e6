//! The textbook baseline: a dispatch for each colour of each substep.

use super::staged::dispatch_substeps;
use super::{Memory, RouteSpec};
use crate::cook::{Kind, Order, Packing};
use crate::solver::kernels::{COMMON, CONSTRAINTS, CONTACT, EACH, EVERY_KIND, Features, Kernel, Workgroup, shaders};

pub(super) static ROUTE: RouteSpec = RouteSpec {
    order: Order::Whole,
    packing: Packing::Colours,
    layout: Kind::layout,
    work_copies: 1,
    memory: Memory::Forces,
    solve: |out| dispatch_substeps(out, &LINK_COLOUR, &out.extent.link_passes, &TRIANGLE_COLOUR),
};

const SOURCES: &[&[&str]] =
    &[COMMON, CONTACT, CONSTRAINTS, EVERY_KIND, shaders!["schedule/untiled", "schedule/per_colour"], EACH];

static LINK_COLOUR: Kernel =
    Kernel { name: "LinkColour", sources: SOURCES, features: Features::OF_CONSTRAINTS, workgroup: Workgroup::Chunk };

static TRIANGLE_COLOUR: Kernel = Kernel {
    name: "TriangleColour",
    sources: SOURCES,
    features: Features::OF_TRIANGLES,
    workgroup: Workgroup::CollidingChunk,
};
