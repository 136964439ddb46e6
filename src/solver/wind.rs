//! Winds that blow in part of the world. `shaders/cloth/air.wgsl` reads them.

use glam::Vec4;

use super::Solver;
use super::kernels::Features;
use super::records::{Flags, WIND_SIZE};
use crate::desc::AreaWind;
use crate::error::{Result, check_limit};

pub(super) const MAX_WINDS: usize = 32;

impl AreaWind {
    /// m/s.
    pub(super) fn top_speed(&self) -> f32 {
        self.speed() * (1.0 + 2.0 * self.turbulence)
    }

    pub(super) fn record(&self) -> [Vec4; WIND_SIZE as usize] {
        let (center, half, rotation) = self.bounds();
        [
            center.extend(self.outflow),
            half.extend(self.falloff),
            rotation,
            self.velocity.extend(self.speed() * self.turbulence),
        ]
    }
}

pub(super) fn wind_features(winds: &[AreaWind]) -> Features {
    let of = |wind: &AreaWind| {
        Features::AREA_WINDS | if wind.turbulence > 0.0 { Features::NOISY } else { Features::empty() }
    };
    winds.iter().map(of).collect()
}

impl Solver {
    /// The winds that blow in part of the world.
    pub fn area_winds(&self) -> &[AreaWind] {
        &self.area_winds
    }

    /// Replaces them, up to 32. A change wakes every cloth.
    pub fn set_area_winds(&mut self, winds: &[AreaWind]) -> Result<()> {
        check_limit("area winds", winds.len(), MAX_WINDS, "keep only those near cloth")?;
        winds.iter().try_for_each(AreaWind::check)?;
        let was = std::mem::replace(&mut self.area_winds, winds.to_vec());
        if wind_features(&was) != wind_features(winds) || was.len() < winds.len() {
            self.reallocate_all(&self.cloths.keys())?;
        } else if was != winds {
            self.cloths.values_mut().for_each(|cloth| cloth.pending |= Flags::WAKE);
        }
        Ok(())
    }
}
