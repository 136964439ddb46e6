//! Turns the cells of a volume mesh into tetrahedra.

use crate::mesh::TetMesh;

/// Gmsh, MEDIT and VTK agree on which corners of these are joined, and list them before any other node.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    Tetrahedron,
    Pyramid,
    Prism,
    Hexahedron,
}

impl Cell {
    pub fn corner_count(self) -> u64 {
        [4, 5, 6, 8][self as usize]
    }

    fn faces(self) -> &'static [&'static [usize]] {
        match self {
            Self::Tetrahedron => &[],
            Self::Pyramid => &[&[0, 1, 2, 3], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]],
            Self::Prism => &[&[0, 1, 2], &[3, 4, 5], &[0, 1, 4, 3], &[1, 2, 5, 4], &[2, 0, 3, 5]],
            Self::Hexahedron => {
                &[&[0, 1, 2, 3], &[4, 5, 6, 7], &[0, 1, 5, 4], &[1, 2, 6, 5], &[2, 3, 7, 6], &[3, 0, 4, 7]]
            }
        }
    }
}

impl TetMesh {
    /// Joins the cell's lowest-numbered corner to each face that it is not on. Every quad is cut through its own
    /// lowest-numbered corner, so neighbours agree (Dompierre et al. 1999).
    pub(super) fn add_cell(&mut self, cell: Cell, corners: &[u32]) {
        if let &[a, b, c, d] = corners {
            return self.tetrahedra.push([a, b, c, d]);
        }
        let apex = corners.iter().copied().min().unwrap_or(0);
        for face in cell.faces() {
            let mut face: Vec<u32> = face.iter().map(|&corner| corners[corner]).collect();
            let lowest = (0..face.len()).min_by_key(|&corner| face[corner]).unwrap_or(0);
            face.rotate_left(lowest);
            // Some meshers write a simpler cell as a hexahedron with repeated corners.
            let sides =
                face[1..].windows(2).filter(|side| face[0] != apex && side[0] != side[1] && !side.contains(&face[0]));
            self.tetrahedra.extend(sides.map(|side| [apex, face[0], side[0], side[1]]));
        }
    }
}
