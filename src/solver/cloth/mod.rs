//! A cloth as the host keeps it, and its part in each step.

mod attachments;
mod bodies;
mod edit;
mod fill_record;
mod inference;
mod motion;
mod setup;

pub(crate) use attachments::{Threads, pack_attachments};
pub(crate) use fill_record::MIN_STEP;
pub(crate) use motion::Motion;
pub(crate) use setup::{Cloth, Fade, Seat, Setup, Surroundings};
