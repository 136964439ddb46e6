//! `drapery render`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::PossibleValuesParser;

use crate::cli::run::{SceneArgs, check_health, progress, start};
use crate::formats::{GifWriter, extension, write_png};
use crate::picture::Picture;
use crate::render::{Renderer, View};
use crate::scene::{Overlay, Run, Stage};

/// Players slow down a GIF that is much faster than this.
const GIF_FPS: f64 = 30.0;

#[derive(Args)]
pub struct RenderArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// A .png for the last frame, or a .gif for the whole run
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Pixels
    #[arg(long, default_value = "1280x720", value_name = "WxH", value_parser = parse_size)]
    size: [u32; 2],
    /// Draw these over the scene
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(Overlay::ALL.iter().map(|entry| entry.0).chain(["strain"])))]
    overlay: Vec<String>,
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=8192).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("give a width and a height from 1 to 8192, as in 1280x720".into())
}

pub fn run(args: &RenderArgs, adapter: Option<&str>) -> Result<()> {
    let format = extension(&args.output);
    if format != "png" && format != "gif" {
        bail!("{}: is not a picture format; end the name in .png or .gif", args.output.display());
    }
    let (scene, frames) = args.scene.open()?;
    let mut run = start(scene, std::slice::from_ref(&args.output), adapter)?;
    let mut gif = (format == "gif").then(|| GifWriter::create(&args.output)).transpose()?;
    let mut stage = Stage::new(&run.playback, &run.gpu.device, &run.gpu.queue, Renderer::PICTURE_FORMAT)?;
    let fps = run.playback.scene().fps();
    let (opening, every) = (run.playback.view(&[]), (fps / GIF_FPS).round().max(1.0) as u32);
    let bar = progress(u64::from(frames) + 1, "rendering");
    for frame in 0..=frames {
        run.step()?;
        check_health()?;
        if let Some(gif) = gif.as_mut().filter(|_| frame % every == 0) {
            gif.add(&picture(&mut run, &mut stage, args.size, &args.overlay, Some(&opening))?, f64::from(every) / fps)?;
        }
        bar.inc(1);
    }
    drop(bar);
    match gif {
        Some(gif) => gif.finish()?,
        None => write_png(&args.output, &picture(&mut run, &mut stage, args.size, &args.overlay, None)?)?,
    }
    crate::cli::print(args.output.display())
}

/// Writes the scene as it is now, at the default size.
pub fn still(run: &mut Run, path: &std::path::Path) -> Result<()> {
    let mut stage = Stage::new(&run.playback, &run.gpu.device, &run.gpu.queue, Renderer::PICTURE_FORMAT)?;
    Ok(write_png(path, &picture(run, &mut stage, [1280, 720], &[], None)?)?)
}

/// A film keeps its `opening` view, and follows what the scene follows. A still is framed as it is.
fn picture(
    run: &mut Run,
    stage: &mut Stage,
    size: [u32; 2],
    overlays: &[String],
    opening: Option<&View>,
) -> Result<Picture> {
    let (cloths, playback) = (run.read_cloths()?, &run.playback);
    let mut view = opening.cloned().unwrap_or_else(|| playback.view(&cloths));
    if opening.is_some() {
        view.camera.eye += playback.camera_travel();
        view.camera.target += playback.camera_travel();
    }
    let wanted = |name: &str| overlays.iter().any(|given| given == name);
    view.lines = Overlay::ALL
        .iter()
        .filter(|entry| wanted(entry.0))
        .flat_map(|entry| playback.overlay(entry.1, &cloths))
        .collect();
    if wanted("strain") {
        stage.show_strain(playback, &cloths)?;
    }
    let picture = run.gpu.submit(|encoder| stage.picture(encoder, size, playback, &view)).0?.wait();
    check_health()?;
    Ok(picture??)
}
