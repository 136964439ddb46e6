//! The viewer, for a program or a web page that owns the window and its event loop.

mod baking;
mod document;
mod editor;
mod files;
mod history;
mod input;
mod orbit;
mod origin;
mod panel;
mod picture;
mod screen;
mod simulation;
mod timeline;
mod tools;
mod trace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use winit;
use winit::event::WindowEvent;
use winit::window::Window;

use self::editor::Editor;
use self::origin::Origin;
use self::screen::Screen;
use crate::formats::{FileError, Inputs};
use crate::scene::{Gpu, Scene};

/// A browser has no paths to open, watch or save to.
const HAS_DISK: bool = cfg!(not(target_family = "wasm"));

/// A running scene with its controls, drawn into a window. Once it is open, it shows its own errors.
pub struct Viewer {
    screen: Screen,
    editor: Editor,
    is_shown: bool,
}

impl Viewer {
    /// As [`Scene::open`], except that a character plays one of its clips.
    pub fn read_scene(path: &Path) -> Result<Scene, FileError> {
        Scene::open_to_view(&Inputs::on_disk(), path)
    }

    /// Starts a scene on the surface of a window. `progress` is as for [`Playback::start`](crate::scene::Playback::start).
    pub async fn open(
        window: Arc<Window>,
        surface: wgpu::Surface<'static>,
        gpu: Gpu,
        scene: Scene,
        mut progress: impl FnMut(u32, u32),
    ) -> Result<Self, FileError> {
        let mut viewer = Self::start(window, surface, gpu, scene)?;
        let (editor, mut told) = (&mut viewer.editor, [0, 1]);
        let path = editor.document.scene().path().to_owned();
        while let Some(loading) = &editor.loading {
            if std::mem::replace(&mut told, loading.progress) != told {
                progress(told[0], told[1]);
            }
            editor.simulation.rest().await.map_err(|error| FileError::new(&path, error))?;
            editor.take_reports();
        }
        viewer.editor.error.take().map_or(Ok(viewer), |error| Err(FileError::new(&path, error)))
    }

    /// The same without waiting: the window shows the scene's progress.
    pub(crate) fn start(
        window: Arc<Window>,
        surface: wgpu::Surface<'static>,
        gpu: Gpu,
        scene: Scene,
    ) -> Result<Self, FileError> {
        let editor = Editor::new(scene, gpu)?;
        let screen = Screen::new(window, surface, &editor);
        let screen = screen.map_err(|error| FileError::new(editor.document.scene().path(), error))?;
        Ok(Self { editor, screen, is_shown: false })
    }

    /// Whether it has a frame of its first scene to show; or why it never will.
    #[cfg(feature = "cli")]
    pub(crate) fn has_started(&self) -> anyhow::Result<bool> {
        let has_failed = self.editor.generation == 0 && self.editor.loading.is_none();
        anyhow::ensure!(!has_failed, "{} could not be started", self.editor.document.scene().path().display());
        Ok(self.editor.document.shown.is_some())
    }

    /// The window that it draws into.
    pub fn window(&self) -> &Window {
        &self.screen.window
    }

    /// Takes any of the window's events.
    pub fn handle(&mut self, event: &WindowEvent) {
        let is_taken = self.screen.offer(event, self.editor.input.pointer);
        self.editor.handle(event, is_taken);
    }

    /// Draws the scene and its controls. Returns whether anything was shown: a hidden or empty window shows nothing.
    pub fn frame(&mut self) -> bool {
        self.is_shown = self.screen.frame(&mut self.editor);
        self.is_shown
    }

    /// Opens the scene among these files, or else the mesh. They find each other by name,
    /// whatever folders they were in.
    pub fn open_files(&mut self, files: Vec<(PathBuf, Vec<u8>)>) {
        self.editor.open(Origin::among(files));
    }

    /// Opens a gallery scene by its name, or a file by its path. A garment is put on the open scene's character.
    pub fn open_path(&mut self, path: &Path) {
        self.editor.open(Origin::at(path));
    }

    /// The scene's text with the edits and the camera, for the caller to store. It then counts as saved.
    pub fn export(&mut self) -> Result<String, FileError> {
        self.editor.document.export()
    }

    /// Its state as a line of JSON, for scripts.
    pub fn trace(&self) -> String {
        self.editor.trace(self.is_shown).to_string()
    }
}

impl std::fmt::Debug for Viewer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Viewer").field("scene", &self.editor.document.scene().path()).finish_non_exhaustive()
    }
}
