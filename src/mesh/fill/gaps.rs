//! Keeps a fill's tetrahedra apart where the surface has a gap narrower than they are, as between fingers or lips. Each
//! side gets its own copy of the lattice's points there (Molino et al. 2004).

use std::collections::HashMap;

use glam::{IVec3, Vec3};

use crate::mesh::buckets::Buckets;
use crate::mesh::nearest::Nearest;
use crate::mesh::surface::components;
use crate::mesh::tetrahedra::faces_of;

/// Fewer tetrahedra than this that share no face with the rest would only dangle.
const SMALLEST_PIECE: usize = 8;

/// A tetrahedron of the lattice, and a point of it that is inside the surface.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub corners: [IVec3; 4],
    pub inner: Vec3,
}

/// The pairs of cells that share a face, with no gap between them.
fn joins(cells: &[Cell], surface: &Nearest) -> Vec<[u32; 2]> {
    let (mut owners, mut joins) = (HashMap::new(), Vec::new());
    for (cell, index) in cells.iter().zip(0..) {
        // The sum of a face's corners names it.
        for face in faces_of([0, 1, 2, 3]).map(|face| face.iter().map(|&own| cell.corners[own as usize]).sum::<IVec3>())
        {
            let is_joined = |other: &u32| surface.exit(cell.inner, cells[*other as usize].inner).is_none();
            joins.extend(owners.insert(face, index).filter(is_joined).map(|other| [other, index]));
        }
    }
    joins
}

/// The cells that are kept, and the [`joins`] among them.
pub(super) fn without_crumbs(cells: Vec<Cell>, surface: &Nearest) -> (Vec<Cell>, Vec<[u32; 2]>) {
    let joins = joins(&cells, surface);
    let (piece_of, mut sizes) = (components(cells.len(), joins.iter().copied()), vec![0; cells.len()]);
    piece_of.iter().for_each(|&piece| sizes[piece as usize] += 1);
    let (mut kept, mut places) = (Vec::new(), Vec::new());
    for (cell, piece) in cells.into_iter().zip(piece_of) {
        let is_kept = sizes[piece as usize] >= SMALLEST_PIECE;
        places.push(is_kept.then_some(kept.len() as u32));
        kept.extend(is_kept.then_some(cell));
    }
    (kept, joins.into_iter().filter_map(|[a, b]| Some([places[a as usize]?, places[b as usize]?])).collect())
}

/// For each corner of each cell, the first corner that is the same point on the same side of any gap.
pub(super) fn shared_corners(cells: &[Cell], joins: Vec<[u32; 2]>, surface: &Nearest) -> Vec<u32> {
    let point_at = |corner: u32| cells[corner as usize / 4].corners[corner as usize % 4];
    let across = |[a, b]: [u32; 2]| {
        let pairs = (0..16).map(move |pair| [4 * a + pair / 4, 4 * b + pair % 4]);
        pairs.filter(move |&[own, other]| point_at(own) == point_at(other))
    };
    let count = 4 * cells.len();
    let by_faces = components(count, joins.into_iter().flat_map(across));

    // Cells that meet only at an edge or a corner are still joined if they see each other.
    let members = Buckets::new(count, || by_faces.iter().zip(0u32..).map(|(&first, corner)| (first, corner / 4)));
    let inner_points = |first: u32| members.get(first).iter().map(|&cell| cells[cell as usize].inner);
    let (mut firsts, mut touching) = (HashMap::<IVec3, Vec<u32>>::new(), Vec::new());
    for first in (0..count as u32).filter(|&corner| by_faces[corner as usize] == corner) {
        let others = firsts.entry(point_at(first)).or_default();
        let sees =
            |other: &&u32| inner_points(first).any(|a| inner_points(**other).any(|b| surface.exit(a, b).is_none()));
        touching.extend(others.iter().filter(sees).map(|&other| [other, first]));
        others.push(first);
    }
    let merged = components(count, touching.into_iter());
    by_faces.into_iter().map(|first| merged[first as usize]).collect()
}
