//! Colliders, and the cloths that they act on.

use glam::Vec3;

use super::handles::{ClothId, SkeletonId};
use super::shape::Shape;
use crate::error::{MAX_MAGNITUDE, Result, check_range, check_vector, invalid};
use crate::transform::Transform;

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
}

impl Collider {
    /// A collider in the world, with a friction of 0.4.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            transform: Transform::IDENTITY,
            space: Space::World,
            friction: 0.4,
            static_friction: None,
            reports_force: false,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.transform.check()?;
        check_range("friction", self.friction, 0.0..=100.0)?;
        check_range("static_friction", self.static_friction.unwrap_or(self.friction), self.friction..=100.0)?;
        let (points, sizes) = match self.shape {
            Shape::Sphere { center, radius } => ([center; 2], Vec3::splat(radius)),
            Shape::Capsule { a, b, radii } => ([a, b], Vec3::new(radii[0], radii[1], 0.0)),
            Shape::Plane { normal, .. } if normal.try_normalize().is_none() => {
                return Err(invalid("the plane's normal", format!("is {normal}, which has no direction")));
            }
            Shape::Plane { point, normal } => ([point, normal], Vec3::ZERO),
            Shape::Box { center, size } => ([center; 2], size),
            Shape::SpherePair(..) | Shape::Mesh(_) => return Ok(()),
        };
        points.into_iter().try_for_each(|point| check_vector("the collider's position", point))?;
        sizes
            .to_array()
            .into_iter()
            .try_for_each(|size| check_range("the collider's radius or size", size, 0.0..=MAX_MAGNITUDE))
    }
}
