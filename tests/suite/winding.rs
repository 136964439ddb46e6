//! How a mesh's faces are wound never changes the physics.

use crate::rig::*;

/// With every third face turned.
fn mixed(mesh: &Mesh) -> Mesh {
    let mut mesh = mesh.clone();
    for face in mesh.faces.iter_mut().skip(1).step_by(3) {
        *face = match *face {
            Face::Quad([a, b, c, d]) => Face::Quad([a, d, c, b]),
            _ => Face::Triangle([0, 2, 1].map(|corner| face.corners()[corner])),
        };
    }
    mesh
}

fn ball_mesh() -> Mesh {
    formats::MeshFile::open(&fixture("ball.obj")).unwrap().mesh
}

#[test]
fn a_sheet_blows_out_and_a_ball_swells_in_place() {
    let mut sheet = scene_fixture("scenes/flipped-wind.toml");
    assert!(sheet.scene().warnings()[0].contains("50 face(s) are wound against their neighbours"));
    over("reach of the hem, m", largest(poses(&mut sheet)[180].iter().map(|at| at.z)), 0.85);
    let ball = poses(&mut scene_fixture("scenes/flipped-pressure.toml"));
    under("travel of the ball, m", centre(&ball[0]).distance(centre(&ball[30])), 1e-3);
    over("swelling, m", farthest(&ball[0], &ball[30]), 1e-3);
}

#[test]
fn the_library_turns_the_faces_of_cloths_and_colliders() {
    let [plain, turned] = [Mesh::clone, mixed].map(|wind| {
        let mut rig = Rig::new().with(|world| world.wind = Vec3::Z * 2.0);
        let obstacle = rig.solver.add_mesh(&wind(&ball_mesh()), &Skin::None).unwrap();
        rig.collider(Shape::Mesh(obstacle), 0.4);
        let shape = cook(&wind(&Mesh::grid(Vec2::splat(0.5), [8; 2])), []);
        let top = largest(ball_mesh().positions.iter().map(|at| at.y));
        let cloth =
            rig.add(&shape, |desc| (desc.params.model, desc.transform) = (Model::Links, at(0.0, top + 0.02, 0.0)));
        rig.run(15);
        (shape.report().flipped_faces, rig.vertices(cloth))
    });
    assert_eq!((plain.0, turned.0), (0, 16));
    assert_eq!(plain.1, turned.1);
}

#[test]
fn a_piece_that_is_inside_out_swells_and_fills_like_the_other() {
    let (mut both, mut other) = (ball_mesh(), ball_mesh());
    other.positions.iter_mut().for_each(|at| at.x = 2.0 - at.x);
    both.append(&other);
    let mut rig = Rig::weightless();
    let balls = rig.add(&cook(&both, []), |desc| desc.params.pressure = 30.0);
    rig.run(10);
    let now = rig.positions(balls);
    let [first, second] = [0, 1].map(|ball| {
        let own = now.chunks(now.len() / 2).nth(ball).unwrap();
        smallest(own.iter().map(|at| at.distance(centre(own))))
    });
    under("difference of the radii, m", (first - second).abs(), 1e-3);

    let cube = Scene::open(&fixture("inputs/mixed-cube.toml")).unwrap();
    assert_eq!(cube.cloths()[0].shape.tetrahedron_count(), 3024);
    let count = |mesh: &Mesh| TetMesh::fill(mesh, None).unwrap().tetrahedra.len();
    assert_eq!(count(&mixed(&ball_mesh())), count(&ball_mesh()));
    assert!((2000..4000).contains(&count(&both)), "{}", count(&both));
}
