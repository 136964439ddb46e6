//! Plays vertex-animation textures in a vertex shader, with no solver.
//!
//! `drapery bake banner -o banner.exr` (or `.png`), then `cargo run --example play_vat -- banner.vat.json banner.gif`

mod common;

use std::path::{Path, PathBuf};

use drapery::formats::GifWriter;
use drapery::glam::Vec3;
use drapery::wgpu::{self, BufferUsages, util::DeviceExt};

const SHADER: &str = "
@group(0) @binding(0) var positions: texture_2d<f32>;
@group(0) @binding(1) var normals: texture_2d<f32>;

// The mesh's second UV set finds a vertex's texel in frame 0. Here the instance's number picks the frame.
@vertex
fn place(@location(0) lookup: vec2f, @builtin(instance_index) frame: u32) -> Shaded {
    let texel = vec2u(lookup * vec2f(textureDimensions(positions))) + vec2u(0u, frame * ROWS_PER_FRAME);
    return project((textureLoad(positions, texel, 0).xyz - FRAMING.xyz) / FRAMING.w, textureLoad(normals, texel, 0).xyz);
}";

/// Its size and its texels.
type Texture = ([u32; 2], Vec<[f32; 4]>);

fn read_exr(path: &Path) -> common::Outcome<Texture> {
    let image = exr::prelude::read_first_rgba_layer_from_file(
        path,
        |size, _| (size.width(), vec![[0.0; 4]; size.area()]),
        |(width, texels), at, texel: (f32, f32, f32, f32)| texels[at.y() * *width + at.x()] = texel.into(),
    )?;
    let (width, texels) = image.layer_data.channel_data.pixels;
    Ok(([width as u32, (texels.len() / width) as u32], texels))
}

/// Sixteen bits a channel, from the low corner to the high.
fn read_png(path: &Path, [low, high]: [Vec3; 2]) -> common::Outcome<Texture> {
    let image = image::open(path)?.into_rgb32f();
    let texels = image.pixels().map(|texel| (low + (high - low) * Vec3::from(texel.0)).extend(1.0).into());
    Ok((image.dimensions().into(), texels.collect()))
}

/// The second UV of each corner of each triangle.
fn read_lookups(path: &Path) -> common::Outcome<Vec<[f32; 2]>> {
    let (file, mut lookups) = (gltf::Gltf::open(path)?, Vec::new());
    for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
        let reader = primitive.reader(|_| file.blob.as_deref());
        let uvs: Vec<_> = reader.read_tex_coords(1).ok_or("the mesh has no second UV set")?.into_f32().collect();
        lookups.extend(
            reader.read_indices().ok_or("the mesh has no indices")?.into_u32().map(|index| uvs[index as usize]),
        );
    }
    Ok(lookups)
}

fn main() -> common::Outcome {
    let [input, output]: [PathBuf; 2] = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))
        .try_into()
        .or(Err("usage: play_vat CACHE.vat.json FILM.gif"))?;
    let about: serde_json::Value = serde_json::from_slice(&std::fs::read(&input)?)?;
    let file = |key: &str| input.with_file_name(about[key].as_str().unwrap_or(key));
    let number = |key: &str| about[key].as_f64().ok_or(format!("the description has no {key}"));
    let corner = |key: &str| serde_json::from_value::<[f32; 3]>(about["bounds"][key].clone()).ok().map(Vec3::from);
    let (positions, normals) = match corner("min").zip(corner("max")) {
        Some(bounds) => {
            (read_png(&file("positions"), bounds.into())?, read_png(&file("normals"), [-Vec3::ONE, Vec3::ONE])?)
        }
        None => (read_exr(&file("positions"))?, read_exr(&file("normals"))?),
    };
    let lookups = read_lookups(&file("mesh"))?;

    let points = positions.1.iter().map(|texel| Vec3::from_slice(texel));
    let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let framing = low.midpoint(high).extend(0.6 * low.distance(high));
    let source = format!(
        "const ROWS_PER_FRAME = {}u; const FRAMING = vec4f{:?};{SHADER}",
        number("rows_per_frame")?,
        <(_, _, _, _)>::from(framing)
    );
    let (device, queue) = common::open_device()?;
    let layout = wgpu::VertexBufferLayout {
        array_stride: 8,
        step_mode: Default::default(),
        attributes: &wgpu::vertex_attr_array![0 => Float32x2],
    };
    let (pipeline, vertices) = (
        common::pipeline(&device, &source, layout),
        common::buffer(&device, bytemuck::cast_slice(&lookups), BufferUsages::VERTEX),
    );
    let views = [positions, normals].map(|(size, texels)| {
        let descriptor = common::texture(size, wgpu::TextureFormat::Rgba32Float, wgpu::TextureUsages::TEXTURE_BINDING);
        device
            .create_texture_with_data(&queue, &descriptor, Default::default(), bytemuck::cast_slice(&texels))
            .create_view(&Default::default())
    });
    let entries = &[0, 1].map(|binding| wgpu::BindGroupEntry {
        binding,
        resource: wgpu::BindingResource::TextureView(&views[binding as usize]),
    });
    let textures = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });

    let mut film = GifWriter::create(&output)?;
    for frame in (0..number("frames")? as u32).step_by(2) {
        let picture = common::render(&device, &queue, device.create_command_encoder(&Default::default()), |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &textures, &[]);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.draw(0..lookups.len() as u32, frame..frame + 1);
        })?;
        film.add(&picture, 2.0 / number("fps")?)?;
    }
    Ok(film.finish()?)
}
