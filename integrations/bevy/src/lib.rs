#![doc = include_str!("../README.md")]
#![warn(missing_docs)]
// Bevy's systems name all that they touch.
#![allow(clippy::type_complexity)]

mod cloth;
mod collider;
mod convert;
mod cook;
mod culling;
mod feedback;
mod fingerprints;
mod fit;
mod params;
mod simulation;
mod template;
mod wind;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

pub use cloth::{Cloth, ClothAction, Pins, WornBy};
pub use collider::{ClothCollider, ColliderShape};
pub use drapery;
pub use feedback::ClothError;
pub use params::{ClothParams, Fabric, Filter, Model, SelfCollision};
pub use simulation::Simulation;
pub use wind::{ClothEnvironment, Wind, WindArea};

/// Simulates every [`Cloth`]. Add it after `DefaultPlugins`. In an app that does not render, cloth stays at rest.
#[derive(Debug, Default)]
pub struct DraperyPlugin;

impl Plugin for DraperyPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<Cloth>()
            .register_type::<WornBy>()
            .register_type::<ClothCollider>()
            .register_type::<Wind>()
            .register_type::<ClothEnvironment>()
            .init_resource::<ClothEnvironment>()
            .add_message::<ClothAction>()
            .add_message::<ClothError>();
    }

    fn finish(&self, app: &mut App) {
        let inbox = feedback::Inbox::default();
        if !simulation::install(app, inbox.clone()) {
            return;
        }
        let systems =
            (fingerprints::refresh, cook::give_back, cook::cook, fit::fit, culling::bound, feedback::announce).chain();
        app.insert_resource(inbox).init_resource::<fingerprints::Fingerprints>().add_systems(
            PostUpdate,
            systems
                .after(TransformSystems::Propagate)
                .before(AssetEventSystems)
                .before(VisibilitySystems::CalculateBounds),
        );
    }
}
