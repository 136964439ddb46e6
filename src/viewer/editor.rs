//! The viewer's state, and what time does to it.

use std::collections::BTreeMap;
use std::task::Poll;

use anyhow::Result;
use glam::{Vec2, Vec3};
use serde_json::json;
use web_time::Instant;

use super::document::Document;
use super::files::Question;
use super::input::{Drag, Input};
use super::loading::{Loading, Origin};
use super::orbit;
use super::tools::{Brush, Tool};
use crate::gpu::Readback;
use crate::mesh::Vertex;
use crate::render::Camera;
use crate::scene::{Gpu, Overlay, Playback, Timer};
use crate::solver::StepStats;

/// Seconds. A slow machine shows slow motion, instead of falling further behind with every longer step.
const LONGEST_FRAME: f64 = 1.0 / 30.0;

/// Width over height. A narrower picture shows more above and below, instead of less at the sides.
const NARROWEST: f32 = 0.9;

pub struct Editor {
    pub gpu: Gpu,
    pub document: Document,
    pub loading: Option<Loading>,
    pub input: Input,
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
    /// In a narrow window, whether the controls are unfolded.
    pub shows_controls: bool,
    /// The pixels that the panels leave to the scene.
    pub uncovered: egui::Rect,
    /// Of the whole picture.
    pub size: Vec2,
    format: wgpu::TextureFormat,
    timer: Option<Timer>,
    timing: Option<Readback<Vec<f64>>>,
    tinted: bool,
    last_frame: Instant,
    /// How many have been drawn, for `--trace`.
    frames: u64,
}

impl Editor {
    pub fn new(document: Document, gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            document,
            loading: None,
            input: Input::default(),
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
            shows_controls: false,
            uncovered: egui::Rect::ZERO,
            timer: Timer::new(&gpu),
            timing: None,
            tinted: false,
            last_frame: Instant::now(),
            frames: 0,
            size: Vec2::ONE,
            gpu,
            format,
        }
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

    pub fn load(&mut self, origin: Origin, keeps_camera: bool) {
        self.loading = Some(Loading::new(origin, keeps_camera, self.gpu.clone(), self.format));
    }

    pub fn go_on_loading(&mut self) {
        let Some(Poll::Ready(outcome)) = self.loading.as_mut().map(Loading::poll) else { return };
        let keeps_camera = self.loading.take().is_some_and(|loading| loading.keeps_camera);
        match outcome {
            Ok(mut document) => {
                if keeps_camera {
                    document.view.camera = self.document.view.camera;
                }
                (self.document, self.input.drag, self.error, self.selected) = (document, None, None, 0);
            }
            Err(error) => self.report(Err(error.into())),
        }
    }

    pub fn restart(&mut self) {
        let outcome = self.document.playback.restart();
        self.report(outcome.map_err(Into::into));
    }

    /// The one that draws: it follows its object, and puts the picture in the middle of what the panels leave.
    pub fn camera(&self) -> Camera {
        let (mut camera, travel) = (self.document.view.camera, self.document.playback.camera_travel());
        (camera.eye, camera.target) = (camera.eye + travel, camera.target + travel);
        let free = Vec2::new(self.uncovered.width(), self.uncovered.height()).max(Vec2::ONE);
        let widening = self.size.y / free.y.min(free.x / NARROWEST);
        camera.fov = (2.0 * ((camera.fov.to_radians() / 2.0).tan() * widening).atan().to_degrees()).clamp(1.0, 170.0);
        let middle = Vec2::from(<[f32; 2]>::from(self.uncovered.center()));
        let shift = orbit::pan(&camera, middle - self.size / 2.0, self.size);
        (camera.eye, camera.target) = (camera.eye + shift, camera.target + shift);
        camera
    }

    pub fn frame(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        self.frames += 1;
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
        } else if self.paused || self.loading.is_some() {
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
        let centre = |cloth: &Vec<Vertex>| {
            (cloth.iter().map(|vertex| vertex.position).sum::<Vec3>() / cloth.len() as f32).to_array()
        };
        let drag = match self.input.drag {
            Some(Drag::Hold(hit, _)) => Some(format!("{:?}", hit.thing)),
            other => other.map(|drag| format!("{drag:?}")),
        };
        json!({
            "shown": shown,
            "frame": self.frames,
            "scene": playback.scene().path().to_string_lossy(),
            "loading": self.loading.is_some(),
            "warnings": playback.scene().warnings(),
            "size": self.size.to_array(),
            "pointer": self.input.pointer.to_array(),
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
