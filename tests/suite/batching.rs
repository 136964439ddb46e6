//! Schedules agree, runs repeat, and the costs that can be counted stay low.

use std::sync::LazyLock;

use drapery::scene::{Case, Workload};

use crate::rig::*;

fn swing(gpu: &'static Gpu, schedule: Schedule, side: u32, frequency: f32, model: Model) -> (Vec<Vec3>, u32) {
    let mut rig = Rig::on(gpu, schedule);
    rig.collider(ball(vec3(0.1, -0.26, 0.1), 0.2), 0.4);
    let cloth = rig.add(&sheet(side), |desc| (desc.params.frequency, desc.params.model) = (Some(frequency), model));
    rig.run(9);
    let dispatches = rig.step(FRAME).dispatches;
    (rig.positions(cloth), dispatches)
}

#[test]
fn resident_and_tiled_schedules_match_the_baseline_in_their_order() {
    for (gpu, side, frequency, resident) in [
        (&*GPU, 31, 300.0, true),
        (&GPU, 70, 300.0, false),
        (&MODEST_GPU, 31, 300.0, true),
        (&MODEST_GPU, 45, 300.0, false),
        (&MODEST_GPU, 33, 4860.0, false),
    ] {
        let (tuned, dispatches) = swing(gpu, Schedule::Tuned, side, frequency, Model::Auto);
        assert_eq!(dispatches <= 7, resident);
        under(
            &format!("difference at {side}², m"),
            farthest(&tuned, &swing(gpu, Schedule::Replay, side, frequency, Model::Auto).0),
            1e-4,
        );
        assert_eq!(tuned, swing(gpu, Schedule::Tuned, side, frequency, Model::Auto).0);
    }
}

#[test]
fn a_cloth_does_not_depend_on_its_neighbours() {
    for side in [20, 70] {
        let results = [false, true].map(|company| {
            let mut rig = Rig::new();
            let others = |rig: &mut Rig| {
                [(side + 1, 900.0), (side - 2, 120.0), (9, 300.0)]
                    .map(|(side, frequency)| rig.add(&sheet(side), |desc| desc.params.frequency = Some(frequency)))
            };
            let early = company.then(|| others(&mut rig));
            let cloth = rig.add(&sheet(side), |desc| desc.params.frequency = Some(300.0));
            rig.run(3);
            if let Some(early) = early {
                rig.solver.remove_cloth(early[1]).unwrap();
                others(&mut rig);
            }
            rig.run(3);
            rig.vertices(cloth)
        });
        assert_eq!(results[0], results[1]);
    }
}

