//! Every region. Those of a store lie one after another in this order, and a snapshot has those of state so too.

use super::cloth::{
    ANIMATED_POSE, FORCES, INFERENCE, JOINTS, PIN_PATHS, POSITIONS, SKINNED, STATUS, SUPPORTS, VELOCITIES,
};
use super::collision::{CONTACT_SUMS, FORCE_SUMS, HASH, LOCAL_COLLIDERS, MESH_CACHE, ROUNDS};
use super::output::{FRAMES, OUTPUT};
use super::records::REGION_COUNT;
use super::region::Region;
use super::schedule::{MULTIPLIERS, PUSHES, TRIANGLE_PUSHES, WORK};

pub(super) static REGIONS: [&Region; REGION_COUNT] = [
    &OUTPUT,
    &STATUS,
    &POSITIONS,
    &VELOCITIES,
    &JOINTS,
    &INFERENCE,
    &ANIMATED_POSE,
    &SUPPORTS,
    &FORCES,
    &PIN_PATHS,
    &LOCAL_COLLIDERS,
    &WORK,
    &MULTIPLIERS,
    &FRAMES,
    &SKINNED,
    &ROUNDS,
    &PUSHES,
    &TRIANGLE_PUSHES,
    &MESH_CACHE,
    &FORCE_SUMS,
    &CONTACT_SUMS,
    &HASH,
];
