//! Parts of one object that have a material of their own.

use std::borrow::Cow;

use super::fabric::Fabric;
use super::solid::Fiber;
use crate::desc::params::ClothParams;
use crate::desc::table::{Takers, parameters};

/// The most regions, and the most sets of fibres, in one object.
pub(crate) const MAX_REGIONS: usize = 255;

/// Where a region lies. [`ClothParams::regions`] says what it is made of.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// The numbers of a sheet's faces, or of a solid's tetrahedra. One that is in several regions belongs to the last.
    pub elements: Vec<u32>,
    /// Replaces the cloth's [`grain`](crate::CookOptions::grain), in degrees.
    pub grain: Option<f32>,
}

impl Region {
    /// A region with the cloth's own grain.
    pub fn new(elements: impl IntoIterator<Item = u32>) -> Self {
        Self { elements: elements.into_iter().collect(), grain: None }
    }
}

parameters! {
    /// What sets a [`Region`] apart from the rest of its object.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct RegionParams {
        /// What it is made of, in a sheet. `None` is the cloth's own.
        fabric: Option<Fabric> = None;
        /// The gap that it keeps. `None` is the object's own.
        thickness: Option<f32> ["m"] = None => { valid: 0.0..=100.0, slider: 0.0..=0.05, when_on: 0.004 };
        /// The ratio of lengths that it grows to, on top of the object's own. Under 1 it is elastic.
        rest_scale: f32 = 1.0 => { valid: 0.01..=100.0, slider: 0.5..=2.0 };
        /// Its modulus. `None` is the solid's own.
        stiffness: Option<f32> ["Pa"] = None => {
            valid: 0.0..=f32::INFINITY, slider: 1e3..=1e7, when_on: 1e5, takers: Takers::SOLID,
        };
        /// Mass per volume. `None` is the solid's own.
        density: Option<f32> ["kg/m³"] = None => {
            valid: 1e-2..=1e6, slider: 10.0..=1e4, when_on: 1000.0, takers: Takers::SOLID,
        };
        /// Internal damping. `None` is the solid's own.
        viscosity: Option<f32> ["s"] = None => {
            valid: 0.0..=10.0, slider: 0.0..=0.01, when_on: 0.001, takers: Takers::SOLID,
        };
    }
}

/// What one element is made of: its region, and the sets of fibres that run through it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mix {
    pub region: Option<u8>,
    pub fibers: [Option<u8>; 2],
}

impl ClothParams {
    /// A set's, by its place in [`CookOptions::fiber_sets`](crate::CookOptions::fiber_sets). One with no parameters does
    /// not pull.
    pub(crate) fn fiber(&self, set: Option<u8>) -> Fiber {
        set.and_then(|set| self.fibers().nth(set.into())).copied().unwrap_or_default()
    }

    pub(crate) fn fibers(&self) -> impl Iterator<Item = &Fiber> {
        [&self.solid.fiber].into_iter().chain(&self.more_fibers)
    }

    pub(crate) fn has_fibers(&self) -> bool {
        self.fibers().any(|fiber| fiber.stiffness > 0.0)
    }

    /// Without its lists, which no material depends on.
    pub(crate) fn plain(&self) -> Self {
        Self { virtual_pattern: Vec::new(), regions: Vec::new(), more_fibers: Vec::new(), ..*self }
    }

    /// Those of an object that is made of this mix throughout, with the first of its sets of fibres.
    pub(crate) fn of_mix(&self, mix: Mix) -> Self {
        let mut own = self.plain();
        own.solid.fiber = self.fiber(mix.fibers[0]);
        let Some(region) = mix.region.and_then(|region| self.regions.get(usize::from(region))) else { return own };
        if let Some(fabric) = region.fabric {
            (own.fabric, own.convergence) = (fabric, None);
        }
        // Elastic stretches back to the size that it was cut to, whatever it is covered with.
        own.fabric.strain_limit += (1.0 + own.fabric.strain_limit) * (region.rest_scale.recip() - 1.0).max(1e-9);
        own.rest_scale *= region.rest_scale;
        own.thickness = region.thickness.unwrap_or(own.thickness);
        own.solid.stiffness = region.stiffness.unwrap_or(own.solid.stiffness);
        own.solid.density = region.density.unwrap_or(own.solid.density);
        own.solid.viscosity = region.viscosity.unwrap_or(own.solid.viscosity);
        own
    }

    /// Those of one material that is as soft, heavy, thick and loose as any of its regions. What knows no regions, as
    /// tethers do not, is safe with these.
    pub(crate) fn envelope(&self) -> Cow<'_, Self> {
        if self.regions.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut all = self.plain();
        for region in (0..self.regions.len()).map(|region| Some(region as u8)) {
            let own = self.of_mix(Mix { region, ..Mix::default() });
            let (ours, theirs) = (all.fabric, own.fabric);
            all.fabric = Fabric {
                density: ours.density.max(theirs.density),
                warp: ours.warp.min(theirs.warp),
                weft: ours.weft.min(theirs.weft),
                shear: ours.shear.min(theirs.shear),
                viscosity: ours.viscosity.max(theirs.viscosity),
                bending_viscosity: ours.bending_viscosity.max(theirs.bending_viscosity),
                strain_limit: ours.strain_limit.max(theirs.strain_limit),
                drag: ours.drag.max(theirs.air_coefficient()),
                ..ours
            };
            all.convergence = all.convergence.and(own.convergence);
            all.rest_scale = all.rest_scale.max(own.rest_scale);
            all.thickness = all.thickness.max(own.thickness);
            all.solid.viscosity = all.solid.viscosity.max(own.solid.viscosity);
        }
        Cow::Owned(all)
    }
}
