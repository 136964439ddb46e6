//! A cloth as the host keeps it, and what it needs of the GPU.

use glam::Vec3;

use super::motion::Motion;
use crate::cook::{AabbTree, Block, ClothShape, History, Packed};
use crate::desc::{ClothParams, Environment, Key, MAX_PATTERN, Model, SelfCollision, Skin};
use crate::solver::collision::ColliderSet;
use crate::solver::kernels::{
    COLLIDER_SIZE, ClothRecord, FORCE_SUM_SIZE, Features, Flags, LOCAL_COLLIDER_SIZE, MESH_CACHE_SIZE, STATUS_SIZE,
    SUM_SIZE,
};
use crate::solver::page::{Lease, Needs, Page};
use crate::solver::schedule::{Load, Planned, Route};

/// Hz. Above this, corrections are too small to survive being added to an f32 position.
const PRECISE_FREQUENCY: f32 = 4800.0;

/// The weight of the simulation against the skinned pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fade {
    pub weight: f32,
    pub target: f32,
    /// 1/s.
    pub rate: f32,
}

impl Fade {
    pub const SIMULATED: Self = Self { weight: 1.0, target: 1.0, rate: 0.0 };

    pub fn is_partial(&self) -> bool {
        self.weight < 1.0 || self.target < 1.0
    }
}

/// What an edit can change that may need other pipelines or memory.
#[derive(Clone)]
pub(crate) struct Setup {
    pub shape: ClothShape,
    pub params: ClothParams,
    pub skin: Skin,
    pub fade: Fade,
    /// The other cloths that it collides with.
    pub partners: Vec<Key>,
    /// How many attachments hold it.
    pub attachments: usize,
    /// Elements in each contact list.
    pub list_size: u32,
    /// Fibres that are keyed back to nothing keep their pipeline.
    pub had_fibers: bool,
}

/// A cloth's place on the GPU.
pub(crate) struct Allocation {
    pub page: usize,
    pub planned: Planned,
    pub lease: Lease,
    /// With the fields that no step changes filled in.
    pub record: ClothRecord,
}

pub(crate) struct Cloth {
    pub setup: Setup,
    pub allocation: Allocation,
    pub motion: Motion,
    pub colliders: ColliderSet,
    /// World positions by pin slot; empty while there are none.
    pub pin_targets: Vec<Option<Vec3>>,
    /// Seconds, for the noise.
    pub time: f32,
    /// Seconds since VRM's rule or its network last ticked.
    pub since_tick: f32,
    /// What its network knows of the body, while that runs.
    pub history: Option<History>,
    /// For the next step.
    pub pending: Flags,
}

impl Cloth {
    /// Substeps a second.
    pub fn frequency(&self, scale: f32, environment: &Environment) -> f32 {
        self.setup.frequency(scale, self.allocation.planned.plan.features.contains(Features::COLLIDERS), environment)
    }
}

/// What a cloth's colliders and skeleton ask of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Surroundings {
    /// `NON_CAPSULE`, `MESHES`, `FORCES`, `FRICTION`, and `TRIANGLES` if any is not a plane.
    pub features: Features,
    /// Room for this many colliders.
    pub capacity: usize,
    /// Of those, the ones that are not shared by every cloth.
    pub unshared: usize,
    pub joints: usize,
}

/// Where each of several parts starts, when they lie one after another from `next`.
fn starts<const N: usize>(mut next: u32, lengths: [u32; N]) -> [u32; N] {
    lengths.map(|length| {
        next += length;
        next - length
    })
}

impl Setup {
    /// Substeps a second.
    pub fn frequency(&self, scale: f32, collides: bool, environment: &Environment) -> f32 {
        let load = Load { scale, worn: !matches!(self.skin, Skin::None), collides: collides || self.attachments > 0 };
        self.params.frequency_for(&self.shape, load, environment)
    }

