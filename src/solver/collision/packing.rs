//! A collider as `shaders/collision/shapes.wgsl` reads it.

use glam::{Quat, Vec2, Vec3, Vec4};

use crate::desc::{Collider, Shape, Space};
use crate::solver::records::{ColliderRecord, IN_FRAME, IN_WORLD, ON_JOINTS, ShapeRecord};

/// A sphere (centre, radius) in each of `a` and `b`.
pub(super) const CAPSULE: u32 = 0;
/// Its centre and its half extents.
pub(super) const BOX: u32 = 1;
/// A point and the normal.
pub(super) const PLANE: u32 = 2;
/// Its origin and scale, and its place in the buffer of meshes.
pub(crate) const MESH: u32 = 3;

/// By their names in WGSL.
pub(crate) const SHAPE_KINDS: &[(&str, u32)] = &[("CAPSULE", CAPSULE), ("BOX", BOX), ("PLANE", PLANE), ("MESH", MESH)];

impl Collider {
    /// A collider that stands still. A sphere pair is left for its set to fill in.
    pub(super) fn record(&self) -> ColliderRecord {
        let (place, size) = (&self.transform, self.transform.scale.abs());
        let ball = |center: Vec3, radius: f32| place.apply(center).extend(radius * size);
        let (kind, a, b) = match self.shape {
            Shape::Sphere { center, radius } => (CAPSULE, ball(center, radius), ball(center, radius)),
            Shape::Capsule { a, b, radii } => (CAPSULE, ball(a, radii[0]), ball(b, radii[1])),
            Shape::Plane { point, normal } => {
                (PLANE, ball(point, 0.0), (place.rotation * normal * place.scale).normalize().extend(0.0))
            }
            Shape::Box { center, size: extents } => (BOX, ball(center, 0.0), (extents * size / 2.0).extend(0.0)),
            Shape::Mesh(mesh) => (MESH, place.translation.extend(place.scale), Vec4::X * mesh.at as f32),
            Shape::SpherePair(..) => (CAPSULE, Vec4::ZERO, Vec4::ZERO),
        };
        let (space, joint) = match self.space {
            Space::World => (IN_WORLD, 0),
            Space::Cloth => (IN_FRAME, 0),
            Space::Joint(joint) => (ON_JOINTS, u32::from(joint)),
        };
        let end = ShapeRecord { a, b, rotation: Quat::normalize(place.rotation).into() };
        let friction = Vec2::new(self.friction, self.static_friction.unwrap_or(self.friction));
        ColliderRecord { start: end, end, kind_and_space: kind | space << 8, joints: joint | joint << 16, friction }
    }
}
