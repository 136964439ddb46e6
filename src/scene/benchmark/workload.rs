//! A benchmark case as it runs.

use glam::{Vec3, vec3};

use super::churn::Churn;
use super::city::City;
use super::runners::Runners;
use crate::desc::{ClothId, ClothParams, Collider, Environment, Model, SelfCollision};
use crate::error::Result;
use crate::mesh::Mesh;
use crate::solver::{Schedule, Solver, StepStats};

pub(super) const FPS: f64 = 60.0;
/// Seconds.
pub(super) const FRAME: f32 = FPS.recip() as f32;

/// What its cloths collide with, as the host knows it.
#[derive(Debug, Default)]
pub(super) struct Obstacles {
    /// In the world.
    pub shared: Vec<Collider>,
    /// Each cloth or figure has these, about its own place.
    pub own: Vec<Collider>,
    pub body: Option<Mesh>,
}

/// A case, ready to step.
#[derive(Debug)]
#[non_exhaustive]
pub struct Workload {
    /// Holds it.
    pub solver: Solver,
    /// Its cloths.
    pub cloths: Vec<ClothId>,
    /// Cloths for each figure or place.
    pub(super) each: usize,
    pub(super) runners: Runners,
    pub(super) obstacles: Obstacles,
    pub(super) city: Option<City>,
    pub(super) churn: Option<Churn>,
    pub(super) frame: usize,
    /// Pipelines.
    pub(super) compiled_at_start: usize,
}

pub(super) fn spot(index: usize) -> Vec3 {
    vec3((index % 100) as f32, 0.0, (index / 100) as f32) * 2.0
}

/// What a case has unless it says otherwise, whatever the defaults are.
pub(super) fn plain_links() -> ClothParams {
    ClothParams { model: Model::Links, self_collision: SelfCollision::Off, ..Default::default() }
}

impl Workload {
    pub(super) fn empty(device: &wgpu::Device, schedule: Schedule) -> Result<Self> {
        let mut solver = Solver::with_schedule(device, schedule)?;
        solver.set_environment(Environment { air_density: 0.0, ..Default::default() })?;
        let (runners, obstacles, city, churn) = Default::default();
        Ok(Self {
            solver,
            cloths: Vec::new(),
            each: 1,
            runners,
            obstacles,
            city,
            churn,
            frame: 0,
            compiled_at_start: 0,
        })
    }

    /// Poses any figures, and records a sixtieth of a second.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<StepStats> {
        self.pose_next_frame(encoder)?;
        self.solver.step(encoder, FRAME)
    }

    pub(super) fn pose_next_frame(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.frame += 1;
        self.pose_city(encoder)?;
        self.churn()?;
        for (figure, (&skeleton, worn)) in self.runners.skeletons.iter().zip(self.cloths.chunks(self.each)).enumerate()
        {
            self.solver.set_joints(skeleton, &self.runners.posture(figure, self.frame).joints)?;
            let place = self.runners.place(figure, self.frame);
            worn.iter().try_for_each(|&cloth| self.solver.set_transform(cloth, place))?;
        }
        Ok(())
    }
}
