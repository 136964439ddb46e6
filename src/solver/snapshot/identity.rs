//! Tells whether a solver holds the objects that a snapshot is of.

use glam::Vec3;

use super::bytes::checksum;
use crate::desc::{ClothId, Key, Shape};
use crate::error::Result;
use crate::gpu::record;
use crate::mesh::bounds;
use crate::solver::Solver;
use crate::solver::collision::ColliderSet;

/// Of a cloth's size. A pattern is sewn a little otherwise on each GPU.
const SLACK: f32 = 0.03;

/// A solver's objects, in the order of a snapshot's sections.
pub(super) struct Order {
    pub skeletons: Vec<Key>,
    pub cloths: Vec<Key>,
    pub attachments: Vec<Key>,
}

record! {
    struct Identity {
        /// The bounds of its particles at rest, m.
        low: Vec3,
        high: Vec3,
        /// Checksums: of its edges, of the kinds of collider that it meets, and of its skeleton and attachments.
        edges: u32,
        colliders: u32,
        ties: u32,
    }
}

impl Identity {
    /// What sets it apart from another cloth, if anything does.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let offset = (self.low - other.low).abs().max((self.high - other.high).abs());
        let is_alike = offset.cmple(Vec3::splat(SLACK * self.low.distance(self.high))).all();
        let differences = [
            (!is_alike || self.edges != other.edges, "another mesh"),
            (self.colliders != other.colliders, "other kinds of collider"),
            (self.ties != other.ties, "another skeleton or other attachments"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}

fn checksum_of(words: impl Iterator<Item = u32>) -> u32 {
    checksum(&words.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

impl Solver {
    pub(super) fn order_as_added(&self) -> Order {
        let (skeletons, mut cloths) = (self.skeletons.keys_as_added(), self.cloths.keys_as_added());
        cloths.retain(|&key| self.cloths.get(key).is_ok_and(|cloth| !cloth.detail.is_outgoing));
        Order { skeletons, cloths, attachments: self.attachments.keys_as_added() }
    }

    fn collider_kinds(&self, set: &ColliderSet) -> u32 {
        let kinds = set.saved().flat_map(|at| {
            let (record, (_, collider)) = (&set.records[at], &set.members[at]);
            let detail = match collider.shape {
                Shape::Mesh(id) => self.meshes.stored.get(id.key).map_or(0, |mesh| mesh.vertex_count),
                shape => matches!(shape, Shape::Sphere { .. }).into(),
            };
            [record.kind_and_space, record.joints, detail]
        });
        checksum_of(kinds)
    }

    /// Of each cloth, in the order that they were added.
    pub(super) fn identities(&self, order: &Order) -> Result<Vec<Identity>> {
        let place = |keys: &[Key], key: Key| keys.partition_point(|own| own.generation < key.generation) as u32;
        let mut ties = vec![Vec::new(); order.cloths.len()];
        for &key in &order.attachments {
            let links = self.attachments.get(key)?;
            let ends = links.cloths.map(|ClothId(cloth)| place(&order.cloths, cloth));
            let threads = checksum_of(links.whole.iter().flat_map(|link| [link[0], link[1]]));
            ties[ends[0] as usize].extend([place(&order.attachments, key), ends[1], threads]);
        }
        let shared = self.collider_kinds(&self.shared_colliders);
        let identify = |(&key, ties): (&Key, Vec<u32>)| {
            let cloth = self.cloths.get(key)?;
            let (geometry, skeleton) = (cloth.setup.shape.finest(), cloth.setup.skin.skeleton());
            let (low, high, edges) = *geometry.outline.get_or_init(|| {
                let (low, high) = bounds(geometry.surface.positions.iter().copied());
                (low, high, checksum_of(geometry.surface.edges.iter().flat_map(|edge| edge.ends)))
            });
            let worn =
                skeleton.map(|key| self.skeletons.get(key)).transpose()?.map(|own| self.collider_kinds(&own.colliders));
            let colliders = checksum_of([shared, self.collider_kinds(&cloth.colliders)].into_iter().chain(worn));
            let ties = checksum_of(skeleton.map(|key| place(&order.skeletons, key)).into_iter().chain(ties));
            Ok(Identity { low, high, edges, colliders, ties })
        };
        order.cloths.iter().zip(ties).map(identify).collect()
    }
}
