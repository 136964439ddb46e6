//! Meshes of polygons whose corners have UVs and normals of their own, as OBJ, PLY and FBX store them.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::MeshFile;
use crate::mesh::Face;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Corner {
    pub vertex: u32,
    pub uv: Vec2,
    /// Zero where the file has none.
    pub normal: Vec3,
}

impl MeshFile {
    /// Adds the polygon of the corners from `first` on. Its faces number those until they are joined.
    pub(crate) fn add_polygon(&mut self, corners: &[Corner], first: usize) {
        let (mesh, start) = (&mut self.mesh, first as u32);
        match corners.len() - first {
            0..=2 => {}
            3 => mesh.faces.push(Face::Triangle([0, 1, 2].map(|k| start + k))),
            4 => mesh.faces.push(Face::Quad([0, 1, 2, 3].map(|k| start + k))),
            _ => {
                let outline: Vec<Vec3> =
                    corners[first..].iter().map(|own| mesh.positions[own.vertex as usize]).collect();
                mesh.faces
                    .extend(split_polygon(&outline).into_iter().map(|own| Face::Triangle(own.map(|k| start + k))));
            }
        }
    }

    /// Turns the faces' numbers of corners into those of vertices. Each vertex gets the first UV that it is used with, and
    /// a copy for every other.
    pub(crate) fn join_corners(&mut self, corner_at: impl Fn(usize) -> Corner, has_uvs: bool) {
        let Self { mesh, colors, originals, vertex_count, .. } = self;
        *vertex_count = mesh.positions.len();
        let (mut uvs, mut normals) = (vec![None; *vertex_count], vec![Vec3::ZERO; *vertex_count]);
        let mut copies = HashMap::new();
        let mut vertex_for = |corner: u32| {
            let Corner { vertex, uv, normal } = corner_at(corner as usize);
            normals[vertex as usize] += normal;
            let own = uvs[vertex as usize].get_or_insert(uv);
            if *own == uv || own.is_nan() && uv.is_nan() {
                return vertex;
            }
            *copies.entry((vertex, uv.to_array().map(f32::to_bits))).or_insert_with(|| {
                originals.push(vertex);
                uvs.push(Some(uv));
                uvs.len() as u32 - 1
            })
        };
        mesh.faces.iter_mut().for_each(|face| *face = face.map(&mut vertex_for));
        for original in originals.iter().map(|&original| original as usize) {
            mesh.positions.push(mesh.positions[original]);
            normals.push(normals[original]);
            mesh.influences.extend(mesh.influences.get(original).copied());
            mesh.morphs.extend(mesh.morphs.get(original).cloned());
            mesh.objects.extend(mesh.objects.get(original).copied());
            colors.extend(colors.get(original).copied());
        }
        if has_uvs {
            mesh.uvs = uvs.into_iter().map(Option::unwrap_or_default).collect();
        }
        let direction = |sum: Vec3| if sum.is_nan() { Some(sum) } else { sum.try_normalize() };
        mesh.normals = normals.into_iter().map(direction).collect::<Option<_>>().unwrap_or_default();
    }
}

/// Places among the corners, two triangles fewer than there are of those. A convex polygon gives a fan from its first
/// corner.
pub(crate) fn split_polygon(corners: &[Vec3]) -> Vec<[u32; 3]> {
    let fan = (1..corners.len() as u32 - 1).map(|k| [0, k, k + 1]);
    let area = |[a, b, c]: [u32; 3]| {
        (corners[b as usize] - corners[a as usize]).cross(corners[c as usize] - corners[a as usize])
    };
    let whole: Vec3 = fan.clone().map(area).sum();
    let is_inside = |triangle| area(triangle).dot(whole) >= -1e-6 * whole.length_squared();
    let Some(normal) = whole.try_normalize().filter(|_| !fan.clone().all(is_inside)) else { return fan.collect() };

    let (across, up) = normal.any_orthonormal_pair();
    let flat = corners.iter().map(|&at| [across, up].map(|axis| f64::from(axis.dot(at - corners[0]))));
    let mut places: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut places);
    let facing = |&[a, b, c]: &[u32; 3]| if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
    // A corner that is repeated, or on a straight side, may be in no triangle.
    places.as_chunks().0.iter().map(facing).chain(std::iter::repeat([0; 3])).take(corners.len() - 2).collect()
}
