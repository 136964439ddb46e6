//! The open scene, and the file that it is kept in step with.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use drapery::formats::extension;
use drapery::render::View;
use drapery::scene::{Gpu, Playback, Scene, Section, Setting, Stage};
use drapery::{Readback, Vertex, wgpu};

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
    pub fn new(scene: Scene, gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let path = scene.path().to_path_buf();
        let playback = Playback::new(scene, &gpu.device, &gpu.queue)?;
        crate::warn(playback.scene().warnings());
        let stage = Stage::new(&playback, &gpu.device, &gpu.queue, format)?;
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
        if !self.playback.scene().is_saved_at(path) {
            crate::run::require_extension(path, "toml", "a scene")?;
        }
        self.playback.keep_camera(self.view.camera)?;
        if may_replace {
            self.playback.scene().save_over(path)?
        } else {
            self.playback.scene().save(path)?
        }
        (self.edited, self.watched) = (false, (path.into(), stamp(path)));
        Ok(())
    }

    /// Takes the vertices that have arrived and asks for the next. It waits for those only if they must be `current`.
    pub fn read_vertices(&mut self, gpu: &Gpu, current: bool) -> Result<()> {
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
