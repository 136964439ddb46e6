//! Sorts the world's colliders into leaves of near ones. An edit touches one or two leaves, so nothing is ever rebuilt.

use std::collections::{BTreeSet, HashMap};

use glam::{Vec3, Vec4Swizzles};

use crate::desc::{Collider, ColliderId, Filter, Shape};
use crate::gpu::record;
use crate::solver::collision::packing::{BOX, CAPSULE};
use crate::solver::records::{ColliderRecord, IN_WORLD, ShapeRecord, WORLD_LEAF_COLLIDERS};

/// Metres. A collider that has gone this far from where it was put in its leaf looks for a better one.
const MOST_STRAY: f32 = 8.0;

record! {
    /// A leaf's, which its entries follow.
    struct Header {
        low: Vec3,
        count: u32,
        high: Vec3,
        padding: u32,
    }
}

record! {
    struct Entry {
        /// Of all that it sweeps in the next step.
        low: Vec3,
        category: u32,
        high: Vec3,
        mask: u32,
        /// In place of joints, it has its place in the order that colliders were added.
        record: ColliderRecord,
    }
}

#[derive(Clone, Default)]
pub(super) struct Leaf {
    pub header: Header,
    pub entries: Vec<Entry>,
    /// For each, with where it was when it came here.
    ids: Vec<(ColliderId, Vec3)>,
}

#[derive(Clone, Default)]
pub(crate) struct WorldTree {
    pub(super) leaves: Vec<Leaf>,
    /// Those that the GPU has an older form of. Only their entries and counts are up to date.
    pub(super) changed: BTreeSet<usize>,
    leaf_of: HashMap<ColliderId, usize>,
    /// The colliders that are in no leaf, in the order that they were added.
    pub listed: Vec<ColliderId>,
    /// The farthest that one in a leaf goes in the next step, m.
    pub most_travel: f32,
}

/// Round all that it sweeps in the next step. `None` if every cloth must be given it: it has no bounds that the host
/// knows, or sums its force by its place in the list.
pub(in crate::solver::collision) fn bounds_of(collider: &Collider, record: &ColliderRecord) -> Option<[Vec3; 2]> {
    let round = |shape: &ShapeRecord| {
        let (a, b) = (shape.a.xyz(), shape.b.xyz());
        let radius = match (record.kind_and_space & 0xff, collider.shape) {
            (CAPSULE, _) => return [(a - shape.a.w).min(b - shape.b.w), (a + shape.a.w).max(b + shape.b.w)],
            (BOX, _) if record.start.rotation == record.end.rotation => {
                let half = glam::Mat3::from_quat(glam::Quat::from_vec4(shape.rotation)).abs() * b;
                return [a - half, a + half];
            }
            (BOX, _) => b.length(),
            (_, Shape::Mesh(mesh)) => f32::from_bits(mesh.radius) * shape.a.w.abs(),
            _ => f32::INFINITY,
        };
        [a - radius, a + radius]
    };
    let ([low, high], [end_low, end_high]) = (round(&record.start), round(&record.end));
    let is_known = record.kind_and_space >> 8 == IN_WORLD && !collider.reports_force && low.is_finite();
    is_known.then(|| [low.min(end_low), high.max(end_high)])
}

impl Entry {
    fn middle(&self) -> Vec3 {
        (self.low + self.high) / 2.0
    }
}

impl Leaf {
    pub fn fit(&mut self) {
        let (low, high) = crate::mesh::bounds(self.entries.iter().flat_map(|entry| [entry.low, entry.high]));
        self.header = Header { low, high, count: self.entries.len() as u32, padding: 0 };
    }

    fn grow(&mut self, entry: &Entry) {
        let Header { low, high, .. } = self.header;
        self.header = Header { low: low.min(entry.low), high: high.max(entry.high), ..self.header };
    }

    /// Of the sum of its sides, m.
    fn growth_for(&self, entry: &Entry) -> f32 {
        ((self.header.low - entry.low).max(Vec3::ZERO) + (entry.high - self.header.high).max(Vec3::ZERO)).element_sum()
    }
}

