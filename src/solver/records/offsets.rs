//! Where a cloth's data lies. A field that ends in `_at` counts elements from the start of a pool.

use glam::UVec3;

use crate::gpu::{Wgsl, record};

record! {
    /// In `topology`, which holds what was cooked.
    struct TopologyRecord as "Topology" {
        rest_at: u32,
        rings_at: u32,
        vertices_at: u32,
        vertex_count: u32,
        influences_at: u32,
        influence_count: u32,
        anchors_at: u32,
        tether_count: u32,
        pins_at: u32,
        pin_count: u32,
        maps_at: u32,
        /// For posing particles from the caller's skinned vertices.
        sources_at: u32,
        /// The layout of its constraints, whatever their kind.
        links_at: u32,
        link_passes: u32,
        /// Which mix each of them is made of, if that varies.
        tags_at: u32,
        triangles_at: u32,
        triangle_count: u32,
        /// Each particle's triangles, for pressure.
        fans_at: u32,
        /// What a rope, bone cloth or regions keep for each particle.
        body_at: u32,
        /// Pairs that its particles and constraints carry.
        carried_count: u32,
    }
}

record! {
    /// In `inputs`, which is packed anew in every step.
    struct InputsRecord as "Inputs" {
        /// The shared colliders, the skeleton's, and the cloth's own.
        colliders_at: UVec3,
        joints_at: u32,
        collider_counts: UVec3,
        start_joints_at: u32,
        pin_targets_at: u32,
        /// The weights of the virtual particles.
        pattern_at: u32,
        pattern_count: u32,
        winds_at: u32,
        wind_count: u32,
        attachments_at: u32,
        attachment_count: u32,
        /// Words from one of the caller's skinned vertices to the next.
        skinned_stride: u32,
    }
}

record! {
    /// In `inputs` too: a material for each mix of its regions, and the target of each set of pins.
    struct PartsRecord as "Parts" {
        mixes_at: u32,
        pin_sets_at: u32,
        /// From the first joint of a pose to its morph weights.
        weights_offset: u32,
    }
}

record! {
    struct LeapRecord as "Leap" {
        /// In `inputs`: the pose that it is carried over from.
        joints_at: u32,
        /// Metres. The caller's own skinned positions have jumped only if they go farther.
        least_distance: f32,
    }
}

record! {
    struct NetworkRecord as "Network" {
        /// In `topology`.
        weights_at: u32,
        /// In `inputs`.
        descriptors_at: u32,
        /// A factor on the dynamic code.
        motion_scale: f32,
    }
}

pub(crate) const REGION_COUNT: usize = 30;

record! {
    /// In the order of `src/solver/regions.rs`, from which its twin is printed.
    struct RegionStarts {
        starts: [u32; REGION_COUNT],
    }
}

impl Wgsl for RegionStarts {
    fn name() -> String {
        "Regions".into()
    }
}
