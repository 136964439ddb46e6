//! Colliders, and contact between cloths.

mod broad_phase;
mod collider_set;
mod deform;
mod edit;
mod forces;
mod group;
mod inter_collision;
mod load;
mod meshes;
mod overlaps;
mod packing;
mod rounds;
mod strikes;
mod world;

pub(crate) use broad_phase::{
    CANDIDATES, EXPOSED_POINTS, EXPOSED_TRIANGLES, LOCAL_COLLIDERS, PLANES, TRIANGLE_PUSHES, search_meshes,
    survey_shapes,
};
pub(crate) use collider_set::ColliderSet;
pub(crate) use deform::MESH_KERNELS;
pub use forces::ColliderForce;
pub(crate) use forces::FORCE_SUMS;
pub(crate) use group::{GROUP, Membership, dispatch_group, pack_group};
pub(crate) use inter_collision::{FIRST_LIST_SIZE, pack_partners};
pub(crate) use load::BURDENS;
pub(crate) use meshes::Meshes;
pub(crate) use overlaps::measure_overlaps;
pub(crate) use packing::{MESH, SHAPE_KINDS};
pub(crate) use rounds::{
    CONTACT_SUMS, HASH, ROUND, ROUNDS, RoundStage, dispatch_round_stage, frequency_in_rounds, open_rounds, rounds_in,
};
pub(crate) use world::{MISSED_COLLIDERS, WorldOnGpu};
