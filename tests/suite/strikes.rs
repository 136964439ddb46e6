//! How far cloth stretches when a collider strikes it.

use crate::overlaps::SHEET_KINDS;
use crate::rig::*;

fn add_bar(rig: &mut Rig, z: f32) -> ColliderId {
    rig.collider(Shape::Capsule { a: vec3(-0.8, -0.5, z), b: vec3(0.8, -0.5, z), radii: [0.02; 2] }, 0.4)
}

#[test]
fn a_fast_bar_stretches_a_sheet_little_while_there_is_slack() {
    for (kind, start) in SHEET_KINDS.into_iter().flat_map(|kind| [(kind, -0.3), (kind, -0.2)]) {
        let (mut rig, shape) = (Rig::new(), hanging(45));
        let bar = add_bar(&mut rig, start);
        let cloth = rig.add(&shape, |desc| (desc.params.model, desc.params.self_collision) = kind);
        // The hem reaches the bar when that has gone 0.87 m.
        for travel in [1.0, 2.0, 3.0].map(|frame| 20.0 * FRAME * frame) {
            rig.move_collider(bar, at(0.0, 0.0, travel));
            rig.step(FRAME);
            let now = rig.positions(cloth);
            under(&format!("mean strain of {kind:?}"), strain_of(&shape, &now), 0.15);
            over("lead on the bar, m", largest(now.iter().map(|at| at.z)) - (start + travel), 0.0);
        }
    }
}

#[test]
fn only_a_fast_collider_within_reach_adds_substeps() {
    let substeps = |start: f32, speed: f32, frequency: Option<f32>| {
        let mut rig = Rig::new();
        let bar = add_bar(&mut rig, start);
        rig.add(&hanging(20), |desc| desc.params.frequency = frequency);
        rig.move_collider(bar, at(0.0, 0.0, speed * FRAME));
        rig.step(FRAME).substeps
    };
    let usual = substeps(-0.5, 0.0, None);
    assert!(substeps(-0.5, 20.0, None) > 2 * usual);
    assert_eq!([substeps(-0.5, 1.0, None), substeps(-9.0, 20.0, None)], [usual; 2]);
    assert_eq!(substeps(-0.5, 20.0, Some(600.0)), 10);
}

#[test]
fn unitys_collision_mass_scale_lessens_the_stretch() {
    let shape = cook(&Mesh::patch([11; 2], |uv| vec3(uv.x - 0.5, 0.5 - uv.y, 0.0) * 0.5), 0..11);
    let peaks = [0.0, 20.0, 1e5].map(|scale| {
        let mut unity = UnityCloth::default();
        (unity.stretching_stiffness, unity.bending_stiffness, unity.damping) = (0.8, 0.8, 0.2);
        (unity.world_velocity_scale, unity.world_acceleration_scale, unity.collision_mass_scale) = (0.0, 0.0, scale);
        let mut rig = Rig::new();
        let striker = rig.collider(ball(Vec3::NEG_Z * 0.3, 0.12), 0.4);
        let cloth = rig.add(&shape, |desc| desc.params = ClothParams::from_unity(&unity).unwrap());
        largest((1..=26).map(|frame| {
            rig.move_collider(striker, at(0.0, 0.0, (2.7 * FRAME * frame as f32).min(0.45)));
            rig.step(FRAME);
            largest(strains(shape.mesh(), &shape.mesh().positions, &rig.positions(cloth)))
        }))
    });
    under(&format!("peak strain at 20 over that at 0, of {peaks:?}"), peaks[1] / peaks[0], 0.8);
    under("at 100,000 over that at 20", peaks[2] / peaks[1], 0.95);
}
