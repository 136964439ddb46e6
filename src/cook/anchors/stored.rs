//! A sheet's anchors among the tables of a cooked file.

use std::sync::Arc;

use super::{Anchors, LiveAnchors};
use crate::cook::constraints::{Mobilities, Weight};
use crate::cook::flexibility::Flexibility;
use crate::cook::geometry::Geometry;
use crate::cook::stored::{Codec, all_under, codec, plain};

plain!(Weight);
codec!(Flexibility { along, on_bias, at_floor });

macro_rules! stored {
    ($($field:ident),*) => {
        impl Anchors {
            /// As they are with no set of pins, and with the mobilities of one kind of constraint.
            pub(in crate::cook) fn put(self: &Arc<Self>, geometry: &Geometry, kind: usize, out: &mut Vec<u8>) {
                let own = self.adapted(geometry, LiveAnchors::default());
                $(own.$field.put(out);)*
                own.mobilities(geometry, kind).0.put(out);
            }

            pub(in crate::cook) fn take(bytes: &mut &[u8], geometry: &Geometry, kind: usize) -> Option<Self> {
                let (inner, live, held_counts, slack, mobilities, adaptation) = Default::default();
                let own =
                    Self { $($field: Codec::take(bytes)?,)* inner, live, held_counts, slack, mobilities, adaptation };
                own.mobilities[kind].set(Mobilities(Codec::take(bytes)?)).ok()?;
                own.fits(geometry).then_some(own)
            }
        }
    };
}

stored!(
    pins,
    maps,
    limits_motion,
    pinned_particles,
    block,
    tether_count,
    pins_at,
    slot_count,
    maps_at,
    drop,
    overhang,
    flexibility,
    is_sling,
    extent,
    weights
);

impl Anchors {
    fn fits(&self, geometry: &Geometry) -> bool {
        let particles = geometry.samples.len();
        Self::check(geometry, &self.pins, &self.maps).is_ok()
            && self.weights.len() == particles
            && self.pinned_particles.len() == self.slot_count as usize
            && self.tether_count as usize <= super::MAX_TETHERS
            && all_under(&self.pinned_particles, particles)
            && all_under(&[self.pins_at, self.maps_at], self.block.pairs.len() + 1)
    }
}
