//! Cuts a pattern's panels into triangles, and works out which of their vertices become one.

use glam::{Vec2, Vec3};

use super::Pattern;
use super::curve::Curve;
use super::triangulate::{area, triangulate};
use crate::formats::FileError;
use crate::formats::mesh_file::{Group, MeshFile};
use crate::mesh::{Face, Mesh, components, doubled_area};

const MAX_VERTICES: f32 = 1e6;
/// Metres between panels in the UVs.
const UV_MARGIN: f32 = 0.05;
/// Placed panels shrink by this share, so that two which only touch are not welded.
const INSET: f32 = 1e-3;

/// A pattern in triangles.
#[derive(Clone, Debug)]
pub(crate) struct Cutting {
    /// Apart, and flat where they were placed.
    pub panels: Mesh,
    /// The vertices of `panels` that are to meet.
    #[cfg_attr(not(feature = "scene"), allow(dead_code))]
    pub stitches: Vec<[u32; 2]>,
    /// With those joined.
    pub garment: MeshFile,
    /// For each vertex of `panels`, the garment's own vertex that it becomes.
    joined: Vec<u32>,
}

impl Cutting {
    /// Each vertex of the garment's mesh, at the mean of the panels' vertices that make it.
    pub fn join(&self, panels: &[Vec3]) -> Vec<Vec3> {
        let mut sums = vec![glam::Vec4::ZERO; self.garment.vertex_count];
        self.joined.iter().zip(panels).for_each(|(&vertex, at)| sums[vertex as usize] += at.extend(1.0));
        let mean = |vertex| sums[self.garment.original(vertex) as usize];
        (0..self.joined.len() as u32).map(mean).map(|sum| sum.truncate() / sum.w).collect()
    }

    fn new(panels: Mesh, stitches: Vec<[u32; 2]>, groups: Vec<Group>) -> Self {
        let leaders = components(panels.positions.len(), stitches.iter().copied());
        let (own, copies): (Vec<u32>, Vec<u32>) = (0..leaders.len() as u32).partition(|&at| leaders[at as usize] == at);
        let mut number = vec![0; leaders.len()];
        own.iter().chain(&copies).zip(0..).for_each(|(&vertex, new)| number[vertex as usize] = new);
        let joined: Vec<u32> = leaders.iter().map(|&leader| number[leader as usize]).collect();
        let garment = MeshFile {
            mesh: Mesh {
                faces: panels.faces.iter().map(|face| face.map(|corner| number[corner as usize])).collect(),
                uvs: own.iter().chain(&copies).map(|&vertex| panels.uvs[vertex as usize]).collect(),
                ..Mesh::default()
            },
            vertex_count: own.len(),
            originals: copies.iter().map(|&copy| joined[copy as usize]).collect(),
            groups,
            ..MeshFile::default()
        };

        let mut cutting = Self { panels, stitches, garment, joined };
        cutting.garment.mesh.positions = cutting.join(&cutting.panels.positions);
        cutting
    }
}

impl Pattern {
    /// The pieces that each edge is cut into. Edges that are stitched together have as many.
    fn piece_counts(&self, edge_length: f32) -> Vec<Vec<usize>> {
        let wanted =
            |edge: &Curve| ((edge.length() / edge_length).round() as usize).max(if edge.is_straight() { 1 } else { 2 });
        let mut counts: Vec<Vec<usize>> =
            self.panels.iter().map(|panel| panel.edges.iter().map(wanted).collect()).collect();
        let uneven = |counts: &[Vec<usize>], [[a, b], [c, d]]: [[usize; 2]; 2]| counts[a][b] != counts[c][d];
        while self.stitches.iter().any(|stitch| uneven(&counts, stitch.sides)) {
            for [[a, b], [c, d]] in self.stitches.iter().map(|stitch| stitch.sides) {
                counts[a][b] = counts[a][b].max(counts[c][d]);
                counts[c][d] = counts[a][b];
            }
        }
        counts
    }

    /// For each panel, whether its faces run as its edges do. Joined panels agree, and each piece faces outwards.
    fn senses(&self, outward: &[f32]) -> Vec<bool> {
        let mut senses: Vec<Option<bool>> = vec![None; self.panels.len()];
        while let Some(seed) = senses.iter().position(Option::is_none) {
            senses[seed] = Some(true);
            let (mut piece, mut next) = (vec![seed], 0);
            while let Some(&panel) = piece.get(next) {
                for stitch in self.stitches.iter().filter(|stitch| stitch.sides.iter().any(|side| side[0] == panel)) {
                    let other = stitch.sides[0][0] + stitch.sides[1][0] - panel;
                    if senses[other].is_none() {
                        senses[other] = senses[panel].map(|sense| sense != stitch.alike);
                        piece.push(other);
                    }
                }
                next += 1;
            }
            let facing = |&panel: &usize| if senses[panel] == Some(true) { outward[panel] } else { -outward[panel] };
            if piece.iter().map(facing).sum::<f32>() < 0.0 {
                piece.iter().for_each(|&panel| senses[panel] = senses[panel].map(|sense| !sense));
            }
        }
        senses.into_iter().flatten().collect()
    }

