//! A TOML value that knows where it was written, so that every error can say so.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use toml_edit::{Item, TableLike, Value};

use crate::error::{Error, check_vector};
use crate::formats::{FileError, encoding_advice, suggest};

pub(crate) const BACKSLASH_ADVICE: &str =
    "; in double quotes a backslash starts an escape, so write a path with `/`, or in single quotes";

pub(crate) type Parsed<T> = Result<T, FileError>;

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Table(Vec<Node>),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub data: Data,
    /// Items of a list have the list's.
    pub key: Arc<str>,
    path: Arc<Path>,
    line: usize,
    /// Whether its file says `version = 2` or later.
    is_strict: bool,
}

struct Converter {
    path: Arc<Path>,
    line_ends: Vec<usize>,
    is_strict: bool,
}

impl Converter {
    fn line(&self, span: Option<std::ops::Range<usize>>) -> usize {
        1 + span.map_or(0, |span| self.line_ends.partition_point(|&end| end < span.start))
    }

    fn node(&self, key: &Arc<str>, span: Option<std::ops::Range<usize>>, data: Data) -> Node {
        Node { data, key: key.clone(), path: self.path.clone(), line: self.line(span), is_strict: self.is_strict }
    }

    fn table(&self, table: &dyn TableLike) -> Data {
        let entry = |(name, item): (&str, &Item)| {
            let (key, span) = (Arc::from(name), table.key(name).and_then(|key| key.span()));
            let data = match item {
                Item::Value(value) => self.value(&key, value),
                Item::Table(table) => self.table(table),
                Item::ArrayOfTables(all) => {
                    Data::List(all.iter().map(|each| self.node(&key, each.span(), self.table(each))).collect())
                }
                Item::None => Data::Table(Vec::new()),
            };
            self.node(&key, span, data)
        };
        Data::Table(table.iter().map(entry).collect())
    }

    fn value(&self, key: &Arc<str>, value: &Value) -> Data {
        match value {
            Value::Boolean(flag) => Data::Flag(*flag.value()),
            Value::Integer(number) => Data::Number(*number.value() as f64),
            Value::Float(number) => Data::Number(*number.value()),
            Value::String(text) => Data::Text(text.value().clone()),
            Value::Datetime(date) => Data::Text(date.value().to_string()),
            Value::Array(items) => {
                Data::List(items.iter().map(|item| self.node(key, item.span(), self.value(key, item))).collect())
            }
            Value::InlineTable(table) => self.table(table),
        }
    }
}

impl Node {
    pub fn parse(text: &str, path: &Path) -> Parsed<Self> {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut converter = Converter { path: path.into(), line_ends, is_strict: false };
        let malformed = |error: toml_edit::TomlError| {
            let line = converter.line(error.span());
            let written = text.lines().nth(line - 1).unwrap_or_default();
            let has_escape = written.split_once('"').is_some_and(|(_, quoted)| quoted.contains('\\'));
            let advice = if has_escape { BACKSLASH_ADVICE } else { encoding_advice(written) };
            FileError::at(path, line, format!("is not valid TOML: {}{advice}", error.message()))
        };
        let document = toml_edit::Document::parse(text).map_err(malformed)?;
        let version =
            document.get("version").and_then(|own| own.as_float().or(own.as_integer().map(|whole| whole as f64)));
        converter.is_strict = version >= Some(2.0);
        Ok(converter.node(&"scene".into(), None, converter.table(document.as_table())))
    }

    /// A table with no keys, in the same place.
    pub fn emptied(&self) -> Self {
        Self { data: Data::Table(Vec::new()), key: self.key.clone(), path: self.path.clone(), ..*self }
    }

    pub fn renamed(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    /// The tables of a key that takes one table or a list of them.
    pub fn parts(&self) -> &[Self] {
        self.items().unwrap_or(std::slice::from_ref(self))
    }

    pub fn with_parts(&self, parts: Vec<Self>) -> Self {
        Self { data: Data::List(parts), ..self.emptied() }
    }

    /// The same for a key of this table, which may be left out.
    pub fn parts_of(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::parts)
    }

    /// Every `[[cloth]]`, then every `[[solid]]`, and then every `[[rope]]`.
    pub fn simulated(&self) -> Parsed<Vec<&Self>> {
        Ok(self.tables("cloth")?.iter().chain(self.tables("solid")?).chain(self.tables("rope")?).collect())
    }

    /// Whether it gives a value for each vertex, and not one for all.
    pub fn is_map(&self) -> bool {
        matches!(self.data, Data::List(_) | Data::Table(_))
    }

    pub fn is_rope(&self) -> bool {
        &*self.key == "rope"
    }

    pub fn is_solid(&self) -> bool {
        &*self.key == "solid"
    }

    pub fn error(&self, problem: impl Display) -> FileError {
        FileError::at(&self.path, self.line, problem)
    }

    /// For what a scene of version 1 could say and still open: a warning there, and an error in any later one.
    pub fn object_to(&self, problem: impl Display, warnings: &mut Vec<String>) -> Parsed<()> {
        if self.is_strict {
            return Err(self.error(problem));
        }
        warnings.push(self.error(problem).to_string());
        Ok(())
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(self.error(format!("`{}` must be {what}", self.key)))
    }

