//! The solver in the render world: extraction brings it up to date, and it steps before the first camera draws.

mod cloths;
mod colliders;
mod output;
mod skeletons;

use std::collections::HashSet;

use bevy::core_pipeline::schedule::camera_driver;
use bevy::ecs::system::SystemParam;
use bevy::pbr::{
    collect_meshes_for_gpu_building, prepare_morph_descriptors, set_mesh_motion_vector_flags, write_morph_buffers,
};
use bevy::prelude::*;
use bevy::render::mesh::allocator::MeshAllocatorSettings;
use bevy::render::renderer::{RenderDevice, RenderGraph, RenderGraphSystems};
use bevy::render::{Extract, Render, RenderApp, RenderPlugin, RenderStartup, RenderSystems};
use bevy::tasks::{AsyncComputeTaskPool, Task};
use drapery::{ClothId, Solver, wgpu};

use self::cloths::Cloths;
use self::colliders::Colliders;
use self::output::Sightings;
use self::skeletons::{Skeletons, Skins};
use crate::cloth::ClothAction;
use crate::feedback::{ClothError, Inbox};
use crate::wind::{ClothEnvironment, Wind, air};

/// The solver, as a resource of the render world. It is there for what the components do not offer, such as ray casts.
#[derive(Resource)]
pub struct Simulation {
    solver: Solver,
    cloths: Cloths,
    colliders: Colliders,
    skeletons: Skeletons,
    sightings: Sightings,
    errors: Errors,
    /// Seconds.
    dt: f32,
    compiler: Option<Task<()>>,
}

impl Simulation {
    /// The solver. Leave the adding and removing of cloths to the plugin.
    pub fn solver(&mut self) -> &mut Solver {
        &mut self.solver
    }

    /// The handle of the cloth on an entity of the main world.
    pub fn cloth(&self, entity: Entity) -> Option<ClothId> {
        self.cloths.all.get(&entity).map(|cloth| cloth.id)
    }
}

/// Passes on each error once, however many frames in a row it happens in.
struct Errors {
    inbox: Inbox,
    last_frame: HashSet<ClothError>,
    this_frame: HashSet<ClothError>,
}

impl Errors {
    fn note(&mut self, entity: impl Into<Option<Entity>>, outcome: drapery::Result<()>) {
        let Err(error) = outcome.map_err(|cause| ClothError::new(entity, cause)) else { return };
        if self.this_frame.insert(error.clone()) && !self.last_frame.contains(&error) {
            self.inbox.lock().errors.push(error);
        }
    }
}

/// This frame's actions.
struct Actions<'a, 'w, 's> {
    all: Vec<ClothAction>,
    parents: &'a Query<'w, 's, &'static ChildOf>,
}

impl Actions<'_, '_, '_> {
    fn on(&self, entity: Entity) -> impl Iterator<Item = ClothAction> {
        self.all.iter().copied().filter(move |action| action.reaches(entity, self.parents))
    }
}

#[derive(SystemParam)]
struct Sources<'w, 's> {
    time: Res<'w, Time>,
    environment: Res<'w, ClothEnvironment>,
    winds: Query<'w, 's, (&'static Wind, &'static GlobalTransform)>,
    cloths: Query<'w, 's, cloths::Source>,
    colliders: Query<'w, 's, colliders::Source>,
    skins: Skins<'w, 's>,
    parents: Query<'w, 's, &'static ChildOf>,
}

/// Returns `false` in an app that does not render.
pub fn install(app: &mut App, inbox: Inbox) -> bool {
    let waits = app.get_added_plugins::<RenderPlugin>().iter().any(|plugin| plugin.synchronous_pipeline_compilation);
    let Some(render) = app.get_sub_app_mut(RenderApp) else { return false };
    render.world_mut().resource_mut::<MeshAllocatorSettings>().extra_buffer_usages |= wgpu::BufferUsages::STORAGE;
    // This runs again on a new device, and the next extraction then adds everything afresh.
    let start = move |mut commands: Commands,
                      device: Res<RenderDevice>,
                      mut slabs: ResMut<MeshAllocatorSettings>,
                      old: Option<Res<Simulation>>| {
        inbox.lock().lost_devices += u32::from(old.is_some());
        slabs.max_slab_size = slabs.max_slab_size.min(device.limits().max_storage_buffer_binding_size);
        match Simulation::new(device.wgpu_device(), inbox.clone(), waits) {
            Ok(simulation) => commands.insert_resource(simulation),
            Err(error) => inbox.lock().errors.push(ClothError::new(None, error)),
        }
    };
    let claim = output::claim_last_frame.after(collect_meshes_for_gpu_building).before(set_mesh_motion_vector_flags);
    let look_back = output::look_back.after(prepare_morph_descriptors).before(write_morph_buffers);
    let step = output::step.in_set(RenderGraphSystems::Render).before(camera_driver);
    let has_started = resource_exists::<Simulation>;
    render
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, extract.run_if(has_started))
        .add_systems(Render, (claim, look_back).in_set(RenderSystems::PrepareMeshes).run_if(has_started))
        .add_systems(RenderGraph, step.run_if(has_started));
    true
}

impl Simulation {
    fn new(device: &wgpu::Device, inbox: Inbox, waits_for_pipelines: bool) -> drapery::Result<Self> {
        let mut solver = Solver::new(device)?;
        if !waits_for_pipelines {
            solver.defer_compiling();
        }
        let (cloths, colliders, skeletons, sightings, last_frame, this_frame) = default();
        let errors = Errors { inbox, last_frame, this_frame };
        Ok(Self { solver, cloths, colliders, skeletons, sightings, errors, dt: 0.0, compiler: None })
    }

    fn set_air(&mut self, sources: &Sources) -> drapery::Result<()> {
        let (environment, areas) = air(*sources.environment, sources.winds);
        self.solver.set_environment(environment)?;
        if self.solver.area_winds() == areas { Ok(()) } else { self.solver.set_area_winds(&areas) }
    }

    fn compile_in_background(&mut self) {
        if self.solver.pipelines().queued() > 0 && self.compiler.as_ref().is_none_or(Task::is_finished) {
            let pipelines = self.solver.pipelines().clone();
            self.compiler = Some(AsyncComputeTaskPool::get().spawn(async move { while pipelines.compile_next() {} }));
        }
    }
}

fn extract(
    mut simulation: ResMut<Simulation>,
    sources: Extract<Sources>,
    mut actions: Extract<MessageReader<ClothAction>>,
) {
    let actions = Actions { all: actions.read().copied().collect(), parents: &sources.parents };
    simulation.errors.last_frame = std::mem::take(&mut simulation.errors.this_frame);
    simulation.dt = sources.time.delta_secs();
    // In this order, no cloth asks for pipelines that suit only a half-changed world.
    simulation.remove_gone_cloths(&sources);
    let outcome = simulation.set_air(&sources);
    simulation.errors.note(None, outcome);
    simulation.pose_skeletons(&sources);
    simulation.update_colliders(&sources, &actions);
    simulation.update_cloths(&sources, &actions);
    simulation.remove_idle_skeletons();
    simulation.compile_in_background();
}
