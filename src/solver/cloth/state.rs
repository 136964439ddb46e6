//! A cloth as the host keeps it.

use glam::Vec3;

use super::motion::Motion;
use super::setup::Setup;
use crate::cook::History;
use crate::desc::Environment;
use crate::solver::collision::ColliderSet;
use crate::solver::kernels::Features;
use crate::solver::lease::Allocation;
use crate::solver::records::Flags;
use crate::solver::schedule::Frequency;

pub(crate) struct Cloth {
    pub setup: Setup,
    pub allocation: Allocation,
    pub motion: Motion,
    pub colliders: ColliderSet,
    /// World positions by pin slot; empty while there are none.
    pub pin_targets: Vec<Option<Vec3>>,
    /// Seconds, for the noise.
    pub time: f32,
    /// Seconds since VRM's rule or its network last ticked.
    pub since_tick: f32,
    /// What its network knows of the body, while that runs.
    pub history: Option<History>,
    /// For the next step.
    pub pending: Flags,
}

impl Cloth {
    pub fn frequency(&self, scale: f32, environment: &Environment) -> Frequency {
        self.setup.frequency(scale, self.allocation.planned.plan.features.contains(Features::COLLIDERS), environment)
    }
}
