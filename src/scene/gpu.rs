//! Finds an adapter and opens it.

use crate::error::{Result, invalid};
use crate::gpu::{self, Readback};
use crate::solver::Solver;

const ADVICE: &str = "install your GPU's driver, or Mesa's software Vulkan driver (Debian: apt-get install mesa-vulkan-drivers libvulkan1)";

/// An open device, with the limits that suit the solver and timestamps where there are any.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// What it was opened on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!(
        "{} ({:?}{})",
        // A browser may keep the name to itself.
        if info.name.is_empty() { "an unnamed adapter" } else { &info.name },
        info.backend,
        if info.device_type == wgpu::DeviceType::Cpu { ", software" } else { "" }
    )
}

/// A device that runs nothing, with the limits of a large desktop GPU.
#[cfg(not(target_family = "wasm"))]
pub(super) fn largest_device() -> Result<wgpu::Device> {
    let required_limits = wgpu::Limits {
        max_compute_workgroup_storage_size: 48 << 10,
        max_compute_invocations_per_workgroup: 1024,
        max_compute_workgroup_size_x: 1024,
        max_storage_buffer_binding_size: i32::MAX as u64,
        max_buffer_size: i32::MAX as u64,
        ..Default::default()
    };
    Ok(wgpu::Device::noop(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }).0)
}

#[cfg(target_family = "wasm")]
pub(super) fn largest_device() -> Result<wgpu::Device> {
    Err(invalid("a check in a browser", "needs a device; give it one"))
}

impl Gpu {
    /// An instance on the back ends that run compute shaders. wgpu's environment variables, such as `WGPU_BACKEND`,
    /// apply.
    pub fn instance() -> wgpu::Instance {
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        wgpu::Instance::new(descriptor.with_env())
    }

    /// Opens the fastest adapter whose description holds `wanted`, in any case, and that can draw to `surface`.
    pub fn open(instance: &wgpu::Instance, wanted: Option<&str>, surface: Option<&wgpu::Surface>) -> Result<Self> {
        use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        adapters.sort_by_key(|adapter| {
            [(DiscreteGpu, 0), (IntegratedGpu, 1), (Cpu, 3)]
                .iter()
                .find(|kind| kind.0 == adapter.get_info().device_type)
                .map_or(2, |kind| kind.1)
        });
        let (names, wanted): (Vec<String>, _) = (adapters.iter().map(describe).collect(), wanted.unwrap_or_default());
        let Some(index) = names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) else {
            let problem = if names.is_empty() {
                format!("was found; {ADVICE}")
            } else {
                format!("matches \"{wanted}\"; there is {}", names.join(", and "))
            };
            return Err(invalid("no GPU adapter", problem));
        };
        let limits = Solver::limits(&adapters[index]);
        Self::with_limits(adapters.swap_remove(index), limits)
    }

    /// Opens an adapter with the caller's limits.
    pub fn with_limits(adapter: wgpu::Adapter, required_limits: wgpu::Limits) -> Result<Self> {
        pollster::block_on(Self::request(adapter, required_limits))
    }

    /// As [`with_limits`](Self::with_limits), in a form that a browser can await.
    pub async fn request(adapter: wgpu::Adapter, required_limits: wgpu::Limits) -> Result<Self> {
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            ..Default::default()
        });
        let (device, queue) = request
            .await
            .map_err(|error| invalid(describe(&adapter), format!("cannot be opened: {error}; {ADVICE}")))?;
        Ok(Self { adapter, device, queue })
    }

    /// The adapter's name and back end, and "software" if it is not a GPU.
    pub fn name(&self) -> String {
        describe(&self.adapter)
    }

    /// Records into a new encoder, and submits it even if `record` fails.
    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> (T, wgpu::SubmissionIndex) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        (record(&mut encoder), self.queue.submit([encoder.finish()]))
    }

    /// Waits until all that has been submitted is done, in a way that a browser allows.
    pub(crate) async fn finish(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        if gpu::CAN_BLOCK {
            return self.wait(submission);
        }
        let marker = gpu::buffer(&self.device, "drapery.marker", 4, wgpu::BufferUsages::COPY_SRC);
        self.submit(|encoder| Readback::record(&self.device, encoder, &[(&marker, 0..4)], |_| ())).0.arrival().await
    }

    /// Blocks until a submission is done.
    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        gpu::poll(&self.device, wgpu::PollType::Wait { submission_index: Some(submission), timeout: None })
    }
}
