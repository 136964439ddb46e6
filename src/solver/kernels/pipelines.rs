//! Compiles each variant of a kernel once.

use std::collections::HashMap;

use super::kernel::Kernel;
use super::source::Variant;
use crate::gpu;
use crate::solver::records::NUMBER_COUNT;

/// The layouts that every kernel shares, and the pipelines made so far.
pub(crate) struct Pipelines {
    pub pools_layout: wgpu::BindGroupLayout,
    /// Bound at five dynamic offsets, each `number_stride` times the number wanted.
    pub numbers: wgpu::BindGroup,
    pub number_stride: u32,
    /// Nothing is compiled.
    pub is_off: bool,
    layout: wgpu::PipelineLayout,
    compiled: HashMap<(&'static str, Variant), wgpu::ComputePipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let compute = wgpu::ShaderStages::COMPUTE;
        let storage = |read_only| gpu::buffer_binding(wgpu::BufferBindingType::Storage { read_only }, false);
        let pools_layout =
            gpu::group_layout(device, compute, &[true, true, true, false, false, false, false, true].map(storage));
        let number = gpu::buffer_binding(wgpu::BufferBindingType::Uniform, true);
        let numbers_layout = gpu::group_layout(device, compute, &[number; 5]);
        let number_stride = device.limits().min_uniform_buffer_offset_alignment;
        let table: Vec<u32> = (0..NUMBER_COUNT * number_stride / 4).map(|word| word / (number_stride / 4)).collect();
        let table =
            gpu::filled_buffer(device, "drapery.numbers", bytemuck::cast_slice(&table), wgpu::BufferUsages::UNIFORM);
        let numbers = gpu::group(device, &numbers_layout, (0..5).map(|_| gpu::window(&table, 16)));
        let layout = gpu::pipeline_layout(device, &[&pools_layout, &numbers_layout]);
        Self { pools_layout, numbers, number_stride, is_off: false, layout, compiled: HashMap::new() }
    }

    pub fn get(&mut self, device: &wgpu::Device, kernel: &Kernel, variant: Variant) -> wgpu::ComputePipeline {
        let compile = || kernel.compile(device, &self.layout, variant);
        self.compiled.entry((kernel.name, variant)).or_insert_with(compile).clone()
    }
}

impl Kernel {
    pub fn compile(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::PipelineLayout,
        variant: Variant,
    ) -> wgpu::ComputePipeline {
        let label = format!("drapery.{}", self.name);
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&label),
            layout: Some(layout),
            module: &gpu::shader(device, &label, self.source(variant)),
            entry_point: Some("main"),
            // Every kernel writes its workgroup memory before it uses it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}
