//! Soft shadows, and the dark in folds: found for each pixel before the colour pass.

use wgpu::BindingResource::{Sampler, TextureView};

use super::pipelines::{
    DEPTH_FORMAT, Drawing, GLOBALS, attachment, color_attachment, depth_attachment, texture_binding,
};
use super::view::SHADOW_SIZE;
use crate::gpu;

pub(super) const NORMAL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgb10a2Unorm;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

pub(super) fn source() -> String {
    [GLOBALS, include_str!("../../shaders/render/occlusion.wgsl")].concat()
}

/// What depends on the picture's size.
#[derive(Debug)]
pub(super) struct Targets {
    depth: wgpu::TextureView,
    normals: wgpu::TextureView,
    shares: wgpu::TextureView,
    inputs: wgpu::BindGroup,
    /// For the colour pass.
    pub result: wgpu::BindGroup,
}

#[derive(Debug)]
pub(super) struct Occlusion {
    shadow_map: wgpu::TextureView,
    shadow_sampler: wgpu::Sampler,
    input_layout: wgpu::BindGroupLayout,
    pub result_layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

/// One of the two passes in which the caller draws its models.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Shadows,
    Normals,
}

impl Occlusion {
    pub fn new(device: &wgpu::Device, globals: &wgpu::BindGroupLayout) -> Self {
        let [depth, color] = [wgpu::TextureSampleType::Depth, Default::default()].map(texture_binding);
        let compares = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let [input_layout, result_layout] = [&[depth, compares, depth, color][..], &[color]]
            .map(|bindings| gpu::group_layout(device, wgpu::ShaderStages::FRAGMENT, bindings));
        let drawing =
            Drawing { vertex: "cover_screen", fragment: Some(("occlude", FORMAT)), samples: 1, ..Default::default() };
        Self {
            shadow_map: attachment(device, [SHADOW_SIZE; 2], DEPTH_FORMAT, 1),
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::LessEqual),
                ..Default::default()
            }),
            pipeline: drawing.create(
                device,
                &gpu::shader(device, "drapery.occlusion", source()),
                &[globals, &input_layout],
            ),
            input_layout,
            result_layout,
        }
    }

    pub fn targets(&self, device: &wgpu::Device, size: [u32; 2]) -> Targets {
        let [depth, normals, shares] =
            [DEPTH_FORMAT, NORMAL_FORMAT, FORMAT].map(|own| attachment(device, size, own, 1));
        let inputs =
            [TextureView(&self.shadow_map), Sampler(&self.shadow_sampler), TextureView(&depth), TextureView(&normals)];
        Targets {
            inputs: gpu::group(device, &self.input_layout, inputs),
            result: gpu::group(device, &self.result_layout, [TextureView(&shares)]),
            depth,
            normals,
            shares,
        }
    }

    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        globals: &wgpu::BindGroup,
        targets: &Targets,
        draw_models: impl Fn(&mut wgpu::RenderPass, Pass),
    ) {
        let mut record = |label, color: Option<&wgpu::TextureView>, depth, draw: &dyn Fn(&mut wgpu::RenderPass)| {
            let color = color.map(|view| color_attachment(view, None, wgpu::LoadOp::Clear(wgpu::Color::WHITE)));
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some(label),
                color_attachments: color.as_slice(),
                depth_stencil_attachment: depth,
                ..Default::default()
            });
            pass.set_bind_group(0, globals, &[]);
            draw(&mut pass);
        };
        let (shadow_map, depth) = (depth_attachment(&self.shadow_map, 1.0), depth_attachment(&targets.depth, 0.0));
        record("drapery.shadows", None, shadow_map, &|pass| draw_models(pass, Pass::Shadows));
        record("drapery.normals", Some(&targets.normals), depth, &|pass| draw_models(pass, Pass::Normals));
        record("drapery.occlusion", Some(&targets.shares), None, &|pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(1, &targets.inputs, &[]);
            pass.draw(0..3, 0..1);
        });
    }
}
