//! What happens before time 0: wearers move from their fitting pose to their first, and cloth settles.

use glam::Vec3;

use super::measure::Strain;
use super::playback::Playback;
use crate::desc::ClothParams;
use crate::mesh::Vertex;
use crate::scene::Scene;

/// Seconds, for garments that their first pose would jolt in a scene with no `preroll`.
const SHORT_PREROLL: f64 = 0.75;
/// A wearer moves for this share of the time, but for no more than so many seconds.
const MOVING_SHARE: f64 = 0.6;
const LONGEST_MOVE: f64 = 1.5;
/// 1/s.
const SETTLING_DAMPING: f32 = 8.0;
/// A first pose jolts a garment if skinning gives it this mean strain, or puts it this many metres deeper in the body.
const JOLTING_STRAIN: f32 = 0.01;
const JOLTING_DEPTH: f32 = 0.02;

impl Scene {
    fn is_jolted(&self, wearer: usize) -> bool {
        let character = &self.characters[wearer];
        let (first, fitted) = (character.posture(0.0), character.posture_as_fitted());
        let is_solved = |&cloth: &usize| {
            let own = &self.cloths[cloth];
            let is_free = own.shape.anchors.pinned_particles.len() < own.shape.particle_count();
            let is_shown = own.shape.network.is_none() && own.weight_at(0.0) != Some(0.0);
            own.character == Some(wearer) && own.shape.geometry.body.is_sheet() && is_free && is_shown
        };
        if character.playing.difference(&fitted, &first) < 1e-3 || !(0..self.cloths.len()).any(|own| is_solved(&own)) {
            return false;
        }
        let is_strained = |cloth: usize| {
            let mesh = &self.cloths[cloth].file.mesh;
            let posed = mesh.skinned(&first).into_iter().map(|position| Vertex { position, ..Vertex::default() });
            Strain::measure(mesh, 1.0, &Vec::from_iter(posed)).mean > JOLTING_STRAIN
        };
        let deepest = |posture| {
            let depths = self.depths_in_wearer(wearer, posture).into_iter().filter(|(cloth, _)| is_solved(cloth));
            depths.flat_map(|(_, depths)| depths).fold(0.0, f32::max)
        };
        (0..self.cloths.len()).filter(is_solved).any(is_strained) || deepest(&first) > deepest(&fitted) + JOLTING_DEPTH
    }

    /// Finds when the simulation starts, and tells the characters when to move.
    pub(crate) fn plan_preroll(&mut self) {
        let is_asked = self.settings.preroll > 0.0;
        let seconds = if is_asked { self.settings.preroll } else { SHORT_PREROLL };
        let start = -(seconds / Playback::STEP - 1e-3).ceil().max(1.0) * Playback::STEP;
        for wearer in 0..self.characters.len() {
            let end = start + (MOVING_SHARE * -start).min(LONGEST_MOVE);
            self.characters[wearer].lead_in = (is_asked || self.is_jolted(wearer)).then_some([start, end]);
        }
        self.start = if is_asked || self.characters.iter().any(|own| own.lead_in.is_some()) { start } else { 0.0 };
    }

    pub(super) fn wearer_of(&self, object: usize) -> Option<usize> {
        object.checked_sub(self.cloths.len()).or_else(|| self.cloths[object].character)
    }

    /// Changes an object's parameters for a time before 0. What needs no pre-roll, and was given none, waits.
    pub(super) fn calm_for_preroll(&self, object: usize, params: &mut ClothParams) {
        let follows_cache =
            self.cloths.get(object).is_some_and(|own| own.wrap.is_some()) && self.settings.preroll > 0.0;
        let leads_in =
            follows_cache || self.wearer_of(object).is_some_and(|wearer| self.characters[wearer].lead_in.is_some());
        if leads_in {
            params.damping = params.damping.max(SETTLING_DAMPING);
        }
        params.paused |= !leads_in && self.settings.preroll == 0.0;
    }

    /// What is worn starts at its wearer's pace, instead of being jerked from rest. m/s.
    pub(super) fn starting_pace(&self, object: usize, params: &ClothParams) -> Vec3 {
        const MOMENT: f64 = 1e-2;
        let track = self.wearer_of(object).map(|wearer| &self.characters[wearer].track);
        let track = track.or_else(|| self.cloths[object].wrap.as_ref().map(|_| self.track(object)));
        track.filter(|track| track.jump(0.0, MOMENT).is_none()).map_or(Vec3::ZERO, |track| {
            let pace = (track.at(MOMENT).translation - track.at(0.0).translation) / MOMENT as f32;
            pace * params.world_acceleration_scale.linear
        })
    }
}
