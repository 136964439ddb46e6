//! The constraints that hold particles together.

mod bones;
mod constraint;
mod element;
mod kind;
mod kinds;
mod link;
mod links;
mod membrane;
mod tetrahedra;
mod woven;

pub(crate) use constraint::Constraint;
pub(crate) use element::Element;
pub(crate) use kind::{Form, Kind, LIMP, MATERIAL_NUMBERS, Material, Specimen};
pub(crate) use kinds::{KINDS, kind_of};
pub(crate) use link::{Link, find_links};
pub(crate) use links::LINKS;
#[cfg(feature = "train")]
pub(crate) use woven::weave;
