//! What the left button does in the scene: grabbing cloth, dragging colliders, and painting.

use anyhow::Result;
use glam::{Mat4, Vec3};

use super::document::Document;
use crate::desc::Shape;
use crate::scene::{Section, Setting};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Grab,
    Pin,
    MaxDistance,
}

#[derive(Clone, Copy, Debug)]
pub struct Brush {
    pub tool: Tool,
    /// Metres.
    pub radius: f32,
    pub max_distance: f32,
    pub erase: bool,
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
        for (index, (cloth, vertices)) in self.playback.scene().cloths().iter().zip(&self.vertices).enumerate() {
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
        for (index, (shape, matrix)) in self.playback.world_colliders().into_iter().enumerate() {
            let thing = self.playback.collider_translation(index).map(|translate| Thing::Collider(index, translate));
            hits.extend(thing.and_then(|thing| Some((meet_collider(origin, ray, shape, matrix)?, thing))));
        }
        hits.into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(distance, thing)| Hit { thing, point: origin + ray * distance })
    }

    /// Starts to hold what was hit. A held vertex is a pin of the solver's that the scene knows nothing of.
    pub fn grab(&mut self, hit: Hit) -> Result<()> {
        if let Thing::Vertex(cloth, vertex) = hit.thing {
            let (id, pins) = (
                self.playback.cloths()[cloth],
                [self.playback.scene().cloths()[cloth].shape.pins(), &[vertex]].concat(),
            );
            self.playback.solver_mut().set_pins(id, &pins)?;
            self.drag(hit, hit.point)?;
        }
        Ok(())
    }

    pub fn drag(&mut self, hit: Hit, to: Vec3) -> Result<()> {
        match hit.thing {
            Thing::Vertex(cloth, vertex) => {
                let id = self.playback.cloths()[cloth];
                Ok(self.playback.solver_mut().set_pin_target(id, vertex, Some(to))?)
            }
            Thing::Collider(index, translate) => {
                self.set(Section::Collider(index), "translate", &Setting::Vector(translate + to - hit.point))
            }
        }
    }

    pub fn release(&mut self, hit: Hit) -> Result<()> {
        if let Thing::Vertex(cloth, vertex) = hit.thing {
            let (id, pins) =
                (self.playback.cloths()[cloth], self.playback.scene().cloths()[cloth].shape.pins().to_vec());
            self.playback.solver_mut().set_pin_target(id, vertex, None)?;
            self.playback.solver_mut().set_pins(id, &pins)?;
        }
        Ok(())
    }

    /// Paints the vertices within the brush's radius of the hit, and always the nearest.
    pub fn paint(&mut self, hit: Hit, brush: Brush) -> Result<()> {
        let Thing::Vertex(index, nearest) = hit.thing else { return Ok(()) };
        let cloth = &self.playback.scene().cloths()[index];
        let (count, vertices) = (cloth.file.vertex_count, &self.vertices[index]);
        let under =
            |vertex: usize| vertex == nearest as usize || vertices[vertex].position.distance(hit.point) <= brush.radius;
        if brush.tool == Tool::Pin {
            let mut pinned = vec![false; count];
            cloth.shape.pins().iter().for_each(|&pin| pinned[pin as usize] = true);
            let pins: Vec<u32> = (0..count)
                .filter(|&vertex| if under(vertex) { !brush.erase } else { pinned[vertex] })
                .map(|vertex| vertex as u32)
                .collect();
            return if pins == cloth.shape.pins() {
                Ok(())
            } else {
                self.set(Section::Cloth(index), "pin", &Setting::Counts(pins))
            };
        }
        let (old, value) =
            (&cloth.shape.maps().max_distance, if brush.erase { f32::INFINITY } else { brush.max_distance });
        let new: Vec<f32> = (0..count)
            .map(|vertex| if under(vertex) { value } else { old.get(vertex).copied().unwrap_or(f32::INFINITY) })
            .collect();
        if old.starts_with(&new) {
            Ok(())
        } else {
            self.set(Section::Cloth(index), "max_distance", &Setting::Numbers(new))
        }
    }
}
