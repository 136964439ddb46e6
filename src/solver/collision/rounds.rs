//! The kernels and memory of contact between cloths. A step of such cloths is cut into rounds, between which they all meet.

use crate::solver::kernels::{COMMON, EACH, Features, Kernel, Workgroup, shaders};
use crate::solver::records::SUM_SIZE;
use crate::solver::region::{Region, Store};
use crate::solver::schedule::Dispatcher;

/// Rounds of contact a second.
const ROUND_RATE: f32 = 600.0;

static REFIT: Kernel = Kernel {
    name: "Refit",
    sources: &[COMMON, shaders!["collision/cloth/pairs", "collision/cloth/refit"]],
    features: Features::MAPPED,
    workgroup: Workgroup::Cloth,
};

static DETECT: Kernel = Kernel {
    name: "Detect",
    sources: &[COMMON, shaders!["collision/cloth/pairs", "collision/cloth/detect"], EACH],
    features: Features::SURFACES,
    workgroup: Workgroup::Items,
};

static SEPARATE: Kernel = Kernel {
    name: "Separate",
    sources: &[COMMON, shaders!["collision/cloth/pairs", "collision/cloth/separate"], EACH],
    features: Features::SURFACES,
    workgroup: Workgroup::Items,
};

static COMMIT: Kernel = Kernel {
    name: "Commit",
    sources: &[COMMON, shaders!["collision/cloth/pairs", "collision/cloth/commit"], EACH],
    features: Features::empty(),
    workgroup: Workgroup::Chunk,
};

/// As `shaders/collision/cloth/pairs.wgsl` lays it out.
pub(crate) static ROUNDS: Region = Region {
    name: "rounds",
    store: Store::Scratch,
    length: |cloth| {
        let (setup, particles) = (cloth.setup, cloth.particles());
        let Some(tree) = setup.tree() else { return 0 };
        let lists = particles + if setup.meets_surfaces() { tree.edge_count } else { 0 };
        lists.saturating_mul(setup.list_size).min(1 << 30) + 2 + 3 * particles + 4 * tree.leaf_count
    },
};

/// The count of full lists, and then each particle's sums in a round.
pub(crate) static CONTACT_SUMS: Region = Region {
    name: "contact_sums",
    store: Store::Counters,
    length: |cloth| {
        if cloth.setup.meets_cloth() { 1 + SUM_SIZE * cloth.particles() } else { cloth.setup.bucket_count().min(1) }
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
    Push,
    AddPushes,
    /// Against crossing.
    Guard,
    End,
}

/// What follows substeps and attachments in a round.
pub(crate) const ROUND: [RoundStage; 8] = {
    use RoundStage::*;
    [Refit, Detect, Push, AddPushes, Push, AddPushes, Guard, End]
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

pub(crate) fn dispatch_round_stage(out: &mut Dispatcher, stage: RoundStage) {
    let (lists, particles) = (out.extent.lists, out.extent.particles);
    let (kernel, items, pass) = match stage {
        _ if !out.has(Features::ROUNDS) => return,
        RoundStage::Refit => (&REFIT, 1, 0),
        RoundStage::Detect => (&DETECT, lists, 0),
        RoundStage::Push => (&SEPARATE, lists, 0),
        RoundStage::AddPushes => (&COMMIT, particles, 1),
        RoundStage::Guard if !out.has(Features::SURFACES) => return,
        RoundStage::Guard => (&SEPARATE, lists, 1),
        RoundStage::End => (&COMMIT, particles, 2),
    };
    out.call(kernel, items, [0, pass, 0]);
}
