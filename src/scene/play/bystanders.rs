//! Lets cloths and solids meet the characters that do not wear them.

use glam::Mat4;

use crate::desc::{ClothId, Collider, ColliderId, Scope, Space};
use crate::error::Result;
use crate::scene::Scene;
use crate::scene::objects::Character;
use crate::solver::Solver;
use crate::transform::Transform;

/// Times in a run at which objects are compared, when a cloth has no room for every character.
const SAMPLES: u32 = 64;
/// What the rounding of three scopes can take of a cloth's room for colliders.
const ROUNDING: usize = 9;

/// The solver's way of getting a collider somewhere.
type Put = fn(&mut Solver, ColliderId, &Collider) -> Result<()>;

/// A character's colliders, and the copies of them in the world that other cloths have.
#[derive(Debug)]
pub(super) struct Bystander {
    colliders: Vec<Collider>,
    own: Vec<ColliderId>,
    /// For each cloth, one of each collider.
    copies: Vec<ColliderId>,
}

/// The transform that is nearest to a joint's matrix.
pub(super) fn posed_joint(joint: Mat4) -> Transform {
    let (scale, rotation, translation) = joint.to_scale_rotation_translation();
    let posed = Transform::new(translation, rotation, scale.abs().max_element().max(1e-3));
    if posed.check().is_ok() { posed } else { Transform::from_translation(translation) }
}

fn in_world(collider: &Collider, frame: Transform, joints: &[Mat4]) -> Collider {
    let joint = if let Space::Joint(joint) = collider.space { joints[usize::from(joint)] } else { Mat4::IDENTITY };
    Collider { transform: frame * posed_joint(joint) * collider.transform, space: Space::World, ..*collider }
}

impl Bystander {
    pub fn new(added: Vec<(ColliderId, Collider)>) -> Self {
        let (own, colliders) = added.into_iter().unzip();
        Self { colliders, own, copies: Vec::new() }
    }

    /// Gives the character's capsules the shapes of these morph weights. The copies get them as they are next placed.
    pub fn morph(&mut self, solver: &mut Solver, character: &Character, weights: &[f32], put: Put) -> Result<()> {
        if character.capsule_morphs.is_empty() {
            return Ok(());
        }
        self.colliders = character.morphed_capsules(weights);
        self.own.iter().zip(&self.colliders).try_for_each(|(&id, collider)| put(solver, id, collider))
    }

    fn add_to(&mut self, solver: &mut Solver, cloth: ClothId, frame: Transform, joints: &[Mat4]) -> Result<()> {
        for collider in &self.colliders {
            self.copies.push(solver.add_collider(Scope::Cloth(cloth), &in_world(collider, frame, joints))?);
        }
        Ok(())
    }

    pub fn place(&self, solver: &mut Solver, frame: Transform, joints: &[Mat4], put: Put) -> Result<()> {
        let mut copies = self.copies.iter().zip(self.colliders.iter().cycle());
        copies.try_for_each(|(&id, collider)| put(solver, id, &in_world(collider, frame, joints)))
    }
}

impl Scene {
    /// The least distance between two objects' origins in a run, m.
    fn closest_approach(&self, objects: [usize; 2]) -> f32 {
        let seconds = f64::from(self.frames()) / self.fps();
        let apart = |sample: u32| {
            let [a, b] = objects.map(|own| self.transform(own, seconds * f64::from(sample) / f64::from(SAMPLES)));
            a.translation.distance(b.translation)
        };
        (0..=SAMPLES).map(apart).fold(f32::INFINITY, f32::min)
    }

    /// Gives each cloth the colliders of the other characters: of those that come nearest, if it has no room for all.
    pub(super) fn add_bystanders(&mut self, solver: &mut Solver, ids: &[ClothId], all: &mut [Bystander]) -> Result<()> {
        let poses: Vec<_> =
            self.characters.iter().map(|own| (own.track.at(0.0), own.posture(self.start).joints)).collect();
        let total: usize = all.iter().map(|own| own.colliders.len()).sum();
        // Of very many, a cloth needs room only for those near it.
        let shared = Some(self.settings.colliders.len()).filter(|&count| count + ROUNDING < Solver::MAX_COLLIDERS);
        let room = Solver::MAX_COLLIDERS - ROUNDING - shared.unwrap_or(Solver::MAX_COLLIDERS / 2);
        for (index, cloth) in self.cloths.iter().enumerate().filter(|(_, cloth)| !cloth.is_only_inferred) {
            let mut others: Vec<usize> = (0..all.len()).filter(|&other| Some(other) != cloth.character).collect();
            if total > room {
                // The bits of a length sort as it does.
                others.sort_by_cached_key(|other| self.closest_approach([index, self.cloths.len() + other]).to_bits());
            }
            let mut taken = cloth.character.map_or(0, |wearer| all[wearer].colliders.len());
            for other in others {
                taken += all[other].colliders.len();
                if taken <= room {
                    all[other].add_to(solver, ids[index], poses[other].0, &poses[other].1)?;
                } else if cloth.shape.anchors.pinned_particles.is_empty() {
                    let (name, most) = (&cloth.name, Solver::MAX_COLLIDERS);
                    self.warnings.push(format!(
                        "{name} has room for {most} colliders, and meets only the characters that start nearest"
                    ));
                    break;
                }
            }
        }
        Ok(())
    }
}
