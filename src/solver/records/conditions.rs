//! What the parts of a cloth's record are worked out from.

use glam::Vec3;

use crate::cook::ClothShape;
use crate::desc::{ClothParams, Environment};
use crate::solver::kernels::Features;

#[derive(Clone, Copy)]
pub(crate) struct Conditions<'a> {
    pub params: &'a ClothParams,
    pub shape: &'a ClothShape,
    pub environment: &'a Environment,
    /// Of the transform, without the sign.
    pub scale: f32,
    /// The farthest that a vertex is from its particle at rest, m.
    pub overhang: f32,
    /// Seconds: of a substep, of the longest that the frequency allows, and on the noise's clock.
    pub substep_dt: f32,
    pub full_substep_dt: f32,
    pub time: f32,
    /// The shares of the transform's velocity and spin that give a headwind, m/s and rad/s.
    pub headwind: Vec3,
    pub whirl: Vec3,
    /// The whole step's.
    pub seconds: f32,
    pub features: Features,
}

impl Conditions<'_> {
    /// Takes a compliance over the squared full substep to one over the squared substep.
    pub fn floor_factor(&self) -> f32 {
        (self.full_substep_dt / self.substep_dt).powi(2)
    }

    /// What all of the cloth feels, m/s².
    pub fn acceleration(&self) -> Vec3 {
        let params = self.params;
        self.environment.gravity * params.gravity_scale + params.acceleration - self.headwind * params.frame_drag
    }
}
