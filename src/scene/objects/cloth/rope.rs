//! The points and segments of a `[[rope]]`.

use glam::Vec3;

use crate::formats::MeshFile;
use crate::mesh::Mesh;
use crate::scene::file::{Node, Parsed};

/// One line through them all.
pub(super) fn through(points: &Node) -> Parsed<MeshFile> {
    let positions = points.list(Node::vector)?;
    let segments = match positions.len() as u32 {
        0 => return points.expected("a list of one or more points"),
        1 => vec![[0; 2]],
        count => (1..count).map(|end| [end - 1, end]).collect(),
    };
    Ok(MeshFile { segments, ..Mesh::new(positions, Vec::new()).into() })
}

/// Without any faces, and with its segments cut to the rope's `spacing`. The new points follow the file's own.
pub(super) fn lines_of(node: &Node, mut file: MeshFile) -> Parsed<MeshFile> {
    if file.segments.is_empty() {
        return node.require("mesh")?.expected("a mesh with lines or points: an OBJ's `l` and `p`");
    }
    if !file.mesh.faces.is_empty() {
        let mut used = vec![false; file.mesh.positions.len()];
        file.segments.iter().flatten().for_each(|&end| used[end as usize] = true);
        file = file.keep_with(&vec![false; file.mesh.faces.len()], used, &[]);
    }
    let Some(key) = node.get("spacing") else { return Ok(file) };
    let (spacing, mut positions) = (key.within(1e-4, 1e4)? as f32, std::mem::take(&mut file.mesh.positions));
    let pieces = |[a, b]: [Vec3; 2]| (a.distance(b) / spacing).round().max(1.0);
    let total: f32 = file.segments.iter().map(|ends| pieces(ends.map(|end| positions[end as usize]))).sum();
    if total > 1e6 {
        return key.expected(&format!("longer: it would make {total} segments"));
    }
    for [a, b] in std::mem::take(&mut file.segments) {
        let (ends, first) = ([a, b].map(|end| positions[end as usize]), positions.len() as u32);
        positions.extend((1..pieces(ends) as u32).map(|cut| ends[0].lerp(ends[1], cut as f32 / pieces(ends))));
        let line: Vec<u32> = [a].into_iter().chain(first..positions.len() as u32).chain([b]).collect();
        file.segments.extend(line.array_windows::<2>());
    }
    file.colors.resize(if file.colors.is_empty() { 0 } else { positions.len() }, glam::Vec4::ONE);
    Ok(MeshFile { vertex_count: positions.len(), mesh: Mesh::new(positions, Vec::new()), ..file })
}
