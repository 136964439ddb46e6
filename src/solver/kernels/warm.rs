//! Compiles ahead of time. A warmed plan has every feature that a game said it would use, and stands in for the
//! narrower plans of its cloths. So one set of pipelines serves where each combination would need its own.

use super::features::{Features, features};
use super::kernel::Kernel;
use super::pipelines::Pipelines;
use crate::cook::ClothShape;
use crate::desc::{ClothParams, Environment, Key, SkeletonId, Skin};
use crate::error::Result;
use crate::gpu;
use crate::solver::cloth::{Setup, Surroundings};
use crate::solver::collision::MESH_KERNELS;
use crate::solver::detail::DETAIL_KERNELS;
use crate::solver::gameplay::KICK;
use crate::solver::queries::QUERY_KERNELS;
use crate::solver::records::{CACHED_COLLIDERS, MAX_COLLIDERS};
use crate::solver::schedule::{Plan, Planned, Schedule, Tuning, variants_of};
use crate::solver::skeleton::TAKE_JOINTS;

bitflags::bitflags! {
    /// What a game will do with a shape, for [`Pipelines::warm`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Uses: u32 {
        /// A skeleton poses it, from [`set_joints`](crate::Solver::set_joints). With none of these three, nothing does.
        const SKELETON = 1;
        /// One does from a [`JointBuffer`](crate::JointBuffer).
        const JOINT_BUFFER = 1 << 1;
        /// [`Skin::Positions`] does.
        const POSITIONS = 1 << 2;
        /// Up to 32 spheres, capsules, boxes and planes.
        const COLLIDERS = 1 << 3;
        /// Those, and any number for every cloth.
        const WORLD_COLLIDERS = 1 << 4;
        /// Colliders that are meshes.
        const MESH_COLLIDERS = 1 << 5;
        /// Colliders that report their force.
        const FORCES = 1 << 6;
        /// Gusts, area winds and random acceleration.
        const WIND = 1 << 7;
        /// [`Solver::fade`](crate::Solver::fade).
        const FADES = 1 << 8;
        /// It loses all its pins.
        const UNPINNING = 1 << 9;
        /// It collides with other cloths.
        const PARTNERS = 1 << 10;
    }
}

impl Uses {
    /// Only features that do nothing to a cloth which has no need of them.
    fn surroundings(self) -> Surroundings {
        let shapes = features![SHAPES, NON_CAPSULE, TRIANGLES, FRICTION];
        let rows = [
            (Self::COLLIDERS, shapes, CACHED_COLLIDERS),
            (Self::WORLD_COLLIDERS, shapes | Features::WORLD, MAX_COLLIDERS),
            (Self::MESH_COLLIDERS, features![MESHES, TRIANGLES, FRICTION], CACHED_COLLIDERS),
            (Self::FORCES, Features::FORCES, CACHED_COLLIDERS),
            (Self::WIND, features![AIR, NOISY, AREA_WINDS], 0),
            (Self::FADES, Features::ANIMATED, 0),
        ];
        let used = rows.into_iter().filter(|row| self.contains(row.0));
        let spare = |(_, features, room)| Surroundings { features, capacity: room as usize, ..Default::default() };
        used.map(spare).fold(Surroundings::default(), |all, own| all.widened(&own))
    }
}

/// A plan whose pipelines are ready.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Warmed {
    /// What it has beyond the needs of a cloth by itself.
    spare: Surroundings,
    /// Before planning added its own.
    features: Features,
    plan: Plan,
}

impl Warmed {
    /// Sorts the cheaper of two that serve a cloth first.
    pub fn breadth(&self) -> (u32, u32) {
        (self.features.bits().count_ones(), (Features::OF_CACHES - self.plan.features).bits().count_ones())
    }

    pub fn has(&self, plan: &Plan) -> bool {
        self.plan == *plan
    }

    /// The cloth's plan and surroundings with these pipelines, if they can serve it.
    pub fn serve(
        &self,
        setup: &Setup,
        (around, environment): (&Surroundings, &Environment),
        plan: impl FnOnce(Features, usize, Option<&Plan>) -> Result<Planned>,
    ) -> Option<(Planned, Surroundings)> {
        let around = around.widened(&self.spare);
        if setup.features(environment, &around) != self.features {
            return None;
        }
        let planned = plan(self.features, around.capacity, Some(&self.plan))
            .ok()
            .filter(|own| self.plan.can_replace(&own.plan))?;
        Some((Planned { plan: self.plan, ..planned }, around))
    }
}

