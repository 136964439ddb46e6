//! Reads tetrahedral meshes: TetGen, Gmsh, MEDIT and legacy VTK. A ten-node tetrahedron gives its four corners.

mod cursor;
mod gmsh;
mod vtk;

use std::path::Path;

use self::cursor::{Cursor, Read};
use super::mesh_file::MeshFile;
use super::source::Inputs;
use super::{FileError, extension};
use crate::mesh::TetMesh;

/// These files may be partly binary, so only a byte-order mark has them decoded.
fn contents(inputs: &Inputs, path: &Path) -> Read<Vec<u8>> {
    let bytes = inputs.bytes(path)?;
    Ok(match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode(&bytes).0.into_owned().into_bytes(),
        None => bytes,
    })
}

pub(super) fn read(inputs: &Inputs, path: &Path) -> Read<MeshFile> {
    let solid = match extension(path).as_str() {
        "msh" => gmsh::read(&mut Cursor::new(&contents(inputs, path)?, path))?,
        "mesh" => read_medit(&mut Cursor::new(&contents(inputs, path)?, path))?,
        "vtk" => vtk::read(&mut Cursor::new(&contents(inputs, path)?, path))?,
        _ => {
            let sibling = |ending: &str| {
                let names = [ending.into(), ending.to_uppercase()].map(|ending: String| path.with_extension(ending));
                names.iter().find(|name| inputs.exists(name)).unwrap_or(&names[0]).clone()
            };
            let (nodes, elements) = (sibling("node"), sibling("ele"));
            read_tetgen(
                &mut Cursor::new(&contents(inputs, &nodes)?, &nodes),
                &mut Cursor::new(&contents(inputs, &elements)?, &elements),
            )?
        }
    };
    let refuse = |error| FileError::new(path, error);
    let (mesh, flat) = (solid.boundary().map_err(refuse)?, solid.degenerate_count().map_err(refuse)?);
    let warnings = (flat > 0)
        .then(|| format!("{flat} degenerate tetrahedra have no volume, and are left out"))
        .into_iter()
        .collect();
    Ok(MeshFile { tetrahedra: solid.tetrahedra, warnings, ..mesh.into() })
}

fn read_tetgen<'a>(nodes: &mut Cursor<'a>, elements: &mut Cursor<'a>) -> Read<TetMesh> {
    let (mut solid, mut first) = (TetMesh::default(), None);
    let count = nodes.count()?;
    nodes.expect("3")?;
    for index in 0..count {
        nodes.line();
        let number = nodes.text_whole()?;
        if number.checked_sub(*first.get_or_insert(number)) != Some(index) {
            return Err(nodes.error(format!("has point {number} out of turn; number the points in order")));
        }
        solid.positions.push(nodes.point(8)?);
    }
    for _ in 0..elements.count()? {
        elements.line();
        elements.text_whole()?;
        solid.tetrahedra.push(elements.corners(4, first.unwrap_or(0), solid.positions.len())?);
    }
    for file in [nodes, elements] {
        file.line();
        if file.next_word().is_some() {
            return Err(file.error("has more rows than its first line says; correct that count"));
        }
    }
    Ok(solid)
}

fn read_medit(file: &mut Cursor) -> Read<TetMesh> {
    let mut solid = TetMesh::default();
    file.expect("MeshVersionFormatted")?;
    let mut in_known = false;
    while let Some(word) = file.next_word() {
        match word.to_lowercase().as_str() {
            "dimension" => file.expect("3")?,
            "vertices" => {
                for _ in 0..file.count()? {
                    solid.positions.push(file.point(8)?);
                    file.word()?;
                }
            }
            "tetrahedra" => {
                for _ in 0..file.count()? {
                    solid.tetrahedra.push(file.corners(4, 1, solid.positions.len())?);
                    file.word()?;
                }
            }
            "end" => break,
            _ if in_known && !word.starts_with(char::is_alphabetic) => {
                return Err(file.error("has more rows than its section's count says; correct that count"));
            }
            _ => {
                in_known = false;
                continue;
            }
        }
        in_known = true;
    }
    Ok(solid)
}
