//! Opening, reloading and saving, with a question first wherever work would be lost.

use std::path::{Path, PathBuf};

use drapery::formats::extension;

use super::editor::Editor;

/// Something that waits for the user's yes.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Open(PathBuf),
    Reload(PathBuf),
    Replace(PathBuf),
}

impl Question {
    /// What is asked, and the labels of yes and no.
    pub fn wording(&self) -> (String, [&'static str; 2]) {
        match self {
            Self::Open(path) => (format!("Opening {} drops your unsaved edits.", path.display()), ["Open", "Cancel"]),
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
    pub fn open(&mut self, path: &Path) {
        self.ask_if(self.document.edited, Question::Open(path.into()));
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
        let outcome = match self.question.take().filter(|_| yes) {
            Some(Question::Open(path)) => self.load(&path, false),
            Some(Question::Reload(path)) => self.load(&path, true),
            Some(Question::Replace(path)) => self.document.save(&path, true),
            None => Ok(()),
        };
        self.report(outcome);
    }
}
