//! The library's own run of a cloth, set up by hand.

use bevy::mesh::VertexAttributeValues as Values;
use bevy::prelude::*;
use bevy_drapery::drapery::{self, ClothId, Face, Influences, Solver, wgpu};

pub fn mesh_of(mesh: &Mesh) -> drapery::Mesh {
    let vectors = |id| mesh.attribute(id).unwrap().as_float3().unwrap().iter().copied().map(Vec3::from).collect();
    let corners = Vec::from_iter(mesh.indices().into_iter().flat_map(|own| own.iter()).map(|index| index as u32));
    let faces = corners.chunks(3).map(|own| Face::Triangle([own[0], own[1], own[2]])).collect();
    let mut own = drapery::Mesh::new(vectors(Mesh::ATTRIBUTE_POSITION), faces);
    own.normals = vectors(Mesh::ATTRIBUTE_NORMAL);
    if let Some(Values::Float32x2(uvs)) = mesh.attribute(Mesh::ATTRIBUTE_UV_0) {
        own.uvs = uvs.iter().copied().map(Vec2::from).collect();
    }
    if let (Some(Values::Uint16x4(joints)), Some(Values::Float32x4(weights))) =
        (mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX), mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT))
    {
        own.influences = joints.iter().zip(weights).map(|(&a, &b)| Influences::new(a.into_iter().zip(b))).collect();
    }
    own
}

pub fn step(
    solver: &mut Solver,
    (device, queue): (wgpu::Device, wgpu::Queue),
    cloth: ClothId,
    dt: f32,
) -> Vec<drapery::Vertex> {
    let mut encoder = device.create_command_encoder(&default());
    solver.step(&mut encoder, dt).unwrap();
    let read = solver.read_vertices(&mut encoder, &[cloth]).unwrap();
    queue.submit([encoder.finish()]);
    read.wait().unwrap().concat()
}

pub fn positions(vertices: &[drapery::Vertex]) -> Vec<Vec3> {
    vertices.iter().map(|vertex| vertex.position).collect()
}
