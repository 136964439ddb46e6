//! Writes vertices into the caller's own buffers, in the caller's own layout.

use glam::Mat4;

use super::{Transfer, VERTEX_WORDS};
use crate::desc::ClothId;
use crate::error::{Result, check_range, check_vector, invalid};
use crate::gpu::begin_pass;
use crate::solver::Solver;
use crate::solver::jobs::{Jobs, words};
use crate::solver::kernels::{EACH_OF_JOB, Features, Kernel, TRANSFER, Workgroup, shaders};
use crate::solver::records::ABSENT;

pub(super) static DELIVER: Kernel = Kernel {
    name: "Deliver",
    sources: &[TRANSFER, shaders!["transfer/deliver"], EACH_OF_JOB],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(128),
};

/// In a dispatch, a row of workgroups each.
const MOST_JOBS: u32 = 65_535;
/// Flags above the stride, as `deliver.wgsl` has them.
const GOES_ON: u32 = 1 << 31;
const AS_OFFSET: u32 = 1 << 30;

/// Where a cloth's vertices go in a buffer of yours, which needs `STORAGE`. Offsets and the stride are in bytes, and
/// are multiples of 4. Bytes that no attribute takes are left alone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VertexTarget {
    /// The buffer.
    pub buffer: wgpu::Buffer,
    /// Before the first vertex.
    pub offset: u64,
    /// From one vertex to the next.
    pub stride: u32,
    /// Within a vertex, of three `f32`.
    pub position: u32,
    /// Of three more.
    pub normal: Option<u32>,
    /// Of four.
    pub tangent: Option<u32>,
    /// Of three, for motion vectors: the position that the last such write left here. It is the present one the first
    /// time, and after a teleport, a reset or a change of buffer or offset.
    pub last_position: Option<u32>,
    /// Writes that as the way back from the present position, which is how a morph target holds it.
    pub last_is_offset: bool,
    /// From the solver's world to the space that you want them in. It may scale its axes unequally.
    pub transform: Mat4,
}

impl VertexTarget {
    /// With only a position, at the start of each vertex.
    pub fn new(buffer: &wgpu::Buffer, offset: u64, stride: u32) -> Self {
        let (position, normal, tangent, last_position, last_is_offset, transform) = Default::default();
        let buffer = buffer.clone();
        Self { buffer, offset, stride, position, normal, tangent, last_position, last_is_offset, transform }
    }

    fn attributes(&self) -> [Option<u32>; 4] {
        [Some(self.position), self.normal, self.tangent, self.last_position]
    }

    /// Returns the bytes up to the end of a vertex's last attribute.
    fn check(&self) -> Result<u64> {
        check_vector("the vertex target's translation", self.transform.w_axis.truncate())?;
        for axis in [self.transform.x_axis, self.transform.y_axis, self.transform.z_axis] {
            check_range("the vertex target's scale", axis.truncate().length(), 1e-6..=1e6)?;
        }
        let sized = self.attributes().into_iter().zip([12, 12, 16, 12]);
        let mut parts: Vec<_> = sized.filter_map(|(at, size)| Some((u64::from(at?), size))).collect();
        parts.sort_unstable();
        let next = parts.iter().skip(1).map(|part| part.0).chain([self.stride.into()]);
        if !self.stride.is_multiple_of(4)
            || parts.iter().zip(next).any(|(&(at, size), next)| at % 4 != 0 || at + size > next)
        {
            let problem =
                "needs a stride and offsets that are multiples of 4, and attributes that fit side by side in it";
            return Err(invalid("the vertex target", problem));
        }
        Ok(parts.last().map_or(0, |(at, size)| at + size))
    }
}

impl Solver {
    /// Records a copy of each cloth's vertices into a buffer of yours. Call it once for each frame that you draw, after
    /// that frame's steps. All the cloths that go to one buffer share a dispatch.
    pub fn write_vertices(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        targets: &[(ClothId, VertexTarget)],
    ) -> Result<()> {
        for (id, target) in targets {
            let before_last = u64::from(target.stride) * (self.output_of(*id)?.1.len() as u64).saturating_sub(1);
            self.check_destination("the vertex target", &target.buffer, target.offset, before_last + target.check()?)?;
        }
        self.settle(encoder, targets.iter().map(|own| own.0))?;
        let mut dispatches = Vec::<(usize, &wgpu::Buffer, Jobs)>::new();
        for (id, target @ VertexTarget { buffer, offset, transform, .. }) in targets {
            let ((page, span), cloth) = (self.output_of(*id)?, self.cloths.get_mut(id.0)?);
            let here = (buffer.clone(), offset + u64::from(target.position));
            let goes_on = target.last_position.is_some() && cloth.delivered.replace(here.clone()) == Some(here);
            let job = [
                [
                    VERTEX_WORDS * span.start,
                    span.len() as u32,
                    (offset / 4) as u32,
                    (target.stride / 4)
                        | (GOES_ON * u32::from(goes_on))
                        | (AS_OFFSET * u32::from(target.last_is_offset)),
                ],
                target.attributes().map(|at| at.map_or(ABSENT, |at| at / 4)),
                words(transform.row(0)),
                words(transform.row(1)),
                words(transform.row(2)),
            ];
            let is_open =
                |own: &(usize, &wgpu::Buffer, Jobs)| (own.0, own.1) == (page, buffer) && own.2.count < MOST_JOBS;
            let place = dispatches.iter().rposition(is_open).unwrap_or_else(|| {
                dispatches.push((page, buffer, Jobs::default()));
                dispatches.len() - 1
            });
            dispatches[place].2.push(job, span.len() as u32);
        }
        let pass = &mut begin_pass(encoder, "drapery.vertices");
        for (page, destination, jobs) in dispatches {
            let (source, [across, rows]) = (self.pages[page].output.buffer(), jobs.groups());
            let (jobs, groups) = (&jobs.elements[..], [across, rows, 1]);
            self.transfer(pass, Transfer { kernel: &DELIVER, jobs, source, destination, table: None, groups });
        }
        Ok(())
    }
}
