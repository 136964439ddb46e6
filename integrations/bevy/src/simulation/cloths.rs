//! Keeps the solver's cloths like the components.

use std::collections::HashSet;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use drapery::{ClothDesc, ClothId, Skin, Solver};

use super::{Actions, Simulation, Sources};
use crate::cloth::{Cloth, ClothAction};
use crate::convert::{Placement, steady};
use crate::cook::Cooked;
use crate::culling::{Culling, Moment};
use crate::template::Template;

#[derive(QueryData)]
pub struct Source {
    entity: Entity,
    cloth: Ref<'static, Cloth>,
    pub cooked: &'static Cooked,
    culling: &'static Culling,
    place: &'static GlobalTransform,
}

pub struct Added {
    pub id: ClothId,
    template: Arc<Template>,
    skin: Skin,
    transform: drapery::Transform,
    pub drawing: Drawing,
}

/// What this frame's output needs to know.
pub struct Drawing {
    pub mesh: AssetId<Mesh>,
    pub has_motion: bool,
    /// Bevy draws the vertices through the entity's transform, so they are written in its space.
    pub to_entity: Mat4,
    pub moment: Moment,
}

#[derive(Default)]
pub struct Cloths {
    pub all: EntityHashMap<Added>,
    partners: HashSet<[ClothId; 2]>,
}

impl Cloths {
    fn remove(&mut self, solver: &mut Solver, entity: Entity) -> drapery::Result<()> {
        let Some(Added { id, .. }) = self.all.remove(&entity) else { return Ok(()) };
        self.partners.retain(|pair| !pair.contains(&id));
        solver.remove_cloth(id)
    }
}

impl Added {
    fn place(
        &mut self,
        solver: &mut Solver,
        mut transform: drapery::Transform,
        actions: impl Iterator<Item = ClothAction>,
    ) -> drapery::Result<()> {
        transform.scale = steady(transform.scale, self.transform.scale);
        if transform != self.transform {
            solver.set_transform(self.id, transform)?;
            self.transform = transform;
        }
        actions.into_iter().try_for_each(|action| match action {
            ClothAction::Reset(_) => solver.reset(self.id),
            ClothAction::Teleport(_) => solver.teleport(self.id, transform),
        })
    }

    /// Takes the pins and maps of another cooking of the same mesh, and goes on from where it is.
    fn repin(&mut self, solver: &mut Solver, template: &Arc<Template>) -> drapery::Result<()> {
        if Arc::ptr_eq(&std::mem::replace(&mut self.template, template.clone()), template) {
            return Ok(());
        }
        solver.set_maps(self.id, template.shape.maps())?;
        solver.set_pins(self.id, template.shape.pins())
    }
}

impl Simulation {
    fn update_cloth(&mut self, own: &SourceItem, sources: &Sources, actions: &Actions) -> drapery::Result<()> {
        let Self { solver, cloths, skeletons, .. } = self;
        let Cooked { template, wearer, .. } = own.cooked;
        let skeleton = wearer.and_then(|wearer| skeletons.of(wearer));
        let skin = skeleton.map_or(Skin::None, |skeleton| Skin::Skeleton(skeleton.id));
        let is_same = |added: &Added| added.skin == skin && added.template.geometry() == template.geometry();
        if !cloths.all.get(&own.entity).is_some_and(is_same) {
            cloths.remove(solver, own.entity)?;
        }
        let placement = Placement::of(own.place.to_matrix()).filter(|_| skeleton.is_some() == wearer.is_some());
        let joint = wearer.and_then(|wearer| sources.skins.of(wearer)?.joints.get(template.main_joint).copied());
        let carrier = joint.and_then(|joint| Some((joint, sources.skins.places.get(joint).ok()?.affine())));
        let drawing = Drawing {
            mesh: own.cooked.drawn.id(),
            has_motion: own.cooked.needs.has_motion,
            to_entity: placement.map_or(Mat4::IDENTITY, |_| own.place.affine().inverse().into()),
            moment: Moment {
                time: sources.time.elapsed_secs_f64(),
                life: own.culling.life,
                carrier: carrier.unwrap_or((own.entity, own.place.affine())),
            },
        };
        let transform = placement.map(|own| skeleton.map_or(own.transform, |skeleton| skeleton.transform));
        match (cloths.all.get_mut(&own.entity), transform) {
            (Some(added), _) => {
                added.drawing = drawing;
                let placed = added.place(solver, transform.unwrap_or(added.transform), actions.on(own.entity));
                let params = own.cloth.is_changed().then(|| own.cloth.params.clone().into());
                let set = params.map_or(Ok(()), |params| solver.set_params(added.id, &params));
                placed.and(set).and(added.repin(solver, template))
            }
            (None, Some(transform)) => {
                let mut desc = ClothDesc::default();
                (desc.params, desc.transform, desc.skin) = (own.cloth.params.clone().into(), transform, skin.clone());
                let id = solver.add_cloth(&template.shape, &desc)?;
                cloths.all.insert(own.entity, Added { id, template: template.clone(), skin, transform, drawing });
                Ok(())
            }
            (None, None) => Ok(()),
        }
    }

    fn update_partners(&mut self, sources: &Sources) {
        let mut wanted = Vec::new();
        for own in &sources.cloths {
            let pair = |other: Entity| Some([self.cloth(own.entity.min(other))?, self.cloth(own.entity.max(other))?]);
            wanted.extend(own.cloth.collides_with.iter().filter_map(|&other| Some((own.entity, pair(other)?))));
        }
        let kept = HashSet::<_>::from_iter(wanted.iter().map(|own| own.1));
        let Self { solver, cloths: Cloths { partners, .. }, errors, .. } = self;
        for [a, b] in partners.extract_if(|pair| !kept.contains(pair)) {
            errors.note(None, solver.set_collides(a, b, false));
        }
        for (entity, pair) in wanted {
            if !partners.contains(&pair) {
                errors.note(entity, solver.set_collides(pair[0], pair[1], true).map(|()| _ = partners.insert(pair)));
            }
        }
    }

    pub(super) fn remove_gone_cloths(&mut self, sources: &Sources) {
        for gone in Vec::from_iter(self.cloths.all.keys().copied().filter(|&entity| !sources.cloths.contains(entity))) {
            self.errors.note(gone, self.cloths.remove(&mut self.solver, gone));
        }
    }

    pub(super) fn update_cloths(&mut self, sources: &Sources, actions: &Actions) {
        for own in &sources.cloths {
            let outcome = self.update_cloth(&own, sources, actions);
            self.errors.note(own.entity, outcome);
        }
        self.update_partners(sources);
    }
}
