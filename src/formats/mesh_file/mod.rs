//! A mesh with everything else that its file held.

pub(super) mod cooked;
mod parts;
mod polygons;
mod skeleton;

pub(crate) use parts::{Attribute, Subset};
pub(crate) use polygons::{Corner, split_polygon};

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::axes::axis_warning;
use super::names::{composed, suggest};
use crate::animation::Rig;
use crate::cook::ClothShape;
use crate::desc::Bones;
use crate::mesh::{Mesh, TetMesh};
use crate::picture::Picture;

/// A base colour, linear, and the texture that multiplies it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Paint {
    pub name: String,
    pub color: Vec3,
    pub picture: Option<Arc<Picture>>,
    pub finish: Option<Finish>,
}

impl Paint {
    pub fn new(name: impl Into<String>, color: Vec3, picture: Option<Arc<Picture>>) -> Self {
        Self { name: name.into(), color, picture, finish: None }
    }
}

/// The rest of a glTF's material, which only pictures use.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finish {
    pub roughness: f32,
    pub metallic: f32,
    pub emission: Vec3,
    pub alpha_cutoff: f32,
    /// Of normals, of roughness and metal, of occlusion and of emission.
    pub maps: [Option<Arc<Picture>>; 4],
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

/// The contents of an OBJ, glTF, GLB, VRM, FBX, PLY or STL file, or of a tetrahedral mesh.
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
    /// The segments of its lines, between the file's own vertices. A single point is one with the same vertex twice. A
    /// glTF that has no mesh has a point for each node, and these from parent to child.
    pub segments: Vec<[u32; 2]>,
    /// What was odd or not read.
    pub warnings: Vec<String>,
    /// For each copy, the vertex that it copies.
    pub(crate) originals: Vec<u32>,
    pub(crate) groups: Vec<Group>,
    /// What a renderer takes for meshes of their own. No two share a face.
    pub(crate) meshes: Vec<Group>,
    /// The nodes that have no mesh of their own, with all the meshes below them.
    pub(crate) parents: Vec<Group>,
    /// Faces by the name of their material, and by the number of their primitive in its glTF mesh.
    pub(crate) materials: Vec<Group>,
    pub(crate) primitives: Vec<Group>,
    pub(crate) subsets: Vec<Subset>,
    pub(crate) attributes: Vec<Attribute>,
    /// The same file with the nodes that its scene does not show, if it has any.
    pub(crate) with_every_node: Option<Arc<MeshFile>>,
    /// For each vertex of the mesh, or empty.
    pub(crate) flaws: Vec<Flaws>,
    /// For each face, or empty.
    pub(crate) paint_of: Vec<Option<u32>>,
    pub(crate) paints: Vec<Paint>,
    /// Of a `.drape`, whose vertices and faces the mesh has.
    #[cfg_attr(not(feature = "scene"), expect(dead_code, reason = "only a scene takes its shape from a mesh"))]
    pub(crate) cooked: Option<ClothShape>,
}

fn pick<T: Clone>(values: &[T], wanted: &[bool]) -> Vec<T> {
    values.iter().zip(wanted).filter(|(_, wanted)| **wanted).map(|(value, _)| value.clone()).collect()
}

/// For each place, and the end, how many before it are wanted.
fn numbering(wanted: &[bool]) -> Vec<usize> {
    let counts = wanted.iter().scan(0, |count, &wanted| {
        *count += usize::from(wanted);
        Some(*count)
    });
    std::iter::once(0).chain(counts).collect()
}

impl From<Mesh> for MeshFile {
    fn from(mesh: Mesh) -> Self {
        Self { vertex_count: mesh.positions.len(), mesh, ..Self::default() }
    }
}

impl MeshFile {
    /// Whether it is someone to dress, and not something to wear: it is skinned, and has clips or is an avatar.
    #[cfg(feature = "window")]
    pub(crate) fn is_character(&self) -> bool {
        let is_avatar = !self.bones.vrm.is_empty() || !self.rig.humanoid.is_empty();
        !self.mesh.influences.is_empty() && !self.mesh.faces.is_empty() && (is_avatar || !self.rig.clips.is_empty())
    }

