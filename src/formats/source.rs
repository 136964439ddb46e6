//! Where files come from. Every reader goes through [`Inputs`], which therefore knows all that a run has read.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read};
use std::panic::AssertUnwindSafe;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::FileError;
use super::cache::SideFile;
use super::names::encoding_advice;

/// Bytes.
const MAX_FILE_SIZE: usize = 1 << 30;
const LFS_POINTER: &[u8] = b"version https://git-lfs.";

/// Gives a scene its files, from an archive, a download or anywhere else. A `HashMap` from paths to contents is one.
pub trait AssetSource: Send + Sync {
    /// The whole of a file. A path is that of the folder of the file that names it, joined to the name.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Whether there is such a file.
    fn exists(&self, path: &Path) -> bool;
}

struct Disk;

impl AssetSource for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        if file.metadata()?.len() > MAX_FILE_SIZE as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // A pipe has no length.
        file.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists() && !path.is_dir()
    }
}

/// Without `.`, and without `..` but at the start. That is the same file only where no folder is a link.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// The keys are plain paths, such as `meshes/cape.obj`, with no `.` or `..`.
impl AssetSource for HashMap<PathBuf, Vec<u8>> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.get(&tidied(path)).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn exists(&self, path: &Path) -> bool {
        self.contains_key(&tidied(path))
    }
}

/// A source, and the files that have been read from it. Clones share that list.
#[derive(Clone)]
pub(crate) struct Inputs {
    /// It is only read, so a panic leaves nothing half changed.
    source: Arc<AssertUnwindSafe<Box<dyn AssetSource>>>,
    read: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// Files that are not saved yet. Each is found by its name, in any folder that lacks it.
    pub held: Arc<[SideFile]>,
}

impl Inputs {
    pub fn new(source: impl AssetSource + 'static) -> Self {
        Self { source: Arc::new(AssertUnwindSafe(Box::new(source))), read: Arc::default(), held: Arc::default() }
    }

    pub fn on_disk() -> Self {
        Self::new(Disk)
    }

    #[cfg(feature = "window")]
    pub fn holding(&self, files: Vec<SideFile>) -> Self {
        Self { held: self.held.iter().cloned().chain(files).collect(), ..self.clone() }
    }

    fn held_file(&self, path: &Path) -> Option<&SideFile> {
        self.held.iter().find(|own| path.file_name() == Some(own.name.as_ref()))
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.held_file(path).is_some() || self.source.exists(path)
    }

    /// Counts a file as read, so that no output replaces it.
    pub fn note(&self, path: &Path) {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
    }

    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        if let Some(held) = self.held_file(path).filter(|_| !self.source.exists(path)) {
            return Ok(held.contents.clone());
        }
        match self.source.read(path) {
            Ok(bytes) if bytes.starts_with(LFS_POINTER) => {
                Err(FileError::new(path, "is a Git LFS pointer, and not the file itself; run `git lfs pull`"))
            }
            Ok(bytes) if bytes.len() <= MAX_FILE_SIZE => {
                self.note(path);
                Ok(bytes)
            }
            Err(error) if error.kind() != io::ErrorKind::FileTooLarge => {
                let advice = encoding_advice(path.to_str().unwrap_or_default()).replace("the file", "what names it");
                Err(FileError::new(path, format!("cannot be read: {error}; check the path{advice}")))
            }
            _ => Err(FileError::new(path, "is larger than the limit of 1 GiB; split or reduce it")),
        }
    }

    /// UTF-8, or UTF-16 with a byte-order mark. Every kind of line ending becomes `\n`.
    pub fn text(&self, path: &Path) -> Result<String, FileError> {
        Ok(encoding_rs::UTF_8.decode(&self.bytes(path)?).0.replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// As [`text`](Self::text), for a format that is partly binary or keeps names apart by their bytes: what is not UTF-8
    /// and the line endings stay as they are.
    pub fn mostly_text(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        let (bytes, mut decoded) = (self.bytes(path)?, Vec::new());
        let mut reader = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&bytes[..]);
        reader.read_to_end(&mut decoded).map(|_| decoded).map_err(|error| FileError::new(path, error))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

impl std::fmt::Debug for Inputs {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.paths()).finish()
    }
}
