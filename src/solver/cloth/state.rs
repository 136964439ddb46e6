//! A cloth as the host keeps it.

use std::ops::Range;

use glam::Vec3;

use super::motion::Motion;
use super::pin_sets::Grips;
use super::setup::Setup;
use crate::cook::History;
use crate::desc::Environment;
use crate::solver::collision::ColliderSet;
use crate::solver::kernels::Features;
use crate::solver::lease::Allocation;
use crate::solver::records::Flags;
use crate::solver::schedule::Frequency;
use crate::solver::skeleton::JointRows;

/// m/s. The frequency follows a headwind in steps of this, so that a running pace never changes it.
const HEADWIND_STEP: f32 = 10.0;

/// A buffer, and some of its bytes.
type BufferPart = (wgpu::Buffer, Range<u64>);

pub(crate) struct Cloth {
    pub setup: Setup,
    pub allocation: Allocation,
    pub motion: Motion,
    pub colliders: ColliderSet,
    /// World positions by pin slot; empty while there are none.
    pub pin_targets: Vec<Option<Vec3>>,
    pub grips: Grips,
    /// Seconds, for the noise.
    pub time: f32,
    /// Seconds since VRM's rule or its network last ticked.
    pub since_tick: f32,
    /// What its network knows of the body, while that runs.
    pub history: Option<History>,
    /// The joints that its particles still hang from, if it is to be carried over from those. Empty for a cloth that the
    /// caller skins.
    pub posed_in: Option<Vec<JointRows>>,
    /// Where its vertices and its joints still are, from a trimming of its page until the next step.
    pub before_trim: Option<Box<[BufferPart; 2]>>,
    /// Rounds of contact with cloth for each usual one.
    pub least_haste: u32,
    /// For the next step.
    pub pending: Flags,
}

impl Cloth {
    pub fn frequency(&self, scale: f32, environment: &Environment) -> Frequency {
        let collides = self.allocation.planned.plan.features.contains(Features::COLLIDERS);
        let speed = self.motion.velocity.length() * self.setup.params.world_velocity_scale.linear;
        self.setup.frequency(scale, collides, (speed / HEADWIND_STEP).floor() * HEADWIND_STEP, environment)
    }
}
