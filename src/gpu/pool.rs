//! A buffer that is shared out in spans, and grows and shrinks with them.

use std::ops::Range;

use range_alloc::RangeAllocator;
use wgpu::BufferUsages as Usage;

/// Elements of a pool. An empty span holds nothing.
pub(crate) type Span = Range<u32>;

/// Elements.
const LEAST_CAPACITY: u32 = 16;
/// Bytes. A smaller buffer is not worth replacing.
const SMALL: u64 = 16 << 10;
/// Bytes.
const MOST_SLACK: u64 = 32 << 20;

/// Whether a buffer of `size` bytes should give way to one for the `used` ones.
pub(super) fn is_sparse(used: u64, size: u64) -> bool {
    size > SMALL && used < size / 4
}

/// A copy between two buffers, which can be recorded again.
pub(crate) struct Transfer {
    source: wgpu::Buffer,
    bytes: Range<u64>,
    target: wgpu::Buffer,
    offset: u64,
}

impl Transfer {
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let Self { source, bytes, target, offset } = self;
        encoder.copy_buffer_to_buffer(source, bytes.start, target, *offset, bytes.end - bytes.start);
    }
}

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
    /// These come before both.
    transfers: Vec<Transfer>,
}

impl Pool {
    pub fn new(device: &wgpu::Device, label: &'static str, stride: usize, usage: Usage) -> Self {
        let limits = device.limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31);
        let (stride, usage) = (stride as u64, usage | Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let buffer = super::buffer(device, label, u64::from(LEAST_CAPACITY) * stride, usage);
        let spans = RangeAllocator::new(0..LEAST_CAPACITY);
        Self {
            label,
            stride,
            limit: (bytes / stride) as u32,
            spans,
            used: 0,
            buffer,
            written: None,
            writes: Vec::new(),
            transfers: Vec::new(),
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

    pub fn used(&self) -> u32 {
        self.used
    }

    /// Of the last span.
    pub fn end(&self) -> u32 {
        self.spans.allocated_ranges().last().map_or(0, |span| span.end)
    }

    /// Whether its buffer lacks contents that the next flush will bring.
    pub fn is_behind(&self) -> bool {
        self.written.as_ref() != Some(&self.buffer) || !self.transfers.is_empty()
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

    /// An eighth keeps the slack per particle small.
    fn with_slack(&self, length: u32) -> u32 {
        length + (length / 8).min((MOST_SLACK / self.stride) as u32)
    }

    /// Grows to hold `length` elements, which must be within the limit.
    fn reserve(&mut self, device: &wgpu::Device, length: u32) {
        let capacity = self.spans.initial_range().end;
        if length > capacity {
            let grown = length.max(self.with_slack(capacity)).min(self.limit);
            self.buffer = super::buffer(device, self.label, self.bytes(grown), self.buffer.usage());
            self.spans.grow_to(grown);
        }
    }

    /// Starts an empty buffer with room for `length` elements and a few more.
    fn renew(&mut self, device: &wgpu::Device, length: u32) {
        let capacity = self.with_slack(length).clamp(LEAST_CAPACITY, self.limit);
        self.buffer = super::buffer(device, self.label, self.bytes(capacity), self.buffer.usage());
        self.spans = RangeAllocator::new(0..capacity);
    }

    /// For a pool that is filled anew in every step, and so has no spans.
    pub fn resize(&mut self, device: &wgpu::Device, length: u32) {
        if is_sparse(self.bytes(length), self.buffer.size()) {
            self.renew(device, length);
        }
        self.reserve(device, length);
    }

    pub fn is_sparse(&self) -> bool {
        is_sparse(self.bytes(self.used), self.buffer.size())
    }

    /// Moves all its spans together, in a smaller buffer. A pool that has never been flushed has no contents to move.
    pub fn compact<'a>(&mut self, device: &wgpu::Device, spans: impl Iterator<Item = &'a mut Span>) {
        self.move_to_smaller(device, self.used, |pool, copy| {
            for span in spans.filter(|span| span.start < span.end) {
                let moved = pool.allocate_range(span.len() as u32).expect("the spans are all that is used");
                copy(std::mem::replace(span, moved.clone()), moved.start);
            }
        });
    }

    /// Gives back what follows the last of its spans, if that is most of the buffer. No span moves.
    pub fn truncate(&mut self, device: &wgpu::Device) {
        if !self.is_sparse() {
            return;
        }
        let taken: Vec<Span> = self.spans.allocated_ranges().collect();
        let end = taken.last().map_or(0, |span| span.end);
        if !is_sparse(self.bytes(end), self.buffer.size()) {
            return;
        }
        self.move_to_smaller(device, end, |pool, copy| {
            let (whole, mut from) = ((end > 0).then(|| pool.allocate_range(end)), 0);
            for span in taken {
                (from < span.start).then(|| pool.free_range(from..span.start));
                from = span.end;
            }
            whole.into_iter().flatten().for_each(|whole| copy(whole, 0));
        });
    }

    /// `place` shares the new buffer out, and says which old span goes to which new start.
    fn move_to_smaller(
        &mut self,
        device: &wgpu::Device,
        length: u32,
        place: impl FnOnce(&mut RangeAllocator<u32>, &mut dyn FnMut(Span, u32)),
    ) {
        let has_contents = self.written.is_some() || !self.writes.is_empty();
        if has_contents {
            self.stage();
        }
        let (source, stride) = (self.buffer.clone(), self.stride);
        self.renew(device, length);
        self.written = has_contents.then(|| self.buffer.clone());
        place(&mut self.spans, &mut |span, start| {
            let [from, to, offset] = [span.start, span.end, start].map(|at| u64::from(at) * stride);
            let copy = || Transfer { source: source.clone(), bytes: from..to, target: self.buffer.clone(), offset };
            self.transfers.extend(has_contents.then(copy));
        });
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

    /// Turns its growth and its writes into transfers.
    fn stage(&mut self) {
        let grown = self.written.replace(self.buffer.clone()).filter(|old| *old != self.buffer);
        for (start, source) in grown.map(|old| (0, old)).into_iter().chain(std::mem::take(&mut self.writes)) {
            let (bytes, target, offset) = (0..source.size(), self.buffer.clone(), self.bytes(start));
            self.transfers.push(Transfer { source, bytes, target, offset });
        }
    }

    /// Hands over all that must be copied before the pool is next used.
    pub fn flush(&mut self, transfers: &mut Vec<Transfer>) {
        self.stage();
        transfers.append(&mut self.transfers);
    }
}
