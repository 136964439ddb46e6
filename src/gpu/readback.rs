//! Copies from the GPU to the host.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::{Poll, Waker};

use super::CAN_BLOCK;
use super::loss::{is_lost, poll};
use super::receipt::{Fate, Receipt};
use crate::error::{Error, Result};

/// Bytes. Small parts share a staging buffer up to this size.
const STAGING_SIZE: u64 = 64 << 20;

type Decode<T> = Box<dyn Fn(&[&[u8]]) -> T + Send + Sync>;

struct Staged {
    buffer: wgpu::Buffer,
    lengths: Vec<usize>,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

/// A value on its way from the GPU. Submit the encoder that it was recorded into, then poll it, wait for it or await it.
#[must_use]
pub struct Readback<T> {
    device: wgpu::Device,
    receipt: Receipt,
    /// `None` if the device was already lost.
    staged: Option<Vec<Staged>>,
    decode: Decode<T>,
    /// Of the task that awaits it.
    waker: Arc<Mutex<Option<Waker>>>,
}

impl<T> Readback<T> {
    /// Records a copy of each range of bytes; `decode` gets them in the same order.
    pub(crate) fn record(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        mut parts: &[(&wgpu::Buffer, std::ops::Range<u64>)],
        decode: impl Fn(&[&[u8]]) -> T + Send + Sync + 'static,
    ) -> Self {
        // The caller's submission would panic on mapping a buffer that a lost device made.
        let (mut staged, is_lost) = (Vec::new(), is_lost(device));
        let waker = Arc::<Mutex<Option<Waker>>>::default();
        while !parts.is_empty() && !is_lost {
            let (mut size, mut lengths) = (0, Vec::new());
            for length in parts.iter().map(|(_, range)| range.end - range.start) {
                if size > 0 && size + length > STAGING_SIZE {
                    break;
                }
                size += length;
                lengths.push(length as usize);
            }
            let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
            let buffer = super::buffer(device, "drapery.readback", size.max(4), usage);
            let (now, later) = parts.split_at(lengths.len());
            let mut offset = 0;
            for (source, range) in now {
                encoder.copy_buffer_to_buffer(source, range.start, &buffer, offset, range.end - range.start);
                offset += range.end - range.start;
            }
            let mapped = Arc::new(OnceLock::new());
            let (signal, waker) = (mapped.clone(), waker.clone());
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
                _ = signal.set(result);
                waker.lock().unwrap_or_else(PoisonError::into_inner).take().into_iter().for_each(Waker::wake);
            });
            staged.push(Staged { buffer, lengths, mapped });
            parts = later;
        }
        Self {
            device: device.clone(),
            receipt: Receipt::of(encoder),
            staged: (!is_lost).then_some(staged),
            decode: Box::new(decode),
            waker,
        }
    }

    /// The value if it has arrived. Never blocks.
    pub fn poll(&self) -> Result<Option<T>> {
        poll(&self.device, wgpu::PollType::Poll)?;
        match &self.staged {
            Some(staged) if self.has_arrived() => self.read(staged).map(Some).map_err(|error| self.or_lost(error)),
            Some(_) if self.receipt.fate() == Some(Fate::Dropped) => {
                Err(self.or_lost(failure("its encoder was dropped; record the copy again, and submit it")))
            }
            Some(_) => Ok(None),
            None => Err(Error::DeviceLost),
        }
    }

    /// Blocks until everything submitted so far is done. A browser cannot block: use [`arrival`](Self::arrival) there.
    pub fn wait(self) -> Result<T> {
        self.wait_for(None)
    }

    /// Blocks until the given submission is done, which lets later ones run on.
    pub fn wait_for(self, submission: Option<wgpu::SubmissionIndex>) -> Result<T> {
        if !CAN_BLOCK {
            return self.poll()?.ok_or_else(|| failure("a browser cannot block; await `arrival`, or call `poll`"));
        }
        poll(&self.device, wgpu::PollType::Wait { submission_index: submission, timeout: None })?;
        // Another thread's poll may have taken the callback, and be about to run it.
        let arrived = (0..1_000_000).find_map(|_| self.poll().transpose());
        arrived.unwrap_or_else(|| {
            Err(self.or_lost(failure("its encoder has not been submitted; submit it before waiting")))
        })
    }

    /// The value, once it is there. In a browser that lets the page run on. Elsewhere nothing would drive the device
    /// meanwhile, so it yields once, which lets a long task be dropped, and then blocks as [`wait`](Self::wait) does.
    pub async fn arrival(self) -> Result<T> {
        if CAN_BLOCK {
            let mut has_yielded = false;
            poll_fn(|task| {
                task.waker().wake_by_ref();
                if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
            return self.wait();
        }
        poll_fn(|task| {
            *self.waker.lock().unwrap_or_else(PoisonError::into_inner) = Some(task.waker().clone());
            self.poll().transpose().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    fn or_lost(&self, error: Error) -> Error {
        if is_lost(&self.device) { Error::DeviceLost } else { error }
    }

    fn has_arrived(&self) -> bool {
        self.staged.iter().flatten().all(|staged| staged.mapped.get().is_some())
    }

    fn read(&self, staged: &[Staged]) -> Result<T> {
        staged.iter().filter_map(|staged| staged.mapped.get().cloned()).collect::<Result<(), _>>().map_err(failure)?;
        let view = |staged: &Staged| staged.buffer.get_mapped_range(..).map_err(failure);
        let views = staged.iter().map(view).collect::<Result<Vec<_>>>()?;
        let mut parts = Vec::new();
        for (staged, view) in staged.iter().zip(&views) {
            let mut offset = 0;
            for length in &staged.lengths {
                parts.push(&view[offset..offset + length]);
                offset += length;
            }
        }
        Ok((self.decode)(&parts))
    }
}

/// A browser would keep the staging buffers until it next collects garbage, and it does not count them towards that.
impl<T> Drop for Readback<T> {
    fn drop(&mut self) {
        let arrived = self.staged.iter().flatten().filter(|staged| staged.mapped.get().is_some());
        arrived.filter(|_| !CAN_BLOCK).for_each(|staged| staged.buffer.destroy());
    }
}

impl<T> std::fmt::Debug for Readback<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Readback").field("arrived", &self.has_arrived()).finish_non_exhaustive()
    }
}

fn failure(cause: impl ToString) -> Error {
    Error::Readback(cause.to_string())
}
