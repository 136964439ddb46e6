//! A scene as it is being built: its TOML, and the files that stand for arrays.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use drapery::formats::{AssetSource, FileError, write_file};
use drapery::scene::Scene;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBool, PyDict, PyInt, PyList, PyString};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

use crate::work::{Failure, Outcome};

/// What a new scene is called, in the working directory.
const UNSAVED: &str = "drapery-scene.toml";

/// Its name, which comes from its contents; what messages call it; and those contents.
pub type ArrayFile = (String, String, PyBackedBytes);

/// From the plain values that the package's Python has made of a user's.
pub fn to_toml(value: &Bound<PyAny>) -> PyResult<Value> {
    Ok(if let Ok(table) = value.cast::<PyDict>() {
        to_table(table)?.into()
    } else if let Ok(list) = value.cast::<PyList>() {
        list.iter().map(|item| to_toml(&item)).collect::<PyResult<Array>>()?.into()
    } else if value.is_instance_of::<PyString>() {
        value.extract::<String>()?.into()
    } else if value.is_instance_of::<PyBool>() {
        value.extract::<bool>()?.into()
    } else if value.is_instance_of::<PyInt>() {
        value.extract::<i64>()?.into()
    } else {
        value.extract::<f64>()?.into()
    })
}

pub fn to_table(table: &Bound<PyDict>) -> PyResult<InlineTable> {
    table.iter().map(|(key, value)| Ok((key.extract::<String>()?, to_toml(&value)?))).collect()
}

pub struct Draft {
    path: PathBuf,
    document: DocumentMut,
    /// By their names: what messages call each, and its contents.
    files: BTreeMap<String, (String, Arc<[u8]>)>,
    /// Whether it is no longer the file at `path`, so that the numbers of its lines mean nothing to the user.
    is_edited: bool,
}

/// A draft's files, as if they were on disk with all the others.
struct Files(BTreeMap<PathBuf, Arc<[u8]>>);

impl AssetSource for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).map_or_else(|| std::fs::read(path), |own| Ok(own.to_vec()))
    }

    fn exists(&self, path: &Path) -> bool {
        self.0.contains_key(path) || path.is_file()
    }
}

fn parse(text: &str) -> Outcome<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| Failure::Other(error.to_string()))
}

fn append(document: &mut DocumentMut, kind: &str, table: InlineTable) {
    match document.entry(kind).or_insert(toml_edit::array()) {
        Item::ArrayOfTables(all) => all.push(table.into_table()),
        // A scene that has been checked can only have a list here.
        other => other.as_array_mut().into_iter().for_each(|all| all.push(table.clone())),
    }
}

/// Such as "cloth `skirt`".
fn table_at(text: &str, line: usize) -> Option<String> {
    let (document, end) =
        (toml_edit::Document::parse(text).ok()?, text.split_inclusive('\n').take(line).map(str::len).sum());
    let lists = document.iter().filter_map(|(kind, item)| Some((kind, item.as_array_of_tables()?)));
    let tables =
        lists.flat_map(|(kind, all)| all.iter().map(move |table| (table.span().map(|own| own.start), kind, table)));
    let (_, kind, table) = tables.filter(|own| own.0 < Some(end)).max_by_key(|own| own.0)?;
    Some(table.get("name").and_then(Item::as_str).map_or(kind.into(), |name| format!("{kind} `{name}`")))
}

impl Draft {
    pub fn new(keys: InlineTable, files: Vec<ArrayFile>) -> Outcome<Self> {
        let path =
            std::path::absolute(UNSAVED).map_err(|error| Failure::Other(format!("no working directory: {error}")))?;
        let mut draft = Self { path, document: keys.into_table().into(), files: BTreeMap::new(), is_edited: true };
        draft.add_files(files);
        draft.check(&draft.document).map(|()| draft)
    }

    pub fn of(scene: &Scene) -> Outcome<Self> {
        Ok(Self { path: scene.path().into(), document: parse(scene.text())?, files: BTreeMap::new(), is_edited: false })
    }

    /// Takes over the edits that were made to a scene which was read from it.
    pub fn follow(&mut self, scene: &Scene) -> Outcome<()> {
        (self.document, self.is_edited) = (parse(scene.text())?, true);
        Ok(())
    }

