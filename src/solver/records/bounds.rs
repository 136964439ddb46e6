//! The bounds that keep carried forces stable. They are set by the full substep, so that a step which has to take
//! shorter ones meets the same material.

use super::conditions::Conditions;
use crate::cook::COMPLIANCE_FLOOR;
use crate::gpu::record;

/// Of the spacing: how far a gentle force moves a particle of the mean mass in a full substep.
const GENTLE_MOVE: f32 = 0.1;

record! {
    struct BoundsRecord as "Bounds" {
        /// Seconds.
        full_substep_dt: f32,
        /// No compliance is less than this times its row's mobility.
        compliance_floor: f32,
        /// The share of its stretch that a link at the floor takes up.
        most_gain: f32,
        /// A factor on the most that a row may change by in a substep.
        cap_share: f32,
        /// Newtons. A carried force up to this is safe whatever frequency it came from.
        gentle_force: f32,
    }
}

impl BoundsRecord {
    pub(super) fn new(now: &Conditions, inverse_density: f32) -> Self {
        let (geometry, full_substep_dt) = (&now.shape.geometry, now.full_substep_dt);
        let (mass, gentle_move) = (geometry.mean_area / inverse_density, GENTLE_MOVE * geometry.spacing * now.scale);
        let compliance_floor = COMPLIANCE_FLOOR * now.floor_factor() / now.params.iterations as f32;
        Self {
            full_substep_dt,
            compliance_floor,
            most_gain: (1.0 + compliance_floor).recip(),
            cap_share: now.floor_factor().recip(),
            gentle_force: mass * gentle_move / full_substep_dt.powi(2),
        }
    }
}
