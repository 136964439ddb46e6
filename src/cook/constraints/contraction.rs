//! The shape that fibres pull a free solid into, and the pressure that its volume then has to bear.

use crate::desc::{Solid, Stretch};

/// Fibres change a solid's length by no more than this factor. Harder ones count as just that hard.
const MOST_CHANGE: f32 = 10.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Contraction {
    /// Along the fibres, over the length at rest.
    pub length: f32,
    /// Pa.
    pub pressure: f32,
    pub fiber_stiffness: f32,
}

/// |F − R|² at this length and the same volume.
fn squared_strain(length: f32) -> f32 {
    (length - 1.0).powi(2) + 2.0 * (length.powf(-0.5) - 1.0).powi(2)
}

impl Contraction {
    /// `None` unless fibres pull on a solid that holds both its shape and its volume.
    pub fn of(solid: &Solid) -> Option<Self> {
        let (fiber, form) = (&solid.fiber, solid.stretch?);
        if !(solid.preserve_volume && fiber.stiffness > 0.0 && solid.stiffness > 0.0 && solid.stiffness.is_finite()) {
            return None;
        }
        // The stiffness of fibres that would hold the solid at a length, and its pressure there.
        let holding = |length: f32| {
            let width = length.powf(-0.5);
            let modulus = solid.stiffness * if form == Stretch::Nonlinear { 2.0 * squared_strain(length) } else { 1.0 };
            let (resistance, excess) = ((width - 1.0) * width.powi(3) + 1.0 - length, length - fiber.rest_scale);
            let pull = if fiber.scale_invariant { excess } else { excess.powi(3) / 2.0 };
            (modulus * (resistance / pull).abs(), modulus * (width - 1.0).abs() * width)
        };
        let furthest = fiber.rest_scale.clamp(MOST_CHANGE.recip(), MOST_CHANGE);
        let narrow = |(reached, beyond): (f32, f32), _| {
            let middle = reached.midpoint(beyond);
            if holding(middle).0 < fiber.stiffness { (middle, beyond) } else { (reached, middle) }
        };
        let length = (0..16).fold((1.0, furthest), narrow).0;
        Some(Self { length, pressure: holding(length).1, fiber_stiffness: fiber.stiffness.min(holding(furthest).0) })
    }

    pub fn squared_strain(&self) -> f32 {
        squared_strain(self.length)
    }

    /// How many times more easily the volume changes in this shape than at rest.
    pub fn volume_mobility(&self) -> f32 {
        (self.length.powi(-2) + 2.0 * self.length) / 3.0
    }
}