    pub fn features(&self, environment: &Environment, around: &Surroundings, scale: f32) -> Features {
        let (params, anchors) = (&self.params, &self.shape.anchors);
        let (collides, limits) = (around.capacity > 0, anchors.maps.limits_motion());
        let has_friction =
            params.friction.map_or(around.features.contains(Features::FRICTION), |friction| friction > 0.0);
        // A plane cannot pass between particles, nor be passed through.
        let bounded = around.features.contains(Features::TRIANGLES);
        let preskinned = matches!(self.skin, Skin::Positions { .. });
        let wanted = [
            (Features::TETHERS, params.tethers && anchors.tether_count > 0),
            (Features::COLLIDERS, collides),
            (Features::FRICTION, collides && has_friction),
            (Features::CONTINUOUS, bounded && params.continuous_collision),
            (Features::VIRTUAL, bounded && params.virtual_particles),
            (Features::TRIANGLES, bounded && (params.continuous_collision || params.virtual_particles)),
            (Features::AIR, environment.air_density * params.fabric.air_coefficient() > 0.0),
            (Features::NOISY, environment.gusts() > 0.0 || params.random_acceleration != Vec3::ZERO),
            (
                Features::PRECISE,
                self.frequency(scale, collides, environment) > PRECISE_FREQUENCY || params.model != Model::Links,
            ),
            (Features::WOVEN, params.model == Model::Woven),
            (Features::MEMBRANE, matches!(params.model, Model::Stretch(_))),
            (Features::PRESSURE, params.pressure != 0.0),
            (Features::ATTACHED, self.attachments > 0),
            (Features::ITERATED, params.iterations > 1),
            (Features::MAPPED, anchors.maps.varies_fabric()),
            (Features::ANIMATED, limits || preskinned || self.fade.is_partial()),
            (Features::LIMITS, limits),
            (Features::SKINNED, matches!(self.skin, Skin::Skeleton(_))),
            (Features::PRESKINNED, preskinned),
            (Features::ROUNDS, self.meets_cloth()),
            (Features::SURFACES, self.meets_surfaces()),
            (Features::HASHED, self.bucket_count() > 0),
        ];
        let own: Features = wanted.into_iter().filter(|(_, on)| *on).map(|(feature, _)| feature).collect();
        self.body_features(own | (around.features - Features::FRICTION - Features::TRIANGLES), environment)
    }

    pub fn network(&self) -> Option<&Packed> {
        self.shape.network.as_ref().map(|network| &*network.0)
    }

    fn posed_joints(&self) -> u32 {
        self.jointed().map_or(0, |jointed| jointed.posed_count)
    }

    fn meets_surfaces(&self) -> bool {
        self.meets_cloth() && self.params.self_collision != SelfCollision::Particles
    }

    fn fans(&self) -> Option<&Block> {
        (self.params.pressure != 0.0).then(|| self.shape.geometry.fans())
    }

    fn tree(&self) -> Option<&AabbTree> {
        self.meets_cloth().then(|| self.shape.geometry.tree())
    }

    /// Elements of scratch for rounds of contact, as `shaders/collision/cloth/pairs.wgsl` lays them out.
    fn round_scratch(&self, tree: &AabbTree) -> u32 {
        let particles = self.shape.particle_count() as u32;
        let lists = particles + if self.meets_surfaces() { tree.edge_count } else { 0 };
        lists.saturating_mul(self.list_size).min(1 << 30) + 2 + 3 * particles + 4 * tree.leaf_count
    }

    fn force_sum_words(around: &Surroundings) -> u32 {
        if around.features.contains(Features::FORCES) { FORCE_SUM_SIZE * around.capacity as u32 } else { 0 }
    }

    /// Words of counters for force sums, the count of full lists with the sums of rounds, and the hash.
    fn counter_parts(&self, around: &Surroundings) -> [u32; 3] {
        let (particles, buckets) = (self.shape.particle_count() as u32, self.bucket_count());
        let sums = if self.meets_cloth() { 1 + SUM_SIZE * particles } else { buckets.min(1) };
        [Self::force_sum_words(around), sums, if buckets > 0 { 2 * buckets + particles } else { 0 }]
    }

    /// Elements of scratch for each use, in the order that `fixed_record` names them.
    fn scratch_parts(&self, planned: &Planned, around: &Surroundings) -> [u32; 9] {
        let each_if =
            |feature| if planned.plan.features.intersects(feature) { self.shape.particle_count() as u32 } else { 0 };
        let particles = self.shape.particle_count() as u32;
        let copies = match planned.plan.route {
            Route::Resident => 0,
            Route::Tiled | Route::PerColour => 1,
            Route::Jacobi => 2,
            Route::Projective => 6,
        };
        [
            2 * self.shape.anchors.pinned_particles.len() as u32,
            LOCAL_COLLIDER_SIZE * around.capacity as u32,
            copies * particles,
            if self.params.iterations > 1 && planned.plan.route != Route::Projective {
                planned.links.block.end()
            } else {
                0
            },
            if planned.plan.has_proxy { 3 * particles } else { 2 * self.posed_joints() },
            self.skin.copied_bytes(self.shape.geometry.input_count).div_ceil(16) as u32,
            self.tree().map_or(0, |tree| self.round_scratch(tree)),
            each_if(Features::HASHED | Features::PRESSURE),
            each_if(Features::MESHES) * MESH_CACHE_SIZE,
        ]
    }

