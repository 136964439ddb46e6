//! Thousands of colliders for every cloth. They stay on the GPU in a tree, where `shaders/collision/world.wgsl` finds
//! those near each cloth. Only the leaves that have changed are sent.

mod tree;

pub(crate) use tree::WorldTree;
pub(super) use tree::bounds_of;

use glam::Vec4;

use super::collider_set::ColliderSet;
use crate::error::Result;
use crate::gpu::{Belt, Span};
use crate::solver::Solver;
use crate::solver::cloth::Cloth;
use crate::solver::kernels::Features;
use crate::solver::records::{COLLIDER_NOTES_SIZE, ClothRecord, Flags, WORLD_LEAF_SIZE};
use crate::solver::region::{Region, Store};

/// How many of those near it a cloth had no room for in the last step.
pub(crate) static MISSED_COLLIDERS: Region = Region {
    name: "missed_colliders",
    store: Store::Counters,
    length: |cloth| cloth.planned.plan.features.contains(Features::WORLD).into(),
};

/// The tree's place in the buffer that every page binds.
#[derive(Default)]
pub(crate) struct WorldOnGpu {
    span: Span,
    belt: Belt,
}

impl WorldOnGpu {
    pub fn bytes(&self) -> u64 {
        self.belt.bytes()
    }

    /// What follows a cloth's own colliders in `inputs`, if anything does. `sets` are the world's and its skeleton's.
    pub fn notes(
        &self,
        cloth: &Cloth,
        sets: [Option<&ColliderSet>; 2],
        record: &mut ClothRecord,
    ) -> Option<[Vec4; COLLIDER_NOTES_SIZE as usize]> {
        let (around, filter) = (&cloth.allocation.around, cloth.setup.params.filter);
        if !around.is_filtered && !around.features.contains(Features::WORLD) {
            return None;
        }
        let mut ignored = [0u32; Solver::MAX_COLLIDERS / 32];
        let all = sets.into_iter().flatten().chain([&cloth.colliders]).filter(|_| around.is_filtered);
        for (number, other) in all.flat_map(|set| set.listed().map(|at| set.members[at].1.filter)).enumerate() {
            ignored[number / 32] |= u32::from(!filter.meets(other)) << (number % 32);
        }
        record.flags |= if around.is_filtered { Flags::FILTERS.bits() } else { 0 };
        let tree = sets[0].and_then(|set| set.tree.as_deref());
        let (leaves, travel) = tree.map_or((0, 0.0), |tree| (tree.leaves.len() as u32, tree.most_travel));
        let way_in =
            [self.span.start, leaves, filter.category, filter.mask, around.capacity as u32, travel.to_bits(), 0, 0];
        Some(bytemuck::cast([ignored, way_in]))
    }
}

impl Solver {
    /// Call when the tree may have gained leaves, or gone.
    pub(super) fn fit_world(&mut self) -> Result<()> {
        let needed = self.shared_colliders.tree.as_ref().map_or(0, |tree| tree.leaves.len() as u32) * WORLD_LEAF_SIZE;
        if (needed..=4 * needed).contains(&(self.world.span.len() as u32)) {
            return Ok(());
        }
        let leaves = needed / WORLD_LEAF_SIZE;
        let span = self.allocate_shared((leaves + leaves.div_ceil(2)) * WORLD_LEAF_SIZE, "use fewer colliders")?;
        let old = std::mem::replace(&mut self.world, WorldOnGpu { span, belt: Belt::default() });
        self.free_shared(old.span);
        if let Some(tree) = &mut self.shared_colliders.tree {
            self.world.belt.reserve(&self.device, self.meshes.pool.bytes(self.world.span.len() as u32));
            tree.forget_uploads();
        }
        Ok(())
    }

    /// Returns the bytes sent.
    pub(in crate::solver) fn upload_world(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<u64> {
        // A collider that has arrived may have split a leaf.
        self.fit_world()?;
        let Some(tree) = self.shared_colliders.tree.as_mut().filter(|tree| !tree.changed.is_empty()) else {
            return Ok(0);
        };
        let changed = std::mem::take(&mut tree.changed);
        changed.iter().for_each(|&number| tree.leaves[number].fit());
        let (pool, start) = (&self.meshes.pool, self.world.span.start);
        let runs = changed.iter().flat_map(|&number| {
            let (leaf, at) = (&tree.leaves[number], pool.bytes(start + number as u32 * WORLD_LEAF_SIZE));
            let (header, entries) = (bytemuck::bytes_of(&leaf.header), bytemuck::cast_slice(&leaf.entries));
            [(pool.buffer(), at, header), (pool.buffer(), at + header.len() as u64, entries)]
        });
        self.world.belt.upload_at(&self.device, encoder, runs)
    }
}
