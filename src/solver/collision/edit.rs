//! Adding, moving and removing colliders.

use super::collider_set::ColliderSet;
use crate::desc::{Collider, ColliderId, Scope, Shape, Space};
use crate::error::{Error, Result, check_limit, invalid};
use crate::solver::Solver;
use crate::solver::records::Flags;

impl Solver {
    /// Adds a collider for the cloths of `scope`.
    pub fn add_collider(&mut self, scope: Scope, collider: &Collider) -> Result<ColliderId> {
        self.check_collider(scope, collider)?;
        let id = ColliderId(self.collider_scopes.insert(scope));
        let added = self.edit_set(scope, id, |set| set.put(id, *collider, false));
        added.map(|()| id).inspect_err(|_| _ = self.collider_scopes.remove(id.0))
    }

    /// Stops a cloth at a height.
    #[cfg(feature = "scene")]
    pub(crate) fn add_floor(&mut self, cloth: crate::desc::ClothId, height: f32) -> Result<()> {
        let plane = Shape::Plane { point: glam::Vec3::Y * height, normal: glam::Vec3::Y };
        let id = self.add_collider(Scope::Cloth(cloth), &Collider::new(plane))?;
        self.set_mut(Scope::Cloth(cloth)).map(|set| set.floor = Some(id))
    }

    /// Changes a collider. It moves steadily to its new place during the next step, pushing and dragging cloth.
    pub fn set_collider(&mut self, id: ColliderId, collider: &Collider) -> Result<()> {
        let (scope, was) = (*self.collider_scopes.get(id.0)?, self.collider(id)?);
        self.check_collider(scope, collider)?;
        let only_moves = (Collider { shape: was.shape, transform: was.transform, ..*collider }) == was
            && std::mem::discriminant(&was.shape) == std::mem::discriminant(&collider.shape);
        if only_moves {
            self.move_in(scope, |set| set.put(id, *collider, true))?;
            return if scope == Scope::All { self.fit_world() } else { Ok(()) };
        }
        self.edit_set(scope, id, |set| set.put(id, *collider, true))
    }

    /// Changes a collider at once, without sweeping up what lies on the way.
    pub fn teleport_collider(&mut self, id: ColliderId, collider: &Collider) -> Result<()> {
        let scope = *self.collider_scopes.get(id.0)?;
        self.check_collider(scope, collider)?;
        self.edit_set(scope, id, |set| set.put(id, *collider, false))
    }

    /// Removes a collider.
    pub fn remove_collider(&mut self, id: ColliderId) -> Result<()> {
        self.edit_set(*self.collider_scopes.get(id.0)?, id, |set| set.remove(id))?;
        self.collider_scopes.remove(id.0).map(drop)
    }

    /// A collider as it was last set.
    pub fn collider(&self, id: ColliderId) -> Result<Collider> {
        let set = match *self.collider_scopes.get(id.0)? {
            Scope::All => &self.shared_colliders,
            Scope::Cloth(cloth) => &self.cloths.get(cloth.0)?.colliders,
            Scope::Skeleton(skeleton) => &self.skeletons.get(skeleton.0)?.colliders,
        };
        set.position(id).map(|index| set.members[index].1).ok_or(Error::StaleHandle { kind: "collider" })
    }

    fn check_collider(&self, scope: Scope, collider: &Collider) -> Result<()> {
        collider.check()?;
        if let Shape::Mesh(mesh) = collider.shape {
            self.check_mesh(mesh)?;
        }
        let Space::Joint(joint) = collider.space else { return Ok(()) };
        let Scope::Skeleton(skeleton) = scope else {
            return Err(invalid("a collider on a joint", "needs its skeleton as its scope"));
        };
        let count = self.skeletons.get(skeleton.0)?.joint_count;
        if usize::from(joint) >= count {
            return Err(invalid(
                "the collider",
                format!("follows joint {joint}, but the skeleton has {count}, numbered from 0"),
            ));
        }
        Ok(())
    }

    fn set_mut(&mut self, scope: Scope) -> Result<&mut ColliderSet> {
        Ok(match scope {
            Scope::All => &mut self.shared_colliders,
            Scope::Cloth(cloth) => &mut self.cloths.get_mut(cloth.0)?.colliders,
            Scope::Skeleton(skeleton) => &mut self.skeletons.get_mut(skeleton.0)?.colliders,
        })
    }

    /// Makes a change after which some of a set may have to arrive.
    fn move_in(&mut self, scope: Scope, change: impl FnOnce(&mut ColliderSet) -> Result<()>) -> Result<()> {
        let set = self.set_mut(scope)?;
        let was_moving = set.is_moving();
        change(set)?;
        let has_started = set.is_moving() && !was_moving;
        self.stirred.extend(has_started.then_some(scope));
        Ok(())
    }

    /// Changes one collider so that the cloths of its scope must wake, and undoes that if one of them has no room for
    /// it.
    fn edit_set(
        &mut self,
        scope: Scope,
        id: ColliderId,
        edit: impl FnOnce(&mut ColliderSet) -> Result<()>,
    ) -> Result<()> {
        let affected = self.cloths_in(scope)?;
        let set = self.set_mut(scope)?;
        let (former, demands) = (set.former(id), set.demands());
        self.move_in(scope, edit)?;
        let set = self.set_mut(scope)?;
        let (count, least, grown) = (set.members.len(), set.least_capacity(), set.demands() != demands);
        let fitted = Self::check_collider_count(least.min(count))
            .and_then(|()| {
                check_limit("colliders in the world", count, Self::MAX_WORLD_COLLIDERS, "remove the far ones")
            })
            .and_then(|()| self.fit_world())
            .and_then(|()| if grown { self.reallocate_all(&affected) } else { Ok(()) });
        if let Err(error) = fitted {
            self.move_in(scope, |set| set.undo(former))?;
            self.fit_world()?;
            self.reallocate_all(&affected)?;
            return Err(error);
        }
        let flags = Flags::WAKE | Flags::MAY_OVERLAP;
        affected.into_iter().try_for_each(|key| self.cloths.get_mut(key).map(|cloth| cloth.pending |= flags))
    }

    /// Forgets the handles of a set whose owner is gone.
    pub(crate) fn forget_colliders(&mut self, set: &ColliderSet) {
        set.members.iter().for_each(|(id, _)| _ = self.collider_scopes.remove(id.0));
    }
}
