//! Colliders as the host sends them, and the forces that come back.

use glam::{IVec3, Vec2, Vec3, Vec4};

use crate::gpu::record;

record! {
    /// `src/solver/collision/packing.rs` says what each kind of shape keeps in `a` and `b`.
    struct ShapeRecord as "Shape" {
        a: Vec4,
        b: Vec4,
        rotation: Vec4,
    }
}

record! {
    struct ColliderRecord as "Collider" {
        start: ShapeRecord,
        end: ShapeRecord,
        kind_and_space: u32,
        /// The joint of `a` in the low half, and of `b` in the high.
        joints: u32,
        /// Sliding, then static.
        friction: Vec2,
    }
}

record! {
    /// `shaders/collision/forces.wgsl` writes it word by word.
    struct ForceSum {
        impulse: IVec3,
        /// About the origin of cloth space.
        angular_impulse: IVec3,
        pivot: Vec3,
        /// N, and N·m, for each step of the sums.
        units: [f32; 2],
    }
}
