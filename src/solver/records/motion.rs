//! How a cloth's transform moves in a step, and how far the cloth may stray from its pose.

use glam::{Quat, Vec3};

use super::conditions::Conditions;
use crate::gpu::record;

record! {
    struct MotionRecord as "Motion" {
        /// The transform's rotation at the end of the step, and at its start as the cloth feels it.
        rotation: Quat,
        start_rotation: Quat,
        /// The part of the transform's motion that the cloth does not feel: it is shifted by that before the step.
        shift_rotation: Quat,
        origin: Vec3,
        scale: f32,
        start_offset: Vec3,
        shift_scale: f32,
        last_origin: Vec3,
        /// 0 shows the skinned pose, 1 the simulation.
        blend: f32,
        frame_velocity: Vec3,
        /// Negative never sleeps.
        sleep_speed: f32,
        frame_spin: Vec3,
        /// A factor on max distance and backstop.
        distance_scale: f32,
        /// Added to every velocity before the step.
        velocity: Vec3,
        /// The share of the motion within a free body that this step's damping takes.
        loss_within: f32,
    }
}

impl MotionRecord {
    pub(super) fn fill(&mut self, now: &Conditions) {
        let (params, geometry) = (now.params, &now.shape.geometry);
        self.sleep_speed = params.sleep_speed.unwrap_or(-1.0);
        self.distance_scale = if params.scale_distances || geometry.jointed().is_some() { now.scale } else { 1.0 };
        // Single points make up no body for damping to act within.
        let is_whole = !geometry.is_rope() || !geometry.surface.edges.is_empty();
        self.loss_within = if is_whole { -(-params.damping * now.seconds).exp_m1() } else { 0.0 };
    }
}
