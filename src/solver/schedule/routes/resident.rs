//! A whole cloth in the memory of one workgroup, which runs all its substeps in one dispatch.

use std::ops::Range;

use super::{Memory, RouteSpec};
use crate::cook::{Kind, Packing};
use crate::solver::kernels::{
    COMMON, CONSTRAINTS, CONTACT, EVERY_KIND, Features, Kernel, PARTICLES, Workgroup, features, shaders,
};
use crate::solver::schedule::dispatch::Dispatcher;

pub(super) static ROUTE: RouteSpec = RouteSpec {
    packing: Packing::Tiles,
    layout: Kind::layout,
    // For each particle's carry, between the dispatches of a step.
    work_copies: 1,
    memory: Memory::Forces,
    solve,
};

static RESIDENT: Kernel = Kernel {
    name: "Resident",
    sources: &[
        COMMON,
        CONTACT,
        CONSTRAINTS,
        EVERY_KIND,
        PARTICLES,
        shaders!["collision/triangles", "collision/cloth/hash", "cloth/gather", "schedule/tile", "schedule/resident"],
    ],
    features: features![OF_CONSTRAINTS, OF_PARTICLES, OF_CACHES, RESIDENT],
    workgroup: Workgroup::Resident,
};

/// For the steps in which more of the world's colliders may be near a cloth than the first has room for. One kernel for
/// both would spill its registers.
static CROWDED: Kernel = Kernel {
    name: "ResidentCrowded",
    features: RESIDENT.features.difference(Features::CACHES_COLLIDERS),
    workgroup: Workgroup::Crowded,
    ..RESIDENT
};

/// Particles times substeps and iterations, in one dispatch. Windows resets a GPU that is stuck for 2 s, and this leaves
/// 60 ns for each.
const MOST_WORK: u64 = 1 << 25;

/// A long step is cut into bursts, which keep within the driver's limit on loops and its watchdog.
fn solve(out: &mut Dispatcher, substeps: Range<u32>) {
    let most = (MOST_WORK / out.extent.work.max(1)).max(1) as u32;
    let (is_crowded, end) = (out.extent.is_crowded, substeps.end);
    let kernel = if is_crowded { &CROWDED } else { &RESIDENT };
    let burst = out.extent.bursts.map_or(1, |bursts| bursts[usize::from(is_crowded)]).min(most);
    substeps.step_by(burst as usize).for_each(|first| out.call(kernel, 1, [first, burst.min(end - first), 0]));
}
