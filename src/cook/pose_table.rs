//! Tables that give the vertices from the pose alone, with no particles. `shaders/detail/pose.wgsl` and
//! `pose_positions.wgsl` read them.

use glam::{Vec2, Vec3, Vec4};

use super::block::{Block, morph_pairs, pack_direction, pack_snorm, vector_pairs};
use super::geometry::Geometry;
use super::vertices::{tangents, widest_wedges};
use crate::mesh::Sample;

/// Its lowest bit gives way to the handedness.
fn pack_tangent(tangent: Vec4) -> u32 {
    pack_direction(tangent.truncate()) & !1 | u32::from(tangent.w < 0.0)
}

/// Those that the solver gives the mesh at rest.
fn rest_normals(geometry: &Geometry) -> Vec<Vec3> {
    if geometry.has_proxy || !geometry.body.is_sheet() {
        return geometry.mesh.shading_normals();
    }
    let normals = geometry.surface.normals();
    geometry.particle_of.iter().map(|&particle| normals[particle as usize]).collect()
}

/// A first pair with the pairs a vertex, and where the lists of morph targets are or 0. Each vertex then has its
/// position, its normal, its tangent, and a word for each joint, whose low half is the weight.
pub(super) fn skinned_vertices(geometry: &Geometry) -> Block {
    let (mesh, normals, mut block) = (&geometry.mesh, rest_normals(geometry), Block::new());
    let most = mesh.influences.iter().map(|own| own.iter().count()).max().unwrap_or(0);
    let (tangents, size) = (tangents(mesh, |vertex| normals[vertex as usize]), 3 + most / 2);
    block.extend([[size as u32, 0]]);
    for (vertex, &position) in mesh.positions.iter().enumerate() {
        let influences = mesh.influences.get(vertex).into_iter().flat_map(|own| own.iter());
        let weights = influences.map(|(joint, weight)| u32::from(joint) << 16 | (weight * 65535.0).round() as u32);
        let mut words: Vec<u32> = [pack_tangent(tangents[vertex])].into_iter().chain(weights).collect();
        words.resize(2 * (size - 2), 0);
        block.extend(vector_pairs(position, pack_direction(normals[vertex])));
        block.extend_words(&words);
    }
    if geometry.morph_count > 0 {
        block.pairs[0][1] = block.extend_lists(mesh.morphs.len(), |vertex| morph_pairs(&mesh.morphs[vertex as usize]));
    }
    block
}

/// Four pairs a vertex: its place on three of the caller's, two neighbours, and its normal and tangent at rest.
pub(super) fn preskinned_vertices(geometry: &Geometry) -> Block {
    let (mesh, normals, mut block) = (&geometry.mesh, rest_normals(geometry), Block::new());
    let (tangents, wedges) = (tangents(mesh, |vertex| normals[vertex as usize]), widest_wedges(mesh));
    block.extend((0..mesh.positions.len()).flat_map(|vertex| {
        let Sample { vertices: [a, b, c], weights } = match vertex < geometry.input_count {
            true => Sample::at_vertex(vertex as u32),
            false => geometry.samples[geometry.particle_of[vertex] as usize],
        };
        let directions = [pack_direction(normals[vertex]), pack_tangent(tangents[vertex])];
        [[a, b], [c, pack_snorm(Vec2::new(weights.y, weights.z))], wedges[vertex], directions]
    }));
    block
}
