//! Which cloths the ground stops.

use std::collections::HashSet;

use glam::Vec3;

use super::framing::level_height;
use crate::mesh::bounds;
use crate::scene::Scene;
use crate::scene::file::{Ground, Owner, SceneShape};

/// A cloth's pins are followed at this many times in a run, and by about this many of them.
const TIMES: u32 = 128;
const PINS: usize = 16;
/// Of a cloth's size. One that starts or is carried deeper under the ground than this is meant to be there.
const DEEPEST: f32 = 0.15;
/// Cloth may hang this many times its length below its pins.
const MOST_STRETCH: f32 = 1.25;

impl Scene {
    /// Where the first character stands.
    pub(super) fn feet(&self) -> Option<f32> {
        self.characters.first().map(|character| character.track.at(0.0).translation.y)
    }

    /// The height of the ground, if it stops cloth and no plane collider does so in its place.
    fn solid_ground(&self) -> Option<f32> {
        let planes = self.settings.colliders.iter().filter(|own| own.owner == Owner::World).filter_map(|own| {
            let SceneShape::Primitive(shape) = own.shape else { return None };
            level_height(&shape, &own.track.at(0.0).matrix())
        });
        let highest = planes.reduce(f32::max);
        match self.settings.ground {
            Ground::At(height) => Some(height).filter(|&height| highest.is_none_or(|plane| plane < height)),
            Ground::Chosen => self.feet().filter(|_| highest.is_none()),
            Ground::None => None,
        }
    }

    /// The height of the lowest of some vertices of a cloth at a time, as its skin and its transform put them.
    fn lowest(&self, index: usize, vertices: impl Iterator<Item = u32>, time: f64) -> f32 {
        let (cloth, place) = (&self.cloths[index], self.transform(index, time));
        let (mesh, posture) = (cloth.shape.mesh(), self.posture_of(index, time));
        let placed = |vertex: u32| -> Vec3 {
            let skinned = posture.as_ref().filter(|_| !mesh.influences.is_empty());
            place
                .apply(skinned.map_or(mesh.positions[vertex as usize], |own| mesh.skinned_vertex(vertex as usize, own)))
        };
        bounds(vertices.map(placed)).0.y
    }

    /// The height at which the ground stops a cloth. One that can never reach it is spared the collider.
    pub(super) fn floor_for(&self, index: usize) -> Option<f32> {
        let (ground, cloth) = (self.solid_ground()?, &self.cloths[index]);
        let (shape, scale) = (&cloth.shape, self.transform(index, 0.0).scale.abs());
        let (pins, surface) = (&shape.anchors.pinned_particles, &shape.geometry.surface);
        let playing = cloth.character.map_or(0.0, |wearer| self.characters[wearer].playing.length());
        let length = self.track(index).length() + playing;
        let some_pins = || pins.iter().step_by(1 + pins.len() / PINS).map(|&pin| shape.vertex_near(pin));
        let times = (0..=if length > 0.0 { TIMES } else { 0 }).map(|time| length * f64::from(time) / f64::from(TIMES));
        let lowest_pin = times.map(|time| self.lowest(index, some_pins(), time)).fold(f32::MAX, f32::min);
        let at_start = self.lowest(index, 0..shape.mesh().positions.len() as u32, self.start);
        let held: HashSet<u32> = pins.iter().map(|&pin| surface.piece_of[pin as usize]).collect();
        let is_loose = !cloth.pin_sets.is_empty() || surface.piece_of.iter().any(|piece| !held.contains(piece));
        let hang = if shape.geometry.body.is_sheet() { shape.anchors.drop } else { 2.0 * shape.geometry.size };
        let reaches = is_loose || lowest_pin - MOST_STRETCH * hang * scale < ground;
        let belongs_below = lowest_pin.min(at_start) < ground - DEEPEST * shape.geometry.size * scale;
        (reaches && !belongs_below && !cloth.is_only_inferred).then_some(ground)
    }
}
