//! The constraints that hold particles together, and the list of their kinds.

mod bones;
mod choice;
mod constraint;
mod contraction;
mod element;
mod kind;
mod limits;
mod link;
mod links;
mod membrane;
mod ropes;
mod tetrahedra;
mod woven;

pub(crate) use choice::choose_model;
pub(crate) use constraint::{Constraint, Numbered};
pub(crate) use element::Element;
pub(crate) use kind::{Form, Kind, LIMP, MATERIAL_NUMBERS, Material, Specimen};
pub(crate) use limits::{COMPLIANCE_FLOOR, Limits, MOST_PULL, Mobilities, STRETCH_FLOOR, Weight};
pub(crate) use link::{Family, Link, find_links};
pub(crate) use links::LINKS;
pub(crate) use ropes::rope_elements;
pub(crate) use tetrahedra::with_second_fibers;
#[cfg(feature = "train")]
pub(crate) use woven::weave;
pub(crate) use woven::{is_lattice, yarn_bias};

use super::geometry::Geometry;
use crate::desc::ClothParams;

pub(crate) const KINDS: &[Kind] =
    &[LINKS, woven::WOVEN, membrane::MEMBRANE, bones::BONE_CHAINS, tetrahedra::TETRAHEDRA, ropes::ROPES];

/// The place in [`KINDS`] of the one that holds this body together.
pub(crate) fn kind_of(geometry: &Geometry, params: &ClothParams) -> usize {
    let model = choose_model(geometry, params);
    KINDS.iter().position(|kind| (kind.serves)(&geometry.body, model)).expect("every body and model has its kind")
}
