//! Garments on bodies: what the searches outside the substeps must not miss, and must not disturb.

use drapery::scene::{Case, Workload};

use crate::mesh_colliders::{add_mesh, globe};
use crate::rig::*;

fn depth_max(case: Case, frames: u32) -> f32 {
    Workload::new(case, &GPU.device, Schedule::Tuned).unwrap().depth_max(&GPU, frames).unwrap().unwrap()
}

#[test]
fn no_leg_comes_through_a_running_skirt() {
    for case in [Case::Avatars(sized(1, 3)), Case::Dressed(sized(1, 3))] {
        under(&format!("depth in {case:?}, m"), depth_max(case, sized(45, 120)), 2e-3);
    }
}

#[test]
fn the_benchmark_measures_the_depth_of_a_skirt_that_cannot_keep_out() {
    for case in [Case::Avatars(1), Case::Dressed(1)] {
        let mut workload = Workload::new(case, &GPU.device, Schedule::Tuned).unwrap();
        // Skinned to the hips alone, it has a thigh through it in every stride.
        workload.solver.fade(workload.cloths[0], 0.0, 0.0).unwrap();
        let depth = workload.depth_max(&GPU, 40).unwrap().unwrap();
        assert!((0.03..0.08).contains(&depth), "{case:?}: {depth}");
    }
}

/// The poses of a skirt with Unity's usual numbers after three seconds, and whether it then sleeps.
fn unity_skirt(character: &str, cloth: &str, is_swept: bool) -> (Vec<Vec3>, f32, bool) {
    let mut playback = play(&format!(
        "[[character]]\nname = 'a'\ncolliders = 'capsules'\n{character}\n[[cloth]]\ncharacter = 'a'\n{cloth}
        [cloth.unity]\nstretching_stiffness = 0.8\nbending_stiffness = 0.8\ndamping = 0.2\nsolver_frequency = 120
        world_velocity_scale = 0\nworld_acceleration_scale = 0\nsleep_threshold = 0.1
        use_continuous_collision = {is_swept}"
    ));
    let now = (0..180).map(|_| advance(&mut playback, 1.0 / 60.0)).last().unwrap();
    let (strain, id) = (strain_of(&playback.scene().cloths()[0].shape, &now), playback.cloths()[0]);
    (now, strain, status(&GPU, playback.solver_mut(), id).asleep)
}

/// Returns whether it sleeps.
fn assert_sweeps_change_nothing(character: &str, cloth: &str) -> bool {
    let [swept, plain] = [true, false].map(|is_swept| unity_skirt(character, cloth, is_swept));
    under("difference, m", farthest(&swept.0, &plain.0), 1e-3);
    under("strain", swept.1, 0.05);
    swept.2
}

