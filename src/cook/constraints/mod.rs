//! The constraints that hold particles together.

mod constraint;
mod element;
mod link;
mod woven;

pub(crate) use constraint::Element;
pub(crate) use element::Cell;
pub(crate) use link::{Link, find_links};
pub(crate) use woven::{membrane, weave};
