//! `crowd` and `solids` on rapier and on drapery, in one run: `cargo bench --features peer --bench rapier`.

use std::time::Instant;

use drapery::scene::{Case, Gpu, Scene, Workload};
use drapery::{ClothDesc, Schedule, TetMesh};
use rapier3d::prelude::*;

const CLOTHS: u32 = 12;
const SIDE: usize = 45;
const FRAMES: u32 = 120;
const SOLID_FRAMES: u32 = 5;

/// The median milliseconds of a frame, on one thread with 5 substeps and springs of 10 kHz.
fn time_cloth(has_colliders: bool) -> f64 {
    let mut world = PhysicsWorld::default();
    world.integration_parameters.num_solver_iterations = 5;
    let spacing = 1.0 / (SIDE - 1) as f32;
    for centre in (0..CLOTHS).map(|index| Vector::X * 2.0 * index as f32) {
        let cloth =
            SoftBodyBuilder::cloth(centre - Vector::X * 0.5, Vector::Z * spacing, Vector::X * spacing, SIDE, SIDE);
        world.insert_soft_body(
            cloth
                .mass(0.15)
                .softness(SpringCoefficients::new(1e4, 1.0))
                .linear_damping(0.5)
                .can_sleep(false)
                .pinned_particles(0..SIDE as u32),
        );
        for x in [-0.3, -0.1, 0.1, 0.3].into_iter().filter(|_| has_colliders) {
            // rapier has no tapered capsule, so these have the mean radius.
            let capsule = ColliderBuilder::capsule_from_endpoints(
                centre + Vector::new(x, -0.3, 0.1),
                centre + Vector::new(x, -0.8, 0.25),
                0.065,
            );
            world.insert_collider(capsule.friction(0.0), None);
        }
    }
    median_ms(world, FRAMES)
}

/// The same for the tetrahedra of `solids`, at 20 substeps.
fn time_solid() -> drapery::Result<f64> {
    let mut world = PhysicsWorld::default();
    world.integration_parameters.num_solver_iterations = 20;
    let scene =
        Scene::parse("[[cloth]]\nmesh = 'builtin:cube'\nscale = 0.5", "cube".as_ref()).expect("the cube is built in");
    let mut solid = TetMesh::fill(&scene.cloths()[0].file.mesh, Some(0.025))?;
    solid.transform(drapery::glam::Mat4::from_translation([0.0, 0.35, 0.0].into()));
    let material = SoftBodyMaterial { young_modulus: 1e5, poisson_ratio: 0.49, ..Default::default() };
    world.insert_soft_body(
        SoftBodyBuilder::new(solid.positions.iter().map(|at| Vector::from(at.to_array())).collect())
            .surface(solid.boundary()?.triangles())
            .cells(solid.tetrahedra)
            .cell_model(SoftBodyCellModel::Corotational)
            .material(material)
            .mass(125.0)
            .particle_radius(0.004)
            .linear_damping(0.5)
            .can_sleep(false),
    );
    world.insert_collider(ColliderBuilder::cuboid(5.0, 0.5, 5.0).translation(Vector::NEG_Y * 0.5), None);
    Ok(median_ms(world, SOLID_FRAMES))
}

fn median_ms(mut world: PhysicsWorld, frames: u32) -> f64 {
    let time = |_| {
        let start = Instant::now();
        world.step();
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..frames).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() -> drapery::Result<()> {
    let gpu = Gpu::open(&Gpu::instance(), None, None)?;
    println!("{}", gpu.name());
    let start = |case| Workload::new(case, &gpu.device, Schedule::Tuned);
    let crowd = start(Case::Crowd(CLOTHS))?;
    // The same cloths, on a solver that has no colliders.
    let mut bare = start(Case::Crowd(CLOTHS))?;
    for cloth in &mut bare.cloths {
        let (shape, mut desc) = (bare.solver.shape(*cloth)?.clone(), ClothDesc::default());
        desc.params = bare.solver.params(*cloth)?.clone();
        bare.solver.remove_cloth(*cloth)?;
        *cloth = bare.solver.add_cloth(&shape, &desc)?;
    }
    let cases = [
        ("crowd", crowd, FRAMES, time_cloth(true)),
        ("crowd with no colliders", bare, FRAMES, time_cloth(false)),
        ("solids", start(Case::Solids(1))?, SOLID_FRAMES, time_solid()?),
    ];
    for (name, mut workload, frames, theirs) in cases {
        let ours = workload.time(&gpu, frames, || {})?.wall_ms;
        println!("{name}: drapery {ours:.2} ms a frame, rapier {theirs:.2} ms, {:.1} times as long", theirs / ours);
    }
    Ok(())
}
