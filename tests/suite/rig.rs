//! What the tests share: devices, a solver to drive, and a folder to run commands in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

pub use drapery::glam::{Mat4, Quat, Vec2, Vec3, vec3};
pub use drapery::scene::{Gpu, Playback, Scene};
pub use drapery::*;

pub use crate::measures::*;
pub use crate::runner::Runner;

pub const G: f32 = 9.81;
pub const FRAME: f32 = 1.0 / 60.0;

/// With WebGPU's default limits under `scripts/test --strict`.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    if std::env::var_os("DRAPERY_STRICT").is_some() { open(|_| wgpu::Limits::default()) } else { open(Solver::limits) }
});
/// With WebGPU's default limits.
pub static MODEST_GPU: LazyLock<Gpu> = LazyLock::new(|| open(|_| wgpu::Limits::default()));

pub fn open(limits: impl Fn(&wgpu::Adapter) -> wgpu::Limits) -> Gpu {
    let adapter = Gpu::open(&Gpu::instance(), None, None).unwrap_or_else(|error| panic!("{error}")).adapter;
    Gpu::with_limits(adapter.clone(), limits(&adapter)).unwrap()
}

/// `full` under `scripts/test --full`.
pub fn sized<T>(small: T, full: T) -> T {
    if std::env::var_os("DRAPERY_FULL").is_some() { full } else { small }
}

pub fn sample(name: &str) -> PathBuf {
    std::path::absolute(Path::new(&std::env::var_os("DRAPERY_SAMPLES").expect("set DRAPERY_SAMPLES")).join(name))
        .unwrap()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// A glTF of one triangle, whose corners are in the file that `uri` names.
pub fn triangle_gltf(uri: &str) -> String {
    let document = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": uri, "byteLength": 36 }],
    });
    document.to_string()
}

pub struct Rig {
    pub gpu: &'static Gpu,
    pub solver: Solver,
}

impl Rig {
    pub fn new() -> Self {
        Self::on(&GPU, Schedule::Tuned)
    }

    pub fn on(gpu: &'static Gpu, schedule: Schedule) -> Self {
        Self { gpu, solver: Solver::with_schedule(&gpu.device, schedule).unwrap() }
    }

    pub fn vacuum() -> Self {
        Self::new().with(|world| world.air_density = 0.0)
    }

    /// With no air either.
    pub fn weightless() -> Self {
        Self::vacuum().with(|world| world.gravity = Vec3::ZERO)
    }

    pub fn with(mut self, change: impl FnOnce(&mut Environment)) -> Self {
        let mut environment = self.solver.environment();
        change(&mut environment);
        self.solver.set_environment(environment).unwrap();
        self
    }

    pub fn add(&mut self, shape: &ClothShape, change: impl FnOnce(&mut ClothDesc)) -> ClothId {
        let mut desc = ClothDesc::default();
        change(&mut desc);
        self.solver.add_cloth(shape, &desc).unwrap()
    }

    pub fn collider(&mut self, shape: Shape, friction: f32) -> ColliderId {
        let mut collider = Collider::new(shape);
        collider.friction = friction;
        self.solver.add_collider(Scope::All, &collider).unwrap()
    }

    pub fn move_collider(&mut self, id: ColliderId, transform: Transform) {
        let mut collider = self.solver.collider(id).unwrap();
        collider.transform = transform;
        self.solver.set_collider(id, &collider).unwrap();
    }

    pub fn change(&mut self, id: ClothId, change: impl FnOnce(&mut ClothParams)) {
        let mut params = self.solver.params(id).unwrap().clone();
        change(&mut params);
        self.solver.set_params(id, &params).unwrap();
    }

    pub fn step(&mut self, dt: f32) -> StepStats {
        let (stats, submission) = self.gpu.submit(|encoder| self.solver.step(encoder, dt));
        self.gpu.wait(submission).unwrap();
        stats.unwrap()
    }

    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| _ = self.step(FRAME));
    }

    pub fn vertices(&mut self, id: ClothId) -> Vec<Vertex> {
        read(self.gpu, &mut self.solver, id)
    }

    pub fn positions(&mut self, id: ClothId) -> Vec<Vec3> {
        positions(&self.vertices(id))
    }

    /// Of the fastest vertex in one more frame, m/s.
    pub fn speed(&mut self, id: ClothId) -> f32 {
        let before = self.positions(id);
        self.step(FRAME);
        farthest(&before, &self.positions(id)) / FRAME
    }

    pub fn status(&mut self, id: ClothId) -> ClothStatus {
        status(self.gpu, &mut self.solver, id)
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.gpu.submit(|encoder| self.solver.snapshot(encoder)).0.unwrap().wait().unwrap()
    }
}

