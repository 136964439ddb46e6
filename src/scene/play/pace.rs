//! Gives contact between cloths more rounds while limbs or turns fling cloth about. Layers that go much farther than
//! their gap in a round would be held back, and whatever drives them would pass through.

use crate::desc::SelfCollision;
use crate::scene::Scene;

/// m/s against the cloth's own frame. The usual rounds keep up with this.
const USUAL_PACE: f32 = 6.0;
const MOST_HASTE: u32 = 8;
/// Seconds. Cloth flies on after what flung it has stopped.
const CALMING_TIME: f64 = 0.5;

/// The speed at which cloth may still be moving, m/s.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace(f32);

impl Pace {
    /// Returns the rounds to take for each usual one, in the step between two times.
    pub fn advance(&mut self, scene: &Scene, from: f64, to: f64) -> u32 {
        self.0 = (self.0 * ((from - to) / CALMING_TIME).exp() as f32).max(scene.pace(from, to));
        ((self.0 / USUAL_PACE).ceil() as u32).clamp(1, MOST_HASTE)
    }
}

impl Scene {
    /// At a scale of 1, since the usual gap grows with a giant.
    fn pace(&self, from: f64, to: f64) -> f32 {
        let is_alone = self.pairs.is_empty() && self.cloths.iter().filter(|cloth| cloth.meets_all).count() < 2;
        let meets_cloth =
            |index: &usize| !is_alone || self.settings.params[*index].self_collision == SelfCollision::Surfaces;
        let mut limbs = vec![None; self.characters.len()];
        let of_cloth = |index: usize| {
            let (cloth, track) = (&self.cloths[index], self.track(index));
            let is_flung = !cloth.shape.anchors.pinned_particles.is_empty() && track.jump(from, to).is_none();
            let turn = if is_flung { track.at(from).rotation.angle_between(track.at(to).rotation) } else { 0.0 };
            let driven = cloth.character.map_or(0.0, |wearer| {
                let own = &self.characters[wearer];
                *limbs[wearer].get_or_insert_with(|| own.playing.top_speed(&own.rig, from, to).unwrap_or(0.0))
            });
            let cached = cloth.wrap.as_ref().map_or(0.0, |wrap| wrap.body.top_speed(from, to));
            driven + cached + turn / (to - from) as f32 * cloth.shape.anchors.drop
        };
        (0..self.cloths.len()).filter(meets_cloth).map(of_cloth).fold(0.0, f32::max)
    }
}
