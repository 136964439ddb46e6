//! Gives each cloth its memory and its batch, and moves it when its needs change.

use super::Solver;
use super::cloth::{Cloth, Footprint, JOINTS, Setup, Surroundings};
use super::collision::ColliderSet;
use super::kernels::Features;
use super::lease::{Allocation, Lease};
use super::output::OUTPUT;
use super::page::Page;
use super::records::{COLLIDER_SIZE, Flags, WIND_SIZE};
use super::region::{Demand, Store};
use super::schedule::Batch;
use super::wind::wind_features;
use crate::desc::Key;
use crate::error::{Result, check_limit, invalid};

impl Solver {
    pub(super) fn check_collider_count(count: usize) -> Result<()> {
        check_limit(
            "colliders for one cloth",
            count,
            Self::MAX_COLLIDERS,
            "give each cloth only those near it, by their scope",
        )
    }

    fn surroundings(&self, setup: &Setup, own: &ColliderSet) -> Result<Surroundings> {
        let skeleton = setup.skin.skeleton().map(|key| self.skeletons.get(key)).transpose()?;
        let sets = || [own, &self.shared_colliders].into_iter().chain(skeleton.map(|skeleton| &skeleton.colliders));
        let capacity = sets().map(ColliderSet::capacity).sum();
        Self::check_collider_count(capacity)?;
        let joints = skeleton.map_or(0, |skeleton| skeleton.joint_count);
        if let Some(trained) = setup.network().map(|network| network.joint_count).filter(|&trained| trained != joints) {
            return Err(invalid(
                "the neural model",
                format!("is for a skeleton of {trained} joints, but this one has {joints}; train it again"),
            ));
        }
        let mut features: Features = sets().map(ColliderSet::features).collect();
        let is_morphed = skeleton.map(|own| own.moves_morphs(setup.shape.geometry.morph_count)).transpose()?;
        features.set(Features::MORPHED, is_morphed == Some(true));
        Ok(Surroundings {
            features: features | wind_features(&self.area_winds),
            capacity,
            unshared: capacity - self.shared_colliders.capacity(),
            joints: skeleton.map_or(0, |skeleton| skeleton.joints.len()),
        })
    }

    /// Leases memory on the page of `old`, or for a new cloth on any page with room. Changes nothing on an error.
    pub(super) fn allocate(
        &mut self,
        setup: &Setup,
        own: &ColliderSet,
        scale: f32,
        old: Option<(usize, Lease)>,
    ) -> Result<Allocation> {
        setup.check_body()?;
        let around = self.surroundings(setup, own)?;
        let features = setup.features(&self.environment, &around);
        let frequency = setup.frequency(scale, around.capacity > 0, 0.0, &self.environment).taken;
        let planned = self.tuning.plan(setup, features, around.capacity, frequency, scale)?;
        let demand = Demand { setup, planned: &planned, around: &around };
        let footprint = Footprint::new(&demand);
        let needs = footprint.needs();
        let (page, old_lease) = old.unwrap_or_else(|| {
            let roomy = self.pages.iter().position(|page| page.is_empty() || page.has_room(&needs));
            (roomy.unwrap_or(self.pages.len()), Lease::default())
        });
        if page == self.pages.len() {
            self.pages.push(Page::new(&self.device));
        }
        let leased = self.pages[page].lease(&self.device, &needs, &old_lease);
        // Even a lease that failed may have grown a buffer.
        self.make_ready(page);
        let lease = leased.inspect_err(|_| self.trim_pages())?;
        let regions = footprint.regions(&lease);
        let record = footprint.record(&regions, |block| self.pages[page].block_at(block));
        Ok(Allocation { page, planned, lease, regions, record })
    }

    pub(super) fn make_ready(&mut self, page: usize) {
        let shared = COLLIDER_SIZE * self.shared_colliders.capacity() as u32 + WIND_SIZE * self.area_winds.len() as u32;
        self.pages[page].make_ready(&self.device, &self.pipelines.pools_layout, &self.meshes.pool, shared);
    }

    /// Frees the empty pages at the end. Others stay, since cloths know their page by its number.
    fn trim_pages(&mut self) {
        while self.pages.last().is_some_and(Page::is_empty) {
            self.pages.pop();
        }
    }

    /// Gives back the memory that a page no longer needs. No cloth is woken or changed by it.
    pub(super) fn trim(&mut self, page: usize) -> Result<()> {
        self.trim_pages();
        let Some(own) = self.pages.get_mut(page) else { return Ok(()) };
        if own.is_sparse() {
            let mut leases = Vec::new();
            for cloth in self.cloths.values_mut().filter(|cloth| cloth.allocation.page == page) {
                let shown =
                    [own.output.part(cloth.allocation.span(&OUTPUT)), own.state.part(cloth.allocation.span(&JOINTS))];
                cloth.before_trim.get_or_insert_with(|| Box::new(shown.map(|(buffer, bytes)| (buffer.clone(), bytes))));
                leases.push(&mut cloth.allocation.lease);
            }
            let links = self.attachments.values_mut().filter(|links| links.page == page);
            own.compact(&self.device, leases, links.map(|links| &mut links.span).collect());
            let members: Vec<Key> = own.batches.iter().flat_map(|batch| &batch.members).copied().collect();
            members.into_iter().try_for_each(|key| self.locate(key))?;
        }
        self.make_ready(page);
        Ok(())
    }

