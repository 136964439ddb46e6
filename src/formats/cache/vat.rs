//! Vertex-animation textures: positions and normals as EXR or PNG, the mesh that indexes them, and a description.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use exr::prelude::{Encoding, Image, IntoSample, SpecificChannels, WritableImage, f16};
use glam::{Vec2, Vec3};
use serde_json::Value;

use super::glb::{Document, meshes_of};
use super::spool::Spool;
use super::{Contents, GENERATOR};
use crate::formats::gltf::Container;
use crate::formats::output::{Finished, Output, destination, unwritable};
use crate::formats::source::Inputs;
use crate::formats::{FileError, extension};
use crate::mesh::{Vertex, bounds};

/// Texels. Every WebGPU device takes this width; desktop GPUs take this height.
const MAX_WIDTH: usize = 8192;
const MAX_HEIGHT: usize = 16384;
/// The key of a PNG's text that names what wrote it.
const SOFTWARE: &str = "Software";

/// The width, and the rows that one pose takes.
fn shape(contents: &Contents) -> (usize, usize) {
    let rows = contents.pose_length().div_ceil(MAX_WIDTH);
    (contents.pose_length().div_ceil(rows), rows)
}

pub(super) fn check(path: &Path, contents: &Contents) -> Result<(), FileError> {
    let most = MAX_HEIGHT / shape(contents).1;
    if contents.poses > most {
        return Err(FileError::new(
            path,
            format!("would be taller than a texture can be; bake fewer than {most} frames"),
        ));
    }
    check_side_files(path)
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    path.with_file_name(name)
}

/// The normals, the mesh and the description.
pub(super) fn side_files(path: &Path) -> [PathBuf; 3] {
    [&format!(".normal.{}", extension(path)), ".mesh.glb", ".vat.json"].map(|suffix| beside(path, suffix))
}

fn texture_generator(path: &Path) -> Option<String> {
    if extension(path) == "png" {
        let reader = png::Decoder::new(io::BufReader::new(std::fs::File::open(path).ok()?)).read_info().ok()?;
        return Some(reader.info().uncompressed_latin1_text.iter().find(|own| own.keyword == SOFTWARE)?.text.clone());
    }
    let about = exr::meta::MetaData::read_from_file(path, false).ok()?;
    Some(about.headers.first()?.own_attributes.software_name.as_ref()?.to_string())
}

fn mesh_generator(path: &Path) -> Option<String> {
    Some(Container::read(&Inputs::on_disk(), path).ok()?.json["asset"]["generator"].as_str()?.into())
}

fn description_generator(path: &Path) -> Option<String> {
    Some(serde_json::from_str::<Value>(&Inputs::on_disk().text(path).ok()?).ok()?["generator"].as_str()?.into())
}

/// The user never named these files, so they replace only what a bake wrote.
fn check_side_files(path: &Path) -> Result<(), FileError> {
    let generators = [texture_generator, mesh_generator, description_generator];
    for (side, generator_of) in side_files(path).iter().zip(generators) {
        if destination(side)?.exists() && generator_of(side).as_deref() != Some(GENERATOR) {
            let problem = format!(
                "would be replaced by a side file of {}, but is not marked as a bake's; move it, or give the output another name",
                path.display()
            );
            return Err(FileError::new(side, problem));
        }
    }
    Ok(())
}

