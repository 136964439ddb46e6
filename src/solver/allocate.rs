//! Gives each cloth its memory and its batch, and moves it when its needs change.

use super::Solver;
use super::cloth::{Cloth, Footprint, JOINTS, Setup, Surroundings};
use super::collision::ColliderSet;
use super::detail::Posing;
use super::kernels::{Bindings, Compiling, Features};
use super::lease::{Allocation, Lease};
use super::output::OUTPUT;
use super::page::Page;
use super::records::{COLLIDER_SIZE, Flags, WIND_SIZE};
use super::region::{Demand, Store};
use super::schedule::{Batch, Planned, variants_of};
use super::wind::wind_features;
use crate::desc::{Filter, Key};
use crate::error::{Result, check_limit, invalid};

impl Solver {
    pub(super) fn check_collider_count(count: usize) -> Result<()> {
        let fix = "give each cloth only those near it, by their scope, or make them the world's";
        check_limit("colliders for one cloth", count, Self::MAX_COLLIDERS, fix)
    }

    fn surroundings(&self, setup: &Setup, own: &ColliderSet) -> Result<Surroundings> {
        let skeleton = setup.skin.skeleton().map(|key| self.skeletons.get(key)).transpose()?;
        let sets = || [own, &self.shared_colliders].into_iter().chain(skeleton.map(|skeleton| &skeleton.colliders));
        let (worn, shared) = (skeleton.map_or(0, |own| own.colliders.capacity()), &self.shared_colliders);
        Self::check_collider_count(own.capacity() + worn + shared.least_capacity())?;
        let is_fed = skeleton.is_some_and(|own| own.feed.is_some());
        if is_fed && (setup.network().is_some() || setup.follows.is_some()) {
            let problem =
                "is a neural garment or follows bone cloth, so its skeleton needs `set_joints`, and no buffer";
            return Err(invalid("this cloth", problem));
        }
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
        features.set(Features::JOINT_BUFFER, is_fed);
        Ok(Surroundings {
            features: features | wind_features(&self.area_winds),
            capacity: (own.capacity() + worn + shared.capacity()).min(Self::MAX_COLLIDERS),
            own: own.capacity(),
            worn,
            is_filtered: setup.params.filter != Filter::default() || sets().any(ColliderSet::is_filtered),
            joints: skeleton.map_or(0, |skeleton| skeleton.joints.len()),
        })
    }

    /// With the narrowest warmed pipelines that serve, or else with its own.
    fn plan(&self, setup: &Setup, around: Surroundings, scale: f32) -> Result<(Planned, Surroundings)> {
        let frequency = setup.frequency(scale, around.capacity > 0, 0.0, &self.environment).taken;
        let plan = |features, colliders, warmed: Option<&_>| {
            self.tuning.plan(setup, features, colliders, frequency, scale, warmed)
        };
        let warmed = self.pipelines.warmed();
        match warmed.iter().find_map(|warmed| warmed.serve(setup, (&around, &self.environment), plan)) {
            Some(served) => Ok(served),
            None => Ok((plan(setup.features(&self.environment, &around), around.capacity, None)?, around)),
        }
    }

    fn must_wait(&self, planned: &Planned) -> bool {
        let is_missing = |(kernel, variant, _)| self.pipelines.find(kernel, variant, Compiling::Never).is_none();
        self.compiling == Compiling::Later && variants_of(&planned.plan, &self.tuning, 1).any(is_missing)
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
        let actual = self.surroundings(setup, own)?;
        let (planned, around) = self.plan(setup, actual, scale)?;
        let may_pose = setup.is_plain || self.must_wait(&planned);
        if setup.is_plain && self.compiling == Compiling::Now {
            self.pipelines.of(Posing::kernel_for(&setup.skin));
        }
        let demand = Demand { setup, planned: &planned, around: &around };
        let footprint = Footprint::new(&demand, may_pose);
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
        let needs = setup.features(&self.environment, &actual);
        let mut allocation = Allocation {
            page,
            planned,
            needs,
            around,
            posing: None,
            costs: Default::default(),
            lease,
            regions,
            record,
        };
        allocation.posing = may_pose.then(|| self.posing(setup, &allocation)).transpose()?;
        Ok(allocation)
    }

