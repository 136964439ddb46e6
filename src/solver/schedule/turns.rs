//! Estimates how often the loops of one invocation turn, which a driver limits.
//!
//! A loop that no lane enters still turns once on the software driver.

use crate::cook::{ClothShape, Kind, Layout};
use crate::desc::{ClothParams, MAX_PATTERN};
use crate::solver::Solver;
use crate::solver::kernels::Features;
use crate::solver::records::{SLICE, TICK_RATE};
use crate::solver::wind::MAX_WINDS;

/// In a long search of a collider mesh.
const MESH_SEARCH_TURNS: usize = 800;
/// The most for a particle in `shaders/collision/cloth/hash.wgsl`.
const HASH_TURNS: usize = 112;
/// Few colliders touch one place at once.
const MOST_TOUCHING: usize = 4;

pub(super) struct Turns<'a> {
    pub shape: &'a ClothShape,
    pub params: &'a ClothParams,
    pub kind: &'a Kind,
    pub links: &'a Layout,
    pub features: Features,
    pub colliders: usize,
    /// Particles in one workgroup of a substep.
    pub own: usize,
}

impl Turns<'_> {
    fn with(&self, feature: Features, turns: usize) -> usize {
        if self.features.contains(feature) { turns } else { 0 }
    }

    pub fn in_substep(&self, threads: usize) -> usize {
        let (colliders, touching) = (self.colliders, self.colliders.min(MOST_TOUCHING));
        let extra = self.with(Features::HASHED, HASH_TURNS)
            + self.with(Features::PRESSURE, 16)
            + self.with(Features::AREA_WINDS, MAX_WINDS + 1);
        let particles = self.own.div_ceil(threads) * (24 + 8 * colliders + 8 * touching + extra);

        let iterations = if self.features.contains(Features::RESIDENT) { self.params.iterations as usize } else { 1 };
        let colours = self.links.tile_constraints / threads + 2 * self.links.tile_colours;

        let exposed = self.features.contains(Features::TRIANGLES).then(|| self.shape.geometry.triangle_count());
        let parts = self.params.virtual_pattern.len().clamp(4, MAX_PATTERN) + 3 + self.with(Features::BONES, 5);
        let triangles =
            (exposed.unwrap_or(0) as usize * self.own).div_ceil(self.shape.particle_count().max(1) * threads);
        particles
            + (iterations * self.kind.loop_turns + 1) * colours
            + triangles * (2 + 2 * colliders + 3 * touching * parts)
    }

    pub fn in_prepare(&self, threads: usize) -> usize {
        let (count, pins) = (self.shape.particle_count(), self.shape.anchors.slot_count as usize);
        let skinning = 2 + self.shape.geometry.influence_count as usize + self.with(Features::PRESKINNED, 8);
        let carried = self.links.cooked_numbers.len() * self.kind.carried_pairs as usize;
        let slices = self.with(Features::SLICED, count.div_ceil(SLICE as usize)).max(1);
        let particles = 7 * count + carried + (count + self.with(Features::ANIMATED, 2 * count)) * skinning;
        (particles / slices + (2 + self.with(Features::PIN_SETS, 3)) * pins * skinning + 2 * slices) / threads
            + 12 * self.colliders
            + self.with(Features::WORLD, (4 * Solver::MAX_WORLD_COLLIDERS + self.colliders.pow(2)) / threads)
    }

    /// One invocation takes a whole tree of joints through every tick of a step.
    pub fn in_vrm_rule(&self) -> usize {
        let ticks = (TICK_RATE * Solver::MAX_STEP) as usize + 1;
        let each_joint = self.colliders + self.with(Features::MESHES, MESH_SEARCH_TURNS);
        let jointed = self.shape.geometry.jointed().filter(|jointed| jointed.has_vrm);
        jointed.map_or(0, |jointed| ticks * (jointed.walk_turns + jointed.longest_tree * each_joint))
    }
}
