//! The open scene, and the files that it is kept in step with.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::history::History;
use super::simulation::Frame;
use crate::formats::{FileError, extension};
use crate::mesh::Vertex;
use crate::render::View;
use crate::scene::{Playback, Scene};

/// A file's time and length; either may change alone.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    std::fs::metadata(path).ok().and_then(|about| Some((about.modified().ok()?, about.len())))
}

/// A name beside a file that is still free.
fn free_name(path: &Path, ending: &str) -> PathBuf {
    let numbered = (1..1000).map(|n| path.with_extension(if n == 1 { ending.into() } else { format!("{n}.{ending}") }));
    numbered.into_iter().find(|name| !name.exists()).unwrap_or_default()
}

pub struct Document {
    /// Has the scene, and the time that is shown. It is never stepped.
    pub puppet: Playback,
    pub shown: Option<Arc<Frame>>,
    /// Its camera is where it would be had nothing that it follows moved.
    pub view: View,
    pub history: History,
    /// As [`Scene::clips`] gives them.
    pub clips: Vec<(String, Vec<String>, Option<usize>)>,
    pub save_as: String,
    pub bake_as: String,
    /// Counts the changes to the scene.
    pub revision: u64,
    saved_text: String,
    watched: (PathBuf, Stamp),
    /// The files that the scene names: each as it was read, and as it was last seen.
    assets: BTreeMap<PathBuf, [Stamp; 2]>,
}

impl Document {
    pub fn new(puppet: Playback) -> Self {
        let (scene, path) = (puppet.scene(), puppet.scene().path());
        let save_as = if extension(path) == "toml" { path.into() } else { free_name(path, "toml") };
        let mut document = Self {
            shown: None,
            view: puppet.view(&[]),
            history: History::new(scene),
            bake_as: free_name(&save_as, "usda").display().to_string(),
            save_as: save_as.display().to_string(),
            clips: Vec::new(),
            revision: 0,
            saved_text: scene.text().into(),
            watched: (path.into(), stamp(path)),
            assets: BTreeMap::new(),
            puppet,
        };
        document.note_change();
        document
    }

    pub fn scene(&self) -> &Scene {
        self.puppet.scene()
    }

    pub fn is_edited(&self) -> bool {
        self.scene().text() != self.saved_text
    }

    /// Of each cloth, solid and rope, as it is shown.
    pub fn cloths(&self) -> &[Vec<Vertex>] {
        self.shown.as_ref().map_or(&[], |frame| &frame.vertices[..self.scene().cloths().len()])
    }

    /// Call after each change to the puppet's scene.
    pub fn note_change(&mut self) {
        self.view = View { camera: self.view.camera, ..self.puppet.view(&[]) };
        self.revision += 1;
        let scene = self.puppet.scene();
        self.clips = scene.clips();
        for path in scene.inputs().into_iter().filter(|path| path != scene.path() || extension(path) != "toml") {
            self.assets.entry(path).or_insert_with_key(|path| [stamp(path); 2]);
        }
    }

    /// The scene's file, once after each change to it.
    pub fn touched_file(&mut self) -> Option<PathBuf> {
        let now = stamp(&self.watched.0).filter(|_| !self.assets.contains_key(&self.watched.0));
        (now.is_some() && std::mem::replace(&mut self.watched.1, now) != now).then(|| self.watched.0.clone())
    }

    /// True once after a file that the scene names has changed, and has then stayed the same between two calls.
    pub fn has_new_asset(&mut self) -> bool {
        let mut is_new = false;
        for (path, [read, seen]) in &mut self.assets {
            let now = stamp(path);
            if std::mem::replace(seen, now) == now && now.is_some() {
                is_new |= std::mem::replace(read, now) != now;
            }
        }
        is_new
    }

    /// Files that were written after `began` may have been read before that, so they count as new.
    pub fn doubt_assets_since(&mut self, began: SystemTime) {
        for [read, _] in self.assets.values_mut() {
            read.take_if(|(written, _)| (began..SystemTime::now()).contains(written));
        }
    }

    /// As [`has_new_asset`](Self::has_new_asset), without waiting for a file to stay the same.
    pub fn has_other_asset(&mut self) -> bool {
        self.has_new_asset() | self.has_new_asset()
    }

    /// The scene's text with the edits and the camera. It then counts as saved.
    pub fn export(&mut self) -> Result<String, FileError> {
        self.keep_camera()?;
        self.saved_text = self.scene().text().into();
        Ok(self.saved_text.clone())
    }

    fn keep_camera(&mut self) -> Result<(), FileError> {
        self.history.record(self.puppet.scene());
        self.puppet.keep_camera(self.view.camera).map(|()| self.history.amend(self.puppet.scene()))
    }

    /// Saves the edits and the camera, and from then on watches the saved file.
    pub fn save(&mut self, path: &Path, may_replace: bool) -> Result<()> {
        let is_named_well = extension(path) == "toml" || self.scene().is_saved_at(path);
        ensure!(is_named_well, "{}: is no name for a scene; end it in .toml", path.display());
        self.keep_camera()?;
        if may_replace {
            self.scene().save_over(path)?
        } else {
            self.scene().save(path)?
        }
        (self.saved_text, self.watched) = (self.scene().text().into(), (path.into(), stamp(path)));
        self.note_change();
        Ok(())
    }
}
