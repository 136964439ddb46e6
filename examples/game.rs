//! A game's loop: caped figures walk through a forest, in a world of centimetres with Z up. `docs/games.md` walks
//! through it.
//!
//! `cargo run --example game -- game.png`

mod common;

use drapery::glam::{Mat4, Quat, Vec3, vec3};
use drapery::wgpu::BufferUsages as Usage;
use drapery::{
    Blast, Bounds, Budget, ClothDesc, ClothId, ClothShape, Collider, CookOptions, Filter, Hit, Impulse, Influences,
    JointBuffer, Mesh, Pipelines, Ray, Readback, Scope, Shape, Skin, Solver, Space, Transform, Uses, VertexTarget,
    wgpu,
};

const FIGURES: usize = 12;
const FRAME: f32 = 1.0 / 60.0;
/// From the game's world to the solver's, which has metres and Y up.
const TO_SOLVER: Transform = Transform::new(
    Vec3::ZERO,
    Quat::from_xyzw(-std::f32::consts::FRAC_1_SQRT_2, 0.0, 0.0, std::f32::consts::FRAC_1_SQRT_2),
    0.01,
);
/// Collision layers.
const SOLID: u32 = 1;
const FOLIAGE: u32 = 2;
/// Bytes in the renderer's vertex: a position, a normal, and the last frame's position.
const STRIDE: u32 = 36;
const ATTRIBUTES: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3];

const SHADER: &str = "
@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Shaded {
    return project(vec3f(position.x, position.z - 100.0, -position.y) / 300.0, vec3f(normal.x, normal.z, -normal.y));
}";

/// What `drapery cook` would have left among the game's assets.
fn cooked_cape() -> common::Outcome<Vec<u8>> {
    let mut mesh = Mesh::patch([20, 24], |uv| {
        let turn = 2.4 * (uv.x - 0.5);
        vec3(-turn.cos(), turn.sin(), 0.0) * (18.0 + 14.0 * uv.y) + Vec3::Z * (150.0 - 100.0 * uv.y)
    });
    mesh.influences = vec![Influences::new([(0, 1.0)]); mesh.positions.len()];
    let mut options = CookOptions::pinned(0..20);
    options.z_up = true;
    Ok(ClothShape::cook(&mesh, &options)?.with_levels(&[120])?.to_bytes())
}

fn place(figure: usize, seconds: f32) -> Vec3 {
    vec3(130.0 * (figure % 4) as f32 - 390.0 + 120.0 * seconds, 250.0 * (figure / 4) as f32 - 250.0, 0.0)
}

fn plant_forest(solver: &mut Solver) -> common::Outcome {
    for number in 0..2500 {
        let foot = vec3(400.0 * (number % 50 - 25) as f32, 250.0 * (number / 50 - 25) as f32 + 125.0, 0.0);
        let mut plant = Collider::new(Shape::Capsule { a: foot, b: foot + Vec3::Z * 300.0, radii: [25.0; 2] });
        (plant.transform, plant.filter.category) = (TO_SOLVER, if number % 2 == 0 { SOLID } else { FOLIAGE });
        solver.add_collider(Scope::All, &plant)?;
    }
    Ok(())
}

/// Its one joint is in the buffer that the game's animation writes.
fn add_figure(
    solver: &mut Solver,
    figure: usize,
    cape: &ClothShape,
    desc: &ClothDesc,
    joints: &wgpu::Buffer,
) -> common::Outcome<ClothId> {
    let skeleton = solver.add_skeleton_from(&JointBuffer::new(joints, (figure * size_of::<Mat4>()) as u64, 1))?;
    let mut torso = Collider::new(Shape::Capsule { a: Vec3::Z * 60.0, b: Vec3::Z * 135.0, radii: [15.0; 2] });
    torso.space = Space::Joint(0);
    solver.add_collider(Scope::Skeleton(skeleton), &torso)?;
    let mut desc = desc.clone();
    (desc.skin, desc.transform) =
        (Skin::Skeleton(skeleton), TO_SOLVER * Transform::from_translation(place(figure, 0.0)));
    // It starts as plain skinning, and the budget raises it.
    desc.level = cape.level_count();
    Ok(solver.add_cloth(cape, &desc)?)
}

/// The value of a readback that has arrived.
fn arrived<T>(pending: &mut Option<Readback<T>>) -> common::Outcome<Option<T>> {
    let value = pending.as_ref().map(Readback::poll).transpose()?.flatten();
    pending.take_if(|_| value.is_some());
    Ok(value)
}

