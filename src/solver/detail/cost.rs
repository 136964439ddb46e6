//! Estimates a cloth's GPU time in a step. The constants are fitted to the modelled times in `docs/performance.md`.

use crate::desc::{Environment, Method, Model};
use crate::solver::cloth::Cloth;
use crate::solver::kernels::Features;

/// Milliseconds: for a vertex that is only skinned, for one that is written from particles, and for a particle of links
/// in a substep.
const SKINNED_VERTEX: f32 = 9e-8;
const SIMULATED_VERTEX: f32 = 1.5e-7;
const PARTICLE_SUBSTEP: f32 = 1.3e-7;
/// For each substep of a batch, however few its cloths: by itself, and for each particle of one cloth that a workgroup
/// holds.
const BATCH_SUBSTEP: f32 = 0.012;
const BATCH_PARTICLE_SUBSTEP: f32 = 1.1e-5;
const MOST_IN_WORKGROUP: f32 = 2032.0;
/// Factors on a substep.
const ELEMENTS: f32 = 2.4;
const MESH_COLLIDERS: f32 = 3.0;
const CLOTH_CONTACT: f32 = 2.0;

/// Milliseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    /// What it adds to a batch of its like.
    pub own: f32,
    /// What that batch takes in any case.
    pub batch: f32,
}

impl Cloth {
    /// Of plain skinning in every step.
    pub(super) fn skinning_cost(&self) -> f32 {
        let count = || self.setup.shape.mesh().positions.len() as u32;
        SKINNED_VERTEX * self.allocation.posing.map_or_else(count, |posing| posing.vertex_count()) as f32
    }

    /// At a level that is simulated, for a step of `dt`.
    pub(super) fn cost_at(&self, level: usize, thinning: u32, dt: f32, environment: &Environment) -> Cost {
        let (params, needs, shape) = (&self.setup.params, self.allocation.needs, self.setup.shape.at_level(level));
        let load = self.setup.load(self.motion.target.scale, needs.contains(Features::COLLIDERS), 0.0);
        let frequency = self.setup.in_rounds(params.frequency_for(&shape, load, environment).taken / thinning as f32);
        let has_elements = shape.geometry.volume().is_some() || shape.model(params) != Model::Links;
        let factors = [
            (has_elements || params.method != Method::GaussSeidel, ELEMENTS),
            (needs.contains(Features::MESHES), MESH_COLLIDERS),
            (needs.intersects(Features::ROUNDS | Features::HASHED), CLOTH_CONTACT),
        ];
        let factor: f32 = factors.into_iter().filter(|own| own.0).map(|own| own.1).product();
        let substeps = (frequency * dt * 0.9999).ceil() * params.iterations as f32 * factor;
        let (particles, vertices) = (shape.particle_count() as f32, shape.mesh().positions.len() as f32);
        Cost {
            own: PARTICLE_SUBSTEP * particles * substeps + SIMULATED_VERTEX * vertices,
            batch: (BATCH_SUBSTEP + BATCH_PARTICLE_SUBSTEP * particles.min(MOST_IN_WORKGROUP)) * substeps,
        }
    }
}
