//! The vertex buffer, and reading results back.

use std::ops::Range;

use super::Solver;
use super::kernels::{SLEEP_DELAY, STATUS_SIZE, StatusRecord};
use crate::desc::ClothId;
use crate::error::{Result, invalid};
use crate::gpu::{Pool, Readback, Span};
use crate::mesh::Vertex;

/// What only the GPU knows about a cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClothStatus {
    /// Whether the last step left it alone.
    pub asleep: bool,
    /// How many colliders were within its reach.
    pub near_colliders: u32,
    /// How often in the last step a particle's or edge's contact list had no room. Such pairs move slowly instead of
    /// crossing; [`Solver::grow_contact_lists`] makes room.
    pub full_contact_lists: u32,
    /// How often since it was added or reset the GPU has found it not finite, and started it again from its pose.
    pub recoveries: u32,
}

pub(super) fn part(pool: &Pool, span: Span) -> (&wgpu::Buffer, Range<u64>) {
    (pool.buffer(), pool.bytes(span.start)..pool.bytes(span.end))
}

impl Solver {
    /// A cloth's [`Vertex`] array on the GPU, in the order of [`ClothShape::mesh`](crate::ClothShape::mesh), for use as
    /// a vertex, storage or copy source. Adding a cloth may replace the buffer, so ask again after each step.
    pub fn vertices(&self, id: ClothId) -> Result<wgpu::BufferSlice<'_>> {
        let allocation = &self.cloths.get(id.0)?.allocation;
        if allocation.lease.output.is_empty() {
            return Err(invalid("this bone cloth", "was cooked with no mesh; take its `joints` instead"));
        }
        let (buffer, range) = part(&self.pages[allocation.page].output, allocation.lease.output.clone());
        Ok(buffer.slice(range))
    }

    /// Records a copy of each cloth's vertices to the host.
    pub fn read_vertices(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ClothId],
    ) -> Result<Readback<Vec<Vec<Vertex>>>> {
        self.step(encoder, 0.0)?;
        let locate = |id: &ClothId| {
            self.cloths
                .get(id.0)
                .map(|cloth| part(&self.pages[cloth.allocation.page].output, cloth.allocation.lease.output.clone()))
        };
        let parts = ids.iter().map(locate).collect::<Result<Vec<_>>>()?;
        Ok(Readback::record(&self.device, encoder, &parts, |parts| {
            parts.iter().map(|bytes| bytemuck::pod_collect_to_vec(bytes)).collect()
        }))
    }

    /// Records a copy of each cloth's status to the host.
    pub fn read_status(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ClothId],
    ) -> Result<Readback<Vec<ClothStatus>>> {
        self.step(encoder, 0.0)?;
        let locate = |id: &ClothId| {
            let cloth = self.cloths.get(id.0)?;
            let (page, state, sums) = (
                &self.pages[cloth.allocation.page],
                cloth.allocation.lease.state.start,
                cloth.allocation.record.sums_at,
            );
            Ok([
                part(&page.state, state..state + STATUS_SIZE),
                part(
                    &page.counters,
                    sums..sums + u32::from(cloth.setup.meets_cloth() || cloth.setup.bucket_count() > 0),
                ),
            ])
        };
        let decode = |parts: &[&[u8]]| {
            let status: StatusRecord = bytemuck::pod_read_unaligned(parts[0]);
            let full_contact_lists = bytemuck::try_pod_read_unaligned(parts[1]).unwrap_or(0);
            ClothStatus {
                asleep: status.calm >= SLEEP_DELAY,
                near_colliders: status.near_count,
                recoveries: status.recoveries + status.is_broken,
                full_contact_lists,
            }
        };
        let parts = ids.iter().map(locate).collect::<Result<Vec<_>>>()?.concat();
        Ok(Readback::record(&self.device, encoder, &parts, move |parts| parts.chunks(2).map(decode).collect()))
    }
}
