//! Lines that show the simulation's insides.

use glam::{Mat4, Vec3};

use super::playback::Playback;
use crate::desc::Shape;
use crate::mesh::{Face, Vertex};
use crate::render::Line;
use crate::solver::DEFAULT_PATTERN;

/// More spheres than this hide the cloth.
const MOST_SPHERES: usize = 150;
/// Metres. Less depth than the first is rounding; and a mark is the second longer than its vertex is deep.
const LEAST_DEPTH: f32 = 5e-4;
const DEPTH_MARK: f32 = 0.008;
const CIRCLE_SIDES: usize = 20;
const COLLIDER_COLOR: [u8; 4] = [40, 255, 120, 200];

/// Something to draw over a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// The sides of every face.
    Wireframe,
    /// The links, each in the colour of its group.
    Colours,
    /// Every collider, those fitted to characters too.
    Colliders,
    /// The points that collide inside each triangle.
    VirtualParticles,
    /// Pins, and a sample of the spheres of max distance.
    Constraints,
    /// Red crosses on the vertices that are inside a body, and yellow on the edges that pass through cloth.
    Penetration,
}

impl Overlay {
    /// Every overlay, with its name.
    pub const ALL: &[(&str, Self)] = &[
        ("wireframe", Self::Wireframe),
        ("colours", Self::Colours),
        ("colliders", Self::Colliders),
        ("virtual-particles", Self::VirtualParticles),
        ("constraints", Self::Constraints),
        ("penetration", Self::Penetration),
    ];
}

fn cross(at: Vec3, size: f32, color: [u8; 4]) -> [Line; 3] {
    Vec3::AXES.map(|axis| Line::new([at - axis * size, at + axis * size], color))
}

fn sphere(centre: Vec3, radius: f32, color: [u8; 4]) -> impl Iterator<Item = Line> {
    let on_circle = move |axis: usize, corner: usize| {
        let (sin, cos) = (std::f32::consts::TAU * corner as f32 / CIRCLE_SIDES as f32).sin_cos();
        centre + (Vec3::AXES[axis] * cos + Vec3::AXES[(axis + 1) % 3] * sin) * radius
    };
    (0..3).flat_map(move |axis| {
        (0..CIRCLE_SIDES).map(move |side| Line::new([on_circle(axis, side), on_circle(axis, side + 1)], color))
    })
}

/// Every third side of the collider's mesh is enough to show its form.
fn cage((shape, matrix): (Shape, Mat4)) -> Vec<Line> {
    let mesh = shape.mesh();
    let round = mesh.faces.len() > 6;
    let sides = mesh
        .faces
        .iter()
        .step_by(if round { 4 } else { 1 })
        .flat_map(|face| face.wedges().take(if round { 1 } else { 4 }));
    sides
        .map(|[a, b, _]| {
            Line::new([a, b].map(|end| matrix.transform_point3(mesh.positions[end as usize])), COLLIDER_COLOR)
        })
        .collect()
}

impl Playback {
    /// The overlay's lines, for cloths whose vertices were read back as `cloths`.
    pub fn overlay(&self, overlay: Overlay, cloths: &[Vec<Vertex>]) -> Vec<Line> {
        if overlay == Overlay::Colliders {
            return self.world_colliders().into_iter().flat_map(cage).chain(self.hidden_meshes()).collect();
        }
        if overlay == Overlay::Penetration {
            let (inside, crossed) = self.penetrations(cloths);
            let deep = inside.into_iter().filter(|own| own.1 > LEAST_DEPTH);
            let marks = deep.flat_map(|(at, depth)| cross(at, 1.8 * depth + DEPTH_MARK, [255, 0, 0, 255]));
            return marks.chain(crossed.into_iter().map(|ends| Line::new(ends, [255, 230, 0, 255]))).collect();
        }
        let mut lines = Vec::new();
        for (index, (cloth, vertices)) in self.scene().cloths.iter().zip(cloths).enumerate() {
            let (mesh, mark) = (cloth.shape.mesh(), 0.15 * cloth.shape.geometry.spacing);
            let at = |vertex: u32| vertices.get(vertex as usize).map_or(Vec3::ZERO, |vertex| vertex.position);
            let params = &self.scene().settings.params[index];
            match overlay {
                Overlay::Wireframe => lines.extend(
                    mesh.faces
                        .iter()
                        .flat_map(Face::wedges)
                        .map(|[a, b, _]| Line::new([at(a), at(b)], [255, 255, 255, 70])),
                ),
                Overlay::Colours => {
                    for (links, number) in cloth.shape.link_colours().iter().zip(1u32..) {
                        let [red, green, blue, _] = number.wrapping_mul(0x9e37_79b9).to_be_bytes();
                        lines.extend(links.iter().map(|ends| Line::new(ends.map(at), [red, green, blue, 255])));
                    }
                }
                Overlay::VirtualParticles if params.virtual_particles => {
                    let pattern =
                        if params.virtual_pattern.is_empty() { &DEFAULT_PATTERN[..] } else { &params.virtual_pattern };
                    for triangle in cloth.shape.geometry.surface.triangles() {
                        let [a, b, c] = triangle.map(|particle| at(cloth.shape.vertex_near(particle)));
                        lines.extend(pattern.iter().flat_map(|weights| {
                            cross(glam::Mat3::from_cols(a, b, c) * *weights, mark / 2.0, [255, 220, 30, 255])
                        }));
                    }
                }
                Overlay::Constraints => {
                    let pinned = cloth
                        .shape
                        .anchors
                        .pinned_particles
                        .iter()
                        .map(|&particle| at(cloth.shape.vertex_near(particle)));
                    lines.extend(pinned.flat_map(|pin| cross(pin, 3.0 * mark, [255, 255, 255, 255])));
                    lines.extend(self.distance_spheres(index));
                }
                _ => {}
            }
        }
        lines
    }

    /// The sides of the mesh colliders that are not drawn.
    fn hidden_meshes(&self) -> Vec<Line> {
        let (scene, mut lines) = (self.scene(), Vec::new());
        let numbered = scene.mesh_colliders.iter().zip(scene.cloths.len() + scene.characters.len()..);
        for (hidden, object) in numbered.filter(|(each, _)| !scene.settings.colliders[each.collider].visible) {
            let Some(posed) = self.posed_vertices(object) else { continue };
            let line = |[a, b, _]: [u32; 3]| Line::new([a, b].map(|end| posed[end as usize].position), COLLIDER_COLOR);
            lines.extend(hidden.file.mesh.faces.iter().flat_map(Face::wedges).map(line));
        }
        lines
    }

    fn distance_spheres(&self, index: usize) -> Vec<Line> {
        let (scene, cloth) = (self.scene(), &self.scene().cloths[index]);
        let (mesh, place) = (&cloth.file.mesh, scene.transform(index, self.time()));
        let centres: Vec<Vec3> = match cloth.character {
            Some(wearer) => {
                scene.characters[wearer].skinned(mesh, &[], self.time()).iter().map(|vertex| vertex.position).collect()
            }
            None => mesh.positions.iter().map(|&at| place.apply(at)).collect(),
        };
        let scale = if scene.settings.params[index].scale_distances { place.scale.abs() } else { 1.0 };
        let limited: Vec<_> = centres
            .into_iter()
            .zip(&cloth.shape.maps().max_distance)
            .filter(|(_, radius)| (1e-6..1e6).contains(*radius))
            .collect();
        limited
            .iter()
            .step_by(1 + limited.len() / MOST_SPHERES)
            .flat_map(|(centre, radius)| sphere(*centre, *radius * scale, [80, 180, 255, 60]))
            .collect()
    }
}
