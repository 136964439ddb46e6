//! The simulation, apart from the window. It has a thread and a device of its own, so that no frame of it holds up
//! the controls. A browser has no threads, but never waits for its GPU either, so there it takes a turn in each frame.

mod runner;

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;
use glam::Vec3;

use self::runner::Runner;
use super::origin::Origin;
use crate::formats::FileError;
use crate::gpu::CAN_BLOCK;
use crate::mesh::Vertex;
use crate::scene::{Draft, Gpu, Playback, Scene, Section};
use crate::solver::StepStats;

/// A scene to start.
pub enum Job {
    Ready(Box<Scene>),
    Open(Origin),
    Read(Draft),
    /// With a garment's file.
    Dress(Box<Scene>, PathBuf),
}

impl Job {
    fn read(self) -> Result<Scene, FileError> {
        match self {
            Self::Ready(scene) => Ok(*scene),
            Self::Open(origin) => origin.read(),
            Self::Read(draft) => draft.read(),
            Self::Dress(scene, garment) => scene.wearing(&garment, &mut || ())?.read(),
        }
    }
}

pub enum Command {
    /// What is running stays until this has opened.
    Open(Job),
    /// Simulates as far as this frame.
    Want(u32),
    /// Goes on with a scene in which one key has changed.
    Adopt(Box<Scene>, Section, String),
    /// Moves a cloth's vertex, or lets it go.
    Hold(usize, u32, Option<Vec3>),
}

pub struct Frame {
    pub number: u32,
    /// Of each cloth, and then of all else that the solver moves.
    pub vertices: Vec<Vec<Vertex>>,
    pub stats: StepStats,
    /// Milliseconds for each of the solver's stages.
    pub times: Vec<f64>,
}

pub enum Report {
    /// Steps of the pre-roll that are done, and of how many.
    Progress(u32, u32),
    /// With a puppet of the scene.
    Opened(Box<Playback>),
    Refused(FileError),
    Frame(Frame),
    Fault(anyhow::Error),
}

/// Outside a browser it takes no memory of the GPU's.
pub fn puppet(scene: Scene, gpu: &Gpu) -> Result<Playback, FileError> {
    Playback::puppet(scene, (!CAN_BLOCK).then_some(&gpu.device))
}

/// Each command and report has the ticket of the job that it is about.
pub struct Simulation {
    /// What it runs on.
    pub gpu: Gpu,
    commands: Sender<(u64, Command)>,
    pub reports: Receiver<(u64, Report)>,
    own_turns: Option<(Runner, Receiver<(u64, Command)>)>,
    thread: Option<std::thread::JoinHandle<()>>,
}

#[cfg(not(target_family = "wasm"))]
fn serve(mut runner: Runner, commands: &Receiver<(u64, Command)>) {
    use std::sync::mpsc::TryRecvError;
    let mut is_busy = false;
    loop {
        match if is_busy { commands.try_recv() } else { commands.recv().map_err(Into::into) } {
            Ok((ticket, command)) => {
                runner.obey(ticket, command);
                is_busy = true;
            }
            Err(TryRecvError::Empty) => is_busy = runner.turn(),
            Err(TryRecvError::Disconnected) => return,
        }
    }
}

impl Simulation {
    #[cfg(not(target_family = "wasm"))]
    pub fn new(window: &Gpu) -> Result<Self> {
        let ((commands, orders), (sender, reports)) = (channel(), channel());
        let gpu = Gpu::with_limits(window.adapter.clone(), window.device.limits())?;
        let (own, faults) = (gpu.clone(), sender.clone());
        gpu.device.on_uncaptured_error(std::sync::Arc::new(move |error: wgpu::Error| {
            _ = faults.send((0, Report::Fault(anyhow::anyhow!("the GPU failed: {error}"))));
        }));
        let thread =
            std::thread::Builder::new().stack_size(8 << 20).spawn(move || serve(Runner::new(own, sender), &orders))?;
        Ok(Self { gpu, commands, reports, own_turns: None, thread: Some(thread) })
    }

    #[cfg(target_family = "wasm")]
    pub fn new(window: &Gpu) -> Result<Self> {
        let ((commands, orders), (sender, reports)) = (channel(), channel());
        let own_turns = Some((Runner::new(window.clone(), sender), orders));
        Ok(Self { gpu: window.clone(), commands, reports, own_turns, thread: None })
    }

    pub fn send(&self, ticket: u64, command: Command) {
        _ = self.commands.send((ticket, command));
    }

    /// Lets a little time pass, in a way that a browser allows.
    pub async fn rest(&self) -> Result<()> {
        if CAN_BLOCK {
            std::thread::sleep(std::time::Duration::from_millis(5));
            return Ok(());
        }
        Ok(self.gpu.finish(self.gpu.submit(|_| ()).1).await?)
    }

    /// Call once in each frame.
    pub fn take_turn(&mut self) {
        if let Some((runner, commands)) = &mut self.own_turns {
            commands.try_iter().for_each(|(ticket, command)| runner.obey(ticket, command));
            runner.turn();
        }
    }
}

/// A driver may crash if the program ends while a thread is inside it.
impl Drop for Simulation {
    fn drop(&mut self) {
        self.commands = channel().0;
        _ = self.thread.take().map(std::thread::JoinHandle::join);
    }
}
