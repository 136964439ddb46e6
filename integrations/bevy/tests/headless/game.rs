//! A Bevy app with no window, stepped by hand, and a look into its GPU buffers.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::camera::RenderTarget;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::mesh::RenderMesh;
use bevy::render::mesh::allocator::MeshAllocator;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_drapery::drapery::wgpu::{self, util::DeviceExt};
use bevy_drapery::drapery::{self, Solver};
use bevy_drapery::{ClothError, DraperyPlugin, Simulation};

pub const FRAME: Duration = Duration::from_micros(16_667);
pub const SIZE: UVec2 = UVec2::new(640, 480);

pub struct Game {
    pub app: App,
    pub errors: Vec<ClothError>,
    target: Handle<Image>,
}

pub fn plugins(waits: bool) -> bevy::app::PluginGroupBuilder {
    let window = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: waits, ..default() };
    // The assets' folder is the whole disk, so that sample files can be named too.
    let assets = AssetPlugin { unapproved_path_mode: bevy::asset::UnapprovedPathMode::Allow, ..default() };
    DefaultPlugins.set(window).set(render).set(assets).disable::<WinitPlugin>().disable::<LogPlugin>()
}

impl Game {
    pub fn new(scene: impl Plugin) -> Self {
        Self::with(plugins(true).disable::<PipelinedRenderingPlugin>(), scene)
    }

    pub fn empty() -> Self {
        Self::new(|_: &mut App| {})
    }

    /// With no adapter, Bevy panics here and says how to get one.
    pub fn with(plugins: bevy::app::PluginGroupBuilder, scene: impl Plugin) -> Self {
        let mut app = App::new();
        app.add_plugins((plugins, DraperyPlugin, scene)).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.finish();
        app.cleanup();
        let image = Image::new_target_texture(SIZE.x, SIZE.y, wgpu::TextureFormat::Rgba8UnormSrgb, None);
        let target = app.world_mut().resource_mut::<Assets<Image>>().add(image);
        let own = target.clone();
        app.add_observer(move |added: On<Add<Camera3d>>, mut commands: Commands| {
            commands.entity(added.entity).insert(RenderTarget::from(own.clone()));
        });
        Self { app, errors: Vec::new(), target }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn render_world(&mut self) -> &mut World {
        self.app.sub_app_mut(RenderApp).world_mut()
    }

    pub fn gpu(&self) -> (wgpu::Device, wgpu::Queue) {
        let world = self.app.world();
        (world.resource::<RenderDevice>().wgpu_device().clone(), wgpu::Queue::clone(world.resource::<RenderQueue>()))
    }

    pub fn mesh(&mut self, mesh: impl Into<Mesh>) -> Mesh3d {
        Mesh3d(self.world().resource_mut::<Assets<Mesh>>().add(mesh))
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    pub fn get<T: Component<Mutability = bevy::ecs::component::Mutable>>(&mut self, entity: Entity) -> Mut<'_, T> {
        self.world().get_mut(entity).unwrap()
    }

    pub fn all<T: Component>(&mut self) -> Vec<Entity> {
        self.world().query_filtered::<Entity, With<T>>().iter(self.world()).collect()
    }

    pub fn run_despite_errors(&mut self, frames: usize) {
        for _ in 0..frames {
            self.app.update();
            self.gpu().0.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            self.errors.extend(self.app.world_mut().resource_mut::<Messages<ClothError>>().drain());
            assert_eq!(self.app.should_exit(), None, "the renderer failed");
        }
    }

    pub fn run(&mut self, frames: usize) {
        self.run_despite_errors(frames);
        assert_eq!(self.errors, []);
    }

    pub fn run_until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = std::time::Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "waited in vain until {what}");
            self.run(1);
        }
    }

    /// Seconds that the last frame took.
    pub fn dt(&self) -> f32 {
        self.app.world().resource::<Time>().delta_secs()
    }

    pub fn solver<T>(&mut self, look: impl FnOnce(&mut Solver) -> T) -> T {
        look(self.render_world().resource_mut::<Simulation>().solver())
    }

    pub fn id(&mut self, entity: Entity) -> Option<drapery::ClothId> {
        self.render_world().get_resource::<Simulation>()?.cloth(entity)
    }

    pub fn download(&self, source: &wgpu::Buffer, offset: u64, size: u64) -> Vec<f32> {
        let (device, queue) = self.gpu();
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let contents = &vec![0; size as usize];
        let copy = device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_buffer_to_buffer(source, offset, &copy, 0, size);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::cast_slice(&copy.get_mapped_range(..).unwrap()).to_vec()
    }

    /// Each vertex as it lies in Bevy's own buffer.
    pub fn raw_vertices(&mut self, entity: Entity) -> Vec<Vec<f32>> {
        let mesh = self.get::<Mesh3d>(entity).id();
        let world = self.app.sub_app(RenderApp).world();
        let uploaded = world.resource::<RenderAssets<RenderMesh>>().get(mesh).unwrap();
        let (stride, count) = (uploaded.layout.0.layout().array_stride, u64::from(uploaded.vertex_count));
        let slice = world.resource::<MeshAllocator>().mesh_vertex_slice(&mesh).unwrap();
        let floats = self.download(slice.buffer, u64::from(slice.range.start) * stride, count * stride);
        floats.chunks(stride as usize / 4).map(Vec::from).collect()
    }

    /// In the world, as Bevy draws them.
    pub fn positions(&mut self, entity: Entity) -> Vec<Vec3> {
        let place = *self.get::<GlobalTransform>(entity);
        self.raw_vertices(entity).iter().map(|vertex| place.transform_point(Vec3::from_slice(vertex))).collect()
    }

    pub fn centre(&mut self, entity: Entity) -> Vec3 {
        let positions = self.positions(entity);
        positions.iter().sum::<Vec3>() / positions.len() as f32
    }

    /// Runs on for a few frames, and saves the picture under the build's `tmp` folder.
    pub fn picture(&mut self, name: &str) -> Vec<[u8; 3]> {
        let taken = Arc::new(Mutex::new(None));
        let (own, target) = (taken.clone(), self.target.clone());
        let keep = move |shot: On<ScreenshotCaptured>| *own.lock().unwrap() = Some(shot.image.clone());
        self.world().spawn(Screenshot::image(target)).observe(keep);
        self.run_until("the picture is there", |_| taken.lock().unwrap().is_some());
        let picture = taken.lock().unwrap().take().unwrap().try_into_dynamic().unwrap().to_rgb8();
        picture.save(format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
        picture.pixels().map(|pixel| pixel.0).collect()
    }

    /// Drawing is slow on a software driver, so most frames go without.
    pub fn draw(&mut self, is_active: bool) {
        self.all::<Camera3d>().into_iter().for_each(|camera| self.get::<Camera>(camera).is_active = is_active);
    }
}

pub fn red_share(picture: &[[u8; 3]]) -> f32 {
    picture.iter().filter(|[red, green, _]| u16::from(*red) > 3 * u16::from(*green) / 2 + 8).count() as f32
        / picture.len() as f32
}

pub fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert!(a.len() == b.len() && a.iter().chain(b).all(|point| point.is_finite()));
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// A level square metre with this many vertices on a side.
pub fn sheet(side: u32) -> Mesh {
    Plane3d::default().mesh().subdivisions(side - 2).build()
}
