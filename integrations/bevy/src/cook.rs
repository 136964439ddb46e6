//! Cooks each cloth's mesh, and gives its entity a copy for the solver to write into.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use drapery::{ClothShape, CookOptions, Proxy};

use crate::cloth::{Cloth, Pins, WornBy};
use crate::convert::{Placement, library_mesh};
use crate::culling::Culling;
use crate::feedback::{ClothError, Inbox};
use crate::fingerprints::Fingerprints;

/// What a cloth cannot change without starting again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    mesh: AssetId<Mesh>,
    /// The mesh that its weights come from.
    body: Option<AssetId<Mesh>>,
    /// Of those two.
    fingerprints: [u64; 2],
    is_skinned: bool,
    stretch: Vec3,
    proxy: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
struct Recipe {
    geometry: Geometry,
    pins: Pins,
    max_distance: Vec<f32>,
    backstop: Vec<f32>,
}

/// What all cloths of one recipe share.
pub struct Template {
    recipe: Recipe,
    pub shape: ClothShape,
    /// What is drawn: the source, less all that Bevy would pose it by.
    mesh: Mesh,
    /// The one that moves most of the cloth.
    pub main_joint: usize,
}

impl Template {
    pub fn geometry(&self) -> Geometry {
        self.recipe.geometry
    }

    fn cook(recipe: &Recipe, source: &Mesh, wearer: Option<&Mesh>) -> Result<Self, String> {
        let Geometry { is_skinned, stretch, proxy, .. } = recipe.geometry;
        let (mut mesh, mut options) = (library_mesh(source)?, CookOptions::default());
        options.pins = recipe.pins.among(&mesh.positions)?;
        (options.maps.max_distance, options.maps.backstop) = (recipe.max_distance.clone(), recipe.backstop.clone());
        options.proxy = proxy.map_or(Proxy::None, Proxy::Vertices);
        if !is_skinned {
            mesh.influences.clear();
        } else if let Some(wearer) = wearer {
            let body = library_mesh(wearer).map_err(|problem| format!("its wearer cannot be read: {problem}"))?;
            mesh.transfer_weights(&body).map_err(|error| error.to_string())?;
        }
        if stretch != Vec3::ONE {
            mesh.transform(Mat4::from_scale(stretch));
        }
        let shape = ClothShape::cook(&mesh, &options).map_err(|error| error.to_string())?;
        Ok(Self { recipe: recipe.clone(), shape, mesh: unposed(source), main_joint: main_joint(&mesh) })
    }

    /// With motion vectors it has a morph target, for the way back to the last frame.
    fn drawn(&self, has_motion: bool) -> Mesh {
        let mut mesh = self.mesh.clone();
        if has_motion {
            mesh.set_morph_targets(vec![MorphAttributes::default(); mesh.count_vertices()]);
        }
        mesh
    }
}

fn unposed(source: &Mesh) -> Mesh {
    let mut mesh = Mesh::new(source.primitive_topology(), RenderAssetUsages::RENDER_WORLD);
    let skinning = [Mesh::ATTRIBUTE_JOINT_INDEX.id, Mesh::ATTRIBUTE_JOINT_WEIGHT.id];
    for (attribute, values) in source.attributes().filter(|own| !skinning.contains(&own.0.id)) {
        mesh.insert_attribute(*attribute, values.clone());
    }
    source.indices().into_iter().for_each(|indices| mesh.insert_indices(indices.clone()));
    mesh.final_uv_ranges = source.final_uv_ranges;
    mesh
}

fn main_joint(mesh: &drapery::Mesh) -> usize {
    let mut sums = HashMap::<u16, f32>::new();
    for (joint, weight) in mesh.influences.iter().flat_map(|own| own.iter()) {
        *sums.entry(joint).or_default() += weight;
    }
    sums.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0))).map_or(0, |heaviest| heaviest.0.into())
}

/// On an entity that draws a cloth. It keeps what was taken off the entity.
#[derive(Component, Clone)]
#[require(Culling)]
pub struct Cooked {
    pub template: Arc<Template>,
    pub drawn: Handle<Mesh>,
    pub has_motion: bool,
    /// The entity whose skin poses it, if any: itself, or its wearer.
    pub wearer: Option<Entity>,
    pub skin: Option<SkinnedMesh>,
    source: Handle<Mesh>,
    morph_weights: Option<MeshMorphWeights>,
}

#[derive(QueryData)]
pub struct Candidate {
    entity: Entity,
    cloth: Ref<'static, Cloth>,
    mesh: Ref<'static, Mesh3d>,
    place: &'static GlobalTransform,
    worn_by: Option<Ref<'static, WornBy>>,
    skin: Option<&'static SkinnedMesh>,
    morph_weights: Option<&'static MeshMorphWeights>,
    cooked: Option<&'static Cooked>,
}

#[derive(Default)]
struct Cache {
    templates: HashMap<AssetId<Mesh>, Vec<Weak<Template>>>,
    /// For a mesh to load, or for a scale that is not zero.
    waiting: EntityHashSet,
}

#[derive(SystemParam)]
pub struct Cook<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    bodies: Query<'w, 's, (&'static Mesh3d, Has<SkinnedMesh>)>,
    fingerprints: ResMut<'w, Fingerprints>,
    cache: Local<'s, Cache>,
}

