//! Stretch, bending, welding and the output's frames.

use crate::rig::*;

pub fn extension(side: u32, change: impl FnOnce(&mut ClothParams)) -> f32 {
    let mut rig = Rig::vacuum();
    let cloth = rig.add(&hanging(side), |desc| {
        (desc.params.fabric, desc.params.damping, desc.params.sleep_speed) =
            (Fabric::new(0.2, 100.0, 0.0, 0.0), 30.0, None);
        change(&mut desc.params);
    });
    rig.run(60);
    -centre(&rig.positions(cloth)[(side * side - side) as usize..]).y - 1.0
}

#[test]
fn a_hanging_sheet_extends_as_its_fabric_says() {
    let expected = 0.2 * G / (2.0 * 100.0);
    let cases = [
        (8, Method::GaussSeidel, 1, 2400.0),
        (16, Method::GaussSeidel, 1, 9600.0),
        (8, Method::GaussSeidel, 8, 600.0),
        (8, Method::Jacobi, 1, 9600.0),
        (8, Method::Jacobi, 8, 2400.0),
    ];
    for (side, method, iterations, frequency) in cases {
        let found = extension(side, |params| {
            (params.method, params.iterations, params.frequency) = (method, iterations, Some(frequency))
        });
        under(&format!("error of {method:?} × {iterations}"), (found / expected - 1.0).abs(), 0.04);
    }
}

#[test]
fn maps_scale_mass_and_stiffness() {
    let mut rig = Rig::vacuum();
    let cloths = [(1.0, 1.0), (2.0, 1.0), (1.0, 4.0)].map(|(mass, stiffness)| {
        let shape = cook_with(hanging(6).mesh(), |options| {
            (options.pins, options.maps.mass, options.maps.stiffness) =
                ((0..6).collect(), vec![mass; 36], vec![stiffness; 36])
        });
        rig.add(&shape, |desc| {
            (desc.params.fabric, desc.params.damping) = (Fabric::new(0.2, 50.0, 0.0, 0.0), 30.0);
            (desc.params.frequency, desc.params.tethers) = (Some(2400.0), false);
        })
    });
    rig.run(60);
    let [plain, heavy, stiff] = cloths.map(|cloth| -centre(&rig.positions(cloth)[30..]).y - 1.0);
    under("error", (heavy / plain / 2.0 - 1.0).abs().max((stiff / plain * 4.0 - 1.0).abs()), 0.04);
}

#[test]
fn the_chosen_frequency_holds_a_sheet_without_tethers() {
    for side in [16, sized(32, 96)] {
        let found = extension(side, |params| (params.fabric, params.tethers) = (Fabric::COTTON, false));
        under(&format!("extension of {side}², m"), found, 0.015);
    }
}

#[test]
fn stiffer_fabric_droops_less() {
    let mut rig = Rig::new();
    let strip = cook(&Mesh::patch([4, 12], |uv| vec3(uv.x * 0.05, 0.0, uv.y * 0.11)), 0..8);
    let cloths = [1e-7, 1e-5, 1e-3].map(|bending| {
        rig.add(&strip, |desc| {
            (desc.params.fabric.bending, desc.params.damping, desc.params.frequency) = (bending, 20.0, Some(4800.0))
        })
    });
    rig.run(60);
    let reach = cloths.map(|cloth| rig.positions(cloth)[47].z);
    assert!(reach[0] + 0.01 < reach[1] && reach[1] + 0.01 < reach[2], "{reach:?}");
}

#[test]
fn a_soup_of_triangles_is_welded_and_close_layers_are_not() {
    let grid = Mesh::grid(Vec2::ONE, [32; 2]);
    let corners: Vec<u32> = grid.triangles().concat();
    let mut soup = Mesh::new(
        corners.iter().map(|&at| grid.positions[at as usize]).collect(),
        (0..1922).map(|k| Face::Triangle([3 * k, 3 * k + 1, 3 * k + 2])).collect(),
    );
    soup.uvs = corners.iter().map(|&at| grid.uvs[at as usize]).collect();
    let shape = cook(&soup, (0..corners.len() as u32).filter(|&at| corners[at as usize] < 32));
    assert_eq!((shape.particle_count(), &shape.mesh().uvs), (1024, &soup.uvs));
    let mut rig = Rig::new();
    let cloth = rig.add(&shape, |_| {});
    rig.run(20);
    let mut seen = std::collections::HashMap::new();
    assert!(rig.positions(cloth).iter().zip(&corners).all(|(at, corner)| seen.entry(corner).or_insert(*at) == at));

    let mut layers = grid.clone();
    layers.transform(Mat4::from_translation(Vec3::Y * 1e-3));
    layers.append(&grid);
    assert_eq!((cook(&layers, []).particle_count(), layers.report().unwrap().pieces), (2048, 2));
}

