//! `drapery bake`.

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use drapery::StepStats;
use drapery::formats::{CacheWriter, write_file};
use drapery::scene::{Loop, Recorder, Scene};

use crate::report::Report;
use crate::run::{Run, SceneArgs, check_health, progress, require_extension};

/// Frames that the GPU may run ahead of the writer.
const FRAMES_AHEAD: usize = 2;

#[derive(Args)]
pub struct BakeArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// The cache: .npy, .pc2, .mdd, .glb, .usda, .exr or .png (vertex-animation textures), or .obj (the last pose; with
    /// #### in the name, every frame)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write this object alone, instead of every cloth, solid and rope. Repeat it for several, in that order
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Begin the cache at this frame; those before it are simulated, but not written
    #[arg(long, value_name = "FRAME", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(Scene::MAX_FRAMES)))]
    start: u32,
    /// Make the last pose lead into the first, and keep what travels in place
    #[arg(long = "loop")]
    loops: bool,
    /// Write the meshes that pictures show, instead of the files' own vertices: subdivided cloth, the tubes of ropes, and
    /// characters without what they hide
    #[arg(long)]
    drawn: bool,
    /// Write .exr textures as 16-bit floats
    #[arg(long)]
    half: bool,
    /// Also write figures about the run
    #[arg(long, value_name = "FILE.json")]
    report: Option<PathBuf>,
}

/// Places among the scene's objects.
fn chosen_objects(scene: &Scene, only: &[String]) -> Result<Vec<usize>> {
    let mut chosen = Vec::new();
    for name in only {
        let object = scene.find(name)?;
        ensure!(!chosen.contains(&object), "`--only {name}` is given twice; name each object once");
        chosen.push(object);
    }
    let everything = if scene.cloths().is_empty() { scene.objects().count() } else { scene.cloths().len() };
    Ok(if only.is_empty() { (0..everything).collect() } else { chosen })
}

pub fn run(args: &BakeArgs, adapter: Option<&str>) -> Result<()> {
    args.report.iter().try_for_each(|report| require_extension(report, "json", "a report"))?;
    let (scene, frames) = args.scene.open()?;
    let (chosen, mut outputs) =
        (chosen_objects(&scene, &args.only)?, CacheWriter::paths(&args.output, frames as usize + 1));
    outputs.extend(args.report.clone());
    let mut run = Run::start(scene, frames, &outputs, adapter)?;
    let scene = run.playback.scene().clone();
    let recorder = Recorder::new(&scene, &chosen, &args.output, args.drawn)?;
    let writer = CacheWriter::create(&args.output, &recorder.objects(), frames as usize + 1, scene.fps())?;
    let mut writer = if args.half { writer.with_half_floats()? } else { writer };
    let mut looping = args.loops.then(|| Loop::new(&scene, &chosen, args.start, frames));
    looping.iter().for_each(|own| crate::warn(&own.warnings()));
    let last = looping.as_ref().map_or(args.start + frames, Loop::last_frame);

    let (mut report, bar) =
        (args.report.as_ref().map(|_| Report::new(&scene)), progress(u64::from(last) + 1, "baking"));
    let (mut waiting, mut stats) = (VecDeque::new(), StepStats::default());
    for frame in 0..=last {
        let (recorded, submission) = run.gpu.clone().submit(|encoder| {
            let health;
            (stats, health) = run.advance(encoder, frame)?;
            recorder.record(&mut run.playback, encoder).map(|recording| (health, recording))
        });
        waiting.push_back((frame, recorded?, submission));
        let ahead = if frame == last { 0 } else { FRAMES_AHEAD };
        for (frame, (health, recording), submission) in waiting.drain(..waiting.len().saturating_sub(ahead)) {
            run.check(health, &submission)?;
            let pose = recording.wait_for(Some(submission))?;
            let pose = match &mut looping {
                Some(looping) => looping.pose(frame, pose),
                None => (frame >= args.start).then_some(pose),
            };
            if let Some(mut pose) = pose {
                pose.iter_mut().flatten().for_each(|vertex| vertex.position /= scene.cache_unit());
                writer.add(&pose)?;
            }
            bar.inc(1);
        }
        if let Some(report) = report.as_mut().filter(|_| frame + frames >= last) {
            report.measure(&mut run, frame)?;
        }
    }
    drop(bar);
    let report = report.map(|report| report.finish(&mut run, stats)).transpose()?;
    check_health()?;
    writer.finish()?;
    if let Some((path, report)) = args.report.as_ref().zip(report) {
        write_file(path, format!("{report:#}\n").as_bytes())?;
    }
    // A sequence is not written under the name that stands for it.
    let count = if outputs[0] == args.output { 1 } else { frames as usize + 1 };
    outputs.iter().take(count).try_for_each(|path| crate::print(path.display()))
}
