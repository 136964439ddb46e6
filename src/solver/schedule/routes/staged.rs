//! The substep of every route but the resident one: working values lie in scratch, and each stage is a dispatch.

use std::ops::Range;

use crate::solver::kernels::{COMMON, CONTACT, EACH, Features, Kernel, PARTICLES, Workgroup, shaders};
use crate::solver::records::{BEGINS, ENDS, RECALL, RECALL_PERIOD};
use crate::solver::schedule::dispatch::Dispatcher;

static ADVANCE: Kernel = Kernel {
    name: "Advance",
    sources: &[COMMON, CONTACT, PARTICLES, shaders!["schedule/untiled", "schedule/advance"], EACH],
    features: Features::OF_PARTICLES,
    workgroup: Workgroup::CollidingChunk,
};

static TRIANGLES: Kernel = Kernel {
    name: "Triangles",
    sources: &[COMMON, CONTACT, shaders!["schedule/untiled", "collision/triangles", "schedule/triangles"], EACH],
    features: Features::OF_TRIANGLES,
    workgroup: Workgroup::CollidingChunk,
};

static GATHER: Kernel = Kernel {
    name: "Gather",
    sources: &[COMMON, shaders!["schedule/untiled", "collision/cloth/hash", "cloth/gather", "cloth/gather_each"], EACH],
    features: Features::OF_GATHERING,
    workgroup: Workgroup::Chunk,
};

/// `passes` has the items in each of the passes that `constraints` makes in an iteration.
pub(super) fn dispatch_substeps(
    out: &mut Dispatcher,
    substeps: Range<u32>,
    constraints: &'static Kernel,
    passes: &[u32],
) {
    let extent = out.extent;
    // The first two passes only build the hash.
    let gathers = match out.has(Features::OF_GATHERING) {
        true if out.has(Features::HASHED) => 0..4,
        true => 2..4,
        false => 0..0,
    };
    for substep in substeps.clone() {
        out.call(
            &ADVANCE,
            extent.particles,
            [substep, if substep == substeps.start { BEGINS } else { ENDS | BEGINS }, 0],
        );
        if out.has(Features::CARRIED) && (out.round + substep == 0 || (substep + 1) % RECALL_PERIOD == 0) {
            passes.iter().zip(0..).for_each(|(&items, pass)| out.call(constraints, items, [substep, pass, RECALL]));
        }
        gathers.clone().for_each(|pass| out.call(&GATHER, extent.particles, [substep, pass, 0]));
        for iteration in 0..extent.iterations {
            passes.iter().zip(0..).for_each(|(&items, pass)| out.call(constraints, items, [substep, pass, iteration]));
        }
        if out.has(Features::TRIANGLES) {
            out.call(&TRIANGLES, extent.particles, [substep, 0, 0]);
        }
    }
    out.call(&ADVANCE, extent.particles, [substeps.end, ENDS, 0]);
}
