//! What a cloth's constraints carry from one substep to the next. `shaders/constraints/carried.wgsl` has its form.

use std::sync::Arc;

use crate::cook::Layout;
use crate::solver::kernels::Features;
use crate::solver::lease::Allocation;
use crate::solver::region::{Demand, Region, Store};

/// A cloth that only follows its pose or its network is never solved.
pub(crate) fn carries(Demand { setup, planned, .. }: &Demand) -> bool {
    planned.plan.features.contains(Features::CARRIED) && setup.fade.weight.max(setup.fade.target) > 0.0
}

/// What held each particle up in the last substep. Only viscosity needs it, but a cloth that gains viscosity must not
/// lose its forces to a new span.
pub(crate) static SUPPORTS: Region = Region {
    name: "supports",
    store: Store::Carried,
    length: |cloth| if carries(cloth) && cloth.planned.kind.data_pairs > 0 { cloth.particles() } else { 0 },
};

/// Those of each constraint, in the order of its layout.
pub(crate) static FORCES: Region = Region {
    name: "forces",
    store: Store::Carried,
    length: |cloth| {
        let planned = cloth.planned;
        if carries(cloth) { planned.links.cooked_numbers.len() as u32 * planned.kind.carried_pairs } else { 0 }
    },
};

/// Takes what a cloth carries between the order of its layout, which depends on the device and the schedule, and the
/// order of cooking, which does not.
#[derive(Clone)]
pub(crate) struct CarriedOrder {
    layout: Arc<Layout>,
    /// Bytes: of all the supports, and of one constraint's forces.
    supports: usize,
    each: usize,
}

impl CarriedOrder {
    pub fn of(allocation: &Allocation) -> Self {
        let (planned, pair) = (&allocation.planned, size_of::<[u32; 2]>());
        let each = pair * planned.kind.carried_pairs.max(1) as usize;
        Self { layout: planned.links.clone(), supports: pair * allocation.span(&SUPPORTS).len(), each }
    }

    /// The start of each constraint's bytes: as laid out, and as cooked.
    fn starts(&self, bytes: &[u8]) -> impl Iterator<Item = [usize; 2]> {
        let places = (0..(bytes.len() - self.supports) / self.each).zip(&self.layout.cooked_numbers);
        places.map(|(place, &cooked)| [place, cooked as usize].map(|number| self.supports + number * self.each))
    }

    fn reordered(&self, bytes: &[u8], moves: impl Iterator<Item = [usize; 2]>) -> Vec<u8> {
        let mut moved = bytes.to_vec();
        moves.for_each(|[from, to]| moved[to..][..self.each].copy_from_slice(&bytes[from..][..self.each]));
        moved
    }

    pub fn as_cooked(&self, laid_out: &[u8]) -> Vec<u8> {
        self.reordered(laid_out, self.starts(laid_out))
    }

    pub fn as_laid_out(&self, cooked: &[u8]) -> Vec<u8> {
        self.reordered(cooked, self.starts(cooked).map(|[place, cooked]| [cooked, place]))
    }
}
