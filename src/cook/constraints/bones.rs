//! The lengths, angles and rungs of bone cloth. `src/cook/bones/chains.rs` makes their elements.

use super::kind::{Kind, Material, Specimen};
use super::limits::{Limits, Mobilities};
use crate::cook::body::Body;

pub(super) const BONE_CHAINS: Kind = Kind {
    name: "BONE_CHAINS",
    serves: |body, _| matches!(body, Body::Jointed(_)),
    source: include_str!("../../../shaders/constraints/bones.wgsl"),
    data_pairs: 1,
    carried_pairs: 0,
    loop_turns: 2,
    cook: |geometry, order, packing| {
        let elements = geometry.jointed().map_or(&[][..], |jointed| &jointed.elements);
        geometry.lay_out(elements, order, packing)
    },
    // Springs and VRM's rule read these too.
    numbers: &["bone_stiffness", "bone_gravity_scale"],
    material: |Specimen { params, scale, .. }| {
        Material::new([params.bone_stiffness, params.gravity_scale], (scale * scale).recip())
    },
    mobilities: |_, _| Mobilities::default(),
    limits: |_| Limits::default(),
};
