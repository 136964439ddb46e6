//! What a picture shows, and how it is lit.

use glam::camera::rh::{proj::directx, view::look_to_mat4};
use glam::{Mat3, Mat4, Vec3, Vec4};

use super::camera::Camera;
use super::fog::{Fog, FogMeasure};
use super::model::Model;
use crate::gpu::record;

pub(super) const SHADOW_SIZE: u32 = 2048;
/// Linear RGB.
const SKY: Vec3 = Vec3::new(0.055, 0.065, 0.085);

record! {
    struct Globals {
        clip_from_world: Mat4,
        shadow_from_world: Mat4,
        eye: Vec3,
        shadow_texel: f32,
        to_light: Vec3,
        extent: f32,
        sky: Vec4,
        horizon: Vec4,
        ray_from_clip: Mat4,
        to_rim: Vec3,
        near: f32,
        looked_at: Vec3,
        view_height: f32,
    }
}

/// A model to draw.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Draw<'a> {
    /// Its indices and materials.
    pub model: &'a Model,
    /// In place of the model's own: a cloth's, from [`Solver::vertices`](crate::Solver::vertices).
    pub vertices: Option<wgpu::BufferSlice<'a>>,
    /// Applied to the vertices.
    pub transform: Mat4,
}

impl<'a> Draw<'a> {
    /// A model with its own vertices, placed.
    pub fn rigid(model: &'a Model, transform: Mat4) -> Self {
        Self { model, vertices: None, transform }
    }

    /// A model with a cloth's vertices.
    pub fn cloth(model: &'a Model, vertices: wgpu::BufferSlice<'a>) -> Self {
        Self { model, vertices: Some(vertices), transform: Mat4::IDENTITY }
    }
}

/// A line of an overlay.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Line([[u32; 4]; 2]);

impl Line {
    /// Between two points, in a linear colour with alpha.
    pub fn new(ends: [Vec3; 2], color: [u8; 4]) -> Self {
        Self(ends.map(|end| [end.x.to_bits(), end.y.to_bits(), end.z.to_bits(), u32::from_ne_bytes(color)]))
    }
}

/// Everything in a picture but its models.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// Shadows fall within about its distance of its target.
    pub camera: Camera,
    /// The height of a ground plane, m.
    pub ground: Option<f32>,
    /// Fog.
    pub fog: Option<Fog>,
    /// More fog over that, in order. Each is a pass of its own, whatever its `stage`.
    pub more_fog: Vec<Fog>,
    /// Drawn over the surfaces.
    pub lines: Vec<Line>,
}

impl View {
    /// No ground, fog or lines.
    pub fn new(camera: Camera) -> Self {
        Self { camera, ground: None, fog: None, more_fog: Vec::new(), lines: Vec::new() }
    }

    /// The light comes over the viewer's left shoulder, and a weaker one from behind the subject.
    pub(super) fn globals(&self, aspect: f32) -> Globals {
        let Camera { eye, target, fov } = self.camera;
        let extent = eye.distance(target) * (fov.to_radians() / 2.0).tan();
        let back = (eye - target).with_y(0.0).normalize_or(Vec3::Z);
        let to_light = (back * 0.45 + back.cross(Vec3::Y) * 0.65 + Vec3::Y * 0.85).normalize();
        let reach = extent * (1.4 * aspect).max(2.5);
        let shadow = directx::orthographic(-reach, reach, -reach, reach, -2.0 * reach, 2.0 * reach);
        Globals {
            clip_from_world: self.camera.projection(aspect) * self.camera.view(),
            shadow_from_world: shadow * look_to_mat4(target, -to_light, Vec3::Y),
            shadow_texel: 2.0 * reach / SHADOW_SIZE as f32,
            sky: SKY.extend(1.0),
            horizon: self.horizon().unwrap_or_default().extend(1.0),
            ray_from_clip: (self.camera.projection(aspect) * Mat4::from_mat3(Mat3::from_mat4(self.camera.view())))
                .inverse(),
            to_rim: (Vec3::Y * 0.35 - back * 0.8 - back.cross(Vec3::Y) * 0.55).normalize(),
            near: self.camera.projection(aspect).w_axis.z,
            looked_at: target,
            view_height: 2.0 * (fov.to_radians() / 2.0).tan(),
            eye,
            to_light,
            extent,
        }
    }

    fn fogs(&self) -> impl Iterator<Item = &Fog> {
        self.fog.iter().chain(&self.more_fog)
    }

    /// The colour that the ground fades to, if mist on it makes that differ from the backdrop.
    pub(super) fn horizon(&self) -> Option<Vec3> {
        let ground = self.ground.filter(|_| self.fogs().any(|fog| fog.measure == FogMeasure::Height))?;
        self.fogs().try_fold(SKY, |color, fog| {
            let amount = if fog.measure == FogMeasure::Height { fog.record().ok()?.amount(ground) } else { 1.0 };
            Some(color.lerp(fog.color, amount))
        })
    }

    /// The sky is infinitely far away, so all fog but that by height hides it.
    pub(super) fn backdrop(&self) -> wgpu::Color {
        let color =
            self.fogs().filter(|fog| fog.measure != FogMeasure::Height).last().map_or(SKY, |fog| fog.color).as_dvec3();
        wgpu::Color { r: color.x, g: color.y, b: color.z, a: 1.0 }
    }
}
