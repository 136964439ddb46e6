//! The files of a dressed character. Each starts with a checksum of the rest, which tells one that an artist has
//! changed from one that may be replaced.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::Vec3;

use super::Garment;
use crate::dressing::{Fitted, MOST_FREEDOM};
use crate::formats::{
    AssetSource, CacheObject, FileError, Finished, Inputs, MeshFile, Output, SideFile, check_not_read, destination,
    extension, unwritable, write_painted,
};
use crate::scene::Scene;
use crate::solver::checksum;

#[derive(Clone)]
pub(super) struct Files {
    /// The meshes, and then the scene.
    own: Vec<(PathBuf, Vec<u8>)>,
    materials: Vec<SideFile>,
}

fn signed(text: &str) -> String {
    format!("# Written by drapery dress ({:08x}).\n{text}", checksum(text.as_bytes()))
}

fn check_replaceable(path: &Path) -> Result<(), FileError> {
    let is_as_written = |text: String| text.split_once('\n').is_some_and(|(_, rest)| signed(rest) == text);
    if !destination(path)?.exists() || Inputs::on_disk().text(path).is_ok_and(is_as_written) {
        return Ok(());
    }
    Err(FileError::new(path, "is not as `dress` wrote it, and would be lost; move it, or give the scene another name"))
}

/// An OBJ and its materials. Red is the max distance, and green marks what lies over another piece.
pub(super) fn painted_mesh(name: &str, file: &MeshFile, fitted: &Fitted) -> io::Result<(Vec<u8>, Vec<SideFile>)> {
    let color = |(freedom, &is_over): (&f32, &bool)| Vec3::new((freedom / MOST_FREEDOM).min(1.0), is_over.into(), 0.0);
    let (mut text, colors) = (Vec::new(), Vec::from_iter(fitted.freedom.iter().zip(&fitted.is_over).map(color)));
    write_painted(&mut text, CacheObject::new(name, file), &colors).map(|materials| (text, materials))
}

/// These files, as if they were on disk with all the others.
impl AssetSource for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.own.iter().find(|own| own.0 == path).map_or_else(|| std::fs::read(path), |own| Ok(own.1.clone()))
    }

    fn exists(&self, path: &Path) -> bool {
        self.own.iter().any(|own| own.0 == path) || path.exists()
    }
}

impl Files {
    pub fn new(scene: &Path, garments: &[Garment]) -> Result<Self, FileError> {
        if extension(scene) != "toml" {
            return Err(FileError::new(scene, "is no name for a scene; end it in .toml"));
        }
        let paths =
            garments.iter().map(|own| scene.with_extension(format!("{}.obj", own.name()))).chain([scene.into()]);
        paths
            .map(|path| check_replaceable(&path).map(|()| (path, Vec::new())))
            .collect::<Result<_, _>>()
            .map(|own| Self { own, materials: Vec::new() })
    }

    pub fn check_not_among(&self, inputs: &[PathBuf]) -> Result<(), FileError> {
        self.own.iter().try_for_each(|own| check_not_read(&own.0, inputs))
    }

    pub fn mesh_name(&self, layer: usize) -> String {
        self.own[layer].0.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn add_mesh(&mut self, layer: usize, name: &str, file: &MeshFile, fitted: &Fitted) -> Result<(), FileError> {
        let (path, contents) = &mut self.own[layer];
        let (text, materials) = painted_mesh(name, file, fitted).map_err(|error| unwritable(path, error))?;
        self.materials.extend(materials);
        *contents = signed(&String::from_utf8_lossy(&text)).into();
        Ok(())
    }

    fn set_scene(&mut self, scene: &str) -> PathBuf {
        let last = self.own.len() - 1;
        self.own[last].1 = signed(scene).into();
        self.own[last].0.clone()
    }

    /// Opens a scene on the meshes, with nothing written.
    pub fn open(&mut self, scene: &str) -> Result<Scene, FileError> {
        let path = self.set_scene(scene);
        let unseen = |error: FileError| FileError { line: error.line.filter(|_| error.path != path), ..error };
        Scene::open_from(self.clone(), &path).map_err(unseen)
    }

    pub fn write(mut self, scene: &str) -> Result<Scene, FileError> {
        let path = self.set_scene(scene);
        let finished = self.own.iter().map(|(path, contents)| Output::fill(path, |file| file.write_all(contents)));
        let materials = SideFile::write_all(&self.materials, &path)?.into_iter().map(Ok);
        Finished::put_all_in_place(materials.chain(finished).collect::<Result<_, _>>()?)?;
        Scene::open(&path)
    }
}
