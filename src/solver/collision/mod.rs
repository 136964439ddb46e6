//! Colliders, and contact between cloths.

mod collider_set;
mod edit;
mod forces;
mod inter_collision;
mod meshes;
mod packing;
mod rounds;
mod scratch;

pub(crate) use collider_set::ColliderSet;
pub use forces::ColliderForce;
pub(crate) use forces::FORCE_SUMS;
pub(crate) use inter_collision::{FIRST_LIST_SIZE, pack_partners};
#[cfg(test)]
pub(crate) use meshes::DEFORM;
pub(crate) use meshes::Meshes;
pub(crate) use packing::{MESH, SHAPE_KINDS};
pub(crate) use rounds::{
    CONTACT_SUMS, HASH, ROUND, ROUNDS, RoundStage, dispatch_round_stage, frequency_in_rounds, open_rounds, rounds_in,
};
pub(crate) use scratch::{LOCAL_COLLIDERS, MESH_CACHE};
