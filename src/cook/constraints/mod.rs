//! The constraints that hold particles together.

mod constraint;
mod element;
mod link;
mod woven;

pub(crate) use constraint::Constraint;
pub(crate) use element::Element;
pub(crate) use link::{Link, find_links};
pub(crate) use woven::{membrane, weave};
