//! Binds a surface to the tetrahedra that carry it. `shaders/output/embed.wgsl` reads the result.

use glam::{Mat3, Vec3, Vec4};

use crate::cook::block::{Pair, pack_direction, vector_pairs};
use crate::cook::vertices::tangents;
use crate::mesh::{Buckets, Mesh, Nearest, TetMesh};

/// Of the particles' spacing. What stands out farther is a part too thin for tetrahedra, and no bulge between them.
const MOST_BULGE: f32 = 0.3;
/// Of its height. A tetrahedron that a vertex is farther outside of would magnify its every move.
const MOST_OUTSIDE: f32 = 1.0;

#[derive(Default)]
pub(super) struct Embedding {
    /// Five pairs a vertex: its tetrahedron, and its place, normal and tangent in terms of that one's edges.
    pub vertices: Vec<Pair>,
    /// For each vertex, the corner that moves it most; and those that move it at all, with that one for any other.
    pub particle_of: Vec<u32>,
    pub holders: Vec<[u32; 4]>,
    /// The vertices that are outside every tetrahedron.
    outside: Vec<Vec3>,
}

impl Embedding {
    /// A vertex that is outside every tetrahedron goes with the one that it is least outside of, but not with one
    /// across a gap. `surface` has the mesh's triangles.
    pub fn new(solid: &TetMesh, mesh: &Mesh, surface: &Nearest) -> Self {
        let elements: Vec<([u32; 4], Mat3)> =
            solid.sound().map(|(_, corners)| (corners, solid.edges(corners).inverse())).collect();
        let around = Buckets::new(solid.positions.len(), || {
            elements.iter().zip(0u32..).flat_map(|((corners, _), index)| corners.map(|corner| (corner, index)))
        });
        let used = (0..solid.positions.len() as u32).filter(|&point| !around.get(point).is_empty());
        let nearest = Nearest::among(&solid.positions, used);
        let normals = mesh.shading_normals();
        let tangents = tangents(mesh, |vertex| normals[vertex as usize]);

        let mut embedding = Self::default();
        for ((&at, normal), tangent) in mesh.positions.iter().zip(normals).zip(tangents) {
            let weights_in = |element: u32| {
                let (corners, shares) = elements[element as usize];
                let own = shares * (at - solid.positions[corners[0] as usize]);
                (corners, Vec4::new(1.0 - own.element_sum(), own.x, own.y, own.z))
            };
            let better = |best: ([u32; 4], Vec4), element: &u32| {
                let other = weights_in(*element);
                if other.1.min_element() > best.1.min_element() { other } else { best }
            };
            let near = around.get(nearest.point(at));
            let first = near.iter().fold(weights_in(near[0]), better);
            let best = first.0.iter().flat_map(|&corner| around.get(corner)).fold(first, better);
            let is_reached = |(corners, _): &([u32; 4], Vec4)| {
                surface.exit(corners.iter().map(|&own| solid.positions[own as usize]).sum::<Vec3>() / 4.0, at).is_none()
            };
            let on_own_side = || {
                let reach = solid.edges(best.0).abs() * Vec3::ONE;
                let points = nearest.overlapping(at - reach, at + reach);
                let others = points.iter().flat_map(|point| around.get(point[0])).map(|&element| weights_in(element));
                let mut others: Vec<_> = others.filter(|own| own.1.min_element() > -MOST_OUTSIDE).collect();
                others.sort_by(|a, b| b.1.min_element().total_cmp(&a.1.min_element()));
                others.dedup();
                others.into_iter().find(is_reached)
            };
            let (corners, weights) = Some(best).filter(is_reached).or_else(on_own_side).unwrap_or(best);

            let edges = solid.edges(corners);
            let directions = [edges.transpose() * normal, edges.inverse() * tangent.truncate()];
            embedding.vertices.extend(bytemuck::cast::<_, [Pair; 2]>(corners));
            embedding.vertices.extend(vector_pairs(Vec3::new(weights.y, weights.z, weights.w), tangent.w.to_bits()));
            embedding.vertices.push(directions.map(pack_direction));
            let heaviest = corners[weights.max_position()];
            embedding.particle_of.push(heaviest);
            embedding.holders.push([0, 1, 2, 3].map(|k| if weights[k].abs() > 1e-3 { corners[k] } else { heaviest }));
            embedding.outside.extend((weights.min_element() < 0.0).then_some(at));
        }
        embedding
    }

    /// How far the surface stands out from the tetrahedra's `boundary`, m.
    pub fn bulge(&self, boundary: &Mesh, spacing: f32) -> f32 {
        let nearest = Nearest::new(&boundary.positions, boundary.triangles());
        let height = |&at: &Vec3| at.distance(nearest.sample(at, Vec3::ZERO).point(&boundary.positions));
        self.outside.iter().map(height).fold(0.0, f32::max).min(MOST_BULGE * spacing)
    }
}
