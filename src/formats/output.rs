//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use super::FileError;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The files that stand in for outputs, or `None` once they have been abandoned.
static UNFINISHED: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(Some(BTreeSet::new()));

fn unfinished() -> MutexGuard<'static, Option<BTreeSet<PathBuf>>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A stand-in's entry in [`UNFINISHED`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().iter_mut().for_each(|all| _ = all.remove(&self.0));
    }
}

/// Removes every cache, picture and file that is still being written, and refuses any later one. It is for a program
/// that is about to exit without unwinding, as on Ctrl-C. A cache that is being put in place is first completed.
pub fn abandon_outputs() {
    unfinished().take().into_iter().flatten().for_each(|path| _ = std::fs::remove_file(path));
}

/// A file written under another name beside its place. Dropping it leaves nothing behind.
pub(crate) struct Output {
    path: PathBuf,
    destination: PathBuf,
    pub file: BufWriter<NamedTempFile>,
    listed: Listed,
}

/// A complete file that has yet to take its place.
pub(crate) struct Finished {
    path: PathBuf,
    destination: PathBuf,
    file: tempfile::TempPath,
    listed: Listed,
}

pub(crate) fn unwritable(path: &Path, error: impl std::fmt::Display) -> FileError {
    FileError::new(path, format!("cannot be written: {error}; check that the folder exists and the disk has room"))
}

fn abandoned(path: &Path) -> FileError {
    FileError::new(path, "is not written, because the program is stopping")
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The one full path of the file that writing to `path` makes or replaces. Links are followed, even to nothing.
pub(crate) fn destination(path: &Path) -> Result<PathBuf, FileError> {
    if path.is_dir() {
        return Err(FileError::new(path, "is a folder; name a file"));
    }
    if path.exists() && !path.is_file() {
        return Err(FileError::new(path, "is a device or a pipe; name an ordinary file"));
    }
    let links = std::iter::successors(Some(path.to_owned()), |link| Some(folder_of(link).join(link.read_link().ok()?)));
    let end = links.take(MAX_LINKS).find(|end| !end.is_symlink());
    let end = end.ok_or_else(|| FileError::new(path, "is a link that leads in a circle; delete it"))?;
    let folder = folder_of(&end).canonicalize().map_err(|error| unwritable(path, error.kind()))?;
    Ok(folder.join(end.file_name().ok_or_else(|| FileError::new(path, "is a folder; name a file"))?))
}

/// A new file that is as private as the one that it will replace, from before its first byte.
fn stand_in(destination: &Path) -> std::io::Result<NamedTempFile> {
    let (mut builder, old) = (tempfile::Builder::new(), destination.metadata().ok());
    builder.prefix(".drapery-").suffix(".part");
    // Temporary files are private by default.
    #[cfg(unix)]
    if old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let file = builder.tempfile_in(folder_of(destination))?;
    if let Some(old) = old {
        // Only root may give a file away, and some file systems have no owners or modes; the file then stays private.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(&file, None, Some(old.gid()));
            _ = fchown(&file, Some(old.uid()), None);
        }
        _ = file.as_file().set_permissions(old.permissions());
    }
    Ok(file)
}

impl Output {
    pub fn create(path: &Path) -> Result<Self, FileError> {
        let destination = destination(path)?;
        let mut unfinished = unfinished();
        let unfinished = unfinished.as_mut().ok_or_else(|| abandoned(path))?;
        let file = stand_in(&destination).map_err(|error| unwritable(path, error.kind()))?;
        unfinished.insert(file.path().into());
        Ok(Self { path: path.into(), destination, listed: Listed(file.path().into()), file: BufWriter::new(file) })
    }

    pub fn finish(self) -> Result<Finished, FileError> {
        let file = self.file.into_inner().map_err(|error| unwritable(&self.path, error.error().kind()))?;
        file.as_file().sync_data().map_err(|error| unwritable(&self.path, error))?;
        Ok(Finished {
            path: self.path,
            destination: self.destination,
            file: file.into_temp_path(),
            listed: self.listed,
        })
    }

    /// Creates, fills and finishes a file.
    pub fn fill(
        path: &Path,
        write: impl FnOnce(&mut BufWriter<NamedTempFile>) -> std::io::Result<()>,
    ) -> Result<Finished, FileError> {
        let mut output = Self::create(path)?;
        write(&mut output.file).map_err(|error| unwritable(path, error))?;
        output.finish()
    }
}

impl Finished {
    pub fn put_in_place(self) -> Result<(), FileError> {
        Self::put_all_in_place(vec![self])
    }

    /// An interruption comes before all of them, or after.
    pub fn put_all_in_place(files: Vec<Self>) -> Result<(), FileError> {
        // Each entry takes the lock as it is dropped, so they outlive it.
        let (files, _entries): (Vec<_>, Vec<_>) =
            files.into_iter().map(|own| ((own.file, own.destination, own.path), own.listed)).unzip();
        let unfinished = unfinished();
        files.into_iter().try_for_each(|(file, destination, path)| match *unfinished {
            Some(_) => file.persist(destination).map_err(|error| unwritable(&path, error.error)),
            None => Err(abandoned(&path)),
        })
    }
}

/// Writes a file so that a failure leaves an earlier one untouched. A link is written through, and an earlier file's
/// permissions are kept.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<(), FileError> {
    Output::fill(path, |file| file.write_all(contents))?.put_in_place()
}
