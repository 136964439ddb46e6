//! What a kernel declares about itself. Each is a static beside the code that dispatches it.

use super::features::Features;
use crate::cook::KINDS;

pub(crate) struct Kernel {
    pub name: &'static str,
    /// Joined in this order, after the printed constants and records.
    pub sources: &'static [&'static [&'static str]],
    /// Those that change it. Leaving out the rest lets more cloths share a pipeline.
    pub features: Features,
    pub workgroup: Workgroup,
}

/// What one workgroup takes on, from which its size and the number of them follow.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Workgroup {
    /// A whole object, with this many threads.
    Fixed(u32),
    /// A whole cloth, with enough threads to go over its particles.
    Cloth,
    /// A whole cloth in workgroup memory.
    Resident,
    /// The same, among very many colliders.
    Crowded,
    /// A tile in workgroup memory.
    Tile,
    /// An item for each thread.
    Items,
    /// A few items, some of which take long.
    Sifted,
    /// A branch of a cloth's tree.
    Branch,
    /// Some of its clusters, with their particles and edges.
    Clusters,
    /// A chunk of items.
    Chunk,
    /// The same, with enough threads for their collisions.
    CollidingChunk,
}

/// What a kernel binds, which the first of its sources declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bindings {
    /// A page's pools, and the numbers: [`COMMON`].
    Page,
    /// [`MESH_JOBS`].
    Meshes,
    /// [`TRANSFER`].
    Transfer,
}

impl Kernel {
    pub fn bindings(&self) -> Bindings {
        match self.sources[0] {
            MESH_JOBS => Bindings::Meshes,
            TRANSFER => Bindings::Transfer,
            _ => Bindings::Page,
        }
    }
}

/// The text of these files under `shaders/`.
macro_rules! shaders {
    ($($name:literal),*) => { &[$(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))),*] };
}
pub(crate) use shaders;

/// What every kernel that works on a cloth starts with.
pub(crate) const COMMON: &[&str] = shaders![
    "shared/common",
    "shared/maths",
    "shared/halves",
    "collision/mesh/layout",
    "constraints/carried",
    "cloth/bone_particles",
    "cloth/regions"
];
/// What the kernels that pose collider meshes start with.
pub(crate) const MESH_JOBS: &[&str] =
    shaders!["shared/maths", "shared/halves", "collision/mesh/layout", "collision/mesh/jobs"];
/// And those that work between a buffer of the caller's and one of ours.
pub(crate) const TRANSFER: &[&str] = shaders!["shared/maths", "transfer/bindings"];
/// After [`COMMON`], for a kernel that works through a list of jobs in place of a batch.
pub(crate) const PAGE_JOBS: &[&str] = shaders!["shared/jobs"];
/// The entry point of a kernel that visits the items of each job.
pub(crate) const EACH_OF_JOB: &[&str] = shaders!["shared/each_of_job"];
/// The entry point of a kernel that only visits items.
pub(crate) const EACH: &[&str] = shaders!["shared/each"];
/// Of one that first picks out the few items that need it.
pub(crate) const SIFT: &[&str] = shaders!["shared/sift"];
/// What a point needs in order to meet colliders.
pub(crate) const CONTACT: &[&str] =
    shaders!["collision/shapes", "collision/candidates", "collision/forces", "collision/contact", "collision/easing"];
/// What a particle does alone in a substep.
pub(crate) const PARTICLES: &[&str] = shaders!["cloth/air", "collision/particles", "cloth/particles"];
/// What a layout can hold, with [`EVERY_KIND`].
pub(crate) const CONSTRAINTS: &[&str] =
    shaders!["constraints/elements", "constraints/stretch", "shared/rotation", "constraints/models"];
pub(crate) const EVERY_KIND: &[&str] = &{
    let (mut sources, mut kind) = ([""; KINDS.len()], 0);
    while kind < KINDS.len() {
        sources[kind] = KINDS[kind].source;
        kind += 1;
    }
    sources
};
