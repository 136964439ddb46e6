//! What the headless commands share: a GPU, a running scene, progress, and stopping cleanly.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};
use clap::Args;
use drapery::formats::{abandon_outputs, check_outputs, extension};
use drapery::scene::{Gpu, Playback, Scene};
use drapery::wgpu;
use drapery::{ClothId, ClothStatus, Model, Readback, Solver, StepStats, Vertex};
use indicatif::{ProgressBar, ProgressStyle};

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

pub struct Run {
    pub gpu: Gpu,
    pub playback: Playback,
    pub frames: u32,
    /// Seconds a frame.
    pub dt: f64,
}

/// The statuses after one frame, on their way from the GPU.
pub struct Health {
    frame: u32,
    /// Places among the scene's objects.
    objects: Vec<usize>,
    statuses: Readback<Vec<ClothStatus>>,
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

/// Prints an object's size and frequency, and warns if it will be softer than its material.
fn describe(solver: &Solver, id: ClothId, name: &str) -> Result<()> {
    let (params, frequency, bending) = (solver.params(id)?, solver.frequency(id)?, solver.bending_frequency(id)?);
    let how = if params.frequency.is_none() { ", chosen from its mesh" } else { "" };
    eprintln!("{name}: {} particles at {frequency} Hz{how}", solver.shape(id)?.particle_count());
    let coarser = "use a coarser mesh or a `proxy`";
    let warning = if solver.is_frequency_capped(id)? {
        let fix = if params.real_time { "set `real_time = false`, or " } else { "" };
        format!(
            "{name} needs {} Hz, and will be softer than its material; {fix}{coarser}",
            solver.needed_frequency(id)?
        )
    } else if bending > frequency {
        format!("{name} will bend more easily than its fabric; set `frequency = {bending}`, or {coarser}")
    } else if bending == frequency && params.model == Model::Links {
        format!(
            "{name} is stiff for its mesh, and links will bend more easily than its fabric; set `model = \"woven\"`"
        )
    } else {
        return Ok(());
    };
    crate::warn(&[warning]);
    Ok(())
}

impl Run {
    /// `outputs` are all the files that the run will write or remove.
    pub fn start(scene: Scene, frames: u32, outputs: &[PathBuf], adapter: Option<&str>) -> Result<Self> {
        stop_on_signals()?;
        check_outputs(outputs, &scene.inputs())?;
        let (gpu, dt) = (open_gpu(adapter)?, scene.fps().recip());
        let bar = progress(0, "pre-roll");
        let playback = Playback::with_progress(scene, &gpu.device, &gpu.queue, follow(&bar))?;
        drop(bar);
        crate::warn(playback.scene().warnings());
        for (cloth, &id) in playback.scene().cloths().iter().zip(playback.cloths()) {
            describe(playback.solver(), id, &cloth.name)?;
        }
        Ok(Self { gpu, playback, frames, dt })
    }

    /// Records the frame, and a copy of every object's status after it.
    pub fn advance(&mut self, encoder: &mut wgpu::CommandEncoder, frame: u32) -> drapery::Result<(StepStats, Health)> {
        // Frame 0 is the start pose.
        let stats = self.playback.advance(encoder, if frame == 0 { 0.0 } else { self.dt }, None)?;
        let objects = 0..self.playback.scene().objects().count();
        let (objects, ids): (_, Vec<_>) =
            objects.filter_map(|object| Some((object, self.playback.handle(object)?))).unzip();
        Ok((stats, Health { frame, objects, statuses: self.playback.solver_mut().read_status(encoder, &ids)? }))
    }

    /// The vertices of every cloth, solid and rope now.
    pub fn read_cloths(&mut self) -> Result<Vec<Vec<Vertex>>> {
        let ids = self.playback.cloths().to_vec();
        Ok(self.gpu.submit(|encoder| self.playback.solver_mut().read_vertices(encoder, &ids)).0?.wait()?)
    }

    /// Waits for a frame. Fails if anything broke down in it, since that then jumps back to its pose.
    pub fn check(&self, Health { frame, objects, statuses }: Health, submission: &wgpu::SubmissionIndex) -> Result<()> {
        let statuses = statuses.wait_for(Some(submission.clone()));
        check_health()?;
        let statuses = statuses?;
        let names_with = |count: fn(&ClothStatus) -> u32| {
            let faulty = objects.iter().zip(&statuses).filter(|(_, status)| count(status) > 0);
            Vec::from_iter(faulty.filter_map(|(&object, _)| Some(self.playback.scene().objects().nth(object)?.0)))
        };
        let crowded = names_with(|status| status.missed_colliders).join(" and ");
        ensure!(
            crowded.is_empty(),
            "over {} colliders were near {crowded} in frame {frame}, which is the limit, so nothing was written; \
             make them one mesh collider",
            drapery::Solver::MAX_COLLIDERS
        );
        let names = names_with(|status| status.recoveries);
        ensure!(
            names.is_empty(),
            "{} broke down in frame {frame} ({:.3} s) and had to start again, so nothing was written; raise its \
             `frequency`, or lower the forces on it",
            names.join(" and "),
            f64::from(frame) * self.dt
        );
        Ok(())
    }
}
