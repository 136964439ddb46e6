//! A cloth's triangles in the order of a tree of boxes, and its edges, for contact with cloth.
//! `shaders/collision/cloth/pairs.wgsl` reads them; the GPU fits the boxes.

use std::collections::BTreeMap;

use super::block::Block;
use super::collider_mesh::order;
use crate::mesh::Surface;

/// Triangles in a leaf.
pub(crate) const TREE_LEAF: usize = 2;

#[derive(Debug)]
pub(crate) struct AabbTree {
    /// Two pairs for each triangle, then two for each edge.
    pub block: Block,
    pub triangle_count: u32,
    pub edge_count: u32,
    pub leaf_count: u32,
}

impl AabbTree {
    pub fn new(surface: &Surface) -> Self {
        let mut triangles = surface.triangles();
        let leaf_count = triangles.len().div_ceil(TREE_LEAF).next_power_of_two();
        order(&mut triangles, leaf_count * TREE_LEAF, TREE_LEAF, &surface.positions);
        let (mut block, mut seen) = (Block::new(), vec![false; surface.positions.len()]);
        // Each edge runs as its first triangle has it, with the corner opposite in that one and in a second.
        let mut edges = BTreeMap::<[u32; 2], [u32; 4]>::new();
        for triangle in &triangles {
            let mut owned = 0;
            for corner in 0..3 {
                let [a, b, opposite] = [0, 1, 2].map(|k| triangle[(corner + k) % 3]);
                owned |= u32::from(!std::mem::replace(&mut seen[a as usize], true)) << corner;
                edges.entry([a.min(b), a.max(b)]).and_modify(|edge| edge[3] = opposite).or_insert_with(|| {
                    owned |= 8 << corner;
                    [a, b, opposite, a]
                });
            }
            block.extend([[triangle[0], triangle[1]], [triangle[2], owned]]);
        }
        block.extend(edges.values().flat_map(|&[a, b, c, d]| [[a, b], [c, d]]));
        Self {
            block,
            triangle_count: triangles.len() as u32,
            edge_count: edges.len() as u32,
            leaf_count: leaf_count as u32,
        }
    }
}
