//! Gmsh 2.2 and 4.1, as text or binary.

use std::collections::HashMap;

use super::cells::Cell;
use super::cursor::{Cursor, Read, Storage};
use crate::mesh::TetMesh;

/// The nodes of each type of element, from type 1.
const NODE_COUNTS: [u64; 31] =
    [2, 3, 4, 4, 8, 6, 5, 3, 6, 9, 10, 27, 18, 14, 1, 8, 20, 15, 13, 9, 10, 12, 15, 15, 21, 4, 5, 6, 20, 35, 56];
/// Hexahedra of the third and fourth order.
const LATER_TYPES: [(u64, u64); 2] = [(92, 64), (93, 125)];

fn cell_of(kind: u64) -> Option<Cell> {
    match kind {
        4 | 11 | 29..=31 => Some(Cell::Tetrahedron),
        7 | 14 | 19 => Some(Cell::Pyramid),
        6 | 13 | 18 => Some(Cell::Prism),
        5 | 12 | 17 | 92 | 93 => Some(Cell::Hexahedron),
        _ => None,
    }
}

struct Reader<'a, 'b> {
    file: &'a mut Cursor<'b>,
    solid: TetMesh,
    places: HashMap<u64, u32>,
    /// Bytes in a node's or element's tag.
    tag_size: usize,
}

impl Reader<'_, '_> {
    fn name_node(&mut self) -> Read<()> {
        let (tag, place) = (self.file.whole(self.tag_size)?, self.places.len() as u32);
        self.places
            .insert(tag, place)
            .map_or(Ok(()), |_| Err(self.file.error(format!("has node {tag} twice; renumber it"))))
    }

    fn element_nodes(&mut self, kind: u64) -> Read<()> {
        let later = LATER_TYPES.iter().find(|own| own.0 == kind).map(|own| &own.1);
        let count = NODE_COUNTS.get((kind as usize).wrapping_sub(1)).or(later);
        let mut left = *count.ok_or_else(|| {
            self.file.error(format!("has elements of the unknown type {kind}; mesh it to first order"))
        })?;
        if let Some(cell) = cell_of(kind) {
            let corner = |_| {
                let tag = self.file.whole(self.tag_size)?;
                self.places
                    .get(&tag)
                    .copied()
                    .ok_or_else(|| self.file.error(format!("names node {tag}, which is not among its nodes")))
            };
            let corners: Vec<u32> = (0..cell.corner_count()).map(corner).collect::<Read<_>>()?;
            self.solid.add_cell(cell, &corners);
            left -= cell.corner_count();
        }
        self.file.skip(left, self.tag_size)
    }

    fn old_nodes(&mut self, is_parametric: bool) -> Read<()> {
        let count = self.file.count()?;
        self.file.line();
        for _ in 0..count {
            self.name_node()?;
            self.solid.positions.push(self.file.point()?);
            if is_parametric {
                // Its entity's dimension and tag, and then its place on a curve or a surface.
                let dimension = self.file.whole(4)?;
                self.file.skip(1, 4)?;
                self.file.skip(dimension % 3, 8)?;
            }
        }
        Ok(())
    }

    fn old_elements(&mut self) -> Read<()> {
        let mut left = self.file.count()?;
        self.file.line();
        while left > 0 {
            if self.file.storage == Storage::Text {
                let [_, kind, tags] = [self.file.whole(4)?, self.file.whole(4)?, self.file.whole(4)?];
                self.file.skip(tags, 4)?;
                self.element_nodes(kind)?;
                left -= 1;
                continue;
            }
            let [kind, count, tags] = [self.file.whole(4)?, self.file.whole(4)?, self.file.whole(4)?];
            (0..count).try_for_each(|_| self.file.skip(1 + tags, 4).and_then(|()| self.element_nodes(kind)))?;
            left = left.saturating_sub(count);
        }
        Ok(())
    }

    /// Calls `block` with each block's dimension, its kind and its count.
    fn blocks(&mut self, mut block: impl FnMut(&mut Self, u64, u64, u64) -> Read<()>) -> Read<()> {
        self.file.line();
        let (blocks, total, mut sum) = (self.file.whole(self.tag_size)?, self.file.whole(self.tag_size)?, 0);
        self.file.plausible(total)?;
        self.file.skip(2, self.tag_size)?;
        for _ in 0..blocks {
            let dimension = self.file.whole(4)?;
            self.file.skip(1, 4)?;
            let (kind, count) = (self.file.whole(4)?, self.file.whole(self.tag_size)?);
            block(self, dimension, kind, count)?;
            sum += count;
        }
        if sum == total {
            Ok(())
        } else {
            Err(self.file.error(format!("has {sum} entries in a section that promises {total}")))
        }
    }

    fn nodes(&mut self, dimension: u64, parametric: u64, count: u64) -> Read<()> {
        (0..count).try_for_each(|_| self.name_node())?;
        (0..count).try_for_each(|_| {
            self.solid.positions.push(self.file.point()?);
            self.file.skip(dimension.min(3) * parametric.min(1), 8)
        })
    }

    fn elements(&mut self, _: u64, kind: u64, count: u64) -> Read<()> {
        (0..count).try_for_each(|_| self.file.skip(1, self.tag_size).and_then(|()| self.element_nodes(kind)))
    }
}

pub(super) fn read(file: &mut Cursor) -> Read<TetMesh> {
    file.expect("$MeshFormat")?;
    let is_old = match &*file.word()? {
        "2" | "2.0" | "2.1" | "2.2" => true,
        "4.1" => false,
        other => return Err(file.error(format!("has version {other:.10}; export it as MSH 2.2 or 4.1"))),
    };
    let (is_binary, size) = (file.text_whole()? == 1, file.text_whole()?);
    if is_binary {
        file.line();
        file.storage = Storage::LittleEndian;
        if file.whole(4)? != 1 {
            file.storage = Storage::BigEndian;
        }
    }
    file.expect("$EndMeshFormat")?;
    let tag_size = if is_old || size == 4 { 4 } else { 8 };
    let mut reader = Reader { file, solid: TetMesh::default(), places: HashMap::new(), tag_size };
    while let Some(word) = reader.file.next_word() {
        let end = word.strip_prefix('$').map(|name| format!("$End{name:.40}"));
        match (&*word, is_old) {
            ("$Nodes" | "$ParametricNodes", true) => reader.old_nodes(word != "$Nodes")?,
            ("$Nodes", false) => reader.blocks(Reader::nodes)?,
            ("$Elements", true) => reader.old_elements()?,
            ("$Elements", false) => reader.blocks(Reader::elements)?,
            _ => {
                end.into_iter().for_each(|end| reader.file.skip_past(&end));
                continue;
            }
        }
        reader.file.expect(&end.unwrap_or_default())?;
    }
    Ok(reader.solid)
}
