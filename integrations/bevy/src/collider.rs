//! The component of a collider.

use bevy::prelude::*;

use crate::params::Filter;

/// Makes the entity push cloth. It follows the entity's `GlobalTransform`, so it can be a child of a joint.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct ClothCollider {
    /// Its geometry.
    pub shape: ColliderShape,
    /// The Coulomb coefficient of cloth sliding on it.
    pub friction: f32,
    /// Which cloths it meets.
    pub filter: Filter,
    /// A skinned body that wears cloth meets only that, which is the fastest. With this it meets all cloth.
    pub meets_all: bool,
}

/// A collider's geometry, round the entity's origin and in its own space.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ColliderShape {
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A capsule along Y.
    Capsule {
        /// Its radius.
        radius: f32,
        /// Half the distance between the centres of its ends.
        half_length: f32,
    },
    /// A box.
    Cuboid {
        /// Its full extents.
        size: Vec3,
    },
    /// Everything below the plane Y = 0.
    Plane,
    /// The entity's own mesh, skinned or not.
    Mesh,
    /// Capsules that are fitted to the entity's skinned mesh. They are rougher than the mesh, and much cheaper.
    FittedCapsules,
}

impl ClothCollider {
    /// From a [`ColliderShape`], or from Bevy's `Sphere`, `Capsule3d` or `Cuboid`.
    pub fn new(shape: impl Into<ColliderShape>) -> Self {
        let library = drapery::Collider::new(drapery::Shape::Sphere { center: Vec3::ZERO, radius: 0.0 });
        Self { shape: shape.into(), friction: library.friction, filter: library.filter.into(), meets_all: false }
    }
}

impl Default for ClothCollider {
    /// The entity's own mesh.
    fn default() -> Self {
        Self::new(ColliderShape::Mesh)
    }
}

impl ColliderShape {
    /// With its axes scaled by `stretch`, as nearly as its kind allows. `None` for those that come from a mesh.
    pub(crate) fn primitive(self, stretch: Vec3) -> Option<drapery::Shape> {
        use drapery::Shape;
        Some(match self {
            Self::Sphere { radius } => Shape::Sphere { center: Vec3::ZERO, radius: radius * stretch.max_element() },
            Self::Capsule { radius, half_length } => {
                let end = Vec3::Y * half_length * stretch.y;
                Shape::Capsule { a: -end, b: end, radii: [radius * stretch.x.max(stretch.z); 2] }
            }
            Self::Cuboid { size } => Shape::Box { center: Vec3::ZERO, size: size * stretch },
            Self::Plane => Shape::Plane { point: Vec3::ZERO, normal: Vec3::Y },
            Self::Mesh | Self::FittedCapsules => return None,
        })
    }
}

impl From<Sphere> for ColliderShape {
    fn from(sphere: Sphere) -> Self {
        Self::Sphere { radius: sphere.radius }
    }
}

impl From<Capsule3d> for ColliderShape {
    fn from(capsule: Capsule3d) -> Self {
        Self::Capsule { radius: capsule.radius, half_length: capsule.half_length }
    }
}

impl From<Cuboid> for ColliderShape {
    fn from(cuboid: Cuboid) -> Self {
        Self::Cuboid { size: cuboid.size() }
    }
}