#[test]
fn sweeps_change_nothing_on_a_figure_that_stands_still() {
    let skirt = "mesh = 'builtin:coarse-skirt'\npin = { top = 0 }";
    assert_sweeps_change_nothing("file = 'builtin:figure'\nanimation = 'Stand'", skirt);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn a_real_skirt_rests_on_a_still_man_and_its_tethers_hold_when_he_walks() {
    let man =
        |clip| format!("file = {:?}\nanimation = '{clip}'", sample("characters/AnimationLibrary_Godot_Standard.gltf"));
    let skirt = format!(
        "mesh = {:?}\nscale = [1.2, 1.3, 1.25]\ntranslate = [0, -0.41, -0.005]\npin = {{ top = 0.05 }}",
        sample("garments/short_skirt.obj")
    );
    assert!(assert_sweeps_change_nothing(&man("A_TPose"), &skirt));
    let [swept, plain] = [true, false].map(|is_swept| unity_skirt(&man("Walk_Loop"), &skirt, is_swept).1);
    under("strain with sweeps, over that without", swept / plain, 1.2);
}

/// The centre and the middle of each side, of every triangle.
fn points_between(shape: &ClothShape, now: &[Vec3]) -> Vec<Vec3> {
    let points = |[a, b, c]: [Vec3; 3]| [(a + b + c) / 3.0, a.midpoint(b), b.midpoint(c), c.midpoint(a)];
    corners(shape.mesh(), now).into_iter().flat_map(points).collect()
}

#[test]
fn cloth_stays_off_a_bar_between_its_vertices_be_it_a_shape_or_a_mesh() {
    for (radius, is_mesh) in [0.06, 0.02].into_iter().flat_map(|radius| [(radius, false), (radius, true)]) {
        let (mut rig, shape, axis) = (Rig::new(), loose(0.4, 15), Vec3::NEG_Y * (radius + 0.005));
        if is_mesh {
            let ring = |uv: Vec2| Quat::from_rotation_z(std::f32::consts::TAU * uv.x.fract()) * Vec3::X * radius;
            add_mesh(&mut rig, &Mesh::patch([49, 9], |uv| axis + ring(uv) + Vec3::Z * (0.5 - uv.y)), &Skin::None, 1.0);
        } else {
            rig.collider(Shape::Capsule { a: axis - Vec3::Z, b: axis + Vec3::Z, radii: [radius; 2] }, 1.0);
        }
        let cloth = rig.add(&shape, |desc| desc.params.damping = 4.0);
        rig.run(50);
        let gaps = points_between(&shape, &rig.positions(cloth)).into_iter().map(|at| (at - axis).truncate().length());
        let gap = smallest(gaps) - radius;
        assert!((0.0015..0.005).contains(&gap), "{gap} m off a radius of {radius}, mesh {is_mesh}");
    }
}

#[test]
fn a_mesh_stops_fast_cloth_that_hits_it_and_not_cloth_that_passes_by() {
    for (aside, hits) in [(0.0, true), (0.14, false)] {
        let mut rig = Rig::weightless();
        add_mesh(&mut rig, &globe(Vec3::NEG_Y * 0.73, 0.1, 12), &Skin::None, 1.0);
        let cloth = rig.add(&loose(0.04, 3), |desc| {
            (desc.transform, desc.params.frequency) = (at(aside, 0.0, 0.0), Some(300.0));
            (desc.params.initial_velocity, desc.params.damping) = (Vec3::NEG_Y * 30.0, 0.0);
        });
        rig.run(2);
        let expected = if hits { vec3(0.0, -0.63, 0.0) } else { vec3(aside, -1.0, 0.0) };
        under("miss, m", centre(&rig.positions(cloth)).distance(expected), if hits { 0.02 } else { 1e-4 });
    }
}

#[test]
fn cloth_comes_to_rest_in_the_crease_of_one_shell() {
    let mut rig = Rig::new();
    let trough = Mesh::patch([9, 5], |uv| vec3(uv.x - 0.5, 1.5 * (uv.x - 0.5).abs() - 0.1, uv.y - 0.5));
    add_mesh(&mut rig, &trough, &Skin::None, 0.1);
    let cloth = rig.add(&loose(0.1, 5), |desc| desc.params.damping = 6.0);
    rig.run(240);
    let gap = smallest(rig.positions(cloth).iter().map(|at| (at.y + 0.1 - 1.5 * at.x.abs()) / 1.5f32.hypot(1.0)));
    under("error of the least gap, m", (gap - 0.004).abs(), 3e-4);
    assert!(rig.status(cloth).asleep);
}

#[test]
fn a_particle_that_is_jerked_past_its_candidates_still_meets_the_rest() {
    let mut rig = Rig::weightless();
    (0..8).for_each(|k| _ = rig.collider(ball(vec3(0.0, 0.3, 0.3 * k as f32), 0.1), 0.4));
    rig.collider(Shape::Box { center: Vec3::NEG_X * 0.25, size: vec3(0.1, 1.0, 1.0) }, 0.0);
    // Only its pins know where it is going, so the other particles list nothing.
    let mesh = Mesh::grid(Vec2::splat(0.2), [5; 2]);
    let cloth = rig.add(&cook(&mesh, [0, 20]), |desc| desc.params.frequency = Some(2400.0));
    for pin in [0, 20] {
        rig.solver.set_pin_target(cloth, pin, Some(mesh.positions[pin as usize] - Vec3::X * 0.15)).unwrap();
    }
    rig.step(FRAME);
    let free = rig.positions(cloth).into_iter().enumerate().filter(|(vertex, _)| ![0, 20].contains(vertex));
    let gap = smallest(free.map(|(_, at)| at.x + 0.2));
    assert!((0.003..0.01).contains(&gap), "{gap}");
}

#[test]
fn a_cloth_on_a_mesh_does_not_depend_on_how_often_its_neighbours_search() {
    let results = [&[][..], &[420.0, 1500.0]].map(|others| {
        let mut rig = Rig::new();
        add_mesh(&mut rig, &globe(Vec3::NEG_Y * 0.21, 0.2, 8), &Skin::None, 0.3);
        let mut add = |frequency| rig.add(&loose(0.4, 9), |desc| desc.params.frequency = Some(frequency));
        others.iter().for_each(|&frequency| _ = add(frequency));
        let cloth = add(660.0);
        rig.run(12);
        rig.vertices(cloth)
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn an_outfit_on_a_runner_stays_on_him_and_neither_crosses_itself_nor_stretches() {
    let mut workload = Workload::new(Case::Outfit(1), &GPU.device, Schedule::Tuned).unwrap();
    for _ in 0..sized(1, 10) {
        // A fold that rolls over a fast thigh can press the layer under it in for a few frames.
        under("depth, m", workload.depth_max(&GPU, 12).unwrap().unwrap(), ClothParams::default().thickness);
        let mut triangles = Vec::new();
        for &cloth in &workload.cloths {
            let now = positions(&read(&GPU, &mut workload.solver, cloth));
            let shape = workload.solver.shape(cloth).unwrap();
            under("strain", strain_of(shape, &now), 0.05);
            triangles.extend(corners(shape.mesh(), &now));
        }
        assert_eq!(crossings_among(&triangles), 0);
    }
}
