//! A crowd in capes, with the cheaper settings that a game would choose. Its argument is their number.

#[path = "runners/mod.rs"]
pub mod runners;

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_drapery::{Cloth, ColliderShape, DraperyPlugin, Model, Pins};
use runners::{Runner, Wardrobe};

/// Metres between runners, along a ring and across.
const SPACING: f32 = 1.8;

fn main() -> Result {
    let count = std::env::args().nth(1).map_or(Ok(500), |text| text.parse())?;
    App::new().add_plugins((DefaultPlugins, DraperyPlugin, scene(count))).run();
    Ok(())
}

pub fn scene(count: usize) -> impl Plugin {
    let setup = move |mut commands: Commands, assets: Res<AssetServer>, mut meshes: ResMut<Assets<Mesh>>| {
        let (wardrobe, mut cloth) = (Wardrobe::load(&assets, 14, &mut meshes), Cloth::pinned(Pins::Top(0.001)));
        cloth.params.model = Model::Links;
        let rings = (2u16..).map(|ring| (f32::from(ring) * SPACING, 6 * ring));
        let places = rings.flat_map(|(radius, all)| (0..all).map(move |own| (radius, f32::from(own) / f32::from(all))));
        let mut widest = 0.0;
        for (radius, turns) in places.take(count) {
            let (color, phase) = (Color::hsl(360.0 * turns, 0.7, 0.45), (7.3 * turns + radius) % 0.7);
            let (wardrobe, cloth, body) = (wardrobe.clone(), cloth.clone(), ColliderShape::FittedCapsules);
            Runner { wardrobe, cloth, color, body, phase }.spawn(&mut commands, radius, TAU * turns);
            widest = radius;
        }
        let eye = Vec3::new(0.0, 0.5 * widest + 1.5, 1.3 * widest + 3.0);
        commands
            .spawn((Camera3d::default(), Transform::from_translation(eye).looking_at(Vec3::Z * 0.3 * widest, Vec3::Y)));
    };
    move |app: &mut App| {
        app.add_systems(Startup, (runners::stage, setup)).add_systems(Update, runners::run_in_circles);
    }
}
