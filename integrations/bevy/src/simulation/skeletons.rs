//! One skeleton for each character, which all its skinned meshes share.

use std::collections::hash_map::Entry;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use drapery::{SkeletonId, Solver};

use super::{Simulation, Sources};
use crate::convert::{Placement, steady};
use crate::cook::Cooked;

#[derive(SystemParam)]
pub struct Skins<'w, 's> {
    skinned: Query<'w, 's, (Option<&'static SkinnedMesh>, Option<&'static Cooked>)>,
    pub places: Query<'w, 's, &'static GlobalTransform>,
    bindposes: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
}

impl Skins<'_, '_> {
    pub fn of(&self, entity: Entity) -> Option<&SkinnedMesh> {
        let (skin, cooked) = self.skinned.get(entity).ok()?;
        skin.or_else(|| cooked?.skin.as_ref())
    }

    /// From the meshes as they were bound to the world. `None` while they are loading, or once a joint is gone.
    fn joints(&self, skin: &SkinnedMesh) -> Option<Vec<Mat4>> {
        let bound = skin.joints.iter().zip(self.bindposes.get(&skin.inverse_bindposes)?.iter());
        bound.map(|(&joint, inverse)| Some(self.places.get(joint).ok()?.affine() * *inverse)).collect()
    }
}

/// The bind poses, the first joint and the number of joints.
type Key = (AssetId<SkinnedMeshInverseBindposes>, Entity, usize);

/// An entity's place, and the joints.
type Pose = (drapery::Transform, Vec<Mat4>);

pub struct Skeleton {
    pub id: SkeletonId,
    /// The character's travel, turning and scale, which its cloths take as their transform.
    pub transform: drapery::Transform,
    /// To the world.
    pub joints: Vec<Mat4>,
    pub is_dressed: bool,
    is_used: bool,
    /// The entity whose transform that comes from.
    anchor: Entity,
    /// The joints' scale over the anchor's. Skinning ignores the anchor's, which is often that of an armature in
    /// centimetres.
    scale: f32,
}

fn scale_over(transform: drapery::Transform, joints: &[Mat4]) -> f32 {
    let mut scales = Vec::from_iter(joints.iter().map(|joint| joint.determinant().cbrt()));
    scales.sort_by(f32::total_cmp);
    steady(scales.get(scales.len() / 2).map_or(1.0, |median| median / transform.scale), 1.0)
}

impl Skeleton {
    fn add(solver: &mut Solver, anchor: Entity, (mut transform, joints): Pose) -> drapery::Result<Self> {
        let scale = scale_over(transform, &joints);
        transform.scale = steady(transform.scale * scale, 1.0);
        let id = solver.add_skeleton(&relative(&joints, transform))?;
        Ok(Self { id, transform, joints, is_dressed: false, is_used: true, anchor, scale })
    }

    fn pose(&mut self, solver: &mut Solver, anchor: Entity, (mut transform, joints): Pose) -> drapery::Result<()> {
        if std::mem::replace(&mut self.anchor, anchor) != anchor {
            self.scale = scale_over(transform, &joints);
        }
        transform.scale = steady(transform.scale * self.scale, self.transform.scale);
        solver.set_joints(self.id, &relative(&joints, transform))?;
        (self.transform, self.joints) = (transform, joints);
        Ok(())
    }
}

fn relative(joints: &[Mat4], transform: drapery::Transform) -> Vec<Mat4> {
    let inverse = transform.inverse().matrix();
    joints.iter().map(|joint| inverse * *joint).collect()
}

#[derive(Default)]
pub struct Skeletons {
    all: std::collections::HashMap<Key, Skeleton>,
    /// Of the skinned entities that this frame needs.
    keys: EntityHashMap<Key>,
}

impl Skeletons {
    pub fn of(&self, entity: Entity) -> Option<&Skeleton> {
        self.all.get(self.keys.get(&entity)?)
    }

    /// It is posed once a frame. One that cannot be posed stays as it was.
    fn update(&mut self, solver: &mut Solver, entity: Entity, skins: &Skins) -> drapery::Result<()> {
        let Some(skin) = skins.of(entity).filter(|skin| !skin.joints.is_empty()) else { return Ok(()) };
        let key = (skin.inverse_bindposes.id(), skin.joints[0], skin.joints.len());
        self.keys.insert(entity, key);
        let pose =
            |anchor| Some((Placement::of(skins.places.get(anchor).ok()?.to_matrix())?.transform, skins.joints(skin)?));
        match self.all.entry(key) {
            Entry::Occupied(known) if known.get().is_used => Ok(()),
            Entry::Occupied(known) => {
                let skeleton = known.into_mut();
                skeleton.is_used = true;
                let anchor = if skins.of(skeleton.anchor).is_some() { skeleton.anchor } else { entity };
                pose(anchor).map_or(Ok(()), |pose| skeleton.pose(solver, anchor, pose))
            }
            Entry::Vacant(slot) => {
                pose(entity).map_or(Ok(()), |pose| Skeleton::add(solver, entity, pose).map(|own| _ = slot.insert(own)))
            }
        }
    }
}

impl Simulation {
    pub(super) fn pose_skeletons(&mut self, sources: &Sources) {
        let Self { solver, skeletons, errors, .. } = self;
        skeletons.keys.clear();
        skeletons.all.values_mut().for_each(|skeleton| (skeleton.is_used, skeleton.is_dressed) = (false, false));
        for body in sources.colliders.iter().filter(|own| own.skinned_body().is_some()) {
            errors.note(body.entity, skeletons.update(solver, body.entity, &sources.skins));
        }
        for wearer in sources.cloths.iter().filter_map(|own| own.cooked.wearer) {
            errors.note(wearer, skeletons.update(solver, wearer, &sources.skins));
            let skeleton = skeletons.keys.get(&wearer).and_then(|key| skeletons.all.get_mut(key));
            skeleton.into_iter().for_each(|skeleton| skeleton.is_dressed = true);
        }
    }

    /// Their cloths and colliders must be gone first.
    pub(super) fn remove_idle_skeletons(&mut self) {
        for (_, idle) in self.skeletons.all.extract_if(|_, skeleton| !skeleton.is_used) {
            self.errors.note(None, self.solver.remove_skeleton(idle.id));
        }
    }
}
