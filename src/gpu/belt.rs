//! Staging buffers that come back once the GPU has read them.
//!
//! `Queue::write_buffer` lands before a whole submission, so two steps in one encoder would both see the second's
//! inputs. Here each step copies from a buffer of its own. wgpu's `StagingBelt` creates its buffers on demand, and
//! panics if it cannot map one; a step may do neither.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

/// Steps that can be on their way at once before another buffer is needed.
const DEPTH: usize = 4;

#[derive(Default)]
pub(crate) struct Belt {
    /// Mapped, and ready to be written.
    free: Arc<Mutex<Vec<wgpu::Buffer>>>,
    size: u64,
    count: usize,
}

fn lock(free: &Mutex<Vec<wgpu::Buffer>>) -> MutexGuard<'_, Vec<wgpu::Buffer>> {
    free.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Belt {
    /// Makes sure that uploads of up to `size` bytes find a buffer.
    pub fn reserve(&mut self, device: &wgpu::Device, size: u64) {
        if size > self.size {
            *self = Self {
                size: (size + size / 4).next_multiple_of(256).min(device.limits().max_buffer_size),
                ..Self::default()
            };
            let fresh = (0..DEPTH).map(|_| self.create(device)).collect();
            *lock(&self.free) = fresh;
        }
    }

    fn create(&mut self, device: &wgpu::Device) -> wgpu::Buffer {
        self.count += 1;
        device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("drapery.staging"),
            size: self.size,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.size * self.count as u64
    }

    /// Copies each run of bytes to the start of its buffer, or after the run before it if that has the same buffer.
    /// Returns the number of bytes.
    pub fn upload<'a>(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        runs: impl IntoIterator<Item = (&'a wgpu::Buffer, &'a [u8])>,
    ) -> Result<u64> {
        let ready = lock(&self.free).pop();
        let staging = ready.unwrap_or_else(|| self.create(device));
        let mut view = staging.get_mapped_range_mut(..).map_err(|_| Error::DeviceLost)?;
        let (mut runs, mut start, mut end) = (runs.into_iter().peekable(), 0, 0);
        while let Some((target, bytes)) = runs.next() {
            view.slice(end..end + bytes.len()).copy_from_slice(bytes);
            end += bytes.len();
            if runs.peek().is_none_or(|next| next.0 != target) {
                encoder.copy_buffer_to_buffer(&staging, start as u64, target, 0, (end - start) as u64);
                start = end;
            }
        }
        drop(view);
        staging.unmap();
        let (free, returned) = (Arc::downgrade(&self.free), staging.clone());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., move |mapped| {
            if let (Ok(()), Some(free)) = (mapped, free.upgrade()) {
                lock(&free).push(returned);
            }
        });
        Ok(end as u64)
    }
}
