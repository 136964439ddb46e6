//! Colliders, and contact between cloths.

mod collider_set;
mod edit;
mod forces;
mod inter_collision;
mod meshes;

pub(crate) use collider_set::ColliderSet;
pub use forces::ColliderForce;
pub(crate) use inter_collision::{FIRST_LIST_SIZE, pack_partners, rounds_in};
pub(crate) use meshes::Meshes;
#[cfg(test)]
pub(crate) use meshes::SOURCE;