pub(super) fn write(path: &Path, contents: &Contents, spool: &mut Spool) -> Result<Vec<Finished>, FileError> {
    let (width, rows) = shape(contents);
    let [normals, mesh, described] = side_files(path);
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_png = extension(path) == "png";
    // Finding the bounds reads every pose, and full floats do without them.
    let (low, high) = if is_png || contents.has_half_floats {
        extent(contents, spool).map_err(|error| unwritable(path, error))?
    } else {
        (Vec3::MIN, Vec3::MAX)
    };
    if contents.has_half_floats && high.max(-low).max_element() > f16::MAX.to_f32() {
        return Err(FileError::new(path, format!("reaches past {}, the largest half float; use full ones", f16::MAX)));
    }
    let mut description = serde_json::json!({
        "version": 1, "generator": GENERATOR, "positions": name(path), "normals": name(&normals), "mesh": name(&mesh),
        "frames": contents.poses, "fps": contents.fps, "width": width, "rows_per_frame": rows,
    });
    if is_png {
        description["bounds"] = serde_json::json!({ "min": low.to_array(), "max": high.to_array() });
    }
    let size = Vec2::new(width as f32, (rows * contents.poses) as f32);
    let write_mesh = |out: &mut _, spool: &mut Spool| {
        let mut document = Document::new(&contents.materials);
        for (index, (object, span)) in contents.spans().enumerate() {
            let texel = |vertex: usize| (Vec2::new((vertex % width) as f32, (vertex / width) as f32) + 0.5) / size;
            let (first, lookup) = (spool.read(0, span.clone())?, Vec::from_iter(span.map(texel)));
            document.add_object(&object, &meshes_of(contents, index), (&first, &lookup));
        }
        document.write(out, 0)
    };
    let mut texture = |path: &Path, value: Attribute, range: [Vec3; 2]| {
        Output::fill(path, |out| match (is_png, contents.has_half_floats) {
            (true, _) => write_png(out, contents, spool, value, range),
            (_, true) => write_exr(out, contents, spool, |vertex| value(vertex).to_array().map(f16::from_f32)),
            _ => write_exr(out, contents, spool, |vertex| value(vertex).to_array()),
        })
    };
    Ok(vec![
        texture(path, |vertex| vertex.position, [low, high])?,
        texture(&normals, |vertex| vertex.normal, [Vec3::NEG_ONE, Vec3::ONE])?,
        Output::fill(&mesh, |out| write_mesh(out, spool))?,
        Output::fill(&described, |out| writeln!(out, "{description:#}"))?,
    ])
}

type Attribute = fn(&Vertex) -> Vec3;

/// The bounds of all poses.
fn extent(contents: &Contents, spool: &mut Spool) -> io::Result<(Vec3, Vec3)> {
    (0..contents.poses).try_fold((Vec3::MAX, Vec3::MIN), |(low, high), pose| {
        let own = bounds(spool.read(pose, 0..contents.pose_length())?.iter().map(|vertex| vertex.position));
        Ok((low.min(own.0), high.max(own.1)))
    })
}

/// Sixteen bits a channel, from the low corner to the high.
fn write_png(
    out: impl Write,
    contents: &Contents,
    spool: &mut Spool,
    value: Attribute,
    [low, high]: [Vec3; 2],
) -> io::Result<()> {
    let (width, rows) = shape(contents);
    let mut encoder = png::Encoder::new(out, width as u32, (rows * contents.poses) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.add_text_chunk(SOFTWARE.into(), GENERATOR.into())?;
    let mut file = encoder.write_header()?;
    let mut stream = file.stream_writer()?;
    for pose in 0..contents.poses {
        let texel = |vertex: &Vertex| {
            let share = (value(vertex) - low) / (high - low).max(Vec3::splat(f32::MIN_POSITIVE));
            (share * f32::from(u16::MAX)).round().as_u16vec3().to_array().map(u16::to_be_bytes)
        };
        let mut texels: Vec<_> = spool.read(pose, 0..contents.pose_length())?.iter().map(texel).collect();
        texels.resize(width * rows, Default::default());
        stream.write_all(texels.as_flattened().as_flattened())?;
    }
    stream.finish()?;
    Ok(file.finish()?)
}

fn write_exr<T: IntoSample>(
    out: impl Write + io::Seek,
    contents: &Contents,
    spool: &mut Spool,
    value: impl Fn(&Vertex) -> [T; 3] + Sync,
) -> io::Result<()> {
    let ((width, rows), length) = (shape(contents), contents.pose_length());
    // The encoder asks for texels row by row, so one pose in memory is enough.
    let current = Mutex::new((spool, usize::MAX, Ok(Vec::new())));
    let texel = |at: exr::math::Vec2<usize>| {
        let (spool, pose, vertices) = &mut *current.lock().unwrap_or_else(PoisonError::into_inner);
        if *pose != at.y() / rows && vertices.is_ok() {
            (*pose, *vertices) = (at.y() / rows, spool.read(at.y() / rows, 0..length));
        }
        let vertex = vertices.as_ref().ok().and_then(|vertices| vertices.get(at.y() % rows * width + at.x()));
        <(T, T, T)>::from(vertex.map(&value).unwrap_or_default())
    };
    let mut image = Image::from_encoded_channels(
        (width, rows * contents.poses),
        Encoding::UNCOMPRESSED,
        SpecificChannels::rgb(texel),
    );
    image.layer_data.attributes.software_name = Some(GENERATOR.into());
    image.write().non_parallel().to_buffered(out).map_err(io::Error::other)?;
    std::mem::replace(&mut current.lock().unwrap_or_else(PoisonError::into_inner).2, Ok(Vec::new())).map(drop)
}
