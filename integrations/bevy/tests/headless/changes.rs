//! Components that change, come and go.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy_drapery::*;

use crate::game::{Game, farthest, sheet};

fn spawn(game: &mut Game, cloth: Cloth, place: Transform) -> Entity {
    let mesh = game.mesh(sheet(8));
    game.spawn((cloth, mesh, place))
}

fn banner() -> Cloth {
    let mut cloth = Cloth::pinned(Pins::Side(Vec3::NEG_Z));
    cloth.params.damping = 8.0;
    cloth
}

#[test]
fn a_change_through_reflection_acts_in_the_same_frame() {
    let mut game = Game::empty();
    let mut cloth = Cloth::default();
    (cloth.params.gravity_scale, cloth.params.damping) = (0.0, 0.0);
    game.world().resource_mut::<ClothEnvironment>().air_density = 0.0;
    let entity = spawn(&mut game, cloth, default());
    game.run(3);
    assert!(game.centre(entity).length() < 1e-5);

    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let reflected = |name| registry.read().get_with_short_type_path(name)?.data::<ReflectComponent>().cloned();
    assert!(["ClothCollider", "Wind", "WornBy"].into_iter().all(|name| reflected(name).is_some()));
    let mut own = reflected("Cloth").unwrap().reflect_mut(game.world().entity_mut(entity)).unwrap();
    *own.path_mut::<f32>("params.gravity_scale").unwrap() = 1.0;
    game.run(1);
    assert!(game.centre(entity).y < -1e-3);
    game.run(29);
    assert!((game.centre(entity).y + 9.81 / 8.0).abs() < 0.02);

    game.world().resource_mut::<Time<Virtual>>().pause();
    let before = game.positions(entity);
    game.run(3);
    assert_eq!(game.positions(entity), before);
}

#[test]
fn new_pins_keep_the_motion_and_a_new_mesh_starts_again() {
    let mut game = Game::empty();
    let source = game.mesh(sheet(8));
    let entity = game.spawn((banner(), source.clone()));
    game.run(120);
    let hanging = game.centre(entity);
    assert!((hanging.y + 0.5).abs() < 0.05, "{hanging}");
    *game.world().resource_mut::<Assets<Mesh>>().get_mut(&source).unwrap() = sheet(8);
    game.run(3);
    assert!(game.centre(entity).distance(hanging) < 0.02, "the same mesh again is no change");
    let hanging = game.centre(entity);
    game.get::<Cloth>(entity).pins = Pins::None;
    game.run(6);
    assert!((0.005..0.1).contains(&(hanging.y - game.centre(entity).y)));

    *game.world().resource_mut::<Assets<Mesh>>().get_mut(&source).unwrap() = sheet(5);
    game.run(2);
    assert!(game.positions(entity).len() == 25 && game.centre(entity).length() < 0.01);
    let other = game.mesh(sheet(6));
    game.world().entity_mut(entity).insert(other.clone());
    game.run(1);
    assert_eq!(game.positions(entity).len(), 36);

    game.world().entity_mut(entity).remove::<Cloth>();
    game.run(1);
    assert!(*game.get::<Mesh3d>(entity) == other && game.id(entity).is_none());
    assert!(game.positions(entity).iter().all(|position| position.y == 0.0));
}

#[test]
fn an_uneven_or_mirrored_scale_is_the_same_as_a_mesh_of_that_shape() {
    let mut game = Game::empty();
    let place = Transform::from_xyz(3.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(0.7));
    for scale in [Vec3::new(2.0, 1.0, 0.5), Vec3::new(-1.0, 1.0, 1.5)] {
        let scaled = spawn(&mut game, banner(), place.with_scale(scale));
        let shaped = game.mesh(sheet(8).scaled_by(scale));
        let shaped = game.spawn((banner(), shaped, place));
        game.run(20);
        let gap = farthest(&game.positions(scaled), &game.positions(shaped));
        assert!(gap < 2e-3 && game.centre(scaled).y < 0.95, "{gap} m");
        // The mirrored mesh is wound the other way.
        for (own, other) in game.raw_vertices(scaled).iter().zip(game.raw_vertices(shaped)) {
            let (normal, expected) = (Vec3::from_slice(&own[3..]), Vec3::from_slice(&other[3..]) * scale.x.signum());
            assert!(normal.is_normalized() && (normal / scale).normalize().distance(expected) < 0.05);
        }
    }
}

#[test]
fn a_proxy_carries_a_fine_mesh_and_leaves_a_coarse_one_and_its_neighbours_alone() {
    let (mut game, mut cloth) = (Game::empty(), banner());
    cloth.proxy = Some(300);
    let [coarse, fine] = [4, 40].map(|side| (cloth.clone(), game.mesh(sheet(side)))).map(|own| game.spawn(own));
    let neighbours = [(); 4].map(|()| game.mesh(sheet(5))).map(|mesh| game.spawn(mesh));
    game.run(90);
    for (cloth, particles) in [(coarse, 16..17), (fine, 200..400)] {
        let id = game.id(cloth).unwrap();
        assert!(particles.contains(&game.solver(|solver| solver.shape(id).unwrap().particle_count())));
        assert!(game.centre(cloth).y < -0.35);
    }
    assert!(neighbours.into_iter().all(|own| game.positions(own).iter().all(|position| position.y == 0.0)));
}

