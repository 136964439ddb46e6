//! Finds out that a device is lost, without its callback, which belongs to the caller.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages as Usage;

use crate::error::{Error, Result};

fn mapped_buffer(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    // Vulkan refuses a buffer that is only mapped.
    let (label, usage) = (Some(label), Usage::MAP_WRITE | Usage::COPY_SRC);
    device.create_buffer(&wgpu::BufferDescriptor { label, size: 8, usage, mapped_at_creation: true })
}

/// A lost device makes only invalid buffers. A browser hides that.
pub(crate) fn is_lost(device: &wgpu::Device) -> bool {
    mapped_buffer(device, "drapery.probe").get_mapped_range_mut(..).is_err()
}

/// As `Device::poll`, which panics if it is the first to see that the device is lost.
pub(crate) fn poll(device: &wgpu::Device, how: wgpu::PollType) -> Result<()> {
    match catch_unwind(AssertUnwindSafe(|| device.poll(how))) {
        Ok(Ok(_)) => Ok(()),
        _ if is_lost(device) => Err(Error::DeviceLost),
        Ok(Err(error)) => Err(Error::Readback(error.to_string())),
        Err(panic) => resume_unwind(panic),
    }
}

/// A buffer that is mapped again and again, which a lost device refuses. It serves where no buffer may be created.
pub(crate) struct Canary {
    buffer: wgpu::Buffer,
    /// Whether the last request was met, once that is known.
    mapped: Arc<OnceLock<bool>>,
}

impl Canary {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { buffer: mapped_buffer(device, "drapery.canary"), mapped: Arc::new(true.into()) }
    }

    pub fn check(&mut self) -> Result<()> {
        // A request that is under way is left alone, since another thread's poll may be meeting it.
        if self.mapped.get() == Some(&true) {
            self.buffer.get_mapped_range_mut(..).map_err(|_| Error::DeviceLost)?;
            self.buffer.unmap();
            self.mapped = Arc::default();
            let mapped = self.mapped.clone();
            self.buffer.map_async(wgpu::MapMode::Write, .., move |result| _ = mapped.set(result.is_ok()));
        }
        if self.mapped.get() == Some(&false) { Err(Error::DeviceLost) } else { Ok(()) }
    }
}
