//! Work on a page that only a few cloths need in a step. It goes by a list of jobs in `inputs`, with a row of
//! workgroups for each, so that it costs the other cloths nothing. `shaders/shared/jobs.wgsl` reads the list.

use glam::Vec4;

use super::Solver;
use super::kernels::{Kernel, Pipelines};
use super::page::Page;
use super::records::{JOB_CHUNK, NUMBER_COUNT};
use super::schedule::{Launch, Phase};

/// Those of one dispatch, all of one size.
#[derive(Default)]
pub(crate) struct Jobs {
    pub elements: Vec<[u32; 4]>,
    pub count: u32,
    /// The most that one has.
    pub items: u32,
}

impl Jobs {
    pub fn push<const N: usize>(&mut self, job: [[u32; 4]; N], items: u32) {
        self.elements.extend(job);
        (self.count, self.items) = (self.count + 1, self.items.max(items));
    }

    pub fn clear(&mut self) {
        self.elements.clear();
        (self.count, self.items) = (0, 0);
    }

    pub fn groups(&self) -> [u32; 2] {
        [self.items.div_ceil(JOB_CHUNK).max(1), self.count]
    }
}

/// A vector and one more number, as an element.
pub(crate) fn words(vector: impl Into<Vec4>) -> [u32; 4] {
    bytemuck::cast(vector.into())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Before(Phase),
    After(Phase),
}

pub(crate) struct JobDispatch {
    pub moment: Moment,
    /// Whether it is for bone cloth that can lead.
    pub leads: bool,
    kernel: &'static Kernel,
    pipeline: wgpu::ComputePipeline,
    jobs_at: u32,
    groups: [u32; 2],
}

impl JobDispatch {
    pub fn launch<'a>(&'a self, page: &'a Page, pipelines: &'a Pipelines) -> Launch<'a> {
        let [high, middle, low] = [2, 1, 0].map(|place| self.jobs_at / NUMBER_COUNT.pow(place) % NUMBER_COUNT);
        let (pools, numbers) = (page.bind_group(Phase::Output), Some(pipelines.numbers([high, middle, low, 0, 0])));
        Launch { kernel: self.kernel, pipeline: &self.pipeline, pools, numbers, groups: self.groups }
    }
}

impl Solver {
    /// Adds jobs to the step of the page that is being packed. The call that asked for them has compiled the kernel.
    pub(super) fn queue(&mut self, page: usize, kernel: &'static Kernel, moment: Moment, leads: bool, jobs: &Jobs) {
        if jobs.count > 0 {
            let (pipeline, jobs_at) = (self.pipelines.of(kernel), self.step_inputs.push(&jobs.elements));
            self.pages[page].jobs.push(JobDispatch { moment, leads, kernel, pipeline, jobs_at, groups: jobs.groups() });
        }
    }

    /// Sets inputs aside for jobs of the next step.
    pub(super) fn expect_jobs(&mut self, page: usize, elements: u32) {
        self.pages[page].job_inputs += elements;
        self.make_ready(page);
    }
}
