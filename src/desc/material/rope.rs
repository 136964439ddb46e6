//! What ropes and single points are made of.

use std::f32::consts::PI;

use crate::desc::table::parameters;

parameters! {
    /// The material of a [rope](crate::ClothShape::cook_rope).
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Rope {
        /// Of the tube that collides and is drawn, or of the ball round a single point.
        radius: f32 ["m"] = 0.01 => { valid: 1e-5..=100.0, slider: 0.001..=0.1 };
        /// Mass per volume.
        density: f32 ["kg/m³"] = 1000.0 => { valid: 1e-2..=1e6, slider: 10.0..=1e4 };
        /// Tension over strain.
        stretch: f32 ["N"] = 1e6 => { valid: 0.0..=f32::INFINITY, slider: 1.0..=1e7 };
        /// Bending rigidity. A rope is straight at rest, however it was drawn.
        bending: f32 ["N·m²"] = 0.0 => { valid: 0.0..=f32::INFINITY, slider: 0.0..=1.0 };
        /// Internal damping: a dashpot of this times the bending rigidity.
        bending_viscosity: f32 ["s"] = 0.02 => { valid: 0.0..=10.0, slider: 0.0..=0.1 };
        /// Drag coefficient, in air that blows across it. A single point has two fifths of this, as a ball does.
        drag: f32 = 1.2 => { valid: 0.0..=100.0, slider: 0.0..=4.0 };
        /// The share of its speed that a point keeps when it bounces off a collider.
        restitution: f32 = 0.0 => { valid: 0.0..=1.0 };
    }
}

impl Rope {
    /// m².
    pub(crate) fn cross_section(&self) -> f32 {
        PI * self.radius * self.radius
    }
}
