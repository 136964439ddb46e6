//! A glTF's buffers, read with every range checked. The gltf crate's own readers panic on a damaged file.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use gltf::accessor::DataType;
use gltf::accessor::sparse::IndexType;
use gltf::buffer::{Data, Source, View};
use serde_json::Value;

use super::compression::meshopt_of;
use crate::formats::source::Inputs;
use crate::mesh::Mesh;

/// Enough for the indices of the largest mesh.
const MAX_ENTRIES: usize = 6 * Mesh::MAX_VERTICES;
/// In a whole file. An accessor can be used any number of times.
const MAX_NUMBERS: usize = 1 << 29;

pub(super) struct Buffers<'a> {
    document: &'a gltf::Document,
    inputs: &'a Inputs,
    folder: &'a Path,
    data: Vec<Vec<u8>>,
    /// What is left of that limit.
    allowance: Cell<usize>,
}

/// The contents of a data URI or of a file beside the glTF.
fn fetch(uri: &str, inputs: &Inputs, folder: &Path) -> Result<Vec<u8>, String> {
    let needs = |problem: String| format!("needs `{uri:.60}`, which {problem}");
    if uri.starts_with("data:") {
        let data = Data::from_source(Source::Uri(uri), None);
        return data.map(|data| data.0).map_err(|error| needs(format!("is damaged: {error}; export it again")));
    }
    let path = path_of(uri, folder)
        .ok_or_else(|| needs("has an escape that is not UTF-8; rename that file and export it again".into()))?;
    inputs.bytes(&path).map_err(|error| needs(error.message))
}

fn path_of(uri: &str, folder: &Path) -> Option<PathBuf> {
    let name = urlencoding::decode(uri.trim_start_matches("file://").trim_start_matches("file:")).ok()?;
    Some(folder.join(name.replace('\\', "/")))
}

fn component(kind: DataType, normalized: bool, bytes: &[u8]) -> f32 {
    let (value, largest) = match (kind, bytes) {
        (DataType::I8, &[a, ..]) => (f32::from(a as i8), 127.0),
        (DataType::U8, &[a, ..]) => (f32::from(a), 255.0),
        (DataType::I16, &[a, b, ..]) => (f32::from(i16::from_le_bytes([a, b])), 32767.0),
        (DataType::U16, &[a, b, ..]) => (f32::from(u16::from_le_bytes([a, b])), 65535.0),
        // Exact for every vertex number within the limit.
        (DataType::U32, &[a, b, c, d, ..]) => return u32::from_le_bytes([a, b, c, d]) as f32,
        (_, &[a, b, c, d, ..]) => return f32::from_le_bytes([a, b, c, d]),
        _ => (0.0, 1.0),
    };
    if normalized { (value / largest).max(-1.0) } else { value }
}

/// The contents of each buffer. One that only stands in for compressed data has none.
pub(super) fn load_buffers(
    json: &Value,
    inputs: &Inputs,
    folder: &Path,
    mut blob: Option<Vec<u8>>,
) -> Result<Vec<Vec<u8>>, String> {
    let load = |buffer: &Value| match buffer["uri"].as_str() {
        _ if meshopt_of(buffer).is_some_and(|own| own["fallback"] == true) => Ok(Vec::new()),
        Some(uri) => fetch(uri, inputs, folder),
        None => Ok(blob.take().unwrap_or_default()),
    };
    json["buffers"].as_array().into_iter().flatten().map(load).collect()
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a gltf::Document, inputs: &'a Inputs, folder: &'a Path, data: Vec<Vec<u8>>) -> Self {
        Self { document, inputs, folder, data, allowance: Cell::new(MAX_NUMBERS) }
    }

    fn view(&self, view: &View) -> Option<&[u8]> {
        self.data.get(view.buffer().index())?.get(view.offset()..)?.get(..view.length())
    }

    /// Keeps any output from replacing an image's file, whether or not that is read.
    pub fn note(&self, image: &Value) {
        let uri = image["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
        if let Some(path) = uri.and_then(|uri| path_of(uri, self.folder)).filter(|path| self.inputs.exists(path)) {
            self.inputs.note(&path);
        }
    }

    pub fn image(&self, image: &Value) -> Result<Vec<u8>, String> {
        let view = image["bufferView"].as_u64().and_then(|view| self.document.views().nth(view as usize));
        match (view, image["uri"].as_str()) {
            (Some(view), _) => self.view(&view).map(<[u8]>::to_vec).ok_or("lies outside its buffer".into()),
            (_, Some(uri)) => fetch(uri, self.inputs, self.folder),
            _ => Err("has no PNG or JPEG image".into()),
        }
    }

    /// The bytes of each of `count` entries.
    fn entries(
        &self,
        view: &View,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Option<impl Iterator<Item = &[u8]> + use<'_>> {
        let stride = view.stride().unwrap_or(size).max(size);
        let length = count.saturating_sub(1).checked_mul(stride)?.checked_add(size)?;
        Some(self.view(view)?.get(offset..)?.get(..length)?.chunks(stride).take(count))
    }

    /// Entries with fewer than `N` components are filled up with ones.
    pub fn read<const N: usize>(&self, accessor: &gltf::Accessor) -> Result<Vec<[f32; N]>, String> {
        let (kind, width, count) = (accessor.data_type(), accessor.dimensions().multiplicity(), accessor.count());
        let decode = |bytes: &[u8]| -> [f32; N] {
            std::array::from_fn(|k| {
                if k < width { component(kind, accessor.normalized(), &bytes[k * kind.size()..]) } else { 1.0 }
            })
        };
        let read = || {
            let mut values = match accessor.view() {
                Some(view) => self.entries(&view, accessor.offset(), count, accessor.size())?.map(decode).collect(),
                None => vec![[0.0; N]; Some(count).filter(|count| count.saturating_mul(N) <= MAX_ENTRIES)?],
            };
            if let Some(sparse) = accessor.sparse() {
                let index_kind = match sparse.indices().index_type() {
                    IndexType::U8 => DataType::U8,
                    IndexType::U16 => DataType::U16,
                    IndexType::U32 => DataType::U32,
                };
                let indices = self.entries(
                    &sparse.indices().view(),
                    sparse.indices().offset(),
                    sparse.count(),
                    index_kind.size(),
                )?;
                let changes =
                    self.entries(&sparse.values().view(), sparse.values().offset(), sparse.count(), accessor.size())?;
                for (index, change) in indices.zip(changes) {
                    *values.get_mut(component(index_kind, false, index) as usize)? = decode(change);
                }
            }
            Some(values)
        };
        let values = read().ok_or_else(|| {
            format!("accessor {} promises more data than the file holds; export it again", accessor.index())
        })?;
        let left = self.allowance.get().checked_sub(N * count);
        self.allowance
            .set(left.ok_or(format!("passes the limit of {MAX_NUMBERS} numbers; remove clips or morph targets"))?);
        Ok(values)
    }
}
