//! Moving the camera by hand.

use glam::{Quat, Vec2, Vec3};

use crate::render::Camera;

const RADIANS_PER_PIXEL: f32 = 0.006;
/// Short of straight up and down, where the picture would flip.
const MAX_PITCH: f32 = 1.5;

pub fn orbit(camera: &mut Camera, pixels: Vec2) {
    let offset = camera.eye - camera.target;
    let yaw = offset.x.atan2(offset.z) - pixels.x * RADIANS_PER_PIXEL;
    let pitch = (offset.normalize().y.asin() + pixels.y * RADIANS_PER_PIXEL).clamp(-MAX_PITCH, MAX_PITCH);
    camera.eye = camera.target + Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch) * Vec3::Z * offset.length();
}

/// The move that keeps what lies at the target under the pointer.
pub fn pan(camera: &Camera, pixels: Vec2, size: Vec2) -> Vec3 {
    camera.target - point_at(camera, size / 2.0 + pixels, size, camera.eye.distance(camera.target))
}

pub fn zoom(camera: &mut Camera, notches: f32) {
    dolly(camera, 0.88f32.powf(notches.clamp(-20.0, 20.0)));
}

/// Multiplies the distance to the target.
pub fn dolly(camera: &mut Camera, factor: f32) {
    camera.eye = camera.target + ((camera.eye - camera.target) * factor).clamp_length(1e-2, 1e5);
}

/// The point under a pixel, `depth` metres along the view direction.
pub fn point_at(camera: &Camera, pixel: Vec2, size: Vec2, depth: f32) -> Vec3 {
    let ray = camera.ray(pixel, size);
    camera.eye + ray * depth / ray.dot((camera.target - camera.eye).normalize())
}

pub fn depth_of(camera: &Camera, point: Vec3) -> f32 {
    (point - camera.eye).dot((camera.target - camera.eye).normalize())
}
