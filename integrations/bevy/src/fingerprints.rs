//! Notices when a mesh really changes. Bevy also calls one modified when its file is merely loaded again.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use bevy::prelude::*;

/// Of the meshes that cloths and colliders come from.
#[derive(Resource, Default)]
pub struct Fingerprints {
    all: HashMap<AssetId<Mesh>, u64>,
    /// In this frame.
    pub have_changed: bool,
}

fn fingerprint(mesh: &Mesh) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Ok(attributes) = mesh.try_attributes() {
        attributes.for_each(|(attribute, values)| (attribute.id, values.get_bytes()).hash(&mut hasher));
        mesh.get_index_buffer_bytes().hash(&mut hasher);
    }
    hasher.finish()
}

impl Fingerprints {
    /// `None` while the mesh is loading.
    pub fn of(&mut self, id: AssetId<Mesh>, meshes: &Assets<Mesh>) -> Option<u64> {
        let mesh = meshes.get(id)?;
        Some(*self.all.entry(id).or_insert_with(|| fingerprint(mesh)))
    }
}

pub fn refresh(
    mut known: ResMut<Fingerprints>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    meshes: Res<Assets<Mesh>>,
) {
    known.have_changed = false;
    for event in events.read() {
        let (AssetEvent::Modified { id } | AssetEvent::Removed { id }) = *event else { continue };
        let Some(old) = known.all.remove(&id) else { continue };
        known.have_changed |= known.of(id, &meshes).is_some_and(|new| new != old);
    }
}
