//! The passes that make a picture.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::fog::{Fog, FogRecord, FogStage};
use super::fog_pass::FogPass;
use super::material::{Material, noise};
use super::model::{Model, Uploader};
use super::occlusion::{self, NORMAL_FORMAT, Occlusion, Pass};
use super::pipelines::{
    self, DEPTH_FORMAT, Drawing, attachment, color_attachment, depth_attachment, texture_binding, texture_descriptor,
    uniform_buffer,
};
use super::view::{Draw, Globals, Line, View};
use crate::error::{Result, check_range, invalid};
use crate::gpu::{self, Readback};
use crate::mesh::{Mesh, Vertex};
use crate::picture::Picture;

const SAMPLES: u32 = 4;
/// Linear RGB.
const GROUND: Vec3 = Vec3::new(0.17, 0.155, 0.145);

/// Two-sided cloth with fabric shading, textures, soft shadows, ambient occlusion, 4× multisampling and fog.
#[derive(Debug)]
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Uniforms and the sampler; a part's textures.
    layouts: [wgpu::BindGroupLayout; 2],
    format: wgpu::TextureFormat,
    uniforms: wgpu::BindGroup,
    globals: wgpu::Buffer,
    fog: wgpu::Buffer,
    occlusion: Occlusion,
    shadows: wgpu::RenderPipeline,
    normals: wgpu::RenderPipeline,
    lines: wgpu::RenderPipeline,
    sky: wgpu::RenderPipeline,
    /// By fragment shader and `FOG_STAGE`. These and the next three are made when first needed.
    surfaces: HashMap<(&'static str, u8), wgpu::RenderPipeline>,
    fog_passes: Vec<FogPass>,
    ground: Option<Model>,
    /// Multisampled colour and depth.
    targets: Option<([wgpu::TextureView; 2], Arc<occlusion::Targets>)>,
}

const fn stream(
    array_stride: u64,
    step_mode: wgpu::VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
}

const SURFACE_STREAMS: [Option<wgpu::VertexBufferLayout>; 4] = [
    Some(Vertex::LAYOUT),
    stream(24, wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![3 => Float32x2, 4 => Float32x4]),
    stream(4, wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![5 => Unorm8x4]),
    stream(
        112,
        wgpu::VertexStepMode::Instance,
        &wgpu::vertex_attr_array![
            6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Float32x4, 11 => Float32x4, 12 => Float32x4
        ],
    ),
];
const LINE_STREAMS: [Option<wgpu::VertexBufferLayout>; 1] =
    [stream(16, wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4])];

impl Renderer {
    /// The format that [`Renderer::picture`] needs.
    pub const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

