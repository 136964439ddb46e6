//! The solver: its handles, parameters and schedules.

mod allocate;
mod arena;
mod cloth;
mod collision;
mod detail;
mod gameplay;
mod inputs;
mod jobs;
mod journal;
mod kernels;
mod lease;
mod output;
mod page;
#[cfg(feature = "scene")]
mod preview;
mod queries;
mod records;
mod region;
mod regions;
mod schedule;
mod skeleton;
mod snapshot;
mod step;
mod wind;

pub use collision::ColliderForce;
#[cfg(feature = "scene")]
pub(crate) use collision::Membership;
pub use detail::{Budget, Spending};
pub use gameplay::{Blast, Impulse};
#[cfg(feature = "scene")]
pub(crate) use inputs::DEFAULT_PATTERN;
pub use kernels::{Pipelines, Uses};
pub use output::ClothStatus;
#[cfg(feature = "scene")]
pub(crate) use preview::Preview;
pub use queries::{Bounds, Hit, Ray, VertexTarget};
#[cfg(feature = "scene")]
pub(crate) use schedule::Load;
pub use schedule::Schedule;
pub use snapshot::Snapshot;
#[cfg(feature = "scene")]
pub(crate) use snapshot::checksum;
pub use step::StepStats;

use self::arena::Arena;
use self::cloth::{AttachmentLinks, Cloth};
use self::collision::{ColliderSet, Meshes, WorldOnGpu};
use self::detail::Claims;
use self::inputs::StepInputs;
use self::journal::Journal;
use self::kernels::Compiling;
use self::page::Page;
use self::queries::Triangles;
use self::records::{Flags, MAX_COLLIDERS};
use self::schedule::{SCALAR_BYTES, Tuning, VECTOR_BYTES};
use self::skeleton::{JointBuffers, Skeleton};
use crate::cook::TILE_CAPACITY;
use crate::desc::{AreaWind, Environment, Key, Scope, Table};
use crate::error::{Result, check_limit};
use crate::gpu::{Canary, Filler};

/// Steps any number of cloths together. The caller owns the device and submits; the solver only records.
pub struct Solver {
    device: wgpu::Device,
    tuning: Tuning,
    pipelines: Pipelines,
    compiling: Compiling,
    pages: Vec<Page>,
    environment: Environment,
    area_winds: Vec<AreaWind>,
    attachments: Arena<AttachmentLinks>,
    cloths: Arena<Cloth>,
    skeletons: Arena<Skeleton>,
    collider_scopes: Arena<Scope>,
    shared_colliders: ColliderSet,
    world: WorldOnGpu,
    meshes: Meshes,
    joint_buffers: JointBuffers,
    triangles: Triangles,
    /// The cloths that are changing their level of detail.
    fading: Vec<Key>,
    claims: Claims,
    /// The cloths and skeletons whose colliders or joints have been set since time last passed.
    stirred: Vec<Scope>,
    /// Of those that took any time.
    step_count: u32,
    step_inputs: StepInputs,
    journal: Journal,
    canary: Canary,
    filler: Option<Filler>,
}

impl Solver {
    /// The most seconds that one step simulates. The rest of a longer frame is dropped.
    pub const MAX_STEP: f32 = 0.1;
    /// The most colliders that act on one cloth, with each scope's count rounded up to a multiple of four. Of the
    /// world's spheres, capsules, boxes and rigid meshes, only those near the cloth count.
    pub const MAX_COLLIDERS: usize = MAX_COLLIDERS as usize;
    /// The most colliders in [`Scope::All`].
    pub const MAX_WORLD_COLLIDERS: usize = 1 << 16;

    /// The limits to request a device with. WebGPU's defaults work too, but then only cloths of up to 1,008 particles
    /// take the fastest path.
    pub fn limits(adapter: &wgpu::Adapter) -> wgpu::Limits {
        let best = adapter.limits();
        wgpu::Limits {
            max_compute_workgroup_storage_size: best.max_compute_workgroup_storage_size,
            max_compute_invocations_per_workgroup: best.max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x: best.max_compute_workgroup_size_x,
            max_storage_buffer_binding_size: best.max_storage_buffer_binding_size,
            max_buffer_size: best.max_buffer_size,
            ..wgpu::Limits::default().or_worse_values_from(&best)
        }
    }

