//! What a layout needs to know of a constraint.

/// A constraint on one to four particles.
pub(crate) trait Constraint: Copy + Default {
    fn particles(&self) -> &[u32];

    /// Families are coloured apart and solved in rising order.
    fn family(&self) -> u32;

    /// The constraint inside a tile, where `local` renumbers its particles to 12 bits.
    fn pack_local(&self, local: impl Fn(u32) -> u32) -> [u32; 2];

    fn pack_global(&self) -> [[u32; 2]; 2];

    /// What follows the particles in either form.
    fn data(&self) -> &[[u32; 2]] {
        &[]
    }
}

/// A constraint with its place among those that were cooked.
#[derive(Clone, Copy, Default)]
pub(crate) struct Numbered<C> {
    pub constraint: C,
    pub number: u32,
}

impl<C: Constraint> Constraint for Numbered<C> {
    fn particles(&self) -> &[u32] {
        self.constraint.particles()
    }

    fn family(&self) -> u32 {
        self.constraint.family()
    }

    fn pack_local(&self, local: impl Fn(u32) -> u32) -> [u32; 2] {
        self.constraint.pack_local(local)
    }

    fn pack_global(&self) -> [[u32; 2]; 2] {
        self.constraint.pack_global()
    }
}
