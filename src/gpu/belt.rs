//! Staging buffers that come back once the GPU has read them.
//!
//! `Queue::write_buffer` lands before a whole submission, so two steps in one encoder would both see the second's
//! inputs. Here each step copies from a buffer of its own. wgpu's `StagingBelt` creates its buffers on demand, and
//! panics if it cannot map one; a step may do neither.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::pool::is_sparse;
use crate::error::{Error, Result};

/// Steps that can be on their way at once before another buffer is needed.
const DEPTH: usize = 4;

#[derive(Default)]
pub(crate) struct Belt {
    /// Each buffer that is away has a weak reference to it.
    returns: Arc<Mutex<Returns>>,
    size: u64,
}

#[derive(Default)]
struct Returns {
    /// Mapped, and ready to be written.
    free: Vec<wgpu::Buffer>,
    /// Only a lost device refuses to map one.
    was_refused: bool,
}

fn lock(returns: &Mutex<Returns>) -> MutexGuard<'_, Returns> {
    returns.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Belt {
    /// Makes sure that uploads of up to `size` bytes find a buffer, and not one that is far too large.
    pub fn reserve(&mut self, device: &wgpu::Device, size: u64) {
        if size > self.size || is_sparse(size, self.size) {
            *self = Self {
                size: (size + size / 4).max(1).next_multiple_of(256).min(device.limits().max_buffer_size),
                ..Self::default()
            };
            lock(&self.returns).free = (0..DEPTH).map(|_| self.create(device)).collect();
        }
    }

    fn create(&self, device: &wgpu::Device) -> wgpu::Buffer {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("drapery.staging"),
            size: self.size,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        })
    }

    pub fn holds(&self, bytes: u64) -> bool {
        bytes <= self.size
    }

    pub fn bytes(&self) -> u64 {
        self.size * (lock(&self.returns).free.len() + Arc::weak_count(&self.returns)) as u64
    }

    /// Copies each run of bytes to the start of its buffer, or after the run before it if that has the same buffer.
    /// Returns the number of bytes.
    pub fn upload<'a>(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        runs: impl IntoIterator<Item = (&'a wgpu::Buffer, &'a [u8])>,
    ) -> Result<u64> {
        let mut last: Option<(&wgpu::Buffer, u64)> = None;
        let place = |(target, bytes): (&'a wgpu::Buffer, &'a [u8])| {
            let offset = last.filter(|last| last.0 == target).map_or(0, |last| last.1);
            last = Some((target, offset + bytes.len() as u64));
            (target, offset, bytes)
        };
        self.upload_at(device, encoder, runs.into_iter().map(place))
    }

    /// The same, each to its own offset.
    pub fn upload_at<'a>(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        runs: impl IntoIterator<Item = (&'a wgpu::Buffer, u64, &'a [u8])>,
    ) -> Result<u64> {
        let ready = match &mut *lock(&self.returns) {
            Returns { was_refused: true, .. } => return Err(Error::DeviceLost),
            Returns { free, .. } => free.pop(),
        };
        let staging = ready.unwrap_or_else(|| self.create(device));
        let mut view = staging.get_mapped_range_mut(..).map_err(|_| Error::DeviceLost)?;
        let (mut runs, mut start, mut end) = (runs.into_iter().peekable(), 0, 0);
        while let Some((target, offset, bytes)) = runs.next() {
            view.slice(end..end + bytes.len()).copy_from_slice(bytes);
            end += bytes.len();
            let (after, size) = (offset + bytes.len() as u64, (end - start) as u64);
            if runs.peek().is_none_or(|next| (next.0, next.1) != (target, after)) {
                encoder.copy_buffer_to_buffer(&staging, start as u64, target, after - size, size);
                start = end;
            }
        }
        drop(view);
        staging.unmap();
        let (returns, returned) = (Arc::downgrade(&self.returns), staging.clone());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., move |mapped| {
            if let Some(returns) = returns.upgrade() {
                let mut returns = lock(&returns);
                returns.was_refused |= mapped.is_err();
                returns.free.extend(mapped.ok().map(|()| returned));
            }
        });
        Ok(end as u64)
    }
}
