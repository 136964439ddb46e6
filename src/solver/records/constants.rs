//! Numbers that both sides use.

use glam::Vec4;

use super::colliders::{ColliderRecord, ForceSum};
use super::material::MixRecord;
use super::status::StatusRecord;

/// Declares constants, and `$list` with the name and WGSL value of each.
macro_rules! shared_constants {
    ($list:ident; $($(#[$meta:meta])* $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$meta])* pub(crate) const $name: $type = $value;)*

        pub(crate) fn $list() -> Vec<(&'static str, String)> {
            vec![$((stringify!($name), format!("{}({:?})", stringify!($type), $name)),)*]
        }
    };
}

/// Seconds after which the noise repeats.
pub(crate) const NOISE_PERIOD: f32 = 1024.0;

/// The inputs, state and scratch buffers are arrays of 16-byte elements.
const fn elements<T>() -> u32 {
    (size_of::<T>() / size_of::<Vec4>()) as u32
}

shared_constants! {
    wgsl_constants;
    /// Numbers below this can be passed to a dispatch.
    NUMBER_COUNT: u32 = 8192;
    /// Seconds under the sleep speed before a cloth sleeps.
    SLEEP_DELAY: f32 = 0.5;
    /// The noise takes two values a second.
    NOISE_CELLS: u32 = 2 * NOISE_PERIOD as u32;
    /// Of VRM's rule, Hz.
    TICK_RATE: f32 = 60.0;
    MAX_COLLIDERS: u32 = 256;
    /// Added to an element of `meshes`, where one of `inputs` would otherwise be meant.
    STORED: u32 = 1 << 31;
    /// In a leaf of the world's tree: the most colliders, and the elements of each and of the whole.
    WORLD_LEAF_COLLIDERS: u32 = 32;
    WORLD_ENTRY_SIZE: u32 = 2 + COLLIDER_SIZE;
    WORLD_LEAF_SIZE: u32 = 2 + WORLD_LEAF_COLLIDERS * WORLD_ENTRY_SIZE;
    /// Elements of `inputs` after a cloth's own colliders: a bit for each that it ignores, and its way into that tree.
    COLLIDER_NOTES_SIZE: u32 = MAX_COLLIDERS / 128 + 2;
    /// Items of a job that one workgroup takes.
    JOB_CHUNK: u32 = 1024;
    /// In place of an offset or an address that a job does without.
    ABSENT: u32 = u32::MAX;
    /// m/s. An impulse that would make a particle faster than this spreads the rest over its cloth.
    MOST_KICK_SPEED: f32 = 20.0;
    /// In place of an iteration's number: the pass that recalls carried forces.
    RECALL: u32 = NUMBER_COUNT - 1;
    /// Substeps from one such pass to the next.
    RECALL_PERIOD: u32 = 32;
    /// Bits in place of a pass's number: particles end a substep, and begin the next.
    ENDS: u32 = 1;
    BEGINS: u32 = 2;

    /// Bits of a status's `condition`: the last step ended in a number that is not finite; the next that takes any
    /// time has to look for overlaps; and the vertices were pushed out of colliders.
    BROKEN: u32 = 1;
    UNMEASURED: u32 = 2;
    KEPT_OUTSIDE: u32 = 4;

    /// Elements of `state`.
    STATUS_SIZE: u32 = elements::<StatusRecord>();
    /// Elements of `inputs`.
    COLLIDER_SIZE: u32 = elements::<ColliderRecord>();
    WIND_SIZE: u32 = 4;
    MIX_SIZE: u32 = elements::<MixRecord>();
    PIN_SET_SIZE: u32 = 5;
    /// Elements of `scratch` in a collider that has been brought into a cloth's space.
    LOCAL_COLLIDER_SIZE: u32 = 8;
    /// The most colliders and pins that a workgroup copies to its own memory.
    CACHED_COLLIDERS: u32 = 32;
    CACHED_PINS: u32 = 128;
    /// Elements of `scratch` in a plane that stands for a mesh, and how many each particle and triangle has room for.
    PLANE_SIZE: u32 = 2;
    PARTICLE_PLANES: u32 = 2;
    TRIANGLE_PLANES: u32 = 2;
    /// A particle's planes follow an element that sums them up.
    PARTICLE_PLANES_SIZE: u32 = 1 + PARTICLE_PLANES * PLANE_SIZE;
    /// Words of `counters` for a cloth whose triangles meet colliders, and then for each of its particles.
    EXPOSURE_SIZE: u32 = 3;
    PUSH_SIZE: u32 = 8;
    /// Words of `counters` for each particle in a round of contact, and for each collider that reports its force.
    SUM_SIZE: u32 = 7;
    FORCE_SUM_SIZE: u32 = (size_of::<ForceSum>() / 4) as u32;
    /// And for the whole cloth in those rounds.
    ROUND_TOTALS_SIZE: u32 = 9;
    /// Words of `counters` for a member of the collision group: its label, its island's calm, its reach, whether any other
    /// is near, and from there a bit for each that is.
    GROUP_LABEL: u32 = 0;
    GROUP_CALM: u32 = 1;
    GROUP_REACH: u32 = 2;
    GROUP_HAS_COMPANY: u32 = 3;
    GROUP_MASK: u32 = 4;
    /// Clusters whose boxes one workgroup fits.
    BRANCH_CLUSTERS: u32 = 128;
    /// Particles that one workgroup prepares, in a cloth that is too large for one; and the elements of `scratch` in
    /// which it sums them up.
    SLICE: u32 = 1024;
    SLICE_SUMS_SIZE: u32 = 7;

    /// What a collider's coordinates are relative to.
    IN_WORLD: u32 = 0;
    IN_FRAME: u32 = 1;
    ON_JOINTS: u32 = 2;

    /// What a collider mesh is posed from.
    FROM_REST: u32 = 0;
    FROM_JOINTS: u32 = 1;
    FROM_HOST: u32 = 2;
    FROM_POSITIONS: u32 = 3;
    FROM_FIRST_POSITIONS: u32 = 4;
}
