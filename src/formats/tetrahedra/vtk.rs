//! Legacy VTK unstructured grids, to version 5.1, as text or binary.

use super::cells::Cell;
use super::contents::Contents;
use super::cursor::{Cursor, Read, Scalar, Storage};
use crate::formats::mesh_file::Attribute;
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

/// Reads `count` entries of `width` numbers each. It is `wanted` if that has a place for it, and it could be a map or a
/// direction.
fn read_array(
    file: &mut Cursor,
    (name, kind): (String, &str),
    [width, count]: [u64; 2],
    wanted: Option<&mut Vec<Attribute>>,
) -> Read<()> {
    let total = width.saturating_mul(count);
    match (kind, wanted) {
        ("string" | "utf8_string", _) => (0..file.plausible(total)?).try_for_each(|_| skip_string(file))?,
        ("bit", _) if file.storage != Storage::Text => file.skip(total.div_ceil(8), 1)?,
        (_, Some(attributes)) if width == 1 || width == 3 => {
            let values = (0..count).map(|_| file.value(width, scalar_of(kind))).collect::<Read<_>>()?;
            attributes.push(Attribute { name: name.replace("%20", " "), is_vector: width == 3, values });
        }
        _ => file.skip(total, scalar_of(kind).size())?,
    }
    skip_metadata(file);
    Ok(())
}

/// Its arrays may have any name, even a keyword.
fn read_field(file: &mut Cursor, mut wanted: Option<&mut Vec<Attribute>>) -> Read<()> {
    file.word()?;
    for _ in 0..file.count()? {
        let name = file.word()?.into_owned();
        if name != "NULL_ARRAY" {
            let (shape, kind) = ([file.text_whole()?, file.text_whole()?], array_type(file)?);
            read_array(file, (name, &kind), shape, wanted.as_deref_mut())?;
        }
    }
    Ok(())
}

/// What follows the cells. Only the attributes of points are kept.
fn read_data(file: &mut Cursor, attributes: &mut Vec<Attribute>) -> Read<()> {
    let (mut count, mut of_points) = (0, false);
    while let Some(keyword) = file.next_word().map(|word| word.to_uppercase()) {
        let wanted = of_points.then_some(&mut *attributes);
        if keyword == "POINT_DATA" || keyword == "CELL_DATA" {
            (count, of_points) = (file.count()?, keyword == "POINT_DATA");
            continue;
        } else if keyword == "FIELD" {
            read_field(file, wanted)?;
            continue;
        }
        let name = file.word()?.into_owned();
        let rest = String::from_utf8_lossy(file.line()).to_lowercase();
        let [first, second] = [0, 1].map(|place| rest.split_whitespace().nth(place).unwrap_or("1"));
        let whole = |word: &str| word.parse().unwrap_or(1);
        let (kind, shape, wanted) = match keyword.as_str() {
            "SCALARS" => (first, [whole(second), count], wanted),
            "VECTORS" | "NORMALS" => (first, [3, count], wanted),
            "TENSORS" => (first, [9, count], None),
            "TENSORS6" => (first, [6, count], None),
            "GLOBAL_IDS" | "PEDIGREE_IDS" => (first, [1, count], None),
            "TEXTURE_COORDINATES" => (second, [whole(first), count], None),
            "COLOR_SCALARS" => ("char", [whole(first), count], None),
            "LOOKUP_TABLE" => ("char", [4, whole(first)], None),
            _ => return Err(file.error(format!("has the unknown keyword `{keyword:.40}`"))),
        };
        if keyword == "SCALARS" && file.starts_with("LOOKUP_TABLE") {
            file.skip_blanks();
            file.line();
        }
        read_array(file, (name, kind), shape, wanted)?;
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

pub(super) fn read(file: &mut Cursor) -> Read<Contents> {
    read_header(file)?;
    let (mut solid, mut cells) = (TetMesh::default(), Vec::new());
    loop {
        skip_metadata(file);
        match file.word()?.to_uppercase().as_str() {
            "FIELD" => read_field(file, None)?,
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
    let mut contents = Contents::from(solid);
    skip_metadata(file);
    let outcome = read_data(file, &mut contents.attributes);
    contents.note("the attributes", outcome);
    Ok(contents)
}
