//! Fog as a pass of its own.

use glam::{Mat4, Vec4};

use super::fog::{Fog, FogRecord};
use super::pipelines::{Drawing, color_attachment, uniform_buffer};
use crate::error::Result;
use crate::gpu::{self, record};

record! {
    struct Lens {
        view_from_clip: Mat4,
        world_from_view: Mat4,
        empty_depth: Vec4,
    }
}

pub(super) fn source(samples: u32) -> String {
    let (texture, parameter, sample) = match samples {
        1 => ("texture_depth_2d", "", "0u"),
        _ => ("texture_depth_multisampled_2d", ", @builtin(sample_index) index: u32", "index"),
    };
    let entry = format!(
        "@fragment fn blend(@builtin(position) pixel: vec4f{parameter}) -> @location(0) vec4f {{ return fog_over(pixel.xy, {sample}); }}"
    );
    format!(
        "alias DepthTexture = {texture};\n{}{}{entry}\n",
        Fog::WGSL,
        include_str!("../../shaders/render/fog_pass.wgsl")
    )
}

/// Blends fog over a finished picture, from its depth buffer. Pixels where nothing was drawn are left alone.
#[derive(Debug)]
pub struct FogPass {
    device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
    fog: wgpu::Buffer,
    lens: wgpu::Buffer,
}

impl FogPass {
    /// For colour targets of this format and sample count. Use an sRGB or float format, so that blending is linear.
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat, samples: u32) -> Self {
        let uniform = gpu::buffer_binding(wgpu::BufferBindingType::Uniform, false);
        let view_dimension = wgpu::TextureViewDimension::D2;
        let depths = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension,
            multisampled: samples > 1,
        };
        let layout = gpu::group_layout(device, wgpu::ShaderStages::FRAGMENT, &[uniform, uniform, depths]);
        let module = gpu::shader(device, "drapery.fog", source(samples));
        let drawing =
            Drawing { vertex: "cover", fragment: Some(("blend", format)), blends: true, samples, ..Default::default() };
        let pipeline = drawing.create(device, &module, &[&layout]);
        Self {
            device: device.clone(),
            layout,
            pipeline,
            fog: uniform_buffer::<FogRecord>(device),
            lens: uniform_buffer::<Lens>(device),
        }
    }

    /// Sets what the passes of the next submission use. `view` looks along −Z, and `empty_depth` is what the depth
    /// buffer was cleared to.
    pub fn update(&self, queue: &wgpu::Queue, fog: &Fog, view: Mat4, projection: Mat4, empty_depth: f32) -> Result<()> {
        let lens = Lens {
            view_from_clip: projection.inverse(),
            world_from_view: view.inverse(),
            empty_depth: Vec4::splat(empty_depth),
        };
        queue.write_buffer(&self.fog, 0, &fog.uniform()?);
        queue.write_buffer(&self.lens, 0, bytemuck::bytes_of(&lens));
        Ok(())
    }

    /// Records the pass. `depth` needs `TEXTURE_BINDING`; a multisampled `color` can be resolved into `resolve`.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        color: &wgpu::TextureView,
        resolve: Option<&wgpu::TextureView>,
        depth: &wgpu::TextureView,
    ) {
        let resources =
            [self.fog.as_entire_binding(), self.lens.as_entire_binding(), wgpu::BindingResource::TextureView(depth)];
        let group = gpu::group(&self.device, &self.layout, resources);
        let color_attachments = &[color_attachment(color, resolve, wgpu::LoadOp::Load)];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("drapery.fog"),
            color_attachments,
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}