    /// For targets of this format, which should be an sRGB one.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let uniform = gpu::buffer_binding(wgpu::BufferBindingType::Uniform, false);
        let filters = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let volume = wgpu::BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: wgpu::TextureViewDimension::D3,
            multisampled: false,
        };
        let layouts = [&[uniform, uniform, filters, volume][..], &[texture_binding(Default::default()); 5]]
            .map(|bindings| gpu::group_layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, bindings));
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            address_mode_w: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let (globals, fog) = (uniform_buffer::<Globals>(device), uniform_buffer::<FogRecord>(device));
        let bound = [
            globals.as_entire_binding(),
            fog.as_entire_binding(),
            wgpu::BindingResource::Sampler(&sampler),
            wgpu::BindingResource::TextureView(&noise(device, queue)),
        ];
        let (uniforms, occlusion) = (gpu::group(device, &layouts[0], bound), Occlusion::new(device, &layouts[0]));
        let module = gpu::shader(device, "drapery.draw", pipelines::source(0));
        let depth_test = Some(wgpu::CompareFunction::Less);
        let shadows =
            Drawing { vertex: "cast_shadow", buffers: &SURFACE_STREAMS, depth_test, samples: 1, ..Default::default() };
        let normals = Drawing {
            vertex: "place",
            fragment: Some(("write_normal", NORMAL_FORMAT)),
            depth_test: Some(wgpu::CompareFunction::Greater),
            ..shadows
        };
        let normals = normals.create(device, &module, &layouts.each_ref());
        let lines = Drawing {
            vertex: "place_line",
            buffers: &LINE_STREAMS,
            fragment: Some(("shade_line", format)),
            topology: wgpu::PrimitiveTopology::LineList,
            depth_test: Some(wgpu::CompareFunction::Greater),
            blends: true,
            samples: SAMPLES,
        };
        let sky = Drawing {
            vertex: "cover_screen",
            buffers: &[],
            fragment: Some(("shade_sky", format)),
            topology: wgpu::PrimitiveTopology::TriangleList,
            ..lines
        };
        let [shadows, lines, sky] =
            [shadows, lines, sky].map(|drawing| drawing.create(device, &module, &[&layouts[0]]));
        let (device, queue, surfaces) = (device.clone(), queue.clone(), Default::default());
        Self {
            device,
            queue,
            layouts,
            format,
            uniforms,
            globals,
            fog,
            occlusion,
            shadows,
            normals,
            lines,
            sky,
            surfaces,
            fog_passes: Vec::new(),
            ground: None,
            targets: None,
        }
    }

    /// Uploads a mesh. Each material goes with a number of triangles, in the order of [`Mesh::triangles`]; the last one
    /// also takes those that are left.
    pub fn model(&self, mesh: &Mesh, materials: &[(usize, Material)]) -> Result<Model> {
        Uploader { device: &self.device, queue: &self.queue, layout: &self.layouts[1] }.model(mesh, materials)
    }

    /// Records a picture into `target`. The view's uniforms are written through the queue, so draw once a submission.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        view: &View,
        draws: &[Draw],
    ) -> Result<()> {
        view.camera.check()?;
        let size = [target.texture().width(), target.texture().height()];
        let aspect = size[0] as f32 / size[1] as f32;
        let globals = view.globals(aspect);
        let fog = view.fog.as_ref().map_or(Ok(FogRecord::clear_air()), Fog::record)?;
        self.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));
        self.queue.write_buffer(&self.fog, 0, bytemuck::bytes_of(&fog));
        let ([color, depth], occlusion) = self.targets(size);
        if self.ground.is_none() {
            self.ground = Some(self.ground_model()?);
        }
        let stage = view.fog.as_ref().map_or(FogStage::Post, |fog| fog.stage);
        let post: Vec<&Fog> = view.fog.iter().filter(|_| stage == FogStage::Post).chain(&view.more_fog).collect();
        let coarse_stage = if stage == FogStage::Vertex { FogStage::Fragment } else { stage };
        let [fine, coarse, floor] = [("shade", stage), ("shade", coarse_stage), ("shade_ground", coarse_stage)]
            .map(|(shader, stage)| self.surface_pipeline(shader, stage));
        let longest_edge = fog.longest_edge();
        let pipeline_of = |draw: &Draw| {
            if self.ground.as_ref().is_some_and(|ground| std::ptr::eq(ground, draw.model)) {
                return &floor;
            }
            let scale = (0..3).map(|axis| draw.transform.col(axis).length()).fold(0.0, f32::max);
            if draw.model.longest_edge * scale > longest_edge { &coarse } else { &fine }
        };

        let under_target = |height| {
            Mat4::from_translation(view.camera.target.with_y(height)) * Mat4::from_scale(Vec3::splat(globals.extent))
        };
        let ground =
            self.ground.as_ref().zip(view.ground).map(|(model, height)| Draw::rigid(model, under_target(height)));
        let all: Vec<Draw> = draws.iter().copied().chain(ground).collect();
        let instances = self.instances(&all);
        self.occlusion.record(encoder, &self.uniforms, &occlusion, |pass, kind| match kind {
            Pass::Shadows => draw_models(pass, draws, &instances, |_| &self.shadows),
            Pass::Normals => draw_models(pass, &all, &instances, |_| &self.normals),
        });

        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("drapery.draw"),
            color_attachments: &[color_attachment(
                &color,
                post.is_empty().then_some(target),
                wgpu::LoadOp::Clear(view.backdrop()),
            )],
            depth_stencil_attachment: depth_attachment(&depth, 0.0),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.uniforms, &[]);
        pass.set_bind_group(2, &occlusion.result, &[]);
        if view.horizon().is_some() {
            pass.set_pipeline(&self.sky);
            pass.draw(0..3, 0..1);
        }
        draw_models(&mut pass, &all, &instances, pipeline_of);
        self.draw_lines(&mut pass, &view.lines);
        drop(pass);

        // Each has uniforms of its own, since all are written before any pass runs.
        let wanted = post.len().max(self.fog_passes.len());
        self.fog_passes.resize_with(wanted, || FogPass::new(&self.device, self.format, SAMPLES));
        for (fog, pass) in post.iter().zip(&self.fog_passes) {
            pass.update(&self.queue, fog, view.camera.view(), view.camera.projection(aspect), 0.0)?;
            pass.draw(encoder, &color, Some(target), &depth);
        }
        Ok(())
    }

    /// Records a picture of this size, and its copy to the host. The renderer's format must be
    /// [`PICTURE_FORMAT`](Self::PICTURE_FORMAT).
    pub fn picture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        size: [u32; 2],
        view: &View,
        draws: &[Draw],
    ) -> Result<Readback<Result<Picture>>> {
        if self.format != Self::PICTURE_FORMAT {
            return Err(invalid(
                "this renderer",
                "draws to another format; create one with `Renderer::PICTURE_FORMAT`",
            ));
        }
        let largest = self.device.limits().max_texture_dimension_2d.min(8192) as f32;
        size.into_iter()
            .try_for_each(|side| check_range("the picture's width or height", side as f32, 1.0..=largest))?;
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let texture = self.device.create_texture(&texture_descriptor(size, self.format, usage));
        self.draw(encoder, &texture.create_view(&Default::default()), view, draws)?;
        let row = (4 * size[0]).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu::buffer(
            &self.device,
            "drapery.picture",
            u64::from(row * size[1]),
            wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
        );
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        Ok(Readback::record(&self.device, encoder, &[(&buffer, 0..buffer.size())], move |parts| {
            Picture::new(
                size,
                parts[0].chunks(row as usize).flat_map(|row| &row.as_chunks().0[..size[0] as usize]).copied().collect(),
            )
        }))
    }

    fn surface_pipeline(&mut self, shader: &'static str, stage: FogStage) -> wgpu::RenderPipeline {
        let fog_stage = match stage {
            FogStage::Vertex => 1u8,
            FogStage::Fragment => 2,
            FogStage::Post => 0,
        };
        let drawing = Drawing {
            vertex: "place",
            buffers: &SURFACE_STREAMS,
            fragment: Some((shader, self.format)),
            depth_test: Some(wgpu::CompareFunction::Greater),
            samples: SAMPLES,
            ..Default::default()
        };
        self.surfaces
            .entry((shader, fog_stage))
            .or_insert_with(|| {
                drawing.create(
                    &self.device,
                    &gpu::shader(&self.device, "drapery.draw", pipelines::source(fog_stage)),
                    &[&self.layouts[0], &self.layouts[1], &self.occlusion.result_layout],
                )
            })
            .clone()
    }

    fn targets(&mut self, size: [u32; 2]) -> ([wgpu::TextureView; 2], Arc<occlusion::Targets>) {
        self.targets.take_if(|([color, _], _)| [color.texture().width(), color.texture().height()] != size);
        let create = || {
            let own = [self.format, DEPTH_FORMAT].map(|format| attachment(&self.device, size, format, SAMPLES));
            (own, Arc::new(self.occlusion.targets(&self.device, size)))
        };
        self.targets.get_or_insert_with(create).clone()
    }

    /// Finest in the middle, so that what is interpolated there keeps its precision.
    fn ground_model(&self) -> Result<Model> {
        let spread = |uv: Vec2| (uv * 2.0 - 1.0).map(|part| 4.0 * part + 56.0 * part.powi(5));
        let mesh = Mesh::patch([33; 2], |uv| Vec3::new(spread(uv).x, 0.0, spread(uv).y));
        self.model(&mesh, &[(0, Material::new(GROUND, 0.0))])
    }

    /// For each part of each draw: three rows of its matrix, and its material.
    fn instances(&self, draws: &[Draw]) -> wgpu::Buffer {
        let parts = draws.iter().flat_map(|draw| {
            let [x, y, z] = [0, 1, 2].map(|row| draw.transform.row(row));
            draw.model.parts.iter().flat_map(move |part| [x, y, z].into_iter().chain(part.material))
        });
        let instances: Vec<Vec4> = parts.chain([Vec4::ZERO; 7]).collect();
        gpu::filled_buffer(
            &self.device,
            "drapery.instances",
            bytemuck::cast_slice(&instances),
            wgpu::BufferUsages::VERTEX,
        )
    }

    fn draw_lines(&self, pass: &mut wgpu::RenderPass, lines: &[Line]) {
        if !lines.is_empty() {
            let buffer = gpu::filled_buffer(
                &self.device,
                "drapery.lines",
                bytemuck::cast_slice(lines),
                wgpu::BufferUsages::VERTEX,
            );
            pass.set_pipeline(&self.lines);
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..2 * lines.len() as u32, 0..1);
        }
    }
}

fn draw_models<'a>(
    pass: &mut wgpu::RenderPass,
    draws: &[Draw],
    instances: &wgpu::Buffer,
    pipeline_of: impl Fn(&Draw) -> &'a wgpu::RenderPipeline,
) {
    pass.set_vertex_buffer(3, instances.slice(..));
    let mut instance = 0;
    for draw @ Draw { model, vertices, .. } in draws {
        pass.set_pipeline(pipeline_of(draw));
        pass.set_vertex_buffer(0, vertices.unwrap_or(model.vertices.slice(..)));
        pass.set_vertex_buffer(1, model.uvs.slice(..));
        pass.set_vertex_buffer(2, model.tints.slice(..));
        pass.set_index_buffer(model.indices.slice(..), wgpu::IndexFormat::Uint32);
        for part in &model.parts {
            pass.set_bind_group(1, &part.paint, &[]);
            pass.draw_indexed(part.indices.clone(), 0, instance..instance + 1);
            instance += 1;
        }
    }
}
