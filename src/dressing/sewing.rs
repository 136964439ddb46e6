//! Pulls a pattern's seams closed round a body.

use glam::Vec3;

use super::waypoints::seam_waypoints;
use crate::cook::ClothShape;
use crate::desc::{
    Attachment, ClothDesc, ClothId, ClothParams, Collider, CookOptions, Environment, Fabric, Model, Scope,
    SelfCollision, Shape, Skin,
};
use crate::error::Result;
use crate::formats::Cutting;
use crate::mesh::Mesh;
use crate::solver::Solver;

/// m/s.
const CLOSING_SPEED: f32 = 1.0;
/// Seconds to go on for, once every thread is as short as it gets.
const EASING_TIME: f32 = 0.25;
/// Seconds. Panels farther apart than this much closing are misplaced.
const LONGEST_CLOSING: f32 = 3.0;
/// Metres. Seams are drawn this close and then welded, so that panels can keep their distance from each other till then.
const SEAM_GAP: f32 = 0.004;
const STEP: f32 = 1.0 / 60.0;
/// Between waits for the GPU, each of which takes a browser a frame.
const STEPS_AT_ONCE: usize = 4;

/// Slippery, weightless, and stiff enough in bending that panels curve round the body instead of crumpling.
fn sewing_params(own: &ClothParams) -> ClothParams {
    ClothParams {
        model: Model::Woven,
        fabric: Fabric::new(0.15, 3000.0, 300.0, 1e-4),
        damping: 12.0,
        damping_brakes_flight: true,
        thickness: own.thickness,
        friction: Some(0.0),
        tethers: false,
        self_collision: SelfCollision::Surfaces,
        cloth_distance: Some(SEAM_GAP * 0.7),
        cloth_friction: 0.0,
        virtual_particles: false,
        continuous_collision: false,
        ..ClothParams::default()
    }
}

/// Runs for `seconds`, and returns the cloth's vertices.
async fn run(
    solver: &mut Solver,
    cloth: ClothId,
    seconds: f32,
    device: &wgpu::Device,
    queue: &wgpu::Queue,
) -> Result<Vec<Vec3>> {
    let mut vertices = Vec::new();
    for steps in vec![STEP; (seconds / STEP) as usize + 1].chunks(STEPS_AT_ONCE) {
        let mut encoder = device.create_command_encoder(&Default::default());
        steps.iter().try_for_each(|&dt| solver.step(&mut encoder, dt).map(drop))?;
        let readback = solver.read_vertices(&mut encoder, &[cloth])?;
        queue.submit([encoder.finish()]);
        vertices = readback.arrival().await?.concat();
    }
    Ok(vertices.iter().map(|vertex| vertex.position).collect())
}

/// The vertices of the garment once its seams are closed round `body`.
pub(crate) async fn sew(
    cutting: &Cutting,
    body: &Mesh,
    own: &ClothParams,
    device: &wgpu::Device,
    queue: &wgpu::Queue,
) -> Result<Vec<Vec3>> {
    let (mut panels, mut direct, mut led) =
        (Mesh::new(cutting.panels.positions.clone(), cutting.panels.faces.clone()), Vec::new(), Vec::new());
    for (&stitch, waypoint) in cutting.stitches.iter().zip(seam_waypoints(cutting, body)) {
        match waypoint {
            Some(_) => led.extend(stitch.map(|end| [end, panels.positions.len() as u32])),
            None => direct.push(stitch),
        }
        panels.positions.extend(waypoint);
    }
    let mut solver = Solver::new(device)?;
    solver.set_environment(Environment { gravity: Vec3::ZERO, air_density: 0.0, ..Environment::default() })?;
    if !body.faces.is_empty() {
        let body = solver.add_mesh(body, &Skin::None)?;
        solver.add_collider(Scope::All, &Collider::new(Shape::Mesh(body)))?;
    }
    let posts = CookOptions::pinned(cutting.panels.positions.len() as u32..panels.positions.len() as u32);
    let cloth = solver.add_cloth(
        &ClothShape::cook(&panels, &posts)?,
        &ClothDesc { params: sewing_params(own), ..Default::default() },
    )?;
    let attach = |solver: &mut Solver, pairs: Vec<[u32; 2]>, closing_speed| {
        (!pairs.is_empty())
            .then(|| {
                solver.add_attachment(&Attachment {
                    closing_speed,
                    length: SEAM_GAP,
                    ..Attachment::new([cloth; 2], pairs)
                })
            })
            .transpose()
    };
    let first = [attach(&mut solver, direct, CLOSING_SPEED)?, attach(&mut solver, led, 0.6 * CLOSING_SPEED)?];
    let gap = |&[a, b]: &[u32; 2]| panels.positions[a as usize].distance(panels.positions[b as usize]);
    run(
        &mut solver,
        cloth,
        (cutting.stitches.iter().map(gap).fold(0.0, f32::max) / CLOSING_SPEED).min(LONGEST_CLOSING),
        device,
        queue,
    )
    .await?;
    attach(&mut solver, cutting.stitches.clone(), CLOSING_SPEED)?;
    first.into_iter().flatten().try_for_each(|id| solver.remove_attachment(id))?;
    Ok(cutting.join(&run(&mut solver, cloth, EASING_TIME, device, queue).await?))
}
