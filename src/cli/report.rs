//! `drapery bake --report`.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use crate::scene::{Faults, Run, Scene, SceneCloth};

/// A figure's name, and where it is among a cloth's faults.
type Figure = (&'static str, fn(&Faults) -> Value);

const FIGURES: [Figure; 4] = [
    ("depth", |faults| faults.depth.into()),
    ("strain_mean", |faults| faults.strain.mean.into()),
    ("strain_max", |faults| faults.strain.max.into()),
    ("crossings", |faults| faults.crossings.into()),
];

pub struct Report {
    started: Instant,
    /// Of the time since.
    measuring: Duration,
    /// For each cloth: its faults in the last frame, and each figure at its worst with that frame.
    last: Vec<Faults>,
    worst: Vec<[(Value, u32); FIGURES.len()]>,
}

impl Report {
    pub fn new(scene: &Scene) -> Self {
        let worst = vec![Default::default(); scene.cloths().len()];
        Self { started: Instant::now(), measuring: Duration::ZERO, last: Vec::new(), worst }
    }

    /// Call once the frame has been submitted.
    pub fn measure(&mut self, run: &mut Run, frame: u32) -> Result<()> {
        let cloths = run.read_cloths()?;
        let started = Instant::now();
        self.last = run.playback.faults(&cloths);
        for (faults, worst) in self.last.iter().zip(&mut self.worst) {
            for (value, worst) in FIGURES.iter().map(|figure| figure.1(faults)).zip(worst) {
                if value.as_f64() > worst.0.as_f64() {
                    *worst = (value, frame);
                }
            }
        }
        self.measuring += started.elapsed();
        Ok(())
    }

    pub fn finish(&self, run: &mut Run, frames: u32) -> Result<Value> {
        let seconds = (self.started.elapsed() - self.measuring).as_secs_f64();
        let (ids, playback) = (&run.playback.cloths().to_vec(), &mut run.playback);
        let statuses = run.gpu.submit(|encoder| playback.solver_mut().read_status(encoder, ids)).0?.wait()?;
        let figures = |(index, cloth): (usize, &SceneCloth)| {
            let worst = FIGURES.iter().zip(&self.worst[index]);
            let worst = worst.map(|((name, _), (value, frame))| (*name, json!({ "value": value, "frame": frame })));
            Ok(json!({
                "name": cloth.name,
                "vertices": cloth.file.vertex_count,
                "particles": cloth.shape.particle_count(),
                "frequency": playback.solver().frequency(ids[index])?,
                "strain_mean": self.last[index].strain.mean,
                "strain_max": self.last[index].strain.max,
                "worst": Value::from_iter(worst),
                "asleep": statuses[index].asleep, "recoveries": statuses[index].recoveries,
                "full_contact_lists": statuses[index].full_contact_lists,
            }))
        };
        Ok(json!({
            "adapter": run.gpu.name(),
            "frames": frames,
            "fps": playback.scene().fps(),
            "seconds": seconds,
            "substeps": run.stats.substeps,
            "dispatches": run.stats.dispatches,
            "gpu_bytes": playback.solver().gpu_bytes(),
            "cloths": playback.scene().cloths().iter().enumerate().map(figures).collect::<Result<Vec<_>>>()?,
            "warnings": playback.scene().warnings(),
        }))
    }
}
