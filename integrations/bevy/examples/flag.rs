//! A flag in the wind.

use bevy::prelude::*;
use bevy_drapery::{Cloth, DraperyPlugin, Pins, Wind};

fn main() {
    App::new().add_plugins((DefaultPlugins, DraperyPlugin)).add_systems(Startup, setup).run();
}

pub fn setup(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut paints: ResMut<Assets<StandardMaterial>>) {
    let red = StandardMaterial { double_sided: true, cull_mode: None, ..Color::srgb(0.8, 0.1, 0.1).into() };
    commands.spawn((
        Cloth::pinned(Pins::Side(Vec3::NEG_X)),
        Mesh3d(meshes.add(Plane3d::new(Vec3::Z, Vec2::new(0.75, 0.5)).mesh().subdivisions(24))),
        MeshMaterial3d(paints.add(red)),
        Transform::from_xyz(0.75, 1.9, 0.0),
    ));
    commands.spawn(Wind::new(Vec3::new(7.0, 0.0, 1.0), 0.5));

    let grey = MeshMaterial3d(paints.add(Color::srgb(0.6, 0.6, 0.6)));
    commands.spawn((Mesh3d(meshes.add(Cylinder::new(0.02, 5.0))), grey.clone()));
    commands.spawn((Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(4.0)))), grey));
    let sun = DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(0.4, -1.0, -0.7), Vec3::Y)));
    commands
        .spawn((Camera3d::default(), Transform::from_xyz(1.5, 2.2, 4.0).looking_at(Vec3::new(0.7, 1.1, 0.0), Vec3::Y)));
}
