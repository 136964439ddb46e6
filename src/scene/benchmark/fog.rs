//! Times each curve and stage of fog.

use glam::{Mat4, Vec2, Vec3};

use super::{Timing, time_frames};
use crate::desc::Choice;
use crate::error::Result;
use crate::mesh::Mesh;
use crate::render::{Camera, Draw, Fog, FogCurve, FogStage, Material, Renderer, View, attachment};
use crate::scene::gpu::Gpu;

/// Draws a 256×256 sheet that fills a 1080p picture: without fog first, then with each stage and curve.
pub fn time_fog(gpu: &Gpu, frames: u32, mut progress: impl FnMut()) -> Result<Vec<(Option<Fog>, Timing)>> {
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Renderer::PICTURE_FORMAT);
    let model =
        renderer.model(&Mesh::grid(Vec2::splat(40.0), [256; 2]), &[(0, Material::new(Vec3::splat(0.4), 1.0))])?;
    let target = attachment(&gpu.device, [1920, 1080], Renderer::PICTURE_FORMAT, 1);
    let fogs = FogStage::ALL
        .iter()
        .flat_map(|&stage| FogCurve::ALL.iter().map(move |&curve| Some(Fog { stage, curve, ..Fog::default() })));
    let time = |fog: Option<Fog>| {
        let view = View { fog, ..View::new(Camera::new(Vec3::new(0.0, 3.0, 4.0), Vec3::ZERO)) };
        let timing = pollster::block_on(time_frames(gpu, frames, |encoder| {
            progress();
            renderer.draw(encoder, &target, &view, &[Draw::rigid(&model, Mat4::IDENTITY)])
        }))?;
        Ok((view.fog, timing))
    };
    std::iter::once(None).chain(fogs).map(time).collect()
}
