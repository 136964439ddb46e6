//! Opens scenes and simulates their frames, a little at each turn.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::mpsc::Sender;
use std::task::{Context, Poll, Waker};

use anyhow::Result;
use glam::Vec3;

use super::{Command, Frame, Job, Report};
use crate::formats::FileError;
use crate::gpu::{CAN_BLOCK, Readback};
use crate::mesh::Vertex;
use crate::scene::{Gpu, Playback, Timer};
use crate::solver::{Pipelines, StepStats};

/// A browser hands each frame back a few of its own frames later.
const MOST_IN_FLIGHT: usize = if CAN_BLOCK { 1 } else { 4 };

/// The playback that runs, and its puppet.
type Opening = Pin<Box<dyn Future<Output = Result<[Playback; 2], FileError>>>>;

struct InFlight {
    number: u32,
    stats: StepStats,
    vertices: Readback<Vec<Vec<Vertex>>>,
    times: Option<Readback<Vec<f64>>>,
}

pub struct Runner {
    gpu: Gpu,
    pipelines: Pipelines,
    timer: Option<Timer>,
    reports: Sender<(u64, Report)>,
    /// These two have the ticket of the job that began them.
    opening: Option<(u64, Opening)>,
    running: Option<(u64, Playback)>,
    in_flight: VecDeque<InFlight>,
    next: u32,
    wanted: u32,
}

impl Runner {
    pub fn new(gpu: Gpu, reports: Sender<(u64, Report)>) -> Self {
        let (pipelines, timer) = (Pipelines::new(&gpu.device, None), Timer::new(&gpu));
        Self {
            gpu,
            pipelines,
            timer,
            reports,
            opening: None,
            running: None,
            in_flight: VecDeque::new(),
            next: 0,
            wanted: 0,
        }
    }

    fn open(&self, ticket: u64, job: Job) -> Opening {
        let (gpu, pipelines, reports) = (self.gpu.clone(), self.pipelines.clone(), self.reports.clone());
        Box::pin(async move {
            let progress = |done, steps| _ = reports.send((ticket, Report::Progress(done, steps)));
            let playback = Playback::start_sharing(job.read()?, &pipelines, &gpu.queue, progress).await?;
            let puppet = super::puppet(playback.scene().clone(), &gpu)?;
            Ok([playback, puppet])
        })
    }

    pub fn obey(&mut self, ticket: u64, command: Command) {
        if let Command::Open(job) = command {
            self.opening = Some((ticket, self.open(ticket, job)));
            return;
        }
        let Some((_, playback)) = self.running.as_mut().filter(|own| own.0 == ticket) else { return };
        let outcome = match command {
            Command::Want(frame) => return self.wanted = frame,
            Command::Adopt(scene, section, key) => playback.adopt(*scene, section, &key).map_err(Into::into),
            Command::Hold(cloth, vertex, target) => hold(playback, cloth, vertex, target),
            Command::Open(_) => Ok(()),
        };
        outcome.unwrap_or_else(|error| _ = self.reports.send((ticket, Report::Fault(error))));
    }

    /// Returns whether there is more to do.
    pub fn turn(&mut self) -> bool {
        let polled = self
            .opening
            .as_mut()
            .map(|(ticket, own)| (*ticket, own.as_mut().poll(&mut Context::from_waker(Waker::noop()))));
        let (ticket, report) = match polled {
            Some((_, Poll::Pending)) => return true,
            Some((ticket, Poll::Ready(Ok([playback, puppet])))) => {
                (self.running, self.in_flight, self.next, self.wanted) =
                    (Some((ticket, playback)), VecDeque::new(), 0, 0);
                (ticket, Report::Opened(Box::new(puppet)))
            }
            Some((ticket, Poll::Ready(Err(error)))) => (ticket, Report::Refused(error)),
            None => match self.simulate() {
                Ok(is_busy) => return is_busy,
                Err(error) => (self.running.take().map_or(0, |own| own.0), Report::Fault(error)),
            },
        };
        self.opening = None;
        self.reports.send((ticket, report)).is_ok()
    }

    fn simulate(&mut self) -> Result<bool> {
        let Some((ticket, playback)) = &mut self.running else { return Ok(false) };
        while self.next <= self.wanted && self.in_flight.len() < MOST_IN_FLIGHT {
            // As a bake steps it.
            let dt = if self.next == 0 { 0.0 } else { playback.scene().fps().recip() };
            let ids = Vec::from_iter(playback.handles_and_copies().into_iter().map(|own| own.1));
            let timer = self.timer.as_ref().filter(|_| !ids.is_empty());
            let (recorded, submission) = self.gpu.submit(|encoder| {
                let stats = playback.advance(encoder, dt, timer.map(Timer::queries))?;
                let times = timer.map(|timer| timer.time(encoder, true, |_| ()).1);
                let vertices = playback.solver_mut().read_vertices(encoder, &ids);
                vertices.map(|vertices| InFlight { number: self.next, stats, vertices, times })
            });
            self.in_flight.push_back(recorded?);
            self.next += 1;
            if CAN_BLOCK {
                self.gpu.wait(submission)?;
            }
        }
        while let Some(own) = self.in_flight.front() {
            let Some(vertices) = own.vertices.poll()? else { break };
            let mut times = own.times.as_ref().map(Readback::poll).transpose()?.flatten().unwrap_or_default();
            times.pop();
            _ = self
                .reports
                .send((*ticket, Report::Frame(Frame { number: own.number, vertices, stats: own.stats, times })));
            self.in_flight.pop_front();
        }
        Ok(self.next <= self.wanted || !self.in_flight.is_empty())
    }
}

/// A held vertex is a pin of the solver's that the scene knows nothing of. No target lets it go.
fn hold(playback: &mut Playback, cloth: usize, vertex: u32, target: Option<Vec3>) -> Result<()> {
    let (id, mut pins) = (playback.cloths()[cloth], playback.scene().cloths()[cloth].shape.pins().to_vec());
    let solver = playback.solver_mut();
    if target.is_none() {
        solver.set_pin_target(id, vertex, None)?;
        return Ok(solver.set_pins(id, &pins)?);
    }
    if !solver.shape(id)?.pins().contains(&vertex) {
        pins.push(vertex);
        solver.set_pins(id, &pins)?;
    }
    Ok(solver.set_pin_target(id, vertex, target)?)
}
