//! Gmsh's physical groups.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::formats::mesh_file::Subset;
use crate::formats::tetrahedra::cursor::{Cursor, Read, Scalar};

/// A dimension and a tag, which name an entity or a physical group.
pub(super) type Tagged = (u64, u64);

#[derive(Default)]
pub(super) struct Groups {
    names: HashMap<Tagged, String>,
    /// The physical tags of each entity.
    of_entity: HashMap<Tagged, Vec<u64>>,
    subsets: BTreeMap<Tagged, Subset>,
}

/// The rest of the line, less any quotes round it.
pub(super) fn quoted(file: &mut Cursor) -> String {
    file.skip_blanks();
    String::from_utf8_lossy(file.line()).trim().trim_matches('"').into()
}

impl Groups {
    pub fn read_names(&mut self, file: &mut Cursor) -> Read<()> {
        (0..file.count()?).try_for_each(|_| {
            self.names.insert((file.text_whole()?, file.text_whole()?), quoted(file));
            Ok(())
        })
    }

    /// `size` is the bytes of a count.
    pub fn read_entities(&mut self, file: &mut Cursor, size: usize) -> Read<()> {
        file.line();
        let counts = [file.whole(size)?, file.whole(size)?, file.whole(size)?, file.whole(size)?];
        for (dimension, count) in (0..).zip(counts) {
            for _ in 0..count {
                let entity = (dimension, file.whole(4)?);
                file.skip(if dimension == 0 { 3 } else { 6 }, 8)?;
                // A sign gives only the orientation.
                let tags = (0..file.whole(size)?).map(|_| file.number(Scalar::Signed(4)).map(|tag| tag.abs() as u64));
                self.of_entity.insert(entity, tags.collect::<Read<_>>()?);
                if dimension > 0 {
                    file.whole(size).and_then(|bounding| file.skip(bounding, 4))?;
                }
            }
        }
        Ok(())
    }

    pub fn of_entity(&self, entity: Tagged) -> Vec<u64> {
        self.of_entity.get(&entity).cloned().unwrap_or_default()
    }

    pub fn add(&mut self, group: Tagged, points: &[u32], tetrahedra: Range<usize>) {
        let subset = self.subsets.entry(group).or_default();
        subset.vertices.extend(points);
        subset.tetrahedra.extend(tetrahedra.map(|element| element as u32));
    }

    /// One with no name goes by its tag.
    pub fn finish(mut self) -> Vec<Subset> {
        let named = |(group, subset): (Tagged, Subset)| Subset {
            name: self.names.remove(&group).unwrap_or_else(|| group.1.to_string()),
            ..subset
        };
        self.subsets.into_iter().map(named).collect()
    }
}
