//! Colliders, other cloths, and skinned meshes of other people's.

use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy_drapery::*;

use crate::examples::{cape, pose};
use crate::game::{Game, farthest, sheet};
use crate::reference::mesh_of;

fn drop_sheet(game: &mut Game, at: Vec3) -> Entity {
    let mesh = game.mesh(sheet(9).scaled_by(Vec3::splat(0.5)));
    game.spawn((Cloth::default(), mesh, Transform::from_translation(at)))
}

fn top(game: &mut Game, cloth: Entity) -> f32 {
    game.positions(cloth).iter().map(|position| position.y).fold(f32::MIN, f32::max)
}

#[test]
fn each_shape_holds_cloth_up_at_its_scaled_size_until_it_goes() {
    let mut game = Game::empty();
    let (cube, tall) = (Cuboid::from_length(1.0), Vec3::new(1.0, 2.0, 1.0));
    let cases = [
        (Sphere::new(0.5).into(), Vec3::splat(2.0)),
        (Capsule3d::new(0.6, 0.4).into(), tall),
        (cube.into(), tall),
        (ColliderShape::Mesh, tall),
    ];
    let mut pairs = Vec::new();
    for ((shape, scale), x) in cases.into_iter().zip([0.0, 3.0, 6.0, 9.0]) {
        let (mesh, place) = (game.mesh(cube), Transform::from_xyz(x, 0.0, 0.0).with_scale(scale));
        pairs.push((
            game.spawn((ClothCollider::new(shape), mesh, place)),
            drop_sheet(&mut game, Vec3::new(x, 1.1, 0.0)),
        ));
    }
    game.spawn((ClothCollider::new(ColliderShape::Plane), Transform::from_xyz(0.0, -0.2, 0.0)));
    game.run(45);
    for &(collider, cloth) in &pairs {
        assert!((top(&mut game, cloth) - 1.0).abs() < 0.015, "{}", top(&mut game, cloth));
        game.get::<Transform>(collider).translation.y = -0.1;
    }
    game.run(45);
    assert!(pairs.iter().all(|pair| (top(&mut game, pair.1) - 0.9).abs() < 0.015));
    game.world().despawn(pairs[0].0);
    game.world().entity_mut(pairs[1].0).remove::<ClothCollider>();
    game.get::<ClothCollider>(pairs[2].0).filter.mask = 2;
    game.get::<ClothCollider>(pairs[3].0).shape = Sphere::new(0.0).into();
    game.get::<Transform>(pairs[3].0).translation.y = -5.0;
    game.run(120);
    assert!(pairs.iter().all(|pair| game.centre(pair.1).y.abs() < 0.2));
}

#[test]
fn a_cloth_lies_on_one_that_it_names() {
    let mut game = Game::empty();
    let (mesh, rim) = (game.mesh(sheet(12)), (0..144).filter(|vertex| [0, 11].contains(&(vertex % 12))));
    let hammock = game.spawn((Cloth::pinned(Pins::Vertices(rim.collect())), mesh));
    let above = drop_sheet(&mut game, Vec3::Y * 0.05);
    game.get::<Cloth>(above).collides_with.push(hammock);
    game.run(40);
    assert!(game.centre(above).y > -0.08);
    game.get::<Cloth>(above).collides_with.clear();
    game.run(40);
    assert!(game.centre(above).y < -0.3);
}

#[test]
fn a_dressed_body_meets_other_cloth_only_if_asked() {
    for (shape, meets_all) in
        [(ColliderShape::FittedCapsules, false), (ColliderShape::FittedCapsules, true), (ColliderShape::Mesh, true)]
    {
        let mut game = Game::new(cape::scene);
        game.run(1);
        game.draw(false);
        game.run_until("it is dressed", |game| !game.all::<Cloth>().is_empty());
        let body = game.all::<ClothCollider>()[0];
        let mut collider = ClothCollider::new(shape);
        collider.meets_all = meets_all;
        *game.get::<ClothCollider>(body) = collider;
        let (mesh, mut place) = (game.mesh(sheet(12)), game.get::<GlobalTransform>(body).compute_transform());
        place.translation += Vec3::Y * 1.4 + place.back() * 0.8;
        place.rotate_local_x(90f32.to_radians());
        let curtain = game.spawn((Cloth::pinned(Pins::Side(Vec3::NEG_Z)), mesh, place));
        game.run(22);
        assert_eq!(game.centre(curtain).distance(place.translation) > 0.1, meets_all, "{shape:?}");
    }
}

