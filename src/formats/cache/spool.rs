//! Poses kept in a nameless file until a format can use them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use crate::formats::FileError;
use crate::formats::output::{folder_of, unwritable};
use crate::mesh::Vertex;

pub(super) struct Spool {
    file: File,
    pose_length: usize,
}

impl Spool {
    /// Beside the output, since the temporary folder is often in memory.
    pub fn create(output: &Path, pose_length: usize) -> Result<Self, FileError> {
        Ok(Self {
            file: tempfile::tempfile_in(folder_of(output)).map_err(|error| unwritable(output, error.kind()))?,
            pose_length,
        })
    }

    pub fn push(&mut self, pose: &[Vertex]) -> io::Result<()> {
        self.file.write_all(bytemuck::cast_slice(pose))
    }

    pub fn read(&mut self, pose: usize, span: Range<usize>) -> io::Result<Vec<Vertex>> {
        let mut vertices = vec![Vertex::default(); span.len()];
        self.file.seek(SeekFrom::Start(
            (pose as u64 * self.pose_length as u64 + span.start as u64) * size_of::<Vertex>() as u64,
        ))?;
        self.file.read_exact(bytemuck::cast_slice_mut(&mut vertices))?;
        Ok(vertices)
    }
}
