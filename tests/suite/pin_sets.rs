//! Pins that take hold and let go.

use crate::rig::*;

const UPRIGHT: &str = "[[cloth]]\ngrid = { size = [0.5, 0.5], vertices = [9, 9] }\nrotate = [90, 0, 0]\n";
/// At rest on the ground from the start.
const LYING: &str = "[[collider]]\nshape = 'plane'\n[[cloth]]\ngrid = { size = [0.5, 0.5], vertices = [9, 9] }\ntranslate = [0, 0.004, 0]\n";

fn moves(from: &[Vec3], to: &[Vec3]) -> Vec<Vec3> {
    from.iter().zip(to).map(|(from, to)| *to - *from).collect()
}

#[test]
fn a_sheet_that_is_let_go_falls_as_one_that_was_never_pinned() {
    // By then it sleeps.
    let held = poses(&mut play(&format!("frames = 75\n{UPRIGHT}pins = [{{ top = 0, until = 0.75 }}]")));
    let free = poses(&mut play(&format!("frames = 30\n{UPRIGHT}")));
    under("move while it is held, m", farthest(&held[0], &held[45]), 1e-3);
    over("fall, m", farthest(&free[0], &free[30]), 1.0);
    let errors = (1..=30).map(|frame| farthest(&moves(&held[45], &held[45 + frame]), &moves(&free[0], &free[frame])));
    under("difference, m", largest(errors), 1e-3);
}

#[test]
fn one_corner_is_let_go_and_the_other_holds() {
    let all = poses(&mut play(&format!("frames = 60\n{UPRIGHT}pin = [0]\npins = [{{ vertices = [8], until = 0.5 }}]")));
    under("move of both while they hold, m", farthest(&[all[30][0], all[30][8]], &[all[0][0], all[0][8]]), 1e-6);
    under("move of the one that stays, m", all[60][0].distance(all[0][0]), 1e-6);
    over("drop of the other, m", all[0][8].y - all[60][8].y, 0.2);
}

#[test]
fn a_sheet_that_is_picked_up_gains_only_the_speed_of_its_target() {
    let hand = "[[collider]]\nname = 'hand'\nshape = 'sphere'\ncenter = [1, 2, 0]\nradius = 0.02
        keys = [{ time = 0, translate = [0, 0, 3] }, { time = 0.5, translate = [0, 0, 0] }, { time = 1 }, { time = 2, translate = [0, 0.4, 0] }]";
    let pins = "pins = [{ box = [[-1, 0, -1], [1, 1, -0.24]], from = 0.75, follow = 'hand' }]";
    let all = poses(&mut play(&format!("frames = 100\n{LYING}{pins}\n{hand}")));
    under("move while the hand is still, m", farthest(&all[40], &all[60]), 1e-5);
    let lift = |frame: usize| Vec3::Y * 0.4 * FRAME * (frame - 60) as f32;
    let lags = (60..=100).map(|frame| farthest(&moves(&all[60][..9], &all[frame][..9]), &[lift(frame); 9]));
    under("lag of the held row, m", largest(lags), 1e-5);
}

#[test]
fn a_set_follows_the_keys_of_its_cloth_or_a_joint_from_where_it_took_hold() {
    let falling = "frames = 30\nair_density = 0\n[[rope]]\npoints = [[1, 1, 0]]\npins = [{ vertices = [0], from = 0.25";
    let caught = vec3(1.0, 1.0 - G * 0.25 * 0.25 / 2.0, 0.0);
    let keyed =
        poses(&mut play(&format!("{falling} }}]\nkeys = [{{ time = 0 }}, {{ time = 1, translate = [2, 0, 0] }}]")));
    under("error with its own keys, m", keyed[30][0].distance(caught + Vec3::X * 0.5), 2e-3);
    let turning = "[[character]]\nfile = 'builtin:figure'\ncolliders = 'none'\nkeys = [{ time = 0.25 }, { time = 0.5, rotate = [0, 90, 0] }]";
    let carried = poses(&mut play(&format!("{falling}, follow = 'Head' }}]\n{turning}")));
    under("error with a joint, m", carried[30][0].distance(vec3(0.0, caught.y, -1.0)), 2e-3);
}

#[test]
fn a_solid_is_held_until_it_is_let_go() {
    let all = poses(&mut play(
        "frames = 30\n[[solid]]\nmesh = 'builtin:cube'\nscale = 0.1\nelement_size = 0.05\nstiffness = 1e6\npins = [{ top = 0.02, until = 0.25 }]",
    ));
    under("sag while it is held, m", farthest(&all[0], &all[15]), 1e-3);
    under("error of its fall, m", (centre(&all[15]).y - centre(&all[30]).y - G * 0.25 * 0.25 / 2.0).abs(), 0.003);
}

#[test]
fn a_weaker_set_sags_as_a_spring() {
    let mut rig = Rig::vacuum();
    let cloths = [0.8, 0.5, 0.25].map(|strength| {
        let (cloth, mut pins) = (rig.add(&loose(0.2, 2), |_| {}), PinSet::new(0..4));
        pins.strength = strength;
        rig.solver.hold(cloth, 0, &pins).unwrap();
        (cloth, 0.05 * (1.0 - strength) / strength)
    });
    rig.run(120);
    cloths
        .into_iter()
        .for_each(|(cloth, sag)| under("error", (centre(&rig.positions(cloth)).y / sag + 1.0).abs(), 0.03));
}

#[test]
fn a_snapshot_keeps_which_sets_hold_and_where() {
    let [(mut rig, cloth), (mut other, twin)] = [(); 2].map(|()| {
        let mut rig = Rig::new();
        let cloth = rig.add(&loose(0.5, 6), |_| {});
        (rig, cloth)
    });
    let carry = |rig: &mut Rig, cloth: ClothId, frames: std::ops::Range<u32>| {
        for frame in frames {
            let (mut firm, mut soft) = (PinSet::new([0]), PinSet::new([5]));
            (firm.target, soft.strength) = (Some(at(0.01 * frame as f32, 0.0, 0.0)), 0.7);
            rig.solver.hold(cloth, 7, &firm).and_then(|()| rig.solver.hold(cloth, 3, &soft)).unwrap();
            rig.step(FRAME);
        }
        rig.positions(cloth)
    };
    rig.run(5);
    carry(&mut rig, cloth, 0..8);
    let saved = Snapshot::from_bytes(&rig.snapshot().to_bytes()).unwrap();
    let later = carry(&mut rig, cloth, 8..16);
    other.solver.restore(&saved).unwrap();
    assert_eq!(carry(&mut other, twin, 8..16), later);
    rig.solver.let_go(cloth, 7).unwrap();
    rig.run(3);
    rig.solver.restore(&saved).unwrap();
    assert_eq!(carry(&mut rig, cloth, 8..16), later);
}

#[test]
fn wrong_sets_are_refused_with_the_cause() {
    let parse = |set: &str| Scene::parse(&format!("{UPRIGHT}pins = [{{ {set} }}]"), "a.toml".as_ref());
    refused(parse("from = 1"), "needs `vertices`");
    refused(parse("vertices = [81]"), "81");
    refused(parse("top = 0, from = 2, until = 1"), "later than `from`");
    refused(parse("top = 0, strength = 2"), "strength");
    refused(parse("top = 0, follow = 'hand'"), "no collider or joint `hand`");
    let mut rig = Rig::new();
    let cloth = rig.add(&loose(1.0, 2), |_| {});
    refused(rig.solver.hold(cloth, 0, &PinSet::new([4])), "a set of pins");
}
