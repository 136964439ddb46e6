//! Twins of the structs in `shaders/shared/common.wgsl`, which documents the fields, and the constants that both sides use.

use glam::{IVec3, Vec3, Vec4};

use crate::gpu::record;

/// Seconds under the sleep speed before a cloth sleeps.
pub(crate) const SLEEP_DELAY: f32 = 0.5;
/// Seconds after which the noise repeats. It takes two values a second.
pub(crate) const NOISE_PERIOD: f32 = 1024.0;
/// Elements of `scratch` in a collider.
pub(crate) const LOCAL_COLLIDER_SIZE: u32 = 8;
/// Elements of `scratch` in which a particle keeps its last search of a collider mesh.
pub(crate) const MESH_CACHE_SIZE: u32 = 3;
pub(crate) const COLLIDER_SIZE: u32 = elements::<ColliderRecord>();
pub(crate) const STATUS_SIZE: u32 = elements::<StatusRecord>();

/// The inputs, state and scratch buffers are arrays of 16-byte elements.
const fn elements<T>() -> u32 {
    (size_of::<T>() / size_of::<Vec4>()) as u32
}

bitflags::bitflags! {
    /// What is special about this step for one cloth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u32 {
        /// Start again from the pose.
        const RESET = 1;
        const WAKE = 1 << 1;
        /// The shift is not the identity.
        const SHIFTED = 1 << 2;
        const JUMPED = 1 << 3;
        /// The animated pose in the state holds nothing yet.
        const NEW_ANIMATED_POSE = 1 << 4;
        /// Write the vertices even in sleep.
        const REFRESH = 1 << 5;
        const PIN_TARGETS = 1 << 6;
        const COLLIDERS_MOVE_PINS = 1 << 7;
        const HAS_MAPS = 1 << 8;
        /// The form of stretch, and of fibres.
        const SCALE_INVARIANT = 1 << 9;
        const NONLINEAR = 1 << 10;
        const PLAIN_FIBER = 1 << 11;
        /// Its network runs; and has no past.
        const INFERS = 1 << 12;
        const NEW_NETWORK = 1 << 13;
    }
}

pub(crate) const CAPSULE: u32 = 0;
pub(crate) const BOX: u32 = 1;
pub(crate) const PLANE: u32 = 2;
pub(crate) const MESH: u32 = 3;
pub(crate) const IN_WORLD: u32 = 0;
pub(crate) const IN_FRAME: u32 = 1;
pub(crate) const ON_JOINTS: u32 = 2;

record! {
    struct ClothRecord {
        rotation: [f32; 4],
        start_rotation: [f32; 4],
        shift_rotation: [f32; 4],
        origin: Vec3,
        scale: f32,
        start_offset: Vec3,
        shift_scale: f32,
        last_origin: Vec3,
        time: f32,
        acceleration: Vec3,
        substep_dt: f32,
        frame_velocity: Vec3,
        decay: f32,
        frame_spin: Vec3,
        blend: f32,
        air_velocity: Vec3,
        drag: f32,
        air_spin: Vec3,
        gusts: f32,
        drag_spin: Vec3,
        tether_scale: f32,
        random_acceleration: Vec3,
        seed: u32,
        velocity: Vec3,
        thickness: f32,
        compliance: Vec3,
        inverse_density: f32,
        share: Vec3,
        friction: f32,
        collision_mass_scale: f32,
        sleep_speed: f32,
        distance_scale: f32,
        size: f32,
        flags: u32,
        substeps: u32,
        iterations: u32,
        particle_count: u32,
        vertex_count: u32,
        rest_at: u32,
        rings_at: u32,
        vertices_at: u32,
        influences_at: u32,
        influence_count: u32,
        anchors_at: u32,
        tether_count: u32,
        pins_at: u32,
        pin_count: u32,
        maps_at: u32,
        sources_at: u32,
        links_at: u32,
        link_passes: u32,
        triangles_at: u32,
        triangle_passes: u32,
        colliders_at: [u32; 3],
        joints_at: u32,
        collider_counts: [u32; 3],
        start_joints_at: u32,
        pin_targets_at: u32,
        pattern_at: u32,
        pattern_count: u32,
        state_at: u32,
        animated_pose_at: u32,
        pin_paths_at: u32,
        local_colliders_at: u32,
        work_at: u32,
        multipliers_at: u32,
        frames_at: u32,
        skinned_at: u32,
        skinned_stride: u32,
        output_at: u32,
        spacing: f32,
        force_sums_at: u32,
        round_substeps: u32,
        rounds_at: u32,
        sums_at: u32,
        tree_at: u32,
        triangle_count: u32,
        edge_count: u32,
        leaf_count: u32,
        list_size: u32,
        partners_at: u32,
        partner_count: u32,
        leader: u32,
        layer: i32,
        contact_gap: f32,
        contact_stiffness: f32,
        cloth_friction: f32,
        pushes_at: u32,
        hash_at: u32,
        bucket_count: u32,
        mesh_cache_at: u32,
        weft_compliance: f32,
        viscosity: f32,
        strain_limit: f32,
        pressure: f32,
        fans_at: u32,
        top_wind: f32,
        air_shares: [f32; 2],
        winds_at: u32,
        wind_count: u32,
        attachments_at: u32,
        attachment_count: u32,
        sweeps: u32,
        sweep_rate: f32,
        body_at: u32,
        ticks: u32,
        since_tick: f32,
        network_at: u32,
        motion_scale: f32,
        padding_a: u32,
        padding_b: [u32; 2],
    }
}

record! {
    struct StatusRecord {
        drift: Vec3,
        calm: f32,
        low: Vec3,
        near_count: u32,
        high: Vec3,
        collider_travel: f32,
        is_broken: u32,
        recoveries: u32,
        padding: [u32; 2],
    }
}

record! {
    struct ShapeRecord {
        a: Vec4,
        b: Vec4,
        rotation: Vec4,
    }
}

record! {
    /// The twin of `Collider` in `shaders/collision/colliders.wgsl`.
    struct ColliderRecord {
        start: ShapeRecord,
        end: ShapeRecord,
        kind_and_space: u32,
        joints: u32,
        friction: [f32; 2],
    }
}

/// Elements of `inputs`.
pub(crate) const WIND_SIZE: u32 = 4;

/// Words of `counters` for each particle.
pub(crate) const SUM_SIZE: u32 = 7;

bitflags::bitflags! {
    /// How a cloth meets one partner.
    #[derive(Clone, Copy)]
    pub(crate) struct Pairing: u32 {
        const PAIRS_SURFACES = 1;
        const PAIRS_PARTICLES = 1 << 1;
        /// Of two cloths, this is the one that lists pairs of edges.
        const PAIRS_EDGES = 1 << 2;
    }
}

record! {
    struct ForceSum {
        impulse: IVec3,
        /// About the origin of cloth space.
        angular_impulse: IVec3,
        pivot: Vec3,
        /// N, and N·m, for each step of the sums.
        units: [f32; 2],
    }
}

/// Words.
pub(crate) const FORCE_SUM_SIZE: u32 = (size_of::<ForceSum>() / 4) as u32;
