//! Every region. Those of a store lie one after another in this order, and a snapshot has those of state so too.

use super::cloth::{
    ANIMATED_POSE, FORCES, HELD_PLACES, INFERENCE, JOINTS, PIN_PATHS, POSITIONS, SKINNED, SLICE_SUMS, STATUS, SUPPORTS,
    VELOCITIES,
};
use super::collision::{
    BURDENS, CANDIDATES, CONTACT_SUMS, EXPOSED_POINTS, EXPOSED_TRIANGLES, FORCE_SUMS, GROUP, HASH, LOCAL_COLLIDERS,
    MISSED_COLLIDERS, PLANES, ROUNDS, TRIANGLE_PUSHES,
};
use super::output::{FRAMES, OUTPUT};
use super::records::REGION_COUNT;
use super::region::Region;
use super::schedule::{MULTIPLIERS, PUSHES, WORK};

pub(super) static REGIONS: [&Region; REGION_COUNT] = [
    &OUTPUT,
    &STATUS,
    &POSITIONS,
    &VELOCITIES,
    &JOINTS,
    &INFERENCE,
    &ANIMATED_POSE,
    &BURDENS,
    &HELD_PLACES,
    &SUPPORTS,
    &FORCES,
    &PIN_PATHS,
    &LOCAL_COLLIDERS,
    &WORK,
    &MULTIPLIERS,
    &FRAMES,
    &SKINNED,
    &SLICE_SUMS,
    &ROUNDS,
    &PUSHES,
    &TRIANGLE_PUSHES,
    &CANDIDATES,
    &PLANES,
    &EXPOSED_TRIANGLES,
    &EXPOSED_POINTS,
    &FORCE_SUMS,
    &CONTACT_SUMS,
    &HASH,
    &GROUP,
    &MISSED_COLLIDERS,
];
