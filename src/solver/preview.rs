//! Takes a step back but for the vertices that it wrote, to show a time between two steps.

use wgpu::BufferUsages as Usage;

use super::Solver;
use super::cloth::{Fade, Grips, Motion};
use super::collision::ColliderSet;
use super::records::Flags;
use super::skeleton::Skeleton;
use crate::cook::History;
use crate::desc::Scope;
use crate::error::Result;
use crate::gpu;

/// The buffers that hold the state meanwhile.
#[derive(Debug, Default)]
pub(crate) struct Preview {
    spares: Vec<wgpu::Buffer>,
}

/// What a step changes on the host.
pub(crate) struct Saved {
    cloths: Vec<SavedCloth>,
    skeletons: Vec<Skeleton>,
    shared_colliders: ColliderSet,
    stirred: Vec<Scope>,
}

type SavedCloth = (Motion, [f32; 2], Option<History>, ColliderSet, Fade, Grips, Flags);

fn lasting_buffers(solver: &Solver) -> impl Iterator<Item = &wgpu::Buffer> {
    solver.pages.iter().flat_map(|page| [page.state.buffer(), page.carried.buffer()])
}

impl Preview {
    /// Until [`close`](Self::close), cloths, skeletons and colliders may be moved and stepped, but not edited.
    pub fn open(&mut self, solver: &mut Solver, encoder: &mut wgpu::CommandEncoder) -> Result<Saved> {
        solver.step(encoder, 0.0)?;
        if !self.spares.iter().map(wgpu::Buffer::size).eq(lasting_buffers(solver).map(wgpu::Buffer::size)) {
            let spare = |own: &wgpu::Buffer| {
                gpu::buffer(&solver.device, "drapery.preview", own.size(), Usage::COPY_SRC | Usage::COPY_DST)
            };
            self.spares = lasting_buffers(solver).map(spare).collect();
        }
        for (own, spare) in lasting_buffers(solver).zip(&self.spares) {
            encoder.copy_buffer_to_buffer(own, 0, spare, 0, spare.size());
        }
        let cloths = solver.cloths.values().map(|own| {
            (
                own.motion,
                [own.time, own.since_tick],
                own.history.clone(),
                own.colliders.clone(),
                own.setup.fade,
                own.grips.clone(),
                own.pending,
            )
        });
        Ok(Saved {
            cloths: cloths.collect(),
            skeletons: solver.skeletons.values().cloned().collect(),
            shared_colliders: solver.shared_colliders.clone(),
            stirred: solver.stirred.clone(),
        })
    }

    pub fn close(&self, solver: &mut Solver, encoder: &mut wgpu::CommandEncoder, saved: Saved) {
        for (own, spare) in lasting_buffers(solver).zip(&self.spares) {
            encoder.copy_buffer_to_buffer(spare, 0, own, 0, spare.size());
        }
        for (own, saved) in solver.cloths.values_mut().zip(saved.cloths) {
            (
                own.motion,
                [own.time, own.since_tick],
                own.history,
                own.colliders,
                own.setup.fade,
                own.grips,
                own.pending,
            ) = saved;
        }
        solver.skeletons.values_mut().zip(saved.skeletons).for_each(|(own, saved)| *own = saved);
        solver.shared_colliders = saved.shared_colliders;
        solver.shared_colliders.tree.iter_mut().for_each(|tree| tree.forget_uploads());
        solver.stirred = saved.stirred;
        // A skinned mesh is posed again in the next step, even if its skeleton is then still.
        solver.meshes.stored.values_mut().for_each(|mesh| mesh.moving = true);
    }
}
