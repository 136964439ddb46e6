//! How a cloth meets colliders, and how it meets cloth.

use super::conditions::Conditions;
use crate::cook::Body;
use crate::desc::SelfCollision;
use crate::gpu::record;

/// Cloth keeps at least this share of its spacing from other cloth, or rounding could carry it through.
const MIN_GAP_SHARE: f32 = 0.02;

/// Hz. Meshes are searched at least this often. A plane then stands for a centimetre or two of a running limb.
const SEARCH_RATE: f32 = 180.0;
/// The same, for a cloth whose step is cut into rounds.
pub(crate) const ROUNDS_A_SEARCH: u32 = 3;

record! {
    struct CollisionRecord as "ColliderContact" {
        thickness: f32,
        /// Negative leaves friction to the colliders.
        friction: f32,
        mass_scale: f32,
        /// Substeps from one search of its collider meshes to the next.
        search_period: u32,
        /// The farthest that a vertex is from its particle, m.
        overhang: f32,
    }
}

/// The gap that it keeps from colliders, m.
pub(super) fn thickness(now: &Conditions) -> f32 {
    let radius = match &now.shape.geometry.body {
        Body::Jointed(jointed) => jointed.largest_radius,
        Body::Rope(_) => now.params.rope.radius,
        _ => 0.0,
    };
    now.params.thickness + radius * now.scale
}

/// And from cloth.
pub(super) fn cloth_gap(now: &Conditions) -> f32 {
    let (params, spacing) = (now.params, now.shape.geometry.spacing * now.scale);
    // Others meet a solid's tetrahedra, and must clear what is drawn round them.
    let covered = thickness(now) + now.shape.geometry.volume().map_or(0.0, |volume| volume.bulge * now.scale);
    let usual = if params.self_collision == SelfCollision::Particles { spacing } else { covered };
    params.cloth_distance.unwrap_or(usual).max(MIN_GAP_SHARE * spacing)
}

impl CollisionRecord {
    /// `round_substeps` is for a step of several rounds.
    pub(super) fn new(now: &Conditions, round_substeps: Option<u32>) -> Self {
        let params = now.params;
        Self {
            thickness: thickness(now),
            friction: params.friction.unwrap_or(-1.0),
            mass_scale: params.collision_mass_scale,
            search_period: round_substeps
                .map_or((1.001 / (SEARCH_RATE * now.full_substep_dt)) as u32, |each| each * ROUNDS_A_SEARCH)
                .max(1),
            overhang: now.overhang * now.scale,
        }
    }
}

record! {
    /// `shaders/collision/cloth/tree.wgsl` explains the tree, the lists and the partners.
    struct ClothContactRecord as "ClothContact" {
        /// Metres.
        gap: f32,
        stiffness: f32,
        friction: f32,
        layer: i32,
        /// In `topology`.
        tree_at: u32,
        /// 0 if no pieces abut.
        abutting_at: u32,
        triangle_count: u32,
        item_count: u32,
        leaf_count: u32,
        list_size: u32,
        /// In `inputs`: itself and its named partners, and the collision group. Partners are numbered through both.
        partners_at: u32,
        group_at: u32,
        named_count: u32,
        partner_count: u32,
        /// The bits that number any partner's triangles.
        index_bits: u32,
        /// Its place in the collision group.
        rank: u32,
        leader: u32,
        /// The most that a load can multiply a particle's inertia by; 0 if it bears none.
        most_inertia: f32,
        /// Where the cloths that it sleeps with are listed, itself among them.
        island_at: u32,
        island_count: u32,
        /// Of the hash through which its own particles meet.
        bucket_count: u32,
    }
}

impl ClothContactRecord {
    pub(super) fn fill(&mut self, now: &Conditions) {
        let params = now.params;
        self.gap = cloth_gap(now);
        (self.stiffness, self.friction, self.layer) =
            (params.cloth_stiffness, params.cloth_friction, params.layer as i32);
    }
}

bitflags::bitflags! {
    /// How a partner meets cloth; and in shaders, how a cloth meets that partner.
    #[derive(Clone, Copy)]
    pub(crate) struct Pairing: u32 {
        const PAIRS_SURFACES = 1;
        const PAIRS_PARTICLES = 1 << 1;
        /// Of two cloths, this is the one that lists pairs of edges.
        const PAIRS_EDGES = 1 << 2;
    }
}
