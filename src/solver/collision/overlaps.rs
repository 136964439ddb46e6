//! Finds the overlaps that a cloth starts with, so that undoing them does not throw it.

use crate::solver::kernels::{COMMON, CONTACT, Features, Kernel, Workgroup, features, shaders};
use crate::solver::schedule::Dispatcher;

static MEASURE_OVERLAP: Kernel = Kernel {
    name: "MeasureOverlap",
    sources: &[COMMON, CONTACT, shaders!["collision/survey", "collision/measure_overlap"]],
    features: features![SHAPES, NON_CAPSULE, MESHES, CANDIDATES, TRIANGLES, VIRTUAL, TUBES],
    workgroup: Workgroup::Fixed(256),
};

/// In such a step, the same dispatch lists the exposed triangles. Prepare measures a small cloth that has no searches.
pub(super) fn measures_overlaps(out: &Dispatcher) -> bool {
    out.extent.may_overlap
        && out.has(Features::COLLIDERS)
        && out.has(features![CANDIDATES, MESHES, SLICED])
        && !out.has(Features::JOINTED)
}

/// Between the step's first searches and its first substep.
pub(crate) fn measure_overlaps(out: &mut Dispatcher) {
    if measures_overlaps(out) {
        out.call(&MEASURE_OVERLAP, 1, [0, 1, 0]);
    }
}
