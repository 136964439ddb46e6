//! Where a frame's time goes, kernel by kernel.

use super::workload::{FRAME, Workload};
use crate::error::{Result, invalid};
use crate::gpu::{self, Readback, milliseconds};
use crate::scene::gpu::Gpu;

/// Dispatches that one query set can time.
const SET_CAPACITY: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;

/// A query set, and the buffer that it is resolved into.
fn timestamps(device: &wgpu::Device) -> (wgpu::QuerySet, wgpu::Buffer) {
    let (label, count) = ("drapery.kernels", wgpu::QUERY_SET_MAX_QUERIES);
    let queries = wgpu::QuerySetDescriptor { label: Some(label), ty: wgpu::QueryType::Timestamp, count };
    let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
    (device.create_query_set(&queries), gpu::buffer(device, label, 8 * u64::from(count), usage))
}

impl Workload {
    /// Runs `frames` frames with each dispatch timed in a pass of its own, which makes it a little dearer. Gives each
    /// kernel's name, and its dispatches and milliseconds in a mean frame.
    pub fn time_kernels(&mut self, gpu: &Gpu, frames: u32) -> Result<Vec<(&'static str, f64, f64)>> {
        if !gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(invalid(gpu.name(), "has no timestamps, so it cannot time kernels"));
        }
        let (mut sets, mut rows) = (Vec::new(), Vec::<(&str, f64, f64)>::new());
        let period = f64::from(gpu.queue.get_timestamp_period());
        for _ in 0..frames {
            let mut names = Vec::new();
            let (read, _) = gpu.submit(|encoder| {
                self.pose_next_frame(encoder)?;
                self.solver.step_by_dispatch(encoder, FRAME, |encoder, launch| {
                    let (set, index) = (names.len() / SET_CAPACITY, 2 * (names.len() % SET_CAPACITY) as u32);
                    if set == sets.len() {
                        sets.push(timestamps(&gpu.device));
                    }
                    let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                        query_set: &sets[set].0,
                        beginning_of_pass_write_index: Some(index),
                        end_of_pass_write_index: Some(index + 1),
                    });
                    let pass = wgpu::ComputePassDescriptor { label: Some(launch.kernel.name), timestamp_writes };
                    launch.record(&mut encoder.begin_compute_pass(&pass), None);
                    names.push(launch.kernel.name);
                })?;
                let mut parts = Vec::new();
                for ((queries, resolved), timed) in sets.iter().zip(names.chunks(SET_CAPACITY)) {
                    encoder.resolve_query_set(queries, 0..2 * timed.len() as u32, resolved, 0);
                    parts.push((resolved, 0..16 * timed.len() as u64));
                }
                let spans = |parts: &[&[u8]]| bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(&parts.concat());
                Result::Ok(Readback::record(&gpu.device, encoder, &parts, spans))
            });
            for (name, stamps) in names.into_iter().zip(read?.wait()?) {
                let time = milliseconds(stamps, period)
                    .ok_or_else(|| invalid(gpu.name(), "leaves timestamps out, so it cannot time kernels"))?;
                let place = rows.iter().position(|row| row.0 == name).unwrap_or_else(|| {
                    rows.push((name, 0.0, 0.0));
                    rows.len() - 1
                });
                rows[place].1 += 1.0 / f64::from(frames);
                rows[place].2 += time / f64::from(frames);
            }
        }
        Ok(rows)
    }
}
