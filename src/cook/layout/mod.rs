//! Orders constraints so that many can be solved at once, and packs them for each schedule.

mod colour;
mod packing;
mod tiles;

pub(crate) use colour::colour;
pub(crate) use packing::{Layout, Order, Packing};
pub(crate) use tiles::{MAX_RESIDENT, TILE_CAPACITY};
