//! A growing buffer that is shared out in spans.

use std::ops::Range;

use range_alloc::RangeAllocator;
use wgpu::BufferUsages as Usage;

/// Elements of a pool. An empty span holds nothing.
pub(crate) type Span = Range<u32>;

/// Growth and writes wait for the next encoder, so that they land in order with the steps around them.
pub(crate) struct Pool {
    label: &'static str,
    /// Bytes in an element.
    stride: u64,
    /// The most elements that one binding holds.
    limit: u32,
    spans: RangeAllocator<u32>,
    used: u32,
    buffer: wgpu::Buffer,
    /// The buffer that holds the contents, until they are moved to a larger one.
    written: Option<wgpu::Buffer>,
    writes: Vec<(u32, wgpu::Buffer)>,
}

impl Pool {
    pub fn new(device: &wgpu::Device, label: &'static str, stride: usize, usage: Usage) -> Self {
        let limits = device.limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31);
        let (stride, usage) = (stride as u64, usage | Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let buffer = super::buffer(device, label, 16 * stride, usage);
        let spans = RangeAllocator::new(0..16);
        Self {
            label,
            stride,
            limit: (bytes / stride) as u32,
            spans,
            used: 0,
            buffer,
            written: None,
            writes: Vec::new(),
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    pub fn bytes(&self, elements: u32) -> u64 {
        u64::from(elements) * self.stride
    }

    /// The buffer, and the bytes of a span in it.
    pub fn part(&self, span: Span) -> (&wgpu::Buffer, Range<u64>) {
        (&self.buffer, self.bytes(span.start)..self.bytes(span.end))
    }

    pub fn limit(&self) -> u32 {
        self.limit
    }

    /// Whether `length` more elements would leave a quarter of the limit free, for tenants that grow.
    pub fn has_room(&self, length: u32) -> bool {
        length == 0 || u64::from(self.used) + u64::from(length) <= u64::from(self.limit / 4 * 3)
    }

    /// `None` if a binding cannot hold that much more.
    pub fn allocate(&mut self, device: &wgpu::Device, length: u32) -> Option<Span> {
        if length == 0 {
            return Some(0..0);
        }
        let span = self.spans.allocate_range(length).ok().or_else(|| {
            self.reserve(device, self.spans.initial_range().end.saturating_add(length).min(self.limit));
            self.spans.allocate_range(length).ok()
        })?;
        self.used += length;
        Some(span)
    }

    /// Grows to hold `length` elements, which must be within the limit.
    pub fn reserve(&mut self, device: &wgpu::Device, length: u32) {
        let capacity = self.spans.initial_range().end;
        if length > capacity {
            // An eighth at a time keeps the slack per particle small.
            let grown = length.max(capacity + capacity / 8).min(self.limit);
            self.buffer = super::buffer(device, self.label, self.bytes(grown), self.buffer.usage());
            self.spans.grow_to(grown);
        }
    }

    pub fn free(&mut self, span: Span) {
        if !span.is_empty() {
            self.used -= span.len() as u32;
            self.writes.retain(|(start, _)| !span.contains(start));
            self.spans.free_range(span);
        }
    }

    pub fn write(&mut self, device: &wgpu::Device, start: u32, contents: &[u8]) {
        if !contents.is_empty() {
            self.writes.push((start, super::filled_buffer(device, self.label, contents, Usage::COPY_SRC)));
        }
    }

    pub fn flush(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(old) = self.written.replace(self.buffer.clone()).filter(|old| *old != self.buffer) {
            encoder.copy_buffer_to_buffer(&old, 0, &self.buffer, 0, old.size());
        }
        for (start, source) in std::mem::take(&mut self.writes) {
            encoder.copy_buffer_to_buffer(&source, 0, &self.buffer, self.bytes(start), source.size());
        }
    }
}
