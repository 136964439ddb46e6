//! The body, as the collision loss sees it: a plane under each particle.

use glam::{Affine3A, Vec3, Vec4};

use super::tensors::Frame;
use crate::desc::{Collider, Shape, Space};
use crate::dressing::CapsuleMorphs;
use crate::mesh::{Influences, Mesh, Morphs, Nearest};
use crate::scene::objects::Character;

/// Of a body that is its own collider, the vertices nearest to the garment are kept: those within this many metres, and
/// at most this many.
const REACH: f32 = 0.3;
const MOST_VERTICES: usize = 1200;

pub(super) enum BodyCollider {
    Capsules(Vec<Collider>, CapsuleMorphs),
    Vertices(Vec<SkinPoint>),
}

/// A vertex of the body at rest.
pub(super) struct SkinPoint {
    at: Vec3,
    normal: Vec3,
    influences: Influences,
    morphs: Morphs,
}

impl SkinPoint {
    pub fn new(body: &Mesh, normals: &[Vec3], vertex: usize) -> Self {
        let morphs = body.morphs.get(vertex).cloned().unwrap_or_default();
        Self { at: body.positions[vertex], normal: normals[vertex], influences: body.influences[vertex], morphs }
    }

    /// Its place and its normal.
    pub fn posed(&self, frame: &Frame) -> (Vec3, Vec3) {
        let at = self.at + self.morphs.offset(&frame.weights);
        let parts = self.influences.iter().map(|(joint, weight)| (&frame.skeleton[usize::from(joint)], weight));
        let add = |(place, way): (Vec3, Vec3), (joint, weight): (&Affine3A, f32)| {
            (place + joint.transform_point3(at) * weight, way + joint.transform_vector3(self.normal) * weight)
        };
        let (place, way) = parts.fold((Vec3::ZERO, Vec3::ZERO), add);
        (place, way.normalize_or(Vec3::Y))
    }
}

/// Its joint, its ends and its radii.
fn capsule_of(collider: &Collider) -> Option<(usize, [Vec3; 2], [f32; 2])> {
    match (collider.space, collider.shape) {
        (Space::Joint(joint), Shape::Capsule { a, b, radii }) => Some((usize::from(joint), [a, b], radii)),
        _ => None,
    }
}

impl BodyCollider {
    pub fn new(character: &Character, body: &Mesh, garment: &[Vec3]) -> Self {
        if character.body_friction.is_none() {
            return Self::Capsules(character.capsules.clone(), character.capsule_morphs.clone());
        }
        let (normals, tree) = (body.shading_normals(), Nearest::among(garment, 0..garment.len() as u32));
        let is_near = |&vertex: &usize| {
            garment[tree.point(body.positions[vertex]) as usize].distance(body.positions[vertex]) < REACH
        };
        let near: Vec<usize> = (0..normals.len()).filter(is_near).collect();
        let kept = near.iter().step_by(1 + near.len() / MOST_VERTICES);
        Self::Vertices(kept.map(|&vertex| SkinPoint::new(body, &normals, vertex)).collect())
    }

    /// For each point, the plane whose dot product with it is its height above the body.
    pub fn planes(&self, frame: &Frame, points: &[Vec3]) -> Vec<Vec4> {
        let plane = |point: Vec3, normal: Vec3| normal.extend(-normal.dot(point));
        let nearer = |best: (f32, Vec4), other: (f32, Vec4)| if other.0 < best.0 { other } else { best };
        let nothing = (f32::MAX, Vec4::W);
        match self {
            Self::Capsules(capsules, morphs) => {
                let (mut capsules, skeleton) = (capsules.clone(), &frame.skeleton);
                morphs.apply(&mut capsules, &frame.weights);
                let pose = |(joint, ends, radii): (usize, [Vec3; 2], [f32; 2])| {
                    let [a, b] = ends.map(|end| skeleton[joint].transform_point3(end));
                    (
                        a,
                        b - a,
                        a.distance_squared(b).max(1e-12).recip(),
                        radii.map(|radius| radius * skeleton[joint].x_axis.length()),
                    )
                };
                let posed: Vec<_> = capsules.iter().filter_map(capsule_of).map(pose).collect();
                let under = |&point: &Vec3| {
                    let touch = |&(a, axis, scale, [from, to]): &(Vec3, Vec3, f32, [f32; 2])| {
                        let along = ((point - a).dot(axis) * scale).clamp(0.0, 1.0);
                        let (offset, radius) = (point - a - axis * along, from + (to - from) * along);
                        (offset.length() - radius, offset.extend(radius))
                    };
                    let (gap, offset) = posed.iter().map(touch).fold(nothing, nearer);
                    let normal = offset.truncate().normalize_or(Vec3::Y);
                    plane(point - normal * gap.min(1.0), normal)
                };
                points.iter().map(under).collect()
            }
            Self::Vertices(vertices) => {
                let posed = vertices.iter().map(|vertex| vertex.posed(frame));
                let posed: Vec<_> = posed.map(|(place, normal)| (place, plane(place, normal))).collect();
                let under = |point: &Vec3| {
                    posed.iter().map(|(at, plane)| (at.distance_squared(*point), *plane)).fold(nothing, nearer).1
                };
                points.iter().map(under).collect()
            }
        }
    }
}
