//! Shares out the workgroup memory that working values leave. What is copied there is read in every substep.

use std::collections::BTreeSet;

use crate::cook::ClothShape;
use crate::desc::Model;
use crate::solver::cloth::Setup;
use crate::solver::kernels::Features;
use crate::solver::records::{CACHED_COLLIDERS, CACHED_PINS, LOCAL_COLLIDER_SIZE};

/// Bytes in a vector, and for a kernel's few scalars.
pub(crate) const VECTOR_BYTES: usize = 16;
pub(crate) const SCALAR_BYTES: usize = 256;
const CELL_BYTES: usize = 4;
/// Squared hertz times metres of size. Past this, a move that is measured from a cell would be rounded by over a
/// ten-thousandth of what gravity adds to it in a substep.
const MOST_FOR_CELLS: f32 = 5e6;

/// A piece that falls away from the others would leave the grid of cells.
fn stays_together(shape: &ClothShape) -> bool {
    let surface = &shape.geometry.surface;
    let held: BTreeSet<u32> =
        shape.anchors.pinned_particles.iter().map(|&pin| surface.piece_of[pin as usize]).collect();
    surface.report.pieces <= held.len().max(1)
}

/// Of a workgroup with `memory` bytes that holds `particles`.
pub(super) struct Room {
    bytes: usize,
    particles: usize,
}

impl Room {
    pub fn new(memory: usize, particles: usize) -> Self {
        Self { bytes: memory.saturating_sub(SCALAR_BYTES + VECTOR_BYTES * particles), particles }
    }

    fn take(&mut self, feature: Features, is_wanted: bool, bytes: usize) -> Features {
        let left = self.bytes.checked_sub(bytes).filter(|_| is_wanted);
        self.bytes = left.unwrap_or(self.bytes);
        left.map_or(Features::empty(), |_| feature)
    }

    pub fn for_tile(mut self) -> Features {
        self.take(Features::CACHES_STARTS, true, VECTOR_BYTES * self.particles)
    }

    pub fn for_cloth(
        mut self,
        Setup { shape, params, .. }: &Setup,
        features: Features,
        colliders: usize,
        frequency: f32,
        scale: f32,
    ) -> Features {
        let few_colliders = features.contains(Features::WORLD)
            || features.contains(Features::COLLIDERS) && colliders <= CACHED_COLLIDERS as usize;
        let few_pins = features.contains(Features::TETHERS) && shape.anchors.slot_count <= CACHED_PINS;
        let collider_bytes = VECTOR_BYTES * (CACHED_COLLIDERS * LOCAL_COLLIDER_SIZE) as usize;
        let others = self.take(Features::CACHES_COLLIDERS, few_colliders, collider_bytes)
            | self.take(Features::CACHES_PINS, few_pins, 2 * VECTOR_BYTES * CACHED_PINS as usize);
        let starts = self.take(Features::CACHES_STARTS, true, VECTOR_BYTES * self.particles);
        // Viscosity needs the moves by themselves.
        let wants_cells = starts.is_empty()
            && !features.contains(Features::VISCOUS)
            && !features.contains(Features::TUBES)
            && (params.envelope().fabric.bending_viscosity == 0.0 || shape.model(params) == Model::Links)
            && frequency * frequency * shape.geometry.size * scale.abs() <= MOST_FOR_CELLS
            && stays_together(shape);
        others | starts | self.take(Features::CACHES_CELLS, wants_cells, CELL_BYTES * self.particles)
    }
}
