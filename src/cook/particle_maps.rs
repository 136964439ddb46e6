//! The per-vertex maps, as each particle has them.

use super::block::Pair;
use crate::desc::VertexMaps;
use crate::mesh::Sample;

/// Metres. Stands for an unlimited distance, since shaders cannot rely on infinity.
const UNLIMITED: f32 = 1e9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ParticleMaps {
    pub max_distance: f32,
    backstop: f32,
    pub mass: f32,
    pub stiffness: f32,
    pub collides: f32,
}

impl ParticleMaps {
    pub const NONE: Self =
        Self { max_distance: UNLIMITED, backstop: UNLIMITED, mass: 1.0, stiffness: 1.0, collides: 1.0 };

    pub fn pack(&self) -> [Pair; 2] {
        [[self.max_distance, self.backstop], [self.mass.recip(), self.stiffness]].map(|pair| pair.map(f32::to_bits))
    }
}

impl VertexMaps {
    /// Whether any free vertex is held near its skinned position.
    pub(crate) fn limits_motion(&self) -> bool {
        self.max_distance.iter().any(|&distance| distance > 0.0 && distance < UNLIMITED)
            || self.backstop.iter().any(|&distance| distance < UNLIMITED)
    }

    pub(crate) fn varies_fabric(&self) -> bool {
        !self.mass.is_empty() || !self.stiffness.is_empty()
    }

    /// Empty if there are no maps. A list of `inner` has the particles' own values.
    pub(crate) fn per_particle(&self, samples: &[Sample], inner: &Self) -> Vec<ParticleMaps> {
        if *self == Self::default() {
            return Vec::new();
        }
        let own = |(particle, sample): (usize, &Sample)| {
            let blend = |list: fn(&Self) -> &Vec<f32>, absent: f32| {
                let weighted = sample.parts().map(|(vertex, weight)| list(self)[vertex].min(UNLIMITED) * weight);
                let given = list(inner).get(particle).map(|value| value.min(UNLIMITED));
                given.unwrap_or_else(|| if list(self).is_empty() { absent } else { weighted.sum() })
            };
            ParticleMaps {
                max_distance: blend(|maps| &maps.max_distance, UNLIMITED),
                backstop: blend(|maps| &maps.backstop, UNLIMITED),
                mass: blend(|maps| &maps.mass, 1.0),
                stiffness: blend(|maps| &maps.stiffness, 1.0),
                collides: blend(|maps| &maps.collides, 1.0),
            }
        };
        samples.iter().enumerate().map(own).collect()
    }
}
