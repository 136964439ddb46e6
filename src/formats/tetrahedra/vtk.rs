//! Legacy VTK unstructured grids, to version 5.1, as text or binary.

use super::cells::Cell;
use super::cursor::{Cursor, Read, Scalar, Storage};
use crate::mesh::TetMesh;

/// A hexahedron whose corners go row by row instead of round.
const VOXEL: u64 = 11;
/// Cells that have a volume, but no fixed faces: prisms of five and six sides, point sets and polyhedra.
const UNREAD_VOLUMES: [u64; 4] = [15, 16, 41, 42];

/// Linear, quadratic, Lagrange or Bézier.
fn cell_of(kind: u64) -> Option<Cell> {
    match kind {
        10 | 24 | 71 | 78 => Some(Cell::Tetrahedron),
        14 | 27 | 37 | 74 | 81 => Some(Cell::Pyramid),
        13 | 26 | 31 | 32 | 73 | 80 => Some(Cell::Prism),
        VOXEL | 12 | 25 | 29 | 33 | 72 | 79 => Some(Cell::Hexahedron),
        _ => None,
    }
}

fn scalar_of(name: &str) -> Scalar {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let size = [(8, &["double", "long", "64"][..]), (2, &["short", "16"]), (1, &["char", "int8"])]
        .into_iter()
        .find_map(|(size, parts)| has(parts).then_some(size))
        .unwrap_or(4);
    match (has(&["float", "double"]), has(&["unsigned", "uint"])) {
        (true, _) => Scalar::Float(size),
        (_, true) => Scalar::Unsigned(size),
        _ => Scalar::Signed(size),
    }
}

/// Reads an array's type, which ends its line.
fn array_type(file: &mut Cursor) -> Read<String> {
    let name = file.word()?.to_lowercase();
    file.line();
    Ok(name)
}

/// What VTK notes about the array before it ends with an empty line.
fn skip_metadata(file: &mut Cursor) {
    if file.starts_with("METADATA") {
        file.skip_blanks();
        while !file.line().trim_ascii().is_empty() {}
    }
}

/// Its arrays may have any name, even a keyword.
fn skip_field(file: &mut Cursor) -> Read<()> {
    file.word()?;
    for _ in 0..file.count()? {
        if file.word()? == "NULL_ARRAY" {
            continue;
        }
        let count = file.text_whole()?.saturating_mul(file.text_whole()?);
        match array_type(file)?.as_str() {
            "string" | "utf8_string" => (0..file.plausible(count)?).try_for_each(|_| skip_string(file))?,
            "bit" if file.storage != Storage::Text => file.skip(count.div_ceil(8), 1)?,
            name => file.skip(count, scalar_of(name).size())?,
        }
        skip_metadata(file);
    }
    Ok(())
}

/// As text it has a line. In binary its length comes first, and the top two bits of that give its own bytes.
fn skip_string(file: &mut Cursor) -> Read<()> {
    if file.storage == Storage::Text {
        file.line();
        return Ok(());
    }
    let first = file.whole(1)?;
    let more = [7, 3, 1, 0][first as usize >> 6];
    let length = (first & 0x3f) << (8 * more) | file.whole(more)?;
    file.skip(length, 1)
}

/// Each cell's first eight points.
fn read_cells(file: &mut Cursor, points: usize) -> Read<Vec<Vec<u32>>> {
    let (count, _) = (file.count()?, file.count()?);
    file.line();
    if !file.starts_with("OFFSETS") {
        return (0..count).map(|_| file.whole(4).and_then(|length| file.corners([8, length], 4, 0, points))).collect();
    }
    file.expect("OFFSETS")?;
    let size = scalar_of(&array_type(file)?).size();
    let offsets = (0..count).map(|_| file.whole(size)).collect::<Read<Vec<_>>>()?;
    if !offsets.is_sorted() {
        return Err(file.error("has cell offsets that fall; export it again"));
    }
    skip_metadata(file);
    file.expect("CONNECTIVITY")?;
    let size = scalar_of(&array_type(file)?).size();
    offsets.windows(2).map(|ends| file.corners([8, ends[1] - ends[0]], size, 0, points)).collect()
}

fn read_header(file: &mut Cursor) -> Read<()> {
    file.skip_blanks();
    if !file.line().to_ascii_lowercase().windows(3).any(|word| word == b"vtk") {
        return Err(file.error("does not start with `# vtk DataFile`; save it as a legacy VTK file"));
    }
    // The title may be anything, or nothing, so only the last such line before the data counts.
    let mut storage = None;
    for _ in 0..16 {
        match &file.line().trim_ascii().to_ascii_uppercase()[..] {
            b"ASCII" => storage = Some(Storage::Text),
            b"BINARY" => storage = Some(Storage::BigEndian),
            _ => {}
        }
        if storage.is_some() && ["DATASET", "dataset"].iter().any(|word| file.starts_with(word)) {
            break;
        }
    }
    file.storage = storage.ok_or_else(|| file.error("needs a line `ASCII` or `BINARY` after its title"))?;
    file.expect("DATASET")?;
    if !file.word()?.eq_ignore_ascii_case("UNSTRUCTURED_GRID") {
        return Err(file.error("is not an UNSTRUCTURED_GRID, so it has no tetrahedra; mesh its inside"));
    }
    Ok(())
}

pub(super) fn read(file: &mut Cursor) -> Read<TetMesh> {
    read_header(file)?;
    let (mut solid, mut cells) = (TetMesh::default(), Vec::new());
    loop {
        skip_metadata(file);
        match file.word()?.to_uppercase().as_str() {
            "FIELD" => skip_field(file)?,
            "POINTS" => {
                let (count, scalar) = (file.count()?, scalar_of(&array_type(file)?));
                solid.positions = (0..count).map(|_| file.point_of(scalar)).collect::<Read<_>>()?;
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
    for mut points in cells {
        let kind = file.whole(4)?;
        if UNREAD_VOLUMES.contains(&kind) {
            return Err(
                file.error(format!("has cells of type {kind}, which drapery does not split; tetrahedralize it"))
            );
        }
        let Some(cell) = cell_of(kind) else { continue };
        let corners = points.get_mut(..cell.corner_count() as usize);
        let corners = corners.ok_or_else(|| file.error(format!("has a cell of type {kind} with too few points")))?;
        if kind == VOXEL {
            corners.swap(2, 3);
            corners.swap(6, 7);
        }
        solid.add_cell(cell, corners);
    }
    Ok(solid)
}
