//! A run of cooked data, as it lies in the topology buffer.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::mesh::Morphs;

/// The topology buffer's element. Offsets inside a block count pairs from its start.
pub(crate) type Pair = [u32; 2];

#[derive(Debug)]
pub(crate) struct Block {
    /// Lets cloths that share a block share its upload.
    pub id: u64,
    pub pairs: Vec<Pair>,
}

impl Block {
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), pairs: Vec::new() }
    }

    pub fn end(&self) -> u32 {
        self.pairs.len() as u32
    }

    /// Returns where the pairs start.
    pub fn extend(&mut self, pairs: impl IntoIterator<Item = Pair>) -> u32 {
        let start = self.end();
        self.pairs.extend(pairs);
        start
    }

    /// A pair for each list, with its offset from the first of those and its length; then the lists.
    pub fn extend_lists(&mut self, count: usize, list: impl Fn(u32) -> Vec<Pair>) -> u32 {
        let start = self.extend((0..count).map(|_| [0; 2]));
        for index in 0..count as u32 {
            let list = list(index);
            self.pairs[(start + index) as usize] = [self.end() - start, list.len() as u32];
            self.extend(list);
        }
        start
    }

    /// Two words to a pair.
    pub fn extend_words(&mut self, words: &[u32]) -> u32 {
        self.extend(words.chunks(2).map(|two| [two[0], two[two.len() - 1]]))
    }
}

/// A vector and one more word.
pub(crate) fn vector_pairs(vector: Vec3, extra: u32) -> [Pair; 2] {
    [[vector.x.to_bits(), vector.y.to_bits()], [vector.z.to_bits(), extra]]
}

/// Two pairs for each target: its offset and its number.
pub(crate) fn morph_pairs(morphs: &Morphs) -> Vec<Pair> {
    morphs.iter().flat_map(|(target, offset)| vector_pairs(offset, target.into())).collect()
}

/// The twin of WGSL's `pack2x16snorm`.
pub(crate) fn pack_snorm(value: Vec2) -> u32 {
    let [x, y] = value.to_array().map(|part| u32::from((part.clamp(-1.0, 1.0) * 32767.0).round() as i16 as u16));
    x | y << 16
}

/// A unit vector folded onto an octahedron; the twin of `pack_direction` in `shaders/shared/maths.wgsl`.
pub(crate) fn pack_direction(direction: Vec3) -> u32 {
    let flat = direction / direction.abs().element_sum();
    let signs = Vec2::select(flat.xy().cmpge(Vec2::ZERO), Vec2::ONE, Vec2::NEG_ONE);
    pack_snorm(if flat.z < 0.0 { (Vec2::ONE - flat.yx().abs()) * signs } else { flat.xy() })
}
