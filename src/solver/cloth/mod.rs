//! A cloth as the host keeps it, and its part in each step.

mod attachments;
mod bodies;
mod edit;
mod fill_record;
mod inference;
mod motion;
mod setup;

pub(crate) use attachments::{AttachmentLinks, pack_attachments};
pub(crate) use fill_record::MIN_STEP;
pub(crate) use motion::Motion;
pub(crate) use setup::{Allocation, Cloth, Fade, Setup, Surroundings};
