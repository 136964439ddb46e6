//! `drapery bake`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::cli::report::Report;
use crate::cli::run::{SceneArgs, check_health, follow, progress, require_extension, start};
use crate::formats::{CacheWriter, write_file};
use crate::scene::{Bake, Scene};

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

pub fn run(args: &BakeArgs, adapter: Option<&str>) -> Result<()> {
    args.report.iter().try_for_each(|report| require_extension(report, "json", "a report"))?;
    let (scene, frames) = args.scene.open()?;
    let &BakeArgs { loops, drawn, half, .. } = args;
    let bake = Bake { only: args.only.clone(), frames: Some(frames), start: args.start, loops, drawn, half };
    crate::cli::warn(&bake.check(&scene)?);
    let mut outputs = CacheWriter::paths(&args.output, frames as usize + 1);
    outputs.extend(args.report.clone());
    let mut run = start(scene, &outputs, adapter)?;

    let mut measuring = args.report.as_ref().map(|_| Report::new(run.playback.scene()));
    let (bar, mut report) = (progress(0, "baking"), None);
    bake.write(&mut run, &args.output, |run, frame, last| {
        follow(&bar)(frame, last);
        if let Some(measuring) = measuring.as_mut().filter(|_| frame + frames >= last) {
            measuring.measure(run, frame)?;
            report = (frame == last).then(|| measuring.finish(run, frames)).transpose()?;
        }
        check_health()
    })?;
    drop(bar);
    if let Some((path, report)) = args.report.as_ref().zip(report) {
        write_file(path, format!("{report:#}\n").as_bytes())?;
    }
    // A sequence is not written under the name that stands for it.
    let count = if outputs[0] == args.output { 1 } else { frames as usize + 1 };
    outputs.iter().take(count).try_for_each(|path| crate::cli::print(path.display()))
}
