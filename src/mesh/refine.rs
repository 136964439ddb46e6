//! Subdivides a mesh that is too coarse to fold. Its own vertices keep their numbers.

use std::collections::HashMap;

use super::skin::Influences;
use super::{Face, Mesh, Morphs};

/// Splits every face in four for as long as that brings the particle count nearer to `target`.
pub(crate) fn refine(mesh: &Mesh, mut particle_count: usize, target: usize) -> Mesh {
    let mut mesh = mesh.clone();
    while particle_count * 2 <= target && mesh.faces.len() <= Mesh::MAX_VERTICES / 4 {
        let before = mesh.positions.len();
        subdivide(&mut mesh);
        particle_count = (particle_count * mesh.positions.len()).div_ceil(before);
    }
    mesh
}

fn subdivide(mesh: &mut Mesh) {
    let mut middles = HashMap::new();
    for face in std::mem::take(&mut mesh.faces) {
        let mut middle =
            |a: u32, b: u32| *middles.entry((a.min(b), a.max(b))).or_insert_with(|| add_mean(mesh, &[a, b]));
        match face {
            Face::Triangle([a, b, c]) => {
                let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
                mesh.faces.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]].map(Face::Triangle));
            }
            Face::Quad([a, b, c, d]) => {
                let (ab, bc, cd, da) = (middle(a, b), middle(b, c), middle(c, d), middle(d, a));
                let m = add_mean(mesh, &[a, b, c, d]);
                mesh.faces.extend([[a, ab, m, da], [ab, b, bc, m], [m, bc, c, cd], [da, m, cd, d]].map(Face::Quad));
            }
        }
    }
}

fn add_mean(mesh: &mut Mesh, parents: &[u32]) -> u32 {
    fn push_mean<T: Copy + std::iter::Sum + std::ops::Div<f32, Output = T>>(values: &mut Vec<T>, parents: &[u32]) {
        if !values.is_empty() {
            values.push(parents.iter().map(|&parent| values[parent as usize]).sum::<T>() / parents.len() as f32);
        }
    }
    push_mean(&mut mesh.positions, parents);
    push_mean(&mut mesh.uvs, parents);
    push_mean(&mut mesh.normals, parents);
    push_mean(&mut mesh.tangents, parents);
    if !mesh.influences.is_empty() {
        mesh.influences.push(Influences::blend(&mesh.influences, parents.iter().map(|&parent| (parent as usize, 1.0))));
    }
    if !mesh.morphs.is_empty() {
        let share = (parents.len() as f32).recip();
        mesh.morphs.push(Morphs::blend(&mesh.morphs, parents.iter().map(|&parent| (parent as usize, share))));
    }
    if !mesh.objects.is_empty() {
        // A vertex that two objects share is the earlier one's, so the later one's faces name it too.
        let object = parents.iter().map(|&parent| mesh.object_of(parent)).max().unwrap_or(0);
        mesh.objects.resize(mesh.positions.len() - 1, 0);
        mesh.objects.push(object);
    }
    mesh.positions.len() as u32 - 1
}
