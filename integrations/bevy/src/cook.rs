//! Cooks each cloth's mesh, and gives its entity a copy for the solver to write into.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;

use crate::cloth::{Cloth, WornBy};
use crate::convert::Placement;
use crate::culling::Culling;
use crate::feedback::{ClothError, Inbox};
use crate::fingerprints::Fingerprints;
use crate::template::{Geometry, Recipe, Template};

/// What every drawn mesh must suit.
#[derive(Clone, Copy, PartialEq)]
pub struct Needs {
    pub has_motion: bool,
    lost_devices: u32,
}

/// On an entity that draws a cloth. It keeps what was taken off the entity.
#[derive(Component, Clone)]
#[component(map_entities)]
#[require(Culling)]
pub struct Cooked {
    pub template: Arc<Template>,
    pub drawn: Handle<Mesh>,
    pub needs: Needs,
    /// The entity whose skin poses it, if any: itself, or its wearer.
    pub wearer: Option<Entity>,
    pub skin: Option<SkinnedMesh>,
    /// A clone of the entity must not draw the same mesh.
    owner: Entity,
    source: Handle<Mesh>,
    morph_weights: Option<MeshMorphWeights>,
}

impl MapEntities for Cooked {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.skin.iter_mut().for_each(|skin| Component::map_entities(skin, mapper));
        self.morph_weights.iter_mut().for_each(|weights| Component::map_entities(weights, mapper));
    }
}

impl Cooked {
    /// Leaves the entity as it was, unless it has been given another mesh since.
    fn give_back(&self, entity: &mut EntityCommands, mesh: Option<&Mesh3d>) {
        entity.try_remove::<(Self, Culling, NoAutoAabb, Aabb, MeshMorphWeights)>();
        entity.try_insert_if(Mesh3d(self.source.clone()), || mesh.is_some_and(|mesh| mesh.0 == self.drawn));
        self.skin.iter().for_each(|skin| _ = entity.try_insert_if_new(skin.clone()));
        self.morph_weights.iter().for_each(|weights| _ = entity.try_insert(weights.clone()));
    }
}

#[derive(QueryData)]
pub struct Candidate {
    entity: Entity,
    cloth: Ref<'static, Cloth>,
    mesh: Ref<'static, Mesh3d>,
    place: &'static GlobalTransform,
    worn_by: Option<&'static WornBy>,
    skin: Option<&'static SkinnedMesh>,
    morph_weights: Option<&'static MeshMorphWeights>,
    cooked: Option<&'static Cooked>,
}

impl CandidateItem<'_, '_> {
    /// `None` also if the user has given it another mesh.
    fn kept(&self) -> Option<&Cooked> {
        self.cooked.filter(|cooked| cooked.drawn == self.mesh.0)
    }

    fn source(&self) -> &Handle<Mesh> {
        self.kept().map_or(&self.mesh.0, |cooked| &cooked.source)
    }

    fn skin(&self) -> Option<&SkinnedMesh> {
        self.skin.or_else(|| self.cooked?.skin.as_ref())
    }

    fn wearer(&self) -> Option<Entity> {
        self.worn_by.map(|worn| worn.0).or(self.skin().map(|_| self.entity))
    }
}

/// Why a cloth is not as its components say. It is looked at again in every frame.
#[derive(PartialEq)]
enum Hindrance {
    /// For a mesh to load, or for a scale that is not zero.
    Waiting,
    /// With the recipe, if it came as far as that, so that it is not cooked again.
    Refused(String, Option<Box<Recipe>>),
}

#[derive(Default)]
struct Cache {
    templates: HashMap<AssetId<Mesh>, Vec<Weak<Template>>>,
    hindrances: EntityHashMap<Hindrance>,
}

#[derive(SystemParam)]
pub struct Cook<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    bodies: Query<'w, 's, &'static Mesh3d, With<SkinnedMesh>>,
    fingerprints: ResMut<'w, Fingerprints>,
    cache: Local<'s, Cache>,
}

impl Cook<'_, '_> {
    fn body(&self, own: &CandidateItem) -> Result<Option<AssetId<Mesh>>, Hindrance> {
        let problem = "its `WornBy` must name an entity with a `Mesh3d` and a `SkinnedMesh`";
        let body = own.worn_by.map(|worn| self.bodies.get(worn.0).map(|mesh| mesh.id())).transpose();
        body.map_err(|_| Hindrance::Refused(problem.into(), None))
    }

    fn recipe(&mut self, own: &CandidateItem) -> Result<Recipe, Hindrance> {
        let (mesh, body, is_skinned) = (own.source().id(), self.body(own)?, own.wearer().is_some());
        let stretch = match own.kept() {
            _ if is_skinned => Vec3::ONE,
            Some(cooked) => cooked.template.geometry().stretch,
            None => Placement::of(own.place.to_matrix()).ok_or(Hindrance::Waiting)?.stretch,
        };
        let mut print = |mesh| self.fingerprints.of(mesh, &self.meshes).ok_or(Hindrance::Waiting);
        let fingerprints = [print(mesh)?, print(body.unwrap_or(mesh))?];
        let Cloth { pins, max_distance, backstop, proxy, .. } = Cloth::clone(&own.cloth);
        let geometry = Geometry { mesh, body, fingerprints, is_skinned, stretch, proxy };
        Ok(Recipe { geometry, pins, max_distance, backstop })
    }

