//! What a cloth is, and the features that follow from that.

use glam::Vec3;

use crate::cook::{AabbTree, Block, ClothShape, HeldSet, Packed};
use crate::desc::{ClothParams, Environment, Key, SelfCollision, Skin};
use crate::solver::collision::{FIRST_LIST_SIZE, Membership, frequency_in_rounds};
use crate::solver::kernels::Features;
use crate::solver::schedule::{Frequency, Load, Planned};

/// Testing this many costs less than listing them.
const FEW_COLLIDERS: usize = 4;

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
    /// The bone cloth whose joints it takes in place of its skeleton's.
    pub follows: Option<Key>,
    pub fade: Fade,
    /// The sets of pins that hold it.
    pub sets: Vec<HeldSet>,
    /// The other cloths that it collides with.
    pub partners: Vec<Key>,
    pub group: Option<Membership>,
    /// Kilograms of other objects that could come to rest on it.
    pub burden: f32,
    /// How many attachments hold it.
    pub attachments: usize,
    /// Elements in each contact list, if it had no partners.
    pub list_size: u32,
    /// Fibres that are keyed back to nothing keep their pipeline.
    pub had_fibers: bool,
    /// It is at the last level of detail, where it has no particles and only follows its pose.
    pub is_plain: bool,
    /// A level that is fading out keeps its pipelines, and so its rounds, when it loses its partners.
    pub had_partners: bool,
}

/// What a cloth's colliders and skeleton ask of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Surroundings {
    /// `SHAPES`, `NON_CAPSULE`, `MESHES`, `FORCES`, `FRICTION`, `MORPHED`, and `TRIANGLES` if any is not a plane.
    pub features: Features,
    /// Room for this many colliders.
    pub capacity: usize,
    /// Of those, its own and its skeleton's.
    pub own: usize,
    pub worn: usize,
    /// Whether a filter could leave some out.
    pub is_filtered: bool,
    /// With those that hold morph weights.
    pub joints: usize,
}

impl Surroundings {
    /// With the other's features too, and as much room.
    pub fn widened(&self, other: &Self) -> Self {
        Self { features: self.features | other.features, capacity: self.capacity.max(other.capacity), ..*self }
    }
}

impl Setup {
    /// Of a cloth by itself.
    pub fn new(shape: &ClothShape, params: &ClothParams, skin: &Skin) -> Self {
        Self {
            shape: shape.clone(),
            params: params.clone(),
            skin: skin.clone(),
            fade: if shape.network.is_some() { Fade { weight: 0.0, target: 0.0, rate: 0.0 } } else { Fade::SIMULATED },
            follows: None,
            sets: Vec::new(),
            partners: Vec::new(),
            group: None,
            burden: 0.0,
            attachments: 0,
            had_fibers: params.has_fibers(),
            list_size: FIRST_LIST_SIZE,
            is_plain: false,
            had_partners: false,
        }
        .adapted()
    }

    /// Call after any change, to bring the shape's anchors up to date.
    pub fn adapted(self) -> Self {
        Self { shape: self.shape.adapted(&self.params, &self.sets), ..self }
    }

    /// Whether its vertices are pushed out of colliders. A pose that is only skinned is shown as it is.
    pub fn keeps_outside(&self) -> bool {
        match self.shape.network {
            Some(_) if self.fade.weight < 1.0 => self.params.keep_outside,
            _ => self.shape.geometry.has_proxy && self.fade.weight > 0.0,
        }
    }

    pub fn frequency(&self, scale: f32, collides: bool, headwind: f32, environment: &Environment) -> Frequency {
        self.params.frequency_for(&self.shape, self.load(scale, collides, headwind), environment)
    }

    pub fn load(&self, scale: f32, collides: bool, headwind: f32) -> Load {
        Load {
            scale: scale.abs(),
            worn: !matches!(self.skin, Skin::None),
            burden: self.burden,
            headwind,
            collides: collides || self.attachments > 0,
        }
    }

