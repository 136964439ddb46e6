//! Parts an object into the meshes that it was made of, and those by their materials.

use std::collections::HashMap;
use std::hash::Hash;

use super::CacheObject;
use crate::formats::MeshFile;
use crate::formats::mesh_file::Group;

/// Some of an object's faces, and the vertices that go with them. Both are in the file's order.
pub(super) struct Piece {
    pub faces: Vec<usize>,
    pub vertices: Vec<u32>,
}

impl Piece {
    pub fn place_of(&self, vertex: u32) -> u32 {
        self.vertices.partition_point(|&own| own < vertex) as u32
    }
}

/// For each face, the last of the groups that has it.
pub(super) fn names_by_face<'a>(file: &MeshFile, groups: &'a [Group]) -> Vec<Option<&'a str>> {
    let mut names = vec![None; file.mesh.faces.len()];
    groups.iter().for_each(|own| names.get_mut(own.faces.clone()).unwrap_or_default().fill(Some(&*own.name)));
    names
}

/// A piece for each key of a face, as they first come; or one with no key, if there are no faces. A vertex that no face
/// has goes with the one before it. `vertex_of` gives a corner's vertex among so many.
pub(super) fn split<K: Copy + Default + Eq + Hash>(
    file: &MeshFile,
    key_of: impl Fn(usize) -> K,
    (vertex_count, vertex_of): (usize, impl Fn(u32) -> u32),
) -> Vec<(K, Piece)> {
    let (mut pieces, mut places, mut owners) = (Vec::new(), HashMap::new(), vec![None; vertex_count]);
    let empty = |key| (key, Piece { faces: Vec::new(), vertices: Vec::new() });
    for (number, face) in file.mesh.faces.iter().enumerate() {
        let place = *places.entry(key_of(number)).or_insert_with_key(|&key| {
            pieces.push(empty(key));
            pieces.len() - 1
        });
        pieces[place].1.faces.push(number);
        for vertex in face.corners().iter().map(|&corner| vertex_of(corner)) {
            owners[vertex as usize] = Some(place);
            pieces[place].1.vertices.push(vertex);
        }
    }
    pieces.extend(pieces.is_empty().then(|| empty(K::default())));
    let mut last = 0;
    for (owner, vertex) in owners.into_iter().zip(0..) {
        last = owner.unwrap_or(last);
        pieces[last].1.vertices.extend(owner.is_none().then_some(vertex));
    }
    for (_, piece) in &mut pieces {
        piece.vertices.sort_unstable();
        piece.vertices.dedup();
    }
    pieces
}

impl<'a> CacheObject<'a> {
    /// For each face, the name of its mesh.
    pub(super) fn mesh_names(&self) -> Vec<&'a str> {
        names_by_face(self.file, &self.file.meshes).into_iter().map(|name| name.unwrap_or(self.name)).collect()
    }
}
