//! Reads STL. It has only triangles, so corners in one place become one vertex, numbered as they first come.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;

use glam::Vec3;

use super::FileError;
use super::mesh_file::{Group, MeshFile};
use super::source::Inputs;
use super::text::{lines, split_keyword};
use crate::mesh::{Face, Mesh};

/// Bytes of a binary file: a title and a count, and then each triangle.
const TITLE_SIZE: usize = 80;
const TRIANGLE_SIZE: usize = 50;

#[derive(Default)]
struct Reader {
    file: MeshFile,
    numbers: HashMap<[u32; 3], u32>,
}

impl Reader {
    /// An error comes with the number of its triangle.
    fn add_solid(&mut self, name: &str, bytes: &[u8]) -> Result<(), (usize, String)> {
        let (mut source, mesh) = (Cursor::new(bytes), &mut self.file.mesh);
        let first = mesh.faces.len();
        for (index, triangle) in
            stl_io::create_stl_reader(&mut source).map_err(|error| (0, error.to_string()))?.enumerate()
        {
            if mesh.faces.len() == 2 * Mesh::MAX_VERTICES {
                return Err((index, format!("the mesh passes the limit of {} faces", mesh.faces.len())));
            }
            let corners = triangle.map_err(|error| (index, error.to_string()))?.vertices.map(|corner| {
                // The sum turns -0 into 0.
                let at = Vec3::from(corner.0) + Vec3::ZERO;
                *self.numbers.entry(at.to_array().map(f32::to_bits)).or_insert_with(|| {
                    mesh.positions.push(at);
                    mesh.positions.len() as u32 - 1
                })
            });
            mesh.faces.push(Face::Triangle(corners));
        }
        let group = (!name.is_empty()).then(|| Group { name: name.into(), faces: first..mesh.faces.len() });
        self.file.meshes.extend(group.clone());
        self.file.groups.extend(group);
        Ok(())
    }

    /// The crate reads one solid, in lower case, and refuses the normals that exporters give to flat triangles.
    fn add_text(&mut self, path: &Path, bytes: &[u8]) -> Result<(), FileError> {
        let mut solids: Vec<(String, Vec<u8>, Vec<usize>)> = Vec::new();
        for (text, line) in lines(bytes) {
            let (keyword, rest) = split_keyword(text);
            match (&keyword.to_ascii_lowercase()[..], solids.last_mut()) {
                (b"solid", _) => solids.push((String::from_utf8_lossy(rest).into(), b"solid s\n".into(), Vec::new())),
                (b"facet", Some((_, plain, facets))) => {
                    plain.extend(b"facet normal 0 0 0\n");
                    facets.push(line);
                }
                (b"endsolid", Some((_, plain, _))) => plain.extend(b"endsolid\n"),
                (_, Some((_, plain, _))) => plain.extend(text.to_ascii_lowercase().into_iter().chain(*b"\n")),
                _ => {}
            }
        }
        solids.iter().try_for_each(|(name, plain, facets)| {
            self.add_solid(name, plain).map_err(|(facet, problem)| FileError {
                line: facets.get(facet).or(facets.last()).copied(),
                ..FileError::new(path, format!("a facet is cut short or damaged ({problem:.120}); export it again"))
            })
        })
    }
}

pub(super) fn read(inputs: &Inputs, path: &Path) -> Result<MeshFile, FileError> {
    let (mut bytes, mut reader) = (inputs.bytes(path)?, Reader::default());
    let count = bytes.get(TITLE_SIZE..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count) as usize);
    // A binary file's title may start with `solid` too. Text in place of the count makes that too large for any file.
    if count.is_some_and(|count| count <= (bytes.len() - TITLE_SIZE - 4) / TRIANGLE_SIZE && count > 0) {
        bytes[..TITLE_SIZE].fill(0);
        let damaged = |(index, problem)| FileError::new(path, format!("triangle {index}: {problem}; export it again"));
        reader.add_solid("", &bytes).map_err(damaged)?;
    } else {
        reader.add_text(path, &inputs.mostly_text(path)?)?;
    }
    if reader.file.mesh.faces.is_empty() {
        return Err(FileError::new(path, "is cut short, or is an STL with no triangle; export or copy it again"));
    }
    Ok(MeshFile { vertex_count: reader.file.mesh.positions.len(), ..reader.file })
}
