//! The examples, as they are, against the library's own run.

#[allow(dead_code)]
#[path = "../../examples/cape.rs"]
pub mod cape;
#[allow(dead_code)]
#[path = "../../examples/crowd.rs"]
pub mod crowd;
#[allow(dead_code)]
#[path = "../../examples/flag.rs"]
pub mod flag;

use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy_drapery::drapery::{self, ClothDesc, ClothShape, Collider, CookOptions, Scope, Shape, Skin, Solver, Space};
use bevy_drapery::{Cloth, ClothCollider};

use crate::game::{Game, farthest, red_share};
use crate::reference::{mesh_of, positions, step};

#[test]
fn the_flag_is_under_30_lines_and_flies_as_in_the_library() {
    assert!(include_str!("../../examples/flag.rs").lines().count() < 30);
    let mut game = Game::new(|app: &mut App| _ = app.add_systems(Startup, flag::setup));
    let mesh = mesh_of(&Plane3d::new(Vec3::Z, Vec2::new(0.75, 0.5)).mesh().subdivisions(24).build());
    let hoist = (0..mesh.positions.len() as u32).filter(|&vertex| mesh.positions[vertex as usize].x < -0.74);
    let (mut solver, mut air) = (Solver::new(&game.gpu().0).unwrap(), drapery::Environment::default());
    (air.wind, air.turbulence) = (Vec3::new(7.0, 0.0, 1.0), 0.5);
    solver.set_environment(air).unwrap();
    let mut desc = ClothDesc::default();
    desc.transform.translation = Vec3::new(0.75, 1.9, 0.0);
    let cloth = solver.add_cloth(&ClothShape::cook(&mesh, &CookOptions::pinned(hoist)).unwrap(), &desc).unwrap();

    game.run_until("the flag is there", |game| game.all::<Cloth>().first().and_then(|&flag| game.id(flag)).is_some());
    game.draw(false);
    let (flag, mut worst) = (game.all::<Cloth>()[0], 0.0f32);
    let mut expected = step(&mut solver, game.gpu(), cloth, game.dt());
    for _ in 0..150 {
        game.run(1);
        expected = step(&mut solver, game.gpu(), cloth, game.dt());
        worst = worst.max(farthest(&game.positions(flag), &positions(&expected)));
    }
    println!("the flag is within {worst} m");
    assert!(worst < 1e-4, "{worst} m");
    assert!(expected.iter().any(|vertex| vertex.position.z.abs() > 0.1));
    for ((drawn, vertex), uv) in game.raw_vertices(flag).iter().zip(&expected).zip(&mesh.uvs) {
        assert!(Vec3::from_slice(&drawn[3..]).distance(vertex.normal) < 1e-3 && drawn[6..] == uv.to_array());
    }
    game.draw(true);
    game.run(2);
    assert!(red_share(&game.picture("flag")) > 0.03);
}

/// The body's place, and its joints in that.
pub fn pose(game: &mut Game, body: Entity) -> (drapery::Transform, Vec<Mat4>) {
    let (skin, world) = (game.get::<SkinnedMesh>(body).clone(), game.app.world());
    let matrix = |entity| world.get::<GlobalTransform>(entity).unwrap().to_matrix();
    let (_, rotation, translation) = matrix(body).to_scale_rotation_translation();
    let place = drapery::Transform::new(translation, rotation.normalize(), 1.0);
    let inverses = world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes).unwrap();
    let joints = skin.joints.iter().zip(inverses.iter());
    (place, joints.map(|(&joint, inverse)| place.inverse().matrix() * (matrix(joint) * *inverse)).collect())
}

#[test]
fn the_cape_follows_its_animated_wearer_as_in_the_library() {
    let mut game = Game::new(cape::scene);
    game.run(1);
    game.draw(false);
    game.run_until("the cape is there", |game| game.all::<Cloth>().first().and_then(|&cape| game.id(cape)).is_some());
    let (cape, body) = (game.all::<Cloth>()[0], game.all::<ClothCollider>()[0]);
    let body_mesh = game.get::<Mesh3d>(body).id();
    let body_mesh = mesh_of(game.world().resource::<Assets<Mesh>>().get(body_mesh).unwrap());
    let mut mesh = mesh_of(&cape::runners::cape(22));
    mesh.transfer_weights(&body_mesh).unwrap();

    let (mut solver, (place, first)) = (Solver::new(&game.gpu().0).unwrap(), pose(&mut game, body));
    let (skeleton, mut desc) = (solver.add_skeleton(&first).unwrap(), ClothDesc::default());
    (desc.skin, desc.transform) = (Skin::Skeleton(skeleton), place);
    let mut skin = Collider::new(Shape::Mesh(solver.add_mesh(&body_mesh, &desc.skin).unwrap()));
    skin.space = Space::Cloth;
    solver.add_collider(Scope::Skeleton(skeleton), &skin).unwrap();
    let cloth = solver.add_cloth(&ClothShape::cook(&mesh, &CookOptions::pinned(0..24)).unwrap(), &desc).unwrap();
    step(&mut solver, game.gpu(), cloth, game.dt());

    let (mut worst, mut stride) = (0.0f32, 0.0f32);
    for _ in 0..90 {
        game.run(1);
        let (place, joints) = pose(&mut game, body);
        solver.set_joints(skeleton, &joints).and_then(|()| solver.set_transform(cloth, place)).unwrap();
        let expected = positions(&step(&mut solver, game.gpu(), cloth, game.dt()));
        worst = worst.max(farthest(&game.positions(cape), &expected));
        stride = joints.iter().zip(&first).map(|(now, then)| now.w_axis.distance(then.w_axis)).fold(stride, f32::max);
    }
    println!("the cape is within {worst} m");
    assert!(worst < 1e-4 && stride > 0.3, "{worst} m, with a stride of {stride} m");
    game.draw(true);
    game.run(2);
    assert!(red_share(&game.picture("cape")) > 0.01);
}

#[test]
fn a_crowd_shares_one_cooked_cape_and_keeps_it_on() {
    let mut game = Game::new(crowd::scene(12));
    game.run(1);
    game.draw(false);
    game.run_until("all are dressed", |game| game.all::<Cloth>().len() == 12);
    game.run(60);
    let mut meshes = Vec::new();
    for cape in game.all::<Cloth>() {
        let (offset, id) =
            (game.centre(cape) - game.get::<GlobalTransform>(cape).translation(), game.id(cape).unwrap());
        assert!((1.0..1.5).contains(&offset.y) && offset.xz().length() < 0.6, "{offset}");
        meshes.push(game.solver(|solver| solver.shape(id).unwrap().mesh().positions.as_ptr()));
    }
    assert!(meshes.iter().all(|mesh| *mesh == meshes[0]));
    game.draw(true);
    game.run(2);
    assert!(red_share(&game.picture("crowd")) > 0.0005);
}

#[test]
fn the_plugin_works_with_bevys_render_thread_and_background_compiling() {
    let mut game = Game::with(crate::game::plugins(false), |app: &mut App| _ = app.add_systems(Startup, flag::setup));
    let is_blown = |game: &mut Game| {
        let mut boxes = game.world().query_filtered::<&bevy::camera::primitives::Aabb, With<Cloth>>();
        boxes.iter(game.world()).any(|own| own.half_extents.z < 3.0 && own.center.z.abs() > 0.05)
    };
    game.run_until("the flag leaves its plane", is_blown);
    game.run_until("it is drawn", |game| red_share(&game.picture("flag-threaded")) > 0.03);
}
