//! Skeletons whose joints come from a buffer of the caller's. Each step takes them, once, into the buffer that every
//! page binds, where the pose before is kept too. The host never sees them.

use glam::Mat4;

use super::Skeleton;
use crate::desc::{JointBuffer, Key, SkeletonId};
use crate::error::{Result, check_limit, invalid};
use crate::gpu::{self, Belt, Pool, Span};
use crate::solver::Solver;
use crate::solver::kernels::{Bindings, Features, Kernel, Pipelines, TRANSFER, Workgroup, shaders};
use crate::solver::schedule::Launch;

pub(crate) static TAKE_JOINTS: Kernel = Kernel {
    name: "TakeJoints",
    sources: &[TRANSFER, shaders!["transfer/take_joints"]],
    features: Features::empty(),
    workgroup: Workgroup::Fixed(64),
};

/// In a job's second word: both of its poses are the new one.
const JUMPS: u32 = 1 << 31;

/// A skeleton's part.
#[derive(Clone)]
pub(crate) struct Feed {
    /// The pose that a step ends in, and then the one that it starts from.
    pub span: Span,
    buffer: wgpu::Buffer,
    /// Among that buffer's jobs.
    place: usize,
}

/// One buffer of the caller's.
struct Source {
    buffer: wgpu::Buffer,
    skeletons: Vec<Key>,
    /// `shaders/transfer/take_joints.wgsl` says what each holds.
    jobs: Vec<[u32; 4]>,
    has_jumps: bool,
    uploaded: Pool,
    belt: Belt,
    group: Option<(Vec<wgpu::Buffer>, wgpu::BindGroup)>,
    /// In this step.
    due: u32,
}

#[derive(Default)]
pub(crate) struct JointBuffers {
    sources: Vec<Source>,
    pipeline: Option<wgpu::ComputePipeline>,
}

impl JointBuffers {
    pub fn bytes(&self) -> u64 {
        self.sources.iter().map(|source| source.uploaded.buffer().size() + source.belt.bytes()).sum()
    }

    fn source_of(&mut self, device: &wgpu::Device, buffer: &wgpu::Buffer) -> &mut Source {
        let place = self.sources.iter().position(|source| source.buffer == *buffer).unwrap_or_else(|| {
            let uploaded = Pool::new(device, "drapery.joint_jobs", size_of::<[u32; 4]>(), wgpu::BufferUsages::empty());
            let (skeletons, jobs, has_jumps, belt, group, due) = Default::default();
            self.sources.push(Source {
                buffer: buffer.clone(),
                skeletons,
                jobs,
                has_jumps,
                uploaded,
                belt,
                group,
                due,
            });
            self.sources.len() - 1
        });
        &mut self.sources[place]
    }

    /// Call when the jobs or the buffer of poses have changed.
    pub fn make_ready(&mut self, pipelines: &Pipelines, poses: &wgpu::Buffer) {
        let device = pipelines.device();
        self.sources.retain(|source| !source.jobs.is_empty());
        for source in &mut self.sources {
            self.pipeline.get_or_insert_with(|| pipelines.of(&TAKE_JOINTS));
            let length = 1 + source.jobs.len() as u32;
            source.uploaded.resize(device, length);
            source.belt.reserve(device, source.uploaded.bytes(length));
            let buffers = [source.uploaded.buffer(), &source.buffer, poses, source.uploaded.buffer()];
            if source.group.as_ref().is_none_or(|(bound, _)| !bound.iter().eq(buffers)) {
                let bindings = buffers.map(|buffer| gpu::bindable(device, buffer));
                let group = gpu::group(device, pipelines.layout(Bindings::Transfer), bindings);
                source.group = Some((buffers.map(Clone::clone).into(), group));
            }
        }
    }

    /// For when the poses that the GPU keeps are not those of the last step.
    pub fn jump_all(&mut self) {
        for source in &mut self.sources {
            source.jobs.iter_mut().for_each(|job| job[1] |= JUMPS);
            source.has_jumps = true;
        }
    }

    /// A step of no time takes only the poses that jump. Returns the bytes sent.
    pub fn upload(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, steps: bool) -> Result<u64> {
        let mut sent = 0;
        for source in &mut self.sources {
            let jumping = source.jobs.iter().take_while(|_| !steps && source.has_jumps).filter(|job| job[1] >= JUMPS);
            let jumping: Vec<[u32; 4]> = jumping.copied().collect();
            let jobs = if steps { &source.jobs } else { &jumping };
            source.due = jobs.len() as u32;
            if !jobs.is_empty() {
                let runs = [&[[source.due; 4]][..], jobs];
                let runs = runs.map(|run| (source.uploaded.buffer(), bytemuck::cast_slice(run)));
                sent += source.belt.upload(device, encoder, runs)?;
            }
            if std::mem::take(&mut source.has_jumps) {
                source.jobs.iter_mut().for_each(|job| job[1] &= !JUMPS);
            }
        }
        Ok(sent)
    }

