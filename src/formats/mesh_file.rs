//! A mesh with everything else that its file held.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::axes::axis_warning;
use super::names::{composed, suggest};
use crate::animation::Rig;
use crate::desc::Bones;
use crate::mesh::Mesh;
use crate::picture::Picture;

/// A base colour, linear, and the texture that multiplies it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Paint {
    pub color: Vec3,
    pub picture: Option<Arc<Picture>>,
}

/// Faces under one name. A name may come more than once.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub name: String,
    pub faces: Range<usize>,
}

bitflags::bitflags! {
    /// The values of a vertex that were not numbers in its file. The low bits are the channels of its colour.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flaws: u8 {
        const COLOR = 0b1111;
        const UV = 1 << 4;
    }
}

/// The contents of an OBJ, glTF, GLB or VRM file, or of a tetrahedral mesh.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MeshFile {
    /// The file's own vertices in their own order, then a copy of any that has more than one UV. A skinned mesh is in
    /// its bind pose.
    pub mesh: Mesh,
    /// How many of the mesh's vertices are the file's own.
    pub vertex_count: usize,
    /// For each vertex of the mesh, or empty.
    pub colors: Vec<Vec4>,
    /// The nodes and clips that the mesh's influences refer to.
    pub rig: Rig,
    /// A VRM's spring bones, on the rig's joints.
    pub bones: Bones,
    /// Of a tetrahedral mesh, between the mesh's vertices. The mesh's faces are then their boundary.
    pub tetrahedra: Vec<[u32; 4]>,
    /// What was odd or not read.
    pub warnings: Vec<String>,
    /// For each copy, the vertex that it copies.
    pub(crate) originals: Vec<u32>,
    pub(crate) groups: Vec<Group>,
    /// The nodes that have no mesh of their own, with all the meshes below them.
    pub(crate) parents: Vec<Group>,
    /// The same file with the nodes that its scene does not show, if it has any.
    pub(crate) with_every_node: Option<Arc<MeshFile>>,
    /// For each vertex of the mesh, or empty.
    pub(crate) flaws: Vec<Flaws>,
    /// For each face, or empty.
    pub(crate) paint_of: Vec<Option<u32>>,
    pub(crate) paints: Vec<Paint>,
}

impl From<Mesh> for MeshFile {
    fn from(mesh: Mesh) -> Self {
        Self { vertex_count: mesh.positions.len(), mesh, ..Self::default() }
    }
}

impl MeshFile {
    /// The names of the OBJ's groups and objects, or of the glTF's mesh nodes.
    pub fn group_names(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.groups.iter().map(|group| group.name.as_str()).filter(|name| seen.insert(*name)).collect()
    }

