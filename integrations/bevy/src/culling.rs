//! Keeps each cloth's `Aabb` round it. Its true box comes from the GPU a few frames late, so that is grown.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::camera::primitives::Aabb;
use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::cloth::ClothAction;
use crate::feedback::Inbox;

/// Of a box's diagonal: room for a flick that its last two sightings did not show.
const MARGIN: f32 = 0.15;
/// m/s², about three times gravity.
const ACCELERATION: f32 = 30.0;

/// Where a cloth was.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    /// Its lowest and highest corner in the world.
    pub corners: [Vec3; 2],
    pub moment: Moment,
}

/// The frame that a sighting is of.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// Seconds.
    pub time: f64,
    pub life: u64,
    /// The entity or joint that moves the cloth most, and where that was.
    pub carrier: (Entity, Affine3A),
}

#[derive(Component)]
pub struct Culling {
    /// Changes when the cloth starts again, so that sightings from before do not count.
    pub life: u64,
    last: Option<Sighting>,
    /// Of the fastest side of its box, m/s. It takes two sightings.
    speed: Option<f32>,
}

impl Default for Culling {
    fn default() -> Self {
        static LIVES: AtomicU64 = AtomicU64::new(0);
        Self { life: LIVES.fetch_add(1, Ordering::Relaxed), last: None, speed: None }
    }
}

fn moved([low, high]: [Vec3; 2], by: Affine3A) -> [Vec3; 2] {
    let (centre, half) = (by.transform_point3(low.midpoint(high)), by.matrix3.abs() * ((high - low) / 2.0));
    [centre - half, centre + half]
}

impl Culling {
    /// Until a cloth has been seen moving or resting, every view draws it.
    pub const UNKNOWN: Aabb = Aabb { center: Vec3A::ZERO, half_extents: Vec3A::splat(1e9) };

    fn take(&mut self, new: Sighting) {
        if let Some(old) = self.last.replace(new).filter(|old| old.moment.time < new.moment.time) {
            let way = (new.corners[0] - old.corners[0]).abs().max((new.corners[1] - old.corners[1]).abs());
            self.speed = Some(way.max_element() / (new.moment.time - old.moment.time) as f32);
        }
    }

    /// Holds the cloth whether it has stayed behind or gone with its carrier.
    fn aabb(&self, now: f64, place: &GlobalTransform, places: &Query<&GlobalTransform>) -> Option<Aabb> {
        let Sighting { corners, moment: Moment { time, carrier, .. } } = self.last?;
        let carried = moved(corners, places.get(carrier.0).ok()?.affine() * carrier.1.inverse());
        let age = (now - time) as f32;
        let margin = MARGIN * corners[0].distance(corners[1]) + (self.speed? + ACCELERATION * age / 2.0) * age;
        let both = [corners[0].min(carried[0]) - margin, corners[1].max(carried[1]) + margin];
        let [low, high] = moved(both, place.affine().inverse());
        (low.is_finite() && high.is_finite()).then(|| Aabb::from_min_max(low, high))
    }
}

pub fn bound(
    mut cloths: Query<(Entity, &mut Culling, &mut Aabb, &GlobalTransform)>,
    places: Query<&GlobalTransform>,
    parents: Query<&ChildOf>,
    mut actions: MessageReader<ClothAction>,
    inbox: Res<Inbox>,
    time: Res<Time>,
) {
    for (entity, sighting) in inbox.lock().sightings.drain(..) {
        let own = cloths.get_mut(entity).ok().filter(|own| own.1.life == sighting.moment.life);
        own.into_iter().for_each(|mut own| own.1.take(sighting));
    }
    let resets = Vec::from_iter(actions.read().filter(|action| matches!(action, ClothAction::Reset(_))));
    for (entity, mut culling, mut aabb, place) in &mut cloths {
        if resets.iter().any(|reset| reset.reaches(entity, &parents)) {
            *culling = Culling::default();
        }
        match culling.aabb(time.elapsed_secs_f64(), place, &places) {
            Some(known) => _ = aabb.set_if_neq(known),
            // This also has a new mesh extracted again, without which Bevy would not find its morph target.
            None => *aabb = Culling::UNKNOWN,
        }
    }
}