    pub fn features(&self, environment: &Environment, around: &Surroundings) -> Features {
        let (params, anchors, envelope) = (&self.params, &self.shape.anchors, self.params.envelope());
        let (collides, limits) = (around.capacity > 0, anchors.limits_motion);
        let has_friction =
            params.friction.map_or(around.features.contains(Features::FRICTION), |friction| friction > 0.0);
        // A plane cannot pass between particles, nor be passed through.
        let bounded = around.features.contains(Features::TRIANGLES);
        let has_triangles = bounded && (params.continuous_collision || params.virtual_particles);
        let preskinned = matches!(self.skin, Skin::Positions { .. });
        let wanted = [
            (Features::TETHERS, params.tethers && anchors.tether_count > 0),
            (Features::COLLIDERS, collides),
            (Features::FRICTION, collides && has_friction),
            (Features::CONTINUOUS, bounded && params.continuous_collision),
            (Features::VIRTUAL, bounded && params.virtual_particles),
            (Features::COVERS, bounded && params.virtual_particles && params.virtual_pattern.is_empty()),
            (Features::TRIANGLES, has_triangles),
            (Features::CURBED, has_triangles && params.collision_mass_scale > 0.0),
            (Features::CANDIDATES, has_triangles || around.capacity > FEW_COLLIDERS),
            (Features::AIR, environment.air_density * envelope.fabric.air_coefficient() > 0.0),
            (Features::NOISY, environment.gusts() > 0.0 || params.random_acceleration != Vec3::ZERO),
            (Features::VISCOUS, envelope.fabric.viscosity > 0.0),
            (Features::FLIES, self.flies()),
            (Features::PRESSURE, params.pressure != 0.0),
            (Features::ATTACHED, self.attachments > 0),
            (Features::TIED, self.attachments > 0 || self.meets_others() || self.group.is_some()),
            (Features::GROUPED, self.group.is_some()),
            (Features::BEARS, self.is_open() || self.bears()),
            (Features::ITERATED, params.iterations > 1),
            (Features::MAPPED, anchors.varies_fabric()),
            (Features::MIXED, self.shape.geometry.regions.is_some()),
            (Features::PIN_SETS, !self.sets.is_empty()),
            (Features::SOFT_PINS, anchors.has_soft_pins()),
            (Features::ANIMATED, limits || preskinned || around.features.is_posed_unseen() || self.fade.is_partial()),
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

    /// Whether its damping acts only on the motion within it.
    pub fn flies(&self) -> bool {
        !self.is_held() && !self.params.damping_brakes_flight && self.params.damping > 0.0
    }

    pub fn is_held(&self) -> bool {
        let anchors = &self.shape.anchors;
        anchors.slot_count > 0 || anchors.limits_motion || self.jointed().is_some()
    }

    pub fn network(&self) -> Option<&Packed> {
        self.shape.network.as_ref().map(|network| &*network.0)
    }

    pub fn posed_joints(&self) -> u32 {
        self.jointed().map_or(0, |jointed| jointed.posed_count)
    }

    pub fn meets_cloth(&self) -> bool {
        self.params.self_collision == SelfCollision::Surfaces || self.meets_others()
    }

    /// Whether it meets every other open member of the collision group.
    pub fn is_open(&self) -> bool {
        self.group.is_some_and(|own| own.is_open)
    }

    pub fn meets_others(&self) -> bool {
        self.is_open() || !self.partners.is_empty() || self.had_partners
    }

    pub fn has_rounds(&self) -> bool {
        self.meets_cloth() || self.attachments > 0
    }

    /// The substeps a second that it takes for at least this many.
    pub fn in_rounds(&self, frequency: f32) -> f32 {
        if self.has_rounds() { frequency_in_rounds(frequency) } else { frequency }
    }

    /// Buckets in the hash through which its particles meet each other; none if they do not.
    pub fn bucket_count(&self) -> u32 {
        let hashed = self.params.self_collision == SelfCollision::Particles;
        if hashed { (self.shape.particle_count() as u32).next_power_of_two().max(64) } else { 0 }
    }

    pub fn meets_surfaces(&self) -> bool {
        self.meets_cloth() && self.params.self_collision != SelfCollision::Particles
    }

    /// Those that it is simulated from, packed now if they have not been.
    pub fn blocks<'a>(&'a self, planned: &'a Planned) -> Vec<&'a Block> {
        let (geometry, features) = (&self.shape.geometry, planned.plan.features);
        let optional = [
            features.contains(Features::TRIANGLES).then(|| geometry.triangles()),
            self.sources(features),
            self.fans(),
            self.network().map(|network| &network.block),
            self.tree().map(|tree| &tree.block),
        ];
        let always = [&geometry.block, &self.shape.anchors.block, &planned.links.block];
        always.into_iter().chain(optional.into_iter().flatten()).collect()
    }

    /// Each particle's place on the vertices: for the caller's skinned ones, or another level's.
    pub fn sources(&self, features: Features) -> Option<&Block> {
        (features.contains(Features::PRESKINNED) || self.shape.level_count() > 1).then(|| self.shape.geometry.sources())
    }

    pub fn pose_table(&self) -> &Block {
        self.shape.pose_table(matches!(self.skin, Skin::Positions { .. }))
    }

    pub fn fans(&self) -> Option<&Block> {
        (self.params.pressure != 0.0).then(|| self.shape.geometry.fans())
    }

    pub fn tree(&self) -> Option<&AabbTree> {
        self.meets_cloth().then(|| self.shape.geometry.tree())
    }
}
