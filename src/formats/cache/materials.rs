//! The materials of a cache's objects, and the files beside it that hold them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::CacheObject;
use crate::formats::FileError;
use crate::formats::mesh_file::Paint;
use crate::formats::output::{Finished, Output};
use crate::formats::picture::encode_png;

/// A file whose name is a hash of its contents, so that it never replaces another.
#[derive(Clone)]
pub(crate) struct SideFile {
    pub name: String,
    pub contents: Vec<u8>,
}

impl SideFile {
    pub fn new(extension: &str, contents: Vec<u8>) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&contents);
        Self { name: format!("drapery-{:016x}.{extension}", hasher.finish()), contents }
    }

    /// Those that are not yet beside `output`.
    pub fn write_all(files: &[Self], output: &Path) -> Result<Vec<Finished>, FileError> {
        let write = |own: &Self| {
            let path = output.with_file_name(&own.name);
            match std::fs::read(&path) {
                Ok(there) if there == own.contents => None,
                Ok(_) => Some(Err(FileError::new(&path, "has been changed, and would be lost; rename it"))),
                Err(_) => Some(Output::fill(&path, |file| file.write_all(&own.contents))),
            }
        };
        files.iter().filter_map(write).collect()
    }
}

#[derive(Default)]
pub(super) struct Materials {
    /// Those that some face has, each with the place of its texture.
    pub all: Vec<(Paint, Option<usize>)>,
    pub textures: Vec<SideFile>,
    /// For each face of each object, its place in `all`.
    pub of_faces: Vec<Vec<Option<usize>>>,
}

impl Materials {
    pub fn of(objects: &[CacheObject]) -> io::Result<Self> {
        let (mut materials, mut places, mut pictures) = (Self::default(), HashMap::new(), Vec::new());
        for object in objects {
            let own = object.color.map(|color| Paint::new(object.name, color, None));
            let of_face = |face: usize| {
                let paint =
                    own.as_ref().or_else(|| Some(&object.file.paints[(*object.file.paint_of.get(face)?)? as usize]))?;
                let picture = paint.picture.as_ref().map(|picture| {
                    let known = pictures.iter().position(|other| Arc::ptr_eq(other, picture));
                    pictures.extend(known.is_none().then(|| picture.clone()));
                    known.unwrap_or(pictures.len() - 1)
                });
                let key = (paint.name.clone(), paint.color.to_array().map(f32::to_bits), picture);
                Some(*places.entry(key).or_insert_with(|| {
                    let color = paint.color.clamp(glam::Vec3::ZERO, glam::Vec3::ONE);
                    materials.all.push((Paint { color, ..paint.clone() }, picture));
                    materials.all.len() - 1
                }))
            };
            let of_faces = (0..object.file.mesh.faces.len()).map(of_face).collect();
            materials.of_faces.push(of_faces);
        }
        let textures = pictures.iter().map(|picture| Ok(SideFile::new("png", encode_png(picture)?)));
        Ok(Self { textures: textures.collect::<io::Result<_>>()?, ..materials })
    }
}