    /// The names of the OBJ's groups and objects, of a glTF's or FBX's mesh nodes, or of Gmsh's physical groups.
    pub fn group_names(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let names = self.groups.iter().map(|group| &*group.name).chain(self.subsets.iter().map(|own| &*own.name));
        names.filter(|name| seen.insert(*name)).collect()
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
    pub fn faces_in(&self, names: &[impl AsRef<str>]) -> Result<Vec<bool>, String> {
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
        found.extend(self.subsets_named(names).map(|subset| composed(&subset.name)));
        let is_elsewhere = |name: &str| self.with_every_node.as_ref().is_some_and(|all| all.faces_in(&[name]).is_ok());
        match names.iter().map(AsRef::as_ref).find(|name| !found.contains(&composed(name)) && !is_elsewhere(name)) {
            Some(name) => Err(format!("the mesh has no node or group `{name}`; {}", suggest(name, self.group_names()))),
            None => Ok(chosen),
        }
    }

    /// Only these nodes or groups, with the vertices that they use, in the file's order. A node that has no mesh stands
    /// for the meshes below it, and one outside the glTF's scene can be named too.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Self, String> {
        let is_shown = |name| self.vertices_in(std::slice::from_ref(name)).is_ok_and(|used| used.contains(&true));
        let whole = self.with_every_node.as_deref().filter(|_| !names.iter().all(is_shown)).unwrap_or(self);
        let Some(chosen) = whole.tetrahedra_in(names) else {
            return Ok(whole.keep_with(&whole.faces_in(names)?, whole.vertices_in(names)?, &[]));
        };
        let mut used = vec![false; whole.mesh.positions.len()];
        pick(&whole.tetrahedra, &chosen).into_iter().flatten().for_each(|corner| used[corner as usize] = true);
        let mut part = whole.keep_with(&vec![false; whole.mesh.faces.len()], used, &chosen);
        let solid = TetMesh::new(part.mesh.positions.clone(), part.tetrahedra.clone());
        part.mesh.faces = solid.boundary().map_err(|error| error.to_string())?.faces;
        Ok(part)
    }

    #[cfg(feature = "scene")]
    pub(crate) fn keep(&self, chosen: &[bool]) -> Self {
        self.keep_with(chosen, vec![false; self.mesh.positions.len()], &[])
    }

    /// The chosen faces and tetrahedra. Their vertices are kept with those that are `used`, and the segments between
    /// those.
    pub(crate) fn keep_with(&self, chosen: &[bool], mut used: Vec<bool>, tetrahedra: &[bool]) -> Self {
        let (mesh, faces) = (&self.mesh, pick(&self.mesh.faces, chosen));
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
        let element_number = numbering(tetrahedra);
        let narrow_subset = |subset: &Subset| {
            let kept = |all: &[u32], wanted: &[bool], number: &[usize]| {
                let own = all.iter().map(|&own| own as usize).filter(|&own| wanted.get(own) == Some(&true));
                own.map(|own| number[own] as u32).collect()
            };
            let vertices = kept(&subset.vertices, &used, &vertex_number);
            Subset {
                name: subset.name.clone(),
                vertices,
                tetrahedra: kept(&subset.tetrahedra, tetrahedra, &element_number),
            }
        };
        let narrow_attribute =
            |own: &Attribute| Attribute { name: own.name.clone(), values: pick(&own.values, &used), ..*own };
        let segments = self.segments.iter().filter(|ends| ends.iter().all(|&end| used[end as usize]));
        Self {
            mesh: Mesh {
                positions: pick(&mesh.positions, &used),
                faces: faces.iter().map(|face| face.map(renumber)).collect(),
                uvs: pick(&mesh.uvs, &used),
                normals: pick(&mesh.normals, &used),
                tangents: pick(&mesh.tangents, &used),
                influences: pick(&mesh.influences, &used),
                morphs: pick(&mesh.morphs, &used),
                objects: pick(&mesh.objects, &used),
            },
            vertex_count: vertex_number[self.vertex_count],
            colors: pick(&self.colors, &used),
            rig: self.rig.clone(),
            bones: self.bones.clone(),
            tetrahedra: pick(&self.tetrahedra, tetrahedra).into_iter().map(|corners| corners.map(renumber)).collect(),
            segments: segments.map(|ends| ends.map(renumber)).collect(),
            warnings: self.warnings.clone(),
            originals: pick(&self.originals, &used[self.vertex_count..]).into_iter().map(renumber).collect(),
            groups: narrow(&self.groups),
            meshes: narrow(&self.meshes),
            parents: narrow(&self.parents),
            materials: narrow(&self.materials),
            primitives: narrow(&self.primitives),
            subsets: self.subsets.iter().map(narrow_subset).filter(|own| !own.vertices.is_empty()).collect(),
            attributes: self.attributes.iter().map(narrow_attribute).collect(),
            with_every_node: None,
            flaws: pick(&self.flaws, &used),
            paint_of: pick(&self.paint_of, chosen),
            paints: self.paints.clone(),
            cooked: None,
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
        lift(&mut mesh.morphs, span.clone(), copies);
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
        self.meshes.extend(other.meshes.iter().map(shift));
        self.parents.extend(other.parents.iter().map(shift));
        self.materials.extend(other.materials.iter().map(shift));
        self.primitives.extend(other.primitives.iter().map(shift));
        self.segments.extend(other.segments.iter().map(|ends| ends.map(|end| end + own as u32)));
        self.subsets.extend(other.subsets.iter().map(|subset| Subset {
            vertices: subset.vertices.iter().map(|vertex| vertex + own as u32).collect(),
            ..subset.clone()
        }));
        self.subsets.iter_mut().for_each(|subset| subset.tetrahedra.clear());
        self.paint_of.resize(faces_before, None);
        self.paint_of.extend(other.paint_of.iter().map(|paint| paint.map(|paint| paint + self.paints.len() as u32)));
        self.paint_of.resize(mesh.faces.len(), None);
        self.paints.extend_from_slice(&other.paints);
        self.warnings.extend_from_slice(&other.warnings);
        other.attributes.iter().for_each(|attribute| self.add_attribute(attribute, own));
    }
}
