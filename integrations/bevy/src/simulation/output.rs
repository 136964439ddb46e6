//! Steps the solver, and writes its vertices where Bevy draws them from.
//!
//! Bevy's motion vectors come from the last frame's morph weights. So a cloth has one morph target that holds the way
//! back to where each vertex was, whose weight is 0 in this frame and is made 1 in the last. Any material then works.

use std::collections::VecDeque;
use std::mem::offset_of;

use bevy::mesh::morph::MorphAttributes;
use bevy::pbr::{MorphIndices, MorphUniforms, RenderMeshInstanceFlags, RenderMeshInstances};
use bevy::prelude::*;
use bevy::render::mesh::RenderMesh;
use bevy::render::mesh::allocator::MeshAllocator;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue};
use bevy::render::sync_world::MainEntity;
use drapery::{Bounds, Readback, VertexTarget, wgpu};

use super::Simulation;
use super::cloths::Drawing;
use crate::culling::{Moment, Sighting};

/// Reads of the cloths' boxes that may be on their way at once.
const MOST_READS: usize = 3;

#[derive(Default)]
pub struct Sightings(VecDeque<(Vec<(Entity, Moment)>, Readback<Vec<Bounds>>)>);

/// `None` until Bevy has uploaded the mesh.
fn vertices(drawing: &Drawing, allocator: &MeshAllocator, meshes: &RenderAssets<RenderMesh>) -> Option<VertexTarget> {
    let (slice, layout) = (allocator.mesh_vertex_slice(&drawing.mesh)?, &meshes.get(drawing.mesh)?.layout.0);
    let offset = |id| {
        let place = layout.attribute_ids().iter().position(|own| *own == id)?;
        Some(layout.layout().attributes[place].offset as u32)
    };
    let stride = layout.layout().array_stride;
    let mut target = VertexTarget::new(slice.buffer, u64::from(slice.range.start) * stride, stride as u32);
    (target.position, target.transform) = (offset(Mesh::ATTRIBUTE_POSITION.id)?, drawing.to_entity);
    (target.normal, target.tangent) = (offset(Mesh::ATTRIBUTE_NORMAL.id), offset(Mesh::ATTRIBUTE_TANGENT.id));
    Some(target)
}

fn way_back(drawing: &Drawing, allocator: &MeshAllocator) -> Option<VertexTarget> {
    const STRIDE: u32 = size_of::<MorphAttributes>() as u32;
    let slice = allocator.mesh_morph_target_slice(&drawing.mesh)?;
    let mut target = VertexTarget::new(slice.buffer, u64::from(slice.range.start) * u64::from(STRIDE), STRIDE);
    // The last frame's weights act on positions alone, so the normal is free to remember where the vertex is.
    target.position = offset_of!(MorphAttributes, normal) as u32;
    target.last_position = Some(offset_of!(MorphAttributes, position) as u32);
    (target.last_is_offset, target.transform) = (true, drawing.to_entity);
    Some(target)
}

impl Simulation {
    fn with_motion(&self) -> impl Iterator<Item = MainEntity> {
        self.cloths.all.iter().filter(|(_, own)| own.drawing.has_motion).map(|(&entity, _)| entity.into())
    }

    fn sight(&mut self, encoder: &mut wgpu::CommandEncoder) -> drapery::Result<()> {
        while let Some(arrived) = self.sightings.0.front().and_then(|read| read.1.poll().transpose()) {
            let asked = self.sightings.0.pop_front().into_iter().flat_map(|read| read.0);
            let sighted =
                |((entity, moment), own): (_, Bounds)| (entity, Sighting { corners: [own.low, own.high], moment });
            self.errors.inbox.lock().sightings.extend(asked.zip(arrived?).map(sighted));
        }
        if self.sightings.0.len() < MOST_READS && !self.cloths.all.is_empty() {
            let (asked, ids): (_, Vec<_>) =
                self.cloths.all.iter().map(|(&entity, own)| ((entity, own.drawing.moment), own.id)).unzip();
            self.sightings.0.push_back((asked, self.solver.read_bounds(encoder, &ids)?));
        }
        Ok(())
    }
}

pub fn step(
    mut context: RenderContext,
    mut simulation: ResMut<Simulation>,
    allocator: Res<MeshAllocator>,
    meshes: Res<RenderAssets<RenderMesh>>,
) {
    let simulation = &mut *simulation;
    let mut targets = Vec::new();
    for own in simulation.cloths.all.values() {
        let both = [vertices(&own.drawing, &allocator, &meshes), way_back(&own.drawing, &allocator)];
        targets.extend(both.into_iter().flatten().map(|target| (own.id, target)));
    }
    let (encoder, dt) = (context.command_encoder(), std::mem::take(&mut simulation.dt));
    let mut record = || {
        simulation.solver.step(encoder, dt)?;
        simulation.solver.write_vertices(encoder, &targets)?;
        simulation.sight(encoder)
    };
    let outcome = record();
    simulation.errors.note(None, outcome);
}

/// Bevy chooses a mesh's shader when it is first seen. That is before it has a last frame, whose weights are then never read.
pub fn claim_last_frame(simulation: Res<Simulation>, instances: Res<RenderMeshInstances>) {
    for entity in simulation.with_motion() {
        let shared = match &*instances {
            RenderMeshInstances::CpuBuilding(all) => all.get(&entity).map(|own| &own.shared),
            RenderMeshInstances::GpuBuilding(all) => all.get(&entity).map(|own| &own.shared),
        };
        shared.inspect(|own| own.set_flags(own.flags() | RenderMeshInstanceFlags::HAS_PREVIOUS_MORPH));
    }
}

/// Makes each cloth's morph weight 1 in the last frame.
pub fn look_back(
    simulation: Res<Simulation>,
    indices: Res<MorphIndices>,
    mut uniforms: ResMut<MorphUniforms>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let MorphUniforms { prev_buffer: last_weights, descriptors_buffer: Some(descriptors), .. } = &mut *uniforms else {
        return;
    };
    let mut one = None;
    for index in simulation.with_motion().filter_map(|entity| indices.morph_descriptor_index(entity)) {
        let Some(mut descriptor) = descriptors.get(index.0).copied() else { continue };
        descriptor.prev_weights_offset = *one.get_or_insert_with(|| last_weights.push(1.0) as u32);
        descriptors.set(index.0, descriptor);
    }
    if one.is_some() {
        last_weights.write_buffer(&device, &queue);
    }
}
