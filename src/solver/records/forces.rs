//! What pushes on a cloth from outside, apart from what it touches.

use glam::{Vec2, Vec3};

use super::conditions::Conditions;
use super::motion::MotionRecord;
use crate::cook::Body;
use crate::gpu::record;
use crate::solver::kernels::Features;

record! {
    struct ForcesRecord as "Forces" {
        acceleration: Vec3,
        /// The share of velocity, relative to the frame, that survives a substep.
        decay: f32,
        random_acceleration: Vec3,
        seed: u32,
        /// Frame drag against the transform's spin, rad/s².
        drag_spin: Vec3,
        /// Pa.
        pressure: f32,
    }
}

impl ForcesRecord {
    pub(super) fn new(now: &Conditions) -> Self {
        let params = now.params;
        Self {
            acceleration: now.acceleration(),
            decay: if now.features.contains(Features::FLIES) { 1.0 } else { (-params.damping * now.substep_dt).exp() },
            random_acceleration: params.random_acceleration,
            seed: params.seed,
            drag_spin: now.whirl * params.frame_drag,
            pressure: params.pressure,
        }
    }
}

record! {
    struct AirRecord as "Air" {
        velocity: Vec3,
        /// Deceleration per squared speed, 1/m.
        drag: f32,
        spin: Vec3,
        /// m/s.
        gusts: f32,
        /// Of `drag`, the shares that act along the flow and across it.
        shares: Vec2,
        /// The fastest that the air moves, m/s.
        top_speed: f32,
        /// Seconds, wrapped at the period of the noise.
        time: f32,
    }
}

/// Deceleration per squared speed, 1/m; and the shares of that along the flow and across it.
pub(super) fn drag_of(now: &Conditions) -> (f32, Vec2) {
    let (air_density, fabric, rope) = (now.environment.air_density, &now.params.fabric, &now.params.rope);
    match now.shape.geometry.body {
        Body::Sheet(_) => {
            let (own, largest) = (Vec2::new(fabric.drag, fabric.lift.unwrap_or(fabric.drag)), fabric.air_coefficient());
            (0.5 * air_density * largest / fabric.density, own / largest.max(1e-9))
        }
        // Each particle has its own drag, for air of this density.
        Body::Jointed(_) => (air_density / 1.2, Vec2::ONE),
        Body::Solid(_) => (0.0, Vec2::ZERO),
        Body::Rope(_) => {
            (air_density * rope.drag * rope.radius / (rope.density * rope.cross_section() * now.scale), Vec2::ONE)
        }
    }
}

impl AirRecord {
    pub(super) fn new(now: &Conditions, motion: &MotionRecord) -> Self {
        let (environment, (drag, shares)) = (now.environment, drag_of(now));
        let (velocity, gusts) = (environment.wind + motion.frame_velocity - now.headwind, environment.gusts());
        let (spin, top_speed) = (motion.frame_spin - now.whirl, velocity.length() + 2.0 * gusts);
        Self { velocity, drag, spin, gusts, shares, top_speed, time: now.time }
    }
}
