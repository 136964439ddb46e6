//! `drapery bake`.

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use drapery::formats::{CacheObject, CacheWriter, write_file};
use drapery::scene::{Loop, Scene};
use drapery::{StepStats, Vertex};

use crate::report::Report;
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
    let objects: Vec<_> = scene.objects().map(|(name, file)| CacheObject::new(name, file)).collect();
    let objects: Vec<_> = chosen.iter().map(|&object| objects[object]).collect();
    let mut writer = CacheWriter::create(&args.output, &objects, frames as usize + 1, scene.fps())?;
    let cloths: Vec<_> = chosen.iter().filter_map(|&object| run.playback.handle(object)).collect();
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
            run.playback.solver_mut().read_vertices(encoder, &cloths).map(|readback| (health, readback))
        });
        let characters: Vec<Option<Vec<Vertex>>> =
            chosen.iter().map(|&object| run.playback.posed_vertices(object)).collect();
        waiting.push_back((frame, recorded?, submission, characters));
        let ahead = if frame == last { 0 } else { FRAMES_AHEAD };
        for (frame, (health, readback), submission, characters) in waiting.drain(..waiting.len().saturating_sub(ahead))
        {
            run.check(health, &submission)?;
            let mut simulated = readback.wait_for(Some(submission))?.into_iter();
            let pose: Vec<_> = characters.into_iter().filter_map(|posed| posed.or_else(|| simulated.next())).collect();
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
