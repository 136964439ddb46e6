//! Unity's Cloth component, in its own numbers. `docs/unity.md` says which mappings are inferred.

use glam::Vec3;

use super::material::Fabric;
use super::params::{ClothParams, Convergence, MAX_FREQUENCY, MotionScale, SelfCollision};
use super::table::{Table, parameters};
use crate::error::{MAX_MAGNITUDE, Result};

parameters! {
    /// The properties of a Unity Cloth, with Unity's defaults. Vectors are in drapery's right-handed axes: negate
    /// Unity's x.
    ///
    /// The per-vertex coefficients go in [`VertexMaps`](crate::VertexMaps) as they stand: `f32::MAX` is unlimited there
    /// too.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct UnityCloth {
        /// From 0 to 1.
        stretching_stiffness: f32 = 1.0 => { valid: 0.0..=1.0 };
        /// From 0 to 1.
        bending_stiffness: f32 = 0.0 => { valid: 0.0..=1.0 };
        /// Whether tethers hold the cloth.
        use_tethers: bool = true => {};
        /// Whether gravity acts.
        use_gravity: bool = true => {};
        /// The share of velocity lost in 0.1 s.
        damping: f32 = 0.0 => { valid: 0.0..=1.0 };
        /// Added to gravity.
        external_acceleration: Vec3 ["m/s²"] = Vec3::ZERO => {};
        /// The amplitude on each axis.
        random_acceleration: Vec3 ["m/s²"] = Vec3::ZERO => {};
        /// From 0 to 1.
        world_velocity_scale: f32 = 0.5 => { valid: 0.0..=1.0 };
        /// From 0 to 1.
        world_acceleration_scale: f32 = 1.0 => { valid: 0.0..=1.0 };
        /// The Coulomb coefficient on every collider.
        friction: f32 = 0.5 => { valid: 0.0..=100.0 };
        /// How much heavier a particle is for being pushed, which curbs the stretch there.
        collision_mass_scale: f32 ["1/m²"] = 0.0 => { valid: 0.0..=MAX_MAGNITUDE };
        /// Whether collisions are swept.
        use_continuous_collision: bool = true => {};
        /// Whether each triangle's centre collides.
        use_virtual_particles: bool = true => {};
        /// Substeps a second.
        solver_frequency: f32 ["Hz"] = 120.0 => { valid: 1.0..=MAX_FREQUENCY };
        /// The gap between particles. Zero is no self-collision.
        self_collision_distance: f32 ["m"] = 0.0 => { valid: 0.0..=100.0 };
        /// From 0 to 1.
        self_collision_stiffness: f32 = 0.2 => { valid: 0.0..=1.0 };
        /// The speed under which it sleeps.
        sleep_threshold: f32 ["m/s"] = 0.1 => { valid: 0.0..=MAX_MAGNITUDE };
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
        unity.check_rows()?;
        let cloth_distance = Some(unity.self_collision_distance).filter(|&distance| distance > 0.0);
        let params = Self {
            fabric: Fabric { drag: 0.0, ..Default::default() },
            convergence: Some(Convergence { stretch: unity.stretching_stiffness, bending: unity.bending_stiffness }),
            damping: rate_of(unity.damping).abs(),
            damping_brakes_flight: true,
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
