//! Turns a cloth's parameters into the numbers of one step.

use glam::Vec4;

use super::motion::advance_ticks;
use super::state::Cloth;
use crate::desc::Environment;
use crate::solver::Solver;
use crate::solver::collision::{ColliderSet, rounds_in};
use crate::solver::kernels::Features;
use crate::solver::records::{ClothRecord, Conditions, Flags, NOISE_PERIOD, TICK_RATE};

/// Seconds. A shorter step would divide by almost nothing, so it counts as none.
pub(crate) const MIN_STEP: f32 = 1e-6;
/// These last through steps of no time, and give those no work.
const WAITING: Flags = Flags::MAY_OVERLAP.union(Flags::AS_PLACED);

impl Cloth {
    /// Advances the host's side of the cloth by `dt`, and completes a copy of its allocation's record in place. Returns
    /// whether the GPU has anything to do for it.
    pub fn fill_record(
        &mut self,
        dt: f32,
        environment: &Environment,
        shared: &ColliderSet,
        stirred: bool,
        record: &mut ClothRecord,
        inputs: &mut Vec<Vec4>,
    ) -> bool {
        let was_posed = std::mem::take(&mut self.is_posed);
        let goes_with_pose = was_posed && self.setup.is_held();
        let (params, fade) = (&self.setup.params, &mut self.setup.fade);
        let was_weight = fade.weight;
        fade.weight += (fade.target - fade.weight).clamp(-fade.rate * dt, fade.rate * dt);
        let skinned_only = fade.weight == 0.0 && dt > 0.0;
        let simulated = if params.paused || skinned_only { 0.0 } else { dt.min(Solver::MAX_STEP) };

        let moves = self.motion.advance(dt, simulated, params, &mut record.motion);
        let mut flags = std::mem::take(&mut self.pending) | moves;
        if stirred || fade.weight != was_weight || self.allocation.needs.contains(Features::NOISY) && simulated > 0.0 {
            flags |= Flags::WAKE;
        }
        flags.set(Flags::RESET, was_posed || flags.contains(Flags::RESET));
        if skinned_only || was_weight == 0.0 && !params.paused || goes_with_pose {
            flags |= Flags::RESET;
            record.motion.velocity = record.motion.frame_velocity;
        } else if flags.contains(Flags::RESET) {
            record.motion.velocity = params.initial_velocity;
        }
        // A cloth that only follows its pose is reset in every step, and forgets when the solver takes it over.
        if flags.contains(Flags::RESET) && !skinned_only {
            flags |= Flags::FORGETS;
        }
        let features = self.allocation.needs;
        let is_placed =
            flags.intersects(Flags::RESET | Flags::MAY_OVERLAP) || moves.contains(Flags::JUMPED | Flags::WAKE);
        flags.set(Flags::MAY_OVERLAP, is_placed && features.contains(Features::COLLIDERS));
        let starts = flags.contains(Flags::RESET) && self.setup.shape.network.is_none();
        flags.set(Flags::AS_PLACED, dt == 0.0 && (starts || flags.contains(Flags::AS_PLACED)));
        if simulated == 0.0 {
            self.pending = flags & WAITING;
        }
        // A paused cloth still holds up what is attached to it.
        let holds = self.setup.attachments > 0 && dt > 0.0;
        if simulated == 0.0 && (flags - Flags::JUMPED - WAITING).is_empty() && !holds {
            return false;
        }
        flags.set(Flags::HAS_MAPS, self.allocation.planned.plan.features.contains(Features::MAPPED));
        flags.set(Flags::IS_ROPE, features.contains(Features::TUBES));
        flags.set(Flags::COLLIDERS_MOVE_PINS, params.colliders_move_pins);
        record.motion.blend = fade.weight;
        let keeps_outside = features.draws_apart() && self.setup.keeps_outside();
        flags.set(Flags::KEEPS_OUTSIDE, keeps_outside && !flags.contains(Flags::AS_PLACED));
        record.flags = flags.bits();

        let usual = self.frequency(record.motion.scale, environment);
        let (mut frequency, mut rounds) = (self.frequency_when_struck(usual, shared, &record.motion, simulated), 1);
        if self.setup.has_rounds() {
            let haste = self.haste_when_struck(shared, &record.motion, simulated) as f32;
            (frequency, rounds) =
                (self.setup.in_rounds(frequency / haste) * haste, rounds_in(simulated * haste).max(1));
        }
        // Rounding in the frame time must not add a substep.
        let substeps = (simulated * frequency * 0.9999).ceil();
        record.round_substeps = (substeps as u32).div_ceil(rounds);
        record.substeps = record.round_substeps * rounds;
        record.substep_dt = if substeps > 0.0 { simulated / record.substeps as f32 } else { 1.0 };
        let now = Conditions {
            params,
            shape: &self.setup.shape,
            environment,
            scale: record.motion.scale.abs(),
            overhang: self.setup.shape.geometry.overhang,
            substep_dt: record.substep_dt,
            full_substep_dt: frequency.recip(),
            time: self.time,
            headwind: self.motion.velocity * params.world_velocity_scale.linear,
            whirl: self.motion.spin * params.world_velocity_scale.angular,
            seconds: simulated,
            features: self.allocation.planned.plan.features,
        };
        record.fill(self.allocation.planned.kind, &now, inputs);
        record.contact.most_inertia = self.setup.most_inertia(now.scale);
        if features.contains(Features::PIN_SETS) {
            self.grips.pack(&self.setup, dt, record, inputs);
        }
        self.time = (self.time + simulated) % NOISE_PERIOD;
        if self.setup.jointed().is_some() {
            record.ticks = advance_ticks(&mut self.since_tick, simulated, TICK_RATE);
            record.since_tick = self.since_tick * TICK_RATE;
        }
        true
    }
}
