//! The values between two keys.

use crate::desc::{ClothParams, Environment, RegionParams, Stored, Table, VertexMaps};
use crate::render::Camera;

pub(crate) trait Blend: Clone {
    /// Goes a share of the way to another. What has no values in between, as a flag has not, stays as it is.
    fn blend(&mut self, to: &Self, share: f32);
}

fn blend_value<T: Stored>(from: &mut T, to: &T, share: f32) {
    *from = T::from_value(from.value().towards(to.value(), share));
}

pub(in crate::scene::file) fn blend_rows<T: Table>(from: &mut T, to: &T, share: f32) {
    T::rows().for_each(|row| (row.set)(from, (row.get)(from).towards((row.get)(to), share)));
}

impl Blend for f32 {
    fn blend(&mut self, to: &Self, share: f32) {
        blend_value(self, to, share);
    }
}

impl<T: Blend, const N: usize> Blend for [T; N] {
    fn blend(&mut self, to: &Self, share: f32) {
        self.iter_mut().zip(to).for_each(|(from, to)| from.blend(to, share));
    }
}

impl Blend for Vec<f32> {
    fn blend(&mut self, to: &Self, share: f32) {
        self.iter_mut().zip(to).for_each(|(from, to)| from.blend(to, share));
    }
}

impl Blend for Environment {
    fn blend(&mut self, to: &Self, share: f32) {
        blend_rows(self, to, share);
    }
}

impl Blend for Camera {
    fn blend(&mut self, to: &Self, share: f32) {
        (self.eye, self.target) = (self.eye.lerp(to.eye, share), self.target.lerp(to.target, share));
        self.fov.blend(&to.fov, share);
    }
}

impl Blend for VertexMaps {
    fn blend(&mut self, to: &Self, share: f32) {
        let lists = [
            (&mut self.max_distance, &to.max_distance, f32::INFINITY),
            (&mut self.backstop, &to.backstop, f32::INFINITY),
            (&mut self.mass, &to.mass, 1.0),
            (&mut self.stiffness, &to.stiffness, 1.0),
            (&mut self.collides, &to.collides, 1.0),
        ];
        for (from, to, absent) in lists {
            if from.is_empty() && absent.is_finite() {
                from.resize(to.len(), absent);
            }
            from.iter_mut().zip(to).for_each(|(from, to)| from.blend(to, share));
        }
    }
}

/// With the object's own values for those that only `other` gives, so that there is a way from one to the other.
fn filled_in(params: &ClothParams, region: usize, other: &RegionParams) -> RegionParams {
    let own = params.regions[region];
    RegionParams {
        fabric: own.fabric.or(other.fabric.and(Some(params.fabric))),
        thickness: own.thickness.or(other.thickness.and(Some(params.thickness))),
        stiffness: own.stiffness.or(other.stiffness.and(Some(params.solid.stiffness))),
        density: own.density.or(other.density.and(Some(params.solid.density))),
        viscosity: own.viscosity.or(other.viscosity.and(Some(params.solid.viscosity))),
        ..own
    }
}

impl Blend for ClothParams {
    fn blend(&mut self, to: &Self, share: f32) {
        for region in 0..self.regions.len() {
            let mut own = filled_in(self, region, &to.regions[region]);
            let theirs = filled_in(to, region, &own);
            blend_rows(&mut own, &theirs, share);
            own.fabric.iter_mut().zip(theirs.fabric).for_each(|(from, to)| blend_rows(from, &to, share));
            self.regions[region] = own;
        }
        blend_rows(self, to, share);
        blend_rows(&mut self.fabric, &to.fabric, share);
        blend_rows(&mut self.solid, &to.solid, share);
        blend_rows(&mut self.rope, &to.rope, share);
        let fibers = [&mut self.solid.fiber].into_iter().chain(&mut self.more_fibers);
        fibers.zip(to.fibers()).for_each(|(from, to)| blend_rows(from, to, share));
        if let Some((from, to)) = self.convergence.as_mut().zip(to.convergence) {
            from.stretch.blend(&to.stretch, share);
            from.bending.blend(&to.bending, share);
        }
    }
}