/// Those that no plan dispatches. They are small, and the same for every cloth.
pub(super) fn unplanned_kernels() -> impl Iterator<Item = &'static Kernel> {
    MESH_KERNELS.iter().chain(DETAIL_KERNELS).chain(QUERY_KERNELS).chain([&KICK, &TAKE_JOINTS])
}

/// Stands for a skeleton or a partner that the cloth will have.
const SOME_KEY: Key = Key { slot: 0, generation: 0 };

impl Pipelines {
    /// Compiles what cloths of this shape need, at each of its levels of detail, with these parameters and any mixture
    /// of `uses`. It also packs the tables that adding the first one would. It takes seconds, so call it while loading,
    /// from any thread.
    ///
    /// Those cloths then share one set of pipelines that has all of `uses`. That is a little slower than one with only
    /// what they need, so warm a crowd with its own `uses` too: a cloth takes the narrowest set that serves it.
    pub fn warm(&self, shape: &ClothShape, params: &ClothParams, uses: Uses) -> Result<()> {
        params.check()?;
        self.warm_unplanned();
        let mut shapes = Vec::from_iter((0..shape.level_count()).map(|level| shape.at_level(level)));
        if uses.contains(Uses::UNPINNING) {
            let free = shape.anchored(Vec::new(), shape.maps().clone(), Default::default())?;
            shapes.extend((0..free.level_count()).map(|level| free.at_level(level)));
        }
        for (skin, of_skin) in self.skins(shape, uses) {
            shape.pose_table(matches!(skin, Skin::Positions { .. }));
            for shape in &shapes {
                let alone = Setup::new(shape, params, &skin);
                self.warm_setup(&alone, uses, of_skin)?;
                // With partners that it must bear up, and with others.
                for burden in [0.0, 1.0].into_iter().filter(|_| uses.contains(Uses::PARTNERS)) {
                    self.warm_setup(&Setup { partners: vec![SOME_KEY], burden, ..alone.clone() }, uses, of_skin)?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn warm_unplanned(&self) {
        unplanned_kernels().for_each(|kernel| _ = self.of(kernel));
    }

    /// Each with the features that its skeleton would bring.
    fn skins(&self, shape: &ClothShape, uses: Uses) -> Vec<(Skin, Features)> {
        let mut skins = Vec::new();
        let morphs = [Features::empty(), Features::MORPHED];
        for &morphed in &morphs[..1 + usize::from(shape.geometry.morph_count > 0)] {
            for (used, own) in [(Uses::SKELETON, morphed), (Uses::JOINT_BUFFER, morphed | Features::JOINT_BUFFER)] {
                skins.extend(uses.contains(used).then_some((Skin::Skeleton(SkeletonId(SOME_KEY)), own)));
            }
        }
        if uses.contains(Uses::POSITIONS) {
            let buffer = gpu::buffer(self.device(), "drapery.warm", 4, wgpu::BufferUsages::COPY_SRC);
            skins.push((Skin::Positions { buffer, offset: 0, stride: 12 }, Features::empty()));
        }
        if skins.is_empty() { vec![(Skin::None, Features::empty())] } else { skins }
    }

    fn warm_setup(&self, setup: &Setup, uses: Uses, of_skin: Features) -> Result<()> {
        setup.check_body()?;
        let (tuning, environment) = (Tuning::new(self.device(), Schedule::Tuned), Environment::default());
        let mut spare = uses.surroundings();
        // It may be in a vacuum.
        spare.features |= setup.features(&environment, &spare) & Features::AIR;
        let around = Surroundings { features: spare.features | of_skin, ..spare };
        let features = setup.features(&environment, &around);
        let frequency = setup.frequency(1.0, around.capacity > 0, 0.0, &environment).taken;
        let planned = tuning.plan(setup, features, around.capacity, frequency, 1.0, None)?;
        setup.blocks(&planned);
        // A cloth loses its cells to a higher frequency.
        let without_cells = Plan { features: planned.plan.features - Features::CACHES_CELLS, ..planned.plan };
        for plan in [planned.plan, without_cells] {
            for cloth_count in [1, usize::MAX] {
                variants_of(&plan, &tuning, cloth_count).for_each(|(kernel, own, _)| _ = self.compile(kernel, own));
            }
            self.add_warmed(Warmed { spare, features, plan });
        }
        Ok(())
    }
}
