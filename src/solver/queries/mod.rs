//! What a renderer and a game ask of the vertices that the last step wrote. Each call records a pass of its own, so a
//! cloth that nobody asks about costs nothing.

mod bounds;
mod delivery;
mod rays;

pub use bounds::Bounds;
pub use delivery::VertexTarget;
pub(crate) use rays::Triangles;
pub use rays::{Hit, Ray};

use super::Solver;
use super::kernels::{Bindings, Kernel};
use super::output::OUTPUT;
use super::records::Flags;
use crate::desc::ClothId;
use crate::error::{Result, invalid};
use crate::gpu::{self, Span};
use crate::mesh::Vertex;

pub(super) static QUERY_KERNELS: [&Kernel; 3] = [&bounds::BOUND, &delivery::DELIVER, &rays::CAST];

const VERTEX_WORDS: u32 = (size_of::<Vertex>() / size_of::<u32>()) as u32;

/// One dispatch of a kernel with the bindings of `shaders/transfer/bindings.wgsl`.
struct Transfer<'a> {
    kernel: &'static Kernel,
    jobs: &'a [[u32; 4]],
    source: &'a wgpu::Buffer,
    destination: &'a wgpu::Buffer,
    table: Option<&'a wgpu::Buffer>,
    groups: [u32; 3],
}

impl Solver {
    /// Makes sure that these cloths' vertices are in their pages' buffers, with a step of no time if any is not.
    fn settle(&mut self, encoder: &mut wgpu::CommandEncoder, ids: impl IntoIterator<Item = ClothId>) -> Result<()> {
        self.canary.check()?;
        let mut is_behind = self.journal.has_dropped() || self.pages.iter().any(|page| page.output.is_behind());
        for id in ids {
            self.vertices(id)?;
            is_behind |= self.cloths.get(id.0)?.pending.intersects(Flags::RESET | Flags::REFRESH);
        }
        if is_behind { self.step(encoder, 0.0).map(drop) } else { Ok(()) }
    }

    /// Its page, and its vertices there.
    fn output_of(&self, id: ClothId) -> Result<(usize, Span)> {
        self.cloths.get(id.0).map(|cloth| (cloth.allocation.page, cloth.allocation.span(&OUTPUT)))
    }

    /// Refuses bytes of a buffer that a query cannot write.
    fn check_destination(&self, what: &str, buffer: &wgpu::Buffer, offset: u64, bytes: u64) -> Result<()> {
        if self.pages.iter().any(|page| page.output.buffer() == buffer) {
            return Err(invalid(what, "is the solver's own; give one of yours"));
        }
        gpu::fault_of(&self.device, buffer, offset, bytes).map_or(Ok(()), |problem| Err(invalid(what, problem)))
    }

    fn transfer(
        &self,
        pass: &mut wgpu::ComputePass,
        Transfer { kernel, jobs, source, destination, table, groups }: Transfer,
    ) {
        let jobs =
            gpu::filled_buffer(&self.device, "drapery.jobs", bytemuck::cast_slice(jobs), wgpu::BufferUsages::STORAGE);
        let buffers = [&jobs, source, destination, table.unwrap_or(&jobs)].map(|own| gpu::bindable(&self.device, own));
        pass.set_pipeline(&self.pipelines.of(kernel));
        pass.set_bind_group(0, &gpu::group(&self.device, self.pipelines.layout(Bindings::Transfer), buffers), &[]);
        pass.dispatch_workgroups(groups[0], groups[1], groups[2]);
    }
}
