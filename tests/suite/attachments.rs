//! Threads between cloths.

use crate::rig::*;

/// One sheet hung from the hem of another.
fn hung_pair(change: impl FnOnce(&mut Attachment)) -> (Rig, [ClothId; 2], AttachmentId) {
    let mut rig = Rig::new();
    let upper = rig.add(&hanging(6), |desc| desc.params.damping = 10.0);
    let lower = rig.add(&cook(hanging(6).mesh(), []), |desc| {
        (desc.params.damping, desc.params.damping_brakes_flight, desc.transform) = (10.0, true, at(0.0, -1.05, 0.0))
    });
    let mut attachment = Attachment::new([upper, lower], (0..6).map(|column| [30 + column, column]).collect());
    change(&mut attachment);
    let id = rig.solver.add_attachment(&attachment).unwrap();
    rig.run(60);
    (rig, [upper, lower], id)
}

fn tensions(rig: &mut Rig, id: AttachmentId) -> Vec<Option<f32>> {
    rig.gpu.submit(|encoder| rig.solver.read_tensions(encoder, id)).0.unwrap().wait().unwrap()
}

#[test]
fn threads_close_and_bear_the_weight_that_hangs_from_them() {
    let (mut rig, [upper, lower], id) = hung_pair(|_| {});
    under("gap, m", farthest(&rig.positions(upper)[30..], &rig.positions(lower)[..6]), 1e-4);
    let total: f32 = tensions(&mut rig, id).into_iter().flatten().sum();
    under("error of the tension", (total / (0.15 * G) - 1.0).abs(), 0.05);

    let snapshot = rig.snapshot();
    rig.run(3);
    let later = rig.positions(lower);
    rig.solver.restore(&snapshot).unwrap();
    rig.run(3);
    assert_eq!(rig.positions(lower), later);

    rig.solver.remove_cloth(upper).unwrap();
    refused(rig.solver.remove_attachment(id), "removed");
}

#[test]
fn threads_hang_at_their_length() {
    let (mut rig, [upper, lower], _) = hung_pair(|threads| threads.length = 0.08);
    let gaps =
        rig.positions(upper)[30..].iter().zip(rig.positions(lower)).map(|(a, b)| a.distance(b)).collect::<Vec<_>>();
    under("error of the longest, m", (largest(gaps) - 0.08).abs(), 1e-4);
}

#[test]
fn weak_threads_break_and_a_reset_mends_them() {
    let (mut rig, [_, lower], id) = hung_pair(|threads| threads.strength = 0.1);
    assert_eq!(tensions(&mut rig, id), [None; 6]);
    under("height of the lower sheet, m", rig.positions(lower)[0].y, -1.5);
    rig.solver.reset(lower).unwrap();
    assert_eq!(tensions(&mut rig, id), [Some(0.0); 6]);
    refused(rig.solver.add_attachment(&Attachment::new([lower; 2], vec![[0, 36]])), "vertex 36");
}
