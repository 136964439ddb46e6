//! Opening, reloading, saving and baking, with a question first wherever work would be lost.

use std::path::PathBuf;
use std::time::Duration;

use web_time::Instant;

use super::baking::Baking;
use super::editor::{Editor, Purpose};
use super::origin::Origin;
use super::simulation::Job;
use crate::formats::{CacheWriter, extension};

const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

/// Something that waits for the user's yes.
#[derive(Clone, Debug)]
pub enum Question {
    Open(Origin),
    Reload(PathBuf),
    Replace(PathBuf),
    BakeOver(PathBuf),
}

impl Question {
    /// What is asked, and the labels of yes and no.
    pub fn wording(&self) -> (String, [&'static str; 2]) {
        match self {
            Self::Open(Origin { path, .. }) => {
                (format!("Opening {} drops your unsaved edits.", path.display()), ["Open", "Cancel"])
            }
            Self::Reload(path) => (
                format!("{} has changed. Reloading it drops your unsaved edits.", path.display()),
                ["Reload", "Keep my edits"],
            ),
            Self::Replace(path) => (
                format!("{} holds another scene, or has changed since it was opened.", path.display()),
                ["Replace it", "Cancel"],
            ),
            Self::BakeOver(path) => (format!("{} is there already.", path.display()), ["Replace it", "Cancel"]),
        }
    }
}

impl Editor {
    pub fn open(&mut self, origin: Origin) {
        let scene = self.document.scene();
        if !(origin.is_on_disk() && scene.can_wear(&origin.path)) {
            self.ask_if(self.document.is_edited(), Question::Open(origin));
        } else if self.can_edit() {
            let label = format!("Fitting {}", origin.path.display());
            self.load(label, Job::Dress(scene.clone().into(), origin.path), Purpose::Change);
        } else {
            self.garments.push_back(origin);
        }
    }

    pub fn reload_assets(&mut self) {
        self.load("Reloading its files".into(), Job::Read(self.document.scene().draft()), Purpose::Change);
    }

    /// Whether the scene is about to give way to an edit of it, such as an undo.
    fn is_changing(&self) -> bool {
        self.loading.as_ref().is_some_and(|loading| loading.purpose == Purpose::Change)
    }

    /// Call in each frame.
    pub fn follow_files(&mut self) {
        if let Some((outcome, output)) = self.baking.as_mut().and_then(|own| Some((own.outcome()?, own.output.clone())))
        {
            (self.baking, self.baked) = (None, outcome.is_ok().then(|| output.display().to_string()));
            self.report(outcome);
        }
        if !self.can_edit() {
            return;
        }
        if let Some(garment) = self.garments.pop_front() {
            self.document.history.record(self.document.puppet.scene());
            return self.open(garment);
        }
        std::mem::take(&mut self.waiting).into_iter().for_each(|act| act(self));
        if self.last_look_at_files.elapsed() > BETWEEN_LOOKS && self.input.drag.is_none() {
            self.last_look_at_files = Instant::now();
            if self.document.has_new_asset() {
                self.reload_assets();
            }
        }
        let Some(path) = self.document.touched_file() else { return };
        if self.document.scene().is_saved_at(&path) {
            // A change that was broken, or is being asked about, has been undone.
            self.error = None;
            self.question.take_if(|question| matches!(question, Question::Reload(_)));
        } else {
            self.ask_if(self.document.is_edited(), Question::Reload(path));
        }
    }

    pub fn save(&mut self) {
        if self.is_changing() {
            return self.waiting.push(Self::save);
        }
        let path = PathBuf::from(&self.document.save_as);
        if path.is_file() && extension(&path) == "toml" && !self.document.scene().is_saved_at(&path) {
            self.question = Some(Question::Replace(path));
        } else {
            self.write(&path, false);
        }
    }

    /// A paused picture is then made to be what the saved scene gives.
    fn write(&mut self, path: &std::path::Path, may_replace: bool) {
        let outcome = self.document.save(path, may_replace);
        self.report(outcome);
        if self.timeline.paused && self.timeline.is_mixed {
            self.replay();
        }
    }

    pub fn bake(&mut self) {
        if self.is_changing() {
            return self.waiting.push(Self::bake);
        }
        let path = PathBuf::from(&self.document.bake_as);
        let is_there =
            CacheWriter::paths(&path, self.document.scene().frames() as usize + 1).iter().any(|own| own.exists());
        self.ask_if(is_there, Question::BakeOver(path));
    }

    fn ask_if(&mut self, loses_work: bool, question: Question) {
        self.question = Some(question);
        if !loses_work {
            self.answer(true);
        }
    }

    pub fn answer(&mut self, yes: bool) {
        match self.question.take().filter(|_| yes) {
            Some(Question::Open(origin)) => {
                self.load(format!("Opening {}", origin.path.display()), Job::Open(origin), Purpose::Open);
            }
            Some(Question::Reload(path)) => {
                self.load(format!("Reloading {}", path.display()), Job::Open(Origin::at(&path)), Purpose::Reload);
            }
            Some(Question::Replace(path)) => self.write(&path, true),
            Some(Question::BakeOver(path)) => {
                let started = Baking::start(self.document.scene().draft(), &self.simulation.gpu, path);
                let outcome = started.map(|baking| (self.baking, self.baked) = (Some(baking), None));
                self.report(outcome);
            }
            None => {}
        }
    }
}