#[test]
fn a_skinned_cloth_that_is_refused_a_new_mesh_is_skinned_again_and_drawn() {
    let mut game = Game::new(cape::scene);
    game.run_until("it is dressed", |game| !game.all::<Cloth>().is_empty());
    let body = game.all::<ClothCollider>()[0];
    let (source, skin) = (game.get::<Mesh3d>(body).clone(), game.get::<SkinnedMesh>(body).clone());
    let mut patch = sheet(3).with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 9]);
    patch.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, bevy::mesh::VertexAttributeValues::Uint16x4(vec![[0; 4]; 9]));
    let (patch, mut cloth) = (game.mesh(patch), Cloth::default());
    cloth.max_distance = vec![0.1; 9];
    let paint = game.get::<MeshMaterial3d<StandardMaterial>>(body).clone();
    // Skinning ignores this transform, so the cape on the same skeleton must not feel it.
    let garment = game.spawn((cloth, patch, skin, paint, Transform::from_scale(Vec3::splat(0.01))));
    game.run(3);
    let cape = game.all::<WornBy>()[0];
    game.world().entity_mut(body).remove::<ClothCollider>();
    game.run(10);
    let length = game.centre(cape).distance(game.positions(cape)[12]);
    assert!((0.25..0.5).contains(&length), "{length} m");

    *game.get::<Mesh3d>(garment) = source;
    game.run_despite_errors(4);
    assert!(game.errors.len() == 1 && game.errors[0].message.contains("max_distance"), "{:?}", game.errors);
    assert!(game.world().get::<SkinnedMesh>(garment).is_some() && game.id(garment).is_none());
}

/// Makes a pinned cloth of a character's own skinned mesh, and holds it to plain skinning.
fn follows_its_own_skin(file: String, clip: usize, scale: f32) {
    let mut game = Game::empty();
    let assets = game.world().resource::<AssetServer>().clone();
    let clip = assets.load(GltfAssetLabel::Animation(clip).from_asset(file.clone()));
    let (graph, node) = AnimationGraph::from_clip(clip.clone());
    let place = Transform::from_xyz(2.0, 0.0, 1.0).with_scale(Vec3::splat(scale));
    game.spawn((WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(file))), place));
    game.run_until("it is loaded", |game| !game.all::<SkinnedMesh>().is_empty() && assets.is_loaded(&clip));
    let (player, body) = (game.all::<AnimationPlayer>()[0], game.all::<SkinnedMesh>()[0]);
    game.get::<AnimationPlayer>(player).play(node).repeat();
    game.world().entity_mut(player).insert(AnimationGraphHandle(assets.add(graph)));
    let (source, skin) = (game.get::<Mesh3d>(body).clone(), game.get::<SkinnedMesh>(body).clone());
    let mesh = mesh_of(game.world().resource::<Assets<Mesh>>().get(&source).unwrap());
    let mut cloth = Cloth::default();
    cloth.max_distance = Vec::from_iter((0..mesh.positions.len()).map(|_| 0.01));
    game.run(3);
    let start = game.positions(body);
    game.world().entity_mut(body).insert(cloth);
    game.run(20);
    let (drawn, id) = (game.positions(body), game.id(body).unwrap());
    assert!(game.solver(|solver| solver.shape(id).unwrap().pins().is_empty()));

    game.world().entity_mut(body).remove::<Cloth>();
    game.world().resource_mut::<Time<Virtual>>().pause();
    game.run(1);
    assert!(game.get::<SkinnedMesh>(body).joints == skin.joints && *game.get::<Mesh3d>(body) == source);
    let (place, joints) = pose(&mut game, body);
    let skinned = |(&at, weights): (&Vec3, &drapery::Influences)| {
        place
            .apply(weights.iter().map(|(joint, weight)| joints[usize::from(joint)].transform_point3(at) * weight).sum())
    };
    let gap = farthest(&drawn, &Vec::from_iter(mesh.positions.iter().zip(&mesh.influences).map(skinned)));
    assert!((1e-3..0.012).contains(&gap) && farthest(&start, &drawn) > 0.1, "{gap} m");
}

#[test]
fn a_skinned_mesh_is_simulated_round_its_animation() {
    follows_its_own_skin("runner.glb".into(), 0, 0.5);
}

#[test]
#[ignore = "needs DRAPERY_SAMPLES"]
fn so_are_those_of_real_characters() {
    let folder = std::env::var("DRAPERY_SAMPLES").expect("DRAPERY_SAMPLES names the folder of sample files");
    follows_its_own_skin(format!("{folder}/characters/CesiumMan.glb"), 0, 1.0);
    follows_its_own_skin(format!("{folder}/characters/Fox.glb"), 2, 0.01);
}
