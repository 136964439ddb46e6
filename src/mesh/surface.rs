//! A mesh with its seams welded, and its adjacency.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};

use super::buckets::Buckets;
use super::winding::against_their_piece;
use super::{Face, Influences, Mesh, bounds};

/// Vertices closer than this share of the mesh's diagonal are one particle.
const WELD_SHARE: f32 = 2e-6;

/// What a mesh holds once its seams are welded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshReport {
    /// Distinct positions.
    pub particles: usize,
    /// Parts that share no particle, loose vertices aside.
    pub pieces: usize,
    /// Edges with one face.
    pub boundary_edges: usize,
    /// Edges with more than two faces.
    pub non_manifold_edges: usize,
    /// Faces with no area.
    pub degenerate_faces: usize,
    /// Faces on the same particles as an earlier one.
    pub duplicate_faces: usize,
    /// Faces that were wound against most of their piece, and are turned.
    pub flipped_faces: usize,
    /// Particles in no face.
    pub loose_vertices: usize,
    /// Vertices that were given more than [`Influences::MAX`] skin weights.
    pub overweighted_vertices: usize,
}

impl MeshReport {
    /// A sentence for each kind of fault, saying how it is simulated.
    pub fn warnings(&self) -> Vec<String> {
        let faults = [
            (self.degenerate_faces, "degenerate face(s) have no area, and add no mass"),
            (self.duplicate_faces, "duplicate face(s) are simulated once"),
            (self.loose_vertices, "loose vertex(es) belong to no face, and move on their own"),
            (self.non_manifold_edges, "non-manifold edge(s) join more than two faces, and bend freely"),
            (self.overweighted_vertices, &Influences::cut_warning()),
        ];
        let warnings = faults.iter().filter(|(count, _)| *count > 0).map(|(count, fault)| format!("{count} {fault}"));
        warnings.chain((self.flipped_faces > 0).then(|| self.winding_warning())).collect()
    }

