//! A particle of bone cloth, and what a joint does with it.

use std::f32::consts::PI;

use glam::Vec3;

/// Metres. Joints closer than this are one particle.
pub(super) const SHORTEST_BONE: f32 = 1e-5;

/// A particle. `shaders/cloth/bone_particles.wgsl` explains the numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BoneParticle {
    pub position: Vec3,
    pub joint: u16,
    /// Kilograms.
    pub mass: f32,
    /// Metres from its animated place; 0 pins it.
    pub travel: f32,
    pub radius: f32,
    pub damping: f32,
    pub gravity_scale: f32,
    pub drag: f32,
    pub frequency: f32,
    pub damping_ratio: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Aims,
    Shifts,
    Displaces,
}

/// What a joint does with its particle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bone {
    pub action: Action,
    pub particle: u32,
    pub head: Vec3,
    pub tail: Vec3,
    pub tail_joint: u16,
    /// Radians.
    pub limit: f32,
    /// Its spring, and its place in that.
    pub vrm: Option<[usize; 2]>,
}

impl Bone {
    pub fn new(action: Action, particle: u32, head: Vec3, bone_particle: &BoneParticle) -> Self {
        Self {
            action,
            particle,
            head,
            tail: bone_particle.position,
            tail_joint: bone_particle.joint,
            limit: PI,
            vrm: None,
        }
    }
}
