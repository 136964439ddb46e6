//! The host's part of a neural garment's step: the body's motion, cut into the network's ticks.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use super::motion::{Motion, advance_ticks};
use super::setup::Cloth;
use crate::cook::{DESCRIPTOR_SIZE, History, Packed};
use crate::desc::Environment;
use crate::solver::Solver;
use crate::solver::kernels::{ClothRecord, Flags};
use crate::solver::skeleton::Skeleton;

impl Packed {
    /// The most elements of `inputs` that a step needs.
    pub(crate) fn input_size(&self) -> usize {
        (DESCRIPTOR_SIZE * self.joints.len()).div_ceil(4) * (2 + (Solver::MAX_STEP * self.rate) as usize)
    }
}

impl Cloth {
    /// Adds the network's descriptors to `inputs`, unless only the solver's result is shown. `motion` is the cloth's
    /// before this step.
    pub(crate) fn fill_network(
        &mut self,
        (mut motion, dt): (Motion, f32),
        skeleton: &Skeleton,
        environment: &Environment,
        record: &mut ClothRecord,
        inputs: &mut Vec<Vec4>,
    ) {
        let (Some(network), params) = (&self.setup.shape.network, &self.setup.params) else { return };
        if record.blend == 1.0 {
            self.history = None;
            return;
        }
        // The record's own frame stands still while nothing is solved, so the network has one to itself.
        let (network, mut frame) = (&network.0, ClothRecord::default());
        let lived = if params.paused { 0.0 } else { dt.min(Solver::MAX_STEP) };
        motion.advance(dt, lived, params, &mut frame);
        let pose = |share: f32| {
            let turn = Quat::from_array(frame.start_rotation).slerp(Quat::from_array(frame.rotation), share);
            let place = Affine3A::from_rotation_translation(turn, frame.start_offset * (1.0 - share) / frame.scale);
            let joint = |joint: usize| {
                let (start, end) = (skeleton.last()[joint], skeleton.joints[joint]);
                let [x, y, z] = [0, 1, 2].map(|row| start[row] + (end[row] - start[row]) * share);
                place * Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
            };
            network.joints.iter().map(|input| joint(input.joint)).collect::<Vec<_>>()
        };

        let mut descriptors = Vec::new();
        record.flags |= if self.history.is_none() { Flags::INFERS | Flags::NEW_NETWORK } else { Flags::INFERS }.bits();
        self.history.iter_mut().for_each(|history| {
            history.shift(Quat::from_array(frame.shift_rotation), frame.start_offset / frame.scale)
        });
        let history = self.history.get_or_insert_with(|| {
            // The start is a tick at which nothing is known to move, so the network need not run for it.
            let mut history = History::default();
            history.tick(&network.joints, &pose(0.0), network.rate, &mut Vec::new());
            self.since_tick = 0.0;
            history
        });
        History::describe_pose(
            &network.joints,
            &pose(1.0),
            environment.gravity.normalize_or(Vec3::NEG_Y),
            &mut descriptors,
        );
        record.ticks = advance_ticks(&mut self.since_tick, lived, network.rate);
        for later in (0..record.ticks).rev() {
            descriptors.resize(descriptors.len().next_multiple_of(4), 0.0);
            let share = 1.0 - (self.since_tick + later as f32 / network.rate) / lived;
            history.tick(&network.joints, &pose(share.clamp(0.0, 1.0)), network.rate, &mut descriptors);
        }
        descriptors.resize(descriptors.len().next_multiple_of(4), 0.0);
        (record.body_at, record.since_tick) = (inputs.len() as u32, self.since_tick * network.rate);
        record.motion_scale = params.motion_scale;
        inputs.extend(descriptors.chunks(4).map(Vec4::from_slice));
    }
}
