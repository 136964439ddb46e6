//! A cloth's sets of pins in a snapshot: the last serial, and for each set a record and its two lists.

use glam::{Quat, Vec3};

use super::{Grip, Grips, MAX_SETS, check_set};
use crate::cook::{Geometry, HeldSet};
use crate::desc::PinSet;
use crate::gpu::record;
use crate::transform::Transform;

record! {
    struct SavedSet {
        number: u32,
        serial: u32,
        strength: f32,
        /// Of its target. The scale is 0 if it has none.
        rotation: [f32; 4],
        translation: Vec3,
        scale: f32,
        /// Of its vertices, and of its particles.
        counts: [u32; 2],
    }
}

#[derive(Default)]
pub(crate) struct SavedSets {
    pub sets: Vec<HeldSet>,
    pub grips: Grips,
}

impl SavedSets {
    pub fn to_bytes(sets: &[HeldSet], grips: &Grips) -> Vec<u8> {
        let mut bytes = grips.last_serial.to_le_bytes().to_vec();
        for (set, &Grip { number, serial, strength, target }) in sets.iter().zip(&grips.grips) {
            let Transform { translation, rotation, scale } =
                target.map_or(Transform { scale: 0.0, ..Transform::IDENTITY }, |path| path[0]);
            let counts = [set.vertices.len() as u32, set.particles.len() as u32];
            let saved =
                SavedSet { number, serial, strength, rotation: rotation.to_array(), translation, scale, counts };
            bytes.extend(bytemuck::bytes_of(&saved));
            bytes.extend(set.vertices.iter().chain(&set.particles).flat_map(|word| word.to_le_bytes()));
        }
        bytes
    }

    /// `None` if they are not of this geometry. No bytes are no sets.
    pub fn read(bytes: &[u8], geometry: &Geometry) -> Option<Self> {
        let (serial, mut rest) = bytes.split_first_chunk().unwrap_or((&[0; 4], &[]));
        let mut own = Self::default();
        own.grips.last_serial = u32::from_le_bytes(*serial);
        while !rest.is_empty() {
            let saved: SavedSet = bytemuck::pod_read_unaligned(rest.split_off(..size_of::<SavedSet>())?);
            let mut list =
                |count: u32| rest.split_off(..(count as usize).checked_mul(4)?).map(bytemuck::pod_collect_to_vec);
            let SavedSet { number, serial, strength, counts, .. } = saved;
            let set = HeldSet { vertices: list(counts[0])?, particles: list(counts[1])?, is_soft: strength < 1.0 };
            let target = Transform::new(saved.translation, Quat::from_array(saved.rotation), saved.scale);
            let target = (saved.scale != 0.0).then_some(target);
            check_set(&set, geometry).and(PinSet { strength, target, ..PinSet::new([]) }.check()).ok()?;
            own.sets.push(set);
            own.grips.grips.push(Grip { number, serial, strength, target: target.map(|target| [target; 2]) });
        }
        (own.sets.len() <= MAX_SETS).then_some(own)
    }
}
