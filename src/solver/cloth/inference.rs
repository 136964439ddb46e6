//! The host's part of a neural garment's step: the body's motion, cut into the network's ticks.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::motion::{Motion, advance_ticks};
use super::state::Cloth;
use crate::cook::{DESCRIPTOR_SIZE, History, Packed, describe_shape, pose_size};
use crate::desc::Environment;
use crate::solver::Solver;
use crate::solver::kernels::{COMMON, EACH, Features, Kernel, Workgroup, shaders};
use crate::solver::records::{ClothRecord, Flags, MotionRecord};
use crate::solver::region::{Region, Store};
use crate::solver::schedule::Dispatcher;
use crate::solver::skeleton::Skeleton;

static INFER: Kernel = Kernel {
    name: "Infer",
    sources: &[COMMON, shaders!["cloth/infer"]],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(128),
};

static DISPLACE: Kernel = Kernel {
    name: "Displace",
    sources: &[COMMON, shaders!["cloth/morph", "cloth/pose", "cloth/displace"], EACH],
    features: Features::MORPHED,
    workgroup: Workgroup::Items,
};

/// Each particle's inferred place at the step's start and end, and after all those each unit of the network.
pub(crate) static INFERENCE: Region = Region {
    name: "inference",
    store: Store::State,
    length: |cloth| cloth.setup.network().map_or(0, |network| 2 * cloth.particles() + network.width),
};

pub(crate) fn dispatch_inference(out: &mut Dispatcher) {
    if out.has(Features::NEURAL) && out.extent.infers {
        out.call(&INFER, 1, [0; 3]);
        out.call(&DISPLACE, out.extent.particles, [0; 3]);
    }
}

impl Packed {
    /// The most elements of `inputs` that a step needs.
    pub(crate) fn input_size(&self) -> usize {
        let ticks = 1 + (Solver::MAX_STEP * self.rate) as usize;
        pose_size(self.joints.len(), self.morphs.len()).div_ceil(4)
            + (DESCRIPTOR_SIZE * self.joints.len()).div_ceil(4) * ticks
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
        if record.motion.blend == 1.0 {
            self.history = None;
            return;
        }
        // The record's own frame stands still while nothing is solved, so the network has one to itself.
        let (network, mut frame) = (&network.0, MotionRecord::default());
        let lived = if params.paused { 0.0 } else { dt.min(Solver::MAX_STEP) };
        motion.advance(dt, lived, params, &mut frame);
        let pose = |share: f32| {
            let turn = frame.start_rotation.slerp(frame.rotation, share);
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
        self.history
            .iter_mut()
            .for_each(|history| history.shift(frame.shift_rotation, frame.start_offset / frame.scale));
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
        describe_shape(&network.morphs, skeleton.weights(), &mut descriptors);
        record.ticks = advance_ticks(&mut self.since_tick, lived, network.rate);
        for later in (0..record.ticks).rev() {
            descriptors.resize(descriptors.len().next_multiple_of(4), 0.0);
            let share = 1.0 - (self.since_tick + later as f32 / network.rate) / lived;
            history.tick(&network.joints, &pose(share.clamp(0.0, 1.0)), network.rate, &mut descriptors);
        }
        descriptors.resize(descriptors.len().next_multiple_of(4), 0.0);
        (record.network.descriptors_at, record.since_tick) = (inputs.len() as u32, self.since_tick * network.rate);
        record.network.motion_scale = params.motion_scale;
        inputs.extend(descriptors.chunks(4).map(Vec4::from_slice));
    }
}
