//! What a run of a cloth's memory declares about itself. Each is a static in the feature that owns it.

use super::cloth::{Setup, Surroundings};
use super::kernels::Features;
use super::schedule::Planned;

/// A cloth has one span in each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Store {
    Output,
    /// Lasts from step to step, and is in a snapshot. It must keep its size while the cloth lives.
    State,
    /// In the same buffer, but apart, since it comes and goes with features.
    AnimatedPose,
    /// Lasts too, and comes and goes with the constraints. Every stage but the last has it in place of the output.
    Carried,
    /// These two hold nothing from one step to the next that a result depends on.
    Scratch,
    Counters,
}

impl Store {
    pub const ALL: [Self; 6] =
        [Self::Output, Self::State, Self::AnimatedPose, Self::Carried, Self::Scratch, Self::Counters];
}

pub(crate) struct Region {
    /// Shaders find it at `cloth.regions.NAME_at`.
    pub name: &'static str,
    pub store: Store,
    /// In the store's elements; none for a cloth that does not use it.
    pub length: fn(&Demand) -> u32,
}

/// The cloth whose regions are being measured.
pub(crate) struct Demand<'a> {
    pub setup: &'a Setup,
    pub planned: &'a Planned,
    pub around: &'a Surroundings,
}

impl Demand<'_> {
    pub fn particles(&self) -> u32 {
        self.setup.shape.particle_count() as u32
    }

    /// `each` for every particle of a cloth that has any of the features.
    pub fn per_particle_if(&self, any: Features, each: u32) -> u32 {
        if self.planned.plan.features.intersects(any) { each * self.particles() } else { 0 }
    }
}