#[test]
fn a_clone_is_a_cloth_of_its_own() {
    let mut game = Game::empty();
    let original = spawn(&mut game, banner(), default());
    game.run(60);
    let clone = game.world().entity_mut(original).clone_and_spawn();
    game.run(1);
    assert!(game.centre(original).y < -0.3 && game.centre(clone).y > -0.01);
}

#[test]
fn cloth_starts_again_on_a_device_that_bevy_recovers() {
    use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
    let mut game = Game::empty();
    game.world().insert_resource(RenderErrorHandler(|_, _, _| RenderErrorPolicy::Recover(default())));
    let cloth = spawn(&mut game, banner(), default());
    game.run(3);
    let old = game.id(cloth);
    game.gpu().0.destroy();
    game.run_despite_errors(70);
    assert!(game.errors.iter().all(|error| error.message.contains("lost")), "{:?}", game.errors);
    assert!(game.id(cloth) != old && game.centre(cloth).y < -0.3);
}

#[test]
fn a_cloth_that_grows_from_nothing_is_no_error() {
    let mut game = Game::empty();
    let entity = spawn(&mut game, banner(), Transform::from_scale(Vec3::ZERO));
    for scale in [0.0, 0.5, 0.0, 1.0] {
        game.get::<Transform>(entity).scale = Vec3::splat(scale);
        game.run(60);
    }
    assert!((game.centre(entity).y + 0.5).abs() < 0.1);
}

#[test]
fn actions_reach_the_cloths_under_an_entity() {
    let mut game = Game::empty();
    let cloth = spawn(&mut game, banner(), default());
    let parent = game.world().spawn((Transform::default(), Visibility::default())).add_child(cloth).id();
    let twin = spawn(&mut game, banner(), default());
    game.run(30);
    game.get::<Transform>(parent).translation.x = 2.0;
    game.world().write_message(ClothAction::Teleport(parent));
    game.run(1);
    let expected = Vec::from_iter(game.positions(twin).iter().map(|at| at + 2.0 * Vec3::X));
    assert!(farthest(&game.positions(cloth), &expected) < 1e-4);
    game.world().write_message(ClothAction::Reset(parent));
    game.run(1);
    assert!(game.centre(cloth).distance(2.0 * Vec3::X) < 0.01 && game.centre(twin).y < -0.1);
}

#[test]
fn a_wind_blows_along_its_entity_and_only_in_its_area() {
    let mut game = Game::empty();
    let [near, far] = [0.0, 10.0].map(|x| spawn(&mut game, banner(), Transform::from_xyz(x, 0.0, 0.0)));
    let mut wind = Wind::new(8.0 * Vec3::X, 0.0);
    wind.area = WindArea::Sphere { radius: 4.0 };
    let fan = game.spawn((wind, Transform::from_rotation(Quat::from_rotation_y(90f32.to_radians()))));
    let swings = |game: &mut Game| {
        game.run(150);
        [near, far].map(|cloth| game.centre(cloth).z < -0.75)
    };
    assert_eq!(swings(&mut game), [true, false]);
    game.get::<Wind>(fan).area = WindArea::Everywhere;
    assert_eq!(swings(&mut game), [true, true]);
    game.world().despawn(fan);
    assert_eq!(swings(&mut game), [false, false]);
}

#[test]
fn each_mistake_is_told_once_and_can_be_mended() {
    let mut game = Game::empty();
    let (mut heavy, good) = (banner(), spawn(&mut game, banner(), default()));
    heavy.params.fabric.density = -1.0;
    let lines = game.mesh(
        Mesh::new(PrimitiveTopology::LineList, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::X; 2]),
    );
    let mut uploaded = sheet(4);
    uploaded.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let (uploaded, plain) = (game.mesh(uploaded), game.mesh(sheet(4)));
    let short = game.mesh(sheet(4).with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, vec![Vec4::ONE]));
    game.run(2);
    let cases = [
        (spawn(&mut game, heavy, default()), "density"),
        (spawn(&mut game, Cloth::pinned(Pins::Vertices(vec![64])), default()), "64"),
        (spawn(&mut game, Cloth::pinned(Pins::Side(Vec3::ZERO)), default()), "direction"),
        (game.spawn((banner(), lines)), "TriangleList"),
        (game.spawn((banner(), uploaded)), "MAIN_WORLD"),
        (game.spawn((banner(), plain.clone(), WornBy(good))), "SkinnedMesh"),
        (game.spawn(banner()), "child of the node"),
        (game.spawn((banner(), short)), "1 values of `Vertex_Color`"),
        (game.spawn(ClothCollider::default()), "Mesh3d"),
        (game.spawn((ClothCollider::new(ColliderShape::FittedCapsules), plain)), "skin weights"),
        (game.spawn(ClothCollider::new(Sphere::new(f32::NAN))), "radius"),
    ];
    for _ in 0..10 {
        game.get::<Cloth>(cases[1].0).params.damping += 0.1;
        game.run_despite_errors(1);
    }
    for (entity, words) in cases {
        let told = Vec::from_iter(game.errors.iter().filter(|error| error.entity == Some(entity)));
        assert!(told.len() == 1 && told[0].message.contains(words), "{words}: {told:?}");
    }
    game.errors.clear();
    cases[..3].iter().for_each(|case| *game.get::<Cloth>(case.0) = banner());
    game.run(20);
    assert!([good, cases[0].0, cases[1].0, cases[2].0].into_iter().all(|cloth| game.centre(cloth).y < -0.05));
}
