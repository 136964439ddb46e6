//! Times cases of `drapery bench` at growing sizes, each for as long as the visitor's GPU keeps up.

use drapery::Schedule;
use drapery::scene::{Case, Gpu, Workload};

use crate::Result;

/// Milliseconds. After a frame this long, the next size would not be real time.
const LONGEST_FRAME: f64 = 8.0;
/// Milliseconds that a row may take. It has no fewer and no more frames than these.
const ROW_TIME: f64 = 1500.0;
const FRAMES: [f64; 2] = [3.0, 60.0];
/// The first of these wait for the browser's shader compiler.
const WARMING_FRAMES: u32 = 3;

type Series = (&'static str, fn(u32) -> Case, &'static [u32]);

const SERIES: [Series; 4] = [
    ("avatars", Case::Avatars, &[1, 16, 64, 256, 1024]),
    ("dressed", Case::Dressed, &[1, 16, 64, 256]),
    ("crowd", Case::Crowd, &[1, 16, 64, 256, 1024]),
    ("sheet", Case::Sheet, &[64, 128, 256, 512]),
];

pub async fn run(gpu: &Gpu, add_row: impl Fn(Vec<String>) -> bool) -> Result<()> {
    add_row(
        ["case", "size", "particles", "frames", "GPU ms", "host ms", "wall ms", "mean strain"].map(String::from).into(),
    );
    for (name, case, sizes) in SERIES {
        for &size in sizes {
            let mut workload = Workload::new(case(size), &gpu.device, Schedule::Tuned)?;
            let warm = workload.measure(gpu, WARMING_FRAMES, || {}).await?;
            let frames = (ROW_TIME / warm.wall_ms.max(1.0)).clamp(FRAMES[0], FRAMES[1]) as u32;
            let timing = workload.measure(gpu, frames, || {}).await?;
            let milliseconds = |time: f64| format!("{time:.1}");
            let counts = [size as usize, timing.particles, frames as usize].map(|count| count.to_string());
            let times = [timing.gpu_ms, Some(timing.host_ms), Some(timing.wall_ms)]
                .map(|time| time.map_or("-".into(), milliseconds));
            if !add_row(
                [&[name.into()][..], &counts, &times, &[format!("{:.2}%", 100.0 * timing.strain.mean)]].concat(),
            ) {
                return Ok(());
            }
            if timing.gpu_ms.unwrap_or(timing.wall_ms).max(timing.host_ms) > LONGEST_FRAME {
                break;
            }
        }
    }
    Ok(())
}
