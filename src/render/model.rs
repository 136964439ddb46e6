//! A mesh's indices, UVs and materials on the GPU.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

use super::pipelines::texture_descriptor;
use crate::error::{Result, invalid};
use crate::gpu;
use crate::mesh::{Face, Mesh, Vertex};
use crate::picture::Picture;

/// How a surface looks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The base colour, linear RGB.
    pub color: Vec3,
    /// Multiplies the colour.
    pub picture: Option<Arc<Picture>>,
    /// From 0 for a hard surface to 1 for cloth.
    pub sheen: f32,
}

impl Material {
    /// A plain colour.
    pub fn new(color: Vec3, sheen: f32) -> Self {
        Self { color, picture: None, sheen }
    }
}

#[derive(Debug)]
pub(super) struct Part {
    pub indices: Range<u32>,
    /// Colour and sheen.
    pub material: glam::Vec4,
    pub paint: wgpu::BindGroup,
}

/// A mesh that a [`Renderer`](super::Renderer) can draw, at rest or with a cloth's vertices.
#[derive(Debug)]
pub struct Model {
    pub(super) vertices: wgpu::Buffer,
    pub(super) uvs: wgpu::Buffer,
    pub(super) tints: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
    pub(super) parts: Vec<Part>,
    /// At rest, m.
    pub(super) longest_edge: f32,
}

fn overwrite(queue: &wgpu::Queue, buffer: &wgpu::Buffer, bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 != buffer.size() {
        return Err(invalid("the list", "needs one entry for each of the model's vertices"));
    }
    queue.write_buffer(buffer, 0, bytes);
    Ok(())
}

impl Model {
    /// Replaces the model's own vertices, as for a character skinned on the host.
    pub fn set_vertices(&self, queue: &wgpu::Queue, vertices: &[Vertex]) -> Result<()> {
        overwrite(queue, &self.vertices, bytemuck::cast_slice(vertices))
    }

    /// Gives each vertex a linear colour that covers the material by its alpha.
    pub fn set_tints(&self, queue: &wgpu::Queue, tints: &[[u8; 4]]) -> Result<()> {
        overwrite(queue, &self.tints, tints.as_flattened())
    }
}

/// Makes models on a device.
pub(super) struct Uploader<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    /// Of a part's texture.
    pub layout: &'a wgpu::BindGroupLayout,
}

impl Uploader<'_> {
    pub fn model(&self, mesh: &Mesh, materials: &[(usize, Material)]) -> Result<Model> {
        mesh.check()?;
        let (triangles, count) = (mesh.triangles(), mesh.positions.len());
        let vertex = |(&position, normal)| Vertex { position, normal, ..Vertex::default() };
        let vertices: Vec<Vertex> = mesh.positions.iter().zip(mesh.shading_normals()).map(vertex).collect();
        let uvs = if mesh.uvs.is_empty() { vec![Vec2::ZERO; count] } else { mesh.uvs.clone() };
        let (mut parts, mut start, mut paints) = (Vec::new(), 0, HashMap::new());
        for (index, (length, material)) in materials.iter().enumerate() {
            let end = if index + 1 == materials.len() {
                triangles.len()
            } else {
                length.saturating_add(start).min(triangles.len())
            };
            let key = material.picture.as_ref().map(Arc::as_ptr);
            let paint = paints.entry(key).or_insert_with(|| self.paint(material.picture.as_deref())).clone();
            parts.push(Part {
                indices: 3 * start as u32..3 * end as u32,
                material: material.color.extend(material.sheen.clamp(0.0, 1.0)),
                paint,
            });
            start = end;
        }
        let upload =
            |bytes: &[u8], usage| gpu::filled_buffer(self.device, "drapery.model", bytes, usage | Usage::COPY_DST);
        let length = |[a, b, _]: [u32; 3]| mesh.positions[a as usize].distance(mesh.positions[b as usize]);
        Ok(Model {
            longest_edge: mesh.faces.iter().flat_map(Face::wedges).map(length).fold(0.0, f32::max),
            vertices: upload(bytemuck::cast_slice(&vertices), Usage::VERTEX),
            uvs: upload(bytemuck::cast_slice(&uvs), Usage::VERTEX),
            tints: upload(&vec![0; 4 * count], Usage::VERTEX),
            indices: upload(bytemuck::cast_slice(&triangles), Usage::INDEX),
            parts,
        })
    }

    /// A texture with its mipmaps, from the first level that the device can hold.
    fn paint(&self, picture: Option<&Picture>) -> wgpu::BindGroup {
        let first = picture.map_or(([1, 1], vec![[255; 4]]), |picture| (picture.size(), picture.pixels().to_vec()));
        let levels =
            std::iter::successors(Some(first), |(size, pixels)| (*size != [1, 1]).then(|| halve(*size, pixels)));
        let largest = self.device.limits().max_texture_dimension_2d;
        let levels: Vec<_> = levels.skip_while(|(size, _)| size[0].max(size[1]) > largest).collect();
        let descriptor =
            texture_descriptor(levels[0].0, wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureUsages::TEXTURE_BINDING);
        let descriptor = wgpu::TextureDescriptor { mip_level_count: levels.len() as u32, ..descriptor };
        let bytes: Vec<u8> = levels.iter().flat_map(|(_, pixels)| pixels.as_flattened()).copied().collect();
        let texture = self.device.create_texture_with_data(self.queue, &descriptor, Default::default(), &bytes);
        gpu::group(
            self.device,
            self.layout,
            [wgpu::BindingResource::TextureView(&texture.create_view(&Default::default()))],
        )
    }
}

fn halve([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> ([u32; 2], Vec<[u8; 4]>) {
    let size = [(width / 2).max(1), (height / 2).max(1)];
    let mean = |at: u32| {
        let texel = |k: u32| {
            pixels[((2 * (at / size[0]) + k / 2).min(height - 1) * width + (2 * (at % size[0]) + k % 2).min(width - 1))
                as usize]
        };
        std::array::from_fn(|channel| ((0..4).map(|k| u32::from(texel(k)[channel])).sum::<u32>() / 4) as u8)
    };
    (size, (0..size[0] * size[1]).map(mean).collect())
}
