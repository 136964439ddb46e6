//! `drapery bake`.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use drapery::formats::{CacheObject, CacheWriter, write_file};
use drapery::{StepStats, Vertex};
use serde_json::json;

use crate::run::{Run, SceneArgs, check_health, progress, require_extension};

/// Frames that the GPU may run ahead of the writer.
const FRAMES_AHEAD: usize = 2;

#[derive(Args)]
pub struct BakeArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// The cache: .npy, .pc2, .mdd, .glb, .usda, .exr (vertex-animation textures), or .obj (the last pose; with #### in
    /// the name, every frame)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write this object alone, instead of every cloth, solid and rope
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Also write figures about the run
    #[arg(long, value_name = "FILE.json")]
    report: Option<PathBuf>,
}

pub fn run(args: &BakeArgs, adapter: Option<&str>) -> Result<()> {
    args.report.iter().try_for_each(|report| require_extension(report, "json", "a report"))?;
    let (scene, frames) = args.scene.open()?;
    let mut outputs = CacheWriter::paths(&args.output, frames as usize + 1);
    outputs.extend(args.report.clone());
    let mut run = Run::start(scene, frames, &outputs, adapter)?;
    let scene = run.playback.scene().clone();
    let everything = 0..if scene.cloths().is_empty() { scene.objects().count() } else { scene.cloths().len() };
    let chosen =
        args.only.as_ref().map(|name| scene.find(name)).transpose()?.map_or(everything, |object| object..object + 1);
    let objects: Vec<_> = scene.objects().map(|(name, file)| CacheObject::new(name, file)).collect();
    let mut writer = CacheWriter::create(&args.output, &objects[chosen.clone()], run.frames as usize + 1, scene.fps())?;
    let cloths: Vec<_> = chosen.clone().filter_map(|object| run.playback.handle(object)).collect();

    let (started, bar) = (Instant::now(), progress(u64::from(run.frames) + 1, "baking"));
    let (mut waiting, mut stats) = (VecDeque::new(), StepStats::default());
    for frame in 0..=run.frames {
        let (recorded, submission) = run.gpu.clone().submit(|encoder| {
            let health;
            (stats, health) = run.advance(encoder, frame)?;
            run.playback.solver_mut().read_vertices(encoder, &cloths).map(|readback| (health, readback))
        });
        let characters: Vec<Option<Vec<Vertex>>> =
            chosen.clone().map(|object| run.playback.posed_vertices(object)).collect();
        waiting.push_back((recorded?, submission, characters));
        let ahead = if frame == run.frames { 0 } else { FRAMES_AHEAD };
        for ((health, readback), submission, characters) in waiting.drain(..waiting.len().saturating_sub(ahead)) {
            run.check(health, &submission)?;
            let mut simulated = readback.wait_for(Some(submission))?.into_iter();
            let mut pose: Vec<_> =
                characters.into_iter().filter_map(|posed| posed.or_else(|| simulated.next())).collect();
            pose.iter_mut().flatten().for_each(|vertex| vertex.position /= scene.cache_unit());
            writer.add(&pose)?;
            bar.inc(1);
        }
    }
    drop(bar);
    let seconds = started.elapsed().as_secs_f64();
    let report =
        args.report.as_ref().map(|path| report(&mut run, stats, seconds).map(|report| (path, report))).transpose()?;
    check_health()?;
    writer.finish()?;
    if let Some((path, report)) = report {
        write_file(path, format!("{report:#}\n").as_bytes())?;
    }
    // A sequence is not written under the name that stands for it.
    let count = if outputs[0] == args.output { 1 } else { run.frames as usize + 1 };
    outputs.iter().take(count).try_for_each(|path| crate::print(path.display()))
}

fn report(run: &mut Run, stats: StepStats, seconds: f64) -> Result<serde_json::Value> {
    let (ids, playback) = (&run.playback.cloths().to_vec(), &mut run.playback);
    let (poses, statuses) = run
        .gpu
        .submit(|encoder| {
            (playback.solver_mut().read_vertices(encoder, ids), playback.solver_mut().read_status(encoder, ids))
        })
        .0;
    let (poses, statuses) = (poses?.wait()?, statuses?.wait()?);
    let figures = |(index, cloth): (usize, &drapery::scene::SceneCloth)| {
        let strain = playback.strain(index, &poses[index]);
        Ok(json!({
            "name": cloth.name,
            "vertices": cloth.file.vertex_count,
            "particles": cloth.shape.particle_count(),
            "frequency": playback.solver().frequency(ids[index])?,
            "strain_mean": strain.mean,
            "strain_max": strain.max,
            "asleep": statuses[index].asleep, "recoveries": statuses[index].recoveries,
            "full_contact_lists": statuses[index].full_contact_lists,
        }))
    };
    Ok(json!({
        "adapter": run.gpu.name(),
        "frames": run.frames,
        "fps": playback.scene().fps(),
        "seconds": seconds,
        "substeps": stats.substeps,
        "dispatches": stats.dispatches,
        "gpu_bytes": playback.solver().gpu_bytes(),
        "cloths": playback.scene().cloths().iter().enumerate().map(figures).collect::<Result<Vec<_>>>()?,
        "warnings": playback.scene().warnings(),
    }))
}
