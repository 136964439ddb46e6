//! A cloth as the host keeps it, and its part in each step.

mod attachments;
mod bodies;
mod carried;
mod edit;
mod fill_record;
mod footprint;
mod inference;
mod islands;
mod joints;
mod leap;
mod motion;
mod pin_sets;
mod prepare;
mod setup;
mod state;

pub(crate) use attachments::{AttachmentLinks, dispatch_attachments, pack_attachments};
pub(crate) use carried::{CarriedOrder, FORCES, SUPPORTS, carries};
pub(crate) use fill_record::MIN_STEP;
pub(crate) use footprint::Footprint;
pub(crate) use inference::{INFERENCE, dispatch_inference};
pub(crate) use islands::{dispatch_islands, islands_of, pack_islands, partner_ties};
pub(crate) use joints::{Follower, JOINTS, can_lead};
pub(crate) use motion::Motion;
#[cfg(feature = "scene")]
pub(crate) use pin_sets::Grips;
pub(crate) use pin_sets::{HELD_PLACES, SavedSets};
pub(crate) use prepare::{
    ANIMATED_POSE, PIN_PATHS, POSITIONS, SKINNED, SLICE_SUMS, STATUS, VELOCITIES, dispatch_prepare,
};
pub(crate) use setup::{Fade, Setup, Surroundings};
pub(crate) use state::Cloth;
