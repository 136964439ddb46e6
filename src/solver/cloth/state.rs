//! A cloth as the host keeps it.

use std::ops::Range;

use glam::Vec3;

use super::motion::Motion;
use super::pin_sets::Grips;
use super::setup::Setup;
use crate::cook::History;
use crate::desc::Environment;
use crate::solver::collision::ColliderSet;
use crate::solver::detail::Detail;
use crate::solver::gameplay::Kick;
use crate::solver::kernels::Features;
use crate::solver::lease::Allocation;
use crate::solver::records::Flags;
use crate::solver::schedule::Frequency;
use crate::solver::skeleton::JointRows;

/// m/s. The frequency follows a headwind in steps of this, so that a running pace never changes it.
const HEADWIND_STEP: f32 = 10.0;

/// A buffer, and some of its bytes.
type BufferPart = (wgpu::Buffer, Range<u64>);

/// All that a step reads of one that is only skinned comes first, since a crowd's time goes on fetching it.
#[repr(C)]
pub(crate) struct Cloth {
    pub detail: Detail,
    /// For the next step.
    pub pending: Flags,
    /// Its vertices were last written from its pose alone, so it has no particles to go on from.
    pub is_posed: bool,
    /// Its vertices are not those of its particles until the next step, since a restore or a dropped encoder.
    pub is_stale: bool,
    /// Where its vertices and its joints still are, from a trimming of its page until the next step.
    pub before_trim: Option<Box<[BufferPart; 2]>>,
    /// Where [`Solver::write_vertices`](crate::Solver::write_vertices) last left positions that it has moved on from
    /// without a jump.
    pub delivered: Option<(wgpu::Buffer, u64)>,
    pub motion: Motion,
    pub allocation: Allocation,
    pub setup: Setup,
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
    /// Rounds of contact with cloth for each usual one.
    pub least_haste: u32,
    pub kicks: Vec<Kick>,
}

impl Cloth {
    /// One that has yet to be stepped.
    pub fn new(setup: Setup, allocation: Allocation, motion: Motion) -> Self {
        Self {
            setup,
            allocation,
            motion,
            colliders: ColliderSet::default(),
            pin_targets: Vec::new(),
            grips: Grips::default(),
            time: 0.0,
            since_tick: 0.0,
            history: None,
            posed_in: None,
            before_trim: None,
            least_haste: 1,
            pending: Flags::RESET | Flags::FORGETS,
            kicks: Vec::new(),
            detail: Detail::default(),
            is_posed: false,
            is_stale: false,
            delivered: None,
        }
    }

    /// Call before a step moves it. What jumps has no motion to blur.
    pub fn note_jump(&mut self) {
        let jumps = || self.motion.is_teleported || self.motion.outruns(&self.setup.params);
        if self.delivered.is_some() && jumps() {
            self.delivered = None;
        }
    }

    pub fn frequency(&self, scale: f32, environment: &Environment) -> Frequency {
        let collides = self.allocation.needs.contains(Features::COLLIDERS);
        let speed = self.motion.velocity.length() * self.setup.params.world_velocity_scale.linear;
        let usual = self.setup.frequency(scale, collides, (speed / HEADWIND_STEP).floor() * HEADWIND_STEP, environment);
        Frequency { taken: usual.taken / self.detail.thinning as f32, ..usual }
    }
}
