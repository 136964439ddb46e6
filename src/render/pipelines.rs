//! The wgpu descriptions that the render passes share.

use wgpu::TextureUsages as Usage;

use super::fog::Fog;
use crate::gpu;

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(super) const GLOBALS: &str = include_str!("../../shaders/render/globals.wgsl");

pub(super) fn source(fog_stage: u8) -> String {
    let (fabric, draw) =
        (include_str!("../../shaders/render/fabric.wgsl"), include_str!("../../shaders/render/draw.wgsl"));
    [&format!("const FOG_STAGE = {fog_stage}u;\n"), Fog::WGSL, GLOBALS, fabric, draw].concat()
}

pub(super) fn texture_binding(sample_type: wgpu::TextureSampleType) -> wgpu::BindingType {
    wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Drawing<'a> {
    pub vertex: &'a str,
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub fragment: Option<(&'a str, wgpu::TextureFormat)>,
    pub topology: wgpu::PrimitiveTopology,
    pub depth_test: Option<wgpu::CompareFunction>,
    /// Blends over what is there, and leaves the depth alone.
    pub blends: bool,
    pub samples: u32,
}

impl Drawing<'_> {
    pub fn create(
        &self,
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
        groups: &[&wgpu::BindGroupLayout],
    ) -> wgpu::RenderPipeline {
        let blend = self.blends.then_some(wgpu::BlendState::ALPHA_BLENDING);
        let targets = &[self.fragment.map(|(_, format)| wgpu::ColorTargetState {
            format,
            blend,
            write_mask: wgpu::ColorWrites::ALL,
        })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.vertex),
            layout: Some(&gpu::pipeline_layout(device, groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            fragment: self.fragment.map(|(entry, _)| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets,
            }),
            primitive: wgpu::PrimitiveState { topology: self.topology, ..Default::default() },
            depth_stencil: self.depth_test.map(|compare| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(!self.blends),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

pub(super) fn uniform_buffer<T>(device: &wgpu::Device) -> wgpu::Buffer {
    gpu::buffer(
        device,
        "drapery.uniform",
        size_of::<T>() as u64,
        wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
    )
}

pub(crate) fn texture_descriptor(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: Usage,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some("drapery"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(crate) fn attachment(
    device: &wgpu::Device,
    size: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let usage = if format == DEPTH_FORMAT || sample_count == 1 {
        Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING
    } else {
        Usage::RENDER_ATTACHMENT
    };
    device
        .create_texture(&wgpu::TextureDescriptor { sample_count, ..texture_descriptor(size, format, usage) })
        .create_view(&Default::default())
}

pub(super) fn color_attachment<'a>(
    view: &'a wgpu::TextureView,
    resolve_target: Option<&'a wgpu::TextureView>,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target,
        ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
    })
}

pub(super) fn depth_attachment(
    view: &wgpu::TextureView,
    clear: f32,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store: wgpu::StoreOp::Store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}
