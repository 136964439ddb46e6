//! Runs a scene with no window, frame by frame, and stops at the first fault.

mod bake;
mod settle;

pub use bake::Bake;
pub use settle::Settled;

use super::{Gpu, Playback};
use crate::desc::{ClothId, Model};
use crate::error::{Result, invalid};
use crate::gpu::Readback;
use crate::mesh::Vertex;
use crate::solver::{ClothStatus, Solver, StepStats};

/// A playback that submits its own frames, each of which is 1 / `fps` long.
#[derive(Debug)]
#[non_exhaustive]
pub struct Run {
    /// What it runs on.
    pub gpu: Gpu,
    /// What it plays.
    pub playback: Playback,
    /// Of the last frame.
    pub stats: StepStats,
    next_frame: u32,
}

/// The statuses after one frame, on their way from the GPU.
struct Health {
    frame: u32,
    /// Places among the scene's objects.
    objects: Vec<usize>,
    statuses: Readback<Vec<ClothStatus>>,
}

/// A warning, if an object will be softer than its material.
fn softness(solver: &Solver, id: ClothId, name: &str) -> Result<Option<String>> {
    let (params, frequency, bending) = (solver.params(id)?, solver.frequency(id)?, solver.bending_frequency(id)?);
    let coarser = "use a coarser mesh or a `proxy`";
    Ok(Some(if solver.is_frequency_capped(id)? {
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
        return Ok(None);
    }))
}

pub(super) fn too_many_near(cloths: &str, frame: u32) -> crate::error::Error {
    let problem = format!("were near {cloths} in frame {frame}, which is the limit; make them one mesh collider");
    invalid(format!("over {} colliders", Solver::MAX_COLLIDERS), problem)
}

impl Run {
    /// Takes a playback that was made on this GPU, and is at its start.
    pub fn new(gpu: Gpu, playback: Playback) -> Self {
        Self { gpu, playback, stats: StepStats::default(), next_frame: 0 }
    }

    /// The scene's own, and one for each object that will be softer than its material.
    pub fn warnings(&self) -> Result<Vec<String>> {
        let (scene, solver) = (self.playback.scene(), self.playback.solver());
        let cloths = scene.cloths().iter().zip(self.playback.cloths());
        let soft = cloths.filter_map(|(cloth, &id)| softness(solver, id, &cloth.name).transpose());
        scene.warnings().iter().cloned().map(Ok).chain(soft).collect()
    }

    /// Runs the next frame and waits for it. The first is frame 0, the start pose. Fails if anything broke down in it,
    /// since that then jumps back to its pose.
    pub fn step(&mut self) -> Result<()> {
        let (health, submission) = self.gpu.clone().submit(|encoder| self.advance(encoder));
        self.check(health?, &submission)
    }

    /// The vertices now of some of the scene's [`objects`](super::Scene::objects).
    pub fn pose(&mut self, objects: impl IntoIterator<Item = usize>) -> Result<Vec<Vec<Vertex>>> {
        let objects = Vec::from_iter(objects);
        let ids = Vec::from_iter(objects.iter().filter_map(|&object| self.playback.handle(object)));
        let solved = self.gpu.submit(|encoder| self.playback.solver_mut().read_vertices(encoder, &ids)).0?;
        let mut solved = solved.wait()?.into_iter();
        let vertices = |object| {
            let own =
                self.playback.handle(object).map_or_else(|| self.playback.posed_vertices(object), |_| solved.next());
            own.ok_or_else(|| invalid("the scene", format!("has no object {object}")))
        };
        objects.into_iter().map(vertices).collect()
    }

    /// The same for every cloth, solid and rope.
    pub(crate) fn read_cloths(&mut self) -> Result<Vec<Vec<Vertex>>> {
        self.pose(0..self.playback.cloths().len())
    }

    /// Records the next frame, and a copy of every object's status after it.
    fn advance(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<Health> {
        let frame = self.next_frame;
        let dt = if frame == 0 { 0.0 } else { self.playback.scene().fps().recip() };
        self.stats = self.playback.advance(encoder, dt, None)?;
        self.next_frame += 1;
        let (objects, ids): (_, Vec<_>) = self.playback.handles_and_copies().into_iter().unzip();
        Ok(Health { frame, objects, statuses: self.playback.solver_mut().read_status(encoder, &ids)? })
    }

    fn check(&self, Health { frame, objects, statuses }: Health, submission: &wgpu::SubmissionIndex) -> Result<()> {
        let (statuses, scene) = (statuses.wait_for(Some(submission.clone()))?, self.playback.scene());
        let names_with = |count: fn(&ClothStatus) -> u32| {
            let faulty = objects.iter().zip(&statuses).filter(|(_, status)| count(status) > 0);
            let faulty = std::collections::BTreeSet::from_iter(faulty.map(|own| *own.0));
            let names = Vec::from_iter(faulty.into_iter().filter_map(|object| Some(scene.objects().nth(object)?.0)));
            (!names.is_empty()).then(|| names.join(" and "))
        };
        if let Some(crowded) = names_with(|status| status.missed_colliders) {
            return Err(too_many_near(&crowded, frame));
        }
        names_with(|status| status.recoveries).map_or(Ok(()), |broken| {
            let (time, fix) = (f64::from(frame) / scene.fps(), "raise its `frequency`, or lower the forces on it");
            Err(invalid(broken, format!("broke down in frame {frame} ({time:.3} s) and had to start again; {fix}")))
        })
    }
}
