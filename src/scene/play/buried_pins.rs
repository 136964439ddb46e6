//! Brings out the pins that a garment was placed with inside its wearer. Left there, they would drag the cloth next to
//! them through the skin.

use glam::Vec3;

use crate::animation::Ease;
use crate::cook::Shells;
use crate::desc::ClothId;
use crate::error::Result;
use crate::mesh::{Influences, Mesh, Morphs, Surface};
use crate::scene::Scene;
use crate::solver::Solver;

/// Metres: a pin that is less deep stays; and the way out is sought in such strides, and so many.
const STRIDE: f32 = 0.003;
const STRIDES: u32 = 50;
/// Seconds that they take to come out.
const SECONDS: f64 = 0.35;

#[derive(Clone, Debug)]
pub(super) struct BuriedPin {
    particle: u32,
    influences: Influences,
    morphs: Morphs,
    /// At rest: where it was placed, and where it is outside.
    way: [Vec3; 2],
}

impl Scene {
    /// Whether a cloth is a garment that was placed on a body by hand, and hangs from pins that follow it.
    pub(crate) fn brings_out_pins(&self, index: usize) -> bool {
        let (cloth, shape) = (&self.cloths[index], &self.cloths[index].shape);
        let hangs = (1..shape.particle_count()).contains(&shape.anchors.pinned_particles.len());
        let is_draped = hangs && shape.geometry.body.is_sheet() && shape.network.is_none() && !cloth.is_part_of_wearer;
        let wearer = cloth.character.filter(|_| is_draped).map(|own| &self.characters[own]);
        wearer.is_some_and(|own| own.collides() && !own.has_swinging_joints_in(shape.mesh()))
            || is_draped && cloth.wrap.as_ref().is_some_and(|wrap| wrap.collider().is_some())
    }

    /// Its wearer or the cache that it follows, in its own space as it was placed.
    fn body_under(&self, index: usize) -> Option<Mesh> {
        let Some(wrap) = &self.cloths[index].wrap else {
            return self.cloths[index]
                .character
                .map(|own| &self.characters[own])
                .map(|own| own.as_fitted(own.firm_body()));
        };
        let body =
            self.mesh_colliders.iter().find(|own| Some(own.collider) == wrap.collider() && own.open_air.is_empty())?;
        let mut mesh = body.file.mesh.clone();
        mesh.transform(wrap.to_body.inverse());
        Some(mesh)
    }

    /// Each leaves along the cloth's normal, to the nearer side.
    pub(super) fn buried_pins(&self, index: usize) -> Vec<BuriedPin> {
        let cloth = &self.cloths[index];
        let (shape, pins) = (&cloth.shape, &cloth.shape.anchors.pinned_particles);
        let Some(body) = self.brings_out_pins(index).then(|| self.body_under(index)).flatten() else {
            return Vec::new();
        };
        let (surface, scale) = (&shape.geometry.surface, self.track(index).at(0.0).scale.abs());
        let shells = Shells::of_body(&body, &Surface::weld_across_objects(&body), &body.positions);
        let buried = |&particle: &u32| {
            let placed = Some(surface.position(particle)).filter(|&at| shells.depth(at) * scale > STRIDE)?;
            let normal = surface.normal_at(&surface.positions, particle)? / scale;
            let mut ways =
                (1..=STRIDES).flat_map(|strides| [normal, -normal].map(|way| (way, STRIDE * strides as f32)));
            let (way, length) = ways.find(|&(way, length)| shells.depth(placed + way * length) == 0.0)?;
            Some(BuriedPin {
                particle,
                influences: Influences::blend(
                    &shape.mesh().influences,
                    shape.geometry.samples[particle as usize].parts(),
                ),
                morphs: Morphs::blend(&shape.mesh().morphs, shape.geometry.samples[particle as usize].parts()),
                way: [placed, placed + way * (length + self.settings.params[index].thickness)],
            })
        };
        pins.iter().filter_map(buried).collect()
    }

    /// Says where a cloth's buried pins are at the end of the next step.
    pub(super) fn move_buried_pins(
        &self,
        solver: &mut Solver,
        (index, id): (usize, ClothId),
        pins: &[BuriedPin],
        time: f64,
    ) -> Result<()> {
        let Some(posture) = pins.first().and_then(|_| self.posture_of(index, time)) else { return Ok(()) };
        let (place, wearer) = (self.transform(index, time), self.cloths[index].character);
        let start = wearer.map_or(self.start, |own| self.characters[own].lead_in.map_or(0.0, |[start, _]| start));
        let share = Ease::Smooth.apply(((time - start) / SECONDS).clamp(0.0, 1.0)) as f32;
        pins.iter().try_for_each(|pin| {
            let rest = pin.way[0].lerp(pin.way[1], share) + pin.morphs.offset(&posture.weights);
            let target = place.apply(pin.influences.matrix(&posture.joints).transform_point3(rest));
            solver.aim_particle(id, pin.particle, Some(target)).map(drop)
        })
    }
}
