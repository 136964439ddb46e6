//! Which files a run may write over.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::output::{Output, destination, folder_of};
use super::{FileError, extension};

/// Whether two paths lead to one ordinary file, by whatever links or spelling.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    // Opening a pipe would wait for its writer.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

pub(crate) fn check_not_read(output: &Path, inputs: &[PathBuf]) -> Result<(), FileError> {
    let Some(input) = inputs.iter().find(|input| is_same_file(output, input)) else { return Ok(()) };
    let alias = if input == output { String::new() } else { format!(", as {}", input.display()) };
    Err(FileError::new(output, format!("would be lost, but it is an input{alias}; give the output another name")))
}

/// Call before a run, with all the caches, pictures, reports and models that it will write and all that it has read.
/// Refuses an output that is an input, a scene or another output, through links too, or whose folder is missing
/// or takes no files.
pub fn check_outputs(outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<(), FileError> {
    let (mut taken, mut folders) = (HashMap::new(), HashSet::new());
    for output in outputs {
        check_not_read(output, inputs)?;
        let mut place = destination(output)?;
        if extension(&place) == "toml" {
            return Err(FileError::new(output, "is or leads to a scene's name; give the output another"));
        }
        if folders.insert(folder_of(&place).to_owned()) {
            Output::create(output)?;
        }
        // These systems' names ignore case.
        if cfg!(any(windows, target_os = "macos")) {
            place = place.to_string_lossy().to_lowercase().into();
        }
        if let Some(other) = taken.insert(place, output) {
            let alias = if other == output { String::new() } else { format!(", once as {}", other.display()) };
            return Err(FileError::new(
                output,
                format!("would be written twice{alias}; give each output its own name"),
            ));
        }
    }
    Ok(())
}