    /// An empty solver. Fails on a device below WebGPU's default limits for compute.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        Self::with_schedule(device, Schedule::Tuned)
    }

    /// An empty solver on a schedule of the caller's choice, for comparisons.
    pub fn with_schedule(device: &wgpu::Device, schedule: Schedule) -> Result<Self> {
        Self::check_device(device)?;
        Ok(Self::empty(Pipelines::new(device, None), schedule))
    }

    /// An empty solver that shares these pipelines, on their device.
    pub fn with_pipelines(pipelines: &Pipelines) -> Result<Self> {
        Self::check_device(pipelines.device()).map(|()| Self::empty(pipelines.clone(), Schedule::Tuned))
    }

    fn check_device(device: &wgpu::Device) -> Result<()> {
        let (limits, fix) =
            (device.limits(), "request the device with `Solver::limits`, on an adapter with compute shaders");
        check_limit("storage buffers a stage", 8, limits.max_storage_buffers_per_shader_stage as usize, fix)?;
        check_limit(
            "bytes of workgroup memory",
            VECTOR_BYTES * TILE_CAPACITY + SCALAR_BYTES,
            limits.max_compute_workgroup_storage_size as usize,
            fix,
        )
    }

    fn empty(pipelines: Pipelines, schedule: Schedule) -> Self {
        let device = &pipelines.device().clone();
        Self {
            device: device.clone(),
            tuning: Tuning::new(device, schedule),
            pipelines,
            compiling: Compiling::Now,
            pages: Vec::new(),
            environment: Environment::default(),
            area_winds: Vec::new(),
            attachments: Arena::new("attachment"),
            cloths: Arena::new("cloth"),
            skeletons: Arena::new("skeleton"),
            collider_scopes: Arena::new("collider"),
            shared_colliders: ColliderSet::shared(),
            world: WorldOnGpu::default(),
            joint_buffers: JointBuffers::default(),
            triangles: Triangles::new(device),
            fading: Vec::new(),
            claims: Claims::default(),
            stirred: Vec::new(),
            step_count: 0,
            meshes: Meshes::new(device),
            step_inputs: StepInputs::default(),
            journal: Journal::default(),
            canary: Canary::new(device),
            filler: Filler::new(device),
        }
    }

    /// Its pipelines, to [`warm`](Pipelines::warm) or to share.
    pub fn pipelines(&self) -> &Pipelines {
        &self.pipelines
    }

    /// From now on no call compiles a pipeline. One that a cloth needs is queued for [`Pipelines::compile_next`], and
    /// until it is ready the cloth follows its pose; or, if nothing holds it, stays where it is. This call itself
    /// compiles a dozen small ones, so make it while loading.
    pub fn defer_compiling(&mut self) {
        self.pipelines.warm_unplanned();
        self.compiling = Compiling::Later;
    }

    /// One that refuses what any other would, and can never step.
    #[cfg(feature = "scene")]
    pub(crate) fn without_pipelines(mut self) -> Self {
        self.compiling = Compiling::Never;
        self
    }

    /// Gravity and air.
    pub fn environment(&self) -> Environment {
        self.environment
    }

    /// Changes gravity and air, which wakes every cloth.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check_rows()?;
        let was = std::mem::replace(&mut self.environment, environment);
        let needs = |air: Environment| (air.air_density > 0.0, air.gusts() > 0.0);
        if needs(was) != needs(environment) {
            self.reallocate_all(&self.cloths.keys())?;
        } else if was != environment {
            self.cloths.values_mut().for_each(|cloth| cloth.pending |= Flags::WAKE);
        }
        Ok(())
    }

    /// Bytes in the buffers that grow and shrink with the scene.
    pub fn gpu_bytes(&self) -> u64 {
        self.pages.iter().map(Page::bytes).sum::<u64>()
            + self.meshes.bytes()
            + self.world.bytes()
            + self.joint_buffers.bytes()
            + self.triangles.bytes()
    }
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Solver").field("cloths", &self.cloths.values().count()).finish_non_exhaustive()
    }
}