    pub(super) fn make_ready(&mut self, page: usize) {
        let colliders = COLLIDER_SIZE * self.shared_colliders.least_capacity() as u32;
        let shared = colliders + WIND_SIZE * self.area_winds.len() as u32;
        self.pages[page].make_ready(&self.device, self.pipelines.layout(Bindings::Page), &self.meshes.pool, shared);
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
            let members: Vec<Key> =
                own.batches.iter().flat_map(|batch| &batch.members).chain(&own.plain).copied().collect();
            members.into_iter().try_for_each(|key| self.locate(key))?;
        }
        self.make_ready(page);
        Ok(())
    }

    /// Finds a cloth's regions and its record again, once its lease has moved.
    pub(super) fn locate(&mut self, key: Key) -> Result<()> {
        let Cloth { setup, allocation, .. } = self.cloths.get(key)?;
        let demand = Demand { setup, planned: &allocation.planned, around: &allocation.around };
        let footprint = Footprint::new(&demand, allocation.posing.is_some());
        let regions = footprint.regions(&allocation.lease);
        let record = footprint.record(&regions, |block| self.pages[allocation.page].block_at(block));
        let allocation = &mut self.cloths.get_mut(key)?.allocation;
        (allocation.regions, allocation.record) = (regions, record);
        let Cloth { setup, allocation, .. } = self.cloths.get(key)?;
        let posing = allocation.posing.map(|_| self.posing(setup, allocation)).transpose()?;
        self.cloths.get_mut(key).map(|cloth| cloth.allocation.posing = posing)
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
        let moves = (allocation.planned.plan != cloth.allocation.planned.plan && !setup.is_plain)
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
        if moves {
            self.join(key)?;
        }
        self.update_outgoing(key)
    }

    /// For a change in what is round them. One whose plan and memory already allow for it is only woken.
    pub(super) fn reallocate_all(&mut self, keys: &[Key]) -> Result<()> {
        let warmed = self.pipelines.warmed();
        for &key in keys {
            let Cloth { setup, allocation, colliders, .. } = self.cloths.get(key)?;
            if setup.is_plain {
                self.update_outgoing(key)?;
                continue;
            }
            let actual = self.surroundings(setup, colliders)?;
            let needs = setup.features(&self.environment, &actual);
            let is_served = actual.widened(&allocation.around) == allocation.around
                && allocation.planned.plan.features.contains(needs)
                && warmed.iter().any(|warmed| warmed.has(&allocation.planned.plan));
            if is_served {
                let cloth = self.cloths.get_mut(key)?;
                (cloth.allocation.needs, cloth.pending) = (needs, cloth.pending | Flags::WAKE);
                self.update_outgoing(key)?;
            } else {
                self.reallocate(key, None)?;
            }
        }
        (0..self.pages.len()).for_each(|page| self.make_ready(page));
        Ok(())
    }

    /// Enters a cloth in the lists of its batch and its skeleton.
    pub(super) fn join(&mut self, key: Key) -> Result<()> {
        let cloth = self.cloths.get(key)?;
        if let Some(skeleton) = cloth.setup.skin.skeleton() {
            self.skeletons.get_mut(skeleton)?.wearers.push(key);
        }
        if cloth.setup.is_plain {
            self.pages[cloth.allocation.page].plain.push(key);
            return Ok(());
        }
        let (plan, batches) = (cloth.allocation.planned.plan, &mut self.pages[cloth.allocation.page].batches);
        let index = batches.iter().position(|batch| batch.plan == plan).unwrap_or_else(|| {
            batches.push(Batch::new(plan));
            batches.len() - 1
        });
        batches[index].members.push(key);
        batches[index].compile(&self.pipelines, &self.tuning, self.compiling);
        Ok(())
    }

    pub(super) fn leave(&mut self, key: Key) -> Result<()> {
        let cloth = self.cloths.get(key)?;
        if let Some(skeleton) = cloth.setup.skin.skeleton() {
            self.skeletons.get_mut(skeleton)?.wearers.retain(|&wearer| wearer != key);
        }
        if cloth.setup.is_plain {
            self.pages[cloth.allocation.page].plain.retain(|&member| member != key);
            return Ok(());
        }
        self.pages[cloth.allocation.page].batches.retain_mut(|batch| {
            if batch.plan == cloth.allocation.planned.plan {
                batch.members.retain(|&member| member != key);
                batch.compile(&self.pipelines, &self.tuning, Compiling::Never);
            }
            !batch.members.is_empty()
        });
        Ok(())
    }
}
