//! Gravity, air and winds, which all cloths of a solver share.

use glam::{Quat, Vec3, Vec4};

use super::table::{Takers, parameters};
use crate::error::{MAX_MAGNITUDE, Result, check_range, check_vector};

/// m/s².
pub(crate) const EARTH_GRAVITY: f32 = 9.81;

parameters! {
    /// What all cloths of a solver share.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Environment {
        /// The acceleration of free fall.
        gravity: Vec3 ["m/s²"] = Vec3::new(0.0, -EARTH_GRAVITY, 0.0) => { takers: Takers::WORLD };
        /// The air's mass per volume. Zero is a vacuum.
        air_density: f32 ["kg/m³"] = 1.2 => { valid: 0.0..=1e5, slider: 0.0..=10.0, takers: Takers::WORLD };
        /// The air's velocity.
        wind: Vec3 ["m/s"] = Vec3::ZERO => { key: "velocity", called: Some("the wind's velocity"), takers: Takers::WIND };
        /// The strength of gusts, as a share of the wind's speed.
        turbulence: f32 = 0.0 => { valid: 0.0..=10.0, slider: 0.0..=2.0, takers: Takers::WIND };
    }
}

impl Environment {
    /// m/s.
    pub(crate) fn gusts(&self) -> f32 {
        if self.air_density > 0.0 { self.wind.length() * self.turbulence } else { 0.0 }
    }
}

/// Where a wind blows, in metres of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Area {
    /// A ball.
    Sphere {
        /// Its centre.
        center: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// A box.
    Box {
        /// Its centre.
        center: Vec3,
        /// Its full extents.
        size: Vec3,
        /// Its turn about the centre.
        rotation: Quat,
    },
}

/// A wind that is added to the [`Environment`](crate::Environment)'s inside an area.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AreaWind {
    /// Where it blows.
    pub area: Area,
    /// m/s.
    pub velocity: Vec3,
    /// A further speed away from the area's centre, m/s. Negative sucks.
    pub outflow: f32,
    /// The strength of gusts, as a share of the speed.
    pub turbulence: f32,
    /// The share of the way from the rim to the centre over which it rises to full strength.
    pub falloff: f32,
}

impl AreaWind {
    /// A steady wind that fades over the outer quarter of its area.
    pub fn new(area: Area, velocity: Vec3) -> Self {
        Self { area, velocity, outflow: 0.0, turbulence: 0.0, falloff: 0.25 }
    }

    /// The centre, the half extents, and the rotation or, for a sphere, zero.
    pub(crate) fn bounds(&self) -> (Vec3, Vec3, Vec4) {
        match self.area {
            Area::Sphere { center, radius } => (center, Vec3::splat(radius), Vec4::ZERO),
            Area::Box { center, size, rotation } => (center, size / 2.0, Vec4::from(rotation).normalize_or(Vec4::W)),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (center, half, _) = self.bounds();
        check_vector("the area's center", center)?;
        check_vector("the wind's velocity", self.velocity)?;
        half.to_array()
            .into_iter()
            .try_for_each(|half| check_range("the area's radius or size", half, 1e-6..=MAX_MAGNITUDE))?;
        check_range("outflow", self.outflow, -1e5..=1e5)?;
        check_range("turbulence", self.turbulence, 0.0..=10.0)?;
        check_range("falloff", self.falloff, 0.0..=1.0)
    }

    pub(crate) fn speed(&self) -> f32 {
        self.velocity.length() + self.outflow.abs()
    }
}
