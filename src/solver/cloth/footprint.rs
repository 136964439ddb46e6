//! Measures all that a cloth keeps on the GPU, and notes in its record where that has been put.

use super::prepare::SKINNED;
use crate::cook::{Block, Packed};
use crate::desc::MAX_PATTERN;
use crate::gpu::Span;
use crate::solver::detail::POSE_JOB_SIZE;
use crate::solver::kernels::Features;
use crate::solver::lease::{Lease, Needs};
use crate::solver::output::OUTPUT;
use crate::solver::records::{
    COLLIDER_NOTES_SIZE, COLLIDER_SIZE, ClothRecord, MIX_SIZE, PIN_SET_SIZE, REGION_COUNT, RegionStarts, TopologyRecord,
};
use crate::solver::region::{Demand, Region, Store};
use crate::solver::regions::REGIONS;

/// The lengths of a cloth's regions.
pub(crate) struct Footprint<'a> {
    cloth: &'a Demand<'a>,
    /// Whether it needs what following its pose takes.
    may_pose: bool,
    lengths: [u32; REGION_COUNT],
}

impl<'a> Footprint<'a> {
    pub fn new(cloth: &'a Demand<'a>, may_pose: bool) -> Self {
        let is_used =
            |region: &Region| !cloth.setup.is_plain || [&OUTPUT, &SKINNED].iter().any(|own| std::ptr::eq(*own, region));
        Self {
            cloth,
            may_pose,
            lengths: REGIONS.map(|region| if is_used(region) { (region.length)(cloth) } else { 0 }),
        }
    }

    fn length_in(&self, store: Store) -> u32 {
        REGIONS.iter().zip(self.lengths).filter(|own| own.0.store == store).map(|own| own.1).sum()
    }

    pub fn needs(&self) -> Needs<'a> {
        let Demand { setup, planned, around } = *self.cloth;
        let (geometry, anchors) = (&setup.shape.geometry, &setup.shape.anchors);
        let (lengths, pose_table) =
            (Store::ALL.map(|store| self.length_in(store)), self.may_pose.then(|| setup.pose_table()));
        let sent_joints = if around.features.contains(Features::JOINT_BUFFER) { 0 } else { around.joints as u32 };
        let worn = |elements: u32| setup.skin.skeleton().filter(|_| elements > 0).map(|key| (key, elements));
        if setup.is_plain {
            let blocks = Vec::from_iter(pose_table);
            return Needs { blocks, lengths, inputs: POSE_JOB_SIZE, worn: worn(3 * sent_joints), has_record: false };
        }
        // The three are for the entry of a batch that it may be alone in, and for itself as a partner and in an island.
        let inputs = 3
            + 2 * setup.attachments
            + setup.partners.len()
            + usize::from(setup.group.is_some())
            + setup.params.virtual_pattern.len().min(MAX_PATTERN)
            + anchors.pinned_particles.len()
            + PIN_SET_SIZE as usize * setup.sets.len()
            + MIX_SIZE as usize * geometry.regions.as_ref().map_or(0, |regions| regions.mixes.len())
            + 6 * around.joints * usize::from(setup.follows.is_some())
            + setup.network().map_or(0, Packed::input_size);
        let has_notes = around.is_filtered || around.features.contains(Features::WORLD);
        Needs {
            blocks: setup.blocks(planned).into_iter().chain(pose_table).collect(),
            lengths,
            inputs: inputs as u32
                + COLLIDER_SIZE * around.own as u32
                + COLLIDER_NOTES_SIZE * u32::from(has_notes)
                + POSE_JOB_SIZE * u32::from(self.may_pose),
            worn: worn(6 * sent_joints + COLLIDER_SIZE * around.worn as u32),
            has_record: true,
        }
    }

    /// Shares a lease out among the regions.
    pub fn regions(&self, lease: &Lease) -> Vec<(&'static Region, Span)> {
        let mut ends = Store::ALL.map(|store| lease.span(store).start);
        let place = |(&region, length): (&&'static Region, u32)| {
            let end = &mut ends[region.store as usize];
            *end += length;
            (region, *end - length..*end)
        };
        REGIONS.iter().zip(self.lengths).map(place).collect()
    }

    /// With the fields that no step changes.
    pub fn record(&self, regions: &[(&Region, Span)], block_at: impl Fn(&Block) -> u32) -> ClothRecord {
        let Demand { setup, planned, .. } = *self.cloth;
        if setup.is_plain {
            return ClothRecord::default();
        }
        let (geometry, anchors, features) = (&setup.shape.geometry, &setup.shape.anchors, planned.plan.features);
        let triangles = features.contains(Features::TRIANGLES).then(|| geometry.triangles());
        let (rest_at, anchors_at) = (block_at(&geometry.block), block_at(&anchors.block));
        let mut record = ClothRecord {
            particle_count: self.cloth.particles(),
            regions: RegionStarts { starts: std::array::from_fn(|region| regions[region].1.start) },
            ..ClothRecord::default()
        };
        record.topology = TopologyRecord {
            rest_at,
            rings_at: rest_at + geometry.rings_at,
            vertices_at: rest_at + geometry.vertices_at,
            vertex_count: geometry.mesh.positions.len() as u32,
            influences_at: rest_at + geometry.influences_at,
            influence_count: geometry.influence_count,
            anchors_at,
            tether_count: anchors.tether_count,
            pins_at: anchors_at + anchors.pins_at,
            pin_count: anchors.slot_count,
            maps_at: anchors_at + anchors.maps_at,
            sources_at: setup.sources(features).map_or(0, &block_at),
            links_at: block_at(&planned.links.block),
            link_passes: planned.links.passes.len() as u32,
            tags_at: block_at(&planned.links.block) + planned.links.tags_at,
            triangles_at: triangles.map_or(0, &block_at),
            triangle_count: triangles.map_or(0, |_| geometry.triangle_count()),
            fans_at: setup.fans().map_or(0, &block_at),
            body_at: rest_at + geometry.body_at,
            carried_count: self.length_in(Store::Carried),
        };
        record.network.weights_at = setup.network().map_or(0, |network| block_at(&network.block));
        let contact = &mut record.contact;
        (contact.list_size, contact.bucket_count) = (setup.list_room(), setup.bucket_count());
        if let Some(tree) = setup.tree() {
            (contact.tree_at, contact.leaf_count) = (block_at(&tree.block), tree.leaf_count);
            contact.abutting_at = tree.abutting_at.map_or(0, |at| contact.tree_at + at);
            (contact.triangle_count, contact.item_count) = (tree.triangle_count, tree.item_count);
        }
        record
    }
}
