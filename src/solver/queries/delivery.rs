//! Writes vertices into the caller's own buffers, in the caller's own layout.

use super::{Transfer, VERTEX_WORDS, begin_pass};
use crate::desc::ClothId;
use crate::error::{Result, invalid};
use crate::solver::Solver;
use crate::solver::jobs::{Jobs, words};
use crate::solver::kernels::{EACH_OF_JOB, Features, Kernel, TRANSFER, Workgroup, shaders};
use crate::solver::records::ABSENT;
use crate::transform::Transform;

pub(super) static DELIVER: Kernel = Kernel {
    name: "Deliver",
    sources: &[TRANSFER, shaders!["transfer/deliver"], EACH_OF_JOB],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(128),
};

/// In a dispatch, a row of workgroups each.
const MOST_JOBS: u32 = 65_535;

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
    /// From the solver's world to the space that you want them in.
    pub transform: Transform,
}

impl VertexTarget {
    /// With only a position, at the start of each vertex.
    pub fn new(buffer: &wgpu::Buffer, offset: u64, stride: u32) -> Self {
        let (normal, tangent, last_position, transform) = Default::default();
        Self { buffer: buffer.clone(), offset, stride, position: 0, normal, tangent, last_position, transform }
    }

    fn attributes(&self) -> [Option<u32>; 4] {
        [Some(self.position), self.normal, self.tangent, self.last_position]
    }

    /// Returns the bytes up to the end of a vertex's last attribute.
    fn check(&self) -> Result<u64> {
        self.transform.check()?;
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
                    (target.stride / 4) | (u32::from(goes_on) << 31),
                ],
                target.attributes().map(|at| at.map_or(ABSENT, |at| at / 4)),
                words(transform.rotation.normalize()),
                words(transform.translation.extend(transform.scale)),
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
