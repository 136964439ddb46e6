//! The box round each cloth's vertices.

use glam::{Vec3, Vec4};

use super::{Transfer, VERTEX_WORDS};
use crate::desc::ClothId;
use crate::error::Result;
use crate::gpu::{self, Readback};
use crate::solver::Solver;
use crate::solver::kernels::{Features, Kernel, TRANSFER, Workgroup, shaders};

pub(super) static BOUND: Kernel = Kernel {
    name: "Bound",
    sources: &[TRANSFER, shaders!["transfer/bound"]],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(128),
};

/// Vertices that one workgroup takes.
const SLICE: u32 = 8192;
/// A corner is a vector of four.
pub(super) const BOX_WORDS: u32 = 8;
const BOX_BYTES: u64 = 4 * BOX_WORDS as u64;

/// The least box along the world's axes that holds every vertex of a cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// Its lowest corner, m.
    pub low: Vec3,
    /// Its highest.
    pub high: Vec3,
}

impl Solver {
    /// Records the [`Bounds`] of each cloth into your buffer, one after another from `offset`, for culling on the GPU.
    /// Each is two `vec4f`, the low corner and the high, with 1 in `w`. The buffer needs `STORAGE`.
    pub fn write_bounds(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ClothId],
        buffer: &wgpu::Buffer,
        offset: u64,
    ) -> Result<()> {
        self.check_destination("the buffer of bounds", buffer, offset, BOX_BYTES * ids.len() as u64)?;
        self.settle(encoder, ids.iter().copied())?;
        self.bound(&mut gpu::begin_pass(encoder, "drapery.bounds"), ids, buffer, (offset / 4) as u32)
    }

    /// Records a copy of each cloth's bounds to the host. They arrive a frame or two late, so grow them by the way that
    /// the cloth could go meanwhile.
    pub fn read_bounds(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &[ClothId],
    ) -> Result<Readback<Vec<Bounds>>> {
        let size = BOX_BYTES * ids.len() as u64;
        let buffer = self.result_buffer(size);
        self.write_bounds(encoder, ids, &buffer, 0)?;
        Ok(Readback::record(&self.device, encoder, &[(&buffer, 0..size)], |parts| {
            let boxes = bytemuck::pod_collect_to_vec::<u8, [Vec4; 2]>(parts[0]).into_iter();
            boxes.map(|[low, high]| Bounds { low: low.truncate(), high: high.truncate() }).collect()
        }))
    }

    /// It starts as zeros.
    pub(super) fn result_buffer(&self, size: u64) -> wgpu::Buffer {
        gpu::buffer(
            &self.device,
            "drapery.query",
            size.max(4),
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        )
    }

    /// Boxes each slice of each cloth, and then the corners of each cloth's slices. `first` is a word of `buffer`.
    pub(super) fn bound(
        &self,
        pass: &mut wgpu::ComputePass,
        ids: &[ClothId],
        buffer: &wgpu::Buffer,
        first: u32,
    ) -> Result<()> {
        // Each list starts with its length.
        let (mut of_pages, mut of_cloths, mut slices) = (vec![vec![[0; 4]]; self.pages.len()], vec![[0; 4]], 0);
        for (&id, number) in ids.iter().zip(0..) {
            let (page, span) = self.output_of(id)?;
            let count = (span.len() as u32).div_ceil(SLICE);
            of_cloths.push([BOX_WORDS * slices, 2 * count, BOX_WORDS / 2, first + BOX_WORDS * number]);
            for start in span.clone().step_by(SLICE as usize) {
                of_pages[page].push([
                    VERTEX_WORDS * start,
                    SLICE.min(span.end - start),
                    VERTEX_WORDS,
                    BOX_WORDS * slices,
                ]);
                slices += 1;
            }
        }
        let boxes = self.result_buffer(BOX_BYTES * u64::from(slices));
        let steps = of_pages.into_iter().zip(&self.pages).map(|(jobs, page)| (jobs, page.output.buffer(), &boxes));
        for (mut jobs, source, destination) in steps.chain([(of_cloths, &boxes, buffer)]).filter(|own| own.0.len() > 1)
        {
            jobs[0][0] = jobs.len() as u32 - 1;
            let [across, rows] = gpu::grid(jobs[0][0]);
            let groups = [across, rows, 1];
            self.transfer(pass, Transfer { kernel: &BOUND, jobs: &jobs, source, destination, table: None, groups });
        }
        Ok(())
    }
}
