//! The sets in which the solver keeps colliders.

use crate::desc::{Collider, ColliderId, Shape};
use crate::error::{Result, invalid};
use crate::solver::kernels::Features;
use crate::solver::records::{ColliderRecord, ON_JOINTS, ShapeRecord};

/// The colliders of one scope, in the order that they were added.
#[derive(Clone, Default)]
pub(crate) struct ColliderSet {
    pub members: Vec<(ColliderId, Collider)>,
    pub records: Vec<ColliderRecord>,
    /// The one that is a scene's ground. It never moves, and snapshots know nothing of it.
    pub floor: Option<ColliderId>,
    /// Some record ends elsewhere than it starts.
    moving: bool,
}

impl ColliderSet {
    /// Rounded up, so that adding colliders one by one seldom moves a cloth's memory.
    pub fn capacity(&self) -> usize {
        self.members.len().next_multiple_of(4)
    }

    /// The places of those that a snapshot holds.
    pub fn saved(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&at| Some(self.members[at].0) != self.floor)
    }

    pub fn is_moving(&self) -> bool {
        self.moving
    }

    pub fn features(&self) -> Features {
        let of = |(record, (_, collider)): (&ColliderRecord, &(ColliderId, Collider))| {
            let mut features = Features::empty();
            features.set(Features::NON_CAPSULE, matches!(collider.shape, Shape::Box { .. } | Shape::Plane { .. }));
            features.set(Features::SHAPES, !matches!(collider.shape, Shape::Mesh(_)));
            features.set(Features::MESHES, matches!(collider.shape, Shape::Mesh(_)));
            features.set(Features::TRIANGLES, !matches!(collider.shape, Shape::Plane { .. }));
            features.set(Features::FORCES, collider.reports_force);
            features.set(Features::FRICTION, record.friction[1] > 0.0);
            features
        };
        self.records.iter().zip(&self.members).map(of).collect()
    }

    /// One more than the highest joint that a collider follows.
    pub fn joint_count(&self) -> usize {
        let highest = |record: &ColliderRecord| (record.joints & 0xffff).max(record.joints >> 16) as usize + 1;
        self.records.iter().filter(|record| record.kind_and_space >> 8 == ON_JOINTS).map(highest).max().unwrap_or(0)
    }

    pub fn position(&self, id: ColliderId) -> Option<usize> {
        self.members.iter().position(|member| member.0 == id)
    }

    /// Adds or changes a collider. With `swept`, it moves there during the next step.
    pub fn put(&mut self, id: ColliderId, collider: Collider, swept: bool) -> Result<()> {
        let index = self.position(id).unwrap_or(self.members.len());
        let (mut record, old) = (self.resolve(&collider)?, self.members.get(index).copied());
        let Some((_, was)) = old else {
            self.members.push((id, collider));
            self.records.push(record);
            return Ok(());
        };
        let same_kind = std::mem::discriminant(&was.shape) == std::mem::discriminant(&collider.shape)
            && was.space == collider.space;
        if !same_kind {
            self.check_unpaired(id)?;
        }
        if swept && same_kind && (was.shape == collider.shape || !matches!(was.shape, Shape::Mesh(_))) {
            record.start = self.records[index].start;
        }
        (self.members[index].1, self.records[index], self.moving) = (collider, record, true);
        for pair in self.pairs_of(id).collect::<Vec<_>>() {
            self.records[pair] = self.resolve(&self.members[pair].1)?;
        }
        Ok(())
    }

    pub fn remove(&mut self, id: ColliderId) -> Result<()> {
        self.check_unpaired(id)?;
        if let Some(index) = self.position(id) {
            self.members.remove(index);
            self.records.remove(index);
        }
        Ok(())
    }

    fn pairs_of(&self, id: ColliderId) -> impl Iterator<Item = usize> {
        (0..self.members.len())
            .filter(move |&at| matches!(self.members[at].1.shape, Shape::SpherePair(a, b) if a == id || b == id))
    }

    fn check_unpaired(&self, id: ColliderId) -> Result<()> {
        self.pairs_of(id)
            .next()
            .map_or(Ok(()), |_| Err(invalid("this sphere", "is in a sphere pair; remove the pair first")))
    }

    fn resolve(&self, collider: &Collider) -> Result<ColliderRecord> {
        let own = collider.record();
        let Shape::SpherePair(first, second) = collider.shape else { return Ok(own) };
        let sphere = |id| {
            let index = self.position(id).filter(|&index| matches!(self.members[index].1.shape, Shape::Sphere { .. }));
            index
                .map(|index| self.records[index])
                .ok_or_else(|| invalid("a sphere pair", "needs two spheres of its own scope"))
        };
        let (first, second) = (sphere(first)?, sphere(second)?);
        if first.kind_and_space != second.kind_and_space {
            return Err(invalid("a sphere pair", "needs both spheres in the world, on the cloth, or on joints"));
        }
        Ok(ColliderRecord {
            start: ShapeRecord { b: second.start.a, ..first.start },
            end: ShapeRecord { b: second.end.a, ..first.end },
            joints: first.joints & 0xffff | second.joints << 16,
            friction: own.friction,
            ..first
        })
    }

    /// After a step, every collider is where it was going.
    pub fn arrive(&mut self) {
        if std::mem::take(&mut self.moving) {
            self.records.iter_mut().for_each(|record| record.start = record.end);
        }
    }
}
