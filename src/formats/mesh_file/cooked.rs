//! `.drape`: a cooked sheet, with notes of what else its mesh's file held.

use std::ops::Range;
use std::path::Path;

use glam::{Mat4, Vec3};

use super::{Group, MeshFile, Paint};
use crate::animation::{Morph, Node, Rig};
use crate::cook::{ClothShape, Codec, codec};
use crate::formats::source::Inputs;
use crate::formats::{FileError, write_file};

/// Part of the file's version.
#[derive(Default)]
struct Notes {
    originals: Vec<u32>,
    colors: Vec<glam::Vec4>,
    groups: Vec<Group>,
    meshes: Vec<Group>,
    parents: Vec<Group>,
    materials: Vec<Group>,
    paints: Vec<Paint>,
    paint_of: Vec<Option<u32>>,
    /// The names by which a character takes its weights and morph targets.
    joints: Vec<String>,
    morphs: Vec<String>,
}

codec!(Notes { originals, colors, groups, meshes, parents, materials, paints, paint_of, joints, morphs });
codec!(Group { name, faces });
codec!(Range<usize> { start, end });
codec!(Paint { name, color, ..Paint::new("", Vec3::ONE, None) });

/// Writes a shape that was cooked from a file's mesh, for [`ClothShape::from_bytes`] or a scene's `mesh`. A scene then
/// has that file's groups, colours, joint names and order of vertices too, but not its textures.
pub fn write_cooked(path: &Path, shape: &ClothShape, file: &MeshFile) -> Result<(), FileError> {
    let counts = |mesh: &crate::mesh::Mesh| (mesh.positions.len(), mesh.faces.len());
    if shape.sheet_recipe().is_none_or(|(mesh, _)| counts(mesh) != counts(&file.mesh)) {
        return Err(FileError::new(path, "takes only a sheet with its own mesh; for a solid, use `drapery fill`"));
    }
    let MeshFile { originals, colors, groups, meshes, parents, materials, paints, paint_of, rig, .. } = file.clone();
    let [joints, morphs] =
        [rig.joint_names(), rig.morph_names()].map(|names| names.into_iter().map(String::from).collect());
    let mut notes = Vec::new();
    Notes { originals, colors, groups, meshes, parents, materials, paints, paint_of, joints, morphs }.put(&mut notes);
    write_file(path, &shape.to_bytes_with(notes))
}

impl Notes {
    fn fit(&self, vertices: usize, faces: usize) -> bool {
        let mut groups = [&self.groups, &self.meshes, &self.parents, &self.materials].into_iter().flatten();
        self.originals.iter().all(|&vertex| vertex as usize + self.originals.len() < vertices)
            && [0, vertices].contains(&self.colors.len())
            && [0, faces].contains(&self.paint_of.len())
            && groups.all(|group| group.faces.start <= group.faces.end && group.faces.end <= faces)
            && self.paint_of.iter().flatten().all(|&paint| (paint as usize) < self.paints.len())
    }
}

pub(in crate::formats) fn read(inputs: &Inputs, path: &Path) -> Result<MeshFile, FileError> {
    let (shape, notes) =
        ClothShape::from_bytes_with(&inputs.bytes(path)?).map_err(|error| FileError::new(path, error))?;
    let no_sheet = || FileError::new(path, "holds no sheet; give a solid, a rope or a character its own file");
    let mut mesh = shape.sheet_recipe().ok_or_else(no_sheet)?.0.clone();
    let notes = if notes.is_empty() { Some(Notes::default()) } else { Notes::take(&mut &notes[..]) };
    let Notes { originals, colors, groups, meshes, parents, materials, paints, paint_of, joints, morphs } = notes
        .filter(|notes| notes.fit(mesh.positions.len(), mesh.faces.len()))
        .ok_or_else(|| FileError::new(path, "is damaged; cook it again"))?;
    // With no names, they could be anyone's.
    if mesh.influences.iter().flat_map(|own| own.iter()).any(|(joint, _)| usize::from(joint) >= joints.len()) {
        mesh.influences.clear();
    }
    if crate::mesh::Morphs::count(&mesh.morphs) > morphs.len() {
        mesh.morphs.clear();
    }
    let rig = Rig {
        nodes: joints.iter().map(|name| Node::new(name, None, Vec3::ZERO)).collect(),
        joints: (0..joints.len()).map(|node| (node, Mat4::IDENTITY)).collect(),
        morphs: morphs.into_iter().map(|name| Morph { name, rest: 0.0 }).collect(),
        ..Rig::default()
    };
    let (vertex_count, cooked) = (mesh.positions.len() - originals.len(), Some(shape));
    Ok(MeshFile {
        mesh,
        vertex_count,
        originals,
        colors,
        groups,
        meshes,
        parents,
        materials,
        paints,
        paint_of,
        rig,
        cooked,
        ..MeshFile::default()
    })
}