    /// Finds a cloth's regions and its record again, once its lease has moved.
    fn locate(&mut self, key: Key) -> Result<()> {
        let Cloth { setup, allocation, colliders, .. } = self.cloths.get(key)?;
        let demand = Demand { setup, planned: &allocation.planned, around: &self.surroundings(setup, colliders)? };
        let footprint = Footprint::new(&demand);
        let regions = footprint.regions(&allocation.lease);
        let record = footprint.record(&regions, |block| self.pages[allocation.page].block_at(block));
        let allocation = &mut self.cloths.get_mut(key)?.allocation;
        (allocation.regions, allocation.record) = (regions, record);
        Ok(())
    }

    /// Allocates a cloth again, with a new setup or in new surroundings, and wakes it.
    pub(super) fn reallocate(&mut self, key: Key, setup: Option<Setup>) -> Result<()> {
        let cloth = self.cloths.get(key)?;
        let setup = setup.unwrap_or_else(|| cloth.setup.clone());
        let (own, old_animated_pose) = (cloth.colliders.clone(), cloth.allocation.lease.span(Store::AnimatedPose));
        let allocation = self.allocate(
            &setup,
            &own,
            cloth.motion.target.scale,
            Some((cloth.allocation.page, cloth.allocation.lease.clone())),
        )?;
        let cloth = self.cloths.get(key)?;
        let moves = allocation.planned.plan != cloth.allocation.planned.plan
            || setup.skin.skeleton() != cloth.setup.skin.skeleton();
        if moves {
            self.leave(key)?;
        }
        let cloth = self.cloths.get_mut(key)?;
        cloth.pending |= if allocation.lease.span(Store::AnimatedPose) == old_animated_pose {
            Flags::WAKE
        } else {
            Flags::WAKE | Flags::NEW_ANIMATED_POSE
        };
        let carried = |own: &Allocation| (own.lease.span(Store::Carried), own.planned.links.block.id);
        if carried(&allocation) != carried(&cloth.allocation) {
            cloth.pending |= Flags::FORGETS;
        }
        let girth = |own: &Setup| own.params.envelope().thickness + own.params.rope.radius;
        if girth(&setup) > girth(&cloth.setup) {
            cloth.pending |= Flags::MAY_OVERLAP;
        }
        if !cloth.pin_targets.is_empty() {
            let [old, new] = [&cloth.setup, &setup].map(|own| &own.shape.anchors.pinned_particles);
            cloth.pin_targets = new.iter().map(|pin| cloth.pin_targets[old.binary_search(pin).ok()?]).collect();
        }
        (cloth.setup, cloth.allocation) = (setup, allocation);
        if moves { self.join(key) } else { Ok(()) }
    }

    pub(super) fn reallocate_all(&mut self, keys: &[Key]) -> Result<()> {
        keys.iter().try_for_each(|&key| self.reallocate(key, None))
    }

    /// Enters a cloth in the lists of its batch and its skeleton.
    pub(super) fn join(&mut self, key: Key) -> Result<()> {
        let cloth = self.cloths.get(key)?;
        if let Some(skeleton) = cloth.setup.skin.skeleton() {
            self.skeletons.get_mut(skeleton)?.wearers.push(key);
        }
        let (plan, batches) = (cloth.allocation.planned.plan, &mut self.pages[cloth.allocation.page].batches);
        let index = batches.iter().position(|batch| batch.plan == plan).unwrap_or_else(|| {
            batches.push(Batch::new(plan));
            batches.len() - 1
        });
        batches[index].members.push(key);
        batches[index].compile(&self.device, &mut self.pipelines, &self.tuning);
        Ok(())
    }

    pub(super) fn leave(&mut self, key: Key) -> Result<()> {
        let cloth = self.cloths.get(key)?;
        if let Some(skeleton) = cloth.setup.skin.skeleton() {
            self.skeletons.get_mut(skeleton)?.wearers.retain(|&wearer| wearer != key);
        }
        self.pages[cloth.allocation.page].batches.retain_mut(|batch| {
            if batch.plan == cloth.allocation.planned.plan {
                batch.members.retain(|&member| member != key);
                batch.compile(&self.device, &mut self.pipelines, &self.tuning);
            }
            !batch.members.is_empty()
        });
        Ok(())
    }
}
