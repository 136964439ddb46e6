//! Constraints on three or four particles. `shaders/constraints/elements.wgsl` solves them.

use super::constraint::Constraint;
use crate::cook::block::Pair;

/// With `N` numbers of its own, an even count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element<const N: usize> {
    /// An element of three has its first corner again as the fourth.
    pub corners: [u32; 4],
    pub family: u32,
    pub data: [f32; N],
}

impl<const N: usize> Default for Element<N> {
    fn default() -> Self {
        Self { corners: [0; 4], family: 0, data: [0.0; N] }
    }
}

impl<const N: usize> Constraint for Element<N> {
    fn particles(&self) -> &[u32] {
        &self.corners[..if self.corners[3] == self.corners[0] { 3 } else { 4 }]
    }

    fn family(&self) -> u32 {
        self.family
    }

    fn pack_local(&self, local: impl Fn(u32) -> u32) -> Pair {
        let [a, b, c, d] = self.corners.map(local);
        [a | b << 16, c | d << 16]
    }

    fn pack_global(&self) -> [Pair; 2] {
        bytemuck::cast(self.corners)
    }

    fn data(&self) -> &[Pair] {
        bytemuck::cast_slice(&self.data)
    }
}