#[test]
fn a_grid_has_the_textbook_links_in_twelve_colours() {
    let shape = sheet(45);
    assert_eq!((shape.link_count(), shape.link_colours().len()), (11_702, 12));
    for colour in shape.link_colours() {
        assert_eq!(colour.as_flattened().iter().collect::<std::collections::HashSet<_>>().len(), 2 * colour.len());
    }
}

#[test]
fn normals_and_tangents_turn_with_the_cloth() {
    let turn = Quat::from_scaled_axis(vec3(0.4, 1.0, -0.7));
    for scale in [1.0, -2.0] {
        let mut rig = Rig::new();
        let cloth = rig.add(&loose(1.0, 5), |desc| desc.transform = Transform::new(Vec3::ONE, turn, scale));
        for vertex in rig.vertices(cloth) {
            assert!(vertex.normal.distance(turn * Vec3::Y * scale.signum()) < 1e-3);
            assert!(Vec3::from_slice(&vertex.tangent).distance(turn * Vec3::X * scale.signum()) < 1e-3);
            assert_eq!(vertex.tangent[3], scale.signum());
        }
    }
}

#[test]
fn both_methods_are_stable_on_ragged_meshes() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = move || vec3(random.f32(), random.f32(), random.f32());
    let mut random = fastrand::Rng::with_seed(2);
    let tangle = Mesh::new(
        (0..60).map(|_| point()).collect(),
        (0..200).map(|_| Face::Triangle([(); 3].map(|()| random.u32(..60)))).collect(),
    );
    let rim = (0..200).map(|k| Quat::from_rotation_y(k as f32 * 0.0314) * Vec3::X * 0.5);
    let fan = Mesh::new(
        rim.chain([Vec3::ZERO]).collect(),
        (0..200).map(|k| Face::Triangle([200, k, (k + 1) % 200])).collect(),
    );
    for (mesh, method) in
        [&tangle, &fan].into_iter().flat_map(|mesh| [(mesh, Method::GaussSeidel), (mesh, Method::Jacobi)])
    {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&cook(mesh, [0]), |desc| {
            (desc.params.method, desc.params.tethers, desc.params.model) = (method, false, Model::Links)
        });
        rig.run(60);
        under(&format!("strain by {method:?}"), mean_strain(mesh, &mesh.positions, &rig.positions(cloth)), 0.05);
    }
    for mesh in [&tangle, &fan] {
        let mut rig = Rig::vacuum();
        let cloth = rig.add(&cook(mesh, [0]), |_| {});
        rig.run(60);
        under("strain with nothing set", mean_strain(mesh, &mesh.positions, &rig.positions(cloth)), 0.05);
    }
}

#[test]
fn faulty_faces_are_simulated_with_a_warning() {
    let mut mesh = Mesh::grid(Vec2::ONE, [3; 2]);
    mesh.uvs.clear();
    mesh.positions.extend([Vec3::Y, vec3(0.0, 0.5, -0.25), mesh.positions[0]]);
    mesh.faces.extend([
        mesh.faces[0],
        Face::Triangle([0, 1, 2]),
        Face::Triangle([0, 11, 3]),
        Face::Triangle([1, 4, 10]),
    ]);
    let shape = cook(&mesh, [0, 2]);
    let warnings = shape.report().warnings().join("\n");
    assert!(
        ["2 degenerate", "1 duplicate", "1 loose", "1 non-manifold"].iter().all(|fault| warnings.contains(fault)),
        "{warnings}"
    );
    let mut rig = Rig::new();
    let cloth = rig.add(&shape, |_| {});
    rig.run(30);
    let now = rig.positions(cloth);
    assert!(now[9].y < 0.7 && now[7].y < -0.3 && now[11] == now[0]);
}

#[test]
fn singular_poses_give_a_defined_result() {
    // Folded right back, with the middle vertex at a sphere's centre; then two pins are sent to one point.
    let folded = Mesh::patch([3; 2], |uv| vec3(uv.x - 0.5, 1e-5 * uv.y, (uv.y - 0.5).abs()));
    let results = [(); 2].map(|()| {
        let mut rig = Rig::new();
        rig.collider(ball(folded.positions[4], 0.1), 0.4);
        let cloth = rig.add(&cook(&folded, [0, 1]), |_| {});
        rig.solver.set_pin_target(cloth, 0, Some(folded.positions[1])).unwrap();
        rig.run(30);
        rig.positions(cloth)
    });
    assert_eq!(results[0], results[1]);
    over("distance from the centre, m", results[0][4].distance(folded.positions[4]), 0.099);
}
