//! Reads tetrahedral meshes: TetGen, Gmsh, MEDIT and legacy VTK. A cell of higher order gives its corners.

mod cells;
mod contents;
mod cursor;
mod gmsh;
mod vtk;
mod write;

pub use write::write_tetrahedra;

use std::path::Path;

use self::cells::Cell;
use self::contents::Contents;
use self::cursor::{Cursor, Read};
use super::mesh_file::MeshFile;
use super::source::Inputs;
use super::{FileError, extension};
use crate::mesh::TetMesh;

/// MEDIT's sections of cells, with the nodes of each.
const MEDIT_CELLS: [(&str, Cell, u64); 10] = [
    ("tetrahedra", Cell::Tetrahedron, 4),
    ("tetrahedrap2", Cell::Tetrahedron, 10),
    ("tetrahedrap3", Cell::Tetrahedron, 20),
    ("pyramids", Cell::Pyramid, 5),
    ("pyramidsp2", Cell::Pyramid, 14),
    ("prisms", Cell::Prism, 6),
    ("pentahedra", Cell::Prism, 6),
    ("prismsp2", Cell::Prism, 18),
    ("hexahedra", Cell::Hexahedron, 8),
    ("hexahedraq2", Cell::Hexahedron, 27),
];

pub(super) fn read(inputs: &Inputs, path: &Path) -> Read<MeshFile> {
    let mut contents: Contents = match extension(path).as_str() {
        "msh" => gmsh::read(&mut Cursor::new(&inputs.mostly_text(path)?, path))?,
        "mesh" => read_medit(&mut Cursor::new(&inputs.mostly_text(path)?, path))?.into(),
        "vtk" => vtk::read(&mut Cursor::new(&inputs.mostly_text(path)?, path))?,
        _ => {
            let sibling = |ending: &str| {
                let names = [ending.into(), ending.to_uppercase()].map(|ending: String| path.with_extension(ending));
                names.iter().find(|name| inputs.exists(name)).unwrap_or(&names[0]).clone()
            };
            let (nodes, elements) = (sibling("node"), sibling("ele"));
            read_tetgen(
                &mut Cursor::new(&inputs.mostly_text(&nodes)?, &nodes),
                &mut Cursor::new(&inputs.mostly_text(&elements)?, &elements),
            )?
            .into()
        }
    };
    contents.drop_repeats();
    let Contents { solid, subsets, attributes, mut warnings } = contents;
    let refuse = |error| FileError::new(path, error);
    let (mesh, flat) = (solid.boundary().map_err(refuse)?, solid.degenerate_count().map_err(refuse)?);
    warnings.extend((flat > 0).then(|| format!("{flat} degenerate tetrahedra have no volume, and are left out")));
    Ok(MeshFile { tetrahedra: solid.tetrahedra, subsets, attributes, warnings, ..mesh.into() })
}

fn read_tetgen<'a>(nodes: &mut Cursor<'a>, elements: &mut Cursor<'a>) -> Read<TetMesh> {
    let (mut solid, mut first) = (TetMesh::default(), None);
    let count = nodes.count()?;
    nodes.dimension()?;
    for index in 0..count {
        nodes.line();
        let number = nodes.text_whole()?;
        if number.checked_sub(*first.get_or_insert(number)) != Some(index) {
            return Err(nodes.error(format!("has point {number} out of turn; number the points in order")));
        }
        solid.positions.push(nodes.point()?);
    }
    for _ in 0..elements.count()? {
        elements.line();
        elements.text_whole()?;
        solid.add_cell(Cell::Tetrahedron, &elements.corners([4; 2], 4, first.unwrap_or(0), solid.positions.len())?);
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
            "dimension" => file.dimension()?,
            "vertices" => {
                for _ in 0..file.count()? {
                    solid.positions.push(file.point()?);
                    file.word()?;
                }
            }
            name if let Some(&(_, cell, nodes)) = MEDIT_CELLS.iter().find(|own| own.0 == name) => {
                for _ in 0..file.count()? {
                    // The last number is a label.
                    solid.add_cell(cell, &file.corners([cell.corner_count(), nodes + 1], 4, 1, solid.positions.len())?);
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
