//! Error against time for each method, on sheets that hang by an edge.

use glam::vec3;
use web_time::Instant;

use crate::cook::ClothShape;
use crate::desc::{ClothDesc, ClothParams, CookOptions, Environment, Fabric, Method, Model};
use crate::error::Result;
use crate::mesh::Mesh;
use crate::scene::gpu::Gpu;
use crate::solver::Solver;

/// The sheet starts unstretched, and has settled after this many frames at this damping, 1/s.
const FRAMES: u32 = 24;
const DAMPING: f32 = 40.0;
const WAYS: [(&str, Model, Method); 4] = [
    ("links", Model::Links, Method::GaussSeidel),
    ("woven", Model::Woven, Method::GaussSeidel),
    ("jacobi", Model::Links, Method::Jacobi),
    ("projective", Model::Links, Method::Projective),
];

/// One run of a hanging sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// `links`, `woven`, `jacobi` or `projective`.
    pub method: &'static str,
    /// Vertices on a side.
    pub side: u32,
    /// Hz.
    pub frequency: f32,
    /// In a frame.
    pub dispatches: u32,
    /// The median for a frame, with the wait.
    pub wall_ms: f64,
    /// How much longer the sheet hangs than its fabric should, as a share of its length.
    pub error: f32,
}

/// Hangs a 1 m cotton sheet with no tethers by each method, at the solver's own frequency and at a half and a quarter of
/// that. Calls `progress` after each of those twelve runs.
pub fn measure_accuracy(gpu: &Gpu, side: u32, mut progress: impl FnMut()) -> Result<Vec<Accuracy>> {
    let shape = ClothShape::cook(&Mesh::patch([side; 2], |uv| vec3(uv.x, -uv.y, 0.0)), &CookOptions::pinned(0..side))?;
    let (cotton, environment) = (Fabric::COTTON, Environment { air_density: 0.0, ..Default::default() });
    let fabric = Fabric::new(cotton.density, cotton.stretch(), cotton.shear, cotton.bending);
    let true_length = 1.0 + fabric.density * environment.gravity.length() / (2.0 * fabric.stretch());
    let mut runs = Vec::new();
    for (name, model, method) in WAYS {
        let mut solver = Solver::new(&gpu.device)?;
        solver.set_environment(environment)?;
        let params = ClothParams {
            fabric,
            model,
            method,
            damping: DAMPING,
            tethers: false,
            sleep_speed: None,
            ..Default::default()
        };
        let cloth = solver.add_cloth(&shape, &ClothDesc { params: params.clone(), ..Default::default() })?;
        let chosen = solver.frequency(cloth)?;
        for frequency in [0.25, 0.5, 1.0].map(|share| (chosen * share / 60.0).round().max(1.0) * 60.0) {
            solver.set_params(cloth, &ClothParams { frequency: Some(frequency), ..params.clone() })?;
            solver.reset(cloth)?;
            let (mut times, mut dispatches) = (Vec::new(), 0);
            for _ in 0..FRAMES {
                let start = Instant::now();
                let (stats, submission) = gpu.submit(|encoder| solver.step(encoder, 1.0 / 60.0));
                dispatches = gpu.wait(submission).and(stats)?.dispatches;
                times.push(start.elapsed().as_secs_f64() * 1e3);
            }
            times.sort_by(f64::total_cmp);
            let vertices = gpu.submit(|encoder| solver.read_vertices(encoder, &[cloth])).0?.wait()?.concat();
            let length =
                vertices.iter().rev().take(side as usize).map(|vertex| -vertex.position.y).sum::<f32>() / side as f32;
            runs.push(Accuracy {
                method: name,
                side,
                frequency,
                dispatches,
                wall_ms: times[times.len() / 2],
                error: (length - true_length).abs(),
            });
            progress();
        }
    }
    Ok(runs)
}
