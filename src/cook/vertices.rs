//! Tables that turn particles into the caller's vertices. `shaders/output/vertex.wgsl` and `proxy_skin.wgsl` read them.

use glam::{Vec2, Vec3, Vec4};

use super::block::{Pair, pack_direction, pack_snorm, vector_pairs};
use crate::mesh::{Face, Mesh, Sample, Surface};

const LEFT_HANDED: u32 = 1 << 31;
/// Marks the one vertex that stores its particle's normal.
const FIRST_OF_PARTICLE: u32 = 1 << 30;

/// For each vertex, the next and the previous corner in the face where those span the most area.
pub(super) fn widest_wedges(mesh: &Mesh) -> Vec<[u32; 2]> {
    let mut widest: Vec<(f32, [u32; 2])> = (0..mesh.positions.len() as u32).map(|vertex| (0.0, [vertex; 2])).collect();
    let edge_between = |from: u32, to: u32| mesh.positions[to as usize] - mesh.positions[from as usize];
    for [vertex, a, b] in mesh.faces.iter().flat_map(Face::wedges) {
        let area = edge_between(vertex, a).cross(edge_between(vertex, b)).length_squared();
        if area > widest[vertex as usize].0 {
            widest[vertex as usize] = (area, [a, b]);
        }
    }
    widest.into_iter().map(|own| own.1).collect()
}

/// Two pairs a vertex: its particle, two neighbours, and how much of the edge to each makes its tangent.
pub(crate) fn direct_vertices(mesh: &Mesh, surface: &Surface, normals: &[Vec3]) -> Vec<Pair> {
    let widest = widest_wedges(mesh);
    let edge_between = |from: u32, to: u32| mesh.positions[to as usize] - mesh.positions[from as usize];
    let particle_of = |vertex: u32| surface.particle_of[vertex as usize];
    let tangents = tangents(mesh, |vertex| normals[particle_of(vertex) as usize]);
    let record = |vertex: u32| {
        let (particle, [a, b], tangent) = (particle_of(vertex), widest[vertex as usize], tangents[vertex as usize]);
        // Solved in the plane of the normal, onto which the shader projects the result.
        let across = normals[particle as usize].cross(tangent.truncate());
        let (to_a, to_b) = (edge_between(vertex, a), edge_between(vertex, b));
        let shares = Vec2::new(to_b.dot(across), -to_a.dot(across));
        let sense = (to_a * shares.x + to_b * shares.y).dot(tangent.truncate()).signum();
        let hand = if tangent.w < 0.0 { LEFT_HANDED } else { 0 };
        let first = if surface.vertex_of[particle as usize] == vertex { FIRST_OF_PARTICLE } else { 0 };
        [[particle | hand | first, pack_snorm(shares.normalize_or(Vec2::X) * sense)], [particle_of(a), particle_of(b)]]
    };
    (0..mesh.positions.len() as u32).flat_map(record).collect()
}

/// Five pairs a vertex: three particles and their weights, an offset, and the normal and tangent at rest.
///
/// The offset makes the blend a Phong deformation (James 2020): halfway between the flat triangle and its corners'
/// own frames, which is exact at rest and follows a curve to second order. Offsets are measured from particle 0.
pub(crate) fn proxy_vertices(mesh: &Mesh, proxy: &Surface, places: &[Sample]) -> Vec<Pair> {
    let normals = mesh.shading_normals();
    let tangents = tangents(mesh, |vertex| normals[vertex as usize]);
    let origin = proxy.position(0);
    let record = |vertex: usize| {
        let Sample { vertices: [a, b, c], weights } = places[vertex];
        let [second, third] = [weights.y, weights.z].map(|weight| (weight * 32767.0).round() / 32767.0);
        let from = |particle: u32| proxy.position(particle) - origin;
        let foot = from(a) * (1.0 - second - third) + from(b) * second + from(c) * third;
        let [offset, rest] =
            vector_pairs(mesh.positions[vertex] - origin - foot / 2.0, pack_direction(normals[vertex]));
        let tangent = [pack_direction(tangents[vertex].truncate()), tangents[vertex].w.to_bits()];
        [[a, b], [c, pack_snorm(Vec2::new(second, third))], offset, rest, tangent]
    };
    (0..mesh.positions.len()).flat_map(record).collect()
}

/// The authored tangents, or the direction of rising u; unit, and square to the normal.
pub(super) fn tangents(mesh: &Mesh, normal_of: impl Fn(u32) -> Vec3) -> Vec<Vec4> {
    let mut sums = vec![(Vec3::ZERO, Vec3::ZERO); mesh.positions.len()];
    if mesh.tangents.is_empty() && !mesh.uvs.is_empty() {
        for corners in mesh.faces.iter().flat_map(Face::wedges) {
            let [at, a, b] = corners.map(|corner| corner as usize);
            let (to_a, to_b) = (mesh.positions[a] - mesh.positions[at], mesh.positions[b] - mesh.positions[at]);
            let (uv_a, uv_b) = (mesh.uvs[a] - mesh.uvs[at], mesh.uvs[b] - mesh.uvs[at]);
            let sense = uv_a.perp_dot(uv_b).signum();
            sums[at].0 += (to_a * uv_b.y - to_b * uv_a.y) * sense;
            // As in glTF, the bitangent points up the image, towards falling v.
            sums[at].1 -= (to_b * uv_a.x - to_a * uv_b.x) * sense;
        }
    }
    let finish = |((along, up), vertex): ((Vec3, Vec3), u32)| {
        let normal = normal_of(vertex);
        let wanted = mesh.tangents.get(vertex as usize).copied().unwrap_or(along.extend(normal.cross(along).dot(up)));
        let square = wanted.truncate().reject_from_normalized(normal).try_normalize();
        square.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(if wanted.w < 0.0 { -1.0 } else { 1.0 })
    };
    sums.into_iter().zip(0..).map(finish).collect()
}