    pub(crate) fn winding_warning(&self) -> String {
        format!("{} face(s) are wound against their neighbours, and are turned to agree", self.flipped_faces)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Edge {
    /// The lower particle first.
    pub ends: [u32; 2],
    /// The first two faces; both the same on a boundary.
    pub faces: [u32; 2],
    pub face_count: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub positions: Vec<Vec3>,
    /// No two alike, none concave, no corner twice in one, and those of a piece wound one way.
    pub faces: Vec<Face>,
    /// The mesh's faces that were turned for that.
    pub flipped: Vec<u32>,
    /// Sorted by their ends.
    pub edges: Vec<Edge>,
    /// For each particle, the next and previous corner in each of its faces.
    pub rings: Buckets<[u32; 2]>,
    /// For each vertex of the mesh.
    pub particle_of: Vec<u32>,
    /// For each particle, its first vertex.
    pub vertex_of: Vec<u32>,
    /// For each particle, the lowest particle that it is joined to.
    pub piece_of: Vec<u32>,
    pub report: MeshReport,
}

impl Surface {
    /// Within each object. The mesh must have passed its checks.
    pub fn weld(mesh: &Mesh) -> Self {
        Self::weld_within(mesh, |vertex| mesh.object_of(vertex))
    }

    /// For a body, whose skin is closed however its file divides it.
    pub fn weld_across_objects(mesh: &Mesh) -> Self {
        Self::weld_within(mesh, |_| 0)
    }

    fn weld_within(mesh: &Mesh, object_of: impl Fn(u32) -> u32) -> Self {
        let (particle_of, vertex_of) = weld_positions(&mesh.positions, object_of);
        let positions: Vec<Vec3> = vertex_of.iter().map(|&vertex| mesh.positions[vertex as usize]).collect();
        let mut surface = Self::new(positions, &mesh.faces, particle_of, vertex_of);
        surface.report.overweighted_vertices = mesh.influences.iter().filter(|each| each.is_cut()).count();
        surface
    }

    /// Of points and the segments between them, with those that coincide welded. A segment is a triangle with its second
    /// corner twice, and a single point one with its corner thrice, so that they meet things as a sheet does.
    pub fn of_segments(points: &[Vec3], segments: &[[u32; 2]]) -> Self {
        let mut surface = Self::weld(&Mesh::new(points.to_vec(), Vec::new()));
        let welded = segments.iter().map(|ends| ends.map(|end| surface.particle_of[end as usize]));
        let joins: BTreeSet<[u32; 2]> = welded.filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)]).collect();
        let (count, joined) = (surface.positions.len(), joins.iter().flatten().copied().collect::<BTreeSet<u32>>());
        let single = (0..count as u32).filter(|particle| !joined.contains(particle)).map(|particle| [particle; 2]);
        surface.faces = joins.iter().copied().chain(single).map(|[a, b]| Face::Triangle([a, b, b])).collect();
        surface.rings = rings(count, &surface.faces);
        surface.edges =
            joins.iter().zip(0..).map(|(&ends, face)| Edge { ends, faces: [face; 2], face_count: 2 }).collect();
        surface.piece_of = components(count, joins.into_iter());
        let pieces = surface.piece_of.iter().zip(0..).filter(|(piece, particle)| *piece == particle).count();
        Self { report: MeshReport { particles: count, pieces, ..MeshReport::default() }, ..surface }
    }

    /// Every point is a particle of its own.
    pub fn unwelded(positions: Vec<Vec3>, faces: &[Face]) -> Self {
        let own: Vec<u32> = (0..positions.len() as u32).collect();
        Self::new(positions, faces, own.clone(), own)
    }

    fn new(positions: Vec<Vec3>, given: &[Face], particle_of: Vec<u32>, vertex_of: Vec<u32>) -> Self {
        let count = positions.len();
        let welded =
            |(face, number): (&Face, u32)| Some((without_repeats(face.map(|v| particle_of[v as usize]))?, number));
        let mut numbered: Vec<(Face, u32)> = given.iter().zip(0..).filter_map(welded).collect();
        let flat = numbered.iter().filter(|(face, _)| face.area(&positions) <= 0.0).count();
        let degenerate_faces = given.len() - numbered.len() + flat;
        let duplicate_faces = drop_duplicates(&mut numbered);
        let (mut faces, numbers) = without_concave_quads(numbered, &positions);
        let edges = find_edges(&faces, count);
        let mut flipped = Vec::new();
        for (face, _) in against_their_piece(&faces, &edges, &positions).iter().enumerate().filter(|turns| *turns.1) {
            faces[face].flip();
            flipped.push(numbers[face]);
        }
        flipped.dedup();
        let rings = rings(count, &faces);
        let piece_of = components(count, edges.iter().map(|edge| edge.ends));
        let loose_vertices = (0..count as u32).filter(|&particle| rings.get(particle).is_empty()).count();
        let report = MeshReport {
            particles: count,
            pieces: (0..count).filter(|&particle| piece_of[particle] as usize == particle).count() - loose_vertices,
            boundary_edges: edges.iter().filter(|edge| edge.face_count == 1).count(),
            non_manifold_edges: edges.iter().filter(|edge| edge.face_count > 2).count(),
            degenerate_faces,
            duplicate_faces,
            flipped_faces: flipped.len(),
            loose_vertices,
            overweighted_vertices: 0,
        };
        Self { positions, faces, flipped, edges, rings, particle_of, vertex_of, piece_of, report }
    }

    pub fn position(&self, particle: u32) -> Vec3 {
        self.positions[particle as usize]
    }

    pub fn distance(&self, [a, b]: [u32; 2]) -> f32 {
        self.position(a).distance(self.position(b))
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.faces.iter().flat_map(Face::triangles).collect()
    }

    /// The ends of each edge that has one face.
    #[cfg(feature = "scene")]
    pub fn rim(&self) -> impl Iterator<Item = u32> {
        self.edges.iter().filter(|edge| edge.face_count == 1).flat_map(|edge| edge.ends)
    }

    /// The other two corners of each triangle at a particle.
    pub fn fans(&self) -> Buckets<[u32; 2]> {
        let triangles = self.triangles();
        Buckets::new(self.positions.len(), || {
            triangles.iter().flat_map(|&[a, b, c]| [(a, [b, c]), (b, [c, a]), (c, [a, b])])
        })
    }

    /// The twin of `ring_normal` in `shaders/output/surface.wgsl`.
    pub fn normals(&self) -> Vec<Vec3> {
        let normal = |particle: u32| self.normal_at(&self.positions, particle).unwrap_or(Vec3::Y);
        (0..self.positions.len() as u32).map(normal).collect()
    }

    /// With the particles at `positions`. `None` where the faces round it have no area, or cancel.
    pub fn normal_at(&self, positions: &[Vec3], particle: u32) -> Option<Vec3> {
        let to = |other: u32| positions[other as usize] - positions[particle as usize];
        self.rings.get(particle).iter().map(|&[a, b]| to(a).cross(to(b))).sum::<Vec3>().try_normalize()
    }

    /// Labels each particle with the lowest one that it reaches over the edges that `joins` accepts.
    pub fn components(&self, joins: impl Fn([u32; 2]) -> bool) -> Vec<u32> {
        components(self.positions.len(), self.edges.iter().map(|edge| edge.ends).filter(|&ends| joins(ends)))
    }
}