    pub fn launches<'a>(&'a self, sink: &mut dyn FnMut(Launch<'a>)) {
        for (source, pipeline) in self.sources.iter().filter(|source| source.due > 0).zip(self.pipeline.iter().cycle())
        {
            let (pools, groups) = (source.group.as_ref().map(|own| &own.1), gpu::grid(source.due));
            sink(Launch { kernel: &TAKE_JOINTS, pipeline, pools, numbers: None, groups });
        }
    }
}

impl JointBuffer {
    fn check(&self, device: &wgpu::Device) -> Result<()> {
        for (what, count) in [("joints", self.joints), ("morph weights", self.weights)] {
            check_limit(what, count, 1 << 16, "leave out those that move no cloth or collider")?;
        }
        let bytes = (size_of::<Mat4>() * self.joints + size_of::<f32>() * self.weights) as u64;
        match gpu::fault_of(device, &self.buffer, self.offset, bytes) {
            _ if self.joints == 0 => Err(invalid("the buffer of joints", "has none; a skeleton needs at least one")),
            Some(problem) => Err(invalid("the buffer of joints", problem)),
            None => Ok(()),
        }
    }
}

impl Solver {
    /// Adds a skeleton that takes its pose from your buffer as each step runs, in place of
    /// [`set_joints`](Self::set_joints). The matrices are those of [`add_skeleton`](Self::add_skeleton). One that is
    /// not finite is left as it was. Any number of skeletons can share a buffer, and then share one dispatch.
    ///
    /// It cannot pose a neural garment, or one that [follows bones](Self::follow_bones).
    pub fn add_skeleton_from(&mut self, source: &JointBuffer) -> Result<SkeletonId> {
        source.check(&self.device)?;
        let id = self.add_morphed_skeleton(&vec![Mat4::IDENTITY; source.joints], &vec![0.0; source.weights])?;
        let length = 6 * self.skeletons.get(id.0)?.joints.len() as u32;
        let span = self.allocate_shared(length, "use fewer joints").inspect_err(|_| _ = self.skeletons.remove(id.0))?;
        self.feed(id.0, source, span, JUMPS).map(|()| id)
    }

    /// Has such a skeleton take its next poses from another place, which must have as many joints and weights.
    pub fn set_joint_buffer(&mut self, id: SkeletonId, source: &JointBuffer) -> Result<()> {
        source.check(&self.device)?;
        let Skeleton { feed, joint_count, weight_count, .. } = self.skeletons.get(id.0)?;
        if feed.is_none() || (*joint_count, *weight_count) != (source.joints, source.weights) {
            let problem = "was not added from a buffer with as many joints and weights; use `add_skeleton_from`";
            return Err(invalid("this skeleton", problem));
        }
        self.take_feed(id.0)?.map_or(Ok(()), |(span, jumps)| self.feed(id.0, source, span, jumps))
    }

    fn feed(&mut self, key: Key, from: &JointBuffer, span: Span, jumps: u32) -> Result<()> {
        let source = self.joint_buffers.source_of(&self.device, &from.buffer);
        source.jobs.push([(from.offset / 4) as u32, span.start | jumps, from.joints as u32, from.weights as u32]);
        source.skeletons.push(key);
        source.has_jumps |= jumps != 0;
        self.skeletons.get_mut(key)?.feed =
            Some(Feed { span, buffer: from.buffer.clone(), place: source.jobs.len() - 1 });
        self.joint_buffers.make_ready(&self.pipelines, self.meshes.pool.buffer());
        Ok(())
    }

    /// Takes a skeleton's job off its list. Gives its span, and its bit for jumping.
    fn take_feed(&mut self, key: Key) -> Result<Option<(Span, u32)>> {
        let Some(Feed { span, buffer, place }) = self.skeletons.get_mut(key)?.feed.take() else { return Ok(None) };
        let source = self.joint_buffers.source_of(&self.device, &buffer);
        let job = source.jobs.swap_remove(place);
        source.skeletons.swap_remove(place);
        if let Some(&moved) = source.skeletons.get(place) {
            self.skeletons.get_mut(moved)?.feed.iter_mut().for_each(|feed| feed.place = place);
        }
        Ok(Some((span, job[1] & JUMPS)))
    }

    pub(crate) fn stop_feeding(&mut self, key: Key) -> Result<()> {
        if let Some((span, _)) = self.take_feed(key)? {
            self.free_shared(span);
            self.joint_buffers.make_ready(&self.pipelines, self.meshes.pool.buffer());
        }
        Ok(())
    }

    /// Makes the joints that were last given those that the next step starts from.
    pub(crate) fn jump_joints(&mut self, key: Key) -> Result<()> {
        self.skeletons.get_mut(key)?.jump();
        self.set_jump(key, true)
    }

    /// Of a skeleton that is fed.
    pub(crate) fn set_jump(&mut self, key: Key, jumps: bool) -> Result<()> {
        if let Some(Feed { buffer, place, span }) = &self.skeletons.get(key)?.feed {
            let source = self.joint_buffers.source_of(&self.device, buffer);
            source.jobs[*place][1] = span.start | if jumps { JUMPS } else { 0 };
            source.has_jumps |= jumps;
        }
        Ok(())
    }
}
