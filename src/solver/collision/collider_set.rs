//! The sets in which the solver keeps colliders.

use super::world::{WorldTree, bounds_of};
use crate::desc::{Collider, ColliderId, Filter, Shape};
use crate::error::{Result, invalid};
use crate::solver::Solver;
use crate::solver::kernels::Features;
use crate::solver::records::{CACHED_COLLIDERS, ColliderRecord, ON_JOINTS, ShapeRecord};

/// The colliders of one scope, in the order that they were added.
#[derive(Clone, Default)]
pub(crate) struct ColliderSet {
    pub members: Vec<(ColliderId, Collider)>,
    pub records: Vec<ColliderRecord>,
    /// The one that is a scene's ground. It never moves, and snapshots know nothing of it.
    pub floor: Option<ColliderId>,
    /// If it is the world's, and has too many to list them all for every cloth.
    pub tree: Option<Box<WorldTree>>,
    is_world: bool,
    /// Those whose records may end elsewhere than they start.
    moving: Vec<ColliderId>,
    traits: Traits,
}

/// What any of a set's colliders has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Traits {
    features: Features,
    is_filtered: bool,
    is_pair: bool,
}

impl Traits {
    fn of(collider: &Collider) -> Self {
        let mut features = Features::empty();
        features.set(Features::NON_CAPSULE, matches!(collider.shape, Shape::Box { .. } | Shape::Plane { .. }));
        features.set(Features::SHAPES, !matches!(collider.shape, Shape::Mesh(_)));
        features.set(Features::MESHES, matches!(collider.shape, Shape::Mesh(_)));
        features.set(Features::TRIANGLES, !matches!(collider.shape, Shape::Plane { .. }));
        features.set(Features::FORCES, collider.reports_force);
        features.set(Features::FRICTION, collider.static_friction.unwrap_or(collider.friction) > 0.0);
        let is_pair = matches!(collider.shape, Shape::SpherePair(..));
        Self { features, is_filtered: collider.filter != Filter::default(), is_pair }
    }

    fn with(self, other: Self) -> Self {
        let (is_filtered, is_pair) = (self.is_filtered || other.is_filtered, self.is_pair || other.is_pair);
        Self { features: self.features | other.features, is_filtered, is_pair }
    }
}

/// A member as it was, or that it was none.
pub(super) struct Former(ColliderId, Option<(Collider, ColliderRecord)>);

impl ColliderSet {
    /// For [`Scope::All`](crate::Scope::All).
    pub fn shared() -> Self {
        Self { is_world: true, ..Self::default() }
    }

    /// Rounded up, so that adding colliders one by one seldom moves a cloth's memory.
    pub fn capacity(&self) -> usize {
        self.members.len().next_multiple_of(4)
    }

    /// The same, if only one of those in its tree is near.
    pub fn least_capacity(&self) -> usize {
        let listed = self.tree.as_ref().map_or(usize::MAX, |tree| tree.listed.len() + 1);
        listed.min(self.members.len()).next_multiple_of(4)
    }

    /// The places of those that every cloth of the scope is given in every step.
    pub fn listed(&self) -> impl Iterator<Item = usize> {
        let outside = self.tree.iter().flat_map(|tree| &tree.listed).filter_map(|&id| self.position(id));
        (0..if self.tree.is_some() { 0 } else { self.members.len() }).chain(outside)
    }

