//! Gmsh 2.2 and 4.1, as text or binary.

mod groups;

use std::collections::HashMap;

use glam::Vec3;

use self::groups::{Groups, Tagged, quoted};
use super::cells::Cell;
use super::contents::Contents;
use super::cursor::{Cursor, Read, Scalar, Storage};
use crate::formats::mesh_file::Attribute;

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

fn dimension_of(kind: u64) -> u64 {
    match kind {
        15 => 0,
        1 | 8 | 26..=28 => 1,
        _ => 2 + u64::from(cell_of(kind).is_some()),
    }
}

struct Reader<'a, 'b> {
    file: &'a mut Cursor<'b>,
    contents: Contents,
    groups: Groups,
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

    /// `physical` are the tags of its groups.
    fn element_nodes(&mut self, kind: u64, physical: &[u64]) -> Read<()> {
        let later = LATER_TYPES.iter().find(|own| own.0 == kind).map(|own| &own.1);
        let count = NODE_COUNTS.get((kind as usize).wrapping_sub(1)).or(later);
        let count = *count.ok_or_else(|| {
            self.file.error(format!("has elements of the unknown type {kind}; mesh it to first order"))
        })?;
        let cell = cell_of(kind);
        let wanted = cell.map_or(if physical.is_empty() { 0 } else { count }, Cell::corner_count);
        let corner = |_| {
            let tag = self.file.whole(self.tag_size)?;
            let missing = || self.file.error(format!("names node {tag}, which is not among its nodes"));
            self.places.get(&tag).copied().ok_or_else(missing)
        };
        let (corners, solid) = ((0..wanted).map(corner).collect::<Read<Vec<u32>>>()?, &mut self.contents.solid);
        let first = solid.tetrahedra.len();
        cell.into_iter().for_each(|cell| solid.add_cell(cell, &corners));
        physical
            .iter()
            .for_each(|&tag| self.groups.add((dimension_of(kind), tag), &corners, first..solid.tetrahedra.len()));
        self.file.skip(count - wanted, self.tag_size)
    }

    /// From its tags on. The first of those is its physical group, or 0.
    fn old_element(&mut self, kind: u64, tags: u64) -> Read<()> {
        let physical = (tags > 0).then(|| self.file.number(Scalar::Signed(4))).transpose()?;
        self.file.skip(tags.saturating_sub(1), 4)?;
        self.element_nodes(kind, physical.map(|tag| tag.abs() as u64).filter(|&tag| tag > 0).as_slice())
    }

    /// Its header is text, whatever the rest is.
    fn node_data(&mut self) -> Read<()> {
        let names: Vec<String> = (0..self.file.count()?).map(|_| quoted(self.file)).collect();
        (0..self.file.count()?).try_for_each(|_| self.file.word().map(drop))?;
        let numbers = (0..self.file.count()?).map(|_| self.file.text_whole()).collect::<Read<Vec<_>>>()?;
        // After the time step come the numbers for each node, and the nodes.
        let (Some(name), &[_, width @ (1 | 3), count, ..]) = (names.into_iter().next(), &numbers[..]) else {
            return Ok(());
        };
        self.file.line();
        let mut values = vec![Vec3::ZERO; self.places.len()];
        for _ in 0..count {
            let (tag, value) = (self.file.whole(4)?, self.file.value(width, Scalar::Float(8))?);
            self.places.get(&tag).into_iter().for_each(|&place| values[place as usize] = value);
        }
        self.contents.attributes.push(Attribute { name, is_vector: width == 3, values });
        Ok(())
    }

    fn old_nodes(&mut self, is_parametric: bool) -> Read<()> {
        let count = self.file.count()?;
        self.file.line();
        for _ in 0..count {
            self.name_node()?;
            self.contents.solid.positions.push(self.file.point()?);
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
                self.old_element(kind, tags)?;
                left -= 1;
                continue;
            }
            let [kind, count, tags] = [self.file.whole(4)?, self.file.whole(4)?, self.file.whole(4)?];
            (0..count).try_for_each(|_| self.file.skip(1, 4).and_then(|()| self.old_element(kind, tags)))?;
            left = left.saturating_sub(count);
        }
        Ok(())
    }

    /// Calls `block` with each block's entity, its kind and its count.
    fn blocks(&mut self, mut block: impl FnMut(&mut Self, Tagged, u64, u64) -> Read<()>) -> Read<()> {
        self.file.line();
        let (blocks, total, mut sum) = (self.file.whole(self.tag_size)?, self.file.whole(self.tag_size)?, 0);
        self.file.plausible(total)?;
        self.file.skip(2, self.tag_size)?;
        for _ in 0..blocks {
            let entity = (self.file.whole(4)?, self.file.number(Scalar::Signed(4))? as u64);
            let (kind, count) = (self.file.whole(4)?, self.file.whole(self.tag_size)?);
            block(self, entity, kind, count)?;
            sum += count;
        }
        if sum == total {
            Ok(())
        } else {
            Err(self.file.error(format!("has {sum} entries in a section that promises {total}")))
        }
    }

    fn nodes(&mut self, (dimension, _): Tagged, parametric: u64, count: u64) -> Read<()> {
        (0..count).try_for_each(|_| self.name_node())?;
        (0..count).try_for_each(|_| {
            self.contents.solid.positions.push(self.file.point()?);
            self.file.skip(dimension.min(3) * parametric.min(1), 8)
        })
    }

    fn elements(&mut self, entity: Tagged, kind: u64, count: u64) -> Read<()> {
        let physical = self.groups.of_entity(entity);
        (0..count).try_for_each(|_| self.file.skip(1, self.tag_size).and_then(|()| self.element_nodes(kind, &physical)))
    }
}

pub(super) fn read(file: &mut Cursor) -> Read<Contents> {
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
    let mut reader =
        Reader { file, contents: Contents::default(), groups: Groups::default(), places: HashMap::new(), tag_size };
    while let Some(word) = reader.file.next_word() {
        let end = word.strip_prefix('$').map(|name| format!("$End{name:.40}"));
        match (&*word, is_old) {
            ("$Nodes" | "$ParametricNodes", true) => reader.old_nodes(word != "$Nodes")?,
            ("$Nodes", false) => reader.blocks(Reader::nodes)?,
            ("$Elements", true) => reader.old_elements()?,
            ("$Elements", false) => reader.blocks(Reader::elements)?,
            (other, _) => {
                // A section that is cut short must not take the next one with it.
                let start = reader.file.clone();
                let outcome = match other {
                    "$PhysicalNames" => reader.groups.read_names(reader.file),
                    "$Entities" => reader.groups.read_entities(reader.file, tag_size),
                    "$NodeData" => reader.node_data(),
                    _ => Ok(()),
                };
                reader.contents.note(&format!("the entries of {other:.40}"), outcome);
                *reader.file = start;
                end.into_iter().for_each(|end| reader.file.skip_past(&end));
                continue;
            }
        }
        reader.file.expect(&end.unwrap_or_default())?;
    }
    Ok(Contents { subsets: reader.groups.finish(), ..reader.contents })
}
