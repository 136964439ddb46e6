//! Thousands of colliders for every cloth. They stay on the GPU in a tree, where `shaders/collision/world.wgsl` finds
//! those near each cloth. Only the leaves that have changed are sent.

mod tree;

pub(crate) use tree::WorldTree;
pub(super) use tree::bounds_of;

use glam::{Vec3, Vec4};

use super::collider_set::ColliderSet;
use crate::error::Result;
use crate::gpu::{Belt, Span};
use crate::solver::Solver;
use crate::solver::cloth::Cloth;
use crate::solver::kernels::Features;
use crate::solver::records::{CACHED_COLLIDERS, COLLIDER_NOTES_SIZE, ClothRecord, Flags, WORLD_LEAF_SIZE};
use crate::solver::region::{Region, Store};
use crate::solver::skeleton::Skeleton;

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

/// An upper bound on the tree's colliders that a cloth can touch in a step. `None` if only the GPU knows where it is.
fn most_near(tree: &WorldTree, cloth: &Cloth, skeleton: Option<&Skeleton>, record: &ClothRecord) -> Option<usize> {
    let (motion, geometry) = (&record.motion, &cloth.setup.shape.geometry);
    let (_, radius) =
        cloth.ball(motion.rotation, motion.scale).filter(|_| !cloth.allocation.needs.is_posed_unseen())?;
    let (joint, rest) = geometry.probes.first().copied().unwrap_or((0, geometry.surface.position(0)));
    let rows = skeleton.and_then(|own| own.joints.get(joint));
    let posed = rows.map_or(rest, |rows| Vec3::from(rows.map(|row| row.dot(rest.extend(1.0)))));
    let travel = motion.origin.distance(motion.last_origin) + record.kick_speed * Solver::MAX_STEP;
    let mut count = 0;
    // The rest of the doubling is for stretch, and for the way that it could go in the step.
    tree.visit_near(motion.origin + motion.rotation * posed * motion.scale, 2.0 * (radius + travel), |_, _| count += 1);
    Some(count)
}

impl WorldOnGpu {
    pub fn bytes(&self) -> u64 {
        self.belt.bytes()
    }

    /// What follows a cloth's own colliders in `inputs`, if anything does.
    pub fn notes(
        &self,
        cloth: &Cloth,
        world: &ColliderSet,
        skeleton: Option<&Skeleton>,
        record: &mut ClothRecord,
    ) -> Option<[Vec4; COLLIDER_NOTES_SIZE as usize]> {
        let (around, filter) = (&cloth.allocation.around, cloth.setup.params.filter);
        if !around.is_filtered && !around.features.contains(Features::WORLD) {
            return None;
        }
        let mut ignored = [0u32; Solver::MAX_COLLIDERS / 32];
        let sets = || [Some(world), skeleton.map(|own| &own.colliders), Some(&cloth.colliders)].into_iter().flatten();
        let all = sets().filter(|_| around.is_filtered);
        for (number, other) in all.flat_map(|set| set.listed().map(|at| set.members[at].1.filter)).enumerate() {
            ignored[number / 32] |= u32::from(!filter.meets(other)) << (number % 32);
        }
        record.flags |= if around.is_filtered { Flags::FILTERS.bits() } else { 0 };
        let (tree, mut room) = (world.tree.as_deref(), around.capacity as u32);
        if around.features.contains(Features::WORLD) {
            let listed: usize = sets().map(|set| set.listed().count()).sum();
            let near = tree.map_or(Some(0), |tree| most_near(tree, cloth, skeleton, record));
            match near.is_some_and(|near| listed + near <= CACHED_COLLIDERS as usize) {
                true => room = room.min(CACHED_COLLIDERS),
                false => record.flags |= Flags::CROWDED.bits(),
            }
        }
        let (leaves, travel) = tree.map_or((0, 0.0), |tree| (tree.leaves.len() as u32, tree.most_travel));
        let way_in = [self.span.start, leaves, filter.category, filter.mask, room, travel.to_bits(), 0, 0];
        Some(bytemuck::cast([ignored, way_in]))
    }
}

impl Solver {
    /// Call when the tree may have gained leaves, or gone.
    pub(in crate::solver) fn fit_world(&mut self) -> Result<()> {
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
