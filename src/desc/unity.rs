//! Unity's Cloth component, in its own numbers. `docs/unity.md` says which mappings are inferred.

use glam::Vec3;

use super::fabric::Fabric;
use super::params::{ClothParams, Convergence, MotionScale, SelfCollision};
use crate::error::{Result, check_range};

/// The properties of a Unity Cloth, with Unity's defaults. Vectors are in drapery's right-handed axes: negate Unity's x.
///
/// The per-vertex coefficients go in [`VertexMaps`](crate::VertexMaps) as they stand: `f32::MAX` is unlimited there too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UnityCloth {
    /// From 0 to 1.
    pub stretching_stiffness: f32,
    /// From 0 to 1.
    pub bending_stiffness: f32,
    /// Whether tethers hold the cloth.
    pub use_tethers: bool,
    /// Whether gravity acts.
    pub use_gravity: bool,
    /// The share of velocity lost in 0.1 s.
    pub damping: f32,
    /// m/s².
    pub external_acceleration: Vec3,
    /// m/s².
    pub random_acceleration: Vec3,
    /// From 0 to 1.
    pub world_velocity_scale: f32,
    /// From 0 to 1.
    pub world_acceleration_scale: f32,
    /// The Coulomb coefficient on every collider.
    pub friction: f32,
    /// 1/m².
    pub collision_mass_scale: f32,
    /// Whether collisions are swept.
    pub use_continuous_collision: bool,
    /// Whether each triangle's centre collides.
    pub use_virtual_particles: bool,
    /// Hz.
    pub solver_frequency: f32,
    /// m/s.
    pub sleep_threshold: f32,
    /// Between particles, m. Zero is no self-collision.
    pub self_collision_distance: f32,
    /// From 0 to 1.
    pub self_collision_stiffness: f32,
}

impl Default for UnityCloth {
    fn default() -> Self {
        Self {
            stretching_stiffness: 1.0,
            bending_stiffness: 0.0,
            use_tethers: true,
            use_gravity: true,
            damping: 0.0,
            external_acceleration: Vec3::ZERO,
            random_acceleration: Vec3::ZERO,
            world_velocity_scale: 0.5,
            world_acceleration_scale: 1.0,
            friction: 0.5,
            collision_mass_scale: 0.0,
            use_continuous_collision: true,
            use_virtual_particles: true,
            solver_frequency: 120.0,
            sleep_threshold: 0.1,
            self_collision_distance: 0.0,
            self_collision_stiffness: 0.2,
        }
    }
}

/// The rate, 1/s, at which `share` of something is lost in 0.1 s. A share of 1 would need an infinite one.
fn rate_of(share: f32) -> f32 {
    -10.0 * (1.0 - share).max(1e-3).ln()
}

impl ClothParams {
    /// Parameters that keep Unity's ways: no air and no thickness, colliders that move even pinned vertices, and
    /// distances that grow with the object's scale.
    pub fn from_unity(unity: &UnityCloth) -> Result<Self> {
        check_range("damping", unity.damping, 0.0..=1.0)?;
        check_range("world_velocity_scale", unity.world_velocity_scale, 0.0..=1.0)?;
        check_range("self_collision_distance", unity.self_collision_distance, 0.0..=100.0)?;
        let cloth_distance = Some(unity.self_collision_distance).filter(|&distance| distance > 0.0);
        let params = Self {
            fabric: Fabric { drag: 0.0, ..Default::default() },
            convergence: Some(Convergence { stretch: unity.stretching_stiffness, bending: unity.bending_stiffness }),
            damping: rate_of(unity.damping).abs(),
            thickness: 0.0,
            gravity_scale: f32::from(u8::from(unity.use_gravity)),
            acceleration: unity.external_acceleration,
            random_acceleration: unity.random_acceleration,
            frequency: Some(unity.solver_frequency),
            tethers: unity.use_tethers,
            virtual_particles: unity.use_virtual_particles,
            virtual_pattern: vec![Vec3::splat(1.0 / 3.0)],
            continuous_collision: unity.use_continuous_collision,
            friction: Some(unity.friction),
            collision_mass_scale: unity.collision_mass_scale,
            colliders_move_pins: true,
            scale_distances: true,
            self_collision: cloth_distance.map_or(SelfCollision::Off, |_| SelfCollision::Particles),
            cloth_distance,
            cloth_stiffness: unity.self_collision_stiffness,
            world_acceleration_scale: MotionScale::splat(unity.world_acceleration_scale),
            frame_drag: rate_of(unity.world_velocity_scale).abs(),
            sleep_speed: Some(unity.sleep_threshold),
            ..Self::default()
        };
        params.check().map(|()| params)
    }
}
