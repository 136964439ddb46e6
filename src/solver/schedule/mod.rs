//! Decides how a step is cut into dispatches.

mod batch;
mod plan;
mod substeps;

pub(crate) use batch::{Batch, Extent, Phase};
pub use plan::Schedule;
pub(crate) use plan::{Planned, Route, Tuning};
pub(crate) use substeps::Load;
