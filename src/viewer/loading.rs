//! A scene on its way into the viewer, which goes on drawing meanwhile.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use super::document::Document;
use crate::formats::{AssetSource, FileError, Inputs, extension, is_mesh_file};
use crate::scene::{Gpu, Scene};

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

/// Where a scene comes from.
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

    fn read(self) -> Result<Scene, FileError> {
        Scene::open_to_view(&self.files.map_or_else(Inputs::on_disk, Inputs::new), &self.path)
    }
}

pub struct Loading {
    pub path: PathBuf,
    pub keeps_camera: bool,
    /// Cooking holds up a frame, so it waits until the panel has said why.
    pub is_announced: bool,
    /// Of its pre-roll, from 0 to 1.
    pub progress: Rc<Cell<f32>>,
    document: Pin<Box<dyn Future<Output = Result<Document, FileError>>>>,
}

impl Loading {
    pub fn new(origin: Origin, keeps_camera: bool, gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        let (path, progress) = (origin.path.clone(), Rc::new(Cell::new(0.0)));
        let shown = progress.clone();
        let report = move |done, steps| shown.set(done as f32 / steps as f32);
        let document = Box::pin(async move { Document::new(origin.read()?, &gpu, format, report).await });
        Self { path, keeps_camera, is_announced: false, progress, document }
    }

    /// Every frame calls this, so nothing needs waking.
    pub fn poll(&mut self) -> Poll<Result<Document, FileError>> {
        if !self.is_announced {
            return Poll::Pending;
        }
        self.document.as_mut().poll(&mut Context::from_waker(Waker::noop()))
    }
}