pub fn status(gpu: &Gpu, solver: &mut Solver, id: ClothId) -> ClothStatus {
    gpu.submit(|encoder| solver.read_status(encoder, &[id])).0.unwrap().wait().unwrap()[0]
}

/// The shaders write a finite pose for a cloth that has blown up, so only its status tells.
#[track_caller]
pub fn assert_never_recovered(gpu: &Gpu, solver: &mut Solver, id: ClothId) {
    assert_eq!(status(gpu, solver, id).recoveries, 0, "the cloth blew up and was started again");
}

/// Every test that reads a cloth also checks that it has never blown up.
#[track_caller]
pub fn read(gpu: &Gpu, solver: &mut Solver, id: ClothId) -> Vec<Vertex> {
    assert_never_recovered(gpu, solver, id);
    read_even_if_recovered(gpu, solver, id)
}

/// Checks that the vertices are finite, with unit normals and tangents.
pub fn read_even_if_recovered(gpu: &Gpu, solver: &mut Solver, id: ClothId) -> Vec<Vertex> {
    let vertices = gpu.submit(|encoder| solver.read_vertices(encoder, &[id])).0.unwrap().wait().unwrap().remove(0);
    let sound = |v: &&Vertex| {
        v.position.is_finite() && v.normal.is_normalized() && Vec3::from_slice(&v.tangent).is_normalized()
    };
    assert_eq!(vertices.iter().find(|vertex| !sound(vertex)), None);
    vertices
}

pub fn positions(vertices: &[Vertex]) -> Vec<Vec3> {
    vertices.iter().map(|vertex| vertex.position).collect()
}

pub fn play(text: &str) -> Playback {
    Playback::new(
        Scene::parse(text, Path::new("test.toml")).unwrap_or_else(|error| panic!("{error}")),
        &GPU.device,
        &GPU.queue,
    )
    .unwrap()
}

/// Every object that the solver moves.
pub fn handles(playback: &Playback) -> Vec<ClothId> {
    (0..playback.scene().objects().count()).filter_map(|object| playback.handle(object)).collect()
}

/// Advances, and returns the first cloth.
pub fn advance(playback: &mut Playback, dt: f64) -> Vec<Vec3> {
    GPU.submit(|encoder| playback.advance(encoder, dt, None)).0.unwrap();
    let id = playback.cloths()[0];
    positions(&read(&GPU, playback.solver_mut(), id))
}

/// A level 1 m square, pinned along its first row.
pub fn sheet(side: u32) -> ClothShape {
    cook(&Mesh::grid(Vec2::ONE, [side; 2]), 0..side)
}

/// The same, hanging in the plane z = 0 from y = 0.
pub fn hanging(side: u32) -> ClothShape {
    cook(&Mesh::patch([side; 2], |uv| vec3(uv.x - 0.5, -uv.y, 0.0)), 0..side)
}

pub fn loose(size: f32, side: u32) -> ClothShape {
    cook(&Mesh::grid(Vec2::splat(size), [side; 2]), [])
}

pub fn cuboid(center: Vec3, size: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for side in 0..6 {
        let (normal, across) = (Vec3::AXES[side % 3] * if side < 3 { 1.0 } else { -1.0 }, Vec3::AXES[(side + 1) % 3]);
        let on_side = |uv: Vec2| normal + across * (2.0 * uv.x - 1.0) + across.cross(normal) * (2.0 * uv.y - 1.0);
        mesh.append(&Mesh::patch([2; 2], |uv| center + on_side(uv) * size / 2.0));
    }
    mesh
}

