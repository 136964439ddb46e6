//! The viewer's state, and how edits and time keep it in step with the simulation.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use glam::Vec2;
use web_time::Instant;

use super::baking::Baking;
use super::document::Document;
use super::files::Question;
use super::input::Input;
use super::orbit;
use super::origin::Origin;
use super::picture::Shown;
use super::simulation::{Command, Job, Report, Simulation};
use super::timeline::Timeline;
use super::tools::Brush;
use crate::formats::FileError;
use crate::render::Camera;
use crate::scene::{Gpu, Playback, Scene, Section, Setting};

/// Width over height. A narrower picture shows more above and below, instead of less at the sides.
const NARROWEST: f32 = 0.9;

/// What becomes of the open document when a job has opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Another takes its place.
    Open,
    /// The same, but the camera stays.
    Reload,
    /// It has other meshes or clips.
    Change,
    /// It is the same scene, simulated again from its start. Edits can go on meanwhile.
    Replay,
}

pub struct Loading {
    ticket: u64,
    /// Where there are files to watch.
    began: Option<SystemTime>,
    pub purpose: Purpose,
    pub label: String,
    /// Steps of its pre-roll that are done, and of how many.
    pub progress: [u32; 2],
}

pub struct Editor {
    pub gpu: Gpu,
    pub document: Document,
    pub timeline: Timeline,
    pub loading: Option<Loading>,
    pub baking: Option<Baking>,
    /// The cache that was last written.
    pub baked: Option<String>,
    pub input: Input,
    pub brush: Brush,
    pub shown: Shown,
    /// Milliseconds.
    pub drawing_time: Option<f64>,
    /// The cloth whose controls are shown.
    pub selected: usize,
    pub open_path: String,
    /// Those that were dropped while another was being fitted.
    pub garments: VecDeque<Origin>,
    /// A save or a bake that waits for a change to load.
    pub waiting: Vec<fn(&mut Self)>,
    pub error: Option<String>,
    pub question: Option<Question>,
    /// Where each control's middle is, in pixels, for `--trace`.
    pub controls: BTreeMap<String, [f32; 2]>,
    /// Whether a text field has the keyboard, and whether a button is down anywhere.
    pub is_typing: bool,
    pub is_pressing: bool,
    /// In a narrow window, whether the controls are unfolded.
    pub shows_controls: bool,
    /// The pixels that the panels leave to the scene.
    pub uncovered: egui::Rect,
    /// Of the whole picture.
    pub size: Vec2,
    /// Counts the scenes that have been opened, or have got other meshes.
    pub generation: u64,
    pub simulation: Simulation,
    /// The ticket of the job that is running, and of the last that was sent.
    running: u64,
    tickets: u64,
    /// Whether the frames are of the scene as it was before an edit.
    is_stale: bool,
    wanted: Option<u32>,
    last_frame: Instant,
    pub last_look_at_files: Instant,
    /// How many have been drawn, for `--trace`.
    pub frames: u64,
}

