//! An object's meshes in a GLB, with a primitive for each material.

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::document::{ATTRIBUTES, Document, INDICES, UNSIGNED_SHORT, position_bounds};
use crate::formats::cache::meshes::{Piece, names_by_face, split};
use crate::formats::cache::{CacheObject, Contents};
use crate::mesh::{Influences, Vertex};

pub(in crate::formats::cache) struct Primitive {
    pub(super) piece: Piece,
    material: Option<usize>,
    /// Each as JSON.
    pub(super) targets: Vec<String>,
}

/// With its name.
pub(in crate::formats::cache) type OwnMesh<'a> = (&'a str, Vec<Primitive>);

/// A glTF's own primitives stay apart, which keeps its vertices in their order.
pub(in crate::formats::cache) fn meshes_of<'a>(contents: &Contents<'a>, object: usize) -> Vec<OwnMesh<'a>> {
    let (own, materials) = (&contents.objects[object], &contents.materials.of_faces[object]);
    let (names, primitives) = (own.mesh_names(), names_by_face(own.file, &own.file.primitives));
    let key_of = |face: usize| (Some(names[face]), materials[face], primitives[face]);
    let mut meshes: Vec<OwnMesh> = Vec::new();
    for ((name, material, _), piece) in split(own.file, key_of, (own.file.mesh.positions.len(), |corner| corner)) {
        let (name, primitive) = (name.unwrap_or(own.name), Primitive { piece, material, targets: Vec::new() });
        match meshes.iter_mut().find(|mesh| mesh.0 == name) {
            Some(mesh) => mesh.1.push(primitive),
            None => meshes.push((name, vec![primitive])),
        }
    }
    meshes
}

impl Document {
    fn add_weights(&mut self, influences: &[Influences], attributes: &mut Value) {
        let most = influences.iter().map(|own| own.iter().count()).max().unwrap_or(0);
        for set in 0..most.div_ceil(4) {
            let four = |own: &Influences| {
                let mut rest = own.iter().skip(4 * set);
                let four: [(u16, f32); 4] = std::array::from_fn(|_| rest.next().unwrap_or_default());
                (four.map(|own| own.0), four.map(|own| own.1))
            };
            let (joints, weights): (Vec<_>, Vec<_>) = influences.iter().map(four).unzip();
            let as_shorts = json!({ "componentType": UNSIGNED_SHORT, "type": "VEC4" });
            attributes[format!("JOINTS_{set}")] = self.array(&joints, Some(ATTRIBUTES), as_shorts).into();
            attributes[format!("WEIGHTS_{set}")] = self.array(&weights, Some(ATTRIBUTES), Value::Null).into();
        }
    }

    fn primitive(&mut self, object: &CacheObject, own: &Primitive, rest: &[Vertex], lookup: &[Vec2]) -> String {
        let (file, piece, vertices) = (object.file, &own.piece, || own.piece.vertices.iter().map(|&own| own as usize));
        let (positions, normals): (Vec<Vec3>, Vec<Vec3>) =
            vertices().map(|own| (rest[own].position, rest[own].normal)).unzip();
        let mut attributes = json!({
            "POSITION": self.array(&positions, Some(ATTRIBUTES), position_bounds(positions.iter().copied())),
            "NORMAL": self.array(&normals, Some(ATTRIBUTES), Value::Null),
        });
        let is_textured = file.paints.iter().any(|paint| paint.picture.is_some()) && object.color.is_none();
        let sets = if lookup.is_empty() { usize::from(is_textured || !file.mesh.uvs.is_empty()) } else { 2 };
        for (set, all) in [&file.mesh.uvs[..], lookup].into_iter().enumerate().take(sets) {
            let uvs: Vec<Vec2> = vertices().map(|own| all.get(own).copied().unwrap_or_default()).collect();
            attributes[format!("TEXCOORD_{set}")] = self.array(&uvs, Some(ATTRIBUTES), Value::Null).into();
        }
        if object.rig.is_some() {
            self.add_weights(&Vec::from_iter(vertices().map(|own| file.mesh.influences[own])), &mut attributes);
        }
        let faces = piece.faces.iter().map(|&face| file.mesh.faces[face].starting_at_reflex(&file.mesh.positions));
        let (mode, corners): (u32, Vec<u32>) = match file.segments.iter().all(|[a, b]| a == b) {
            _ if !piece.faces.is_empty() => {
                (4, faces.flat_map(|face| face.triangles()).flatten().map(|own| piece.place_of(own)).collect())
            }
            true => (0, piece.vertices.clone()),
            false => (1, file.segments.as_flattened().into()),
        };
        let (indices, material) =
            (self.array(&corners, Some(INDICES), Value::Null), own.material.unwrap_or_else(|| self.plain_material()));
        let targets =
            if own.targets.is_empty() { String::new() } else { format!(r#","targets":[{}]"#, own.targets.join(",")) };
        format!(r#"{{"attributes":{attributes},"indices":{indices},"material":{material},"mode":{mode}{targets}}}"#)
    }

    /// `rest` are the object's vertices, and `lookup` a second set of UVs or none. Returns the node of each mesh.
    pub(in crate::formats::cache) fn add_object(
        &mut self,
        object: &CacheObject,
        meshes: &[OwnMesh],
        (rest, lookup): (&[Vertex], &[Vec2]),
    ) -> Vec<usize> {
        let add = |(name, primitives): &OwnMesh| {
            let primitives: Vec<String> =
                primitives.iter().map(|own| self.primitive(object, own, rest, lookup)).collect();
            self.meshes.push(format!(r#"{{"name":{},"primitives":[{}]}}"#, json!(name), primitives.join(",")));
            self.add_node(
                json!({ "name": if meshes.len() == 1 { object.name } else { name }, "mesh": self.meshes.len() - 1 }),
            )
        };
        let nodes: Vec<usize> = meshes.iter().map(add).collect();
        // A skinned mesh takes no transform from a parent.
        if nodes.len() == 1 || object.rig.is_some() {
            self.roots.extend(&nodes);
        } else {
            let parent = self.add_node(json!({ "name": object.name, "children": nodes }));
            self.roots.push(parent);
        }
        nodes
    }
}
