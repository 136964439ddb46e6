//! Handles, which go stale instead of reaching the next tenant of their slot.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// The same in two solvers that were given the same calls.
    pub slot: u32,
    /// Unique in the process, so that another solver's handle is stale too.
    pub generation: u64,
}

/// Names a cloth of one solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClothId(pub(crate) Key);

/// Names a collider of one solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColliderId(pub(crate) Key);

/// Names a skeleton of one solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SkeletonId(pub(crate) Key);

/// Names an attachment of one solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttachmentId(pub(crate) Key);

/// Names a collider mesh of one solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId {
    pub(crate) key: Key,
    /// Where it is in the buffer, for as long as it lives.
    pub(crate) at: u32,
    /// The bits of how far it reaches from its origin, m. That is infinite for one that deforms.
    pub(crate) radius: u32,
}
