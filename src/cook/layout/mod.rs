//! Orders constraints so that many can be solved at once, and packs them for each schedule.

mod cache;
mod colour;
mod packing;
mod tiles;

pub(crate) use cache::Layouts;
pub(crate) use colour::colour;
pub(crate) use packing::{COUNT_MASK, Layout, Order, Packing};
pub(crate) use tiles::{MAX_RESIDENT, TILE_CAPACITY, tile_size};
