//! Makes room for a garment's pins among its wearer's capsules.

use glam::{Mat4, Vec2, Vec3};

use crate::cook::ClothShape;
use crate::desc::{Collider, Shape, Space};
use crate::mesh::Influences;

/// Capsules make room for about this many pins of each garment, down to this share of their radius.
const PINS_CLEARED: usize = 200;
const NARROWEST: f32 = 0.6;

/// Narrows the capsules that swallow a garment's pins in one of the poses, as a helmet's does a collar. They
/// would push the next row away from pins that cannot follow.
pub(crate) fn clear_pins<'a>(
    capsules: &mut [Collider],
    poses: &[Vec<Mat4>],
    worn: impl Iterator<Item = &'a ClothShape>,
) {
    let pins: Vec<(Vec3, Influences)> = worn
        .flat_map(|shape| {
            let (mesh, pinned) = (shape.mesh(), &shape.anchors.pinned_particles);
            let some = pinned
                .iter()
                .step_by(1 + pinned.len() / PINS_CLEARED)
                .map(|&particle| shape.vertex_near(particle) as usize);
            some.map(|vertex| (mesh.positions[vertex], mesh.influences[vertex]))
        })
        .collect();
    for capsule in capsules {
        let (Shape::Capsule { a, b, radii }, Space::Joint(joint)) = (&mut capsule.shape, capsule.space) else {
            continue;
        };
        let least = Vec2::from(*radii) * NARROWEST;
        for (joints, unpose) in poses.iter().map(|joints| (joints, joints[usize::from(joint)].inverse())) {
            for pin in pins.iter().map(|(at, influences)| (unpose * influences.matrix(joints)).transform_point3(*at)) {
                let along = ((pin - *a).dot(*b - *a) / a.distance_squared(*b).max(1e-12)).clamp(0.0, 1.0);
                let (shares, now) = (Vec2::new(1.0 - along, along), Vec2::from(*radii));
                let depth = now.dot(shares) - pin.distance(a.lerp(*b, along));
                if depth > 0.0 {
                    *radii = (now - shares * depth / shares.length_squared()).max(least).into();
                }
            }
        }
    }
}
