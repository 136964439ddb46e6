//! The kernel that opens a step, and the memory for a cloth's particles and pose.

use crate::solver::kernels::{COMMON, EACH, Features, Kernel, Workgroup, features, shaders};
use crate::solver::records::{SLICE, SLICE_SUMS_SIZE, STATUS_SIZE};
use crate::solver::region::{Demand, Region, Store};
use crate::solver::schedule::Dispatcher;

static PREPARE: Kernel = Kernel {
    name: "Prepare",
    sources: &[
        COMMON,
        shaders![
            "cloth/morph",
            "cloth/pose",
            "collision/shapes",
            "collision/candidates",
            "collision/forces",
            "collision/colliders",
            "collision/world",
            "collision/easing",
            "cloth/prepare/sums",
            "cloth/prepare/slices",
            "cloth/prepare/damping",
            "cloth/prepare/flight",
            "cloth/prepare/carry_over",
            "cloth/prepare/leap",
            "cloth/prepare/pin_sets",
            "cloth/prepare/step"
        ],
    ],
    features: features![
        COLLIDERS,
        NON_CAPSULE,
        MESHES,
        CANDIDATES,
        JOINTED,
        TRIANGLES,
        FORCES,
        ANIMATED,
        SKINNED,
        MORPHED,
        PRESKINNED,
        NEURAL,
        LIMITED_NEURAL,
        CARRIED,
        FLIES,
        SLICED,
        TIED,
        GROUPED,
        ROUNDS,
        BEARS,
        PIN_SETS,
        TUBES,
        JOINT_BUFFER,
        WORLD
    ],
    workgroup: Workgroup::Cloth,
};

static DAMP: Kernel = Kernel {
    name: "Damp",
    sources: &[COMMON, shaders!["cloth/prepare/damping", "cloth/prepare/damp_each"], EACH],
    features: Features::empty(),
    workgroup: Workgroup::Chunk,
};

pub(crate) static STATUS: Region = Region { name: "status", store: Store::State, length: |_| STATUS_SIZE };

pub(crate) static POSITIONS: Region =
    Region { name: "positions", store: Store::State, length: |cloth| cloth.particles() };

pub(crate) static VELOCITIES: Region =
    Region { name: "velocities", store: Store::State, length: |cloth| cloth.particles() };

/// Each particle's skinned position and normal, at the start of the step and at its end.
pub(crate) static ANIMATED_POSE: Region = Region {
    name: "animated_pose",
    store: Store::AnimatedPose,
    length: |cloth| cloth.per_particle_if(Features::ANIMATED, 2),
};

/// Where each pin starts and ends.
pub(crate) static PIN_PATHS: Region =
    Region { name: "pin_paths", store: Store::Scratch, length: |cloth| 2 * cloth.setup.shape.anchors.slot_count };

/// A copy of the caller's skinned vertices.
pub(crate) static SKINNED: Region = Region {
    name: "skinned",
    store: Store::Scratch,
    length: |Demand { setup, .. }| setup.skin.copied_bytes(setup.shape.geometry.input_count).div_ceil(16) as u32,
};

/// What each slice of a large cloth has found.
pub(crate) static SLICE_SUMS: Region = Region {
    name: "slice_sums",
    store: Store::Scratch,
    length: |cloth| SLICE_SUMS_SIZE * cloth.per_particle_if(Features::SLICED, 1).div_ceil(SLICE),
};

pub(crate) fn dispatch_prepare(out: &mut Dispatcher) {
    if out.has(Features::SLICED) {
        out.call(&PREPARE, out.extent.particles.div_ceil(SLICE) - 1, [0, 1, 0]);
    }
    out.call(&PREPARE, 1, [0; 3]);
    if out.features.contains(features![SLICED, FLIES]) {
        out.call(&DAMP, out.extent.particles, [0; 3]);
    }
}
