//! Saves a solid's tetrahedra.

use std::fmt::Write;
use std::path::Path;

use crate::formats::{FileError, extension, write_file};
use crate::mesh::TetMesh;

fn gmsh(solid: &TetMesh) -> String {
    let mut text = format!("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", solid.positions.len());
    solid.positions.iter().zip(1..).for_each(|(at, tag)| _ = writeln!(text, "{tag} {} {} {}", at.x, at.y, at.z));
    _ = writeln!(text, "$EndNodes\n$Elements\n{}", solid.tetrahedra.len());
    for ([a, b, c, d], tag) in solid.tetrahedra.iter().map(|corners| corners.map(|corner| corner + 1)).zip(1..) {
        _ = writeln!(text, "{tag} 4 2 0 1 {a} {b} {c} {d}");
    }
    text + "$EndElements\n"
}

fn vtk(solid: &TetMesh) -> String {
    let (points, count) = (solid.positions.len(), solid.tetrahedra.len());
    let mut text =
        format!("# vtk DataFile Version 3.0\ndrapery\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {points} float\n");
    solid.positions.iter().for_each(|at| _ = writeln!(text, "{} {} {}", at.x, at.y, at.z));
    _ = writeln!(text, "CELLS {count} {}", 5 * count);
    solid.tetrahedra.iter().for_each(|[a, b, c, d]| _ = writeln!(text, "4 {a} {b} {c} {d}"));
    text + &format!("CELL_TYPES {count}\n") + &"10\n".repeat(count)
}

/// Writes a solid as Gmsh 2.2 (`.msh`) or legacy VTK (`.vtk`), with its points and tetrahedra in their order.
pub fn write_tetrahedra(path: &Path, solid: &TetMesh) -> Result<(), FileError> {
    solid.check().map_err(|error| FileError::new(path, error))?;
    match extension(path).as_str() {
        "msh" => write_file(path, gmsh(solid).as_bytes()),
        "vtk" => write_file(path, vtk(solid).as_bytes()),
        _ => Err(FileError::new(path, "is no name for tetrahedra; end it in .msh or .vtk")),
    }
}
