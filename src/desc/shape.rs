//! A collider's geometry.

use glam::Vec3;

use super::handles::{ColliderId, MeshId};
use crate::error::{MAX_MAGNITUDE, Result, check_range, check_vector, invalid};
#[cfg(feature = "scene")]
use crate::mesh::Mesh;

/// A collider's geometry, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A ball.
    Sphere {
        /// Its centre.
        center: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// Two spheres and the cone that touches both.
    Capsule {
        /// The first sphere's centre.
        a: Vec3,
        /// The second sphere's centre.
        b: Vec3,
        /// The radius at `a`, then at `b`.
        radii: [f32; 2],
    },
    /// Everything behind a plane.
    Plane {
        /// A point on it.
        point: Vec3,
        /// The direction out of it.
        normal: Vec3,
    },
    /// A box along the axes; the collider's transform turns it.
    Box {
        /// Its centre.
        center: Vec3,
        /// Its full extents.
        size: Vec3,
    },
    /// The capsule between two sphere colliders of the same scope, wherever they go. Each may follow its own joint,
    /// and may be in any number of pairs.
    SpherePair(ColliderId, ColliderId),
    /// A mesh from [`Solver::add_mesh`](crate::Solver::add_mesh). Any number of colliders can share one.
    Mesh(MeshId),
}

impl Shape {
    pub(crate) fn check(&self) -> Result<()> {
        let (points, sizes) = match *self {
            Self::Sphere { center, radius } => ([center; 2], Vec3::splat(radius)),
            Self::Capsule { a, b, radii } => ([a, b], Vec3::new(radii[0], radii[1], 0.0)),
            Self::Plane { normal, .. } if normal.try_normalize().is_none() => {
                return Err(invalid("the plane's normal", format!("is {normal}, which has no direction")));
            }
            Self::Plane { point, normal } => ([point, normal], Vec3::ZERO),
            Self::Box { center, size } => ([center; 2], size),
            Self::SpherePair(..) | Self::Mesh(_) => return Ok(()),
        };
        points.into_iter().try_for_each(|point| check_vector("the collider's position", point))?;
        sizes
            .to_array()
            .into_iter()
            .try_for_each(|size| check_range("the collider's radius or size", size, 0.0..=MAX_MAGNITUDE))
    }

    /// From a point to the surface, m; negative inside. For a tapered capsule it is measured from the nearest point of the
    /// axis. `None` for a sphere pair or a mesh, which only their solver knows.
    pub fn distance(&self, point: Vec3) -> Option<f32> {
        Some(match *self {
            Self::Sphere { center, radius } => point.distance(center) - radius,
            Self::Capsule { a, b, radii } => {
                let along = ((point - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0);
                point.distance(a.lerp(b, along)) - radii[0] - (radii[1] - radii[0]) * along
            }
            Self::Plane { point: on, normal } => (point - on).dot(normal.normalize_or_zero()),
            Self::Box { center, size } => {
                let beyond = (point - center).abs() - size / 2.0;
                beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
            }
            Self::SpherePair(..) | Self::Mesh(_) => return None,
        })
    }

    /// The low and the high corner, where it has those by itself.
    #[cfg(feature = "scene")]
    pub(crate) fn bounds(&self) -> Option<[Vec3; 2]> {
        Some(match *self {
            Self::Sphere { center, radius } => [center - radius, center + radius],
            Self::Capsule { a, b, radii } => [a.min(b) - radii[0].max(radii[1]), a.max(b) + radii[0].max(radii[1])],
            Self::Box { center, size } => [center - size / 2.0, center + size / 2.0],
            Self::Plane { .. } | Self::SpherePair(..) | Self::Mesh(_) => return None,
        })
    }

    /// To draw, and to sew round. Of a plane it is a square; of what only a solver can look up, empty.
    #[cfg(feature = "scene")]
    pub(crate) fn mesh(&self) -> Mesh {
        match *self {
            Self::Sphere { center, radius } => Mesh::capsule(center, center, [radius; 2]),
            Self::Capsule { a, b, radii } => Mesh::capsule(a, b, radii),
            Self::Box { center, size } => Mesh::cuboid(center, size),
            Self::Plane { point, normal } => {
                let mut mesh = Mesh::grid(glam::Vec2::splat(4.0), [17; 2]);
                mesh.transform(glam::Mat4::from_rotation_translation(
                    glam::Quat::from_rotation_arc(Vec3::Y, normal.normalize()),
                    point,
                ));
                mesh
            }
            Self::SpherePair(..) | Self::Mesh(_) => Mesh::default(),
        }
    }
}
