//! Where a scene that the viewer opens comes from.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::{AssetSource, FileError, Inputs, extension, is_mesh_file};
use crate::scene::Scene;

/// Files that were handed over with no folders.
#[derive(Clone, Debug)]
struct Loose(Arc<Vec<(PathBuf, Vec<u8>)>>);

impl Loose {
    fn find(&self, path: &Path) -> Option<&Vec<u8>> {
        self.0.iter().find(|file| file.0.file_name() == path.file_name()).map(|file| &file.1)
    }
}

impl AssetSource for Loose {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let missing =
            || io::Error::new(io::ErrorKind::NotFound, "it must be opened together with the file that names it");
        self.find(path).cloned().ok_or_else(missing)
    }

    fn exists(&self, path: &Path) -> bool {
        self.find(path).is_some()
    }
}

#[derive(Clone, Debug)]
pub struct Origin {
    pub path: PathBuf,
    files: Option<Loose>,
}

impl Origin {
    pub fn at(path: &Path) -> Self {
        Self { path: path.into(), files: None }
    }

    pub fn among(files: Vec<(PathBuf, Vec<u8>)>) -> Self {
        let main = files.iter().map(|file| &file.0).min_by_key(|path| (extension(path) != "toml", !is_mesh_file(path)));
        Self { path: main.cloned().unwrap_or_default(), files: Some(Loose(files.into())) }
    }

    pub fn is_on_disk(&self) -> bool {
        self.files.is_none()
    }

    pub fn read(self) -> Result<Scene, FileError> {
        Scene::open_to_view(&self.files.map_or_else(Inputs::on_disk, Inputs::new), &self.path)
    }
}