    /// A warning that names the fix, if the mesh looks as if it was modelled with Z up: it lies round y = 0, and is
    /// either long in Z and mostly above z = 0, or a tube along Z that is off centre.
    pub fn axis_warning(&self) -> Option<&'static str> {
        axis_warning(&self.mesh, Vec3::ZERO)
    }

    /// The file's own vertex that a vertex of the mesh stands for.
    pub fn original(&self, vertex: u32) -> u32 {
        (vertex as usize).checked_sub(self.vertex_count).map_or(vertex, |copy| self.originals[copy])
    }

    /// The first vertex of the file that has one of these flaws, numbered from 0.
    #[cfg(feature = "scene")]
    pub(crate) fn flawed_vertex(&self, flaws: Flaws) -> Option<u32> {
        self.flaws.iter().position(|own| own.intersects(flaws)).map(|vertex| self.original(vertex as u32))
    }

    /// For each face, whether it is in one of the groups.
    pub(crate) fn faces_in(&self, names: &[impl AsRef<str>]) -> Result<Vec<bool>, String> {
        let wanted: HashSet<String> = names.iter().map(|name| composed(name.as_ref())).collect();
        let (mut chosen, mut found) = (vec![false; self.mesh.faces.len()], HashSet::new());
        // A parent's name counts only if no mesh has it.
        for groups in [&self.groups, &self.parents] {
            let named = groups.iter().map(|group| (composed(&group.name), group));
            let named: Vec<_> = named.filter(|(name, _)| wanted.contains(name) && !found.contains(name)).collect();
            for (name, group) in named {
                chosen[group.faces.clone()].fill(true);
                found.insert(name);
            }
        }
        let is_elsewhere = |name: &str| self.with_every_node.as_ref().is_some_and(|all| all.faces_in(&[name]).is_ok());
        match names.iter().map(AsRef::as_ref).find(|name| !found.contains(&composed(name)) && !is_elsewhere(name)) {
            Some(name) => Err(format!("the mesh has no node or group `{name}`; {}", suggest(name, self.group_names()))),
            None => Ok(chosen),
        }
    }

    /// Only these nodes or groups, with the vertices that they use, in the file's order. A node that has no mesh stands
    /// for the meshes below it, and one outside the glTF's scene can be named too.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Self, String> {
        let is_shown = |name| self.faces_in(std::slice::from_ref(name)).is_ok_and(|faces| faces.contains(&true));
        let whole = self.with_every_node.as_deref().filter(|_| !names.iter().all(is_shown)).unwrap_or(self);
        Ok(whole.keep(&whole.faces_in(names)?))
    }

    pub(crate) fn keep(&self, chosen: &[bool]) -> Self {
        fn pick<T: Clone>(values: &[T], wanted: &[bool]) -> Vec<T> {
            values.iter().zip(wanted).filter(|(_, wanted)| **wanted).map(|(value, _)| value.clone()).collect()
        }
        fn numbering(wanted: &[bool]) -> Vec<usize> {
            let counts = wanted.iter().scan(0, |count, &wanted| {
                *count += usize::from(wanted);
                Some(*count)
            });
            std::iter::once(0).chain(counts).collect()
        }
        let (mesh, faces) = (&self.mesh, pick(&self.mesh.faces, chosen));
        let mut used = vec![false; mesh.positions.len()];
        for &corner in faces.iter().flat_map(|face| face.corners()) {
            (used[corner as usize], used[self.original(corner) as usize]) = (true, true);
        }
        let (vertex_number, face_number) = (numbering(&used), numbering(chosen));
        let renumber = |vertex: u32| vertex_number[vertex as usize] as u32;
        let narrow = |groups: &[Group]| {
            let narrow = |group: &Group| Group {
                name: group.name.clone(),
                faces: face_number[group.faces.start]..face_number[group.faces.end],
            };
            groups.iter().map(narrow).filter(|group| !group.faces.is_empty()).collect()
        };
        Self {
            mesh: Mesh {
                positions: pick(&mesh.positions, &used),
                faces: faces.iter().map(|face| face.map(renumber)).collect(),
                uvs: pick(&mesh.uvs, &used),
                normals: pick(&mesh.normals, &used),
                tangents: pick(&mesh.tangents, &used),
                influences: pick(&mesh.influences, &used),
                objects: pick(&mesh.objects, &used),
            },
            vertex_count: vertex_number[self.vertex_count],
            colors: pick(&self.colors, &used),
            rig: self.rig.clone(),
            bones: self.bones.clone(),
            tetrahedra: Vec::new(),
            warnings: self.warnings.clone(),
            originals: pick(&self.originals, &used[self.vertex_count..]).into_iter().map(renumber).collect(),
            groups: narrow(&self.groups),
            parents: narrow(&self.parents),
            with_every_node: None,
            flaws: pick(&self.flaws, &used),
            paint_of: pick(&self.paint_of, chosen),
            paints: self.paints.clone(),
        }
    }

    /// Adds another file's mesh, keeping all the files' own vertices before any copy. Its objects stay apart from ours,
    /// and its rig is not taken over.
    #[cfg(feature = "scene")]
    pub(crate) fn merge(&mut self, other: &Self) {
        use crate::mesh::pad;
        let (own, copies, added) = (self.vertex_count, self.originals.len(), other.vertex_count);
        let (faces_before, total) = (self.mesh.faces.len(), self.mesh.positions.len() + other.mesh.positions.len());
        pad(&mut self.colors, &other.colors, [own + copies, total], Vec4::ONE);
        pad(&mut self.flaws, &other.flaws, [own + copies, total], Flaws::empty());
        let first_object = self.mesh.objects.iter().max().unwrap_or(&0) + 1;
        self.mesh.append(&other.mesh);
        self.mesh.objects.resize(total, 0);
        self.mesh.objects[own + copies..].iter_mut().for_each(|object| *object += first_object);
        self.tetrahedra.clear();
        fn lift<T>(values: &mut [T], span: Range<usize>, by: usize) {
            values.get_mut(span).into_iter().for_each(|values| values.rotate_left(by));
        }
        let (mesh, span) = (&mut self.mesh, own..own + copies + added);
        lift(&mut mesh.positions, span.clone(), copies);
        lift(&mut mesh.uvs, span.clone(), copies);
        lift(&mut mesh.normals, span.clone(), copies);
        lift(&mut mesh.tangents, span.clone(), copies);
        lift(&mut mesh.influences, span.clone(), copies);
        lift(&mut mesh.objects, span.clone(), copies);
        lift(&mut self.colors, span.clone(), copies);
        lift(&mut self.flaws, span.clone(), copies);
        let moved = |at: usize| {
            if !span.contains(&at) {
                at
            } else if at < own + copies {
                at + added
            } else {
                at - copies
            }
        };
        mesh.faces.iter_mut().for_each(|face| *face = face.map(|corner| moved(corner as usize) as u32));
        self.vertex_count += added;
        self.originals.extend(other.originals.iter().map(|original| original + own as u32));
        let shift = |group: &Group| Group {
            name: group.name.clone(),
            faces: group.faces.start + faces_before..group.faces.end + faces_before,
        };
        self.groups.extend(other.groups.iter().map(shift));
        self.parents.extend(other.parents.iter().map(shift));
        self.paint_of.resize(faces_before, None);
        self.paint_of.extend(other.paint_of.iter().map(|paint| paint.map(|paint| paint + self.paints.len() as u32)));
        self.paint_of.resize(mesh.faces.len(), None);
        self.paints.extend_from_slice(&other.paints);
        self.warnings.extend_from_slice(&other.warnings);
    }
}