    pub fn needs<'a>(&'a self, planned: &'a Planned, sources: Option<&'a Block>, around: &Surroundings) -> Needs<'a> {
        let (geometry, anchors) = (&self.shape.geometry, &self.shape.anchors);
        let particles = self.shape.particle_count() as u32;
        let blocks = [&geometry.block, &anchors.block, &planned.links.block].into_iter();
        let pattern = self.params.virtual_pattern.len().min(MAX_PATTERN);
        Needs {
            blocks: blocks
                .chain(planned.triangles.as_ref().map(|layout| &layout.block))
                .chain(sources)
                .chain(self.fans())
                .chain(self.network().map(|network| &network.block))
                .chain(self.tree().map(|tree| &tree.block))
                .collect(),
            state: STATUS_SIZE
                + 2 * particles
                + 4 * self.posed_joints()
                + self.network().map_or(0, |network| 2 * particles + network.width),
            animated_pose: if planned.plan.features.contains(Features::ANIMATED) { 2 * particles } else { 0 },
            scratch: self.scratch_parts(planned, around).iter().sum(),
            output: geometry.mesh.positions.len() as u32,
            counters: self.counter_parts(around).iter().sum(),
            // The two are for the entry of a batch that this cloth may be alone in, and for itself as a partner.
            inputs: (2
                + 2 * self.attachments
                + self.partners.len()
                + pattern
                + anchors.pinned_particles.len()
                + 6 * around.joints
                + self.network().map_or(0, Packed::input_size)) as u32
                + COLLIDER_SIZE * around.unshared as u32,
        }
    }

    pub fn fixed_record(
        &self,
        page: &Page,
        planned: &Planned,
        lease: &Lease,
        sources: Option<&Block>,
        around: &Surroundings,
    ) -> ClothRecord {
        let (geometry, anchors, params) = (&self.shape.geometry, &self.shape.anchors, &self.params);
        let (rest_at, anchors_at) = (page.block_at(&geometry.block), page.block_at(&anchors.block));
        let [
            pin_paths_at,
            local_colliders_at,
            work_at,
            multipliers_at,
            frames_at,
            skinned_at,
            rounds_at,
            pushes_at,
            mesh_cache_at,
        ] = starts(lease.scratch.start, self.scratch_parts(planned, around));
        let [force_sums_at, sums_at, hash_at] = starts(lease.counters.start, self.counter_parts(around));
        ClothRecord {
            random_acceleration: params.random_acceleration,
            seed: params.seed,
            pressure: params.pressure,
            fans_at: self.fans().map_or(0, |block| page.block_at(block)),
            strain_limit: params.fabric.strain_limit.min(1e9),
            thickness: params.thickness,
            friction: params.friction.unwrap_or(-1.0),
            collision_mass_scale: params.collision_mass_scale,
            // A sleeping cloth could not be pushed by its partners.
            sleep_speed: params
                .sleep_speed
                .filter(|_| self.partners.is_empty() && self.attachments == 0)
                .unwrap_or(-1.0),
            rounds_at,
            sums_at,
            hash_at,
            pushes_at,
            mesh_cache_at,
            bucket_count: self.bucket_count(),
            tree_at: self.tree().map_or(0, |tree| page.block_at(&tree.block)),
            triangle_count: self.tree().map_or(0, |tree| tree.triangle_count),
            edge_count: self.tree().map_or(0, |tree| tree.edge_count),
            leaf_count: self.tree().map_or(0, |tree| tree.leaf_count),
            list_size: self.list_size,
            layer: params.layer as i32,
            contact_stiffness: params.cloth_stiffness,
            cloth_friction: params.cloth_friction,
            iterations: params.iterations,
            particle_count: self.shape.particle_count() as u32,
            vertex_count: lease.output.len() as u32,
            rings_at: rest_at + geometry.rings_at,
            body_at: rest_at + geometry.body_at,
            network_at: self.network().map_or(0, |network| page.block_at(&network.block)),
            vertices_at: rest_at + geometry.vertices_at,
            influences_at: rest_at + geometry.influences_at,
            influence_count: geometry.influence_count,
            tether_count: anchors.tether_count,
            pins_at: anchors_at + anchors.pins_at,
            pin_count: anchors.pinned_particles.len() as u32,
            maps_at: anchors_at + anchors.maps_at,
            sources_at: sources.map_or(0, |block| page.block_at(block)),
            links_at: page.block_at(&planned.links.block),
            link_passes: planned.links.passes.len() as u32,
            triangles_at: planned.triangles.as_ref().map_or(0, |layout| page.block_at(&layout.block)),
            triangle_passes: planned.triangles.as_ref().map_or(0, |layout| layout.passes.len() as u32),
            state_at: lease.state.start,
            animated_pose_at: lease.animated_pose.start,
            force_sums_at,
            output_at: lease.output.start,
            rest_at,
            anchors_at,
            pin_paths_at,
            local_colliders_at,
            work_at,
            multipliers_at,
            frames_at,
            skinned_at,
            ..ClothRecord::default()
        }
    }
}
