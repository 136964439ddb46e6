//! The benchmark cases, and how they are timed.

mod accuracy;
mod cases;
mod churn;
mod city;
mod depth;
mod fog;
mod kernels;
mod runners;
mod timer;
mod workload;

pub use accuracy::{Accuracy, measure_accuracy};
pub use cases::Case;
pub use fog::time_fog;
pub use timer::Timer;
pub use workload::Workload;

use web_time::Instant;

use super::gpu::Gpu;
use super::play::Strain;
use crate::error::Result;
use crate::solver::{Spending, StepStats};

/// Strain is read back from at most this many cloths, evenly spread.
const MOST_MEASURED: usize = 200;

/// Medians for one frame, and a check of the last.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// Simulated in all.
    pub particles: usize,
    /// The most that a cloth takes.
    pub substeps: u32,
    /// Compute dispatches.
    pub dispatches: u32,
    /// Between timestamps round the whole frame, uploads included. `None` on a device that has none.
    pub gpu_ms: Option<f64>,
    /// Posing, recording and submitting.
    pub host_ms: f64,
    /// The same in the slowest frame.
    pub host_ms_max: f64,
    /// The median of that with the wait for the result.
    pub wall_ms: f64,
    /// The mean of that over the slowest 60 frames in a row.
    pub slowest_second_ms: f64,
    /// [`Solver::gpu_bytes`](crate::Solver::gpu_bytes).
    pub gpu_bytes: u64,
    /// In the last frame.
    pub strain: Strain,
    /// Since the case was set up.
    pub pipelines_compiled: usize,
    /// In the last frame of a case that has a budget.
    pub spending: Option<Spending>,
}

/// Runs `record` once a frame, each time waiting for the GPU, and fills in the times.
async fn time_frames(
    gpu: &Gpu,
    frames: u32,
    mut record: impl FnMut(&mut wgpu::CommandEncoder) -> Result<()>,
) -> Result<Timing> {
    let (timer, mut samples) = (Timer::new(gpu), [const { Vec::new() }; 3]);
    for _ in 0..frames.max(1) {
        let start = Instant::now();
        let ((recorded, readback), submission) = gpu.submit(|encoder| match &timer {
            Some(timer) => {
                let (recorded, readback) = timer.time(encoder, false, &mut record);
                (recorded, Some(readback))
            }
            None => (record(encoder), None),
        });
        samples[1].push(start.elapsed().as_secs_f64() * 1e3);
        recorded?;
        gpu.finish(submission).await?;
        samples[2].push(start.elapsed().as_secs_f64() * 1e3);
        if let Some(readback) = readback {
            samples[0].extend(readback.arrival().await?);
        }
    }
    let seconds = samples[2].windows(samples[2].len().min(60));
    let slowest_second_ms = seconds.map(|frames| frames.iter().sum::<f64>() / frames.len() as f64).fold(0.0, f64::max);
    let host_ms_max = samples[1].iter().copied().fold(0.0, f64::max);
    let [gpu_ms, host_ms, wall_ms] = samples.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times.get(times.len() / 2).copied()
    });
    Ok(Timing {
        gpu_ms,
        slowest_second_ms,
        host_ms_max,
        host_ms: host_ms.unwrap_or_default(),
        wall_ms: wall_ms.unwrap_or_default(),
        ..Timing::default()
    })
}

impl Workload {
    /// Runs `frames` frames, calling `progress` after each is recorded.
    pub fn time(&mut self, gpu: &Gpu, frames: u32, progress: impl FnMut()) -> Result<Timing> {
        pollster::block_on(self.measure(gpu, frames, progress))
    }

    /// As [`time`](Self::time), in a form that a browser can await.
    pub async fn measure(&mut self, gpu: &Gpu, frames: u32, mut progress: impl FnMut()) -> Result<Timing> {
        let mut stats = StepStats::default();
        let times = time_frames(gpu, frames, |encoder| {
            stats = self.step(encoder)?;
            progress();
            Ok(())
        })
        .await?;
        let is_simulated =
            |&cloth: &_| -> Result<bool> { Ok(self.solver.level(cloth)? < self.solver.shape(cloth)?.level_count()) };
        let simulated = Vec::from_iter(self.cloths.iter().copied().filter(|cloth| is_simulated(cloth) == Ok(true)));
        let measured: Vec<_> =
            simulated.iter().copied().step_by(simulated.len().div_ceil(MOST_MEASURED).max(1)).collect();
        let poses = gpu.submit(|encoder| self.solver.read_vertices(encoder, &measured)).0?.arrival().await?;
        let mut strain = Strain::default();
        for (&cloth, pose) in measured.iter().zip(&poses) {
            let own = Strain::measure(self.solver.shape(cloth)?.mesh(), self.solver.scale_of(cloth)?, pose);
            strain = Strain { mean: strain.mean + own.mean / poses.len() as f32, max: strain.max.max(own.max) };
        }
        let particles =
            simulated.iter().map(|&cloth| Ok(self.solver.shape(cloth)?.particle_count())).sum::<Result<_>>()?;
        Ok(Timing {
            particles,
            substeps: stats.substeps,
            dispatches: stats.dispatches,
            gpu_bytes: self.solver.gpu_bytes(),
            strain,
            pipelines_compiled: self.solver.pipelines().compiled() - self.compiled_at_start,
            spending: self.city.as_ref().map(|city| city.spending),
            ..times
        })
    }
}