#[test]
fn many_steps_in_one_encoder_each_see_their_own_inputs() {
    let results = [1, 12].map(|together| {
        let mut rig = Rig::new();
        let cloth = rig.add(&sheet(8), |_| {});
        for group in (0..12).collect::<Vec<_>>().chunks(together) {
            GPU.submit(|encoder| {
                for &frame in group {
                    rig.solver.set_transform(cloth, at(0.01 * (frame * frame) as f32, 0.0, 0.0)).unwrap();
                    rig.solver.step(encoder, FRAME).unwrap();
                }
            });
        }
        rig.vertices(cloth)
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn a_long_step_is_split_before_the_drivers_loop_limit() {
    let results = [(6, FRAME), (1, 6.0 * FRAME)].map(|(steps, dt)| {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&sheet(44), |desc| desc.params.frequency = Some(2400.0));
        (0..steps).for_each(|_| _ = rig.step(dt.min(Solver::MAX_STEP)));
        rig.positions(cloth)
    });
    under("difference, m", farthest(&results[0], &results[1]), 1e-4);
}

fn dispatches(case: Case) -> (u32, u64) {
    // These cloths are resident only with more workgroup memory than WebGPU's default.
    let gpu = open(Solver::limits);
    let mut workload = Workload::new(case, &gpu.device, Schedule::Tuned).unwrap();
    // Recorded and never run: only the counts matter.
    let stats = workload.step(&mut gpu.device.create_command_encoder(&Default::default())).unwrap();
    (stats.dispatches, workload.solver.gpu_bytes())
}

#[test]
fn dispatches_do_not_grow_with_the_crowd_and_memory_is_small() {
    let (few, many) = (dispatches(Case::Crowd(12)), dispatches(Case::Crowd(1000)));
    assert!(few.0 <= 4 && many.0 == few.0, "{few:?} {many:?}");
    under("bytes a particle", (many.1 - few.1) as f32 / (988.0 * 2025.0), 145.0);
    assert!(dispatches(Case::Mixed(200)).0 <= 10);
    let avatars = [1, 500].map(|count| dispatches(Case::Avatars(count)).0);
    assert!(avatars[0] <= 8 && avatars[1] == avatars[0], "{avatars:?}");
}

#[test]
fn the_crowd_ends_with_little_strain() {
    let timing = Workload::new(Case::Crowd(2), &GPU.device, Schedule::Tuned).unwrap().time(&GPU, 120, || {}).unwrap();
    assert_eq!((timing.substeps, timing.particles), (5, 4050));
    under("mean strain", timing.strain.mean, 0.012);
}

#[test]
fn a_step_creates_nothing() {
    // An instance of its own, so that other tests do not move its counters.
    let instance = Gpu::instance();
    let gpu = Gpu::open(&instance, None, None).unwrap();
    let mut workload = Workload::new(Case::Avatars(2), &gpu.device, Schedule::Tuned).unwrap();
    let mut step = || {
        let count = || {
            instance
                .generate_report()
                .map(|report| {
                    [report.hub.buffers, report.hub.bind_groups, report.hub.compute_pipelines]
                        .map(|kind| kind.num_allocated)
                })
                .unwrap()
        };
        let (before, bytes) = (count(), workload.solver.gpu_bytes());
        let (during, submission) = gpu.submit(|encoder| workload.step(encoder).map(|_| count()).unwrap());
        gpu.wait(submission).unwrap();
        assert!(
            before[0] > 6
                && during.iter().zip(before).all(|(during, before)| *during <= before)
                && workload.solver.gpu_bytes() == bytes
        );
    };
    (0..10).for_each(|_| step());
}

static CRAMPED_GPU: LazyLock<Gpu> =
    LazyLock::new(|| open(|_| wgpu::Limits { max_storage_buffer_binding_size: 1 << 18, ..Default::default() }));

#[test]
fn cloths_spill_onto_more_pages_and_one_too_large_is_refused() {
    let (mut rig, shape) = (Rig::on(&CRAMPED_GPU, Schedule::Tuned), sheet(20));
    let cloths: Vec<_> = (0..30).map(|_| rig.add(&shape, |desc| desc.params.model = Model::Links)).collect();
    refused(rig.solver.add_cloth(&sheet(90), &ClothDesc::default()), "too large");
    assert_eq!(rig.step(FRAME).dispatches, 9);
    rig.run(3);
    assert_eq!(rig.vertices(cloths[0]), rig.vertices(cloths[29]));
    cloths.into_iter().for_each(|cloth| rig.solver.remove_cloth(cloth).unwrap());
    assert_eq!(rig.solver.gpu_bytes(), 0);
}

/// Room for the colliders, the pins and each particle's cell; and for their exact positions.
static CACHING_GPUS: LazyLock<[Gpu; 2]> = LazyLock::new(|| {
    [28_672, 32_768]
        .map(|bytes| open(|_| wgpu::Limits { max_compute_workgroup_storage_size: bytes, ..Default::default() }))
});

#[test]
fn a_piece_that_falls_far_from_the_rest_keeps_its_gravity() {
    let mut mesh = Mesh::grid(Vec2::splat(0.3), [20; 2]);
    mesh.append(&Mesh::patch([20; 2], |uv| vec3(0.3 + 0.3 * uv.x, 0.0, 0.3 * uv.y)));
    let mut rig = Rig::on(&CACHING_GPUS[0], Schedule::Tuned).with(|world| world.air_density = 0.0);
    let cloth = rig.add(&cook(&mesh, 0..400), |desc| {
        (desc.params.frequency, desc.params.damping) = (Some(2100.0), 0.0);
    });
    rig.run(120);
    let fallen = largest(rig.positions(cloth)[400..].iter().map(|at| (at.y + 0.5 * G * 4.0).abs()));
    under("error of the fall, m", fallen, 0.01);
}

#[test]
fn what_workgroup_memory_has_room_for_changes_no_result() {
    for (gpu, side, limit) in [(&CACHING_GPUS[0], 31, 1e-5), (&CACHING_GPUS[1], 22, 1e-6)] {
        for model in [Model::Links, Model::Auto] {
            let [cached, plain] =
                [Schedule::Tuned, Schedule::Replay].map(|schedule| swing(gpu, schedule, side, 600.0, model).0);
            under("difference, m", farthest(&cached, &plain), limit);
        }
    }
}

#[test]
fn a_cloth_that_is_prepared_in_slices_flies_and_jumps_as_one_that_is_not() {
    static ROOMY_GPU: LazyLock<Gpu> = LazyLock::new(|| open(Solver::limits));
    let results = [&*ROOMY_GPU, &*MODEST_GPU].map(|gpu| {
        let mut rig = Rig::on(gpu, Schedule::PerColour).with(|world| world.air_density = 0.0);
        // It clips a ball, so that there is motion within it to damp.
        rig.collider(ball(vec3(0.0, -0.13, 0.4), 0.1), 0.0);
        let cloth = rig.add(&loose(1.0, 44), |desc| {
            (desc.params.initial_velocity, desc.params.damping) = (Vec3::NEG_Y * 0.3, 5.0);
        });
        rig.run(4);
        rig.solver.teleport(cloth, Transform::new(Vec3::Y, Quat::from_rotation_z(1.0), 1.0)).unwrap();
        rig.run(4);
        rig.positions(cloth)
    });
    under("difference, m", farthest(&results[0], &results[1]), 1e-4);
}
