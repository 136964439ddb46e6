//! Keeps the solver's colliders like the components.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use drapery::{Collider, ColliderId, MeshId, Scope, Shape, SkeletonId, Skin, Solver, Space};

use super::skeletons::Skeleton;
use super::{Actions, Simulation, Sources};
use crate::collider::ClothCollider;
use crate::convert::Placement;
use crate::fit::{Body, Fitted, Solid};

/// Metres in one frame, as for a cloth.
const TELEPORT_DISTANCE: f32 = 5.0;

#[derive(QueryData)]
pub struct Source {
    pub entity: Entity,
    collider: Ref<'static, ClothCollider>,
    place: Ref<'static, GlobalTransform>,
    fitted: Option<&'static Fitted>,
}

impl SourceItem<'_, '_> {
    fn body(&self) -> Option<&Arc<Body>> {
        self.fitted.filter(|_| self.collider.shape.primitive(Vec3::ONE).is_none()).map(|fitted| &fitted.0)
    }

    pub fn skinned_body(&self) -> Option<&Arc<Body>> {
        self.body().filter(|body| body.source.is_skinned)
    }
}

/// A body's address, and what poses it.
type MeshKey = (usize, Option<SkeletonId>);

/// What an entity's colliders cannot change without being added again.
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    scope: Scope,
    mesh: Option<MeshKey>,
    /// Of a primitive.
    shape: Option<std::mem::Discriminant<Shape>>,
}

struct Added {
    kind: Kind,
    /// It keeps its address from being used again.
    _body: Option<Arc<Body>>,
    parts: Vec<(ColliderId, Collider)>,
}

#[derive(Default)]
pub struct Colliders {
    all: EntityHashMap<Added>,
    meshes: HashMap<MeshKey, (MeshId, Arc<Body>)>,
}

impl Colliders {
    fn mesh(
        &mut self,
        solver: &mut Solver,
        key: MeshKey,
        body: &Arc<Body>,
        mesh: &drapery::Mesh,
    ) -> drapery::Result<MeshId> {
        if let Some(known) = self.meshes.get(&key) {
            return Ok(known.0);
        }
        let id = solver.add_mesh(mesh, &key.1.map_or(Skin::None, Skin::Skeleton))?;
        self.meshes.insert(key, (id, body.clone()));
        Ok(id)
    }

    fn remove(&mut self, solver: &mut Solver, entity: Entity) -> drapery::Result<()> {
        self.all
            .remove(&entity)
            .into_iter()
            .flat_map(|added| added.parts)
            .try_for_each(|part| solver.remove_collider(part.0))
    }

    fn update(
        &mut self,
        solver: &mut Solver,
        own: &SourceItem,
        skeleton: Option<&Skeleton>,
        jumps: bool,
    ) -> drapery::Result<()> {
        let placement =
            Placement::of(own.place.to_matrix()).filter(|_| skeleton.is_some() == own.skinned_body().is_some());
        let Some(Placement { transform, stretch }) = placement else { return self.remove(solver, own.entity) };
        let worn = skeleton.filter(|skeleton| skeleton.is_dressed && !own.collider.meets_all);
        let primitive = own.collider.shape.primitive(stretch);
        let kind = Kind {
            scope: worn.map_or(Scope::All, |skeleton| Scope::Skeleton(skeleton.id)),
            mesh: own.body().map(|body| (Arc::as_ptr(body).addr(), skeleton.map(|skeleton| skeleton.id))),
            shape: primitive.as_ref().map(std::mem::discriminant),
        };
        let is_known = self.all.get(&own.entity).is_some_and(|added| added.kind == kind);
        let moves = worn.is_none() && (skeleton.is_some() || own.place.is_changed());
        if is_known && !moves && !own.collider.is_changed() {
            return Ok(());
        }
        let mut parts = match own.body().zip(kind.mesh) {
            Some((body, key)) => match &body.solid {
                Solid::Mesh(mesh) => vec![Collider::new(Shape::Mesh(self.mesh(solver, key, body, mesh)?))],
                Solid::Capsules(capsules) => capsules.clone(),
            },
            None => Vec::from_iter(primitive.map(Collider::new)),
        };
        for part in &mut parts {
            (part.friction, part.filter) = (own.collider.friction, own.collider.filter.clone().into());
            (part.transform, part.space) = match (skeleton, part.space) {
                (Some(_), Space::Joint(_)) if worn.is_some() => continue,
                (Some(_), _) if worn.is_some() => (default(), Space::Cloth),
                (Some(skeleton), Space::Joint(joint)) => {
                    let posed = skeleton.joints.get(usize::from(joint)).copied().and_then(Placement::of);
                    (posed.map_or(skeleton.transform, |posed| posed.transform), Space::World)
                }
                (Some(skeleton), _) => (skeleton.transform, Space::World),
                (None, _) => (transform, Space::World),
            };
        }
        match self.all.get_mut(&own.entity).filter(|_| is_known) {
            Some(added) => added.parts.iter_mut().zip(parts).try_for_each(|(old, new)| set(solver, old, new, jumps)),
            None => self.add(solver, own, kind, parts),
        }
    }

    fn add(&mut self, solver: &mut Solver, own: &SourceItem, kind: Kind, parts: Vec<Collider>) -> drapery::Result<()> {
        self.remove(solver, own.entity)?;
        let mut added = Added { kind, _body: own.body().cloned(), parts: Vec::new() };
        let outcome = parts
            .into_iter()
            .try_for_each(|part| solver.add_collider(kind.scope, &part).map(|id| added.parts.push((id, part))));
        self.all.insert(own.entity, added);
        outcome.or_else(|error| self.remove(solver, own.entity).and(Err(error)))
    }
}

fn set(solver: &mut Solver, (id, old): &mut (ColliderId, Collider), new: Collider, jumps: bool) -> drapery::Result<()> {
    if jumps || old.transform.translation.distance(new.transform.translation) > TELEPORT_DISTANCE {
        solver.teleport_collider(*id, &new)?;
    } else if *old != new {
        solver.set_collider(*id, &new)?;
    }
    *old = new;
    Ok(())
}

impl Simulation {
    pub(super) fn update_colliders(&mut self, sources: &Sources, actions: &Actions) {
        let Self { solver, colliders, skeletons, errors, .. } = self;
        for gone in Vec::from_iter(colliders.all.keys().copied().filter(|&entity| !sources.colliders.contains(entity)))
        {
            errors.note(gone, colliders.remove(solver, gone));
        }
        for own in &sources.colliders {
            let skeleton = own.skinned_body().and_then(|_| skeletons.of(own.entity));
            let jumps = actions.on(own.entity).next().is_some();
            errors.note(own.entity, colliders.update(solver, &own, skeleton, jumps));
        }
        let used: std::collections::HashSet<_> = colliders.all.values().filter_map(|added| added.kind.mesh).collect();
        for (_, (mesh, _)) in colliders.meshes.extract_if(|key, _| !used.contains(key)) {
            errors.note(None, solver.remove_mesh(mesh));
        }
    }
}
