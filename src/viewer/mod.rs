//! The viewer, for a program or a web page that owns the window and its event loop.

mod document;
mod editor;
mod files;
mod input;
mod loading;
mod orbit;
mod panel;
mod screen;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use winit;
use winit::event::WindowEvent;
use winit::window::Window;

use self::document::Document;
use self::editor::Editor;
use self::loading::Origin;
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
    /// As [`Scene::open`], except that a skinned mesh with a clip plays that, under a falling sheet.
    pub fn read_scene(path: &Path) -> Result<Scene, FileError> {
        Scene::open_to_view(&Inputs::on_disk(), path)
    }

    /// Starts a scene on the surface of a window. `progress` is as for [`Playback::start`](crate::scene::Playback::start).
    pub async fn open(
        window: Arc<Window>,
        surface: wgpu::Surface<'static>,
        gpu: Gpu,
        scene: Scene,
        progress: impl FnMut(u32, u32),
    ) -> Result<Self, FileError> {
        let screen = Screen::new(window, surface, &gpu).map_err(|error| FileError::new(scene.path(), error))?;
        let document = Document::new(scene, &gpu, screen.format, progress).await?;
        Ok(Self { editor: Editor::new(document, gpu, screen.format), screen, is_shown: false })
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

    /// Steps the scene and draws it. Returns whether anything was shown: a hidden or empty window shows nothing.
    pub fn frame(&mut self) -> bool {
        self.is_shown = self.screen.frame(&mut self.editor);
        self.is_shown
    }

    /// Opens the scene among these files, or else the mesh. They find each other by name,
    /// whatever folders they were in.
    pub fn open_files(&mut self, files: Vec<(PathBuf, Vec<u8>)>) {
        self.editor.open(Origin::among(files));
    }

    /// Opens a gallery scene by its name, or a file by its path.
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
        formatter
            .debug_struct("Viewer")
            .field("scene", &self.editor.document.playback.scene().path())
            .finish_non_exhaustive()
    }
}
