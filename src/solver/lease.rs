//! What a cloth asks of a page, and what it is given.

use std::sync::OnceLock;

use super::cloth::Surroundings;
use super::detail::{Costs, Posing};
use super::kernels::Features;
use super::records::ClothRecord;
use super::region::{Region, Store};
use super::schedule::Planned;
use crate::cook::Block;
use crate::desc::Key;
use crate::gpu::Span;

/// In elements.
pub(crate) struct Needs<'a> {
    pub blocks: Vec<&'a Block>,
    /// For each [`Store`].
    pub lengths: [u32; Store::ALL.len()],
    /// An upper bound: inputs are packed anew in every step.
    pub inputs: u32,
    /// Its skeleton, and the inputs that it shares with the others that wear that.
    pub worn: Option<(Key, u32)>,
    pub has_record: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lease {
    pub blocks: Vec<u64>,
    /// For each [`Store`].
    pub spans: [Span; Store::ALL.len()],
    pub inputs: u32,
    pub worn: Option<Key>,
    pub has_record: bool,
}

impl Lease {
    pub fn span(&self, store: Store) -> Span {
        self.spans[store as usize].clone()
    }
}

/// A cloth's place on the GPU.
#[repr(C)]
pub(crate) struct Allocation {
    /// For following its pose, if it may have to.
    pub posing: Option<Posing>,
    pub page: usize,
    pub planned: Planned,
    /// The features that it uses, and what is round it as its plan has that. A warmed plan may have more than it uses.
    pub needs: Features,
    pub around: Surroundings,
    /// At each level of detail, once a budget has asked.
    pub costs: OnceLock<Costs>,
    pub lease: Lease,
    pub regions: Vec<(&'static Region, Span)>,
    /// With the fields that no step changes filled in.
    pub record: ClothRecord,
}

impl Allocation {
    pub fn span(&self, region: &Region) -> Span {
        self.regions.iter().find(|(own, _)| std::ptr::eq(*own, region)).map_or(0..0, |(_, span)| span.clone())
    }
}
