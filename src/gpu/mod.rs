//! Buffers and transfers. Nothing here knows about cloth.

mod belt;
#[cfg(test)]
mod checks;
mod loss;
mod pool;
mod readback;
mod receipt;
mod record;
mod timestamps;

pub(crate) use belt::Belt;
#[cfg(test)]
pub(crate) use checks::{assert_same_layout, assert_translates};
pub(crate) use loss::Canary;
#[cfg(feature = "scene")]
pub(crate) use loss::poll;
pub(crate) use pool::{Pool, Span, Transfer};
pub use readback::Readback;
pub(crate) use receipt::{Fate, Receipt};
#[cfg(test)]
pub(crate) use record::RecordLayout;
pub(crate) use record::{Twin, Wgsl, record};
pub(crate) use timestamps::Filler;
#[cfg(feature = "scene")]
pub(crate) use timestamps::milliseconds;

/// Whether a thread may wait for the GPU. In a browser it may not.
pub(crate) const CAN_BLOCK: bool = cfg!(not(target_family = "wasm"));

pub(crate) fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

pub(crate) fn filled_buffer(
    device: &wgpu::Device,
    label: &str,
    contents: &[u8],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let size = (contents.len() as u64).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT).max(wgpu::COPY_BUFFER_ALIGNMENT);
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: true });
    // On a lost device there is nothing to write to, where wgpu's own helper would panic. The next step reports the loss.
    if let Ok(mut view) = buffer.get_mapped_range_mut(..) {
        view.slice(..contents.len()).copy_from_slice(contents);
        drop(view);
        buffer.unmap();
    }
    buffer
}

pub(crate) fn shader(device: &wgpu::Device, label: &str, source: String) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

pub(crate) fn begin_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, label: &str) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None })
}

/// A layout with these bindings, numbered from 0.
pub(crate) fn group_layout(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    bindings: &[wgpu::BindingType],
) -> wgpu::BindGroupLayout {
    let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = bindings.iter().zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("drapery"), entries: &entries })
}

pub(crate) fn buffer_binding(ty: wgpu::BufferBindingType, has_dynamic_offset: bool) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

/// A group of these resources, numbered from 0.
pub(crate) fn group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.into_iter().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("drapery"), layout, entries: &entries })
}

pub(crate) fn pipeline_layout(device: &wgpu::Device, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    let bind_group_layouts = &groups.iter().copied().map(Some).collect::<Vec<_>>();
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some("drapery"),
        bind_group_layouts,
        immediate_size: 0,
    })
}

/// The first `size` bytes of a buffer, for binding at a dynamic offset.
pub(crate) fn window(buffer: &wgpu::Buffer, size: usize) -> wgpu::BindingResource<'_> {
    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(size as u64) })
}

/// Bytes. Shaders count words in a `u32`.
fn binding_limit(device: &wgpu::Device) -> u64 {
    device.limits().max_storage_buffer_binding_size.min(1 << 33)
}

/// As much of a buffer as one binding holds.
pub(crate) fn bindable<'a>(device: &wgpu::Device, buffer: &'a wgpu::Buffer) -> wgpu::BindingResource<'a> {
    let size = wgpu::BufferSize::new(buffer.size().min(binding_limit(device)) / 4 * 4);
    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
}

/// What keeps a shader from these bytes of a buffer of the caller's, if anything does.
pub(crate) fn fault_of(device: &wgpu::Device, buffer: &wgpu::Buffer, offset: u64, bytes: u64) -> Option<String> {
    let (end, limit) = (offset.saturating_add(bytes), binding_limit(device));
    if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
        Some("cannot be bound; create it with `STORAGE`".into())
    } else if !offset.is_multiple_of(4) {
        Some(format!("has the offset {offset}, which must be a multiple of 4"))
    } else if end > buffer.size() {
        Some(format!("has {} bytes, but needs {end}", buffer.size()))
    } else {
        (end > limit).then(|| format!("is used up to byte {end}, but this device binds {limit}; use several buffers"))
    }
}

/// At least so many workgroups, in rows that WebGPU allows.
pub(crate) fn grid(count: u32) -> [u32; 2] {
    let rows = count.div_ceil(65_535).max(1);
    [count.div_ceil(rows), rows]
}
