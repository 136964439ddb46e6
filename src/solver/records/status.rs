//! What the GPU knows of a cloth and the host does not.

use glam::Vec3;

use crate::gpu::record;

record! {
    struct StatusRecord as "Status" {
        /// From the origin of the cloth's transform to that of cloth space.
        drift: Vec3,
        /// Seconds spent under the sleep speed.
        calm: f32,
        low: Vec3,
        /// Colliders within reach.
        near_count: u32,
        high: Vec3,
        /// The farthest that any collider's surface moves in a substep, m.
        collider_travel: f32,
        /// The bits `BROKEN`, `UNMEASURED` and `KEPT_OUTSIDE`, under what `shaders/collision/easing.wgsl` keeps.
        condition: u32,
        /// How often it has been reset for being broken.
        recoveries: u32,
        /// Seconds: the longest substep that the last step's frequency allowed, or 0 if there has been none; and what
        /// `calm` would be without the cloths that it is tied to.
        full_substep_dt: f32,
        own_calm: f32,
    }
}
