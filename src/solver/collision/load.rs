//! Lets contact between objects carry a load.
//!
//! A round's pushes move a particle by part of the gap at most, so a light one could bear only about 70 times its own
//! weight. One that is pushed hard therefore gains inertia, but no weight, which leaves every force at rest as it was.

use crate::desc::{ClothId, Key, Skin};
use crate::error::Result;
use crate::solver::Solver;
use crate::solver::cloth::{Cloth, Setup};
use crate::solver::kernels::Features;
use crate::solver::region::{Region, Store};

/// A particle's most inertia over its mass, for each multiple of its object's mass that rests on it. This much bears a
/// load on a three-hundredth of the object.
const INERTIA_FOR_LOAD: f32 = 4.0;

/// For each particle: the inertia that it has gained, over its mass; and the weight of its pushes in each pass of the
/// last round that had any.
pub(crate) static BURDENS: Region = Region {
    name: "burdens",
    store: Store::AnimatedPose,
    length: |cloth| cloth.per_particle_if(Features::BEARS | Features::ROUNDS, 1),
};

impl Setup {
    /// Garments among themselves hang on their wearer, and not on each other.
    pub fn bears(&self) -> bool {
        let is_garment = self.shape.geometry.body.is_sheet() && self.is_held() && !matches!(self.skin, Skin::None);
        self.meets_others() && (self.burden > 0.0 || !is_garment)
    }

    pub fn most_inertia(&self, scale: f32) -> f32 {
        match self.bears() {
            true => INERTIA_FOR_LOAD * (self.burden / self.shape.mass(&self.params, scale)).max(1.0),
            false => 0.0,
        }
    }
}

impl Cloth {
    /// Kilograms that it could lay on another. A sheet or a rope that is held hangs on what holds it.
    fn load(&self) -> f32 {
        let setup = &self.setup;
        let hangs = setup.shape.geometry.volume().is_none() && setup.is_held();
        if hangs || !setup.meets_others() {
            0.0
        } else {
            setup.shape.mass(&setup.params, self.motion.target.scale.abs())
        }
    }
}

impl Solver {
    /// Brings the burdens of these cloths up to date.
    pub(crate) fn weigh(&mut self, keys: &[Key]) -> Result<()> {
        let mut of_group = None;
        for &key in keys {
            let cloth = self.cloths.get(key)?;
            let named = cloth.setup.partners.iter().map(|&partner| self.cloths.get(partner).map(Cloth::load));
            let mut burden = named.sum::<Result<f32>>()?;
            if cloth.setup.is_open() {
                let open = self.cloths.values().filter(|other| other.setup.is_open());
                burden += *of_group.get_or_insert_with(|| open.map(Cloth::load).sum::<f32>()) - cloth.load();
            }
            if burden != cloth.setup.burden {
                self.edit(ClothId(key), |setup| setup.burden = burden)?;
            }
        }
        Ok(())
    }

    pub(crate) fn weigh_all(&mut self) -> Result<()> {
        self.weigh(&self.cloths.keys())
    }

    /// An edit that may change what the cloth lays on others.
    pub(crate) fn edit_load(&mut self, id: ClothId, change: impl FnOnce(&mut Setup)) -> Result<()> {
        let was = self.cloths.get(id.0)?.load();
        self.edit(id, change)?;
        if self.cloths.get(id.0)?.load() == was { Ok(()) } else { self.weigh_all() }
    }
}
