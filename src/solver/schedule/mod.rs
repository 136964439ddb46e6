//! Decides how a step is cut into dispatches.

mod batch;
mod caches;
mod dispatch;
mod plan;
mod routes;
mod scratch;
mod substeps;
mod turns;

pub(crate) use batch::{Batch, Phase, variants_of};
pub(crate) use caches::{SCALAR_BYTES, VECTOR_BYTES};
pub(crate) use dispatch::{Dispatcher, Extent, Launch};
pub use plan::Schedule;
pub(crate) use plan::{Plan, Planned, Tuning};
pub(crate) use scratch::{MULTIPLIERS, PUSHES, WORK};
pub(crate) use substeps::{Frequency, Load};
#[cfg(test)]
pub(crate) use {batch::kernels_of, routes::Route};