    /// The places of those that a snapshot holds.
    pub fn saved(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&at| Some(self.members[at].0) != self.floor)
    }

    /// The places of those that move in the next step.
    pub fn moving(&self) -> impl Iterator<Item = usize> {
        self.moving.iter().filter_map(|&id| self.position(id))
    }

    pub fn is_moving(&self) -> bool {
        !self.moving.is_empty()
    }

    pub fn is_filtered(&self) -> bool {
        self.traits.is_filtered
    }

    pub fn features(&self) -> Features {
        self.traits.features | if self.tree.is_some() { Features::WORLD } else { Features::empty() }
    }

    /// All that a cloth's plan and memory depend on.
    pub(super) fn demands(&self) -> (usize, usize, Features, bool) {
        (self.capacity().min(Solver::MAX_COLLIDERS), self.least_capacity(), self.features(), self.is_filtered())
    }

    /// One more than the highest joint that a collider follows.
    pub fn joint_count(&self) -> usize {
        let highest = |record: &ColliderRecord| (record.joints & 0xffff).max(record.joints >> 16) as usize + 1;
        self.records.iter().filter(|record| record.kind_and_space >> 8 == ON_JOINTS).map(highest).max().unwrap_or(0)
    }

    pub fn position(&self, id: ColliderId) -> Option<usize> {
        self.search(id).ok()
    }

    fn search(&self, id: ColliderId) -> Result<usize, usize> {
        self.members.binary_search_by_key(&id.0.generation, |member| member.0.0.generation)
    }

    /// Adds or changes a collider. With `swept`, it moves there during the next step.
    pub fn put(&mut self, id: ColliderId, collider: Collider, swept: bool) -> Result<()> {
        let mut record = self.resolve(&collider)?;
        if let Some(index) = self.position(id) {
            let was = self.members[index].1;
            let same_kind = std::mem::discriminant(&was.shape) == std::mem::discriminant(&collider.shape)
                && was.space == collider.space;
            if !same_kind {
                self.check_unpaired(id)?;
            }
            if swept && same_kind && (was.shape == collider.shape || !matches!(was.shape, Shape::Mesh(_))) {
                record.start = self.records[index].start;
            }
            // A host may well set all of them in every frame.
            if (was, self.records[index]) == (collider, record) {
                return Ok(());
            }
        }
        self.store(id, collider, record)
    }

    fn store(&mut self, id: ColliderId, collider: Collider, record: ColliderRecord) -> Result<()> {
        let (traits, mut was_moving) = (Traits::of(&collider), false);
        let index = match self.search(id) {
            Ok(index) => {
                let was = std::mem::replace(&mut self.members[index].1, collider);
                let old = std::mem::replace(&mut self.records[index], record);
                was_moving = old.start != old.end;
                if Traits::of(&was) != traits {
                    self.count_traits();
                }
                index
            }
            Err(index) => {
                self.members.insert(index, (id, collider));
                self.records.insert(index, record);
                self.traits = self.traits.with(traits);
                index
            }
        };
        self.moving.extend((record.start != record.end && !was_moving).then_some(id));
        self.plant(index);
        for pair in self.pairs_of(id).collect::<Vec<_>>() {
            let (id, collider) = self.members[pair];
            self.store(id, collider, self.resolve(&collider)?)?;
        }
        Ok(())
    }

    pub fn remove(&mut self, id: ColliderId) -> Result<()> {
        self.check_unpaired(id)?;
        if let Some(index) = self.position(id) {
            self.members.remove(index);
            self.records.remove(index);
            self.count_traits();
            self.tree.iter_mut().for_each(|tree| tree.remove(id));
            self.tree.take_if(|_| self.members.len() <= CACHED_COLLIDERS as usize);
        }
        Ok(())
    }

    pub(super) fn former(&self, id: ColliderId) -> Former {
        Former(id, self.position(id).map(|index| (self.members[index].1, self.records[index])))
    }

    pub(super) fn undo(&mut self, Former(id, was): Former) -> Result<()> {
        match was {
            Some((collider, record)) => self.store(id, collider, record),
            None => self.remove(id),
        }
    }

    fn count_traits(&mut self) {
        self.traits = self.members.iter().map(|member| Traits::of(&member.1)).fold(Traits::default(), Traits::with);
    }

    /// Call when a member's record has changed, to bring the tree up to date.
    pub fn plant(&mut self, index: usize) {
        let is_new = self.tree.is_none() && self.is_world && self.members.len() > CACHED_COLLIDERS as usize;
        self.tree = self.tree.take().or_else(|| is_new.then(Box::default));
        let Some(tree) = &mut self.tree else { return };
        for index in if is_new { 0..self.members.len() } else { index..index + 1 } {
            let ((id, collider), record) = (&self.members[index], &self.records[index]);
            tree.put(*id, collider.filter, record, bounds_of(collider, record));
        }
    }

    fn pairs_of(&self, id: ColliderId) -> impl Iterator<Item = usize> {
        (0..if self.traits.is_pair { self.members.len() } else { 0 })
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
        for id in std::mem::take(&mut self.moving) {
            if let Some(index) = self.position(id) {
                self.records[index].start = self.records[index].end;
                self.plant(index);
            }
        }
        self.tree.iter_mut().for_each(|tree| tree.most_travel = 0.0);
    }
}
