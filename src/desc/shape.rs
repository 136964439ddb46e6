//! A collider's geometry.

use glam::Vec3;

use super::handles::{ColliderId, MeshId};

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
