//! Prints what `drapery bench` measured.

use anyhow::Result;
use serde_json::{Value, json};

use crate::scene::{Gpu, Timing};
use crate::solver::Spending;

#[derive(Clone)]
pub struct Row {
    pub case: String,
    pub schedule: String,
    pub timing: Timing,
    /// Metres.
    pub depth_max: Option<f32>,
}

impl Row {
    fn json(&self, gpu: &Gpu) -> Value {
        let timing = &self.timing;
        let mut row = json!({
            "case": self.case,
            "schedule": self.schedule,
            "adapter": gpu.name(),
            "particles": timing.particles,
            "substeps": timing.substeps,
            "dispatches": timing.dispatches,
            "gpu_ms": timing.gpu_ms,
            "host_ms": timing.host_ms,
            "host_ms_max": timing.host_ms_max,
            "pipelines_compiled": timing.pipelines_compiled,
            "wall_ms": timing.wall_ms,
            "slowest_second_ms": timing.slowest_second_ms,
            "gpu_bytes": timing.gpu_bytes,
            "strain_mean": timing.strain.mean,
            "strain_max": timing.strain.max,
            "depth_max": self.depth_max,
        });
        if let Some(Spending { milliseconds, full, reduced, skinned, skipping, .. }) = timing.spending {
            row["levels"] = json!({ "full": full, "reduced": reduced, "skinned": skinned, "skipping": skipping });
            row["estimated_ms"] = milliseconds.into();
        }
        row
    }

    pub fn gpu_ms(&self) -> String {
        self.timing.gpu_ms.map_or("-".into(), |ms| format!("{ms:.3}"))
    }
}

pub fn print(gpu: &Gpu, rows: &[Row], as_json: bool) -> Result<()> {
    if as_json {
        return crate::cli::print(format!("{:#}", Value::from_iter(rows.iter().map(|row| row.json(gpu)))));
    }
    crate::cli::print(gpu.name())?;
    crate::cli::print(
        "case     schedule              particles substeps dispatches    gpu ms   host ms   wall ms       MB  strain mean / max",
    )?;
    rows.iter().try_for_each(|row @ Row { case, schedule, timing, .. }| {
        let Timing { particles, substeps, dispatches, host_ms, wall_ms, .. } = timing;
        let (gpu_ms, megabytes) = (row.gpu_ms(), timing.gpu_bytes as f64 / 1e6);
        let (mean, max) = (100.0 * timing.strain.mean, 100.0 * timing.strain.max);
        crate::cli::print(format!("{case:<9}{schedule:<21}{particles:>10}{substeps:>9}{dispatches:>11}{gpu_ms:>10}{host_ms:>10.3}{wall_ms:>10.3}{megabytes:>9.1}  {mean:.2}% / {max:.1}%"))?;
        match timing.spending {
            Some(Spending { full, reduced, skinned, skipping, .. }) => crate::cli::print(format!(
                "{full} at full quality, {reduced} reduced and {skinned} skinned, of which {skipping} skip frames"
            )),
            None if case == "churn" => crate::cli::print(format!(
                "{} pipelines compiled after warming; the slowest frame took the host {:.3} ms",
                timing.pipelines_compiled, timing.host_ms_max
            )),
            None => Ok(()),
        }
    })
}

pub fn print_kernels(gpu: &Gpu, rows: Vec<Value>, as_json: bool) -> Result<()> {
    if as_json {
        return crate::cli::print(format!("{:#}", Value::from(rows)));
    }
    crate::cli::print(format!("{}\ncase     schedule    kernel           dispatches    gpu ms", gpu.name()))?;
    rows.iter().try_for_each(|row| {
        let [case, schedule, kernel] = ["case", "schedule", "kernel"].map(|key| row[key].as_str().unwrap_or_default());
        let [dispatches, gpu_ms] = ["dispatches", "gpu_ms"].map(|key| row[key].as_f64().unwrap_or_default());
        crate::cli::print(format!("{case:<9}{schedule:<12}{kernel:<17}{dispatches:>10.0}{gpu_ms:>10.3}"))
    })
}
