//! The memory that solving a substep takes.

use super::routes::Memory;
use crate::solver::cloth::carries;
use crate::solver::kernels::Features;
use crate::solver::region::{Demand, Region, Store};

/// Working values that are not in workgroup memory.
pub(crate) static WORK: Region = Region {
    name: "work",
    store: Store::Scratch,
    length: |cloth| {
        let plan = &cloth.planned.plan;
        let is_unused = plan.features.contains(Features::RESIDENT) && !carries(cloth);
        if is_unused { 0 } else { plan.route.spec().work_copies * cloth.particles() }
    },
};

/// Of constraints that carry no force, at the place that each has in its layout.
pub(crate) static MULTIPLIERS: Region = Region {
    name: "multipliers",
    store: Store::Scratch,
    length: |Demand { setup, planned, .. }| {
        let (is_carried, memory) =
            (planned.plan.features.contains(Features::CARRIED), planned.plan.route.spec().memory);
        let is_kept = setup.params.iterations > 1 && !is_carried && memory != Memory::Nothing;
        if is_kept { planned.links.block.end() } else { 0 }
    },
};

/// What each particle has gathered from pressure and from its neighbours.
pub(crate) static PUSHES: Region =
    Region { name: "pushes", store: Store::Scratch, length: |cloth| cloth.per_particle_if(Features::OF_GATHERING, 1) };
