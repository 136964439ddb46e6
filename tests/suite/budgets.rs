//! Sharing a time out among a crowd.

use crate::rig::*;

/// Each less important than the one before.
fn crowd(rig: &mut Rig, count: usize) -> Vec<(ClothId, f32)> {
    let shape = hanging(24).with_levels(&[150, 40]).unwrap();
    let add = |number: usize| {
        (rig.add(&shape, |desc| (desc.level, desc.params.model) = (3, Model::Links)), 1.0 / (1 + number) as f32)
    };
    (0..count).map(add).collect()
}

fn levels(rig: &Rig, crowd: &[(ClothId, f32)]) -> Vec<usize> {
    crowd.iter().map(|own| rig.solver.level(own.0).unwrap()).collect()
}

#[test]
fn more_time_buys_better_levels_for_the_more_important() {
    let mut rig = Rig::new();
    let (crowd, mut last) = (crowd(&mut rig, 600), vec![3; 600]);
    for milliseconds in [0.1, 0.3, 0.5, 0.8, 20.0] {
        let spent = rig.solver.spend(&Budget::new(milliseconds), &crowd).unwrap();
        let now = levels(&rig, &crowd);
        println!("{milliseconds}: {spent:?}");
        assert!(now.is_sorted() && spent.milliseconds <= milliseconds && spent.skipping + spent.waiting == 0);
        assert_eq!(spent.skinned, now.iter().filter(|&&level| level == 3).count());
        assert!(now[0] <= last[0] && now.iter().sum::<usize>() <= last.iter().sum());
        last = now;
    }
    assert_eq!(last, [0; 600]);
    let (mut budget, backwards) = (Budget::new(20.0), Vec::from_iter(crowd.iter().rev().copied()));
    (budget.most_simulated, budget.full) = (70, 5);
    rig.solver.spend(&budget, &backwards).unwrap();
    assert_eq!(levels(&rig, &crowd), [[0].repeat(70), [3].repeat(530)].concat());
}

#[test]
fn too_little_time_lowers_rates_but_spares_those_that_are_owed() {
    let (mut rig, mut budget) = (Rig::new(), Budget::new(0.0));
    let crowd = crowd(&mut rig, 40);
    budget.full = 5;
    let spent = rig.solver.spend(&budget, &crowd).unwrap();
    assert_eq!((spent.full, spent.reduced, spent.skipping), (5, 0, 35));
    assert_eq!([4, 5].map(|number| rig.solver.rate(crowd[number].0).unwrap()), [1.0, 0.125]);
    refused(rig.solver.spend(&budget, &[(crowd[0].0, f32::NAN)]), "importance");
}

#[test]
fn changes_are_spread_over_frames_and_then_stop() {
    let (mut rig, mut budget) = (Rig::new(), Budget::new(0.0));
    let mut crowd = crowd(&mut rig, 24);
    (budget.full, budget.most_changes, budget.fade) = (3, 2, 0.1);
    let least = rig.solver.spend(&budget, &crowd).unwrap().milliseconds;
    rig.run(1);
    budget.milliseconds = 2.0 * least;
    crowd.iter_mut().for_each(|own| own.1 = own.1.recip());
    let mut changes = Vec::new();
    for frame in 0..45 {
        // Near ties must not swap.
        crowd.iter_mut().step_by(2).take(9).for_each(|own| own.1 *= if frame % 2 == 0 { 1.07 } else { 1.0 / 1.07 });
        let before = levels(&rig, &crowd);
        rig.solver.spend(&budget, &crowd).unwrap();
        rig.run(1);
        changes.push(before.iter().zip(levels(&rig, &crowd)).filter(|(was, now)| *was != now).count());
    }
    println!("{changes:?} {:?}", levels(&rig, &crowd));
    assert!(changes[0] == 5 && changes[1..].iter().all(|&count| count <= 2) && changes[35..] == [0; 10]);
    assert_eq!(levels(&rig, &crowd)[21..], [0; 3]);
}

#[test]
fn a_budget_learns_the_pace_of_a_slower_gpu() {
    let (mut rig, mut budget) = (Rig::new(), Budget::new(2.0));
    let crowd = crowd(&mut rig, 1500);
    let first = rig.solver.spend(&budget, &crowd).unwrap();
    let mut measured = 0.0;
    for _ in 0..150 {
        let spent = rig.solver.spend(&budget, &crowd).unwrap();
        measured = 5.0 * spent.milliseconds / budget.pace;
        budget.learn(&spent, measured);
    }
    assert!(
        (budget.pace - 5.0).abs() < 0.05 && measured < 2.02 && 5.0 * first.milliseconds > 2.5,
        "{budget:?} {measured}"
    );
}

#[test]
fn one_cloth_rises_as_far_as_it_fits_and_is_never_only_skinned_once_nothing_holds_it() {
    let mut rig = Rig::new();
    let crowd = crowd(&mut rig, 1);
    let mut budget = Budget::new(rig.solver.spend(&Budget::new(10.0), &crowd).unwrap().milliseconds * 1.15);
    rig.solver.set_level(crowd[0].0, 1, 0.0).unwrap();
    rig.run(1);
    assert_eq!(rig.solver.spend(&budget, &crowd).unwrap().full, 1);
    rig.solver.set_level(crowd[0].0, 3, 0.0).unwrap();
    rig.run(2);
    rig.solver.set_pins(crowd[0].0, &[]).unwrap();
    budget.milliseconds = 0.0;
    assert_eq!(rig.solver.spend(&budget, &crowd).unwrap().reduced, 1);
}
