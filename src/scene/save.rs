//! Writing a scene, over no file but its own.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Item, KeyMut, Value};

use super::Scene;
use super::objects::BUILTIN;
use crate::formats::{
    FileError, Finished, Inputs, Output, SideFile, check_not_read, destination, extension, folder_of, is_mesh_file,
    is_motion_file, is_same_file, unwritable,
};

/// The text that a scene had in the file that it was opened from, and in each that it has been saved to.
#[derive(Clone, Debug)]
pub(super) struct Copies(Arc<Mutex<HashMap<PathBuf, String>>>);

impl Copies {
    pub fn of(path: &Path, text: &str) -> Self {
        Self(Arc::new(Mutex::new(HashMap::from([(path.into(), text.replace("\r\n", "\n"))]))))
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The folder of a file, with no link in its path, so that `..` leads where it seems to.
pub(super) fn real_folder(file: &Path) -> Result<PathBuf, FileError> {
    folder_of(file).canonicalize().map_err(|error| unwritable(file, error.kind()))
}

/// A name that is relative to the real folder `from`, as seen from the real folder `to`.
pub(super) fn rebased(name: &Path, from: &Path, to: &Path) -> String {
    let (mut whole, mut parts) = (from.to_owned(), name.components().peekable());
    while let Some(part) = parts.next_if(|part| matches!(part, Component::CurDir | Component::ParentDir)) {
        _ = part == Component::ParentDir && whole.pop();
    }
    whole.extend(parts);
    let relative = pathdiff::diff_paths(&whole, to).unwrap_or(whole);
    relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Rewrites the relative paths in a document for another folder.
struct Rebase<'a> {
    inputs: &'a Inputs,
    /// Of the scene, as its source has it.
    folder: &'a Path,
    from: PathBuf,
    to: PathBuf,
}

impl Rebase<'_> {
    /// A file that its source alone has keeps its name, since no path leads to it.
    fn moves(&self, name: &Path) -> bool {
        name.is_relative() && (self.from.join(name).exists() || !self.inputs.exists(&self.folder.join(name)))
    }
}

impl VisitMut for Rebase<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut, item: &mut Item) {
        let names_file = |text: &str| match key.get() {
            "mesh" | "surface" | "neural" | "pattern" | "file" | "proxy" | "texture" | "cache" => {
                !text.starts_with(BUILTIN)
            }
            "curve" => is_mesh_file(Path::new(text)),
            "animation" | "clips" | "clip" => is_motion_file(Path::new(text)),
            _ => false,
        };
        let values: Vec<&mut Value> = match item.as_value_mut() {
            Some(Value::Array(list)) => list.iter_mut().collect(),
            other => other.into_iter().collect(),
        };
        for value in values {
            if let Some(name) = value.as_str().filter(|text| names_file(text) && self.moves(Path::new(text))) {
                let (moved, decor) = (rebased(Path::new(name), &self.from, &self.to), value.decor().clone());
                *value = moved.into();
                *value.decor_mut() = decor;
            }
        }
        visit_mut::visit_table_like_kv_mut(self, key, item);
    }
}

impl Scene {
    /// Whether the scene was opened from this file or saved to it, and the file's text has not changed since.
    pub fn is_saved_at(&self, path: &Path) -> bool {
        let is_there = |text: &String| Inputs::on_disk().text(path).is_ok_and(|now| now == *text);
        self.copies.lock().iter().any(|(copy, text)| is_same_file(copy, path) && is_there(text))
    }

    /// Writes the scene with its edits, to a new file or to one that it [`is_saved_at`](Self::is_saved_at). In another
    /// folder, its relative paths are changed to lead to the same files.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        if self.holds_another_scene(path)? {
            return Err(FileError::new(
                path,
                "holds another scene, which would be lost; move it, or choose another name",
            ));
        }
        self.write(path)
    }

    /// As [`save`](Self::save), but another scene's `.toml` file is replaced. Ask the user first.
    pub fn save_over(&self, path: &Path) -> Result<(), FileError> {
        self.holds_another_scene(path).and_then(|_| self.write(path))
    }

    /// Refuses a file that no scene may replace.
    fn holds_another_scene(&self, path: &Path) -> Result<bool, FileError> {
        let destination = destination(path)?;
        if !destination.exists() || self.is_saved_at(path) {
            return Ok(false);
        }
        if extension(&destination) != "toml" {
            return Err(FileError::new(path, "is no scene, and would be lost; choose a new name that ends in .toml"));
        }
        check_not_read(path, &Vec::from_iter(self.inputs().into_iter().filter(|input| *input != self.path)))?;
        Ok(true)
    }

    fn write(&self, path: &Path) -> Result<(), FileError> {
        let (mut document, to) = (self.document()?, real_folder(path)?);
        // A scene that came from no disk has no folder there.
        let from = real_folder(&self.path).unwrap_or_else(|_| to.clone());
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let unsaved = Vec::from_iter(self.inputs.held.iter().filter(|own| !from.join(&own.name).exists()).cloned());
        if from != to && !is_same_file(path, &self.path) {
            Rebase { inputs: &self.inputs, folder, from, to }.visit_document_mut(&mut document);
        }
        let text = document.to_string();
        let mut files = SideFile::write_all(&unsaved, path)?;
        files.push(Output::fill(path, |file| file.write_all(text.as_bytes()))?);
        Finished::put_all_in_place(files)?;
        unsaved
            .iter()
            .map(|own| folder.join(&own.name))
            .filter(|own| own.exists())
            .for_each(|own| self.inputs.note(&own));
        self.copies.lock().insert(path.into(), text);
        Ok(())
    }
}
