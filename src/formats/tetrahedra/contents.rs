//! What the readers of tetrahedral meshes find.

use std::collections::HashMap;

use super::cursor::Read;
use crate::formats::mesh_file::{Attribute, Subset};
use crate::mesh::TetMesh;

#[derive(Default)]
pub(super) struct Contents {
    pub solid: TetMesh,
    pub subsets: Vec<Subset>,
    pub attributes: Vec<Attribute>,
    pub warnings: Vec<String>,
}

impl From<TetMesh> for Contents {
    fn from(solid: TetMesh) -> Self {
        Self { solid, ..Self::default() }
    }
}

impl Contents {
    /// A solid can do without its groups and attributes, so a fault in those is a warning.
    pub fn note(&mut self, what: &str, outcome: Read<()>) {
        let Err(error) = outcome else { return };
        let (line, fault) = (error.line.unwrap_or(1), error.message);
        self.warnings.push(format!("{what} from line {line} on are left out: the file {fault}"));
    }

    /// Gmsh 2.2 writes an element once for each physical group that it is in.
    pub fn drop_repeats(&mut self) {
        let (mut seen, mut numbers) = (HashMap::with_capacity(self.solid.tetrahedra.len()), Vec::new());
        self.solid.tetrahedra.retain(|&(mut corners)| {
            corners.sort_unstable();
            let next = seen.len() as u32;
            numbers.push(*seen.entry(corners).or_insert(next));
            seen.len() as u32 > next
        });
        for subset in &mut self.subsets {
            subset.tetrahedra.iter_mut().for_each(|element| *element = numbers[*element as usize]);
            subset.vertices.sort_unstable();
            subset.vertices.dedup();
        }
    }
}
