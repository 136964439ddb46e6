//! `drapery bench --report`: every case, as a Markdown table.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, bail};
use wgpu::DeviceType;

use super::{Bench, FRAMES, Name, lower};
use crate::formats::write_file;
use crate::scene::{Gpu, Timing};

/// The first line, by which a report is told from a page that somebody wrote.
const MARK: &str = "<!-- Written by drapery bench --report -->";
const SOFTWARE_FRAMES: u32 = 12;

/// Each case's sizes on a GPU, and on a software driver.
const SIZES: [(Name, &[u32], &[u32]); 16] = [
    (Name::Avatars, &[12, 1000], &[12]),
    (Name::Dressed, &[12, 50], &[1]),
    (Name::Outfit, &[1], &[1]),
    (Name::Pile, &[101, 316], &[101]),
    (Name::Crowd, &[12, 6000], &[12]),
    (Name::Woven, &[12, 1200], &[12]),
    (Name::Mixed, &[200], &[200]),
    (Name::Jostle, &[12], &[12]),
    (Name::Sheet, &[256], &[256]),
    (Name::Hang, &[256], &[256]),
    (Name::Solids, &[1, 30], &[1, 30]),
    (Name::Bones, &[1000], &[1000]),
    (Name::Neural, &[1000], &[100]),
    (Name::Town, &[12, 1000], &[12]),
    (Name::City, &[10_000], &[10_000]),
    (Name::Churn, &[0], &[0]),
];

pub fn check_replaceable(path: &Path) -> Result<()> {
    if path.exists() && !std::fs::read(path).is_ok_and(|old| old.is_empty() || old.starts_with(MARK.as_bytes())) {
        bail!("{} is not a report, and would be replaced; choose another name", path.display());
    }
    Ok(())
}

pub fn write(gpu: &Gpu, path: &Path, frames: Option<u32>, schedule: Option<&str>) -> Result<()> {
    let is_software = gpu.adapter.get_info().device_type == DeviceType::Cpu;
    let frames = frames.unwrap_or(if is_software { SOFTWARE_FRAMES } else { FRAMES });
    let bench = Bench { gpu, frames, schedule, measures_depth: true };
    let mut text = format!(
        "{MARK}\nMeasured on {}, with {} cores, in a {} build. Times are medians of the first {frames} frames.\n\n\
        | `drapery bench` | Schedule | Particles | Substeps | Dispatches | GPU ms | Host ms | Wall ms | MB | Mean strain | Depth, mm |\n\
        |---|---|---|---|---|---|---|---|---|---|---|\n",
        gpu.name(),
        std::thread::available_parallelism()?,
        if cfg!(debug_assertions) { "debug" } else { "release" },
    );
    for (name, on_gpu, on_software) in SIZES {
        for &size in if is_software { on_software } else { on_gpu } {
            let sized = format!("{} --{} {size}", lower(name), if name.has_side() { "side" } else { "cloths" });
            let command = if name == Name::Churn { lower(name) } else { sized };
            for row in bench.measure(name, Some(size))? {
                let Timing { particles, substeps, dispatches, host_ms, wall_ms, gpu_bytes, strain, .. } = row.timing;
                writeln!(
                    text,
                    "| `{command}` | {} | {particles} | {substeps} | {dispatches} | {} | {host_ms:.3} | {wall_ms:.3} | {:.1} | {:.2}% | {} |",
                    row.schedule,
                    row.gpu_ms(),
                    gpu_bytes as f64 / 1e6,
                    100.0 * strain.mean,
                    row.depth_max.map_or("-".into(), |depth| format!("{:.1}", 1e3 * depth)),
                )?;
            }
        }
    }
    Ok(write_file(path, text.as_bytes())?)
}
