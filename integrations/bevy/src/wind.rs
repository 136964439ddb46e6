//! Winds, gravity and air.

use bevy::prelude::*;
use drapery::{Area, AreaWind, Environment};

/// What all cloth shares.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClothEnvironment {
    /// m/s².
    pub gravity: Vec3,
    /// kg/m³. Zero is a vacuum.
    pub air_density: f32,
}

impl Default for ClothEnvironment {
    fn default() -> Self {
        let Environment { gravity, air_density, .. } = default();
        Self { gravity, air_density }
    }
}

/// Blows on cloth. Winds add up.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Wind {
    /// m/s, along the entity's own axes.
    pub velocity: Vec3,
    /// The strength of gusts, as a share of the speed.
    pub turbulence: f32,
    /// Where it blows.
    pub area: WindArea,
}

/// Where a wind blows, round the entity's origin and in its own space. It fades over the outer quarter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum WindArea {
    /// All over the world.
    #[default]
    Everywhere,
    /// In a ball.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// In a box.
    Cuboid {
        /// Its full extents.
        size: Vec3,
    },
}

impl Wind {
    /// One that blows everywhere.
    pub fn new(velocity: Vec3, turbulence: f32) -> Self {
        Self { velocity, turbulence, area: WindArea::Everywhere }
    }
}

pub(crate) fn air<'a>(
    shared: ClothEnvironment,
    winds: impl IntoIterator<Item = (&'a Wind, &'a GlobalTransform)>,
) -> (Environment, Vec<AreaWind>) {
    let (mut environment, mut areas, mut speeds, mut gusts) = (Environment::default(), Vec::new(), 0.0, 0.0);
    (environment.gravity, environment.air_density) = (shared.gravity, shared.air_density);
    for (wind, place) in winds {
        let (scale, rotation, center) = place.to_scale_rotation_translation();
        let velocity = rotation * (wind.velocity * scale.signum());
        let area = match wind.area {
            _ if !rotation.is_finite() => continue,
            WindArea::Everywhere => {
                environment.wind += velocity;
                (speeds, gusts) = (speeds + velocity.length(), gusts + velocity.length() * wind.turbulence);
                continue;
            }
            WindArea::Sphere { radius } => Area::Sphere { center, radius: radius * scale.abs().max_element() },
            WindArea::Cuboid { size } => Area::Box { center, size: size * scale.abs(), rotation },
        };
        let mut own = AreaWind::new(area, velocity);
        own.turbulence = wind.turbulence;
        areas.push(own);
    }
    environment.turbulence = if speeds > 0.0 { gusts / speeds } else { 0.0 };
    (environment, areas)
}
