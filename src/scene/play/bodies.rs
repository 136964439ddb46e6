//! Adds a scene's mesh colliders to a solver, and poses those that deform with the pins that follow them.

use std::collections::HashMap;

use crate::animation::Track;
use crate::desc::{MeshId, SkeletonId, Skin};
use crate::error::Result;
use crate::mesh::Posture;
use crate::scene::Scene;
use crate::scene::objects::{CacheOwner, Wrap};
use crate::solver::Solver;

#[derive(Debug, Default)]
pub(super) struct Bodies {
    /// By their places among the scene's colliders.
    pub meshes: HashMap<usize, MeshId>,
    /// Of those that play a clip, with each one's place among the mesh colliders.
    animated: Vec<(usize, SkeletonId)>,
    /// For each cloth, the skeleton that the cache it follows gives it.
    pub wraps: Vec<Option<SkeletonId>>,
}

impl Scene {
    /// What places the cache that a cloth follows.
    fn track_of<'a>(&'a self, wrap: &'a Wrap) -> &'a Track {
        match &wrap.owner {
            CacheOwner::Collider(collider) => &self.settings.colliders[*collider].track,
            CacheOwner::Cloth(track) => track,
        }
    }

    /// Of a cloth that is worn, or follows a cache.
    pub(super) fn posture_of(&self, cloth: usize, time: f64) -> Option<Posture> {
        let Some(wrap) = &self.cloths[cloth].wrap else {
            return self.cloths[cloth].character.map(|wearer| self.characters[wearer].posture(time));
        };
        let from_body = self.transform(cloth, time).inverse() * self.track_of(wrap).at(time);
        Some(Posture { joints: wrap.joints(time, from_body.matrix()), weights: Vec::new() })
    }
}

impl Bodies {
    pub fn add(scene: &Scene, solver: &mut Solver) -> Result<Self> {
        let (mut bodies, mut stored) = (Self::default(), HashMap::new());
        for (index, body) in scene.mesh_colliders.iter().enumerate() {
            let skeleton =
                body.posture(0.0).map(|own| solver.add_morphed_skeleton(&own.joints, &own.weights)).transpose()?;
            bodies.animated.extend(skeleton.map(|skeleton| (index, skeleton)));
            let mesh = match stored.get(&body.identity()) {
                Some(&mesh) => mesh,
                None if body.cache.is_some() => solver.add_driven_mesh(&body.file.mesh, &body.open_air)?,
                None => solver.add_hollow_mesh(
                    &body.file.mesh,
                    &skeleton.map_or(Skin::None, Skin::Skeleton),
                    &body.open_air,
                )?,
            };
            stored.insert(body.identity(), mesh);
            bodies.meshes.insert(body.collider, mesh);
        }
        let wrap = |cloth: usize| {
            let posture = scene.cloths[cloth].wrap.as_ref().and_then(|_| scene.posture_of(cloth, scene.start));
            posture.map(|own| solver.add_skeleton(&own.joints)).transpose()
        };
        Ok(Self { wraps: (0..scene.cloths.len()).map(wrap).collect::<Result<_>>()?, ..bodies })
    }

    /// For the step between two times.
    pub fn pose(&self, scene: &Scene, solver: &mut Solver, [before, time]: [f64; 2]) -> Result<()> {
        for &(index, skeleton) in &self.animated {
            solver.set_posture(skeleton, &scene.mesh_colliders[index].posture(time).unwrap_or_default())?;
        }
        for (body, cache) in scene.mesh_colliders.iter().filter_map(|body| Some((body, body.cache.as_ref()?))) {
            solver.drive_mesh(self.meshes[&body.collider], [&cache.positions(before), &cache.positions(time)])?;
        }
        for (cloth, skeleton) in self.wraps.iter().enumerate().filter_map(|(cloth, own)| Some((cloth, (*own)?))) {
            solver.set_posture(skeleton, &scene.posture_of(cloth, time).unwrap_or_default())?;
            let tracks = scene.cloths[cloth].wrap.iter().map(|wrap| scene.track_of(wrap));
            if tracks.chain([scene.track(cloth)]).any(|track| track.jump(before, time).is_some()) {
                solver.leap(skeleton.0)?;
            }
        }
        Ok(())
    }

    pub fn skeletons(&self) -> impl Iterator<Item = SkeletonId> {
        self.animated.iter().map(|own| own.1).chain(self.wraps.iter().flatten().copied())
    }
}
