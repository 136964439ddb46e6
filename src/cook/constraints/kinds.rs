//! Every kind of constraint.

use super::kind::Kind;
use super::{bones, links, membrane, tetrahedra, woven};
use crate::cook::body::Body;
use crate::desc::ClothParams;

pub(crate) const KINDS: &[Kind] =
    &[links::LINKS, woven::WOVEN, membrane::MEMBRANE, bones::BONE_CHAINS, tetrahedra::TETRAHEDRA];

/// The place in [`KINDS`] of the one that holds this body together.
pub(crate) fn kind_of(body: &Body, params: &ClothParams) -> usize {
    KINDS.iter().position(|kind| (kind.serves)(body, params)).expect("every body and model has its kind")
}
