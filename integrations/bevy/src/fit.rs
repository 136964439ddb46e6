//! Makes colliders of meshes.

use std::sync::{Arc, Weak};

use bevy::ecs::entity::EntityHashSet;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use drapery::Collider;

use crate::cloth::Cloth;
use crate::collider::{ClothCollider, ColliderShape};
use crate::convert::{Placement, library_mesh};
use crate::feedback::{ClothError, Inbox};
use crate::fingerprints::Fingerprints;

/// A change of the uneven scale by this share is worth a new mesh.
const NEW_STRETCH: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Source {
    mesh: AssetId<Mesh>,
    fingerprint: Option<u64>,
    shape: ColliderShape,
    pub is_skinned: bool,
    stretch: Vec3,
}

impl Source {
    fn is_like(&self, other: &Self) -> bool {
        (self.mesh, self.fingerprint, self.shape, self.is_skinned)
            == (other.mesh, other.fingerprint, other.shape, other.is_skinned)
            && self.stretch.abs_diff_eq(other.stretch, NEW_STRETCH)
    }
}

pub enum Solid {
    Mesh(drapery::Mesh),
    Capsules(Vec<Collider>),
}

/// What all colliders of one mesh share.
pub struct Body {
    pub source: Source,
    pub solid: Solid,
}

impl Body {
    fn new(source: Source, mesh: &Mesh) -> Result<Self, String> {
        let mut mesh = library_mesh(mesh)?;
        if !source.is_skinned {
            mesh.influences.clear();
            mesh.transform(Mat4::from_scale(source.stretch));
        }
        let solid = match source.shape {
            ColliderShape::Mesh => Solid::Mesh(mesh),
            _ => Solid::Capsules(Collider::fit_capsules(&mesh).map_err(|error| error.to_string())?),
        };
        Ok(Self { source, solid })
    }
}

#[derive(Component)]
pub struct Fitted(pub Arc<Body>);

#[derive(Default)]
pub struct Cache {
    bodies: Vec<Weak<Body>>,
    /// They are not tried again until they change.
    refused: EntityHashSet,
}

impl Cache {
    /// `None` while the mesh is loading.
    fn body(&mut self, source: Source, meshes: &Assets<Mesh>) -> Result<Option<Arc<Body>>, String> {
        if let Some(body) = self.bodies.iter().filter_map(Weak::upgrade).find(|own| own.source.is_like(&source)) {
            return Ok(Some(body));
        }
        let body = meshes.get(source.mesh).map(|mesh| Body::new(source, mesh)).transpose()?.map(Arc::new);
        self.bodies.extend(body.as_ref().map(Arc::downgrade));
        Ok(body)
    }
}

pub fn fit(
    mut commands: Commands,
    colliders: Query<(Entity, Ref<ClothCollider>, Option<Ref<Mesh3d>>, &GlobalTransform, Has<SkinnedMesh>, Has<Cloth>)>,
    fitted: Query<(Entity, &Fitted, Has<ClothCollider>)>,
    meshes: Res<Assets<Mesh>>,
    mut fingerprints: ResMut<Fingerprints>,
    inbox: Res<Inbox>,
    mut cache: Local<Cache>,
) {
    let refused = std::mem::take(&mut cache.refused);
    cache.bodies.retain(|body| body.strong_count() > 0);
    for (entity, ..) in fitted.iter().filter(|(.., is_collider)| !is_collider) {
        commands.entity(entity).try_remove::<Fitted>();
    }
    for (entity, collider, mesh, place, is_skinned, is_cloth) in &colliders {
        if collider.shape.primitive(Vec3::ONE).is_some() {
            continue;
        }
        let is_changed =
            collider.is_changed() || mesh.is_some_and(|mesh| mesh.is_changed()) || fingerprints.have_changed;
        if refused.contains(&entity) && !is_changed {
            cache.refused.insert(entity);
            continue;
        }
        let Some(placement) = Placement::of(place.to_matrix()) else { continue };
        let stretch = if is_skinned { Vec3::ONE } else { placement.stretch };
        let source = mesh.map(|mesh| Source {
            mesh: mesh.id(),
            fingerprint: fingerprints.of(mesh.id(), &meshes),
            shape: collider.shape,
            is_skinned,
            stretch,
        });
        let is_current = |source| fitted.get(entity).is_ok_and(|(_, Fitted(body), _)| body.source.is_like(&source));
        let body = match source {
            _ if is_cloth => Err("a cloth cannot be a collider; name it in the other's `collides_with`".into()),
            Some(source) if is_current(source) => continue,
            Some(source) => cache.body(source, &meshes),
            None => Err("its collider needs a `Mesh3d` on the same entity; add one, or choose another shape".into()),
        };
        match body {
            Ok(body) => body.into_iter().for_each(|body| _ = commands.entity(entity).try_insert(Fitted(body))),
            Err(problem) => {
                commands.entity(entity).try_remove::<Fitted>();
                cache.refused.insert(entity);
                inbox.lock().errors.push(ClothError::new(entity, problem));
            }
        }
    }
}
