//! What a cloth asks of a page, and what it is given.

use super::records::ClothRecord;
use super::region::{Region, Store};
use super::schedule::Planned;
use crate::cook::Block;
use crate::gpu::Span;

/// In elements.
pub(crate) struct Needs<'a> {
    pub blocks: Vec<&'a Block>,
    /// For each [`Store`].
    pub lengths: [u32; Store::ALL.len()],
    /// An upper bound: inputs are packed anew in every step.
    pub inputs: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lease {
    pub blocks: Vec<u64>,
    /// For each [`Store`].
    pub spans: [Span; Store::ALL.len()],
    pub inputs: u32,
}

impl Lease {
    pub fn span(&self, store: Store) -> Span {
        self.spans[store as usize].clone()
    }
}

/// A cloth's place on the GPU.
pub(crate) struct Allocation {
    pub page: usize,
    pub planned: Planned,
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
