//! The viewer's state, and what input and time do to it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use drapery::glam::{Vec2, Vec3};
use drapery::render::Camera;
use drapery::scene::{Gpu, Overlay, Playback, Scene, Timer};
use drapery::{Readback, StepStats, wgpu};
use serde_json::json;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::document::Document;
use super::files::Question;
use super::orbit;
use super::tools::{Brush, Hit, Tool};

/// Seconds. A slow machine shows slow motion, instead of falling further behind with every longer step.
const LONGEST_FRAME: f64 = 1.0 / 30.0;

#[derive(Clone, Copy, Debug)]
enum Drag {
    Orbit,
    Pan,
    Paint,
    /// With its depth from the camera, m.
    Hold(Hit, f32),
}

pub struct Editor {
    pub gpu: Gpu,
    pub document: Document,
    pub paused: bool,
    pub single_step: bool,
    /// Seconds of the clock that have yet to be played.
    owed: f64,
    pub brush: Brush,
    pub overlays: Vec<Overlay>,
    pub shows_strain: bool,
    /// The cloth whose controls are shown.
    pub selected: usize,
    pub open_path: String,
    pub error: Option<String>,
    pub question: Option<Question>,
    pub stats: StepStats,
    /// Milliseconds for each of the solver's stages, and for drawing.
    pub times: Vec<f64>,
    /// Where each control's middle is, in pixels, for `--trace`.
    pub controls: BTreeMap<&'static str, [f32; 2]>,
    /// Whether a text field has the keyboard, for `--trace`.
    pub is_typing: bool,
    /// Pixels that the panel takes at the left.
    pub panel_width: f32,
    format: wgpu::TextureFormat,
    timer: Option<Timer>,
    timing: Option<Readback<Vec<f64>>>,
    tinted: bool,
    last_frame: Instant,
    size: Vec2,
    pointer: Vec2,
    drag: Option<Drag>,
    modifiers: winit::keyboard::ModifiersState,
}

impl Editor {
    pub fn new(scene: Scene, gpu: Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        Ok(Self {
            document: Document::new(scene, &gpu, format)?,
            paused: false,
            single_step: false,
            owed: 0.0,
            brush: Brush { tool: Tool::Grab, radius: 0.05, max_distance: 0.05, erase: false },
            overlays: Vec::new(),
            shows_strain: false,
            selected: 0,
            open_path: String::new(),
            error: None,
            question: None,
            stats: StepStats::default(),
            times: Vec::new(),
            controls: BTreeMap::new(),
            is_typing: false,
            panel_width: 0.0,
            timer: Timer::new(&gpu),
            timing: None,
            tinted: false,
            last_frame: Instant::now(),
            size: Vec2::ONE,
            pointer: Vec2::ZERO,
            drag: None,
            modifiers: Default::default(),
            gpu,
            format,
        })
    }

