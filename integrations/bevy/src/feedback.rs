//! What the render world tells the main one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;

use crate::culling::Sighting;

/// A message that something was refused. It is logged too. A cloth that is refused new pins, maps or parameters runs
/// on as it was.
#[derive(Message, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ClothError {
    /// The cloth or collider. `None` for the air, or for a whole step.
    pub entity: Option<Entity>,
    /// The cause, and the fix.
    pub message: String,
}

impl ClothError {
    pub(crate) fn new(entity: impl Into<Option<Entity>>, cause: impl ToString) -> Self {
        Self { entity: entity.into(), message: cause.to_string() }
    }
}

#[derive(Default)]
pub struct Mail {
    pub errors: Vec<ClothError>,
    /// How often Bevy has made a new device, and so has lost the meshes that were only on the old one.
    pub lost_devices: u32,
    pub sightings: Vec<(Entity, Sighting)>,
}

#[derive(Resource, Clone, Default)]
pub struct Inbox(Arc<Mutex<Mail>>);

impl Inbox {
    pub fn lock(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn announce(inbox: Res<Inbox>, names: Query<NameOrEntity>, mut errors: MessageWriter<ClothError>) {
    for error in inbox.lock().errors.drain(..) {
        match error.entity.and_then(|entity| names.get(entity).ok()) {
            Some(name) => error!("{name}: {}", error.message),
            None => error!("{}", error.message),
        }
        errors.write(error);
    }
}
