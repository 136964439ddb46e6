//! What sheets, solids, ropes and their regions are made of.

mod fabric;
mod region;
mod rope;
mod solid;

pub use fabric::Fabric;
pub(crate) use region::{MAX_REGIONS, Mix};
pub use region::{Region, RegionParams};
pub use rope::Rope;
pub use solid::{Fiber, Solid, Stretch};