/// Sweeps along a direction that no grid is aligned with, so that few points share a window.
fn weld_positions(positions: &[Vec3], object_of: impl Fn(u32) -> u32) -> (Vec<u32>, Vec<u32>) {
    let (low, high) = bounds(positions.iter().copied());
    let tolerance = low.distance(high) * WELD_SHARE;
    let direction = DVec3::new(0.539_182_7, 0.621_347_3, 0.568_518_9).normalize();
    let mut order: Vec<(f64, u32)> = positions.iter().zip(0..).map(|(p, v)| (p.as_dvec3().dot(direction), v)).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut leaders: Vec<(f64, u32)> = Vec::new();
    let mut leader_of = vec![0; positions.len()];
    for (key, vertex) in order {
        let mut window = leaders.iter().rev().take_while(|leader| key - leader.0 <= f64::from(tolerance));
        let twin = window.find(|leader| {
            positions[leader.1 as usize].distance(positions[vertex as usize]) <= tolerance
                && object_of(leader.1) == object_of(vertex)
        });
        leader_of[vertex as usize] = twin.map_or(vertex, |leader| leader.1);
        if twin.is_none() {
            leaders.push((key, vertex));
        }
    }
    let mut particle_of_leader = vec![None; positions.len()];
    let mut vertex_of = Vec::with_capacity(leaders.len());
    let number = |(leader, vertex): (&u32, u32)| {
        *particle_of_leader[*leader as usize].get_or_insert_with(|| {
            vertex_of.push(vertex);
            vertex_of.len() as u32 - 1
        })
    };
    let particle_of = leader_of.iter().zip(0..).map(number).collect();
    (particle_of, vertex_of)
}

fn without_repeats(face: Face) -> Option<Face> {
    let (mut distinct, mut count) = ([0; 4], 0);
    for &corner in face.corners() {
        if !distinct[..count].contains(&corner) {
            distinct[count] = corner;
            count += 1;
        }
    }
    match count {
        3 => Some(Face::Triangle([distinct[0], distinct[1], distinct[2]])),
        4 => Some(Face::Quad(distinct)),
        _ => None,
    }
}

/// A concave quad has a diagonal outside it, and a corner whose normal points the wrong way.
fn without_concave_quads(numbered: Vec<(Face, u32)>, positions: &[Vec3]) -> (Vec<Face>, Vec<u32>) {
    let mut split = (Vec::with_capacity(numbered.len()), Vec::with_capacity(numbered.len()));
    for (face, number) in numbered {
        match face.inner_diagonal(positions) {
            Some(_) => {
                split.extend(face.starting_at_reflex(positions).triangles().map(|own| (Face::Triangle(own), number)))
            }
            None => split.extend([(face, number)]),
        }
    }
    split
}

fn drop_duplicates(faces: &mut Vec<(Face, u32)>) -> usize {
    let key = |(face, _): &(Face, u32)| {
        let mut key = [u32::MAX; 4];
        key[..face.corners().len()].copy_from_slice(face.corners());
        key.sort_unstable();
        key
    };
    let mut keyed: Vec<([u32; 4], usize)> = faces.iter().map(key).zip(0..).collect();
    keyed.sort_unstable();
    let mut keep = vec![true; faces.len()];
    keyed.windows(2).filter(|pair| pair[0].0 == pair[1].0).for_each(|pair| keep[pair[1].1] = false);
    let mut verdicts = keep.iter();
    faces.retain(|_| verdicts.next() == Some(&true));
    keep.len() - faces.len()
}

fn find_edges(faces: &[Face], particle_count: usize) -> Vec<Edge> {
    let sides = || {
        let numbered = faces.iter().zip(0u32..);
        numbered.flat_map(|(face, index)| face.wedges().map(move |[a, b, _]| (a.min(b), ([a.min(b), a.max(b)], index))))
    };
    let mut sides = Buckets::new(particle_count, sides).into_values();
    sides.chunk_by_mut(|a, b| a.0[0] == b.0[0]).for_each(<[_]>::sort_unstable);
    let edge = |same: &[([u32; 2], u32)]| Edge {
        ends: same[0].0,
        faces: [same[0].1, same.get(1).unwrap_or(&same[0]).1],
        face_count: same.len() as u32,
    };
    sides.chunk_by(|a, b| a.0 == b.0).map(edge).collect()
}

pub(crate) fn components(count: usize, joins: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut at: u32) -> u32 {
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for ends in joins {
        let [a, b] = ends.map(|end| root(&mut parents, end));
        parents[a.max(b) as usize] = a.min(b);
    }
    (0..count as u32).map(|at| root(&mut parents, at)).collect()
}

fn rings(count: usize, faces: &[Face]) -> Buckets<[u32; 2]> {
    Buckets::new(count, || faces.iter().flat_map(Face::wedges).map(|[at, a, b]| (at, [a, b])))
}