impl Editor {
    /// Returns at once, and the scene starts in the background.
    pub fn new(scene: Scene, gpu: Gpu) -> Result<Self, FileError> {
        let simulation = Simulation::new(&gpu).map_err(|error| FileError::new(scene.path(), error))?;
        let mut editor = Self {
            document: Document::new(super::simulation::puppet(scene.clone(), &gpu)?),
            timeline: Timeline::default(),
            loading: None,
            baking: None,
            baked: None,
            input: Input::default(),
            brush: Brush::default(),
            shown: Shown::default(),
            drawing_time: None,
            selected: 0,
            open_path: String::new(),
            garments: VecDeque::new(),
            waiting: Vec::new(),
            error: None,
            question: None,
            controls: BTreeMap::new(),
            is_typing: false,
            is_pressing: false,
            shows_controls: false,
            uncovered: egui::Rect::ZERO,
            size: Vec2::ONE,
            generation: 0,
            simulation,
            running: 0,
            tickets: 0,
            is_stale: false,
            wanted: None,
            last_frame: Instant::now(),
            last_look_at_files: Instant::now(),
            frames: 0,
            gpu,
        };
        editor.load(format!("Opening {}", scene.path().display()), Job::Ready(scene.into()), Purpose::Open);
        Ok(editor)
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

    pub fn load(&mut self, label: String, job: Job, purpose: Purpose) {
        self.tickets += 1;
        self.loading = Some(Loading {
            ticket: self.tickets,
            began: super::HAS_DISK.then(SystemTime::now),
            purpose,
            label,
            progress: [0, 1],
        });
        self.simulation.send(self.tickets, Command::Open(job));
    }

    /// An edit would be lost when what is loading takes the scene's place.
    pub fn can_edit(&self) -> bool {
        self.loading.as_ref().is_none_or(|loading| loading.purpose == Purpose::Replay)
    }

    /// Simulates the scene again as far as the playhead, once the edit that is under way is over.
    pub fn replay(&mut self) {
        self.is_stale = true;
    }

    pub fn restart(&mut self) {
        self.timeline.playhead = 0;
    }

    pub fn go_through_history(&mut self, steps: isize) {
        let has_left = self.loading.as_ref().is_some_and(|own| matches!(own.purpose, Purpose::Open | Purpose::Reload));
        if self.input.drag.is_none()
            && !has_left
            && let Some(draft) = self.document.history.go(steps)
        {
            self.load(if steps < 0 { "Undoing" } else { "Redoing" }.into(), Job::Read(draft), Purpose::Change);
        }
    }

    pub fn set(&mut self, section: Section, key: &str, setting: &Setting) -> Result<()> {
        self.adopt(self.document.scene().with(section, key, setting)?, section, key, true)
    }

    /// Takes the scene that changing a key gave. If the solver `can_follow` the change, a scene that is playing does.
    pub fn adopt(&mut self, scene: Scene, section: Section, key: &str, can_follow: bool) -> Result<()> {
        if !self.can_edit() {
            return Ok(());
        }
        self.document.puppet.adopt(scene.clone(), section, key)?;
        self.document.note_change();
        let is_only_drawn = section == Section::Fog || key == "fog";
        if is_only_drawn && self.loading.is_none() {
            return Ok(());
        }
        if can_follow && self.is_live() {
            self.interfere(Command::Adopt(scene.into(), section, key.into()))
        } else {
            self.replay()
        }
        Ok(())
    }

    pub fn is_live(&self) -> bool {
        self.timeline.is_live() && self.loading.is_none() && !self.is_stale
    }

    /// Acts on the simulation as it runs.
    pub fn interfere(&mut self, command: Command) {
        self.timeline.is_mixed = true;
        self.simulation.send(self.running, command);
    }

    /// Whether what is shown is the frame that a bake of the scene would give.
    pub fn is_exact(&self) -> bool {
        self.is_caught_up() && !self.timeline.is_mixed
    }

    pub fn is_caught_up(&self) -> bool {
        let shown = self.document.shown.as_ref().zip(self.timeline.at_playhead());
        self.loading.is_none() && !self.is_stale && shown.is_some_and(|(shown, wanted)| Arc::ptr_eq(shown, wanted))
    }

    fn begin(&mut self, mut puppet: Playback, Loading { ticket, began, purpose, .. }: Loading) {
        (self.running, self.wanted) = (ticket, None);
        self.timeline.clear();
        if purpose == Purpose::Replay {
            // Its frames would be of other meshes than the document's.
            if self.document.has_other_asset() {
                self.running = 0;
                self.reload_assets();
            }
            return;
        }
        puppet.scene().warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
        puppet.show_time(0.0);
        if purpose == Purpose::Change {
            (self.document.puppet, self.document.shown) = (puppet, None);
            self.document.note_change();
        } else {
            let old = std::mem::replace(&mut self.document, Document::new(puppet));
            if purpose == Purpose::Reload || self.generation == 0 {
                self.document.view.camera = old.view.camera;
            }
            (self.timeline.playhead, self.baked) = (0, None);
        }
        began.into_iter().for_each(|began| self.document.doubt_assets_since(began));
        let cloths = self.document.scene().cloths().len();
        self.selected = if purpose == Purpose::Change && self.selected < cloths { self.selected } else { 0 };
        (self.input.drag, self.error, self.is_stale) = (None, None, false);
        self.generation += 1;
        self.rewind();
    }

    /// A scene that plays starts again. One that is paused comes back to where it was, within its own run.
    fn rewind(&mut self) {
        let last = if self.timeline.paused { self.document.scene().frames() } else { 0 };
        self.timeline.playhead = self.timeline.playhead.min(last);
    }

    pub fn take_reports(&mut self) {
        self.simulation.take_turn();
        while let Ok((ticket, report)) = self.simulation.reports.try_recv() {
            let is_awaited = |loading: &mut Loading| loading.ticket == ticket;
            match report {
                Report::Progress(done, steps) => {
                    self.loading
                        .iter_mut()
                        .filter(|own| own.ticket == ticket)
                        .for_each(|own| own.progress = [done, steps]);
                }
                Report::Opened(puppet) => match self.loading.take_if(is_awaited) {
                    Some(loading) => self.begin(*puppet, loading),
                    // It has taken the place of what was running, and should the next be refused, nothing would run.
                    None => self.running = 0,
                },
                Report::Refused(error) => {
                    if let Some(loading) = self.loading.take_if(is_awaited) {
                        self.timeline.is_mixed |= loading.purpose == Purpose::Replay;
                        self.is_stale |= self.running == 0 && self.generation > 0 && loading.purpose != Purpose::Replay;
                        self.report(Err(error.into()));
                    }
                }
                Report::Frame(frame) if ticket == self.running => self.timeline.add(frame),
                Report::Frame(_) => {}
                Report::Fault(error) => self.report(Err(error)),
            }
        }
    }

    /// Call once in each of the window's frames.
    pub fn update(&mut self) {
        self.frames += 1;
        self.follow_files();
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let (fps, last) = (self.document.scene().fps(), self.document.scene().frames());
        if self.loading.is_none() && !self.is_stale {
            self.timeline.play(elapsed, fps, last);
            let Timeline { playhead, is_mixed, .. } = self.timeline;
            let has_gone_back = playhead == 0 && self.document.shown.as_ref().is_some_and(|shown| shown.number > 0);
            self.is_stale = playhead < self.timeline.kept().start || has_gone_back && is_mixed;
        }
        let is_at_rest = self.input.drag.is_none() && !self.is_pressing && !self.is_typing && self.can_edit();
        if is_at_rest {
            self.document.history.record(self.document.puppet.scene());
        }
        if self.input.drag.is_none() && !self.is_pressing && self.can_edit() && std::mem::take(&mut self.is_stale) {
            self.rewind();
            self.load("Simulating again".into(), Job::Read(self.document.scene().draft()), Purpose::Replay);
        }
        if self.loading.is_some() || self.is_stale {
            return;
        }
        let wanted = self.timeline.wanted();
        if self.wanted.replace(wanted) != Some(wanted) {
            self.simulation.send(self.running, Command::Want(wanted));
        }
        if let Some(frame) = self.timeline.at_playhead().or(self.timeline.latest().filter(|_| self.shows_progress())) {
            self.document.puppet.show_time(f64::from(frame.number) / fps);
            self.document.shown = Some(frame.clone());
        }
    }

    /// On the way to the playhead, frames are shown as they come, unless the picture of a later one is still there.
    fn shows_progress(&self) -> bool {
        self.document.shown.as_ref().is_none_or(|shown| shown.number < self.timeline.kept().end)
    }

    /// The one that draws: it follows its object, and puts the picture in the middle of what the panels leave.
    pub fn camera(&self) -> Camera {
        let (mut camera, travel) = (self.document.view.camera, self.document.puppet.camera_travel());
        (camera.eye, camera.target) = (camera.eye + travel, camera.target + travel);
        let free = Vec2::new(self.uncovered.width(), self.uncovered.height()).max(Vec2::ONE);
        let widening = self.size.y / free.y.min(free.x / NARROWEST);
        camera.fov = (2.0 * ((camera.fov.to_radians() / 2.0).tan() * widening).atan().to_degrees()).clamp(1.0, 170.0);
        let middle = Vec2::from(<[f32; 2]>::from(self.uncovered.center()));
        let shift = orbit::pan(&camera, middle - self.size / 2.0, self.size);
        (camera.eye, camera.target) = (camera.eye + shift, camera.target + shift);
        camera
    }
}
