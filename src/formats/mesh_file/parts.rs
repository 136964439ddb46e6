//! The named parts of a file that are not faces, and the values that it has for each vertex.

use std::collections::BTreeSet;

use glam::Vec3;

use super::{Group, MeshFile};
use crate::formats::names::composed;

/// A mesh goes by the names of this many nodes above it.
const MOST_PARENTS: usize = 128;

/// A physical group of Gmsh's, or the lines and points of an OBJ's group.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subset {
    pub name: String,
    pub vertices: Vec<u32>,
    pub tetrahedra: Vec<u32>,
}

/// A point attribute.
#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: String,
    /// Otherwise it is one number, in `x`.
    pub is_vector: bool,
    /// For the file's own vertices. Those past the end have 0.
    pub values: Vec<Vec3>,
}

impl MeshFile {
    /// Names the faces of a node's mesh after it, after the named node that it is a part of, and after those above that.
    pub(crate) fn name_faces(&mut self, node: usize, faces: std::ops::Range<usize>) {
        let nodes = &self.rig.nodes;
        let group = |node: usize| Group { name: nodes[node].name.clone(), faces: faces.clone() };
        let above = std::iter::successors(Some(node), |&node| nodes[node].parent).take(MOST_PARENTS);
        let mut named = above.filter(|&node| nodes[node].is_named);
        let owner = named.next();
        self.meshes.push(group(owner.unwrap_or(node)));
        self.groups.extend(owner.filter(|&owner| owner != node).into_iter().chain([node]).map(group));
        self.parents.extend(named.map(group));
    }

    /// With its mesh as that is drawn: subdivided, which keeps the order of faces, or with tubes round its lines.
    #[cfg(feature = "scene")]
    pub(crate) fn drawn_as(&self, mesh: &crate::mesh::Mesh) -> Self {
        if mesh.positions.len() == self.mesh.positions.len() {
            return self.clone();
        }
        let parts = mesh.faces.len() / self.mesh.faces.len().max(1);
        let widened = |groups: &[Group]| {
            groups
                .iter()
                .map(|own| Group { name: own.name.clone(), faces: parts * own.faces.start..parts * own.faces.end })
                .collect()
        };
        Self {
            groups: widened(&self.groups),
            meshes: widened(&self.meshes),
            primitives: widened(&self.primitives),
            paint_of: self.paint_of.iter().flat_map(|&paint| std::iter::repeat_n(paint, parts)).collect(),
            paints: self.paints.clone(),
            ..mesh.clone().into()
        }
    }

    /// The names of the materials that its faces have.
    pub fn material_names(&self) -> Vec<&str> {
        let used = self.materials.iter().filter(|material| !material.faces.is_empty());
        used.map(|material| &*material.name).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The names of its point attributes, which maps and fibres can read.
    pub fn attribute_names(&self) -> Vec<&str> {
        self.attributes.iter().map(|attribute| &*attribute.name).collect()
    }

    pub(super) fn subsets_named<'a>(&'a self, names: &[impl AsRef<str>]) -> impl Iterator<Item = &'a Subset> {
        let wanted: Vec<String> = names.iter().map(|name| composed(name.as_ref())).collect();
        self.subsets.iter().filter(move |subset| wanted.contains(&composed(&subset.name)))
    }

    /// For each vertex of the mesh, whether it is in one of the groups.
    pub(crate) fn vertices_in(&self, names: &[impl AsRef<str>]) -> Result<Vec<bool>, String> {
        let mut used = vec![false; self.mesh.positions.len()];
        let faces = self.mesh.faces.iter().zip(self.faces_in(names)?).filter(|(_, is_in)| *is_in);
        let own = self.subsets_named(names).flat_map(|subset| &subset.vertices);
        faces.flat_map(|(face, _)| face.corners()).chain(own).for_each(|&vertex| used[vertex as usize] = true);
        Ok(used)
    }

    /// The same for each tetrahedron; `None` if the groups have none.
    pub(crate) fn tetrahedra_in(&self, names: &[impl AsRef<str>]) -> Option<Vec<bool>> {
        let mut chosen = vec![false; self.tetrahedra.len()];
        self.subsets_named(names).flat_map(|own| &own.tetrahedra).for_each(|&element| chosen[element as usize] = true);
        chosen.contains(&true).then_some(chosen)
    }

    /// For each vertex of the mesh. glTF writes such a name in capitals, after an underscore.
    #[cfg(feature = "scene")]
    pub(crate) fn attribute(&self, name: &str, is_vector: bool) -> Result<Vec<Vec3>, String> {
        let plain = |name: &str| composed(name.trim_start_matches('_')).to_lowercase();
        let known = || self.attributes.iter().filter(|own| own.is_vector == is_vector);
        let found = known().find(|own| plain(&own.name) == plain(name)).ok_or_else(|| {
            let advice = crate::formats::suggest(name, known().map(|own| &*own.name));
            let kind = if is_vector { "three numbers" } else { "one number" };
            format!("the mesh has no point attribute `{name}` of {kind}; {advice}")
        })?;
        let value = |vertex| found.values.get(self.original(vertex) as usize).copied().unwrap_or_default();
        let values: Vec<Vec3> = (0..self.mesh.positions.len() as u32).map(value).collect();
        match values.iter().position(|value| !value.is_finite()) {
            Some(vertex) => Err(format!("`{name}` is not finite at vertex {vertex}; mend it in the mesh")),
            None => Ok(values),
        }
    }

    /// Gives the vertices from `first` on their values of an attribute.
    pub(crate) fn add_attribute(&mut self, more: &Attribute, first: usize) {
        let same = self.attributes.iter().position(|own| (&own.name, own.is_vector) == (&more.name, more.is_vector));
        let place = same.unwrap_or_else(|| {
            self.attributes.push(Attribute { name: more.name.clone(), values: Vec::new(), ..*more });
            self.attributes.len() - 1
        });
        let values = &mut self.attributes[place].values;
        values.resize(first, Vec3::ZERO);
        values.extend(&more.values);
    }
}
