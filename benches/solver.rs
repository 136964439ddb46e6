//! `cargo bench`: cooking, stepping, and what features cost.

use criterion::{Criterion, criterion_group, criterion_main};
use drapery::glam::{Vec2, Vec3};
use drapery::scene::{Case, Gpu, Workload};
use drapery::{
    ClothDesc, ClothParams, ClothShape, Collider, CookOptions, Influences, Mesh, Model, Schedule, Scope, Shape, Solver,
    wgpu,
};

fn cooking(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("cook");
    for side in [45, 1000] {
        let (mesh, options) = (Mesh::grid(Vec2::ONE, [side; 2]), CookOptions::pinned(0..side));
        group.sample_size(10).bench_function(format!("{} vertices", side * side), |bencher| {
            bencher.iter(|| ClothShape::cook(&mesh, &options).unwrap())
        });
    }

    // A skirt with seams, UVs and three skin weights a vertex.
    let mut mesh = Mesh::patch([250, 200], |uv| {
        let way = Vec2::from_angle(std::f32::consts::TAU * uv.x) * (0.2 + 0.3 * uv.y);
        Vec3::new(way.x, 1.0 - 0.8 * uv.y, way.y)
    });
    let weights = |at: &Vec3| Influences::new([(0, at.y), (1, 0.5 + at.x), (2, 0.5 - at.x)]);
    mesh.influences = mesh.positions.iter().map(weights).collect();
    let cook = || ClothShape::cook(&mesh, &CookOptions::pinned(0..250)).unwrap();
    group.bench_function("garment, to a shape", |bencher| bencher.iter(cook));
    // The first cloth of a shape lays its constraints out, which a file holds too. So does writing one.
    group.bench_function("garment, to bytes", |bencher| bencher.iter(|| cook().to_bytes()));
    let shape = cook();
    let bytes = shape.to_bytes();
    println!("{} bytes", bytes.len());
    group.bench_function("garment, writing alone", |bencher| bencher.iter(|| shape.to_bytes()));
    group.bench_function("garment, from bytes", |bencher| bencher.iter(|| ClothShape::from_bytes(&bytes).unwrap()));
}

fn frame<T>(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder) -> drapery::Result<T>) {
    let (recorded, submission) = gpu.submit(record);
    recorded.and_then(|_| gpu.wait(submission)).unwrap();
}

fn stepping(criterion: &mut Criterion) {
    let gpu = Gpu::open(&Gpu::instance(), None, None).unwrap();
    println!("{}", gpu.name());
    let mut group = criterion.benchmark_group("step");
    group.sample_size(10);
    let unchanged: fn(&mut ClothParams) = |_| {};
    let cases = [
        ("crowd", Case::Crowd(12), unchanged),
        ("avatars", Case::Avatars(12), unchanged),
        ("avatars without sweeps", Case::Avatars(12), |params| params.continuous_collision = false),
    ];
    for (name, case, change) in cases {
        let mut workload = Workload::new(case, &gpu.device, Schedule::Tuned).unwrap();
        for &cloth in &workload.cloths {
            let mut params = workload.solver.params(cloth).unwrap().clone();
            change(&mut params);
            workload.solver.set_params(cloth, &params).unwrap();
        }
        group.bench_function(name, |bencher| bencher.iter(|| frame(&gpu, |encoder| workload.step(encoder))));
    }

    // Sheets that lie on a floor.
    for (name, sleep_speed) in [("awake", None), ("asleep", Some(0.01))] {
        let (mut solver, mut desc) = (Solver::new(&gpu.device).unwrap(), ClothDesc::default());
        (desc.params.sleep_speed, desc.params.model) = (sleep_speed, Model::Links);
        solver
            .add_collider(Scope::All, &Collider::new(Shape::Plane { point: Vec3::NEG_Y * 0.004, normal: Vec3::Y }))
            .unwrap();
        let shape = ClothShape::cook(&Mesh::grid(Vec2::ONE, [45; 2]), &CookOptions::default()).unwrap();
        (0..12).for_each(|_| _ = solver.add_cloth(&shape, &desc).unwrap());
        (0..7).for_each(|_| frame(&gpu, |encoder| solver.step(encoder, Solver::MAX_STEP)));
        group.bench_function(name, |bencher| bencher.iter(|| frame(&gpu, |encoder| solver.step(encoder, 1.0 / 60.0))));
    }

    // The host's share alone: the encoder is dropped, and the staging buffer with it.
    let mut workload = Workload::new(Case::Avatars(1000), &gpu.device, Schedule::Tuned).unwrap();
    let mut record = |mut encoder: wgpu::CommandEncoder| (workload.step(&mut encoder).unwrap(), encoder);
    group.bench_function("recording 1000 avatars", |bencher| {
        bencher.iter_batched(
            || gpu.device.create_command_encoder(&Default::default()),
            &mut record,
            criterion::BatchSize::PerIteration,
        );
    });
}

criterion_group!(benches, cooking, stepping);
criterion_main!(benches);
