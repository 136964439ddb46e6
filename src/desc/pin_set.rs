//! Pins that take hold and let go.

use crate::error::{Result, check_range};
use crate::transform::Transform;

/// Vertices that are held where they were when the set [took hold](crate::Solver::hold), as its target has moved since.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PinSet {
    /// In the mesh's own order. One that is pinned for good stays with its pose.
    pub vertices: Vec<u32>,
    /// At 1 they follow exactly, and at 0 not at all. Between those they hang on a spring, which the whole object's
    /// weight stretches by 5 cm times (1 − strength) / strength.
    pub strength: f32,
    /// What they follow, in the world: a collider's transform, say, or a joint's. `None` is the cloth's own pose.
    pub target: Option<Transform>,
    /// Those of a solid that lie inside its surface.
    pub(crate) particles: Vec<u32>,
}

impl PinSet {
    /// A set of full strength that follows the cloth's own pose.
    pub fn new(vertices: impl IntoIterator<Item = u32>) -> Self {
        Self { vertices: vertices.into_iter().collect(), strength: 1.0, target: None, particles: Vec::new() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("the pins' strength", self.strength, 0.0..=1.0)?;
        self.target.iter().try_for_each(Transform::check)
    }
}
