//! Opening, reloading and saving, with a question first wherever work would be lost.

use std::path::PathBuf;

use super::editor::Editor;
use super::loading::Origin;
use crate::formats::extension;

/// Something that waits for the user's yes.
#[derive(Clone, Debug)]
pub enum Question {
    Open(Origin),
    Reload(PathBuf),
    Replace(PathBuf),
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
        }
    }
}

impl Editor {
    pub fn open(&mut self, origin: Origin) {
        self.ask_if(self.document.edited, Question::Open(origin));
    }

    pub fn reload_if_changed(&mut self) {
        let Some(path) = self.document.touched_file() else { return };
        if self.document.playback.scene().is_saved_at(&path) {
            // A change that was broken, or is being asked about, has been undone.
            self.error = None;
            self.question.take_if(|question| matches!(question, Question::Reload(_)));
        } else {
            self.ask_if(self.document.edited, Question::Reload(path));
        }
    }

    pub fn save(&mut self) {
        let path = PathBuf::from(&self.document.save_as);
        if path.is_file() && extension(&path) == "toml" && !self.document.playback.scene().is_saved_at(&path) {
            self.question = Some(Question::Replace(path));
        } else {
            let outcome = self.document.save(&path, false);
            self.report(outcome);
        }
    }

    fn ask_if(&mut self, loses_work: bool, question: Question) {
        self.question = Some(question);
        if !loses_work {
            self.answer(true);
        }
    }

    pub fn answer(&mut self, yes: bool) {
        match self.question.take().filter(|_| yes) {
            Some(Question::Open(origin)) => self.load(origin, false),
            Some(Question::Reload(path)) => self.load(Origin::at(&path), true),
            Some(Question::Replace(path)) => {
                let outcome = self.document.save(&path, true);
                self.report(outcome);
            }
            None => {}
        }
    }
}
