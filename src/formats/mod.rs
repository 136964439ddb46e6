//! Readers of meshes and characters, and writers of caches and pictures.

mod axes;
mod bvh;
mod cache;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod json;
mod mend;
mod mesh_file;
mod mesh_formats;
mod names;
mod network;
mod obj;
mod output;
mod overwrite;
mod pattern;
mod picture;
mod ply;
mod source;
mod stl;
mod tetrahedra;
mod text;

pub use crate::animation::Rig;
#[cfg(feature = "scene")]
pub(crate) use axes::axis_warning;
#[cfg(feature = "scene")]
pub(crate) use bvh::load_bvh;
pub use cache::{CacheObject, CacheWriter};
#[cfg(feature = "scene")]
pub(crate) use cache::{MARKERS, PointCache, SideFile, write_painted};
pub use mesh_file::MeshFile;
pub use mesh_file::cooked::write_cooked;
#[cfg(feature = "scene")]
pub(crate) use mesh_file::{Flaws, Group, Paint};
#[cfg(feature = "scene")]
pub(crate) use mesh_formats::{is_mesh_file, is_motion_file};
#[cfg(feature = "scene")]
pub(crate) use names::{composed, encoding_advice, find_name, is_same_name, suggest, take_name};
#[cfg(feature = "scene")]
pub(crate) use network::decode_network;
pub use network::read_network;
#[cfg(feature = "train")]
pub(crate) use network::{decode_tensors, write_tensors};
#[cfg(feature = "scene")]
pub(crate) use output::{Finished, Output, destination, folder_of, unwritable};
pub use output::{abandon_outputs, write_file};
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
pub use tetrahedra::write_tetrahedra;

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