    /// Shows a failure in the panel and on stderr. Whatever was running goes on.
    pub fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            let message = format!("{error:#}");
            if self.error.replace(message.clone()).as_ref() != Some(&message) {
                eprintln!("error: {message}");
            }
        }
    }

    pub fn load(&mut self, path: &Path, keep_camera: bool) -> Result<()> {
        let mut document = Document::new(Scene::open(path)?, &self.gpu, self.format)?;
        if keep_camera {
            document.view.camera = self.document.view.camera;
        }
        (self.document, self.drag, self.error, self.selected) = (document, None, None, 0);
        Ok(())
    }

    pub fn restart(&mut self) {
        let outcome = self.document.playback.restart();
        self.report(outcome.map_err(Into::into));
    }

    fn camera(&self) -> Camera {
        let (mut camera, travel) = (self.document.view.camera, self.document.playback.camera_travel());
        (camera.eye, camera.target) = (camera.eye + travel, camera.target + travel);
        camera
    }

    fn pick(&self) -> Option<Hit> {
        let camera = self.camera();
        self.document.pick(camera.eye, camera.ray(self.pointer, self.size))
    }

    /// `taken` says that the panel used the event. A button's release ends a drag wherever it happens.
    pub fn handle(&mut self, event: &WindowEvent, taken: bool) {
        let on_panel = taken || self.pointer.x < self.panel_width;
        let outcome = match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.move_pointer(Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseInput { state: ElementState::Released, .. } | WindowEvent::Focused(false) => {
                self.end_drag()
            }
            WindowEvent::MouseInput { button, .. } if !on_panel => {
                self.end_drag().and_then(|()| self.start_drag(*button))
            }
            _ => return self.handle_other(event, taken, on_panel),
        };
        self.report(outcome);
    }

    fn handle_other(&mut self, event: &WindowEvent, taken: bool, on_panel: bool) {
        match event {
            WindowEvent::DroppedFile(path) => self.open(path),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::MouseWheel { delta, .. } if !on_panel => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                orbit::zoom(&mut self.document.view.camera, notches);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                match event.logical_key.as_ref() {
                    Key::Character("s") if self.modifiers.control_key() || self.modifiers.super_key() => self.save(),
                    _ if taken => {}
                    Key::Named(NamedKey::Space) => self.paused = !self.paused,
                    Key::Character(".") => (self.paused, self.single_step) = (true, true),
                    Key::Character("r") => self.restart(),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn start_drag(&mut self, button: MouseButton) -> Result<()> {
        let hit = self.pick().filter(|_| button == MouseButton::Left);
        self.drag = Some(match hit {
            _ if button != MouseButton::Left || self.modifiers.shift_key() => Drag::Pan,
            Some(hit) if self.brush.tool == Tool::Grab => {
                self.document.grab(hit).map(|()| Drag::Hold(hit, orbit::depth_of(&self.camera(), hit.point)))?
            }
            Some(hit) => self.document.paint(hit, self.brush).map(|()| Drag::Paint)?,
            None => Drag::Orbit,
        });
        Ok(())
    }

    fn end_drag(&mut self) -> Result<()> {
        if let Some(Drag::Hold(hit, _)) = self.drag.take() { self.document.release(hit) } else { Ok(()) }
    }

    fn move_pointer(&mut self, to: Vec2) -> Result<()> {
        let moved = to - std::mem::replace(&mut self.pointer, to);
        match self.drag {
            Some(Drag::Orbit) => orbit::orbit(&mut self.document.view.camera, moved),
            Some(Drag::Pan) => orbit::pan(&mut self.document.view.camera, moved, self.size),
            Some(Drag::Hold(hit, depth)) => {
                self.document.drag(hit, orbit::point_at(&self.camera(), to, self.size, depth))?
            }
            Some(Drag::Paint) => self.pick().map_or(Ok(()), |hit| self.document.paint(hit, self.brush))?,
            None => {}
        }
        Ok(())
    }

    pub fn frame(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        self.reload_if_changed();
        self.size = Vec2::new(target.texture().width() as f32, target.texture().height() as f32);
        let outcome = self.record(encoder, target);
        self.report(outcome);
    }

    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<()> {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let one_frame = self.document.playback.scene().fps().recip();
        let dt = if std::mem::take(&mut self.single_step) {
            one_frame
        } else if self.paused {
            0.0
        } else {
            // A time between two steps would cost a step of its own.
            self.owed = (self.owed + elapsed).min(LONGEST_FRAME);
            let whole = (self.owed / Playback::STEP).round() * Playback::STEP;
            self.owed -= whole;
            whole
        };
        if let Some(times) = self.timing.as_ref().map(Readback::poll).transpose()?.flatten() {
            (self.times, self.timing) = (times, None);
        }
        let timer = self.timer.as_ref().filter(|_| self.timing.is_none());
        self.stats =
            self.gpu.submit(|encoder| self.document.playback.advance(encoder, dt, timer.map(Timer::queries))).0?;
        // Overlays are built from the vertices, and would trail the cloth if those were a frame old.
        let painting = (self.brush.tool != Tool::Grab).then_some(&Overlay::Constraints);
        self.document.read_vertices(&self.gpu, painting.is_some() || !self.overlays.is_empty())?;

        let mut view = self.document.view.clone();
        view.camera = self.camera();
        let Document { playback, stage, vertices, .. } = &mut self.document;
        view.lines =
            self.overlays.iter().chain(painting).flat_map(|&overlay| playback.overlay(overlay, vertices)).collect();
        if std::mem::replace(&mut self.tinted, self.shows_strain) || self.shows_strain {
            stage.show_strain(playback, if self.shows_strain { vertices } else { &[] })?;
        }
        let mut draw = |encoder: &mut _| stage.draw(encoder, target, playback, &view);
        let Some(timer) = timer else { return Ok(draw(encoder)?) };
        let (drawn, timing) = timer.time(encoder, true, draw);
        self.timing = Some(timing);
        Ok(drawn?)
    }

    pub fn trace(&self, shown: bool) -> serde_json::Value {
        let Document { playback, vertices, view, edited, save_as, .. } = &self.document;
        let centre = |cloth: &Vec<drapery::Vertex>| {
            (cloth.iter().map(|vertex| vertex.position).sum::<Vec3>() / cloth.len() as f32).to_array()
        };
        let drag = match self.drag {
            Some(Drag::Hold(hit, _)) => Some(format!("{:?}", hit.thing)),
            other => other.map(|drag| format!("{drag:?}")),
        };
        json!({
            "shown": shown,
            "size": self.size.to_array(),
            "pointer": self.pointer.to_array(),
            "time": playback.time(),
            "paused": self.paused,
            "edited": edited,
            "error": self.error,
            "question": self.question.as_ref().map(|question| question.wording().0),
            "save_as": save_as,
            "typing": self.is_typing,
            "drag": drag,
            "tool": format!("{:?}", self.brush.tool),
            "eye": view.camera.eye.to_array(),
            "centres": vertices.iter().map(centre).collect::<Vec<_>>(),
            "params": playback.cloths().get(self.selected).and_then(|&id| playback.solver().params(id).ok()).map(|params| format!("{params:?}")),
            "pins": playback.scene().cloths().iter().map(|cloth| cloth.shape.pins().len()).collect::<Vec<_>>(),
            "times": self.times,
            "controls": self.controls,
        })
    }
}
