//! Readers of meshes and characters, and writers of caches and pictures.

mod axes;
mod bvh;
mod cache;
mod gltf;
mod mesh_file;
mod mesh_formats;
mod mtl;
mod network;
mod obj;
mod output;
mod overwrite;
mod pattern;
mod picture;
mod source;
mod tetrahedra;
mod text;

pub use crate::animation::Rig;
#[cfg(feature = "scene")]
pub(crate) use axes::axis_warning;
#[cfg(feature = "scene")]
pub(crate) use bvh::load_bvh;
pub use cache::{CacheObject, CacheWriter};
pub use mesh_file::MeshFile;
#[cfg(feature = "scene")]
pub(crate) use mesh_file::{Group, Paint};
#[cfg(feature = "scene")]
pub(crate) use mesh_formats::is_mesh_file;
#[cfg(feature = "scene")]
pub(crate) use network::decode_network;
pub use network::read_network;
#[cfg(feature = "train")]
pub(crate) use network::{decode_tensors, write_tensors};
pub use output::write_file;
#[cfg(feature = "scene")]
pub(crate) use output::{destination, folder_of, unwritable};
pub use overwrite::check_outputs;
#[cfg(feature = "scene")]
pub(crate) use overwrite::{check_not_read, is_same_file};
#[cfg(feature = "scene")]
pub(crate) use pattern::Cutting;
pub use pattern::Pattern;
#[cfg(feature = "scene")]
pub(crate) use picture::load_picture;
pub use picture::{GifWriter, read_picture, write_png};
pub use source::AssetSource;
#[cfg(feature = "scene")]
pub(crate) use source::Inputs;

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {message}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The line, counted from 1, where the file has lines.
    pub line: Option<usize>,
    /// The cause, and the fix.
    pub message: String,
}

impl FileError {
    pub(crate) fn new(path: &Path, message: impl Display) -> Self {
        Self { path: path.into(), line: None, message: message.to_string() }
    }

    pub(crate) fn at(path: &Path, line: usize, message: impl Display) -> Self {
        Self { line: Some(line), ..Self::new(path, message) }
    }
}

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The end of a message about an unknown name: the nearest known one, or else a list of them.
pub(crate) fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 24;
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &&&str| (1e3 * strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase())) as u32;
    match known.iter().rev().max_by_key(likeness) {
        None => "there are none".into(),
        Some(best) if likeness(&best) > 750 => format!("did you mean `{best}`?"),
        Some(_) => format!(
            "choose from {}{}",
            known[..known.len().min(LISTED)].join(", "),
            if known.len() > LISTED { ", …" } else { "" }
        ),
    }
}