/// A patch with its inner vertices shaken, and its quads cut along either diagonal.
pub fn irregular(vertices: [u32; 2], seed: u64, place: impl Fn(Vec2) -> Vec3) -> Mesh {
    let (mut mesh, mut random) = (Mesh::patch(vertices, &place), fastrand::Rng::with_seed(seed));
    let cell = Vec2::from(vertices.map(|count| 1.0 / (count - 1) as f32));
    for (at, uv) in mesh.positions.iter_mut().zip(&mut mesh.uvs) {
        if uv.min_element() > 0.0 && uv.max_element() < 1.0 {
            *uv += (Vec2::new(random.f32(), random.f32()) - 0.5) * cell * 0.55;
            *at = place(*uv);
        }
    }
    let cut = |face: &Face| {
        let (corners, first) = (face.corners(), random.usize(..2));
        [[0, 1, 2], [0, 2, 3]].map(|triangle| Face::Triangle(triangle.map(|k| corners[(k + first) % 4])))
    };
    mesh.faces = mesh.faces.iter().flat_map(cut).collect();
    mesh
}

pub fn cook(mesh: &Mesh, pins: impl IntoIterator<Item = u32>) -> ClothShape {
    ClothShape::cook(mesh, &CookOptions::pinned(pins)).unwrap()
}

pub fn cook_with(mesh: &Mesh, change: impl FnOnce(&mut CookOptions)) -> ClothShape {
    let mut options = CookOptions::default();
    change(&mut options);
    ClothShape::cook(mesh, &options).unwrap()
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_translation(vec3(x, y, z))
}

pub fn ball(center: Vec3, radius: f32) -> Shape {
    Shape::Sphere { center, radius }
}

/// Prints the figure, so that `--show-output` reports what was measured.
#[track_caller]
pub fn under(what: &str, measured: f32, limit: f32) {
    println!("{what}: {measured:.3e} (limit {limit:e})");
    assert!(measured < limit, "{what} is {measured}, but should be under {limit}");
}

#[track_caller]
pub fn over(what: &str, measured: f32, limit: f32) {
    println!("{what}: {measured:.3e} (floor {limit:e})");
    assert!(measured > limit, "{what} is {measured}, but should be over {limit}");
}

#[track_caller]
pub fn refused<T, E: std::fmt::Display>(outcome: Result<T, E>, words: &str) {
    let Err(error) = outcome else { panic!("accepted, but expected `{words}`") };
    assert!(error.to_string().contains(words), "`{error}` does not say `{words}`");
}

pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drapery"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Returns stdout.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !stderr.contains("broke down"), "{stderr}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn npy(&self, name: &str, vertices: usize) -> Vec<Vec<Vec3>> {
        let bytes = self.read(name);
        let points: Vec<Vec3> = bytemuck::pod_collect_to_vec(&bytes[128..]);
        assert!(
            String::from_utf8_lossy(&bytes[..128]).contains(&format!("({}, {vertices}, 3)", points.len() / vertices))
        );
        points.chunks(vertices).map(<[_]>::to_vec).collect()
    }
}

pub fn pose_of(playback: &mut Playback, object: usize) -> Vec<Vec3> {
    let id = playback.cloths()[object];
    positions(&read(&GPU, playback.solver_mut(), id))
}

pub fn scene_fixture(name: &str) -> Playback {
    Playback::new(Scene::open(&fixture(name)).unwrap(), &GPU.device, &GPU.queue).unwrap()
}

/// The first cloth's pose at the start and after each of the scene's frames.
pub fn poses(playback: &mut Playback) -> Vec<Vec<Vec3>> {
    let (frames, dt) = (playback.scene().frames(), playback.scene().fps().recip());
    (0..=frames).map(|frame| advance(playback, if frame == 0 { 0.0 } else { dt })).collect()
}

/// A cape of 0.6 by 1 m that hangs from joint 0.
pub fn cape(side: u32) -> ClothShape {
    let mut mesh = Mesh::patch([side; 2], |uv| vec3(0.6 * uv.x - 0.3, 1.5 - uv.y, -0.1 - 0.1 * uv.y));
    mesh.influences = vec![Influences::new([(0, 1.0)]); mesh.positions.len()];
    cook(&mesh, 0..side)
}

pub fn storage(contents: &[u8]) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents, usage };
    wgpu::util::DeviceExt::create_buffer_init(&GPU.device, &descriptor)
}

pub fn download<T: bytemuck::Pod>(slice: wgpu::BufferSlice) -> Vec<T> {
    let (usage, size) = (wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST, slice.size());
    let copy =
        GPU.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let (sender, receiver) = std::sync::mpsc::channel();
    let ((), submission) = GPU.submit(|encoder| {
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), &copy, 0, size);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |mapped| sender.send(mapped).unwrap());
    });
    GPU.wait(submission).unwrap();
    receiver.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap())
}
