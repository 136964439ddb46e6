//! Compiles each variant of a kernel once, for any number of solvers.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::kernel::{Bindings, Kernel};
use super::source::Variant;
use super::warm::Warmed;
use crate::gpu;
use crate::solver::records::NUMBER_COUNT;

/// The compute pipelines of one device. Clones share them, so one can [`warm`](Self::warm) or
/// [compile](Self::compile_next) on a thread of yours while solvers use the others.
#[derive(Clone)]
pub struct Pipelines(Arc<Shared>);

struct Shared {
    device: wgpu::Device,
    cache: Option<wgpu::PipelineCache>,
    /// For each of [`Bindings`].
    layouts: [(wgpu::BindGroupLayout, wgpu::PipelineLayout); 3],
    numbers: wgpu::BindGroup,
    number_stride: u32,
    /// Never held while the driver compiles.
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// `None` from when one is asked for until it is ready.
    pipelines: HashMap<(&'static str, Variant), Option<wgpu::ComputePipeline>>,
    queue: VecDeque<(&'static Kernel, Variant)>,
    compiled: usize,
    /// Those with the fewest features first.
    warmed: Arc<Vec<Warmed>>,
}

/// What is done about a pipeline that is not ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compiling {
    Now,
    /// It is queued for the caller.
    Later,
    Never,
}

impl Pipelines {
    /// None yet. They are made through `cache`, if you give one.
    pub fn new(device: &wgpu::Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        let compute = wgpu::ShaderStages::COMPUTE;
        let number = gpu::buffer_binding(wgpu::BufferBindingType::Uniform, true);
        let numbers_layout = gpu::group_layout(device, compute, &[number; 5]);
        let number_stride = device.limits().min_uniform_buffer_offset_alignment;
        let table: Vec<u32> = (0..NUMBER_COUNT * number_stride / 4).map(|word| word / (number_stride / 4)).collect();
        let table =
            gpu::filled_buffer(device, "drapery.numbers", bytemuck::cast_slice(&table), wgpu::BufferUsages::UNIFORM);
        let numbers = gpu::group(device, &numbers_layout, (0..5).map(|_| gpu::window(&table, 16)));
        let layout = |read_only: &[bool], second: Option<&wgpu::BindGroupLayout>| {
            let storage = |&read_only| gpu::buffer_binding(wgpu::BufferBindingType::Storage { read_only }, false);
            let first = gpu::group_layout(device, compute, &Vec::from_iter(read_only.iter().map(storage)));
            let whole = gpu::pipeline_layout(device, &Vec::from_iter([&first].into_iter().chain(second)));
            (first, whole)
        };
        let layouts = [
            layout(&[true, true, true, false, false, false, false, true], Some(&numbers_layout)),
            layout(&[true, false], None),
            layout(&[true, true, false, true], None),
        ];
        let (device, cache, known) = (device.clone(), cache.cloned(), Mutex::default());
        Self(Arc::new(Shared { device, cache, layouts, numbers, number_stride, known }))
    }

    /// Compiles one of the pipelines that a solver has [put off](crate::Solver::defer_compiling), which can take a
    /// second. Returns `false` if there was none.
    pub fn compile_next(&self) -> bool {
        let next = self.known().queue.pop_front();
        next.map(|(kernel, variant)| self.compile(kernel, variant)).is_some()
    }

    /// How many are queued for [`compile_next`](Self::compile_next).
    pub fn queued(&self) -> usize {
        self.known().queue.len()
    }

    /// How many have been compiled.
    pub fn compiled(&self) -> usize {
        self.known().compiled
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    pub(crate) fn layout(&self, bindings: Bindings) -> &wgpu::BindGroupLayout {
        &self.0.layouts[bindings as usize].0
    }

    /// The group and the dynamic offsets that pass these numbers to a dispatch.
    pub(crate) fn numbers(&self, numbers: [u32; 5]) -> (&wgpu::BindGroup, [u32; 5]) {
        (&self.0.numbers, numbers.map(|number| number * self.0.number_stride))
    }

    pub(crate) fn warmed(&self) -> Arc<Vec<Warmed>> {
        self.known().warmed.clone()
    }

    /// Call once its pipelines are ready.
    pub(super) fn add_warmed(&self, new: Warmed) {
        let mut known = self.known();
        if !known.warmed.contains(&new) {
            let all = Arc::make_mut(&mut known.warmed);
            all.push(new);
            all.sort_by_key(Warmed::breadth);
        }
    }

    pub(crate) fn find(
        &self,
        kernel: &'static Kernel,
        variant: Variant,
        compiling: Compiling,
    ) -> Option<wgpu::ComputePipeline> {
        if compiling == Compiling::Now {
            return Some(self.compile(kernel, variant));
        }
        let mut known = self.known();
        if compiling == Compiling::Later && !known.pipelines.contains_key(&(kernel.name, variant)) {
            known.pipelines.insert((kernel.name, variant), None);
            known.queue.push_back((kernel, variant));
        }
        known.pipelines.get(&(kernel.name, variant))?.clone()
    }

    /// Of a kernel that belongs to no plan. It is compiled now, unless it has been.
    pub(crate) fn of(&self, kernel: &'static Kernel) -> wgpu::ComputePipeline {
        self.compile(kernel, kernel.only_variant())
    }

    pub(super) fn compile(&self, kernel: &'static Kernel, variant: Variant) -> wgpu::ComputePipeline {
        if let Some(ready) = self.find(kernel, variant, Compiling::Never) {
            return ready;
        }
        let (Shared { device, cache, layouts, .. }, label) = (&*self.0, format!("drapery.{}", kernel.name));
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&label),
            layout: Some(&layouts[kernel.bindings() as usize].1),
            module: &gpu::shader(device, &label, kernel.source(variant, device.adapter_info().device_type)),
            entry_point: Some("main"),
            // Every kernel writes its workgroup memory before it uses it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: cache.as_ref(),
        });
        let mut known = self.known();
        known.compiled += 1;
        known.queue.retain(|(own, of)| (own.name, *of) != (kernel.name, variant));
        known.pipelines.entry((kernel.name, variant)).or_default().get_or_insert(pipeline).clone()
    }
}

impl std::fmt::Debug for Pipelines {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Pipelines").field("compiled", &self.compiled()).finish_non_exhaustive()
    }
}
