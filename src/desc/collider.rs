//! Colliders, and the cloths that they act on.

use super::handles::{ClothId, SkeletonId};
use super::shape::Shape;
use crate::error::{Result, check_range};
use crate::transform::Transform;

pub(crate) const DEFAULT_FRICTION: f32 = 0.4;

/// What a collider's coordinates are relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// The world.
    #[default]
    World,
    /// The transform of the cloth that it meets.
    Cloth,
    /// A joint of the skeleton that is the collider's scope. Coordinates are those of the rest pose, as for a vertex.
    Joint(u16),
}

/// Which cloths a collider acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Every cloth.
    All,
    /// One cloth. The collider is removed with it.
    Cloth(ClothId),
    /// Every cloth that is skinned to this skeleton. The collider is removed with it.
    Skeleton(SkeletonId),
}

/// Collision layers, a bit for each. Two things meet only if each one's `category` shares a bit with the other's
/// `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// The layers that it is in.
    pub category: u32,
    /// The layers that it meets.
    pub mask: u32,
}

impl Filter {
    /// In these layers, and meeting those.
    pub const fn new(category: u32, mask: u32) -> Self {
        Self { category, mask }
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.category & other.mask != 0 && other.category & self.mask != 0
    }
}

impl Default for Filter {
    /// In the first layer, and meeting all.
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

/// A solid that pushes cloth. Only the caller moves it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// Its geometry.
    pub shape: Shape,
    /// Applied to the shape. A sphere pair takes its spheres' instead.
    pub transform: Transform,
    /// What the result is relative to. A sphere pair takes its spheres' instead.
    pub space: Space,
    /// The Coulomb coefficient of cloth sliding on it.
    pub friction: f32,
    /// The coefficient that holds cloth at rest, if that is higher.
    pub static_friction: Option<f32>,
    /// Sums the force on it in each step, for [`Solver::read_forces`](crate::Solver::read_forces).
    pub reports_force: bool,
    /// Which cloths of its scope it meets.
    pub filter: Filter,
}

impl Collider {
    /// A collider in the world, with a friction of 0.4.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            transform: Transform::IDENTITY,
            space: Space::World,
            friction: DEFAULT_FRICTION,
            static_friction: None,
            reports_force: false,
            filter: Filter::default(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.transform.check()?;
        check_friction(self.friction, self.static_friction)?;
        self.shape.check()
    }
}

pub(crate) fn check_friction(sliding: f32, at_rest: Option<f32>) -> Result<()> {
    check_range("friction", sliding, 0.0..=100.0)?;
    check_range("static_friction", at_rest.unwrap_or(sliding), sliding..=100.0)
}