    /// A library error, at the key of this table that it speaks of, or else at the table.
    pub fn blame(&self, error: Error) -> FileError {
        fn named<'a>(table: &'a Node, what: &str) -> Option<&'a Node> {
            let Data::Table(entries) = &table.data else { return None };
            let spoken = |entry: &&Node| what.split(' ').any(|word| word == &*entry.key);
            entries.iter().find_map(|entry| named(entry, what)).or_else(|| entries.iter().find(spoken))
        }
        let culprit = if let Error::Invalid { what, .. } = &error { named(self, what) } else { None };
        culprit.unwrap_or(self).error(error)
    }

    /// Requires a table with none but these keys.
    pub fn allow<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> Parsed<()> {
        let keys: Vec<&str> = keys.into_iter().collect();
        let Data::Table(entries) = &self.data else {
            return self.expected(&format!("a table, such as {{ {} = … }}", keys[0]));
        };
        match entries.iter().find(|entry| !keys.contains(&&*entry.key)) {
            Some(entry) => Err(entry.error(format!(
                "unknown key `{}` in `{}`; {}",
                entry.key,
                self.key,
                suggest(&entry.key, keys)
            ))),
            None => Ok(()),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Data::Table(entries) = &self.data { entries.iter().find(|entry| &*entry.key == key) } else { None }
    }

    pub fn remove(&mut self, key: &str) {
        if let Data::Table(entries) = &mut self.data {
            entries.retain(|entry| &*entry.key != key);
        }
    }

    /// In place of any entry with its key.
    pub fn insert(&mut self, entry: Self) {
        self.remove(&entry.key);
        if let Data::Table(entries) = &mut self.data {
            entries.push(entry);
        }
    }

    pub fn require(&self, key: &str) -> Parsed<&Self> {
        self.get(key).ok_or_else(|| self.error(format!("this `{}` needs `{key}`", self.key)))
    }

    /// The key's value, if it is there.
    pub fn read<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Every `[[key]]`.
    pub fn tables(&self, key: &str) -> Parsed<&[Self]> {
        match self.get(key) {
            None => Ok(&[]),
            Some(Self { data: Data::List(items), .. }) => Ok(items),
            Some(other) => other.expected(&format!("written with double brackets: [[{key}]]")),
        }
    }

    pub fn flag(&self) -> Parsed<bool> {
        if let Data::Flag(flag) = self.data { Ok(flag) } else { self.expected("true or false") }
    }

    pub fn text(&self) -> Parsed<&str> {
        if let Data::Text(text) = &self.data { Ok(text) } else { self.expected("text in quotes") }
    }

    /// One text, or a list of them.
    pub fn texts(&self) -> Parsed<Vec<&str>> {
        if let Data::List(items) = &self.data { items.iter().map(Self::text).collect() } else { Ok(vec![self.text()?]) }
    }

    pub fn choice(&self, names: &[&str]) -> Parsed<usize> {
        let text = self.text()?;
        let unknown =
            || self.error(format!("`{}` cannot be \"{text}\"; {}", self.key, suggest(text, names.iter().copied())));
        names.iter().position(|name| *name == text).ok_or_else(unknown)
    }

    pub fn within(&self, low: f64, high: f64) -> Parsed<f64> {
        match self.data {
            Data::Number(number) if (low..=high).contains(&number) => Ok(number),
            _ => self.expected(&format!("a number from {low} to {high}")),
        }
    }

    /// May be `inf`.
    pub fn number(&self) -> Parsed<f32> {
        match self.data {
            Data::Number(number) if !number.is_nan() => Ok(number as f32),
            _ => self.expected("a number"),
        }
    }

    pub fn count(&self) -> Parsed<u32> {
        match self.data {
            Data::Number(number) if f64::from(number as u32) == number => Ok(number as u32),
            _ => self.expected("a whole number, 0 or more"),
        }
    }

    pub fn items(&self) -> Parsed<&[Self]> {
        if let Data::List(items) = &self.data { Ok(items) } else { self.expected("a list in square brackets") }
    }

    pub fn list<T>(&self, read: impl FnMut(&Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.items()?.iter().map(read).collect()
    }

    pub fn array<const N: usize, T>(&self, read: impl FnMut(&Self) -> Parsed<T>) -> Parsed<[T; N]> {
        self.list(read)?.try_into().or_else(|_| self.expected(&format!("a list of {N}")))
    }

    /// One number, or one for each axis.
    pub fn scale(&self) -> Parsed<Vec3> {
        let scale = if matches!(self.data, Data::List(_)) { self.vector()? } else { Vec3::splat(self.number()?) };
        if scale.abs().min_element() < 1e-6 || !scale.is_finite() {
            self.expected("finite, and not 0")
        } else {
            Ok(scale)
        }
    }

    pub fn vector(&self) -> Parsed<Vec3> {
        let vector = Vec3::from(self.array(Self::number)?);
        check_vector(&format!("`{}`", self.key), vector).map(|()| vector).map_err(|error| self.error(error))
    }
}
