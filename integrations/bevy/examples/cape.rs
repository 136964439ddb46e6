//! A glTF character runs in a cape, which collides with its skin. `runners/mod.rs` dresses it.

#[path = "runners/mod.rs"]
pub mod runners;

use bevy::prelude::*;
use bevy_drapery::{Cloth, ColliderShape, DraperyPlugin, Pins};
use runners::{Runner, Wardrobe};

fn main() {
    App::new().add_plugins((DefaultPlugins, DraperyPlugin, scene)).run();
}

pub fn scene(app: &mut App) {
    app.add_systems(Startup, (runners::stage, setup)).add_systems(Update, (runners::run_in_circles, follow).chain());
}

fn setup(mut commands: Commands, assets: Res<AssetServer>, mut meshes: ResMut<Assets<Mesh>>) {
    let (wardrobe, cloth) = (Wardrobe::load(&assets, 22, &mut meshes), Cloth::pinned(Pins::Top(0.001)));
    let color = Color::srgb(0.7, 0.1, 0.1);
    Runner { wardrobe, cloth, color, body: ColliderShape::Mesh, phase: 0.0 }.spawn(&mut commands, 5.0, 0.0);
    commands.spawn(Camera3d::default());
}

fn follow(
    runner: Single<&Transform, With<Runner>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Runner>)>,
) {
    let eye = runner.transform_point(Vec3::new(-1.5, 2.0, -2.4));
    **camera = Transform::from_translation(eye).looking_at(runner.translation + 0.9 * Vec3::Y, Vec3::Y);
}
