//! A lost device is an error, and never a panic.

use crate::rig::*;

#[test]
fn a_lost_device_is_an_error_from_which_a_snapshot_restores() {
    let build = |gpu| {
        let mut rig = Rig::on(gpu, Schedule::Tuned);
        let cloth = rig.add(&sheet(8), |_| {});
        (rig, cloth)
    };
    let (mut doomed, cloth) = build(Box::leak(Box::new(open(|_| GPU.device.limits()))));
    doomed.run(10);
    let snapshot = doomed.snapshot();
    doomed.run(5);
    let expected = doomed.vertices(cloth);

    doomed.gpu.device.destroy();
    _ = doomed.gpu.device.poll(wgpu::PollType::wait_indefinitely());
    let read = doomed.gpu.submit(|encoder| doomed.solver.read_vertices(encoder, &[cloth])).0;
    assert!(read.and_then(Readback::wait).is_err());
    _ = doomed.solver.add_cloth(&sheet(5), &ClothDesc::default());
    assert_eq!(doomed.gpu.submit(|encoder| doomed.solver.step(encoder, FRAME)).0, Err(Error::DeviceLost));

    let (mut fresh, cloth) = build(&GPU);
    fresh.solver.restore(&snapshot).unwrap();
    fresh.run(5);
    assert_eq!(fresh.vertices(cloth), expected);
}

/// Until it is polled, a destroyed device is as one that the driver has lost: invalid, with its buffers still mapped.
#[test]
fn the_very_next_call_fails_before_any_poll() {
    let gpu = Box::leak(Box::new(open(|_| GPU.device.limits())));
    let (mut rig, timer) = (Rig::on(gpu, Schedule::Tuned), scene::Timer::new(gpu));
    let cloth = rig.add(&sheet(8), |_| {});
    rig.run(2);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let on_its_way = rig.solver.read_status(&mut encoder, &[cloth]).unwrap();
    gpu.submit(|_| {});

    gpu.device.destroy();
    assert_eq!(
        rig.solver.step(&mut gpu.device.create_command_encoder(&Default::default()), FRAME),
        Err(Error::DeviceLost)
    );
    gpu.queue.submit([encoder.finish()]);
    assert_eq!(on_its_way.wait(), Err(Error::DeviceLost));
    // This copy's buffer is made after the loss.
    let times = gpu.submit(|encoder| timer.map(|timer| timer.time(encoder, false, |_| {}).1)).0;
    assert_eq!(times.expect("the adapter needs timestamps").wait(), Err(Error::DeviceLost));
    rig.solver.remove_cloth(cloth).unwrap();
}
