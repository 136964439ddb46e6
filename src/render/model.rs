//! A mesh's indices, UVs and materials on the GPU.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Mat2, Vec2, Vec3, Vec4};
use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

use super::material::Material;
use super::pipelines::texture_descriptor;
use crate::error::{Result, invalid};
use crate::gpu;
use crate::mesh::{Face, Mesh, Vertex};
use crate::picture::Picture;

#[derive(Debug)]
pub(super) struct Part {
    pub indices: Range<u32>,
    pub material: [Vec4; 4],
    pub paint: wgpu::BindGroup,
}

/// A mesh that a [`Renderer`](super::Renderer) can draw, at rest or with a cloth's vertices.
#[derive(Debug)]
pub struct Model {
    pub(super) vertices: wgpu::Buffer,
    /// Each UV, and the place in the weave.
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
    /// Of a part's textures.
    pub layout: &'a wgpu::BindGroupLayout,
}

impl Uploader<'_> {
    pub fn model(&self, mesh: &Mesh, materials: &[(usize, Material)]) -> Result<Model> {
        mesh.check()?;
        let (triangles, count) = (mesh.triangles(), mesh.positions.len());
        let vertex = |(&position, normal)| Vertex { position, normal, ..Vertex::default() };
        let vertices: Vec<Vertex> = mesh.positions.iter().zip(mesh.shading_normals()).map(vertex).collect();
        let (mut parts, mut start, mut paints, mut textures) = (Vec::new(), 0, HashMap::new(), HashMap::new());
        for (index, (length, material)) in materials.iter().enumerate() {
            let end = if index + 1 == materials.len() {
                triangles.len()
            } else {
                length.saturating_add(start).min(triangles.len())
            };
            let key =
                |(picture, is_color): (&Option<Arc<Picture>>, bool)| (picture.as_ref().map(Arc::as_ptr), is_color);
            let bind = || {
                let views = material.textures().map(|own| {
                    textures.entry(key(own)).or_insert_with(|| self.texture(own.0.as_deref(), own.1)).clone()
                });
                gpu::group(self.device, self.layout, views.each_ref().map(wgpu::BindingResource::TextureView))
            };
            let paint = paints.entry(material.textures().map(key)).or_insert_with(bind).clone();
            parts.push(Part { indices: 3 * start as u32..3 * end as u32, material: material.attributes(), paint });
            start = end;
        }
        let upload =
            |bytes: &[u8], usage| gpu::filled_buffer(self.device, "drapery.model", bytes, usage | Usage::COPY_DST);
        let length = |[a, b, _]: [u32; 3]| mesh.positions[a as usize].distance(mesh.positions[b as usize]);
        Ok(Model {
            longest_edge: mesh.faces.iter().flat_map(Face::wedges).map(length).fold(0.0, f32::max),
            vertices: upload(bytemuck::cast_slice(&vertices), Usage::VERTEX),
            uvs: upload(bytemuck::cast_slice(&coordinates(mesh, &triangles)), Usage::VERTEX),
            tints: upload(&vec![0; 4 * count], Usage::VERTEX),
            indices: upload(bytemuck::cast_slice(&triangles), Usage::INDEX),
            parts,
        })
    }

    /// A texture with its mipmaps, from the first level that the device can hold.
    fn texture(&self, picture: Option<&Picture>, is_color: bool) -> wgpu::TextureView {
        let first = picture.map_or(([1, 1], vec![[255; 4]]), |picture| (picture.size(), picture.pixels().to_vec()));
        let levels =
            std::iter::successors(Some(first), |(size, pixels)| (*size != [1, 1]).then(|| halve(*size, pixels)));
        let largest = self.device.limits().max_texture_dimension_2d;
        let levels: Vec<_> = levels.skip_while(|(size, _)| size[0].max(size[1]) > largest).collect();
        let format = if is_color { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
        let descriptor = texture_descriptor(levels[0].0, format, wgpu::TextureUsages::TEXTURE_BINDING);
        let descriptor = wgpu::TextureDescriptor { mip_level_count: levels.len() as u32, ..descriptor };
        let bytes: Vec<u8> = levels.iter().flat_map(|(_, pixels)| pixels.as_flattened()).copied().collect();
        let texture = self.device.create_texture_with_data(self.queue, &descriptor, Default::default(), &bytes);
        texture.create_view(&Default::default())
    }
}

/// For each vertex: its UV; its place in the weave, in metres; and 1 if that is from the UVs, or 0 if it is its position.
fn coordinates(mesh: &Mesh, triangles: &[[u32; 3]]) -> Vec<[f32; 6]> {
    let (mut lengths, mut total) = (Vec2::ZERO, 0.0);
    for corners in triangles.iter().filter(|_| !mesh.uvs.is_empty()) {
        let ([a, b, c], [from, second, third]) =
            (corners.map(|own| mesh.positions[own as usize]), corners.map(|own| mesh.uvs[own as usize]));
        let flat = Mat2::from_cols(second - from, third - from);
        let along_u = (b - a) * flat.y_axis.y - (c - a) * flat.x_axis.y;
        let along_v = (c - a) * flat.x_axis.x - (b - a) * flat.y_axis.x;
        (lengths, total) = (lengths + Vec2::new(along_u.length(), along_v.length()), total + flat.determinant().abs());
    }
    let metres = Some(lengths / total).filter(|metres| metres.is_finite());
    let of = |(vertex, position): (usize, &Vec3)| {
        let uv = mesh.uvs.get(vertex).copied().unwrap_or_default();
        let weave = metres.map_or(position.extend(0.0), |metres| (uv * metres).extend(0.0).extend(1.0));
        [uv.x, uv.y, weave.x, weave.y, weave.z, weave.w]
    };
    mesh.positions.iter().enumerate().map(of).collect()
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
