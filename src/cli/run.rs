//! What the headless commands share: a GPU, a running scene, progress, and stopping cleanly.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use crate::formats::{abandon_outputs, check_outputs, extension};
use crate::scene::{Gpu, Playback, Run, Scene};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// The first error that the device reported by itself, such as running out of memory.
static DEVICE_ERROR: OnceLock<String> = OnceLock::new();

#[derive(Args)]
pub struct SceneArgs {
    /// A TOML file, a gallery scene (see `drapery list`) or a bare mesh
    scene: PathBuf,
    /// Run this many frames instead of the scene's own count
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(Scene::MAX_FRAMES)))]
    frames: Option<u32>,
}

pub fn watch_device(gpu: &Gpu) {
    gpu.device.set_device_lost_callback(|_, cause| _ = DEVICE_ERROR.set(format!("its device was lost: {cause}")));
    gpu.device.on_uncaptured_error(Arc::new(|error: wgpu::Error| _ = DEVICE_ERROR.set(error.to_string())));
    // wgpu panics when a wait finds the device lost. The library turns that into an error.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.payload_as_str().is_some_and(|text| text.contains("Device::poll")) || DEVICE_ERROR.get().is_none() {
            usual(panic);
        }
    }));
}

pub fn open_gpu(adapter: Option<&str>) -> Result<Gpu> {
    Ok(Gpu::open(&Gpu::instance(), adapter, None).inspect(watch_device)?)
}

/// Fails once the user has asked to stop or the device has failed, so that unfinished files are cleaned up.
pub fn check_health() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        bail!("interrupted; nothing was written");
    }
    check_device()
}

pub fn check_device() -> Result<()> {
    if let Some(error) = DEVICE_ERROR.get() {
        bail!("the GPU failed: {error}\nTry a smaller scene or picture, or another --adapter.");
    }
    Ok(())
}

/// For a command that has work to save first. A second signal ends it at once, in case the first finds it stuck.
#[cfg(feature = "train")]
pub fn catch_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            stop();
        }
    })?)
}

pub fn stop_on_signals() -> Result<()> {
    Ok(ctrlc::set_handler(stop)?)
}

/// Ends the process from the signal's own thread, since the main one may be waiting for the GPU.
fn stop() {
    INTERRUPTED.store(true, Ordering::Relaxed);
    abandon_outputs();
    eprintln!("error: interrupted; no unfinished file is left");
    // A driver's exit handlers may wait for its threads, or pull their data from under them.
    signal_hook::low_level::exit(1);
}

/// Shown only where stderr is a terminal.
pub fn progress(steps: u64, label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(steps)
        .with_style(style)
        .with_message(label.to_string())
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// Moves a bar, when told how many steps are done and of how many.
pub fn follow(bar: &ProgressBar) -> impl FnMut(u32, u32) {
    |done, steps| {
        bar.set_length(steps.into());
        bar.set_position(done.into());
    }
}

pub fn require_extension(output: &Path, wanted: &str, what: &str) -> Result<()> {
    ensure!(extension(output) == wanted, "{}: is no name for {what}; end it in .{wanted}", output.display());
    Ok(())
}

impl SceneArgs {
    /// The scene, and the frames to run.
    pub fn open(&self) -> Result<(Scene, u32)> {
        let scene = Scene::open(&self.scene)?;
        let frames = self.frames.unwrap_or(scene.frames());
        Ok((scene, frames))
    }
}

/// `outputs` are all the files that the run will write or remove. Prints each object's size and frequency.
pub fn start(scene: Scene, outputs: &[PathBuf], adapter: Option<&str>) -> Result<Run> {
    stop_on_signals()?;
    check_outputs(outputs, &scene.inputs())?;
    let (gpu, bar) = (open_gpu(adapter)?, progress(0, "pre-roll"));
    let playback = Playback::with_progress(scene, &gpu.device, &gpu.queue, follow(&bar))?;
    drop(bar);
    let solver = playback.solver();
    for (cloth, &id) in playback.scene().cloths().iter().zip(playback.cloths()) {
        let (particles, frequency) = (solver.shape(id)?.particle_count(), solver.frequency(id)?);
        let how = if solver.params(id)?.frequency.is_none() { ", chosen from its mesh" } else { "" };
        eprintln!("{}: {particles} particles at {frequency} Hz{how}", cloth.name);
    }
    let run = Run::new(gpu, playback);
    crate::cli::warn(&run.warnings()?);
    Ok(run)
}
