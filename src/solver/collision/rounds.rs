//! The kernels and memory of contact between cloths. A step of such cloths is cut into rounds, between which they all meet.

use crate::cook::CLUSTER_SIZE;
use crate::solver::kernels::{COMMON, EACH, Features, Kernel, Workgroup, features, shaders};
use crate::solver::records::{ROUND_TOTALS_SIZE, SUM_SIZE};
use crate::solver::region::{Region, Store};
use crate::solver::schedule::Dispatcher;

/// Rounds of contact a second.
const ROUND_RATE: f32 = 600.0;

const PAIRS: &[&str] = shaders!["collision/cloth/tree", "collision/cloth/pairs"];

static REFIT: Kernel = Kernel {
    name: "Refit",
    sources: &[COMMON, PAIRS, shaders!["collision/cloth/refit"]],
    features: features![MAPPED, BEARS],
    workgroup: Workgroup::Branch,
};

static DETECT: Kernel = Kernel {
    name: "Detect",
    sources: &[
        COMMON,
        PAIRS,
        shaders!["collision/cloth/clusters", "collision/cloth/broad_phase", "collision/cloth/detect"],
    ],
    features: features![SURFACES, MIXED, TUBES],
    workgroup: Workgroup::Clusters,
};

static SEPARATE: Kernel = Kernel {
    name: "Separate",
    sources: &[COMMON, PAIRS, shaders!["collision/cloth/clusters", "collision/cloth/separate"]],
    features: features![SURFACES, BEARS, MIXED, TUBES],
    workgroup: Workgroup::Clusters,
};

static COMMIT: Kernel = Kernel {
    name: "Commit",
    sources: &[COMMON, PAIRS, shaders!["collision/cloth/stalls", "collision/cloth/commit"], EACH],
    features: Features::BEARS,
    workgroup: Workgroup::Chunk,
};

/// As `shaders/collision/cloth/tree.wgsl` lays it out.
pub(crate) static ROUNDS: Region = Region {
    name: "rounds",
    store: Store::Scratch,
    length: |cloth| {
        let (setup, particles) = (cloth.setup, cloth.particles());
        let Some(tree) = setup.tree() else { return 0 };
        let lists = if setup.meets_surfaces() { tree.item_count } else { particles };
        let clusters = tree.triangle_count.div_ceil(CLUSTER_SIZE as u32);
        lists.saturating_mul(setup.list_room()).min(1 << 30) + 1 + 3 * particles + 4 * tree.leaf_count + clusters
    },
};

/// The count of full lists and the other totals, and then each particle's sums in a round.
pub(crate) static CONTACT_SUMS: Region = Region {
    name: "contact_sums",
    store: Store::Counters,
    length: |cloth| match cloth.setup.meets_cloth() {
        true => ROUND_TOTALS_SIZE + SUM_SIZE * cloth.particles(),
        false => cloth.setup.bucket_count().min(1),
    },
};

/// Through which a cloth's own particles meet; `shaders/collision/cloth/hash.wgsl` lays it out.
pub(crate) static HASH: Region = Region {
    name: "hash",
    store: Store::Counters,
    length: |cloth| 2 * cloth.setup.bucket_count() + cloth.per_particle_if(Features::HASHED, 1),
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RoundStage {
    Refit,
    Detect,
    /// These have the number of their pass.
    Push(u32),
    AddPushes(u32),
    /// Against crossing.
    Guard,
    End,
    /// Of the moves that were cut short. What was in their way may have gone ahead.
    GuardRest,
    CatchUp,
}

/// What follows substeps and attachments in a round.
pub(crate) const ROUND: [RoundStage; 10] = {
    use RoundStage::*;
    [Refit, Detect, Push(0), AddPushes(0), Push(1), AddPushes(1), Guard, End, GuardRest, CatchUp]
};

/// Every cloth takes the same rounds, whatever its frequency, so none depends on another for them.
pub(crate) fn rounds_in(seconds: f32) -> u32 {
    (seconds * ROUND_RATE * 0.9999).ceil() as u32
}

/// Each round has a whole number of substeps.
pub(crate) fn frequency_in_rounds(frequency: f32) -> f32 {
    (frequency / ROUND_RATE).ceil() * ROUND_RATE
}

pub(crate) fn open_rounds(out: &mut Dispatcher) {
    if out.has(Features::ROUNDS) {
        out.call(&COMMIT, out.extent.particles, [0; 3]);
    }
}

/// Other cloth can drive layers, and so can a collider that is not a plane. A cloth with neither saves dispatches by
/// catching up only in the second half of a step, towards the pose that is drawn.
fn catches_up(out: &Dispatcher) -> bool {
    out.has(features![TIED, TRIANGLES, MESHES]) || out.round >= out.extent.rounds / 2
}

pub(crate) fn dispatch_round_stage(out: &mut Dispatcher, stage: RoundStage) {
    let (clusters, particles) = (out.extent.clusters, out.extent.particles);
    let (kernel, items, pass) = match stage {
        _ if !out.has(Features::ROUNDS) => return,
        RoundStage::Refit => (&REFIT, clusters, 0),
        RoundStage::Detect => (&DETECT, clusters, 0),
        RoundStage::Push(number) => return out.call(&SEPARATE, clusters, [0, 0, number]),
        RoundStage::AddPushes(number) => return out.call(&COMMIT, particles, [0, 1, number]),
        RoundStage::Guard | RoundStage::GuardRest | RoundStage::CatchUp if !out.has(Features::SURFACES) => return,
        RoundStage::Guard => (&SEPARATE, clusters, 1),
        RoundStage::End => (&COMMIT, particles, 2),
        RoundStage::GuardRest | RoundStage::CatchUp if !catches_up(out) => return,
        RoundStage::GuardRest => (&SEPARATE, clusters, 2),
        RoundStage::CatchUp => (&COMMIT, particles, 3),
    };
    out.call(kernel, items, [0, pass, 0]);
}