    pub(crate) fn cut(&self, edge_length: f32) -> Result<Cutting, FileError> {
        let refuse = |problem: String| FileError::new(&self.path, problem);
        let rims =
            self.panels.iter().map(|panel| panel.edges.iter().map(|edge| edge.length() / edge_length).sum::<f32>());
        // No outline holds more than a circle does.
        let most: f32 = rims.map(|rim| rim + rim * rim / 10.0).sum();
        if !(edge_length > 0.0 && most < MAX_VERTICES) {
            return Err(refuse(format!(
                "could need {most:.0} vertices, but the limit is {MAX_VERTICES}; check `units_in_meter`, or use longer edges"
            )));
        }
        let counts = self.piece_counts(edge_length);
        let (mut mesh, mut groups, mut rims, mut next_u) = (Mesh::default(), Vec::new(), Vec::new(), 0.0);
        for (panel, counts) in self.panels.iter().zip(&counts) {
            let marks = panel.edges.iter().zip(counts).enumerate().flat_map(|(index, (edge, &count))| {
                (0..count).map(move |piece| (index, edge.at(piece as f32 / count as f32)))
            });
            let (edge_of, outline): (Vec<usize>, Vec<Vec2>) = marks.unzip();
            let crossed = |at: usize| {
                refuse(format!(
                    "panel `{}` crosses itself at edge {}; move its vertices or curves",
                    panel.name, edge_of[at]
                ))
            };
            let (points, triangles) = triangulate(&outline, edge_length).map_err(crossed)?;
            if triangles.is_empty() {
                return Err(refuse(format!("panel `{}` has no area; remove it", panel.name)));
            }
            let (low, high) =
                points.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(*at), high.max(*at)));
            let counter_clockwise = area(&outline) > 0.0;
            let along_edges =
                |[a, b, c]: [u32; 3]| Face::Triangle(if counter_clockwise { [a, b, c] } else { [a, c, b] });
            let first = (mesh.positions.len(), mesh.faces.len());
            mesh.append(&Mesh {
                positions: points.iter().map(|at| panel.place(at.lerp(low.midpoint(high), INSET))).collect(),
                uvs: points.iter().map(|at| Vec2::new(next_u + at.x - low.x, 1.0 - (at.y - low.y))).collect(),
                faces: triangles.into_iter().map(along_edges).collect(),
                ..Mesh::default()
            });
            next_u += high.x - low.x + UV_MARGIN;
            groups.push(Group { name: panel.name.clone(), faces: first.1..mesh.faces.len() });
            rims.push((first.0, outline.len()));
        }
        self.face_outwards(&mut mesh, &groups);
        let vertex = |[panel, edge]: [usize; 2], piece: usize| {
            (rims[panel].0 + (counts[panel][..edge].iter().sum::<usize>() + piece) % rims[panel].1) as u32
        };
        let pairs = self.stitches.iter().flat_map(|stitch| {
            let count = counts[stitch.sides[0][0]][stitch.sides[0][1]];
            (0..=count).map(move |piece| {
                [
                    vertex(stitch.sides[0], piece),
                    vertex(stitch.sides[1], if stitch.alike { piece } else { count - piece }),
                ]
            })
        });
        let stitches = pairs.filter(|[a, b]| a != b).collect();
        Ok(Cutting::new(mesh, stitches, groups))
    }

    fn face_outwards(&self, mesh: &mut Mesh, panels: &[Group]) {
        let centre = mesh.positions.iter().sum::<Vec3>() / mesh.positions.len() as f32;
        let volume = |corners: [u32; 3]| {
            doubled_area(corners, &mesh.positions).dot(mesh.positions[corners[0] as usize] - centre)
        };
        let outward =
            |panel: &Group| mesh.faces[panel.faces.clone()].iter().flat_map(Face::triangles).map(volume).sum();
        let senses = self.senses(&panels.iter().map(outward).collect::<Vec<f32>>());
        for (panel, _) in panels.iter().zip(senses).filter(|(_, kept)| !kept) {
            mesh.faces[panel.faces.clone()].iter_mut().for_each(Face::flip);
        }
    }
}