fn main() -> common::Outcome {
    let (device, queue) = common::open_device()?;
    let (asset, mut desc) = (cooked_cape()?, ClothDesc::default());
    desc.params.filter = Filter::new(SOLID, !FOLIAGE);

    // Loading, on a thread of its own. Give `Pipelines::new` your engine's pipeline cache, if it has one.
    let pipelines = Pipelines::new(&device, None);
    let load = || {
        let cape = ClothShape::from_bytes(&asset)?;
        pipelines.warm(&cape, &desc.params, Uses::JOINT_BUFFER | Uses::WORLD_COLLIDERS).map(|()| cape)
    };
    let cape = std::thread::scope(|scope| scope.spawn(load).join()).map_err(|_| "loading failed")??;
    let mut solver = Solver::with_pipelines(&pipelines)?;
    solver.defer_compiling();

    plant_forest(&mut solver)?;
    let joints =
        common::buffer(&device, bytemuck::cast_slice(&[Mat4::IDENTITY; FIGURES]), Usage::STORAGE | Usage::COPY_DST);
    let capes = (0..FIGURES).map(|figure| add_figure(&mut solver, figure, &cape, &desc, &joints));
    let capes: Vec<ClothId> = capes.collect::<Result<_, _>>()?;
    let (each, triangles) = (cape.mesh().positions.len(), cape.mesh().triangles());
    let vertices = common::buffer(&device, &vec![0; FIGURES * each * STRIDE as usize], Usage::STORAGE | Usage::VERTEX);
    let target = |(figure, &cloth): (usize, &ClothId)| {
        let mut target = VertexTarget::new(&vertices, (figure * each) as u64 * u64::from(STRIDE), STRIDE);
        (target.normal, target.last_position, target.transform) = (Some(12), Some(24), TO_SOLVER.inverse().matrix());
        (cloth, target)
    };
    let targets: Vec<_> = capes.iter().enumerate().map(target).collect();

    let (mut budget, eye) = (Budget::new(1.5), vec3(0.0, -500.0, 160.0));
    budget.full = 2;
    let (mut bounds, mut shot) = (None::<Readback<Vec<Bounds>>>, None::<Readback<Vec<Option<Hit>>>>);
    let (mut visible, mut hits) = ([true; FIGURES], 0);
    for frame in 1..=90 {
        // Animation.
        let seconds = frame as f32 * FRAME;
        let poses: [Mat4; FIGURES] = std::array::from_fn(|figure| {
            Mat4::from_rotation_z(0.3 * (6.0 * seconds + figure as f32).sin() * seconds.min(1.0))
        });
        queue.write_buffer(&joints, 0, bytemuck::cast_slice(&poses));
        let mut importance = Vec::new();
        for (figure, &cloth) in capes.iter().enumerate() {
            solver.set_transform(cloth, TO_SOLVER * Transform::from_translation(place(figure, seconds)))?;
            importance.push((cloth, f32::from(visible[figure]) / place(figure, seconds).distance(eye)));
        }
        solver.spend(&budget, &importance)?;

        // What earlier frames asked for. The camera sees 3 m to either side, and the boxes are late.
        if let Some(boxes) = arrived(&mut bounds)? {
            visible = std::array::from_fn(|figure| boxes[figure].low.x < 3.5 && boxes[figure].high.x > -3.5);
        }
        if let Some(hit) = arrived(&mut shot)?.and_then(|hits| hits[0]) {
            solver.add_impulse(hit.cloth, &Impulse::at(Vec3::NEG_Z * 0.05, hit.point, 0.1))?;
            hits += 1;
        }
        if frame == 78 {
            solver.add_blast(&Blast::new(TO_SOLVER.apply(vec3(230.0, -250.0, 20.0)), 2.5, 6.0))?;
        }

        let mut encoder = device.create_command_encoder(&Default::default());
        solver.step(&mut encoder, FRAME)?;
        solver.write_vertices(&mut encoder, &targets)?;
        if bounds.is_none() {
            bounds = Some(solver.read_bounds(&mut encoder, &capes)?);
        }
        if frame == 20 {
            let (from, to) = (TO_SOLVER.apply(eye), TO_SOLVER.apply(place(2, seconds) + vec3(-20.0, 0.0, 110.0)));
            shot = Some(solver.cast_rays(&mut encoder, &capes, &[Ray::new(from, to - from)])?);
        }
        queue.submit([encoder.finish()]);
        // A game would wait for its swap chain.
        device.poll(wgpu::PollType::wait_indefinitely())?;

        // Anything that warming did not foresee is compiled off the frame.
        if pipelines.queued() > 0 {
            let pipelines = pipelines.clone();
            std::thread::spawn(move || pipelines.compile_next());
        }
    }
    if hits == 0 {
        return Err("the shot hit nothing".into());
    }

    let layout =
        wgpu::VertexBufferLayout { array_stride: STRIDE.into(), step_mode: Default::default(), attributes: ATTRIBUTES };
    let pipeline = common::pipeline(&device, SHADER, layout);
    let indices = common::buffer(&device, bytemuck::cast_slice(&triangles), Usage::INDEX);
    let picture = common::render(&device, &queue, device.create_command_encoder(&Default::default()), |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        for figure in (0..FIGURES).filter(|&figure| visible[figure]) {
            pass.draw_indexed(0..3 * triangles.len() as u32, (figure * each) as i32, 0..1);
        }
    })?;
    Ok(drapery::formats::write_png(std::env::args().nth(1).unwrap_or("game.png".into()).as_ref(), &picture)?)
}
