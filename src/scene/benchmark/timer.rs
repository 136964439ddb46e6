//! GPU time from timestamp queries.

use crate::gpu::{self, Filler, Readback, milliseconds};
use crate::scene::gpu::Gpu;
use crate::solver::Solver;

/// A pair for each of the solver's stages, and one for the caller's own work.
const QUERY_COUNT: u32 = 2 * (Solver::STAGES.len() as u32 + 1);

/// Times the solver's stages, and one more span.
#[derive(Debug)]
pub struct Timer {
    device: wgpu::Device,
    filler: Option<Filler>,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Nanoseconds a tick.
    period: f64,
}

impl Timer {
    /// `None` on a device with no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let device =
            Some(gpu.device.clone()).filter(|device| device.features().contains(wgpu::Features::TIMESTAMP_QUERY))?;
        let filler = Filler::new(&device);
        let queries = device.create_query_set(&wgpu::QuerySetDescriptor {
            label: Some("drapery.timer"),
            ty: wgpu::QueryType::Timestamp,
            count: QUERY_COUNT,
        });
        let resolved = gpu::buffer(
            &device,
            "drapery.timer",
            8 * u64::from(QUERY_COUNT),
            wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
        );
        Some(Self { device, filler, queries, resolved, period: gpu.queue.get_timestamp_period().into() })
    }

    /// For [`Solver::step_timed`].
    pub fn queries(&self) -> &wgpu::QuerySet {
        &self.queries
    }

    fn stamp(&self, encoder: &mut wgpu::CommandEncoder, index: u32) {
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        };
        let pass = wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) };
        let mut pass = encoder.begin_compute_pass(&pass);
        self.filler.iter().for_each(|filler| filler.dispatch(&mut pass));
    }

    /// Times what `record` adds, and reads the milliseconds of each of the solver's stages, if a timed step came
    /// before, followed by those of `record`. The list is empty if the device left a timestamp out.
    pub fn time<T>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stepped: bool,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> T,
    ) -> (T, Readback<Vec<f64>>) {
        self.stamp(encoder, QUERY_COUNT - 2);
        let result = record(encoder);
        self.stamp(encoder, QUERY_COUNT - 1);
        let (written, period) = (if stepped { 0 } else { QUERY_COUNT - 2 }..QUERY_COUNT, self.period);
        encoder.resolve_query_set(&self.queries, written.clone(), &self.resolved, 0);
        let readback =
            Readback::record(&self.device, encoder, &[(&self.resolved, 0..8 * written.len() as u64)], move |parts| {
                let spans = bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(parts[0]).into_iter();
                spans.map(|stamps| milliseconds(stamps, period)).collect::<Option<_>>().unwrap_or_default()
            });
        (result, readback)
    }
}