impl Cook<'_, '_> {
    fn template(&mut self, recipe: &Recipe) -> Result<Option<Arc<Template>>, String> {
        let known = self.cache.templates.entry(recipe.geometry.mesh).or_default();
        if let Some(template) = known.iter().filter_map(Weak::upgrade).find(|own| own.recipe == *recipe) {
            return Ok(Some(template));
        }
        let wearer = recipe.geometry.body.and_then(|body| self.meshes.get(body));
        let template = self
            .meshes
            .get(recipe.geometry.mesh)
            .map(|source| Template::cook(recipe, source, wearer))
            .transpose()?
            .map(Arc::new);
        known.extend(template.as_ref().map(Arc::downgrade));
        Ok(template)
    }

    /// Returns `false` if it must be tried again.
    fn update(&mut self, own: &CandidateItem, has_motion: bool) -> Result<bool, String> {
        let kept = own.cooked.filter(|cooked| cooked.drawn == own.mesh.0);
        let source = kept.map_or(&own.mesh.0, |cooked| &cooked.source);
        let skin = own.skin.or(own.cooked.and_then(|cooked| cooked.skin.as_ref()));
        let body = match own.worn_by.as_ref().map(|worn| self.bodies.get(worn.0)) {
            Some(Ok((mesh, true))) => Some(mesh.id()),
            Some(_) => return Err("its `WornBy` must name an entity with a `Mesh3d` and a `SkinnedMesh`".into()),
            None => None,
        };
        let wearer = own.worn_by.as_ref().map(|worn| worn.0).or(skin.map(|_| own.entity));
        let stretch = match (kept, Placement::of(own.place.to_matrix())) {
            _ if wearer.is_some() => Vec3::ONE,
            (Some(cooked), _) => cooked.template.geometry().stretch,
            (None, Some(placement)) => placement.stretch,
            (None, None) => return Ok(false),
        };
        let prints = [source.id(), body.unwrap_or(source.id())].map(|mesh| self.fingerprints.of(mesh, &self.meshes));
        let [Some(own_print), Some(body_print)] = prints else { return Ok(false) };
        let geometry = Geometry {
            mesh: source.id(),
            body,
            fingerprints: [own_print, body_print],
            is_skinned: wearer.is_some(),
            stretch,
            proxy: own.cloth.proxy,
        };
        let Cloth { pins, max_distance, backstop, .. } = Cloth::clone(&own.cloth);
        let Some(template) = self.template(&Recipe { geometry, pins, max_distance, backstop })? else {
            return Ok(false);
        };

        let mut entity = self.commands.entity(own.entity);
        let is_same = kept.is_some_and(|cooked| cooked.template.geometry() == geometry && cooked.wearer == wearer);
        let drawn = match kept.filter(|cooked| is_same && cooked.has_motion == has_motion) {
            Some(cooked) => cooked.drawn.clone(),
            None => {
                let drawn = self.meshes.add(template.drawn(has_motion));
                entity.try_remove::<MeshMorphWeights>().try_insert((Mesh3d(drawn.clone()), NoAutoAabb));
                entity.try_insert_if(MeshMorphWeights::Value { weights: vec![0.0] }, || has_motion);
                entity.try_insert_if((Culling::default(), Culling::UNKNOWN), || !is_same);
                drawn
            }
        };
        let morph_weights = own.cooked.map_or(own.morph_weights, |cooked| cooked.morph_weights.as_ref()).cloned();
        let (source, skin) = (source.clone(), skin.cloned());
        entity.try_remove::<SkinnedMesh>();
        entity.try_insert(Cooked { template, drawn, has_motion, wearer, skin, source, morph_weights });
        Ok(true)
    }

    /// Forgets the templates that no cloth has any more.
    fn tidy(&mut self) {
        self.cache.templates.retain(|_, known| {
            known.retain(|template| template.strong_count() > 0);
            !known.is_empty()
        });
    }
}

pub fn cook(
    mut cook: Cook,
    cloths: Query<Candidate>,
    motion_cameras: Query<(), With<MotionVectorPrepass>>,
    inbox: Res<Inbox>,
) {
    let (has_motion, waiting) = (!motion_cameras.is_empty(), std::mem::take(&mut cook.cache.waiting));
    for own in &cloths {
        let is_outdated = own.cooked.is_some_and(|cooked| {
            let is_taken_off = cooked.template.geometry().body.is_some() && own.worn_by.is_none();
            is_taken_off || own.skin.is_some() || cooked.has_motion != has_motion
        });
        let is_changed =
            own.cloth.is_changed() || own.mesh.is_changed() || own.worn_by.is_some_and(|own| own.is_changed());
        if is_outdated || is_changed || cook.fingerprints.have_changed || waiting.contains(&own.entity) {
            match cook.update(&own, has_motion) {
                Ok(true) => {}
                Ok(false) => _ = cook.cache.waiting.insert(own.entity),
                Err(problem) => inbox.lock().errors.push(ClothError::new(own.entity, problem)),
            }
        }
    }
    cook.tidy();
}

/// Leaves an entity that is no longer a cloth as it was.
pub fn give_back(
    mut commands: Commands,
    former: Query<(Entity, &Cooked, Option<&Mesh3d>), Or<(Without<Cloth>, Without<Mesh3d>)>>,
) {
    for (entity, cooked, mesh) in &former {
        let mut entity = commands.entity(entity);
        entity.try_remove::<(Cooked, Culling, NoAutoAabb, Aabb, MeshMorphWeights)>();
        entity.try_insert_if(Mesh3d(cooked.source.clone()), || mesh.is_some_and(|mesh| mesh.0 == cooked.drawn));
        cooked.skin.iter().for_each(|skin| _ = entity.try_insert(skin.clone()));
        cooked.morph_weights.iter().for_each(|weights| _ = entity.try_insert(weights.clone()));
    }
}