    /// Adds a `[[kind]]`, unless its keys alone show a fault.
    pub fn add(&mut self, kind: &str, table: InlineTable, files: Vec<ArrayFile>) -> Outcome<()> {
        let mut alone = DocumentMut::new();
        // A pair needs its spheres, and an object's keys may need the solver's.
        let is_pair = table.get("shape").and_then(Value::as_str) == Some("pair");
        for key in ["version", "solver"].into_iter().chain(is_pair.then_some(kind)) {
            alone.extend(self.document.get(key).map(|item| (key, item.clone())));
        }
        append(&mut alone, kind, table.clone());
        self.check(&alone)?;
        append(&mut self.document, kind, table);
        self.add_files(files);
        self.is_edited = true;
        Ok(())
    }

    /// Its attachments go with it.
    pub fn remove(&mut self, kind: &str, index: usize) {
        let names = self.names(kind);
        // A name that is left out is made of its table's place.
        for (place, name) in names.iter().enumerate() {
            self.document[kind][place]["name"] = toml_edit::value(name);
        }
        self.remove_table(kind, index);
        for place in (0..self.names("attachment").len()).rev() {
            let ends = self.document["attachment"][place].get("cloths").and_then(Item::as_array);
            if ends.is_some_and(|ends| ends.iter().any(|end| end.as_str() == Some(&names[index]))) {
                self.remove_table("attachment", place);
            }
        }
        self.is_edited = true;
    }

    fn remove_table(&mut self, kind: &str, index: usize) {
        match &mut self.document[kind] {
            Item::ArrayOfTables(all) => _ = all.remove(index),
            other => _ = other.as_array_mut().map(|all| all.remove(index)),
        }
    }

    fn add_files(&mut self, files: Vec<ArrayFile>) {
        for (name, label, contents) in files {
            self.files.entry(name).or_insert((label, contents[..].into()));
        }
    }

    fn check(&self, document: &DocumentMut) -> Outcome<()> {
        Scene::check_keys(&document.to_string(), &self.path)
            .map_err(|error| Failure::Other(self.reword(&error.to_string(), document)))
    }

    /// Of each `[[kind]]`, as the scene will have them.
    pub fn names(&self, kind: &str) -> Vec<String> {
        let tables = (0..).map_while(|index: usize| Some((index, self.document.get(kind)?.get(index)?)));
        let name = |(index, table): (_, &Item)| {
            table.get("name").and_then(Item::as_str).map_or(format!("{kind}{index}"), String::from)
        };
        tables.map(name).collect()
    }

    pub fn read(&self) -> Outcome<Scene> {
        let files = self.files.iter().map(|(name, own)| (self.path.with_file_name(name), own.1.clone()));
        // The scene may have been made round a mesh, whose path it then has.
        let path = self.own_path();
        let text = (path.clone(), self.document.to_string().into_bytes().into());
        Scene::open_from(Files(files.chain([text]).collect()), &path).map_err(|error| self.explain(error.into()))
    }

    fn own_path(&self) -> PathBuf {
        self.path.with_file_name(UNSAVED)
    }

    /// Writes the files of its arrays beside a scene that is saved.
    pub fn write_files(&self, scene: &Scene, beside: &Path) -> Result<(), FileError> {
        let mut used = self.files.iter().filter(|(name, _)| scene.text().contains(name.as_str()));
        used.try_for_each(|(name, own)| write_file(&beside.with_file_name(name), &own.1))
    }

    pub fn explain(&self, failure: Failure) -> Failure {
        match failure {
            Failure::File(error) => Failure::Other(self.explain_text(&error.to_string())),
            other => other,
        }
    }

    pub fn explain_text(&self, message: &str) -> String {
        if self.is_edited { self.reword(message, &self.document) } else { message.into() }
    }

    /// Names objects and arguments in place of the files and lines that the user has never seen.
    fn reword(&self, message: &str, document: &DocumentMut) -> String {
        let rest = [self.own_path(), self.path.clone()]
            .into_iter()
            .find_map(|own| message.strip_prefix(&format!("{}:", own.display())));
        let mut message = rest.map_or(message.into(), |rest| {
            match rest.split_once(':').and_then(|(line, cause)| Some((line.parse().ok()?, cause))) {
                Some((line, cause)) => {
                    format!("{}:{cause}", table_at(&document.to_string(), line).unwrap_or("scene".into()))
                }
                None => format!("scene:{rest}"),
            }
        });
        for (name, (label, _)) in &self.files {
            message = message.replace(&*self.path.with_file_name(name).to_string_lossy(), label).replace(name, label);
        }
        message
    }
}
