//! How long and how stiff a cloth's tethers are.

use super::conditions::Conditions;
use crate::desc::Method;
use crate::gpu::record;

/// Flexibility takes a load as evenly spread, which it is not; and a tether must never be stiffer than the fabric.
const MARGIN: f32 = 2.0;
/// Stands for no stiffness, and can still be cubed.
const MOST_COMPLIANCE: f32 = 1e9;

record! {
    /// A tether's compliance is c (1 + c / e), where c is the fabric's own and e is what the solver adds to that. Side
    /// by side with the constraints, it then gives c.
    struct TethersRecord as "Tethers" {
        /// A factor on their lengths.
        scale: f32,
        /// The most of its excess that one takes up in a substep. In under half a full one, all of it would leave a speed
        /// that throws the cloth in the next step.
        most_share: f32,
        /// For each unit of a particle's flexibility, over the squared substep: c, what a pull on the bias adds to it,
        /// and 1 / e.
        along: f32,
        on_bias: f32,
        over_error: f32,
        /// The first bit of the byte that has a particle's share of bias.
        bias_at: u32,
        /// Links know no strain limit, so a tether adds to it the stretch under this: the move that weight and pressure
        /// make in a substep, m.
        strain_limit: f32,
        steady_pull: f32,
    }
}

impl TethersRecord {
    pub(super) fn new(now: &Conditions) -> Self {
        let (params, shape) = (now.params, now.shape);
        let scale = now.scale * params.rest_scale * shape.geometry.most_growth();
        let most_share = (4.0 / now.floor_factor()).min(1.0);
        if params.convergence.is_some() {
            return Self { scale, most_share, ..Self::default() };
        }
        let inertia = params.fabric.density * (now.scale / now.substep_dt).powi(2);
        let [along, on_bias] = params.compliances(shape).map(|own| (own * inertia).min(MOST_COMPLIANCE));
        let flexibility = shape.anchors.flexibility;
        let at_floor = params.added_stretch() * flexibility.at_floor / flexibility.along.max(f32::MIN_POSITIVE);
        // A floor takes the place of a compliance that is less; other methods add to it.
        let error = if params.method == Method::GaussSeidel { at_floor * now.floor_factor() - along } else { at_floor };
        // A particle may hang on all of its tethers at once.
        let each = MARGIN * shape.anchors.tether_count as f32;
        Self {
            scale,
            most_share,
            along: along * each,
            on_bias: on_bias * each,
            strain_limit: params.fabric.strain_limit.min(1e3),
            steady_pull: (now.acceleration().length() + params.pressure.abs() / params.fabric.density)
                * now.substep_dt.powi(2),
            bias_at: 8 * params.bias(shape) as u32,
            over_error: (error * each).max(MOST_COMPLIANCE.recip()).recip(),
        }
    }
}
