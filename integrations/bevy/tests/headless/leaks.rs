//! What is left after many cloths have come and gone.

use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy::render::mesh::RenderMesh;
use bevy::render::mesh::allocator::MeshAllocator;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::RenderInstance;
use bevy_drapery::*;

use crate::game::{Game, sheet};

fn census(game: &mut Game) -> String {
    game.run(8);
    let solver = game.solver(|solver| (format!("{solver:?}"), solver.gpu_bytes(), solver.pipelines().compiled()));
    let main = (game.world().resource::<Assets<Mesh>>().len(), game.world().entities().count_spawned());
    let world = game.render_world();
    let (meshes, slabs) = (world.resource::<RenderAssets<RenderMesh>>(), world.resource::<MeshAllocator>());
    let render = (meshes.iter().count(), slabs.index_allocation_count(), world.entities().count_spawned());
    let hub = world.resource::<RenderInstance>().generate_report().unwrap().hub;
    let objects = [hub.buffers, hub.bind_groups, hub.compute_pipelines].map(|own| own.num_kept_from_user);
    format!("{solver:?} {main:?} {render:?} {objects:?}")
}

/// A skinned body as a mesh collider, a cloth that it wears, a free cloth that meets that, a ball and a wind.
fn spawn_set(game: &mut Game, round: usize) -> Entity {
    let mut body = sheet(3);
    body.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, bevy::mesh::VertexAttributeValues::Uint16x4(vec![[0; 4]; 9]));
    body.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 9]);
    let [body, worn, free] =
        [body, sheet(4).translated_by(0.02 * Vec3::Y), sheet(4 + round as u32 % 3)].map(|mesh| game.mesh(mesh));
    let root = game.spawn((Transform::default(), Visibility::default()));
    let inverse_bindposes = game.world().resource_mut::<Assets<_>>().add(vec![Mat4::IDENTITY]);
    let skin = SkinnedMesh { inverse_bindposes, joints: vec![root] };
    let body = game.spawn((body, skin, ClothCollider::default(), ChildOf(root)));
    let worn = game.spawn((worn, Cloth::pinned(Pins::Side(Vec3::X)), WornBy(body), ChildOf(root)));
    let mut cloth = Cloth::default();
    cloth.collides_with.push(worn);
    let free = game.spawn((free, cloth, Transform::from_xyz(0.0, 0.1, 0.0), ChildOf(root)));
    game.spawn((ClothCollider::new(Sphere::new(0.01)), Wind::new(Vec3::X, 0.0), ChildOf(root)));
    game.run(1);
    assert!(game.id(worn).is_some() && game.id(free).is_some());
    root
}

fn come_and_go(game: &mut Game, rounds: usize) {
    for round in 0..rounds {
        let root = spawn_set(game, round);
        game.world().despawn(root);
    }
}

#[test]
fn spawning_and_despawning_a_thousand_times_leaves_nothing() {
    let mut game = Game::empty();
    game.run(2);
    // Pipelines are kept, and which of two partners goes first decides which are needed.
    come_and_go(&mut game, 100);
    let before = census(&mut game);
    come_and_go(&mut game, 1000);
    println!("{before}");
    assert_eq!(census(&mut game), before);
    assert!(before.contains("cloths: 0"));
}
