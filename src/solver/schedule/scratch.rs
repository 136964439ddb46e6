//! The memory that solving a substep takes.

use crate::solver::kernels::Features;
use crate::solver::region::{Demand, Region, Store};

/// Working values that are not in workgroup memory.
pub(crate) static WORK: Region = Region {
    name: "work",
    store: Store::Scratch,
    length: |cloth| cloth.planned.plan.route.spec().work_copies * cloth.particles(),
};

/// Up to four for a constraint, at the place that it has in its layout.
pub(crate) static MULTIPLIERS: Region = Region {
    name: "multipliers",
    store: Store::Scratch,
    length: |Demand { setup, planned, .. }| {
        let is_kept = setup.params.iterations > 1 && planned.plan.route.spec().keeps_multipliers;
        if is_kept { planned.links.block.end() } else { 0 }
    },
};

/// What each particle has gathered from pressure and from its neighbours.
pub(crate) static PUSHES: Region =
    Region { name: "pushes", store: Store::Scratch, length: |cloth| cloth.per_particle_if(Features::OF_GATHERING, 1) };
