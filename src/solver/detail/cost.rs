//! Estimates a cloth's GPU time in a step. The constants are fitted to modelled times of an NVIDIA H200.

use crate::cook::ClothShape;
use crate::desc::{Environment, Method, Model};
use crate::solver::cloth::Cloth;
use crate::solver::kernels::Features;

/// Milliseconds: for a vertex that is only skinned, and for a particle of links in a substep.
const SKINNED_VERTEX: f32 = 4.5e-8;
const PARTICLE_SUBSTEP: f32 = 1.3e-7;
/// For each substep of a batch, however few its cloths: by itself, and for each particle of one cloth that a workgroup
/// holds.
const BATCH_SUBSTEP: f32 = 0.008;
const BATCH_PARTICLE_SUBSTEP: f32 = 1.0e-5;
const MOST_IN_WORKGROUP: f32 = 2032.0;
/// A factor on a vertex that is written from particles.
const SIMULATED_VERTEX: f32 = 3.0;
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

/// For each level: the cost of a substep, and the usual substeps a second.
pub(crate) struct Costs([(Cost, f32); ClothShape::MAX_LEVELS]);

impl Cloth {
    /// Of plain skinning in every step.
    pub(super) fn skinning_cost(&self) -> f32 {
        let count = || self.setup.shape.mesh().positions.len() as u32;
        SKINNED_VERTEX * self.allocation.posing.map_or_else(count, |posing| posing.vertex_count()) as f32
    }

    /// At a level that is simulated, for a step of `dt`.
    pub(super) fn cost_at(&self, level: usize, thinning: u32, dt: f32, environment: &Environment) -> Cost {
        let measure = |level: usize| self.cost_of_substep(level.min(self.setup.shape.level_count() - 1), environment);
        let (each, frequency) = self.allocation.costs.get_or_init(|| Costs(std::array::from_fn(measure))).0[level];
        let substeps = frequency * dt / thinning as f32;
        Cost { own: each.own * substeps + self.skinning_cost() * SIMULATED_VERTEX, batch: each.batch * substeps }
    }

    /// With its usual substeps a second.
    fn cost_of_substep(&self, level: usize, environment: &Environment) -> (Cost, f32) {
        let (params, needs, shape) = (&self.setup.params, self.allocation.needs, self.setup.shape.at_level(level));
        let load = self.setup.load(self.motion.target.scale, needs.contains(Features::COLLIDERS), 0.0);
        let frequency = self.setup.in_rounds(params.frequency_for(&shape, load, environment).taken);
        let has_elements = shape.geometry.volume().is_some() || shape.model(params) != Model::Links;
        let factors = [
            (has_elements || params.method != Method::GaussSeidel, ELEMENTS),
            (needs.contains(Features::MESHES), MESH_COLLIDERS),
            (needs.intersects(Features::ROUNDS | Features::HASHED), CLOTH_CONTACT),
        ];
        let factor: f32 = factors.into_iter().filter(|own| own.0).map(|own| own.1).product();
        let (factor, particles) = (factor * params.iterations as f32, shape.particle_count() as f32);
        let batch = BATCH_SUBSTEP + BATCH_PARTICLE_SUBSTEP * particles.min(MOST_IN_WORKGROUP);
        (Cost { own: PARTICLE_SUBSTEP * particles * factor, batch: batch * factor }, frequency)
    }
}
