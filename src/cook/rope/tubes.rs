//! What is drawn of a rope: a capsule round each segment, and a ball round each single point. Capsules need no frame
//! that runs along the rope, so they never twist. `shaders/output/tubes.wgsl` places them.

use glam::{Mat3, Vec3};

use crate::cook::block::{Pair, pack_direction};
use crate::desc::Rope;
use crate::mesh::{Buckets, Mesh, Surface};

/// Marks a vertex that is a point of the rope, and the one of those that stores its particle's direction.
const ON_AXIS: u32 = 1 << 31;
const FIRST_OF_PARTICLE: u32 = 1 << 30;

pub(super) struct Tubes {
    /// At rest, with the default radius.
    pub mesh: Mesh,
    /// Two pairs a vertex: the particles that its axis runs between, its own, and its direction from that.
    pub vertices: Vec<Pair>,
    pub particle_of: Vec<u32>,
}

impl Tubes {
    pub fn new(points: &[Vec3], surface: &Surface, neighbours: &Buckets<u32>) -> Self {
        let on_axis = |(&particle, vertex): (&u32, u32)| {
            let others = neighbours.get(particle);
            let axis = [others.get(1).unwrap_or(&particle), others.first().unwrap_or(&particle)].map(|end| *end);
            let first = if surface.vertex_of[particle as usize] == vertex { FIRST_OF_PARTICLE } else { 0 };
            [axis, [particle | ON_AXIS | first, pack_direction(Vec3::X)]]
        };
        let mut tubes = Self {
            mesh: Mesh { normals: vec![Vec3::Y; points.len()], ..Mesh::new(points.to_vec(), Vec::new()) },
            vertices: surface.particle_of.iter().zip(0..).flat_map(on_axis).collect(),
            particle_of: surface.particle_of.clone(),
        };
        let model = Mesh::coarse_capsule(Vec3::ZERO, Vec3::Z, [1.0; 2]);
        for [a, b, _] in surface.triangles() {
            let axis = (surface.position(b) - surface.position(a)).normalize_or(Vec3::Y);
            let across = axis.any_orthonormal_vector();
            let (frame, mut own) = (Mat3::from_cols(across, axis.cross(across), axis), model.clone());
            for (vertex, (position, normal)) in own.positions.iter_mut().zip(&mut own.normals).enumerate() {
                let end = if 2 * vertex < model.positions.len() { a } else { b };
                tubes.vertices.extend([[a, b], [end, pack_direction(*normal)]]);
                tubes.particle_of.push(end);
                *normal = frame * *normal;
                *position = surface.position(end) + *normal * Rope::default().radius;
            }
            tubes.mesh.append(&own);
        }
        tubes
    }
}