    fn template(&mut self, recipe: Recipe, before: Option<&Hindrance>) -> Result<Arc<Template>, Hindrance> {
        let known = self.cache.templates.entry(recipe.geometry.mesh).or_default();
        if let Some(template) = known.iter().filter_map(Weak::upgrade).find(|own| own.recipe == recipe) {
            return Ok(template);
        }
        let source = self.meshes.get(recipe.geometry.mesh).ok_or(Hindrance::Waiting)?;
        let cooked = match before {
            Some(Hindrance::Refused(problem, Some(tried))) if **tried == recipe => Err(problem.clone()),
            _ => Template::cook(&recipe, source, recipe.geometry.body.and_then(|body| self.meshes.get(body))),
        };
        let template = Arc::new(cooked.map_err(|problem| Hindrance::Refused(problem, Some(recipe.into())))?);
        known.push(Arc::downgrade(&template));
        Ok(template)
    }

    /// Gives the entity a mesh to draw, unless the one that it has will do.
    fn install(&mut self, own: &CandidateItem, template: Arc<Template>, wearer: Option<Entity>, needs: Needs) {
        let (owner, mut entity) = (own.entity, self.commands.entity(own.entity));
        let goes_on = own
            .kept()
            .filter(|old| (old.template.geometry(), old.wearer, old.owner) == (template.geometry(), wearer, owner));
        let drawn = goes_on.filter(|old| old.needs == needs).map(|old| old.drawn.clone()).unwrap_or_else(|| {
            let drawn = self.meshes.add(template.drawn(needs.has_motion));
            entity.try_remove::<MeshMorphWeights>().try_insert((Mesh3d(drawn.clone()), NoAutoAabb));
            entity.try_insert_if(MeshMorphWeights::Value { weights: vec![0.0] }, || needs.has_motion);
            entity.try_insert((Culling::default(), Culling::UNKNOWN));
            drawn
        });
        let morph_weights = own.cooked.map_or(own.morph_weights, |old| old.morph_weights.as_ref()).cloned();
        let (source, skin) = (own.source().clone(), own.skin().cloned());
        entity.try_remove::<SkinnedMesh>();
        entity.try_insert(Cooked { template, drawn, needs, wearer, skin, owner, source, morph_weights });
    }

    fn update(&mut self, own: &CandidateItem, needs: Needs, before: Option<&Hindrance>) -> Result<(), Hindrance> {
        let template = self.recipe(own).and_then(|recipe| self.template(recipe, before));
        match (&template, own.kept(), own.cooked) {
            (Ok(template), ..) => self.install(own, template.clone(), own.wearer(), needs),
            (_, Some(old), _) => self.install(own, old.template.clone(), old.wearer, needs),
            (.., Some(old)) => old.give_back(&mut self.commands.entity(own.entity), None),
            _ => {}
        }
        template.map(drop)
    }

    fn is_current(&self, own: &CandidateItem, needs: Needs) -> bool {
        let suits = |cooked: &Cooked| {
            (cooked.needs, cooked.wearer) == (needs, own.wearer())
                && self.body(own) == Ok(cooked.template.geometry().body)
        };
        let is_changed = own.cloth.is_changed() || own.mesh.is_changed() || self.fingerprints.have_changed;
        !is_changed && own.skin.is_none() && own.cooked.is_some_and(suits)
    }
}

pub fn cook(
    mut cook: Cook,
    cloths: Query<Candidate>,
    bare: Query<Entity, (Added<Cloth>, Without<Mesh3d>)>,
    motion_cameras: Query<(), With<MotionVectorPrepass>>,
    inbox: Res<Inbox>,
) {
    let refuse = |entity: Entity, problem: &str| inbox.lock().errors.push(ClothError::new(entity, problem));
    for entity in &bare {
        refuse(entity, "its `Cloth` needs a `Mesh3d` on the same entity; a glTF node's mesh is on a child of the node");
    }
    let needs = Needs { has_motion: !motion_cameras.is_empty(), lost_devices: inbox.lock().lost_devices };
    let hindered = std::mem::take(&mut cook.cache.hindrances);
    for own in &cloths {
        let before = hindered.get(&own.entity);
        if before.is_none() && cook.is_current(&own, needs) {
            continue;
        }
        let Err(hindrance) = cook.update(&own, needs, before) else { continue };
        if let Hindrance::Refused(problem, _) = &hindrance
            && before != Some(&hindrance)
        {
            refuse(own.entity, problem);
        }
        cook.cache.hindrances.insert(own.entity, hindrance);
    }
    cook.cache.templates.retain(|_, known| {
        known.retain(|template| template.strong_count() > 0);
        !known.is_empty()
    });
}

/// For the entities that are no longer cloths.
pub fn give_back(
    mut commands: Commands,
    former: Query<(Entity, &Cooked, Option<&Mesh3d>), Or<(Without<Cloth>, Without<Mesh3d>)>>,
) {
    former.iter().for_each(|(entity, cooked, mesh)| cooked.give_back(&mut commands.entity(entity), mesh));
}
