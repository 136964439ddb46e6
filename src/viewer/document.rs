//! The open scene, and the file that it is kept in step with.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use crate::formats::{FileError, extension};
use crate::gpu::{CAN_BLOCK, Readback};
use crate::mesh::Vertex;
use crate::render::View;
use crate::scene::{Gpu, Playback, Scene, Section, Setting, Stage};

/// A file's time and length; either may change alone.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    std::fs::metadata(path).ok().and_then(|about| Some((about.modified().ok()?, about.len())))
}

pub struct Document {
    pub playback: Playback,
    pub stage: Stage,
    /// Its camera is where it would be had nothing that it follows moved.
    pub view: View,
    /// Each cloth's, a frame or two old.
    pub vertices: Vec<Vec<Vertex>>,
    pub save_as: String,
    pub edited: bool,
    arriving: Option<Readback<Vec<Vec<Vertex>>>>,
    watched: (PathBuf, Stamp),
}

impl Document {
    pub async fn new(
        scene: Scene,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        progress: impl FnMut(u32, u32),
    ) -> Result<Self, FileError> {
        let path = scene.path().to_path_buf();
        let playback = Playback::start(scene, &gpu.device, &gpu.queue, progress).await?;
        playback.scene().warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
        let stage =
            Stage::new(&playback, &gpu.device, &gpu.queue, format).map_err(|error| FileError::new(&path, error))?;
        // A gallery scene or a bare mesh is saved under a name that is still free.
        let numbered = (1..).map(|n| path.with_extension(if n == 1 { "toml".into() } else { format!("{n}.toml") }));
        let save_as = if extension(&path) == "toml" {
            Some(path.clone())
        } else {
            numbered.take(1000).find(|name| !name.exists())
        };
        let (view, save_as) = (playback.view(&[]), save_as.unwrap_or_default().display().to_string());
        Ok(Self {
            playback,
            stage,
            view,
            vertices: Vec::new(),
            save_as,
            edited: false,
            arriving: None,
            watched: (path.clone(), stamp(&path)),
        })
    }

    /// The scene's file, once after each change to it.
    pub fn touched_file(&mut self) -> Option<PathBuf> {
        let now = stamp(&self.watched.0);
        (now.is_some() && std::mem::replace(&mut self.watched.1, now) != now).then(|| self.watched.0.clone())
    }

    pub fn set(&mut self, section: Section, key: &str, setting: &Setting) -> Result<()> {
        self.playback.set(section, key, setting)?;
        (self.view.fog, self.view.more_fog) = (self.playback.fog(), self.playback.more_fog());
        self.edited = true;
        Ok(())
    }

    /// Saves the edits and the camera, and from then on watches the saved file.
    pub fn save(&mut self, path: &Path, may_replace: bool) -> Result<()> {
        let is_named_well = extension(path) == "toml" || self.playback.scene().is_saved_at(path);
        ensure!(is_named_well, "{}: is no name for a scene; end it in .toml", path.display());
        self.playback.keep_camera(self.view.camera)?;
        if may_replace {
            self.playback.scene().save_over(path)?
        } else {
            self.playback.scene().save(path)?
        }
        (self.edited, self.watched) = (false, (path.into(), stamp(path)));
        Ok(())
    }

    pub fn export(&mut self) -> Result<String, FileError> {
        self.playback.keep_camera(self.view.camera)?;
        self.edited = false;
        Ok(self.playback.scene().text().into())
    }

    /// Takes the vertices that have arrived and asks for the next. It waits for those only if they must be `current`,
    /// and never in a browser.
    pub fn read_vertices(&mut self, gpu: &Gpu, current: bool) -> Result<()> {
        let current = current && CAN_BLOCK;
        if let Some(arriving) = self.arriving.as_ref().filter(|_| !current) {
            let Some(vertices) = arriving.poll()? else { return Ok(()) };
            self.vertices = vertices;
        }
        let cloths = self.playback.cloths().to_vec();
        self.arriving = Some(gpu.submit(|encoder| self.playback.solver_mut().read_vertices(encoder, &cloths)).0?);
        if let Some(arriving) = self.arriving.take_if(|_| current) {
            self.vertices = arriving.wait()?;
        }
        Ok(())
    }
}
