//! Vertex-animation textures: positions and normals as EXR, the mesh that indexes them, and a description.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use exr::prelude::{Encoding, Image, SpecificChannels, WritableImage};
use glam::{Vec2, Vec3};
use serde_json::Value;

use super::glb::Document;
use super::spool::Spool;
use super::{Contents, GENERATOR};
use crate::formats::FileError;
use crate::formats::gltf::Container;
use crate::formats::output::{Finished, Output, destination};
use crate::formats::source::Inputs;
use crate::mesh::Vertex;

/// Texels. Every WebGPU device takes this width; desktop GPUs take this height.
const MAX_WIDTH: usize = 8192;
const MAX_HEIGHT: usize = 16384;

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
    [".normal.exr", ".mesh.glb", ".vat.json"].map(|suffix| beside(path, suffix))
}

fn texture_generator(path: &Path) -> Option<String> {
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
    let description = serde_json::json!({
        "version": 1, "generator": GENERATOR, "positions": name(path), "normals": name(&normals), "mesh": name(&mesh),
        "frames": contents.poses, "fps": contents.fps, "width": width, "rows_per_frame": rows,
    });
    let size = Vec2::new(width as f32, (rows * contents.poses) as f32);
    let write_mesh = |out: &mut _, spool: &mut Spool| {
        let mut document = Document::default();
        for (object, span) in contents.spans() {
            let texel = |vertex: usize| (Vec2::new((vertex % width) as f32, (vertex / width) as f32) + 0.5) / size;
            document.add_object(&object, &spool.read(0, span.clone())?, &span.map(texel).collect::<Vec<_>>(), &[]);
        }
        document.write(out, 0)
    };
    Ok(vec![
        texture(path, contents, spool, |vertex| vertex.position)?,
        texture(&normals, contents, spool, |vertex| vertex.normal)?,
        Output::fill(&mesh, |out| write_mesh(out, spool))?,
        Output::fill(&described, |out| writeln!(out, "{description:#}"))?,
    ])
}

fn texture(
    path: &Path,
    contents: &Contents,
    spool: &mut Spool,
    value: fn(&Vertex) -> Vec3,
) -> Result<Finished, FileError> {
    let ((width, rows), length) = (shape(contents), contents.pose_length());
    // The encoder asks for texels row by row, so one pose in memory is enough.
    let current = Mutex::new((spool, usize::MAX, Ok(Vec::new())));
    let texel = |at: exr::math::Vec2<usize>| {
        let (spool, pose, vertices) = &mut *current.lock().unwrap_or_else(PoisonError::into_inner);
        if *pose != at.y() / rows && vertices.is_ok() {
            (*pose, *vertices) = (at.y() / rows, spool.read(at.y() / rows, 0..length));
        }
        let vertex = vertices.as_ref().ok().and_then(|vertices| vertices.get(at.y() % rows * width + at.x()));
        <(f32, f32, f32)>::from(vertex.map_or(Vec3::ZERO, value))
    };
    Output::fill(path, |out| {
        let mut image = Image::from_encoded_channels(
            (width, rows * contents.poses),
            Encoding::UNCOMPRESSED,
            SpecificChannels::rgb(texel),
        );
        image.layer_data.attributes.software_name = Some(GENERATOR.into());
        image.write().non_parallel().to_buffered(out).map_err(io::Error::other)?;
        std::mem::replace(&mut current.lock().unwrap_or_else(PoisonError::into_inner).2, Ok(Vec::new())).map(drop)
    })
}