impl WorldTree {
    /// Adds or changes a collider.
    pub fn put(&mut self, id: ColliderId, filter: Filter, record: &ColliderRecord, bounds: Option<[Vec3; 2]>) {
        let Some([low, high]) = bounds else {
            self.remove(id);
            self.listed.insert(self.listed.partition_point(|own| own.0.generation < id.0.generation), id);
            return;
        };
        let ColliderRecord { start, end, .. } = record;
        let turn = (end.rotation - start.rotation).length() * low.distance(high);
        self.most_travel = self.most_travel.max((end.a - start.a).length().max((end.b - start.b).length()) + turn);
        let record = ColliderRecord { joints: id.0.generation as u32, ..*record };
        let entry = Entry { low, high, category: filter.category, mask: filter.mask, record };
        if let Some((number, place)) = self.find(id)
            && self.leaves[number].ids[place].1.distance(entry.middle()) < MOST_STRAY
        {
            self.leaves[number].entries[place] = entry;
            self.leaves[number].grow(&entry);
            self.changed.insert(number);
            return;
        }
        self.remove(id);
        let used = self.leaves.iter().enumerate().filter(|(_, leaf)| !leaf.entries.is_empty());
        let best = used.map(|(number, leaf)| (number, leaf.growth_for(&entry))).min_by(|a, b| a.1.total_cmp(&b.1));
        let number = best.map_or_else(|| self.empty_leaf(), |best| best.0);
        self.leaves[number].entries.push(entry);
        self.leaves[number].ids.push((id, entry.middle()));
        self.leaves[number].fit();
        self.leaf_of.insert(id, number);
        self.changed.insert(number);
        if self.leaves[number].entries.len() > WORLD_LEAF_COLLIDERS as usize {
            self.split(number);
        }
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.listed.retain(|&other| other != id);
        if let Some((number, place)) = self.find(id) {
            self.leaves[number].entries.swap_remove(place);
            self.leaves[number].ids.swap_remove(place);
            self.leaf_of.remove(&id);
            self.changed.insert(number);
        }
    }

    /// For when the GPU has none of it.
    pub fn forget_uploads(&mut self) {
        self.changed = (0..self.leaves.len()).collect();
    }

    /// Gives each whose box comes within `radius` of a point, on every axis.
    pub fn visit_near(&self, point: Vec3, radius: f32, mut visit: impl FnMut(&ColliderRecord, Filter)) {
        let is_near = |low: Vec3, high: Vec3| (low - point).max(point - high).max_element() <= radius;
        let leaves = self.leaves.iter().filter(|leaf| is_near(leaf.header.low, leaf.header.high));
        for entry in leaves.flat_map(|leaf| &leaf.entries).filter(|entry| is_near(entry.low, entry.high)) {
            visit(&entry.record, Filter::new(entry.category, entry.mask));
        }
    }

    fn find(&self, id: ColliderId) -> Option<(usize, usize)> {
        let number = *self.leaf_of.get(&id)?;
        Some((number, self.leaves[number].ids.iter().position(|own| own.0 == id)?))
    }

    fn empty_leaf(&mut self) -> usize {
        self.leaves.iter().position(|leaf| leaf.entries.is_empty()).unwrap_or_else(|| {
            self.leaves.push(Leaf::default());
            self.leaves.len() - 1
        })
    }

    /// In halves, across the axis along which its colliders are most spread.
    fn split(&mut self, number: usize) {
        let other = self.empty_leaf();
        let Leaf { entries, ids, .. } = std::mem::take(&mut self.leaves[number]);
        let (low, high) = crate::mesh::bounds(entries.iter().map(Entry::middle));
        let (axis, half) = ((high - low).max_position(), entries.len() / 2);
        let mut all: Vec<_> = entries.into_iter().zip(ids).collect();
        all.sort_by(|a, b| a.0.middle()[axis].total_cmp(&b.0.middle()[axis]));
        for (number, part) in [(number, &all[..half]), (other, &all[half..])] {
            let leaf = &mut self.leaves[number];
            (leaf.entries, leaf.ids) = part.iter().copied().unzip();
            leaf.fit();
            self.leaf_of.extend(leaf.ids.iter().map(|own| (own.0, number)));
            self.changed.insert(number);
        }
    }
}
