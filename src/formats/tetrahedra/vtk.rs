//! Legacy VTK unstructured grids, to version 5.1, as text or binary.

use super::cursor::{Cursor, Read, Storage};
use crate::mesh::TetMesh;

const TETRAHEDRA: [u64; 2] = [10, 24];

/// Reads an array's type, which ends its line. Returns the bytes in one of its numbers.
fn number_size(file: &mut Cursor) -> Read<usize> {
    let name = file.word()?.to_lowercase();
    file.line();
    Ok(if name == "double" || name.ends_with("64") { 8 } else { 4 })
}

/// The first four points of each cell, where it has as many.
fn read_cells(file: &mut Cursor, points: usize) -> Read<Vec<Option<[u32; 4]>>> {
    let (count, _) = (file.count()?, file.count()?);
    file.line();
    let cell = |file: &mut Cursor, length: u64, size: usize| {
        let corners = (length >= 4).then(|| file.corners(size, 0, points)).transpose()?;
        file.skip(if length >= 4 { length - 4 } else { length }, size).map(|()| corners)
    };
    if !file.starts_with("OFFSETS") {
        return (0..count).map(|_| file.whole(4).and_then(|length| cell(file, length, 4))).collect();
    }
    file.expect("OFFSETS")?;
    let size = number_size(file)?;
    let offsets = (0..count).map(|_| file.whole(size)).collect::<Read<Vec<_>>>()?;
    if !offsets.is_sorted() {
        return Err(file.error("has cell offsets that fall; export it again"));
    }
    file.expect("CONNECTIVITY")?;
    let size = number_size(file)?;
    offsets.windows(2).map(|ends| cell(file, ends[1] - ends[0], size)).collect()
}

pub(super) fn read(file: &mut Cursor) -> Read<TetMesh> {
    file.skip_blanks();
    if !file.line().to_ascii_lowercase().windows(3).any(|word| word == b"vtk") {
        return Err(file.error("does not start with `# vtk DataFile`; save it as a legacy VTK file"));
    }
    // The title may be anything, or nothing.
    let mut lines = std::iter::repeat_with(|| file.line().trim_ascii().to_ascii_uppercase()).take(16);
    let storage = lines.find(|line| line == b"ASCII" || line == b"BINARY");
    let storage = storage.ok_or_else(|| file.error("needs a line `ASCII` or `BINARY` after its title"))?;
    file.storage = if storage == b"BINARY" { Storage::BigEndian } else { Storage::Text };
    file.expect("DATASET")?;
    if !file.word()?.eq_ignore_ascii_case("UNSTRUCTURED_GRID") {
        return Err(file.error("is not an UNSTRUCTURED_GRID, so it has no tetrahedra; mesh its inside"));
    }
    let (mut solid, mut cells) = (TetMesh::default(), Vec::new());
    loop {
        match file.word()?.to_uppercase().as_str() {
            "POINTS" => {
                let (count, size) = (file.count()?, number_size(file)?);
                solid.positions = (0..count).map(|_| file.point(size)).collect::<Read<_>>()?;
            }
            "CELLS" => cells = read_cells(file, solid.positions.len())?,
            "CELL_TYPES" => break,
            _ => {}
        }
    }
    let count = file.count()?;
    if count != cells.len() as u64 {
        return Err(file.error(format!("has {count} cell types for {} cells; correct the counts", cells.len())));
    }
    file.line();
    for corners in cells {
        if TETRAHEDRA.contains(&file.whole(4)?) {
            solid.tetrahedra.push(corners.ok_or_else(|| file.error("has a tetrahedron of fewer than four points"))?);
        }
    }
    Ok(solid)
}
