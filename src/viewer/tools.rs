//! What the left button does in the scene: grabbing cloth, dragging colliders, and painting.

use anyhow::Result;
use glam::{Mat4, Vec3};

use super::document::Document;
use super::editor::Editor;
use super::simulation::Command;
use crate::desc::Shape;
use crate::mesh::Nearest;
use crate::scene::{Action, Scene, Section, Setting, Stroke, heat};

/// Of the radius, between the points of a stroke.
const SPACING: f32 = 0.25;
/// For a distance with no limit.
const FREE_COLOR: [u8; 4] = [110, 110, 110, 255];

pub struct Brush {
    /// When it is off, the left button grabs.
    pub is_on: bool,
    /// The next one, with no points.
    pub stroke: Stroke,
}

impl Default for Brush {
    fn default() -> Self {
        let (map, action, points) = ("max_distance", Action::Paint, Vec::new());
        Self {
            is_on: false,
            stroke: Stroke { map, action, value: 0.05, radius: 0.08, strength: 1.0, mirror: false, points },
        }
    }
}

/// A stroke that is under way, and the scene as it was before.
pub struct Painting {
    cloth: usize,
    stroke: Stroke,
    before: Scene,
}

/// The value of a map that is shown as full red.
pub fn hottest(values: &[f32]) -> f32 {
    values.iter().copied().filter(|value| value.is_finite()).fold(1e-3, f32::max)
}

/// For each vertex that is drawn, which may be more than the file has.
pub fn colors(scene: &Scene, cloth: usize, map: &str) -> Vec<[u8; 4]> {
    let (values, own) = (scene.map(cloth, map), &scene.cloths()[cloth]);
    let (most, file, drawn) = (hottest(&values), &own.file.mesh.positions, &own.shape.mesh().positions);
    let color = |value: f32| if value.is_finite() { heat(value / most) } else { FREE_COLOR };
    if file.len() == drawn.len() {
        return values.into_iter().map(color).collect();
    }
    let nearest = Nearest::among(file, 0..file.len() as u32);
    drawn.iter().map(|&at| color(values[nearest.point(at) as usize])).collect()
}

#[derive(Clone, Copy, Debug)]
pub enum Thing {
    /// A cloth, and the nearest of its file's vertices.
    Vertex(usize, u32),
    /// A collider, and its `translate` when it was picked.
    Collider(usize, Vec3),
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub thing: Thing,
    pub point: Vec3,
}

/// Möller and Trumbore: how far along the ray it meets the triangle, from either side.
fn meet_triangle(origin: Vec3, ray: Vec3, [a, b, c]: [Vec3; 3]) -> Option<f32> {
    let (normal, offset) = ((b - a).cross(c - a), origin - a);
    let (scale, across) = (-ray.dot(normal).recip(), offset.cross(ray));
    let (u, v, distance) = ((c - a).dot(across) * scale, (a - b).dot(across) * scale, offset.dot(normal) * scale);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}

/// Sphere tracing. Planes cannot be picked, or they would take every drag that is meant for the camera.
fn meet_collider(origin: Vec3, ray: Vec3, shape: Shape, matrix: Mat4) -> Option<f32> {
    if matches!(shape, Shape::Plane { .. }) {
        return None;
    }
    let (inverse, mut distance) = (matrix.inverse(), 0.0);
    for _ in 0..64 {
        match shape.distance(inverse.transform_point3(origin + ray * distance))? * matrix.x_axis.length() {
            gap if gap < 1e-3 * distance => return Some(distance),
            gap => distance += gap,
        }
    }
    None
}

impl Document {
    /// The nearest cloth or movable collider along a ray.
    pub fn pick(&self, origin: Vec3, ray: Vec3) -> Option<Hit> {
        let mut hits = Vec::new();
        for (index, (cloth, vertices)) in self.scene().cloths().iter().zip(self.cloths()).enumerate() {
            let at = |vertex: u32| vertices[vertex as usize].position;
            let met = cloth
                .shape
                .mesh()
                .triangles()
                .into_iter()
                .filter_map(|corners| meet_triangle(origin, ray, corners.map(at)))
                .reduce(f32::min);
            let nearest = |point: Vec3| {
                (0..cloth.file.vertex_count as u32)
                    .min_by(|&a, &b| at(a).distance(point).total_cmp(&at(b).distance(point)))
            };
            hits.extend(
                met.and_then(|distance| Some((distance, Thing::Vertex(index, nearest(origin + ray * distance)?)))),
            );
        }
        for (index, (shape, matrix)) in self.puppet.world_colliders().into_iter().enumerate() {
            let thing = self.puppet.collider_translation(index).map(|translate| Thing::Collider(index, translate));
            hits.extend(thing.and_then(|thing| Some((meet_collider(origin, ray, shape, matrix)?, thing))));
        }
        hits.into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(distance, thing)| Hit { thing, point: origin + ray * distance })
    }
}

impl Editor {
    /// Moves what was hit; or with no place to move it to, lets it go.
    pub fn hold(&mut self, hit: Hit, to: Option<Vec3>) -> Result<()> {
        match (hit.thing, to) {
            (Thing::Vertex(cloth, vertex), _) => self.interfere(Command::Hold(cloth, vertex, to)),
            (Thing::Collider(index, translate), Some(to)) => {
                self.set(Section::Collider(index), "translate", &Setting::Vector(translate + to - hit.point))?
            }
            (Thing::Collider(..), None) => {}
        }
        Ok(())
    }

    pub fn start_stroke(&mut self, cloth: usize) -> Painting {
        self.selected = cloth;
        Painting { cloth, stroke: self.brush.stroke.clone(), before: self.document.scene().clone() }
    }

    /// Carries a stroke on to the vertex that was hit.
    pub fn paint(&mut self, painting: &mut Painting, hit: Hit) -> Result<()> {
        let (Painting { cloth, stroke, before }, Thing::Vertex(touched, vertex)) = (painting, hit.thing) else {
            return Ok(());
        };
        if touched != *cloth {
            return Ok(());
        }
        let (at, step) = (before.cloths()[touched].file.mesh.positions[vertex as usize], SPACING * stroke.radius);
        // A quick hand leaves no gaps, but a leap to another fold is not filled in.
        let last = stroke.points.last().copied().filter(|last| last.distance(at) < 4.0 * stroke.radius).unwrap_or(at);
        let (count, known) = ((last.distance(at) / step).ceil().max(1.0), stroke.points.len());
        for point in (1..=count as u32).map(|own| last.lerp(at, own as f32 / count)) {
            if stroke.points.iter().all(|other| other.distance(point) > 0.5 * step) {
                stroke.points.push(point);
            }
        }
        if stroke.points.len() == known {
            return Ok(());
        }
        // Bending is cooked into the constraints.
        let can_follow = stroke.map != "bending_stiffness";
        self.adopt(before.with_stroke(touched, stroke)?, Section::Cloth(touched), "strokes", can_follow)
    }
}
